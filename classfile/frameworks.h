/* What class names tell about test frameworks, build tools and the JDK. Safe for the agent. */
#ifndef CF_FRAMEWORKS_H
#define CF_FRAMEWORKS_H

#include "common/str.h"

/* An annotation that makes a method a test. Composed ones are found by following their own annotations. */
bool cf_is_test_annotation(br_str class_name);
/* A class of JUnit or TestNG. These are hooked, not probed, and count for every test. */
bool cf_is_framework_class(br_str class_name);
/* A class that Surefire or Gradle puts into the test JVM. */
bool cf_is_build_tool_class(br_str class_name);
/* For a class that is not on the class path: whether its name is the JDK's. */
bool cf_is_jdk_class(br_str class_name);
/* Whether it is a class of the JDK that may open a connection, and so read the default proxy or the like. */
bool cf_class_may_connect(br_str class_name);

#endif
