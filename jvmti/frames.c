#include "jvmti/frames.h"

#include "classfile/frameworks.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"
#include "jvmti/table.h"

/* Most questions are settled near the top, and each frame read costs time. */
enum { FIRST_LOOK = 16, DEEPEST = 256 };

typedef struct {
    uint32_t probe; /* a project method's, or a library's jar's */
    uint16_t marks, origin;
} frame;

static ag_table frames_by_method;

static uint16_t jdk_marks(br_str type, br_str method) {
    uint16_t marks = 0;
    if (br_str_starts_any(type, BR_ANY("jdk/internal/loader/", "sun/misc/URLClassPath", "sun/misc/Launcher",
                                       "java/net/URLClassLoader", "jdk/internal/module/", "sun/net/www/protocol/jar/",
                                       "sun/instrument/")))
        marks |= AG_LOADING;
    else if (!br_str_starts_any(type, BR_ANY("java/lang/", "java/util/Properties", "java/util/Hashtable",
                                             "java/util/Map", "java/util/Collections", "java/util/ServiceLoader",
                                             "java/util/Optional", "java/util/Iterator", "java/util/Spliterators",
                                             "java/util/ArrayList", "java/util/HashMap", "java/util/stream/",
                                             "java/util/concurrent/", "java/security/AccessController", "java/net/URL",
                                             "jdk/internal/reflect/", "sun/reflect/", "sun/misc/CompoundEnumeration")))
        marks |= AG_JDK_LOGIC;
    if (br_str_is(method, "<clinit>") ||
        br_str_starts_any(type, BR_ANY("java/util/logging/LogManager", "java/security/Security", "sun/security/ssl/")))
        marks |= AG_JDK_ONCE | AG_JDK_LOGIC;
    if (br_str_starts(type, "java/util/ResourceBundle")) marks |= AG_BUNDLE;
    if (br_str_is(method, "getEnumConstantsShared")) marks |= AG_ENUM_CONSTANTS;
    return marks;
}

static uint16_t library_marks(br_str type) {
    if (br_str_starts_any(type, BR_ANY("org/springframework/core/io/support/PathMatchingResourcePatternResolver",
                                       "org/springframework/core/type/classreading/")))
        return AG_SCANNING;
    return br_str_starts_any(type, BR_ANY("net/bytebuddy/agent/", "mockit/internal/startup/")) ? AG_SELF_ATTACH : 0;
}

static frame classify(br_str type, br_str method, br_str descriptor, bool is_boot) {
    uint32_t probe = ag_class_probe(type);
    if (ag_is_project(probe)) {
        probe = idx_plan_get(&ag.plan, idx_plan_method_key(idx_plan_class_key(type), method, descriptor));
        return (frame){probe, 0, probe == BR_NONE ? AG_UNKNOWN : AG_PROJECT};
    }
    if (cf_is_build_tool_class(type)) return (frame){BR_NONE, 0, AG_BUILD_TOOL};
    if (cf_is_framework_class(type)) return (frame){BR_NONE, 0, AG_FRAMEWORK};
    if (probe != BR_NONE && !is_boot) return (frame){probe, library_marks(type), AG_LIBRARY};
    if (cf_is_jdk_class(type) && !br_str_has(type, "$Proxy")) return (frame){BR_NONE, jdk_marks(type, method), AG_JDK};
    /* JaCoCo's runtime writes its report and reads its settings, which is no test's doing. */
    return (frame){BR_NONE, 0, br_str_starts(type, "org/jacoco/agent/") ? AG_BUILD_TOOL : AG_UNKNOWN};
}

static frame describe(JNIEnv *env, jmethodID method) {
    frame result = {BR_NONE, 0, AG_UNKNOWN};
    jclass type = NULL;
    jobject loader = NULL;
    char *name = NULL, *descriptor = NULL;
    br_buf type_name = {0};
    if (AG_JVMTI(GetMethodDeclaringClass, method, &type) && AG_JVMTI(GetClassLoader, type, &loader) &&
        AG_JVMTI(GetMethodName, method, &name, &descriptor, NULL))
        result = classify(ag_class_name(&type_name, type), br_str_of(name), br_str_of(descriptor), loader == NULL);
    if (type) (*env)->DeleteLocalRef(env, type);
    if (loader) (*env)->DeleteLocalRef(env, loader);
    ag_release(name);
    ag_release(descriptor);
    br_buf_dispose(&type_name);
    return result;
}

/* Under the lock. */
static frame frame_of(JNIEnv *env, jmethodID method) {
    union {
        frame frame;
        uint64_t bits;
    } known;
    if (!ag_table_get(&known.bits, &frames_by_method, (uintptr_t)method)) {
        known.frame = describe(env, method);
        ag_table_put(&frames_by_method, (uintptr_t)method, known.bits);
    }
    return known.frame;
}

/* Says whether the frames further down still matter. */
static bool consider(ag_caller *caller, frame next) {
    bool is_nearest = caller->origin == AG_JDK;
    if (is_nearest || next.origin == AG_LIBRARY) caller->marks |= next.marks;
    if (next.origin == AG_JDK || next.origin == AG_UNKNOWN) return true;
    if (is_nearest) caller->origin = (ag_origin)next.origin;
    if (is_nearest && next.origin == AG_LIBRARY) caller->library = next.probe;
    if (next.origin == AG_PROJECT) caller->method = next.probe;
    return next.origin == AG_LIBRARY;
}

ag_caller ag_find_caller(JNIEnv *env) {
    ag_caller caller = {AG_JDK, BR_NONE, BR_NONE, 0};
    jvmtiFrameInfo stack[DEEPEST];
    bool goes_on = true;
    for (jint start = 0, wanted = FIRST_LOOK, count = 0; goes_on && start < DEEPEST;
         start += count, wanted = 3 * start) {
        if (!AG_JVMTI(GetStackTrace, NULL, start, wanted, stack, &count)) break;
        ag_lock();
        for (jint i = 0; goes_on && i < count; i++) goes_on = consider(&caller, frame_of(env, stack[i].method));
        ag_unlock();
        goes_on &= count == wanted;
    }
    return caller;
}

size_t ag_project_frames(uint32_t *methods, size_t room, JNIEnv *env, jthread thread) {
    jvmtiFrameInfo stack[DEEPEST];
    jint count = 0;
    size_t found = 0;
    if (!AG_JVMTI(GetStackTrace, thread, 0, DEEPEST, stack, &count)) return 0;
    ag_lock();
    /* From the bottom, where the long-lived frames are. */
    while (count-- && found < room) {
        frame next = frame_of(env, stack[count].method);
        if (next.origin == AG_PROJECT) methods[found++] = next.probe;
    }
    ag_unlock();
    return found;
}

bool ag_project_is_on_stack(JNIEnv *env) {
    uint32_t method;
    return ag_project_frames(&method, 1, env, NULL) > 0;
}
