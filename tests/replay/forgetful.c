/*
 * Makes a `br` with the initialiser and shared-state rules switched off, to show that a replay can find a miss. The
 * linker puts this between the fold and the index's file.
 */
#include "index/graph.h"

void __real_idx_graph_encode(br_buf *out, idx_graph *graph);
void __wrap_idx_graph_encode(br_buf *out, idx_graph *graph);

void __wrap_idx_graph_encode(br_buf *out, idx_graph *graph) {
    BR_EACH(node, graph->nodes)
        if (node->kind == IDX_INIT || node->kind == IDX_VALUE || (node->kind >= IDX_STATE && node->kind <= IDX_NEAR))
            node->needs.len = 0;
    __real_idx_graph_encode(out, graph);
}
