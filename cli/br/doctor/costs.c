#include "cli/br/doctor/costs.h"

#include "index/journal.h"
#include "index/select/explain.h"

/* Following every test would take tests times nodes. Past this many, we follow a sample that is weighted by time. */
enum { MOST_FOLLOWED = 500 };

#define IGNORE_IT "if it varies but cannot change a result, add it to `ignore`"

typedef struct {
    cost_section section;
    const char *advice;
} remedy;

/* Jars and single methods are left out: they are what tests are meant to depend on. */
static const remedy REMEDIES[IDX_KIND_COUNT] = {
    [IDX_OPAQUE] = {COST_OPAQUE, "if it does not depend on the project, add its name to `independent`"},
    [IDX_FILE] = {COST_INPUT, IGNORE_IT},
    [IDX_FILE_SIZE] = {COST_INPUT, IGNORE_IT},
    [IDX_RESOURCE] = {COST_INPUT, IGNORE_IT},
    [IDX_BUNDLE] = {COST_INPUT, IGNORE_IT},
    [IDX_PROPERTY] = {COST_INPUT, IGNORE_IT},
    [IDX_VARIABLE] = {COST_INPUT, IGNORE_IT},
    [IDX_DECLARED] = {COST_INPUT, "put that `input` under a heading that names the tests which need it"},
    [IDX_SCAN] = {COST_INPUT, "a new or newly annotated class there selects them; scan a narrower package"},
    [IDX_CLASS_PATH] = {COST_INPUT, "any change selects them; let fewer tests read the class path as data"},
    [IDX_START_UP] = {COST_SCOPE, "move that work out of listeners and discovery"},
    [IDX_SPRING_CONTEXT] = {COST_SCOPE, "use test slices, or lazy beans"},
    [IDX_SET_UP] = {COST_SCOPE, "split the class, or set up in the tests that need it"},
    [IDX_INIT] = {COST_SCOPE, "move costly fields to a holder class of their own"},
    [IDX_VALUE] = {COST_SCOPE, "build it where it is used"},
    [IDX_STATE] = {COST_SCOPE, "give each test its own instance"},
    [IDX_SETTERS] = {COST_SCOPE, "give each test its own instance"},
    [IDX_OBJECTS] = {COST_SCOPE, "build the object in each test"},
    [IDX_THREAD] = {COST_SCOPE, "stop the thread with the test that starts it"},
};

cost *costs_add(costs *c, cost_section section, br_str what, br_str advice, const idx_node *record, double micros) {
    uint32_t *place = br_map_slot(&c->places, what);
    if (*place == BR_NONE) {
        *place = c->all.len;
        BR_PUSH(c->all, (cost){section, br_map_key(place), br_arena_str(&c->arena, advice), .slowest_micros = -1});
    }
    cost *sum = &c->all.items[*place];
    sum->micros += micros;
    if ((double)record->micros > sum->slowest_micros) {
        sum->slowest = br_arena_str(&c->arena, record->id);
        sum->slowest_micros = (double)record->micros;
    }
    return sum;
}

static void add_if_always_run(costs *c, const idx_node *record, const idx_settings *rules) {
    bool is_named = false;
    BR_EACH(glob, rules->always) is_named |= idx_test_matches(glob->ptr, record->id);
    const char *const *row =
        is_named ? BR_ANY("named by the setting `always`", "narrow its globs, or declare an `input` instead")
        : record->standing == IDX_TOMBSTONE ? BR_ANY("failed when last run", "they run until they pass")
        : record->flags & IDX_UNKNOWN_ENGINE
            ? BR_ANY("in a test engine that br does not know", "give them a task of their own, and run that less often")
            : BR_ANY("without a clean pass", "they were aborted, passed only on a rerun, or their JVM ended badly");
    if (is_named || record->standing != IDX_CLAIM)
        costs_add(c, COST_EVERY_RUN, br_str_of(row[0]), br_str_of(row[1]), record, (double)record->micros);
}

typedef struct {
    uint32_t last_visitor; /* one more than a record's number */
    double micros;
    const idx_node *slowest;
} usage;

static void follow(usage *usages, const idx_graph *graph, uint32_t start, double micros) {
    const idx_node *record = &graph->nodes.items[start];
    br_ids pending = {0};
    BR_PUSH(pending, start);
    while (pending.len) {
        const idx_node *node = &graph->nodes.items[pending.items[--pending.len]];
        BR_EACH(needed, node->needs) {
            usage *use = &usages[*needed];
            if (use->last_visitor == start + 1) continue;
            use->last_visitor = start + 1;
            use->micros += micros;
            if (!use->slowest || record->micros > use->slowest->micros) use->slowest = record;
            BR_PUSH(pending, *needed);
        }
    }
    free(pending.items);
}

/* The JDK and libraries ask for hundreds of things that no project has, or none varies. */
static bool is_routine(const idx_node *input) {
    if (input->kind == IDX_PROPERTY && br_str_starts_any(input->name, BR_ANY("java.", "jdk.", "sun.", "os.", "user.",
                                                                             "file.", "line.", "path.", "native.")))
        return true;
    if (input->kind == IDX_RESOURCE && br_str_starts_any(input->name, BR_ANY("META-INF/services/", "module-info.")))
        return true;
    return input->print == IDX_ABSENT;
}

static void add_node(costs *c, const idx_graph *graph, const idx_node *node, const usage *use) {
    const remedy *cure = &REMEDIES[node->kind];
    if (!cure->advice || !use->slowest) return;
    uint32_t methods = 0;
    BR_EACH(needed, node->needs) methods += graph->nodes.items[*needed].kind <= IDX_BODY;
    if (cure->section == COST_SCOPE ? !methods : cure->section == COST_INPUT && is_routine(node)) return;
    br_buf what = {0};
    if (node->kind == IDX_OPAQUE)
        br_buf_printf(&what, "the %.*s", BR_FMT(node->name));
    else if (node->kind == IDX_SET_UP)
        br_buf_printf(&what, "the set-up around %.*s", BR_FMT(br_str_before(use->slowest->id, '#')));
    else
        idx_describe(&what, node);
    /* Nodes that read alike mostly have the same users, so within a task only the first counts. */
    br_str key = br_str_of(br_arena_printf(&c->arena, "%.*s\n%s", BR_FMT(graph->task), br_buf_cstr(&what)));
    uint32_t *counted = br_map_slot(&c->places, key);
    cost *sum = costs_add(c, cure->section, br_buf_view(&what), br_str_of(cure->advice), use->slowest,
                          *counted == BR_NONE ? use->micros : 0);
    *counted = 0;
    if (cure->section == COST_SCOPE && methods > sum->methods) sum->methods = methods;
    br_buf_dispose(&what);
}

void costs_add_index(costs *c, const idx_graph *graph, const idx_settings *rules) {
    double total = 0, carried = 0;
    uint32_t records = 0;
    BR_EACH(node, graph->nodes) {
        if (node->kind != IDX_RECORD) continue;
        records++;
        total += (double)node->micros;
        add_if_always_run(c, node, rules);
    }
    c->micros += total;
    usage *usages = br_alloc(graph->nodes.len, sizeof *usages);
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        if (graph->nodes.items[id].kind != IDX_RECORD) continue;
        carried += (double)graph->nodes.items[id].micros;
        if (records > MOST_FOLLOWED && carried <= total / MOST_FOLLOWED) continue;
        follow(usages, graph, id, carried);
        carried = 0;
    }
    for (uint32_t id = 0; id < graph->nodes.len; id++) add_node(c, graph, &graph->nodes.items[id], &usages[id]);
    free(usages);
}

/* The more methods a scope holds, the likelier a change is to hit it. */
static double weight_of(const cost *item) {
    return item->micros * (item->methods ? item->methods : 1);
}

static int compare_costs(const void *left, const void *right) {
    const cost *a = left, *b = right;
    if (a->section != b->section) return a->section < b->section ? -1 : 1;
    return weight_of(a) > weight_of(b) ? -1 : weight_of(a) < weight_of(b) ? 1 : br_str_compare(a->what, b->what);
}

void costs_sort(costs *c) {
    if (c->all.len) qsort(c->all.items, c->all.len, sizeof *c->all.items, compare_costs);
}

void costs_dispose(costs *c) {
    free(c->all.items);
    br_map_dispose(&c->places);
    br_arena_dispose(&c->arena);
}
