/* Writes the plan that the agent follows. */
#ifndef IDX_PLANNING_H
#define IDX_PLANNING_H

#include "index/select/select.h"

typedef struct {
    br_strs skipped; /* the keys of tests */
    br_ids awaiting; /* records that are skipped once their initialisers have ended well */
} idx_skips;

void idx_plan_write(br_buf *out, const idx_program *program, const idx_graph *graph, const idx_selection *selection,
                    const idx_skips *skips);

#endif
