/* The Companion rule: which state each test sets up, and which it relies on earlier tests for. */
#include "classfile/annotations.h"
#include "index/fold/folding.h"

static bool is_test(const folding *f, const fold_activity *activity) {
    return fold_node_of(f, activity)->kind == IDX_RECORD;
}

static void append(br_ids *to, const br_ids *from) {
    BR_EACH(id, *from) BR_PUSH(*to, *id);
}

/* A scope acts for the test or container that it first ran in. */
static void pass_to_owners(folding *f) {
    BR_EACH(activity, f->activities) {
        fold_activity *owner = &f->activities.items[activity->owner];
        if (owner == activity) continue;
        append(&owner->uses, &activity->uses);
        append(&owner->sets_up, &activity->sets_up);
    }
}

/* If this test is gone or changes, the state may no longer be set up. */
static void need_provider(folding *f, const fold_activity *test, uint32_t state) {
    idx_graph_link(f->graph, state, fold_test_method_node(f, test->class_name, test->method));
}

/* With more earlier writers than this, a test relies on all that ever set the state up. */
enum { MOST_NAMED_WRITERS = 64 };

typedef struct {
    br_ids writers; /* the records that set it up so far, in one JVM */
    uint32_t journal;
    bool is_relied_on;
} state_history;

typedef struct {
    state_history *states; /* by node */
    bool *has_passed;      /* by container: whether a test has taken over what it sets up */
    br_ids own;
} history;

/* Only a file outlives its JVM. */
static state_history *history_of(const folding *f, const history *h, uint32_t state, uint32_t journal) {
    state_history *known = &h->states[state];
    if (known->journal != journal && !br_str_starts(f->graph->nodes.items[state].name, "file ")) known->writers.len = 0;
    known->journal = journal;
    return known;
}

static void rely_on(const folding *f, const history *h, const fold_activity *test, uint32_t state) {
    idx_node *record = fold_node_of(f, test);
    state_history *known = history_of(f, h, state, test->journal);
    known->is_relied_on |= known->writers.len > 0;
    if (known->writers.len > MOST_NAMED_WRITERS)
        BR_PUSH(record->links, state);
    else
        append(&record->links, &known->writers);
}

static void relate(folding *f, history *h, const fold_activity *test) {
    idx_node *record = fold_node_of(f, test);
    h->own.len = 0;
    for (const fold_activity *a = test; a->parent != BR_NONE; a = &f->activities.items[a->parent])
        append(&h->own, &a->sets_up);
    br_ids_normalize(&h->own);
    for (const fold_activity *a = test; a->parent != BR_NONE; a = &f->activities.items[a->parent]) {
        /* After a failure even state that it writes itself may be what polluted it. */
        BR_EACH(state, a->uses)
            if (test->outcome == IDX_FAILED || !br_ids_contain(&h->own, *state)) rely_on(f, h, test, *state);
        bool *has_passed = &h->has_passed[a - f->activities.items];
        if (!*has_passed) append(&record->provides, &a->sets_up);
        *has_passed = true;
    }
    br_ids_normalize(&record->links);
    br_ids_normalize(&record->provides);
    BR_EACH(state, record->provides) BR_PUSH(history_of(f, h, *state, test->journal)->writers, test->node);
}

static bool declares_order(const idx_program *program, uint32_t cls) {
    BR_EACH(ancestor, program->classes.items[cls].lineage) {
        const cf_class *file = &program->classes.items[*ancestor].file;
        if (cf_annotated_with(file, file->attributes,
                              BR_ANY("org/junit/jupiter/api/TestMethodOrder", "org/junit/jupiter/api/TestClassOrder",
                                     "org/junit/FixMethodOrder", "org/junit/runner/OrderWith")))
            return true;
    }
    return false;
}

/* Tests in a declared order may pass anything along, so they run together or not at all. */
static void join_chain(folding *f, const fold_activity *test) {
    br_str chain = test->chain;
    for (const fold_activity *a = test; a->parent != BR_NONE; a = &f->activities.items[a->parent]) {
        uint32_t cls = idx_class_find(f->program, a->class_name);
        if (cls != BR_NONE && declares_order(f->program, cls)) chain = a->class_name;
    }
    if (!chain.len) return;
    uint32_t node = fold_node(f, IDX_CHAIN, chain), cls = idx_class_find(f->program, test->class_name);
    if (cls != BR_NONE)
        BR_EACH(ancestor, f->program->classes.items[cls].lineage) {
            idx_graph_link(f->graph, node, fold_class_node(f, IDX_SHAPE + CF_METHODS, *ancestor));
            idx_graph_link(f->graph, node, fold_class_node(f, IDX_SHAPE + CF_CLASS_DETAILS, *ancestor));
        }
    idx_node *record = fold_node_of(f, test);
    BR_PUSH(record->links, node);
    BR_PUSH(record->provides, node);
    if (record->standing == IDX_CLAIM) idx_graph_link(f->graph, test->node, node);
}

void idx_pair_tests(idx_graph *graph, uint32_t one, uint32_t other) {
    const uint32_t pair[] = {one, other};
    for (size_t i = 0; i < BR_COUNT(pair); i++) {
        idx_node *record = &graph->nodes.items[pair[i]];
        record->flags |= IDX_PAIRED;
        BR_PUSH(record->links, pair[1 - i]);
        br_ids_normalize(&record->links);
    }
}

static void keep_only_pairs(const folding *f, idx_node *record) {
    uint32_t kept = 0;
    BR_EACH(link, record->links)
        if ((record->flags & f->graph->nodes.items[*link].flags & IDX_PAIRED) && fold_has_run(f, *link))
            record->links.items[kept++] = *link;
    record->links.len = kept;
}

void fold_companions(folding *f) {
    pass_to_owners(f);
    uint32_t states = f->graph->nodes.len;
    history h = {br_alloc(states, sizeof *h.states), br_alloc(f->activities.len, sizeof(bool)), {0}};
    BR_EACH(id, f->timeline) {
        const fold_activity *test = &f->activities.items[*id];
        if (!is_test(f, test)) continue;
        /* Its companions ran with it, so this run shows which still are; unless the command line left them out. */
        if (test->outcome != IDX_NO_OUTCOME && !f->request->is_narrowed) keep_only_pairs(f, fold_node_of(f, test));
        fold_node_of(f, test)->provides.len = 0;
        relate(f, &h, test);
    }
    BR_EACH(id, f->timeline) {
        const fold_activity *test = &f->activities.items[*id];
        if (!is_test(f, test)) continue;
        for (uint32_t i = 0; i < fold_node_of(f, test)->provides.len; i++) {
            uint32_t state = fold_node_of(f, test)->provides.items[i];
            if (h.states[state].is_relied_on) need_provider(f, test, state);
        }
        join_chain(f, test);
    }
    for (uint32_t state = 0; state < states; state++) free(h.states[state].writers.items);
    free(h.states);
    free(h.has_passed);
    free(h.own.items);
}
