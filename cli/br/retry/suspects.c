#include "cli/br/retry/suspects.h"

#include "index/program/effects.h"

/* What a link is worth, before it is divided among all the tests that have it. */
static const double CERTAIN = 1, ON_AN_OBJECT = 0.1, CACHE_FILL = 0.05, READ_BY_ALL = 0.2, SAME_CLASS = 0.001;

typedef struct {
    br_task *task;
    const run_trace *trace;
    uint32_t failed;
    br_ids states, properties; /* what the failed test reads */
    uint32_t *runners;         /* by method: how many suspects ran it */
    uint32_t *writers;         /* likewise, by place in the trace's `properties` */
    bool *is_counted;          /* by node */
    suspect_list found;
} inquiry;

static void add_reads(inquiry *q, const trace_node *node) {
    idx_program *program = &q->task->world.program;
    BR_EACH(place, node->reads) BR_PUSH(q->properties, *place);
    BR_EACH(probe, node->probes) {
        const idx_effects *effects = *probe < program->methods.len ? idx_method_effects(program, *probe) : NULL;
        for (uint32_t i = 0; effects && i < effects->flow.len; i++) {
            cf_reference_kind kind = effects->flow.items[i].reference.kind;
            uint32_t state =
                kind == CF_GET_STATIC || kind == CF_GET_FIELD ? effects->targets[i].member : effects->targets[i].state;
            if (state != BR_NONE) BR_PUSH(q->states, state);
        }
    }
}

static inquiry open_inquiry(br_task *task, const run_trace *trace, uint32_t failed) {
    inquiry q = {.task = task,
                 .trace = trace,
                 .failed = failed,
                 .runners = br_alloc(task->world.program.methods.len, sizeof(uint32_t)),
                 .writers = br_alloc(trace->properties.len, sizeof(uint32_t)),
                 .is_counted = br_alloc(trace->nodes.len, sizeof(bool))};
    for (uint32_t id = failed; id != BR_NONE; id = trace->nodes.items[id].parent) {
        add_reads(&q, &trace->nodes.items[id]);
        q.is_counted[id] = id != failed; /* its own set-up is no suspect's doing */
    }
    br_ids_normalize(&q.states);
    br_ids_normalize(&q.properties);
    return q;
}

static const char *describe_state(br_task *task, uint32_t state) {
    idx_program *program = &task->world.program;
    br_buf name = {0};
    br_buf_put_swapping(&name, br_str_before(idx_state_name(program, state), ':'), '/', '.');
    const char *text =
        br_arena_printf(&task->arena, "%s%s", state < program->fields.len ? "static field " : "", br_buf_cstr(&name));
    br_buf_dispose(&name);
    return text;
}

static void weigh_method(inquiry *q, suspect *s, uint32_t method) {
    idx_program *program = &q->task->world.program;
    BR_EACH(store, idx_method_stores(program, method)->stores) {
        bool is_read = br_ids_contain(&q->states, store->state), is_static = idx_state_is_static(program, store->state);
        double worth = is_read ? (is_static ? CERTAIN : ON_AN_OBJECT) * (store->is_lazy ? CACHE_FILL : CERTAIN) : 0;
        if (!is_read && store->state >= program->fields.len && idx_is_defaults(idx_state_name(program, store->state)))
            worth = READ_BY_ALL;
        if (worth / q->runners[method] <= s->likelihood) continue;
        s->likelihood = worth / q->runners[method];
        s->state = is_static ? describe_state(q->task, store->state) : NULL;
        s->is_outright = !store->is_lazy;
    }
}

static void weigh_node(inquiry *q, suspect *s, const trace_node *node) {
    BR_EACH(probe, node->probes)
        if (*probe < q->task->world.program.methods.len) weigh_method(q, s, *probe);
    BR_EACH(place, node->writes) {
        if (!br_ids_contain(&q->properties, *place) || CERTAIN / q->writers[*place] < s->likelihood) continue;
        s->likelihood = CERTAIN / q->writers[*place];
        s->state = br_arena_printf(&q->task->arena, "property %s", q->trace->properties.items[*place].ptr);
        s->is_outright = true;
    }
}

static void count_node(inquiry *q, const trace_node *node) {
    BR_EACH(probe, node->probes)
        if (*probe < q->task->world.program.methods.len) q->runners[*probe]++;
    BR_EACH(place, node->writes) q->writers[*place]++;
}

/* `tests` come latest first, so a container's set-up counts against its last test. */
static void weigh_tests(inquiry *q, const br_ids *tests, bool keeps_unlinked) {
    const trace_node *nodes = q->trace->nodes.items;
    br_ids counted = {0}, owners = {0};
    for (uint32_t i = 0; i < tests->len; i++)
        for (uint32_t id = tests->items[i]; id != BR_NONE && !q->is_counted[id]; id = nodes[id].parent) {
            q->is_counted[id] = true;
            count_node(q, &nodes[id]);
            BR_PUSH(counted, id);
            BR_PUSH(owners, i);
        }
    for (uint32_t i = 0, next = 0; i < tests->len; i++) {
        const trace_node *test = &nodes[tests->items[i]];
        suspect s = {.position = UINT64_MAX - i, .micros = test->micros};
        for (; next < counted.len && owners.items[next] == i; next++) weigh_node(q, &s, &nodes[counted.items[next]]);
        if (s.likelihood == 0 && !keeps_unlinked) continue;
        if (br_str_eq(test->class_name, nodes[q->failed].class_name)) s.likelihood += SAME_CLASS;
        s.test = subject_of_node(&q->task->arena, q->trace, tests->items[i]);
        if (s.test.root.len) BR_PUSH(q->found, s);
    }
    free(counted.items);
    free(owners.items);
}

static int likelier_first(const void *a, const void *b) {
    const suspect *x = a, *y = b;
    if (x->likelihood != y->likelihood) return x->likelihood > y->likelihood ? -1 : 1;
    return (x->position < y->position) - (x->position > y->position);
}

static suspect_list close_inquiry(inquiry *q) {
    if (q->found.len) qsort(q->found.items, q->found.len, sizeof(suspect), likelier_first);
    free(q->states.items);
    free(q->properties.items);
    free(q->runners);
    free(q->writers);
    free(q->is_counted);
    return q->found;
}

static bool lies_in(const run_trace *trace, uint32_t node, uint32_t container) {
    while (node != BR_NONE && node != container) node = trace->nodes.items[node].parent;
    return node == container;
}

/* The tests that started before the failed node in its JVM, or all the others; latest first. */
static br_ids list_tests(const run_trace *trace, uint32_t failed, bool wants_earlier) {
    const trace_node *nodes = trace->nodes.items;
    br_ids tests = {0};
    for (uint32_t i = trace->timeline.len; i--;) {
        uint32_t id = trace->timeline.items[i];
        bool is_earlier = nodes[id].journal == nodes[failed].journal && nodes[id].start < nodes[failed].start;
        /* One invocation of a parameterized test may pollute the next. */
        bool is_own_suspect = id == failed && wants_earlier && nodes[id].executions > 1;
        if (is_own_suspect || (is_earlier == wants_earlier && !lies_in(trace, id, failed))) BR_PUSH(tests, id);
    }
    return tests;
}

suspect_list suspects_of_pollution(br_task *task, const run_trace *trace, uint32_t failed) {
    inquiry q = open_inquiry(task, trace, failed);
    br_ids tests = list_tests(trace, failed, true);
    weigh_tests(&q, &tests, true);
    free(tests.items);
    return close_inquiry(&q);
}

static uint32_t place_of(const br_map *places, br_str root) {
    br_buf name = {0};
    idx_put_test_class(&name, root);
    uint32_t place = br_map_get(places, br_buf_view(&name));
    br_buf_dispose(&name);
    return place;
}

static void add_skipped(inquiry *q, br_strs classes) {
    br_task *task = q->task;
    br_map places = {0};
    for (uint32_t i = 0; i < classes.len; i++) *br_map_slot(&places, classes.items[i]) = i;
    uint32_t own_place = place_of(&places, subject_of_node(&task->arena, q->trace, q->failed).root);
    for (uint32_t id = 0; own_place != BR_NONE && id < task->selection.count; id++) {
        const idx_node *record = &task->graph.nodes.items[id];
        if (record->kind != IDX_RECORD || task->selection.verdicts[id].decision != IDX_SKIP) continue;
        suspect s = {subject_of_record(&task->arena, record->name, record->id), .micros = record->micros,
                     .was_skipped = true};
        uint32_t place = place_of(&places, s.test.root);
        s.position = (uint64_t)place << 32 | id;
        s.likelihood = place == own_place ? CERTAIN : record->provides.len ? SAME_CLASS : 0;
        if (place <= own_place) BR_PUSH(q->found, s);
    }
    br_map_dispose(&places);
}

suspect_list suspects_of_need(br_task *task, const run_trace *trace, uint32_t failed, br_strs classes) {
    inquiry q = open_inquiry(task, trace, failed);
    br_ids tests = list_tests(trace, failed, false);
    weigh_tests(&q, &tests, false);
    free(tests.items);
    /* Tests share objects' fields and caches all the time, and a broken test should not cost a search. */
    uint32_t kept = 0;
    BR_EACH(s, q.found)
        if (s->state && s->is_outright) q.found.items[kept++] = *s;
    q.found.len = kept;
    if (task->mode == MODE_SELECT && !task->names_tests) add_skipped(&q, classes);
    return close_inquiry(&q);
}
