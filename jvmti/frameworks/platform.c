/* The JUnit Platform, 1.3 to 6. A node's key is its unique id, such as "[engine:e]/[class:p.C]/[method:m()]". */
#include "common/hash.h"
#include "jvmti/hooks.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"

#define DESCRIPTOR "Lorg/junit/platform/engine/TestDescriptor;"
#define OPTIONAL "Ljava/util/Optional;"

enum { DEEPEST_TREE = 64 };

typedef enum {
    BY_METHOD,
    BY_CLASS,      /* each child of the engine is skipped whole */
    BY_BUILD_TOOL, /* likewise, but the engine runs its own list, so only the build can leave one out */
    DELEGATED,     /* its framework's own hooks see all that it does */
    UNKNOWN,
} engine_grain;

/* The root of the engine that is running for the build. Any other tree is a test's own. */
static jobject active_root;

static engine_grain grain_of(br_str key) {
    br_str engine = BR_S("");
    while (key.len) {
        br_str segment = br_str_split(&key, '/');
        if (br_str_starts(segment, "[engine:")) engine = br_str_before(br_str_from(segment, strlen("[engine:")), ']');
    }
    if (br_str_is_any(engine, BR_ANY("junit-jupiter", "junit-platform-suite"))) return BY_METHOD;
    if (br_str_is_any(engine, BR_ANY("spock", "archunit", "cucumber"))) return BY_CLASS;
    if (br_str_is(engine, "kotest")) return BY_BUILD_TOOL;
    return br_str_is_any(engine, BR_ANY("junit-vintage", "testng")) ? DELEGATED : UNKNOWN;
}

static jobject parent_of(JNIEnv *env, jobject descriptor) {
    return ag_unwrap_optional(env, AG_GET(env, descriptor, "getParent", OPTIONAL));
}

static br_str key_of(br_buf *out, JNIEnv *env, jobject descriptor) {
    return ag_text(out, env,
                   AG_GET(env, AG_GET(env, descriptor, "getUniqueId", "Lorg/junit/platform/engine/UniqueId;"),
                          "toString", AG_STRING));
}

static uint32_t define(JNIEnv *env, jobject descriptor, br_str key, uint32_t parent) {
    br_str type = br_str_from(br_str_before(br_str_after_last(key, '/'), ':'), 1);
    engine_grain grain = grain_of(key);
    ag_definition node = {.key = key, .parent = parent, .role = IDX_TEST};
    if (br_str_is(type, "engine") ||
        (grain == BY_METHOD && br_str_is_any(type, BR_ANY("class", "nested-class", "suite"))))
        node.role = IDX_CONTAINER;
    else if (grain == DELEGATED)
        return BR_NONE;
    else if (grain != BY_METHOD || br_str_ends(type, "class-template"))
        node.flags = IDX_WHOLE_CLASS | (grain == UNKNOWN ? IDX_UNKNOWN_ENGINE : 0);
    jobject source = ag_unwrap_optional(env, AG_GET(env, descriptor, "getSource", OPTIONAL));
    br_buf class_name = {0}, method = {0};
    node.class_name = ag_class_text(&class_name, env, AG_GET(env, source, "getClassName", AG_STRING));
    if (node.role == IDX_TEST && !node.flags)
        node.method = ag_text(&method, env, AG_GET(env, source, "getMethodName", AG_STRING));
    if (node.role == IDX_TEST && !node.class_name.len)
        node.method = ag_text(&method, env, AG_GET(env, descriptor, "getDisplayName", AG_STRING));
    uint32_t id = ag_node_define(&node);
    br_buf_dispose(&class_name);
    br_buf_dispose(&method);
    return id;
}

/* All that lies below a test, such as its invocations, is that test. */
static uint32_t node_of(JNIEnv *env, jobject descriptor, br_str key, unsigned depth) {
    uint32_t node = ag_node_find(key), parent = BR_NONE;
    if (node != BR_NONE || !key.len) return node;
    for (br_str above = br_str_before_last(key, '/'); above.len && parent == BR_NONE;
         above = br_str_before_last(above, '/'))
        parent = ag_node_find(above);
    if (ag_node_get(parent).role == IDX_TEST) return parent;
    br_str parent_key = br_str_before_last(key, '/');
    if (parent_key.len && !br_str_eq(ag_node_get(parent).key, parent_key)) {
        jobject above = depth < DEEPEST_TREE ? parent_of(env, descriptor) : NULL;
        parent = above ? node_of(env, above, parent_key, depth + 1) : BR_NONE;
        if (parent == BR_NONE || ag_node_get(parent).role == IDX_TEST) return parent;
    }
    return define(env, descriptor, key, parent);
}

static jobjectArray children_of(JNIEnv *env, jobject descriptor) {
    return ag_to_array(env, AG_GET(env, descriptor, "getChildren", "Ljava/util/Set;"));
}

/*
 * Lists the tests below `descriptor`, and removes those that the plan skips, if `removes`. Says whether any is kept.
 * `must_keep_one` is for a suite, which fails if it is left empty.
 */
static bool visit(JNIEnv *env, jobject descriptor, bool removes, bool *must_keep_one, unsigned depth) {
    br_buf text = {0};
    br_str key = key_of(&text, env, descriptor);
    uint32_t node = node_of(env, descriptor, key, 0);
    engine_grain grain = grain_of(key);
    bool is_suite = br_str_starts(br_str_after_last(key, '/'), "[suite:");
    br_buf_dispose(&text);
    if (node == BR_NONE || depth > DEEPEST_TREE) return true;
    if (ag_node_get(node).role == IDX_TEST) {
        bool keeps = !ag_may_drop(env, node) || grain == BY_BUILD_TOOL || *must_keep_one;
        *must_keep_one = false;
        if (keeps || !removes) return keeps;
        ag_dropped(node);
        AG_CALL(env, descriptor, "removeFromHierarchy", "()V", 'V', {0});
        return false;
    }
    jobjectArray children = children_of(env, descriptor);
    bool keeps = false;
    if (is_suite && removes && !*must_keep_one) *must_keep_one = !visit(env, descriptor, false, &(bool){false}, depth);
    AG_EACH_ELEMENT(child, env, children) keeps |= visit(env, child, removes, must_keep_one, depth + 1);
    return keeps;
}

/* The launcher prunes each engine's tree from its root, just after the build's own filters. */
static void on_prune(ag_hook_call *call) {
    if (active_root || parent_of(call->env, call->first) || ag_any_test_is_open()) return;
    br_str key = key_of(&call->text, call->env, call->first);
    if (!br_str_has(key, "/")) visit(call->env, call->first, true, &(bool){false}, 0);
}

static jobject top_of(JNIEnv *env, jobject descriptor) {
    unsigned depth = 0;
    for (jobject parent; depth++ < DEEPEST_TREE && (parent = parent_of(env, descriptor));) descriptor = parent;
    return descriptor;
}

/* The first engine to start while none is running is the build's. */
static bool is_active(JNIEnv *env, jobject descriptor) {
    jobject top = top_of(env, descriptor);
    bool may_start = (*env)->IsSameObject(env, top, descriptor) && !ag_any_test_is_open();
    ag_lock();
    if (!active_root && may_start) active_root = (*env)->NewGlobalRef(env, top);
    bool is_same = (*env)->IsSameObject(env, top, active_root);
    ag_unlock();
    return is_same;
}

/* This bracket is wider than the announcements: it holds the test's constructor and its conditions too. */
static void on_execute(ag_hook_call *call) {
    JNIEnv *env = call->env;
    jobject descriptor = ag_field(env, call->first, "testDescriptor", DESCRIPTOR);
    uint32_t node = BR_NONE;
    if (descriptor && is_active(env, descriptor))
        node = node_of(env, descriptor, key_of(&call->text, env, descriptor), 0);
    ag_node found = ag_node_get(node);
    /* A class lists its children only after this. */
    if (found.role == IDX_CONTAINER && found.class_name.len && ag_may_drop_later())
        visit(env, descriptor, true, &(bool){false}, 0);
    ag_span_enter(env, found.is_open ? BR_NONE : node, call->hook);
}

static void after_execute(ag_hook_call *call) {
    ag_span_leave(call->env, call->hook);
}

/* Inside a suite each event passes a second listener straight after the first. */
static uint32_t announced_node(ag_hook_call *call) {
    static _Thread_local uint64_t last_event;
    br_str key = key_of(&call->text, call->env, call->first);
    uint64_t event = br_hash(call->hook, key);
    bool is_echo = event == last_event && br_str_has(key, "/[suite:");
    last_event = event;
    return !is_echo && is_active(call->env, call->first) ? node_of(call->env, call->first, key, 0) : BR_NONE;
}

static void on_started(ag_hook_call *call) {
    uint32_t node = announced_node(call);
    if (!ag_node_get(node).is_open) ag_span_start(call->env, node, br_hash(0, br_buf_view(&call->text)));
    if (ag_node_get(node).role == IDX_TEST && AG_ASK(call->env, call->first, "isTest")) ag_execution(node);
}

static void end_if_engine(JNIEnv *env, uint32_t node) {
    if (node == BR_NONE || ag_node_get(node).parent != BR_NONE) return;
    ag_lock();
    (*env)->DeleteGlobalRef(env, active_root);
    active_root = NULL;
    ag_unlock();
}

static idx_outcome outcome_of(ag_hook_call *call, jobject result) {
    jobject status = AG_GET(call->env, result, "getStatus", "Lorg/junit/platform/engine/TestExecutionResult$Status;");
    br_str name = ag_text(&call->more_text, call->env, AG_GET(call->env, status, "name", AG_STRING));
    if (br_str_is(name, "SUCCESSFUL")) return IDX_PASSED;
    return br_str_is(name, "ABORTED") ? IDX_ABORTED : IDX_FAILED;
}

static void on_finished(ag_hook_call *call) {
    uint32_t node = announced_node(call);
    if (node == BR_NONE) return;
    idx_outcome outcome = outcome_of(call, call->second);
    if (outcome == IDX_FAILED) {
        call->more_text.len = 0;
        ag_failure(node, br_buf_view(&call->text),
                   ag_text(&call->more_text, call->env, AG_GET(call->env, call->first, "getDisplayName", AG_STRING)));
    }
    ag_outcome(node, outcome);
    ag_span_finish(call->env, br_hash(0, br_buf_view(&call->text)));
    end_if_engine(call->env, node);
}

/* JUnit 6 also skips what is left after a failure, and that is no claim. */
static void on_skipped(ag_hook_call *call) {
    uint32_t node = announced_node(call);
    br_str reason = ag_text(&call->more_text, call->env, call->second);
    ag_outcome(node, br_str_has(reason, "ancelled") || br_str_has(reason, "dry-run") ? IDX_ABORTED : IDX_DISABLED);
    if (ag_node_get(node).role == IDX_TEST) ag_execution(node);
    end_if_engine(call->env, node);
}

#define LISTENER "org/junit/platform/launcher/core/ExecutionListenerAdapter"

const ag_hook AG_PLATFORM_HOOKS[] = {
    {"org/junit/platform/engine/TestDescriptor", "prune", "()V", on_prune, .first = CF_THIS},
    {"org/junit/platform/engine/support/hierarchical/NodeTestTask", "execute", "()V", on_execute, CF_THIS,
     .leave = after_execute},
    {LISTENER, "executionStarted", "(" DESCRIPTOR, on_started, .first = 1},
    {LISTENER, "executionFinished", "(" DESCRIPTOR, on_finished, 1, .second = 2},
    {LISTENER, "executionSkipped", "(" DESCRIPTOR, on_skipped, 1, .second = 2},
    {0},
};
