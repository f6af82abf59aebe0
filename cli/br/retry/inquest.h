/* The inquest into one failure: a series of trials, each in a fresh JVM, that ends in a verdict. */
#ifndef BR_INQUEST_H
#define BR_INQUEST_H

#include "cli/br/retry/suspects.h"

#include <jansson.h>

/* What the inquests of one task share. */
typedef struct {
    br_task *task;
    const run_trace *trace;
    br_strs classes;      /* in the build's order */
    uint64_t micros_left; /* of recorded test time, for all searches together */
    uint32_t need_searches_left;
} court;

typedef enum { ALONE, SEARCHING, TRYING_PAIR, TRYING_GROUP, ALONE_AGAIN, CLOSED } inquest_stage;
typedef enum { BROKEN, POLLUTED, NEEDS, FLAKY } inquest_verdict;

typedef struct {
    const trace_failure *failure;
    subject test;
    inquest_stage stage;
    uint32_t attempts, jvms;
    bool is_set_up; /* a container failed before any of its tests started */
    bool passes_alone, never_ran;
    bool needs_quiet;    /* no other trial may run beside its own */
    run_results results; /* of its last run alone */

    suspect_list suspects;
    /* The likeliest `enough` suspects explain the failure, and the likeliest `too_few` do not. */
    uint32_t too_few, enough, on_trial;
    bool needs_company; /* the last of those does not explain it by itself */

    inquest_verdict verdict;
    bool has_passed; /* so it no longer counts against the build */
} inquest;

void inquest_open(inquest *opened, court *c, const trace_failure *failure);
/* Fills in the next trial of an open inquest. */
void inquest_plan_trial(const inquest *i, const court *c, run_job *trial);
void inquest_hear(inquest *i, court *c, run_job *trial);
/* The test that the verdict names, or NULL. */
const suspect *inquest_culprit(const inquest *i);
/* verdict.c: an entry of a report's `retries`. */
json_t *inquest_report(const inquest *i);
/* The likeliest `count` suspects, in the order in which they run. Free `items`. */
suspect_list inquest_line_up(const inquest *i, uint32_t first, uint32_t count);
void inquest_dispose(inquest *i);

#endif
