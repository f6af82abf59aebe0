#include "classfile/frameworks.h"

bool cf_is_test_annotation(br_str class_name) {
    static const char *const NAMES[] = {
        "org/junit/jupiter/api/Test",
        "org/junit/jupiter/api/RepeatedTest",
        "org/junit/jupiter/api/TestFactory",
        "org/junit/jupiter/api/TestTemplate",
        "org/junit/jupiter/params/ParameterizedTest",
        "org/junit/Test",
        "org/junit/experimental/theories/Theory",
        "org/testng/annotations/Test",
        NULL,
    };
    return br_str_is_any(class_name, NAMES);
}

bool cf_is_framework_class(br_str class_name) {
    static const char *const PACKAGES[] = {"org/junit/",      "junit/",           "org/testng/",
                                           "org/opentest4j/", "org/apiguardian/", NULL};
    return br_str_starts_any(class_name, PACKAGES);
}

bool cf_is_build_tool_class(br_str class_name) {
    static const char *const PACKAGES[] = {"org/apache/maven/surefire/",
                                           "org/apache/maven/plugin/surefire/",
                                           "org/gradle/",
                                           "worker/org/gradle/",
                                           "net/rubygrapefruit/",
                                           "blastradius/",
                                           NULL};
    return br_str_starts_any(class_name, PACKAGES);
}

bool cf_class_may_connect(br_str class_name) {
    static const char *const OFFLINE[] = {"java/lang/",          "java/util/",          "java/io/",     "java/nio/",
                                          "java/text/",          "java/time/",          "java/math/",   "java/net/URI",
                                          "java/net/URLEncoder", "java/net/URLDecoder", "java/net/IDN", NULL};
    return cf_is_jdk_class(class_name) && !br_str_starts_any(class_name, OFFLINE);
}

bool cf_is_jdk_class(br_str class_name) {
    static const char *const PACKAGES[] = {"java/",    "javax/",   "jdk/",         "sun/",
                                           "com/sun/", "org/w3c/", "org/xml/sax/", NULL};
    return br_str_starts_any(class_name, PACKAGES);
}
