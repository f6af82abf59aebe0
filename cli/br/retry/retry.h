/* `--retry`: after a task's tests, runs what a dead JVM left over, reruns each failure alone, and explains it. */
#ifndef BR_RETRY_H
#define BR_RETRY_H

#include "cli/br/retry/flaky_xml.h"
#include "cli/br/session.h"

typedef struct {
    br_session *session;
    run_pool *pool;    /* with the launch, the folder, the agent and `cancel` set */
    bool is_for_build; /* else the runner ran the tests, and has seen to any dead fork itself */
    bool fork_failed;  /* the build says so */

    bool is_healed; /* something failed, and nothing is left that should fail the task */
    inquest_list inquests;
    uint64_t rerun_micros; /* until each failure had been run alone once */
    run_trace trace;
    br_strs journals;
    br_strs classes;
} retry;

/* Before the fold. */
void retry_run(retry *r);
/* After the fold: adds the verdicts to the report, and what they teach to the index. */
void retry_record(retry *r);
void retry_dispose(retry *r);

/* unreached.c: runs the tests that the build's JVMs never got to. False if some are left. */
bool retry_run_unreached(retry *r, br_error *err);

#endif
