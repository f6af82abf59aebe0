/* JUnit 4 and 3, run directly or through Vintage. A node's key is the chain of display names down to it. */
#include "common/hash.h"
#include "jvmti/frames.h"
#include "jvmti/hooks.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"
#include "jvmti/table.h"

#define DESCRIPTION "Lorg/junit/runner/Description;"
#define FAILURE "Lorg/junit/runner/notification/Failure;"
#define NOTIFIER "Lorg/junit/runner/notification/RunNotifier;"

/* The tests that runners have listed, by the hash of their display names. Their events may come from other threads. */
static ag_table listed;
static _Thread_local uint32_t last_class = BR_NONE;

static uint64_t token_of(ag_hook_call *call, jobject description) {
    call->text.len = 0;
    return br_hash(4, ag_text(&call->text, call->env, AG_GET(call->env, description, "getDisplayName", AG_STRING)));
}

static void put_parent_key(br_buf *out, uint32_t parent) {
    br_buf_printf(out, "%.*s/", BR_FMT(parent == BR_NONE ? BR_S("junit4") : ag_node_get(parent).key));
}

static uint32_t define(JNIEnv *env, jobject description, uint32_t parent, idx_role role, uint32_t flags) {
    br_buf key = {0}, class_name = {0}, method = {0};
    put_parent_key(&key, parent);
    ag_definition node = {
        ag_text(&key, env, AG_GET(env, description, "getDisplayName", AG_STRING)),
        parent,
        role,
        flags,
        ag_class_text(&class_name, env, AG_GET(env, description, "getClassName", AG_STRING)),
        br_str_before(ag_text(&method, env, AG_GET(env, description, "getMethodName", AG_STRING)), '['),
        BR_S("")};
    if (role == IDX_TEST && !node.method.len) node.flags |= IDX_WHOLE_CLASS;
    /* A row of a parameterized class is named after its values, and values may be private. */
    if (role == IDX_CONTAINER && ag_class_probe(node.class_name) == BR_NONE) node.class_name.len = 0;
    /* Launchers may wrap the classes in nameless suites, which must not make them other tests. */
    if (role == IDX_CONTAINER && !node.class_name.len &&
        (parent == BR_NONE || br_str_is(ag_node_get(parent).key, "junit4")))
        node.key = BR_S("junit4");
    if (br_str_has(br_str_from(node.key, ag_node_get(parent).key.len), "[")) {
        uint64_t digest = br_hash(0, node.key);
        key.len =
            br_str_before(br_str_from(node.key, ag_node_get(parent).key.len), '[').len + ag_node_get(parent).key.len;
        br_buf_printf(&key, "[%016llx]", (unsigned long long)digest);
        node.key = br_buf_view(&key);
    }
    uint32_t id = ag_node_define(&node);
    br_buf_dispose(&key);
    br_buf_dispose(&class_name);
    br_buf_dispose(&method);
    return id;
}

/* A test may run JUnit itself, also from the thread that a timeout gives it. */
static bool is_inside_test(JNIEnv *env) {
    uint32_t current = ag_node_current();
    if (current != BR_NONE) return ag_node_get(current).role == IDX_TEST;
    return ag_any_test_is_open() && ag_project_is_on_stack(env);
}

/* A parent runner tags its children, since it may hand them to other threads. */
static uint32_t parent_of(jobject runner) {
    jlong tag = 0;
    return AG_JVMTI(GetTag, runner, &tag) && tag ? (uint32_t)(tag - 1) : ag_node_current();
}

static jobject describe_child(const ag_hook_call *call, jobject child) {
    return AG_CALL(call->env, call->first, "describeChild", "(" AG_OBJECT ")" DESCRIPTION, 'L', {.l = child}).l;
}

static bool list_child(ag_hook_call *call, uint32_t parent, jobject child, bool can_drop) {
    JNIEnv *env = call->env;
    jobject description = describe_child(call, child);
    if (!AG_ASK(env, description, "isTest") || !AG_GET(env, description, "getMethodName", AG_STRING)) {
        (void)AG_JVMTI(SetTag, child, (jlong)parent + 1);
        return true;
    }
    uint32_t test = define(env, description, parent, IDX_TEST, 0);
    bool drops = can_drop && ag_may_drop(env, test);
    if (drops) ag_dropped(test);
    uint64_t token = token_of(call, description);
    ag_lock();
    ag_table_put(&listed, token, test);
    ag_unlock();
    return !drops;
}

/* Takes the skipped tests out of the runner's own list. With none left, it skips the class's set-up by itself. */
static void list_children(ag_hook_call *call, uint32_t node) {
    JNIEnv *env = call->env;
    jobject children = AG_GET(env, call->first, "getFilteredChildren", "Ljava/util/List;");
    jfieldID field = children ? ag_field_id(env, call->first, "filteredChildren", "Ljava/util/List;") : NULL;
    if (!children) children = AG_GET(env, call->first, "getFilteredChildren", "Ljava/util/Collection;");
    if (!field) field = ag_field_id(env, call->first, "filteredChildren", "Ljava/util/Collection;");
    if (!field) field = ag_field_id(env, call->first, "fFilteredChildren", "Ljava/util/List;");
    jclass list = ag_find_class(env, "java/util/ArrayList");
    jobject kept = list ? (*env)->NewObject(env, list, (*env)->GetMethodID(env, list, "<init>", "()V")) : NULL;
    bool can_drop = !ag_forget_exception(env) && field && kept, has_dropped = false, is_whole = true;
    jobjectArray all = ag_to_array(env, children);
    AG_EACH_ELEMENT(child, env, all) {
        if (list_child(call, node, child, can_drop))
            is_whole &= AG_CALL(env, kept, "add", "(" AG_OBJECT ")Z", 'Z', {.l = child}).z;
        else
            has_dropped = true;
    }
    if (has_dropped && is_whole) (*env)->SetObjectField(env, call->first, field, kept);
}

/* The classes whose suite() has returned, each name followed by a NUL. A suite's tag is one more than its class's
 * offset. */
static br_buf suite_classes;
static _Thread_local jlong open_suite_tag;
static _Thread_local unsigned open_suites;

static void on_suite_method(ag_hook_call *call) {
    br_str name = ag_class_name(&call->text, call->first);
    if (open_suites++) return;
    ag_lock();
    open_suite_tag = (jlong)suite_classes.len + 1;
    br_buf_str(&suite_classes, name);
    br_buf_u1(&suite_classes, 0);
    if (suite_classes.failed) open_suite_tag = 0;
    ag_unlock();
}

static void after_suite_method(ag_hook_call *call) {
    if (open_suites && !--open_suites && call->result) (void)AG_JVMTI(SetTag, call->result, open_suite_tag);
}

/* A suite may have any name, so it is known by the class that gave it. BR_NONE if the runner has no such suite. */
static uint32_t define_suite(ag_hook_call *call, uint32_t parent) {
    jobject suite = ag_field(call->env, call->first, "test", "Ljunit/framework/Test;");
    if (!suite) suite = ag_field(call->env, call->first, "fTest", "Ljunit/framework/Test;");
    jlong tag = 0;
    if (!suite || !AG_JVMTI(GetTag, suite, &tag) || !tag) return BR_NONE;
    ag_lock();
    br_buf_puts(&call->text, br_str_from(br_buf_view(&suite_classes), (size_t)tag - 1).ptr);
    ag_unlock();
    br_str name = br_buf_view(&call->text);
    put_parent_key(&call->more_text, parent);
    br_buf_put_swapping(&call->more_text, name, '/', '.');
    return ag_node_define(
        &(ag_definition){br_buf_view(&call->more_text), parent, IDX_TEST, IDX_WHOLE_CLASS, name, BR_S(""), BR_S("")});
}

/* A row's `detail` says whether the runner is skipped only whole. */
static void on_run(ag_hook_call *call) {
    JNIEnv *env = call->env;
    uint32_t node = BR_NONE;
    if (!is_inside_test(env)) {
        uint32_t parent = parent_of(call->first);
        if (call->row->detail) node = define_suite(call, parent);
        if (node == BR_NONE)
            node = define(env, AG_GET(env, call->first, "getDescription", DESCRIPTION), parent,
                          call->row->detail ? IDX_TEST : IDX_CONTAINER, call->row->detail);
    }
    ag_span_enter(env, node, call->hook);
    if (node != BR_NONE && !call->row->detail) list_children(call, node);
}

static void after_run(ag_hook_call *call) {
    uint32_t node = ag_span_leave(call->env, call->hook);
    ag_outcome(node, call->threw ? IDX_ABORTED : IDX_PASSED);
    if (node != BR_NONE) last_class = node;
}

static uint32_t whole_class_running(void) {
    uint32_t current = ag_node_current();
    return ag_node_get(current).flags & IDX_WHOLE_CLASS ? current : BR_NONE;
}

static uint32_t listed_test(uint64_t token) {
    uint64_t test = BR_NONE;
    ag_lock();
    ag_table_get(&test, &listed, token);
    ag_unlock();
    return ag_node_get(ag_node_get((uint32_t)test).parent).is_open ? (uint32_t)test : BR_NONE;
}

static uint32_t test_for(ag_hook_call *call, jobject description, uint64_t token) {
    uint32_t test = listed_test(token);
    return test != BR_NONE ? test : define(call->env, description, ag_node_current(), IDX_TEST, 0);
}

/* Up to 4.12 a test's instance and rules are built before it starts, and would seem to be shared by its class. */
static void on_prepare(ag_hook_call *call) {
    uint32_t test =
        is_inside_test(call->env) ? BR_NONE : listed_test(token_of(call, describe_child(call, call->second)));
    ag_span_enter(call->env, test, call->hook);
}

static void after_prepare(ag_hook_call *call) {
    ag_span_leave(call->env, call->hook);
}

static void on_started(ag_hook_call *call) {
    if (is_inside_test(call->env)) {
        ag_execution(whole_class_running());
        return;
    }
    uint64_t token = token_of(call, call->first);
    uint32_t test = test_for(call, call->first, token);
    ag_span_start(call->env, test, token);
    ag_execution(test);
}

static void on_finished(ag_hook_call *call) {
    uint64_t token = token_of(call, call->first);
    ag_outcome(ag_span_node(token), IDX_PASSED);
    ag_span_finish(call->env, token);
}

static void on_ignored(ag_hook_call *call) {
    uint64_t token = token_of(call, call->first);
    /* Spring's runner, and others, may give up on a test that has started. */
    uint32_t test = ag_span_node(token);
    if (test != BR_NONE) {
        ag_outcome(test, IDX_ABORTED);
    } else if (is_inside_test(call->env)) {
        ag_execution(whole_class_running());
    } else {
        test = test_for(call, call->first, token);
        ag_outcome(test, IDX_DISABLED);
        ag_execution(test);
    }
}

/* A row's `detail` is the outcome. One with no start is the class's own. */
static void on_failure(ag_hook_call *call) {
    idx_outcome outcome = (idx_outcome)call->row->detail;
    jobject description = AG_GET(call->env, call->first, "getDescription", DESCRIPTION);
    uint32_t node = ag_span_node(token_of(call, description));
    if (outcome == IDX_FAILED)
        ag_failure(node, br_buf_view(&call->text),
                   ag_text(&call->more_text, call->env, AG_GET(call->env, description, "getMethodName", AG_STRING)));
    if (node == BR_NONE && is_inside_test(call->env)) {
        ag_outcome(whole_class_running(), outcome);
        return;
    }
    if (node == BR_NONE && ag_node_get(ag_node_current()).class_name.len) node = ag_node_current();
    if (node == BR_NONE) {
        /* A runner that wraps another may object after that one has ended. */
        node = define(call->env, description, ag_node_current(), IDX_TEST, 0);
        if (br_str_eq(ag_node_get(last_class).class_name, ag_node_get(node).class_name))
            ag_outcome(last_class, outcome);
        if (!ag_node_get(node).class_name.len || ag_class_probe(ag_node_get(node).class_name) == BR_NONE)
            ag_outcome(ag_node_current(), outcome);
    }
    ag_outcome(node, outcome);
}

#define RUN_ROW(runner, flags)                                                                                         \
    { runner, "run", "(" NOTIFIER ")V", on_run, CF_THIS, .detail = (flags), .leave = after_run }
#define PREPARE_ROW(runner)                                                                                            \
    {                                                                                                                  \
        runner, "methodBlock", "(Lorg/junit/runners/model/FrameworkMethod;)", on_prepare, CF_THIS, 1,                  \
            .leave = after_prepare, .is_optional = true                                                                \
    }
#define EVENTS "org/junit/runner/notification/RunNotifier"

const ag_hook AG_JUNIT4_HOOKS[] = {
    RUN_ROW("org/junit/runners/ParentRunner", 0),
    RUN_ROW("org/junit/internal/runners/JUnit38ClassRunner", IDX_WHOLE_CLASS),
    {"org/junit/internal/runners/SuiteMethod", "testFromSuiteMethod", "(", on_suite_method, 1,
     .leave = after_suite_method, .is_optional = true},
    RUN_ROW("org/junit/internal/runners/JUnit4ClassRunner", IDX_WHOLE_CLASS),
    /* It fails a class for stubs that none of its tests uses, so it must see them all. */
    RUN_ROW("org/mockito/internal/runners/StrictRunner", IDX_WHOLE_CLASS),
    PREPARE_ROW("org/junit/runners/BlockJUnit4ClassRunner"),
    PREPARE_ROW("org/springframework/test/context/junit4/SpringJUnit4ClassRunner"),
    {EVENTS, "fireTestStarted", "(" DESCRIPTION, on_started, .first = 1},
    {EVENTS, "fireTestFinished", "(" DESCRIPTION, on_finished, .first = 1},
    {EVENTS, "fireTestIgnored", "(" DESCRIPTION, on_ignored, .first = 1},
    {EVENTS, "fireTestFailure", "(" FAILURE, on_failure, 1, .detail = IDX_FAILED},
    {EVENTS, "fireTestAssumptionFailed", "(" FAILURE, on_failure, 1, .detail = IDX_ABORTED, .is_optional = true},
    {0},
};
