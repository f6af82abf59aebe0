#include "index/select/select.h"

#include "index/journal.h"

static bool is_uncompiled(const idx_node *node, const idx_program *program, const br_map *uncompiled) {
    if (!uncompiled->entries) return false;
    if (node->kind == IDX_RESOURCE) return br_map_get(uncompiled, node->name) != BR_NONE;
    uint32_t cls = node->kind < IDX_SUITE_SET_UP ? idx_class_find(program, br_str_before(node->name, '.')) : BR_NONE;
    return cls != BR_NONE && br_map_get(uncompiled, program->classes.items[cls].file.name) != BR_NONE;
}

/* False if there is no room, and so the initialiser has to count as changed. */
static bool await_initialiser(idx_selection *selection, uint32_t node) {
    if (selection->verdicts[node].awaits) return true;
    if (selection->awaited.len == selection->most_awaited) return false;
    selection->verdicts[node].awaits = (uint64_t)1 << selection->awaited.len;
    BR_PUSH(selection->awaited, node);
    return true;
}

static bool differs_harmlessly(idx_selection *selection, uint32_t id, const idx_node *node, idx_program *program) {
    if (node->kind != IDX_INIT) return idx_is_only_loosened(program, node);
    return !((selection->verdicts[id].print ^ node->print) & IDX_CORE_BITS) && await_initialiser(selection, id);
}

static void compare_inputs(idx_selection *selection, const idx_graph *graph, idx_world *world,
                           const idx_question *question) {
    /* A method's fingerprint follows from the project's class files alone. */
    bool is_same_code = graph->code == idx_print_classes(&world->program);
    br_map uncompiled = {0};
    BR_EACH(name, question->uncompiled) *br_map_slot(&uncompiled, *name) = 0;
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        const idx_node *node = &graph->nodes.items[id];
        if (!idx_is_input(node->kind) || (question->is_of_code_alone && node->kind >= IDX_JAR)) continue;
        bool is_known = is_same_code && node->kind <= IDX_BODY;
        uint64_t print = is_known ? node->print : idx_world_print(world, node->kind, node->name);
        idx_change change = IDX_CHANGED;
        selection->verdicts[id].print = print;
        selection->verdicts[id].is_reprinted =
            print != node->print && differs_harmlessly(selection, id, node, &world->program);
        if (print == node->print || selection->verdicts[id].is_reprinted)
            change = is_uncompiled(node, &world->program, &uncompiled) ? IDX_UNCOMPILED : IDX_HOLDS;
        else if (print == IDX_ABSENT || node->print == IDX_ABSENT)
            change = print == IDX_ABSENT ? IDX_GONE : IDX_APPEARED;
        selection->verdicts[id].change = change;
        if (change != IDX_HOLDS) BR_PUSH(selection->changes, id);
    }
    br_map_dispose(&uncompiled);
}

/* An index of format 1 is compared in its own terms, and what holds then gets today's fingerprints. */
static void compare_and_migrate(idx_selection *selection, const idx_graph *graph, idx_world *world,
                                const idx_question *question) {
    world->program.prints_as_format_1 = graph->has_whole_initialisers;
    compare_inputs(selection, graph, world, question);
    world->program.prints_as_format_1 = false;
    for (uint32_t id = 0; graph->has_whole_initialisers && id < graph->nodes.len; id++) {
        const idx_node *node = &graph->nodes.items[id];
        if (node->kind >= IDX_JAR || selection->verdicts[id].change != IDX_HOLDS) continue;
        selection->verdicts[id].print = idx_world_print(world, node->kind, node->name);
        selection->verdicts[id].is_reprinted = true;
    }
}

/* For each node, those that refer to it. */
typedef struct {
    uint32_t *starts, *nodes;
} inverse;

static const br_ids *list_of(const idx_node *node, bool provides) {
    return provides ? &node->provides : &node->needs;
}

static inverse invert(const idx_graph *graph, bool provides) {
    inverse result = {.starts = br_alloc(graph->nodes.len + (size_t)2, sizeof(uint32_t))};
    for (uint32_t from = 0; from < graph->nodes.len; from++)
        BR_EACH(id, *list_of(&graph->nodes.items[from], provides)) result.starts[*id + 2]++;
    for (uint32_t id = 0; id < graph->nodes.len; id++) result.starts[id + 2] += result.starts[id + 1];
    result.nodes = br_alloc(result.starts[graph->nodes.len + 1], sizeof(uint32_t));
    for (uint32_t from = 0; from < graph->nodes.len; from++)
        BR_EACH(id, *list_of(&graph->nodes.items[from], provides)) result.nodes[result.starts[*id + 1]++] = from;
    return result;
}

static void inverse_dispose(inverse *lists) {
    free(lists->starts);
    free(lists->nodes);
}

/* Breadth first, so that each cause lies on a shortest path to a change. */
static void spread(idx_selection *selection, const idx_graph *graph, inverse *users, uint32_t first_change) {
    if (first_change == selection->changes.len) return;
    if (!users->starts) *users = invert(graph, false);
    br_ids queue = {0};
    for (uint32_t i = first_change; i < selection->changes.len; i++) BR_PUSH(queue, selection->changes.items[i]);
    for (uint32_t next = 0; next < queue.len; next++) {
        uint32_t id = queue.items[next];
        for (uint32_t i = users->starts[id]; i < users->starts[id + 1]; i++) {
            idx_verdict *user = &selection->verdicts[users->nodes[i]];
            if (user->change != IDX_HOLDS) continue;
            if (graph->nodes.items[id].kind == IDX_VALUE && graph->nodes.items[users->nodes[i]].kind == IDX_INIT &&
                await_initialiser(selection, users->nodes[i]))
                continue;
            user->change = IDX_AFFECTED;
            user->cause = id;
            BR_PUSH(queue, users->nodes[i]);
        }
    }
    free(queue.items);
}

static void spread_awaiting(idx_selection *selection, const idx_graph *graph, inverse *users) {
    if (selection->awaited.len && !users->starts) *users = invert(graph, false);
    br_ids pending = {0};
    BR_EACH(initialiser, selection->awaited) BR_PUSH(pending, *initialiser);
    while (pending.len) {
        uint32_t id = pending.items[--pending.len];
        uint64_t awaits = selection->verdicts[id].awaits;
        for (uint32_t i = users->starts[id]; i < users->starts[id + 1]; i++) {
            idx_verdict *user = &selection->verdicts[users->nodes[i]];
            if (!(awaits & ~user->awaits)) continue;
            user->awaits |= awaits;
            BR_PUSH(pending, users->nodes[i]);
        }
    }
    free(pending.items);
}

void idx_selection_spread(idx_selection *selection, const idx_graph *graph) {
    inverse users = {0};
    spread(selection, graph, &users, 0);
    inverse_dispose(&users);
}

static bool matches_any(const br_strs *globs, br_str id) {
    BR_EACH(glob, *globs)
        if (idx_test_matches(glob->ptr, id)) return true;
    return false;
}

static idx_decision decide(const idx_node *record, const idx_verdict *verdict, const idx_world *world) {
    if (record->standing == IDX_TOMBSTONE) return IDX_RUN_FAILED;
    if (record->standing != IDX_CLAIM) return IDX_RUN_UNCLAIMED;
    if (verdict->change != IDX_HOLDS) return IDX_RUN_CHANGED;
    if (matches_any(&world->settings->always, record->id)) return IDX_RUN_ALWAYS;
    return verdict->awaits ? IDX_RUN_AWAITING : IDX_SKIP;
}

static void mark_elsewhere(idx_selection *selection, const idx_graph *graph, const idx_question *question) {
    for (uint32_t id = 0; id < graph->nodes.len; id++)
        selection->verdicts[id].is_elsewhere = graph->nodes.items[id].kind == IDX_RECORD &&
                                               question->is_elsewhere(graph->nodes.items[id].name, question->context);
}

/* `only_borrows` leaves the decisions on our own tests as they are, for the audit. */
static void pull_in(idx_selection *selection, const idx_graph *graph, uint32_t id, uint32_t cause, bool only_borrows,
                    br_ids *pending) {
    idx_verdict *verdict = &selection->verdicts[id];
    bool is_record = graph->nodes.items[id].kind == IDX_RECORD;
    if (verdict->decision == IDX_RUN_AWAITING) verdict->decision = IDX_SKIP;
    if (!verdict->is_elsewhere && (is_record ? only_borrows || verdict->decision != IDX_SKIP : verdict->is_wanted))
        return;
    verdict->is_borrowed = verdict->is_elsewhere;
    verdict->is_elsewhere = false;
    verdict->is_wanted = !is_record;
    if (is_record && verdict->decision == IDX_SKIP) verdict->decision = IDX_RUN_COMPANION;
    if (verdict->change == IDX_HOLDS) verdict->cause = cause;
    BR_PUSH(*pending, id);
}

static void add_companions(idx_selection *selection, const idx_graph *graph, bool of_all_tests) {
    br_ids pending = {0};
    inverse providers = {0};
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        const idx_verdict *verdict = &selection->verdicts[id];
        bool runs = of_all_tests ? graph->nodes.items[id].kind == IDX_RECORD : verdict->decision != IDX_SKIP;
        if (verdict->is_wanted || (runs && !verdict->is_elsewhere)) BR_PUSH(pending, id);
    }
    for (uint32_t next = 0; next < pending.len; next++) {
        uint32_t id = pending.items[next];
        if (graph->nodes.items[id].kind == IDX_RECORD) {
            BR_EACH(link, graph->nodes.items[id].links) pull_in(selection, graph, *link, id, of_all_tests, &pending);
            continue;
        }
        if (!providers.starts) providers = invert(graph, true);
        for (uint32_t i = providers.starts[id]; i < providers.starts[id + 1]; i++)
            pull_in(selection, graph, providers.nodes[i], id, of_all_tests, &pending);
    }
    inverse_dispose(&providers);
    free(pending.items);
}

uint32_t idx_selection_roster(const idx_selection *selection, const idx_graph *graph, br_str candidate) {
    uint32_t id = idx_graph_find(graph, IDX_ROSTER, candidate);
    bool holds = id < selection->count && graph->nodes.items[id].standing == IDX_CLAIM &&
                 selection->verdicts[id].change == IDX_HOLDS;
    return holds ? id : BR_NONE;
}

static bool is_settled(const idx_selection *selection, const idx_graph *graph, br_str candidate) {
    uint32_t roster = idx_selection_roster(selection, graph, candidate);
    if (roster == BR_NONE || selection->verdicts[roster].awaits) return false;
    BR_EACH(test, graph->nodes.items[roster].links)
        if (graph->nodes.items[*test].kind != IDX_RECORD || selection->verdicts[*test].decision != IDX_SKIP)
            return false;
    return true;
}

static void settle_candidates(idx_selection *selection, const idx_graph *graph, const br_strs *candidates) {
    /* Any candidate may be what makes the framework find the tests that belong to none. */
    if (idx_graph_find(graph, IDX_ROSTER, BR_S("")) != BR_NONE && !is_settled(selection, graph, BR_S(""))) return;
    BR_EACH(candidate, *candidates)
        if (is_settled(selection, graph, *candidate)) BR_PUSH(selection->settled, *candidate);
    selection->nothing_left = candidates->len && selection->settled.len == candidates->len;
    selection->may_exclude = true;
    BR_EACH(node, graph->nodes)
        if (node->flags & IDX_PINNED) selection->may_exclude = false;
}

void idx_select(idx_selection *selection, const idx_graph *graph, idx_world *world, const idx_question *question) {
    *selection =
        (idx_selection){.verdicts = br_alloc(graph->nodes.len, sizeof(idx_verdict)), .count = graph->nodes.len};
    if (graph->nodes.len == 0) return;
    for (uint32_t id = 0; id < graph->nodes.len; id++) selection->verdicts[id].cause = BR_NONE;
    /* Shards would disagree on whether a claim lasts. */
    selection->most_awaited = question->is_elsewhere ? 0 : IDX_MOST_AWAITED;
    inverse users = {0};
    compare_and_migrate(selection, graph, world, question);
    spread(selection, graph, &users, 0);
    for (uint32_t i = 0; i < selection->awaited.len; i++) {
        uint32_t first = selection->changes.len;
        idx_vet_awaited(selection, graph, &world->program, selection->awaited.items[i]);
        spread(selection, graph, &users, first);
    }
    uint32_t first_writer = selection->changes.len;
    idx_find_new_writers(selection, graph, world, question);
    spread(selection, graph, &users, first_writer);
    spread_awaiting(selection, graph, &users);
    inverse_dispose(&users);
    for (uint32_t id = 0; id < graph->nodes.len; id++)
        if (graph->nodes.items[id].kind == IDX_RECORD)
            selection->verdicts[id].decision = decide(&graph->nodes.items[id], &selection->verdicts[id], world);
    if (question->is_elsewhere) mark_elsewhere(selection, graph, question);
    add_companions(selection, graph, false);
    if (question->is_elsewhere && question->runs_all) add_companions(selection, graph, true);
    for (uint32_t id = 0; question->is_elsewhere && id < graph->nodes.len; id++)
        if (selection->verdicts[id].is_elsewhere) selection->verdicts[id].decision = IDX_SKIP;
    settle_candidates(selection, graph, &question->candidates);
}

void idx_selection_dispose(idx_selection *selection) {
    free(selection->verdicts);
    free(selection->changes.items);
    free(selection->awaited.items);
    free(selection->settled.items);
    *selection = (idx_selection){0};
}

br_ids idx_selection_awaiting(const idx_selection *selection) {
    br_ids records = {0};
    for (uint32_t id = 0; selection->awaited.len && id < selection->count; id++)
        if (selection->verdicts[id].decision == IDX_RUN_AWAITING) BR_PUSH(records, id);
    return records;
}

void idx_selection_apply(const idx_selection *selection, idx_graph *graph) {
    for (uint32_t id = 0; id < selection->count; id++) {
        idx_node *node = &graph->nodes.items[id];
        const idx_verdict *verdict = &selection->verdicts[id];
        if (verdict->is_reprinted) node->print = verdict->print;
        /* Only the fold can tell whether an awaiting test's claim lasts. */
        bool is_in_doubt = verdict->change != IDX_HOLDS || (verdict->awaits && verdict->decision != IDX_RUN_AWAITING);
        if (is_in_doubt && node->standing == IDX_CLAIM) node->standing = IDX_NO_CLAIM;
        if (verdict->change == IDX_HOLDS) continue;
        /* A test may overwrite a file that it reads, so the fold cannot take this print again. */
        node->print = node->kind == IDX_FILE ? verdict->print : IDX_ABSENT;
        node->needs.len = 0;
    }
}
