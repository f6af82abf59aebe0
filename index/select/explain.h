/* Reasons that a person can check. All of these append to `out`. */
#ifndef IDX_EXPLAIN_H
#define IDX_EXPLAIN_H

#include "index/select/select.h"

/* How some explanations begin. Reports hold only the text, and are sorted by these. */
#define IDX_SAYS_ALWAYS "always runs"
#define IDX_SAYS_UNKNOWN_ENGINE "belongs to a test engine"
#define IDX_SAYS_OPAQUE "the project as"

/* A node as a noun: "p.Price.gross", "the file docs/schema.json". */
void idx_describe(br_buf *out, const idx_node *node);
/* Why a record runs or is skipped. Gives the node where its change starts, or BR_NONE. */
uint32_t idx_explain(br_buf *out, const idx_graph *graph, const idx_selection *selection, idx_program *program,
                     uint32_t record);
/* One of the selection's changes, as a sentence without its full stop. */
void idx_explain_change(br_buf *out, const idx_graph *graph, const idx_selection *selection, idx_program *program,
                        uint32_t change);
/* The node where the change that reaches `node` starts. */
uint32_t idx_origin_of(const idx_selection *selection, uint32_t node);

#endif
