/* The fold: journals, and the records that still hold, become the next index. */
#ifndef IDX_FOLD_H
#define IDX_FOLD_H

#include "index/journal.h"
#include "index/world.h"

typedef enum { IDX_TASK_UNKNOWN, IDX_TASK_PASSED, IDX_TASK_FAILED } idx_task_verdict;

typedef struct {
    br_strs journals; /* their contents, oldest JVM first */
    br_strs offered;  /* the candidates that the build did not leave out; none if their rosters would be partial */
    bool left_some_out;
    idx_task_verdict verdict;
    br_strs task_inputs; /* the names of the IDX_TASK inputs */
    br_str commit;
    br_ids awaiting;  /* the records whose claims last only if the agent dropped them */
    bool is_narrowed; /* the command line named the tests */
} idx_fold_request;

typedef struct {
    uint32_t record;
    bool ran; /* else the agent dropped it */
    idx_outcome outcome;
} idx_test_result;

typedef struct {
    BR_VEC(idx_test_result) tests;
    br_strs warnings; /* they last as long as the graph */
} idx_fold_result;

/* `graph` must hold only what still holds: see idx_selection_apply. */
void idx_fold(idx_fold_result *result, idx_graph *graph, idx_world *world, const idx_fold_request *request);
void idx_fold_result_dispose(idx_fold_result *result);
/* Makes two records companions that no fold parts while both tests exist. */
void idx_pair_tests(idx_graph *graph, uint32_t one, uint32_t other);

#endif
