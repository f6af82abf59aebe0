/* Which other tests may explain a failure, likeliest first. */
#ifndef BR_SUSPECTS_H
#define BR_SUSPECTS_H

#include "cli/br/retry/subject.h"
#include "cli/br/task.h"

typedef struct {
    subject test;
    double likelihood; /* 0 if nothing links the two */
    const char *state; /* what it writes and the failed test reads, if that is worth naming; else NULL */
    uint64_t position; /* orders the tests of a trial */
    uint64_t micros;
    bool is_outright; /* that write is no filling of a cache */
    bool was_skipped;
} suspect;

typedef BR_VEC(suspect) suspect_list;

/* The tests that ran before the failed node in its JVM. */
suspect_list suspects_of_pollution(br_task *task, const run_trace *trace, uint32_t failed);
/* The tests that selection left out before it, and others that write what it reads. `classes` are in the build's order.
 */
suspect_list suspects_of_need(br_task *task, const run_trace *trace, uint32_t failed, br_strs classes);

#endif
