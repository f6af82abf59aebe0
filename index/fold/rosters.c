/* A roster lists the tests that the framework finds in a candidate, under the build's filter. It may list none. */
#include "index/fold/folding.h"

typedef struct {
    br_ids tests;
    bool is_partial;
} tally;

/* The shapes of a class, its supertypes and the classes nested in those. */
static void need_shapes(folding *f, uint32_t roster, br_str class_name) {
    idx_graph_link(f->graph, roster, fold_named_class(f, class_name));
    br_ids classes = {0};
    if (idx_class_find(f->program, class_name) != BR_NONE) BR_PUSH(classes, idx_class_find(f->program, class_name));
    for (uint32_t next = 0; next < classes.len; next++) {
        uint32_t id = classes.items[next];
        const idx_class *cls = &f->program->classes.items[id];
        idx_graph_link(f->graph, roster, fold_class_node(f, IDX_OWN_CLASS, id));
        idx_graph_link(f->graph, roster, fold_class_node(f, IDX_SHAPE + CF_METHODS, id));
        idx_graph_link(f->graph, roster, fold_class_node(f, IDX_SHAPE + CF_CLASS_DETAILS, id));
        BR_EACH(ancestor, cls->lineage) br_ids_add_new(&classes, *ancestor);
        br_ids members = idx_class_members(f->program, id);
        BR_EACH(member, members) br_ids_add_new(&classes, *member);
        free(members.items);
    }
    free(classes.items);
}

/* Whether something that we have no hook for may have run tests in this class. */
static bool ran_unannounced(const folding *f, br_str class_name) {
    uint32_t cls = idx_class_find(f->program, class_name);
    if (cls == BR_NONE) return false;
    BR_EACH(probe, f->activities.items[FOLD_START_UP].probes)
        if (*probe < f->program->methods.len && f->program->methods.items[*probe].cls == cls) return true;
    return false;
}

static void write_roster(folding *f, br_str name, const tally *found, bool keeps_old_tests) {
    uint32_t roster = fold_node(f, IDX_ROSTER, name);
    idx_node *node = &f->graph->nodes.items[roster];
    if (!keeps_old_tests) node->needs.len = node->links.len = 0;
    node->standing = IDX_CLAIM;
    BR_EACH(id, found->tests) BR_PUSH(node->links, f->activities.items[*id].node);
    idx_graph_link(f->graph, roster, f->activities.items[FOLD_START_UP].node);
    idx_graph_link(f->graph, roster, fold_node(f, IDX_DISCOVERY, BR_S("")));
    idx_graph_link(f->graph, roster, fold_node(f, IDX_FILTER, BR_S("")));
    need_shapes(f, roster, name);
    /* A suite's members decide its roster too, and so does whatever a member ran to list its tests. */
    br_ids around = {0};
    BR_EACH(id, found->tests) {
        uint32_t first = f->activities.items[*id].flags & IDX_WHOLE_CLASS ? *id : f->activities.items[*id].parent;
        for (uint32_t a = first; a != BR_NONE && br_ids_add_new(&around, a); a = f->activities.items[a].parent) {
            const fold_activity *container = &f->activities.items[a];
            if (!br_str_eq(container->class_name, name)) need_shapes(f, roster, container->class_name);
            BR_EACH(scope, container->scopes)
                if (fold_node_of(f, &f->activities.items[*scope])->kind == IDX_DISCOVERY)
                    idx_graph_link(f->graph, roster, f->activities.items[*scope].node);
        }
    }
    free(around.items);
}

static void count_test(const folding *f, uint32_t id, const br_map *places, tally *tallies, tally *strays) {
    const fold_activity *test = &f->activities.items[id];
    tally *holder = strays;
    bool is_partial = false;
    for (const fold_activity *a = test; a->parent != BR_NONE; a = &f->activities.items[a->parent]) {
        uint32_t place = br_map_get(places, a->class_name);
        if (place != BR_NONE) holder = &tallies[place];
        /* With both an outer and a nested class offered, either may bring the test. */
        if (place != BR_NONE && br_str_has(a->class_name, "$")) BR_PUSH(holder->tests, id);
        is_partial |= a->unclean;
    }
    BR_PUSH(holder->tests, id);
    holder->is_partial |= is_partial;
}

/* A failure is remembered until the test passes, or until its class is gone or has been listed without it. */
static void bury_lost_tests(folding *f, const br_map *relisted) {
    for (uint32_t id = 0; id < f->graph->nodes.len; id++) {
        idx_node *node = &f->graph->nodes.items[id];
        if (node->standing != IDX_TOMBSTONE || br_map_get(&f->activity_of, BR_KEY(id)) != BR_NONE) continue;
        f->text.len = 0;
        idx_put_test_class(&f->text, node->id);
        br_str cls = br_buf_view(&f->text);
        bool exists = idx_class_find(f->program, cls) != BR_NONE || idx_library_of(f->program, cls) != BR_NONE;
        if (!exists || (f->all_clean && br_map_get(relisted, br_str_before(cls, '$')) != BR_NONE))
            node->standing = IDX_NO_CLAIM;
    }
}

void fold_rosters(folding *f) {
    const br_strs *offered = &f->request->offered;
    if (!offered->len) return;
    br_map places = {0};
    tally *tallies = br_alloc(offered->len, sizeof *tallies), strays = {0};
    for (uint32_t i = 0; i < offered->len; i++) *br_map_slot(&places, offered->items[i]) = i;
    bool saw_a_container = false;
    for (uint32_t id = 0; id < f->activities.len; id++) {
        idx_kind kind = fold_node_of(f, &f->activities.items[id])->kind;
        if (kind == IDX_RECORD) count_test(f, id, &places, tallies, &strays);
        saw_a_container |= kind == IDX_SET_UP;
    }
    /* Finding no test in a class means something only if the task got to every class. */
    bool got_to_all = f->all_clean && f->request->journals.len &&
                      (f->request->verdict == IDX_TASK_PASSED || (saw_a_container && !f->any_failure));
    for (uint32_t i = 0; i < offered->len; i++) {
        br_str name = offered->items[i];
        if (tallies[i].tests.len ? !tallies[i].is_partial : got_to_all && !ran_unannounced(f, name))
            write_roster(f, name, &tallies[i], false);
        free(tallies[i].tests.items);
    }
    uint32_t old_strays = idx_graph_find(f->graph, IDX_ROSTER, BR_S(""));
    if (strays.tests.len || (old_strays != BR_NONE && !got_to_all))
        write_roster(f, BR_S(""), &strays, f->request->left_some_out || !got_to_all);
    else if (old_strays != BR_NONE && !f->request->left_some_out)
        f->graph->nodes.items[old_strays].standing = IDX_NO_CLAIM;
    bury_lost_tests(f, &places);
    free(strays.tests.items);
    free(tallies);
    br_map_dispose(&places);
}
