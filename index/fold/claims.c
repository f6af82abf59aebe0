/* Decides each test's standing, and links it to the shapes that made it a test. */
#include "index/fold/folding.h"

static void link_shapes(folding *f, const fold_activity *activity) {
    uint32_t cls = idx_class_find(f->program, activity->class_name);
    if ((activity->flags & IDX_PINNED) && !activity->class_name.len)
        idx_graph_link(f->graph, activity->node, fold_node(f, IDX_SUITE_SET_UP, BR_S("")));
    if (cls == BR_NONE) {
        idx_graph_link(f->graph, activity->node, fold_named_class(f, activity->class_name));
        return;
    }
    idx_graph_link(f->graph, activity->node, fold_class_node(f, IDX_OWN_CLASS, cls));
    idx_graph_link(f->graph, activity->node, fold_test_method_node(f, activity->class_name, activity->method));
    if (!(activity->flags & IDX_WHOLE_CLASS)) return;
    BR_EACH(ancestor, f->program->classes.items[cls].lineage)
        for (cf_facet facet = CF_FIELDS; facet < CF_FACET_COUNT; facet++)
            idx_graph_link(f->graph, activity->node, fold_class_node(f, IDX_SHAPE + facet, *ancestor));
}

static void link_declared_inputs(folding *f, uint32_t record) {
    BR_EACH(declared, f->world->settings->declared)
        if (idx_test_matches(declared->tests, f->graph->nodes.items[record].id))
            idx_graph_link(f->graph, record, fold_node(f, IDX_DECLARED, br_str_of(declared->files)));
}

/* The test's own outcome, unless a container around it ended worse. */
static idx_outcome outcome_of(const folding *f, const fold_activity *test) {
    idx_outcome outcome = test->outcome;
    for (uint32_t id = test->parent; id != BR_NONE && id != FOLD_START_UP; id = f->activities.items[id].parent) {
        idx_outcome around = f->activities.items[id].outcome;
        if (around > IDX_PASSED ? around > outcome : around == IDX_DISABLED && outcome == IDX_NO_OUTCOME)
            outcome = around;
    }
    return outcome;
}

static br_str test_id(folding *f, const fold_activity *test) {
    f->text.len = 0;
    idx_put_test_id(&f->text, test->class_name, test->method);
    return f->text.len ? br_arena_str(&f->graph->arena, br_buf_view(&f->text)) : fold_node_of(f, test)->name;
}

static bool companions_ran(const folding *f, const idx_node *record) {
    BR_EACH(link, record->links)
        if (!fold_has_run(f, *link)) return false;
    return true;
}

static void record_test(folding *f, fold_activity *test, bool is_trusted) {
    idx_outcome outcome = outcome_of(f, test);
    idx_node *record = fold_node_of(f, test);
    if (test->dropped && !test->started) {
        /* A failed tear-down may be this test's doing too. */
        if (outcome == IDX_FAILED) record->standing = IDX_NO_CLAIM;
        BR_PUSH(f->result->tests, (idx_test_result){test->node, false, IDX_NO_OUTCOME});
        return;
    }
    bool is_clean = is_trusted && !test->unclean && !(test->flags & IDX_UNKNOWN_ENGINE);
    /* Named alone, a failed test passes without the companions that may have polluted it. */
    bool lacks_companions = f->request->is_narrowed && record->standing == IDX_TOMBSTONE && !companions_ran(f, record);
    if (outcome == IDX_FAILED || lacks_companions)
        record->standing = IDX_TOMBSTONE;
    else if (is_clean && (outcome == IDX_PASSED || outcome == IDX_DISABLED))
        record->standing = IDX_CLAIM;
    else if (record->standing == IDX_CLAIM || (outcome == IDX_ABORTED && is_clean))
        record->standing = IDX_NO_CLAIM;
    record->id = test_id(f, test);
    record->flags = test->flags | (record->flags & IDX_PAIRED);
    record->run = f->graph->runs.len - 1;
    test->outcome = outcome;
    if (outcome != IDX_NO_OUTCOME) {
        record->executions = test->executions || outcome == IDX_PASSED ? test->executions : 1;
        record->micros = test->micros;
        BR_PUSH(f->result->tests, (idx_test_result){test->node, true, outcome});
    }
    if (test->flags & IDX_UNKNOWN_ENGINE)
        fold_warn(f, "tests of an engine that br does not know always run: %.*s",
                  BR_FMT(br_str_before(record->name, '/')));
    link_declared_inputs(f, test->node);
}

/* A container's own time is what skipping all its tests saves too, so they share it. */
static void share_container_time(folding *f) {
    uint64_t *inside = br_alloc(f->activities.len, sizeof *inside);
    uint32_t *tests = br_alloc(f->activities.len, sizeof *tests);
    BR_EACH(activity, f->activities) {
        if (activity->parent == BR_NONE || !activity->started) continue;
        inside[activity->parent] += activity->micros;
        tests[activity->parent] += fold_node_of(f, activity)->kind == IDX_RECORD;
    }
    BR_EACH(activity, f->activities) {
        if (activity->parent == BR_NONE || !activity->started || fold_node_of(f, activity)->kind != IDX_RECORD)
            continue;
        uint64_t whole = f->activities.items[activity->parent].micros;
        if (whole > inside[activity->parent])
            activity->micros += (whole - inside[activity->parent]) / tests[activity->parent];
    }
    free(inside);
    free(tests);
}

static void end_unconfirmed_claims(folding *f) {
    BR_EACH(record, f->request->awaiting) {
        uint32_t id = br_map_get(&f->activity_of, BR_KEY(*record));
        if (id == BR_NONE || !f->activities.items[id].dropped || f->activities.items[id].unclean)
            f->graph->nodes.items[*record].standing = IDX_NO_CLAIM;
    }
}

void fold_claims(folding *f) {
    bool is_trusted = f->request->verdict != IDX_TASK_FAILED || f->any_failure || !f->all_clean;
    if (!is_trusted) {
        fold_warn(f, "the task failed although no test did, so its tests earn no claims");
        f->all_clean = false;
    }
    share_container_time(f);
    end_unconfirmed_claims(f);
    BR_EACH(activity, f->activities) {
        idx_kind kind = fold_node_of(f, activity)->kind;
        if (kind == IDX_RECORD) record_test(f, activity, is_trusted);
        if (kind == IDX_SET_UP || (kind == IDX_RECORD && (activity->started || !activity->dropped)))
            link_shapes(f, activity);
    }
}
