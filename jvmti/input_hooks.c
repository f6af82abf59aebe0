/* Resources, classes by name, reflection, properties and variables. Only names are journaled, never values. */
#include "classfile/fingerprint.h"
#include "classfile/frameworks.h"
#include "jvmti/hooks.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"
#include "jvmti/probes.h"
#include "jvmti/recorder.h"

static void on_name(ag_hook_call *call) {
    if (call->first) ag_input(call->env, (idx_input)call->row->detail, ag_text(&call->text, call->env, call->first));
}

static void on_key(ag_hook_call *call) {
    if (call->first && (*call->env)->IsInstanceOf(call->env, call->first, ag_find_class(call->env, "java/lang/String")))
        on_name(call);
}

static void on_bundle(ag_hook_call *call) {
    br_str name = ag_class_text(&call->text, call->env, call->first);
    if (!br_str_starts_any(name, BR_ANY("sun/", "com/sun/", "jdk/"))) ag_input(call->env, IDX_READ_BUNDLE, name);
}

static bool can_change(br_str class_name) {
    return class_name.len && !cf_is_framework_class(class_name) && !cf_is_build_tool_class(class_name) &&
           !br_str_starts_any(class_name, BR_ANY("java/", "jdk/", "sun/", "com/sun/proxy/"));
}

static void on_for_name(ag_hook_call *call) {
    br_str name = ag_class_text(&call->text, call->env, call->first);
    uint32_t probe = ag_class_probe(name);
    /* Discovery asks for every test class, and that is no use of them. */
    if (ag_is_project(probe) && ag_node_current() == BR_NONE && !ag_any_test_is_open())
        ag_probes_mark(probe, AG_USED);
    else if (ag_is_project(probe) || can_change(name))
        ag_input(call->env, IDX_FIND_CLASS, name);
}

/* The JVM calls this for every class, so a class that exists gets by without a look at the stack. */
static void on_load_class(ag_hook_call *call) {
    br_str name = ag_class_text(&call->text, call->env, call->first);
    uint32_t probe = ag_class_probe(name);
    if (probe != BR_NONE && (ag_is_project(probe) || can_change(name)))
        ag_probes_mark(probe, AG_LOADED);
    else if (can_change(name))
        ag_input(call->env, IDX_FIND_CLASS, name);
    ag_inputs_mute();
}

static void after_load_class(ag_hook_call *call) {
    (void)call;
    ag_inputs_unmute();
}

/* Frameworks reflect on test classes without end. The fold covers those by the rule for a test's own class. */
JNIEXPORT jboolean JNICALL Java_java_lang_BlastRadius_isWatched(JNIEnv *env, jclass type, jstring class_name) {
    (void)type;
    br_buf text = {0};
    br_str name = ag_class_text(&text, env, class_name);
    bool is_watched = text.failed || (ag_is_project(ag_class_probe(name)) &&
                                      idx_plan_get(&ag.plan, idx_plan_test_class_key(name)) == BR_NONE);
    br_buf_dispose(&text);
    return is_watched;
}

static void on_reflection(ag_hook_call *call) {
    ag_input(call->env, IDX_REFLECT + call->row->detail, ag_class_text(&call->text, call->env, call->first));
}

/* What shutdown hooks run can fail no test. */
static void on_shutdown(ag_hook_call *call) {
    ag_recorder_stop(call->env);
}

#define REFLECTION_ROW(method, facet, ...)                                                                             \
    { "java/lang/Class", method, "(", on_reflection, CF_THIS, .detail = (facet), .gate = "enterClass", __VA_ARGS__ }
#define TABLE_ROW(type, method, use, ...)                                                                              \
    { type, method, "(Ljava/lang/", on_name, CF_THIS, 1, .detail = (use), .gate = "enterTable", __VA_ARGS__ }
#define BUILT_IN "jdk/internal/loader/BuiltinClassLoader"
#define ENVIRONMENT "java/lang/ProcessEnvironment$StringEnvironment"

const ag_hook AG_INPUT_HOOKS[] = {
    {"java/lang/Class", "forName", "(" AG_STRING, on_for_name, .first = 1},
    {"java/lang/Class", "forName", "(Ljava/lang/Module;" AG_STRING, on_for_name, 2, .is_optional = true},
    REFLECTION_ROW("privateGetDeclaredFields", CF_FIELDS, ),
    REFLECTION_ROW("privateGetDeclaredMethods", CF_METHODS, ),
    REFLECTION_ROW("privateGetDeclaredConstructors", CF_CONSTRUCTORS, ),
    REFLECTION_ROW("annotationData", CF_CLASS_DETAILS, ),
    REFLECTION_ROW("getDeclaredClasses", CF_CLASS_DETAILS, ),
    REFLECTION_ROW("getAnnotatedSuperclass", CF_CLASS_DETAILS, ),
    REFLECTION_ROW("getAnnotatedInterfaces", CF_CLASS_DETAILS, ),
    REFLECTION_ROW("getRecordComponents", CF_CLASS_DETAILS, .is_optional = true),
    /* These answer from a cache of their own after the first time. */
    REFLECTION_ROW("privateGetPublicFields", CF_FIELDS, ),
    REFLECTION_ROW("privateGetPublicMethods", CF_METHODS, ),
    {"java/lang/invoke/MethodHandles$Lookup", "resolveOrFail", "(BLjava/lang/Class;" AG_STRING "Ljava/lang/Class;",
     on_reflection, 2, .detail = CF_FIELDS, .gate = "enterClass"},
    {BUILT_IN, "loadClass", "(" AG_STRING "Z", on_load_class, 1, .leave = after_load_class},
    {BUILT_IN, "findResource", "(" AG_STRING ")", on_name, 1, .detail = IDX_READ_RESOURCE},
    {BUILT_IN, "findResources", "(" AG_STRING ")", on_name, 1, .detail = IDX_READ_RESOURCE},
    {BUILT_IN, "findResource", "(" AG_STRING AG_STRING, on_name, 2, .detail = IDX_READ_RESOURCE},
    {BUILT_IN, "findResourceAsStream", "(" AG_STRING AG_STRING, on_name, 2, .detail = IDX_READ_RESOURCE},
    {"sun/misc/Launcher$AppClassLoader", "loadClass", "(" AG_STRING "Z", on_load_class, 1, .leave = after_load_class},
    {"java/net/URLClassLoader", "findResource", "(" AG_STRING, on_name, 1, .detail = IDX_READ_RESOURCE},
    {"java/net/URLClassLoader", "findResources", "(" AG_STRING, on_name, 1, .detail = IDX_READ_RESOURCE},
    {"java/util/ResourceBundle", "getBundle", "(" AG_STRING, on_bundle, .first = 1},
    TABLE_ROW("java/util/Properties", "getProperty", IDX_READ_PROPERTY, ),
    TABLE_ROW("java/util/Properties", "setProperty", IDX_WRITE_PROPERTY, ),
    TABLE_ROW("java/util/Properties", "get", IDX_READ_PROPERTY, .is_optional = true),
    TABLE_ROW("java/util/Properties", "getOrDefault", IDX_READ_PROPERTY, .is_optional = true),
    TABLE_ROW("java/util/Properties", "containsKey", IDX_READ_PROPERTY, .is_optional = true),
    TABLE_ROW("java/util/Properties", "put", IDX_WRITE_PROPERTY, .is_optional = true),
    TABLE_ROW("java/util/Properties", "remove", IDX_WRITE_PROPERTY, .is_optional = true),
    /* Java 8's Properties inherits the rest. */
    TABLE_ROW("java/util/Hashtable", "get", IDX_READ_PROPERTY, .is_for_java_8 = true),
    TABLE_ROW("java/util/Hashtable", "containsKey", IDX_READ_PROPERTY, .is_for_java_8 = true),
    TABLE_ROW("java/util/Hashtable", "put", IDX_WRITE_PROPERTY, .is_for_java_8 = true),
    TABLE_ROW("java/util/Hashtable", "remove", IDX_WRITE_PROPERTY, .is_for_java_8 = true),
    {ENVIRONMENT, "get", "(" AG_OBJECT, on_key, 1, .detail = IDX_READ_VARIABLE},
    {ENVIRONMENT, "containsKey", "(" AG_OBJECT, on_key, 1, .detail = IDX_READ_VARIABLE},
    {"java/lang/ApplicationShutdownHooks", "runHooks", "()", .enter = on_shutdown},
    {0},
};
