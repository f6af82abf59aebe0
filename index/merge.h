/* Joins indexes of one task, with no class path to check them against. */
#ifndef IDX_MERGE_H
#define IDX_MERGE_H

#include "index/graph.h"

/*
 * Leaves the result in `graph`, and disposes of `other`. Of each test the later result stands. Where the two differ on
 * a fingerprint, the older graph loses what rests on it; where they differ on the project's code, all but its failures.
 */
void idx_graph_merge(idx_graph *graph, idx_graph *other);

typedef enum {
    IDX_OVER_OLDER_RESULTS, /* for the tests that the graph knows; any other runs anyway */
    IDX_UNLESS_PASSED,      /* also for other tests, but not over a later pass */
    IDX_OVER_ANY_PASS,
} idx_adoption;
/* Takes tombstones from `other`. Says whether it took any. */
bool idx_graph_adopt_failures(idx_graph *graph, const idx_graph *other, idx_adoption adoption);

#endif
