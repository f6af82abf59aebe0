#include "cli/br/retry/subject.h"

#include "cli/br/run/launch.h"
#include "common/message.h"

#define VINTAGE "[engine:junit-vintage]/"

static bool uses(const subject *s, const char *framework) {
    return strcmp(s->framework, framework) == 0;
}

subject subject_of_record(br_arena *arena, br_str key, br_str id) {
    subject s = {launch_framework_of(key), br_arena_str(arena, key), id, br_str_before(id, '#'), id, id};
    const char *vintage = strstr(s.key.ptr, VINTAGE);
    br_str rest = vintage ? br_str_of(vintage) : key;
    br_str_split(&rest, '/');
    br_str top = br_str_before(rest, '/');
    if (vintage) s.framework = FRAMEWORK_JUNIT4;
    if (uses(&s, FRAMEWORK_JUNIT4)) {
        s.root = top;
    } else if (br_str_starts_any(key, BR_ANY("[engine:junit-jupiter]/", "[engine:junit-platform-suite]/"))) {
        br_str_split(&top, ':');
        s.root = br_str_before(top, ']');
        s.address = s.exact = s.key;
    } else if (uses(&s, FRAMEWORK_PLATFORM) && !br_str_has(id, ".") && top.len) {
        /* Another engine's test that has no class, such as a feature file. */
        s.root = s.address = s.exact = s.key;
    }
    if (!top.len) s.root = BR_S("");
    return s;
}

static bool has_own_test(const run_trace *trace, uint32_t container) {
    const trace_node *nodes = trace->nodes.items;
    for (uint32_t id = container + 1; id < trace->nodes.len && nodes[id].journal == nodes[container].journal; id++)
        if (nodes[id].role == IDX_TEST && br_str_eq(nodes[id].class_name, nodes[container].class_name)) return true;
    return false;
}

subject subject_of_node(br_arena *arena, const run_trace *trace, uint32_t node) {
    const trace_node *found = &trace->nodes.items[node];
    br_buf id = {0};
    idx_put_test_id(&id, found->class_name, found->method);
    subject s = subject_of_record(arena, found->key, br_arena_str(arena, id.len ? br_buf_view(&id) : found->key));
    br_buf_dispose(&id);
    if (uses(&s, FRAMEWORK_PLATFORM) && !found->class_name.len && s.root.len) s.root = s.address = s.exact = s.key;
    /* JUnit 4 cannot be asked for an inner suite, or for one row of a parameterized class as a whole. */
    if (uses(&s, FRAMEWORK_JUNIT4) && found->role == IDX_CONTAINER && !has_own_test(trace, node))
        s.address = s.exact = s.root;
    return s;
}

subject subject_of_failure(br_arena *arena, const run_trace *trace, const trace_failure *failure) {
    subject s = subject_of_node(arena, trace, failure->node);
    if (!failure->address.len) return s;
    if (uses(&s, FRAMEWORK_TESTNG))
        s.exact = br_str_of(br_arena_printf(arena, "%.*s%.*s", BR_FMT(s.id), BR_FMT(failure->address)));
    else if (uses(&s, FRAMEWORK_JUNIT4) || br_str_eq(s.address, s.key))
        s.exact = failure->address;
    return s;
}

br_buf *subject_add(run_job *job, const subject *added, subject_order order) {
    br_buf *message = job_order(job, added->framework, true);
    if (uses(added, FRAMEWORK_PLATFORM) && order == AS_GIVEN) {
        br_message_add(message, "select", added->exact);
    } else {
        br_message_add(message, "select", added->root);
        br_message_add(message, "only", uses(added, FRAMEWORK_PLATFORM) ? added->address : added->exact);
    }
    return message;
}
