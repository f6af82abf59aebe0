#include "index/graph.h"

uint32_t idx_graph_find(const idx_graph *graph, idx_kind kind, br_str name) {
    return br_map_get(&graph->by_name[kind], name);
}

uint32_t idx_graph_node(idx_graph *graph, idx_kind kind, br_str name) {
    uint32_t *slot = br_map_slot(&graph->by_name[kind], name);
    if (*slot == BR_NONE) {
        *slot = graph->nodes.len;
        BR_PUSH(graph->nodes, (idx_node){.kind = kind, .name = br_map_key(slot), .id = BR_S("")});
    }
    return *slot;
}

void idx_graph_link(idx_graph *graph, uint32_t from, uint32_t needed) {
    if (from != BR_NONE && needed != BR_NONE && from != needed) BR_PUSH(graph->nodes.items[from].needs, needed);
}

void idx_graph_dispose(idx_graph *graph) {
    BR_EACH(node, graph->nodes) {
        free(node->needs.items);
        free(node->links.items);
        free(node->provides.items);
    }
    free(graph->nodes.items);
    free(graph->runs.items);
    for (size_t kind = 0; kind < IDX_KIND_COUNT; kind++) br_map_dispose(&graph->by_name[kind]);
    br_arena_dispose(&graph->arena);
    *graph = (idx_graph){0};
}

void idx_graph_stamp(idx_graph *graph, uint64_t code, uint64_t now) {
    graph->code = code;
    graph->has_whole_initialisers = false;
    graph->serial = now > graph->serial ? now : graph->serial + 1;
}

const char *idx_kind_name(idx_kind kind) {
    static const char *const NAMES[] = {
        "method",      "body",     "link",      "class",        "overrides",     "initialiser", "own-class",
        "test-method", "fields",   "methods",   "constructors", "class-details", "lines",       "suite-set-up",
        "jar",         "resource", "bundle",    "scan",         "class-path",    "file",        "file-size",
        "file-kind",   "property", "variable",  "opaque",       "declared",      "task",        "filter",
        "start-up",    "set-up",   "discovery", "context",      "library",       "state",       "setters",
        "objects",     "thread",   "near",      "chain",        "test",          "roster",      "value",
    };
    _Static_assert(BR_COUNT(NAMES) == IDX_KIND_COUNT, "a name for each kind");
    return NAMES[kind];
}
