/* TestNG 6.14 to 7, run directly or through the Platform's engine for it. A test's key names its class and method. */
#include "common/hash.h"
#include "jvmti/hooks.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"

#include <stdlib.h>

#define METHOD "Lorg/testng/ITestNGMethod;"
#define TEST_CLASS "Lorg/testng/ITestClass;"

/* ITestResult's statuses. */
enum { SUCCESS = 1, FAILURE = 2, SKIP = 3, FAILURE_WITHIN_SHARE = 4 };

/* The suite that is running for the build, or BR_NONE; and how many suites that we ignore are running inside it. */
static _Atomic uint32_t suite = BR_NONE;
static atomic_int ignored_suites;
static _Thread_local jobject intercepting_runner;

static bool is_active(void) {
    return suite != BR_NONE && !ignored_suites;
}

/* The Platform's engine discovers tests by a dry run, which reports passes. */
static bool is_dry_run(JNIEnv *env) {
    ag_inputs_mute();
    jclass type = ag_find_class(env, "java/lang/Boolean");
    jmethodID getter = type ? (*env)->GetStaticMethodID(env, type, "getBoolean", "(" AG_STRING ")Z") : NULL;
    bool is_dry =
        getter && (*env)->CallStaticBooleanMethod(env, type, getter, (*env)->NewStringUTF(env, "testng.mode.dryrun"));
    ag_inputs_unmute();
    return ag_forget_exception(env) || is_dry;
}

static void on_suite(ag_hook_call *call) {
    uint32_t node = BR_NONE;
    if (suite == BR_NONE && !ag_any_test_is_open() && !is_dry_run(call->env))
        suite = node = ag_node_define(&(ag_definition){
            .key = BR_S("testng"), .parent = ag_node_current(), .role = IDX_CONTAINER, .flags = IDX_PINNED});
    else
        ignored_suites++;
    /* Suites that run side by side cannot be told apart. */
    if (node == BR_NONE && suite != BR_NONE && ag_node_current() == BR_NONE)
        ag_trouble("TestNG ran two suites at once");
    ag_span_enter(call->env, node, call->hook);
}

static void after_suite(ag_hook_call *call) {
    uint32_t node = ag_span_leave(call->env, call->hook);
    ag_outcome(node, call->threw ? IDX_ABORTED : IDX_PASSED);
    if (node == BR_NONE)
        ignored_suites--;
    else
        suite = BR_NONE;
}

static uint32_t class_node(JNIEnv *env, jobject test_class) {
    br_buf key = {0};
    br_buf_puts(&key, "testng/");
    br_str text = ag_class_name(&key, AG_GET(env, test_class, "getRealClass", "Ljava/lang/Class;"));
    uint32_t node = ag_node_define(&(ag_definition){
        .key = text, .parent = suite, .role = IDX_CONTAINER, .class_name = br_str_from(text, strlen("testng/"))});
    br_buf_dispose(&key);
    return node;
}

static uint32_t test_node(JNIEnv *env, jobject method, br_str chain) {
    uint32_t parent = class_node(env, AG_GET(env, method, "getTestClass", TEST_CLASS));
    jobject wrapper = AG_GET(env, method, "getConstructorOrMethod", "Lorg/testng/internal/ConstructorOrMethod;");
    br_buf key = {0}, name = {0}, signature = {0};
    br_str text =
        ag_text(&signature, env,
                AG_GET(env, AG_GET(env, wrapper, "getMethod", "Ljava/lang/reflect/Method;"), "toString", AG_STRING));
    br_str method_name = ag_text(&name, env, AG_GET(env, method, "getMethodName", AG_STRING));
    br_buf_printf(&key, "%.*s/%.*s(%.*s)", BR_FMT(ag_node_get(parent).key), BR_FMT(method_name),
                  BR_FMT(br_str_before(br_str_after_last(text, '('), ')')));
    uint32_t node = ag_node_define(
        &(ag_definition){br_buf_view(&key), parent, IDX_TEST, 0, ag_node_get(parent).class_name, method_name, chain});
    br_buf_dispose(&key);
    br_buf_dispose(&name);
    br_buf_dispose(&signature);
    return node;
}

typedef struct {
    uint32_t cls, test;
    bool declares_order, reaches_out;
    uint32_t chain; /* the class node whose tests it runs with, the suite's, or BR_NONE */
    bool runs;
} entry;

static entry describe(ag_hook_call *call, jobject method) {
    JNIEnv *env = call->env;
    entry e = {.cls = class_node(env, AG_GET(env, method, "getTestClass", TEST_CLASS)), .chain = BR_NONE};
    jobjectArray needed = AG_GET(env, method, "getMethodsDependedUpon", "[" AG_STRING);
    e.reaches_out = ag_length(env, AG_GET(env, method, "getGroupsDependedUpon", "[" AG_STRING));
    e.declares_order =
        e.reaches_out || ag_length(env, needed) || AG_CALL(env, method, "getPriority", "()I", 'I', {0}).i;
    AG_EACH_ELEMENT(name, env, needed) {
        call->text.len = 0;
        br_str owner = br_str_before_last(ag_class_text(&call->text, env, name), '/');
        uint32_t probe = ag_class_probe(owner);
        /* An inherited method is named by its declaring class, which is no test class of its own. */
        call->more_text.len = 0;
        br_buf_printf(&call->more_text, "testng/%.*s", BR_FMT(owner));
        uint32_t other = probe == BR_NONE ? BR_NONE : ag_node_find(br_buf_view(&call->more_text));
        e.reaches_out |= other != BR_NONE && other != e.cls;
    }
    return e;
}

/* TestNG throws if a dependency is missing, so tests that depend on each other run together or not at all. */
static void form_chains(entry *entries, jsize count) {
    bool any_reaches_out = false;
    for (jsize i = 0; i < count; i++) any_reaches_out |= entries[i].reaches_out;
    for (jsize i = 0; i < count; i++) {
        if (any_reaches_out) entries[i].chain = suite;
        for (jsize k = 0; entries[i].declares_order && entries[i].chain == BR_NONE && k < count; k++)
            if (entries[k].cls == entries[i].cls && k != i) entries[k].chain = entries[i].cls;
        if (entries[i].declares_order && entries[i].chain == BR_NONE) entries[i].chain = entries[i].cls;
    }
}

static jsize decide(ag_hook_call *call, entry *entries, jobjectArray methods) {
    JNIEnv *env = call->env;
    jsize count = 0, kept = 0;
    AG_EACH_ELEMENT(method, env, methods) class_node(env, AG_GET(env, method, "getTestClass", TEST_CLASS));
    AG_EACH_ELEMENT(method, env, methods) entries[count++] = describe(call, method);
    if (count != ag_length(env, methods)) return -1;
    form_chains(entries, count);
    entry *e = entries;
    AG_EACH_ELEMENT(method, env, methods) {
        ag_node chain = ag_node_get(e->chain);
        e->test = test_node(env, method, chain.class_name.len ? chain.class_name : chain.key);
        e->runs = !ag_may_drop(env, e->test);
        e++;
    }
    for (jsize i = 0; i < count; i++) {
        for (jsize k = 0; !entries[i].runs && entries[i].chain != BR_NONE && k < count; k++)
            entries[i].runs = entries[k].chain == entries[i].chain && entries[k].runs;
        kept += entries[i].runs;
    }
    return e == entries + count ? kept : -1;
}

static void on_intercept(ag_hook_call *call) {
    if (is_active() && !intercepting_runner) intercepting_runner = (*call->env)->NewGlobalRef(call->env, call->first);
}

static void drop_methods(ag_hook_call *call, const entry *entries, jsize kept_count) {
    JNIEnv *env = call->env;
    jobjectArray all = call->result;
    /* A class's tear-down runs when this map has none of its methods left. */
    jobject pending = ag_field(env, intercepting_runner, "m_classMethodMap", "Lorg/testng/ClassMethodMap;");
    jclass type = AG_GET(env, (*env)->GetObjectClass(env, all), "getComponentType", "Ljava/lang/Class;");
    jobjectArray kept = pending && type ? (*env)->NewObjectArray(env, kept_count, type, NULL) : NULL;
    if (ag_forget_exception(env) || !kept) return;
    jsize place = 0;
    AG_EACH_ELEMENT(method, env, all) {
        if (entries->runs) {
            (*env)->SetObjectArrayElement(env, kept, place++, method);
        } else {
            ag_dropped(entries->test);
            jobject instance = AG_GET(env, method, "getInstance", AG_OBJECT);
            AG_CALL(env, pending, "removeAndCheckIfLast", "(" METHOD AG_OBJECT ")Z", 'Z', {.l = method},
                    {.l = instance});
        }
        entries++;
    }
    call->result = kept;
}

/* After the build's own interceptors, and with suite set-up already collected from every class. */
static void after_intercept(ag_hook_call *call) {
    if (!intercepting_runner) return;
    jsize count = ag_length(call->env, call->result);
    entry *entries = count ? calloc((size_t)count, sizeof *entries) : NULL;
    jsize kept = entries ? decide(call, entries, call->result) : -1;
    if (kept >= 0 && kept < count) drop_methods(call, entries, kept);
    free(entries);
    (*call->env)->DeleteGlobalRef(call->env, intercepting_runner);
    intercepting_runner = NULL;
}

static void on_test(ag_hook_call *call) {
    ag_span_enter(call->env, is_active() ? test_node(call->env, call->first, BR_S("")) : BR_NONE, call->hook);
}

static void on_class_methods(ag_hook_call *call) {
    ag_span_enter(call->env, is_active() ? class_node(call->env, call->first) : BR_NONE, call->hook);
}

/* Group set-up runs inside the first test of the group, on behalf of the others. */
static void on_group_methods(ag_hook_call *call) {
    ag_span_enter(call->env, is_active() ? suite : BR_NONE, call->hook);
}

static void after_bracket(ag_hook_call *call) {
    uint32_t node = ag_span_leave(call->env, call->hook);
    if (call->threw) ag_outcome(node, IDX_ABORTED);
}

/* Where this version does not number a data provider's rows, the whole method is rerun. */
static void note_failed_row(ag_hook_call *call, uint32_t test) {
    JNIEnv *env = call->env;
    jfieldID row = ag_field_id(env, call->first, "m_parameterIndex", "I");
    if (!row) row = ag_field_id(env, call->first, "parameterIndex", "I");
    if (!row || !ag_length(env, AG_GET(env, call->first, "getParameters", "[" AG_OBJECT))) return;
    call->text.len = 0;
    br_buf_printf(&call->text, "[%d]", (int)(*env)->GetIntField(env, call->first, row));
    ag_failure(test, br_buf_view(&call->text), BR_S(""));
}

static void on_result(ag_hook_call *call) {
    JNIEnv *env = call->env;
    jint status = is_active() ? AG_CALL(env, call->first, "getStatus", "()I", 'I', {0}).i : 0;
    jlong seen = 0; /* newer versions announce each result twice */
    if (status < SUCCESS || status > FAILURE_WITHIN_SHARE || !AG_JVMTI(GetTag, call->first, &seen) || seen == status)
        return;
    (void)AG_JVMTI(SetTag, call->first, status);
    uint32_t test = test_node(env, AG_GET(env, call->first, "getMethod", METHOD), BR_S(""));
    if (!seen) ag_execution(test);
    if (status >= FAILURE && status != SKIP) note_failed_row(call, test);
    ag_outcome(test, status == SUCCESS ? IDX_PASSED : status == SKIP ? IDX_ABORTED : IDX_FAILED);
}

/* A listener may turn a result into a failure, so it is read again afterwards. */
static _Thread_local jobject announced_result;

static void before_listeners(ag_hook_call *call) {
    if (announced_result) (*call->env)->DeleteGlobalRef(call->env, announced_result);
    announced_result = (*call->env)->NewGlobalRef(call->env, call->first);
    on_result(call);
}

static void after_listeners(ag_hook_call *call) {
    if (!announced_result) return;
    call->first = announced_result;
    on_result(call);
    (*call->env)->DeleteGlobalRef(call->env, announced_result);
    announced_result = NULL;
}

/* A SkipException passes here too, wrapped by reflection. */
static void on_set_up_failure(ag_hook_call *call) {
    jobject cause = AG_GET(call->env, call->first, "getCause", "Ljava/lang/Throwable;");
    idx_outcome outcome = AG_ASK(call->env, cause ? cause : call->first, "isSkip") ? IDX_ABORTED : IDX_FAILED;
    if (is_active()) ag_outcome(ag_node_current() == BR_NONE ? suite : ag_node_current(), outcome);
}

#define WORKER_ROWS(worker)                                                                                            \
    {worker, "invokeTestMethods", "(" METHOD, on_test, 1, .leave = after_bracket},                                     \
        {worker, "invokeBeforeClassMethods", "(" TEST_CLASS, on_class_methods, 1, .leave = after_bracket}, {           \
        worker, "invokeAfterClassMethods", "(" TEST_CLASS, on_class_methods, 1, .leave = after_bracket                 \
    }
#define INVOKER_ROWS(invoker, optional)                                                                                \
    {                                                                                                                  \
        invoker, "handleConfigurationFailure", "(Ljava/lang/Throwable;", on_set_up_failure,                            \
        1,       .is_optional = (optional)},                                                                           \
        {invoker,                                                                                                      \
         "invokeBeforeGroupsConfigurations",                                                                           \
         "(",                                                                                                          \
         on_group_methods,                                                                                             \
         .leave = after_bracket,                                                                                       \
         .is_optional = (optional)},                                                                                   \
    {                                                                                                                  \
        invoker, "invokeAfterGroupsConfigurations", "(", on_group_methods, .leave = after_bracket,                     \
                                                                           .is_optional = (optional)                   \
    }

const ag_hook AG_TESTNG_HOOKS[] = {
    {"org/testng/SuiteRunner", "run", "()V", on_suite, .leave = after_suite},
    {"org/testng/TestRunner", "intercept", "([" METHOD ")[", on_intercept, CF_THIS, .leave = after_intercept,
     .replaces_result = true},
    {"org/testng/internal/TestListenerHelper", "runTestListeners", "(Lorg/testng/ITestResult;", before_listeners, 1,
     .leave = after_listeners},
    WORKER_ROWS("org/testng/internal/TestMethodWorker"),
    WORKER_ROWS("org/testng/internal/invokers/TestMethodWorker"),
    INVOKER_ROWS("org/testng/internal/Invoker", true),
    INVOKER_ROWS("org/testng/internal/ConfigInvoker", false),
    INVOKER_ROWS("org/testng/internal/invokers/ConfigInvoker", false),
    {0},
};
