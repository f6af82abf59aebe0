#include "index/fold/folding.h"
#include "index/program/library_calls.h"

#include <stdarg.h>
#include <stdio.h>

void fold_warn(folding *f, const char *format, ...) {
    char text[sizeof(br_error)];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    BR_EACH(known, f->result->warnings)
        if (br_str_is(*known, text)) return;
    BR_PUSH(f->result->warnings, br_arena_str(&f->graph->arena, br_str_of(text)));
}

uint32_t fold_activity_for(folding *f, uint32_t node) {
    uint32_t *slot = br_map_slot(&f->activity_of, BR_KEY(node));
    if (*slot == BR_NONE) {
        *slot = f->activities.len;
        BR_PUSH(f->activities, (fold_activity){.node = node, .parent = BR_NONE, .owner = *slot});
    }
    return *slot;
}

/* A test that was not skipped starts afresh: its record takes nothing from the older one. */
static void reset_records(folding *f) {
    BR_EACH(activity, f->activities) {
        idx_node *node = fold_node_of(f, activity);
        if (node->kind == IDX_RECORD && (activity->started || !activity->dropped)) node->needs.len = 0;
    }
}

/* We cannot tell when an untracked class ran, so it is taken to have run wherever anything did. */
static void assume_untracked_ran(folding *f) {
    idx_probe_counts probes = idx_program_probes(f->program);
    br_ids_normalize(&f->untracked);
    BR_EACH(probe, f->untracked) {
        BR_PUSH(f->activities.items[FOLD_START_UP].probes, *probe);
        idx_graph_link(f->graph, f->activities.items[FOLD_START_UP].node, fold_probe_node(f, *probe));
        if (*probe >= idx_first_root_probe(probes)) continue;
        BR_EACH(method, idx_methods_of(f->program, *probe - probes.methods)) {
            uint32_t number = idx_method_number(f->program, method);
            fold_link_probe(f, f->activities.items[FOLD_START_UP].node, number);
            BR_EACH(id, f->timeline) BR_PUSH(f->activities.items[*id].probes, number);
            /* Its initialiser had no scope, so what that ran is found along edges. */
            if (br_str_is(method->member->name, "<clinit>"))
                BR_EACH(id, f->timeline)
                    BR_PUSH(f->writes, (fold_write){fold_class_node(f, IDX_INIT, method->cls), *id, number});
        }
    }
}

/*
 * Discovery loads the classes that test classes name. If one fails to load, no test that ran before is affected, but
 * the list of tests is. A library that runs meanwhile may look into those classes, though.
 */
static void credit_start_up_loads(folding *f) {
    uint32_t first_root = idx_first_root_probe(idx_program_probes(f->program));
    br_ids *probes = &f->activities.items[FOLD_START_UP].probes;
    bool ran_library = false;
    BR_EACH(probe, *probes) ran_library |= *probe >= first_root;
    BR_EACH(probe, f->loaded_at_start_up) {
        if (ran_library) BR_PUSH(*probes, *probe);
        fold_link_to_rosters(f, *probe);
    }
}

static void link_task(folding *f) {
    uint32_t start_up = f->activities.items[FOLD_START_UP].node;
    BR_EACH(name, f->request->task_inputs) idx_graph_link(f->graph, start_up, fold_node(f, IDX_TASK, *name));
    idx_graph_link(f->graph, start_up, fold_node(f, IDX_JAR, BR_S(IDX_FRAMEWORKS)));
    /* A new descriptor may move the tests to the module path. Only there does it matter what it says. */
    idx_graph_link(f->graph, start_up, fold_node(f, IDX_RESOURCE, BR_S(IDX_ANY_MODULE)));
    if (f->uses_modules) idx_graph_link(f->graph, start_up, fold_node(f, IDX_RESOURCE, BR_S("module-info.class")));
    idx_graph_link(f->graph, start_up, fold_node(f, IDX_STATE, BR_S(IDX_JVM_DEFAULTS)));
    if (f->program->unreadable) idx_graph_link(f->graph, start_up, fold_node(f, IDX_CLASS_PATH, BR_S("")));
}

/* A library may keep what it got from another, so a jar needs those that it refers to and that ran. */
static void link_jars(folding *f) {
    BR_EACH(edge, f->jar_edges)
        if (f->probe_nodes[edge->from] && f->probe_nodes[edge->to])
            idx_graph_link(f->graph, fold_probe_node(f, edge->from), fold_probe_node(f, edge->to));
}

static void link_lines(folding *f, const fold_activity *activity) {
    /* A stack trace also holds the frames of whatever the scope interrupted. */
    const fold_activity *sources[] = {activity, &f->activities.items[activity->owner]};
    for (size_t i = 0; i < BR_COUNT(sources); i++)
        BR_EACH(probe, sources[i]->probes)
            if (*probe < f->program->methods.len)
                idx_graph_link(f->graph, activity->node,
                               fold_class_node(f, IDX_LINES, f->program->methods.items[*probe].cls));
}

static void link_test_class_shape(folding *f, uint32_t node, uint32_t cls) {
    if (cls == BR_NONE || !idx_class_is_test_code(f->program, cls)) return;
    BR_EACH(ancestor, f->program->classes.items[cls].lineage)
        for (cf_facet facet = CF_FIELDS; facet < CF_FACET_COUNT; facet++)
            idx_graph_link(f->graph, node, fold_class_node(f, IDX_SHAPE + facet, *ancestor));
}

/* The agent does not watch reflection on test classes, so code that reflects is taken to do so on those it uses. */
static void link_reflected_test_classes(folding *f, const fold_activity *activity) {
    br_ids classes = {0};
    BR_EACH(probe, activity->probes) {
        if (*probe >= f->program->methods.len) continue;
        const idx_effects *effects = idx_method_effects(f->program, *probe);
        for (uint32_t i = 0; i < effects->flow.len; i++) {
            const cf_reference *reference = &effects->flow.items[i].reference;
            if (reference->kind == CF_USE_TYPE && effects->targets[i].cls != BR_NONE)
                BR_PUSH(classes, effects->targets[i].cls);
            if (br_str_is(reference->target.name, "getClass")) BR_PUSH(classes, f->program->methods.items[*probe].cls);
        }
    }
    BR_EACH(read, activity->reads) {
        const idx_node *node = &f->graph->nodes.items[read->node];
        uint32_t cls = node->kind == IDX_INIT ? idx_class_find(f->program, node->name) : BR_NONE;
        if (cls != BR_NONE) BR_PUSH(classes, cls);
    }
    br_ids_normalize(&classes);
    BR_EACH(cls, classes) link_test_class_shape(f, activity->node, *cls);
    free(classes.items);
}

enum { READS_LINES = 1, LISTS_MEMBERS = 2 };

static void link_activities(folding *f) {
    uint32_t first_root = idx_first_root_probe(idx_program_probes(f->program));
    uint8_t *habits = br_alloc(idx_probe_total(idx_program_probes(f->program)), sizeof *habits);
    for (uint32_t method = 0; method < f->program->methods.len; method++)
        if (f->methods[method].ran)
            BR_EACH(use, idx_method_effects(f->program, method)->flow)
                habits[method] |= (idx_call_reads_lines(&use->reference) ? READS_LINES : 0) |
                                  (idx_call_lists_members(&use->reference) ? LISTS_MEMBERS : 0);
    BR_EACH(activity, f->activities) {
        if (activity->dropped && !activity->started) continue;
        unsigned seen = 0;
        BR_RESERVE(fold_node_of(f, activity)->needs, activity->probes.len + activity->probes.len / 4);
        BR_EACH(probe, activity->probes) {
            uint32_t node = fold_probe_node(f, *probe);
            /* Start-up comes before anything that a library could keep. */
            if (activity == f->activities.items && *probe >= first_root) node = fold_jar_node(f, *probe - first_root);
            idx_graph_link(f->graph, activity->node, node);
            seen |= habits[*probe];
        }
        if (seen & READS_LINES) link_lines(f, activity);
        if (seen & LISTS_MEMBERS) link_reflected_test_classes(f, activity);
        BR_EACH(read, activity->reads) idx_graph_link(f->graph, activity->node, read->node);
        BR_EACH(scope, activity->scopes) idx_graph_link(f->graph, activity->node, f->activities.items[*scope].node);
        if (activity->parent != BR_NONE)
            idx_graph_link(f->graph, activity->node, f->activities.items[activity->parent].node);
    }
    free(habits);
}

static void void_touched_classes(folding *f) {
    BR_EACH(cls, f->program->classes) {
        uint32_t node = idx_graph_find(f->graph, IDX_CLASS, cls->name);
        if (node == BR_NONE || !idx_root_touched(f->world, cls->resource)) continue;
        fold_void(f, node);
        fold_warn(f, "class files changed while the tests ran, so the tests that use them will run again");
    }
}

static void dispose(folding *f) {
    BR_EACH(activity, f->activities) {
        void *lists[] = {activity->probes.items, activity->reads.items, activity->scopes.items, activity->uses.items,
                         activity->sets_up.items};
        for (size_t i = 0; i < BR_COUNT(lists); i++) free(lists[i]);
    }
    for (uint32_t method = 0; method < f->program->methods.len; method++) {
        free(f->methods[method].callees.items);
        free(f->methods[method].callers.items);
        free(f->methods[method].callbacks.items);
    }
    void *lists[] = {f->activities.items, f->timeline.items,
                     f->inputs.items,     f->writes.items,
                     f->lingering.items,  f->woven_calls.items,
                     f->jar_edges.items,  f->untracked.items,
                     f->methods,          f->probe_nodes,
                     f->class_nodes,      f->link_nodes,
                     f->is_linked.items,  f->loaded_at_start_up.items};
    for (size_t i = 0; i < BR_COUNT(lists); i++) free(lists[i]);
    br_map_dispose(&f->activity_of);
    br_buf_dispose(&f->text);
}

void idx_fold(idx_fold_result *result, idx_graph *graph, idx_world *world, const idx_fold_request *request) {
    *result = (idx_fold_result){0};
    folding f = {.graph = graph,
                 .world = world,
                 .program = &world->program,
                 .request = request,
                 .result = result,
                 .all_clean = true};
    f.methods = br_alloc(f.program->methods.len, sizeof *f.methods);
    f.probe_nodes = br_alloc(idx_probe_total(idx_program_probes(f.program)), sizeof *f.probe_nodes);
    f.class_nodes = br_alloc(f.program->classes.len, (IDX_LINES + 1) * sizeof *f.class_nodes);
    f.link_nodes = br_alloc((size_t)f.program->methods.len + f.program->fields.len, sizeof *f.link_nodes);
    BR_PUSH(graph->runs, (idx_run){(uint64_t)world->started.tv_sec, br_arena_str(&graph->arena, request->commit)});
    fold_activity_for(&f, fold_node(&f, IDX_START_UP, BR_S("")));
    f.activities.items[FOLD_START_UP].started = true;
    BR_PUSH(f.timeline, FOLD_START_UP);

    for (uint32_t i = 0; i < request->journals.len; i++) fold_replay(&f, request->journals.items[i], i);
    reset_records(&f);
    assume_untracked_ran(&f);
    credit_start_up_loads(&f);
    BR_EACH(activity, f.activities) br_ids_normalize(&activity->probes);
    fold_inputs(&f);
    fold_calls(&f);
    fold_discoveries(&f);
    fold_initialisers(&f);
    link_task(&f);
    link_activities(&f);
    link_jars(&f);
    fold_state(&f);
    fold_claims(&f);
    fold_companions(&f);
    fold_rosters(&f);
    void_touched_classes(&f);
    dispose(&f);
}

void idx_fold_result_dispose(idx_fold_result *result) {
    free(result->tests.items);
    free(result->warnings.items);
}
