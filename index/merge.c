#include "index/merge.h"

#include "index/select/select.h"

/* A test that a graph does not know may have been deleted. Its failure must not pass from index to index for ever. */
#define MOURNING_MICROS (UINT64_C(14) * 24 * 60 * 60 * 1000 * 1000)

static void copy_runs(idx_graph *graph, const idx_graph *other) {
    /* In front, so that the graph's own last run stays last. */
    uint32_t added = other->runs.len;
    if (!added) return;
    BR_RESERVE(graph->runs, added);
    memmove(graph->runs.items + added, graph->runs.items, graph->runs.len * sizeof(idx_run));
    graph->runs.len += added;
    for (uint32_t i = 0; i < added; i++)
        graph->runs.items[i] =
            (idx_run){other->runs.items[i].time, br_arena_str(&graph->arena, other->runs.items[i].commit)};
    BR_EACH(node, graph->nodes) node->run += added;
}

/* On a tie, the standing that runs the test wins. */
static bool supersedes(const idx_node *record, const idx_node *known) {
    static const int CAUTION[] = {[IDX_CLAIM] = 0, [IDX_NO_CLAIM] = 1, [IDX_TOMBSTONE] = 2};
    /* Only a pass ends a failure. */
    if (CAUTION[record->standing] && CAUTION[known->standing] && record->standing != known->standing)
        return record->standing == IDX_TOMBSTONE;
    if (record->serial != known->serial) return record->serial > known->serial;
    return CAUTION[record->standing] > CAUTION[known->standing];
}

static void copy_result(idx_graph *graph, idx_node *to, const idx_node *from) {
    to->standing = from->standing;
    to->flags = from->flags;
    to->id = br_arena_str(&graph->arena, from->id);
    to->executions = from->executions;
    to->run = from->run;
    to->micros = from->micros;
    to->serial = from->serial;
}

static void append_ids(br_ids *to, const br_ids *from, const uint32_t *numbers) {
    BR_EACH(id, *from) BR_PUSH(*to, numbers[*id]);
}

bool idx_graph_adopt_failures(idx_graph *graph, const idx_graph *other, idx_adoption adoption) {
    bool has_adopted = false;
    BR_EACH(failed, other->nodes) {
        if (failed->kind != IDX_RECORD || failed->standing != IDX_TOMBSTONE) continue;
        bool is_known = idx_graph_find(graph, IDX_RECORD, failed->name) != BR_NONE;
        if (!is_known && (adoption == IDX_OVER_OLDER_RESULTS || failed->serial + MOURNING_MICROS < graph->serial))
            continue;
        uint32_t id = idx_graph_node(graph, IDX_RECORD, failed->name);
        if (adoption != IDX_OVER_ANY_PASS && !supersedes(failed, &graph->nodes.items[id])) continue;
        if (!has_adopted) copy_runs(graph, other);
        has_adopted = true;
        copy_result(graph, &graph->nodes.items[id], failed);
        /* Its companions, so that a rerun cannot hide pollution. */
        BR_EACH(link, failed->links) {
            uint32_t known = idx_graph_find(graph, other->nodes.items[*link].kind, other->nodes.items[*link].name);
            if (known != BR_NONE) BR_PUSH(graph->nodes.items[id].links, known);
        }
        if (failed->serial > graph->serial) graph->serial = failed->serial;
    }
    return has_adopted;
}

/* An input that nothing needs has been emptied, and its fingerprint means nothing. */
static bool *find_needed(const idx_graph *graph) {
    bool *is_needed = br_alloc(graph->nodes.len, sizeof *is_needed);
    BR_EACH(node, graph->nodes)
        BR_EACH(id, node->needs) is_needed[*id] = true;
    return is_needed;
}

/* Afterwards all that either graph needs has one fingerprint, and `graph` has it. */
static void reconcile(idx_graph *graph, idx_graph *older) {
    bool *is_needed = find_needed(graph);
    idx_selection conflicts = {.verdicts = br_alloc(older->nodes.len, sizeof(idx_verdict)), .count = older->nodes.len};
    for (uint32_t id = 0; id < older->nodes.len; id++) {
        const idx_node *node = &older->nodes.items[id];
        uint32_t known = idx_is_input(node->kind) ? idx_graph_find(graph, node->kind, node->name) : BR_NONE;
        if (known == BR_NONE || graph->nodes.items[known].print == node->print) continue;
        if (is_needed[known]) {
            conflicts.verdicts[id].change = IDX_CHANGED;
            BR_PUSH(conflicts.changes, id);
        } else {
            graph->nodes.items[known].print = node->print;
        }
    }
    idx_selection_spread(&conflicts, older);
    idx_selection_apply(&conflicts, older);
    idx_selection_dispose(&conflicts);
    free(is_needed);
}

static void unite(idx_graph *graph, const idx_graph *older) {
    copy_runs(graph, older);
    uint32_t known = graph->nodes.len, *numbers = br_alloc(older->nodes.len, sizeof *numbers);
    for (uint32_t id = 0; id < older->nodes.len; id++)
        numbers[id] = idx_graph_node(graph, older->nodes.items[id].kind, older->nodes.items[id].name);
    for (uint32_t id = 0; id < older->nodes.len; id++) {
        const idx_node *from = &older->nodes.items[id];
        idx_node *to = &graph->nodes.items[numbers[id]];
        bool is_new = numbers[id] >= known;
        if (is_new) to->print = from->print;
        if (from->kind == IDX_RECORD) {
            if (!is_new && !supersedes(from, to)) continue;
            to->needs.len = to->links.len = to->provides.len = 0;
            copy_result(graph, to, from);
        } else if (from->kind == IDX_ROSTER) {
            if (from->standing != IDX_CLAIM) continue;
            copy_result(graph, to, from);
        }
        append_ids(&to->needs, &from->needs, numbers);
        append_ids(&to->links, &from->links, numbers);
        append_ids(&to->provides, &from->provides, numbers);
    }
    free(numbers);
}

void idx_graph_merge(idx_graph *graph, idx_graph *other) {
    if (other->serial > graph->serial) {
        idx_graph newer = *other;
        *other = *graph;
        *graph = newer;
    }
    /*
     * The New writer rule looks at code that changed since a graph was checked. An older claim that moved in beside the
     * newer fingerprints would escape it.
     */
    if (graph->code == other->code && graph->has_whole_initialisers == other->has_whole_initialisers) {
        reconcile(graph, other);
        unite(graph, other);
    } else {
        idx_graph_adopt_failures(graph, other, IDX_UNLESS_PASSED);
    }
    idx_graph_dispose(other);
}
