/* The server that feeds a queue of jobs to forks, and answers for those that die. */
#ifndef BR_POOL_H
#define BR_POOL_H

#include "cli/br/run/events.h"
#include "cli/br/run/fork.h"

/* Its orders run one after another, and in one JVM unless the pool says otherwise. */
typedef struct {
    BR_VEC(br_buf) orders; /* messages, less `order=run` */
    uint64_t micros;       /* what its tests took before */
    run_results results;
    bool is_complete; /* every test that the orders select has a result */
} run_job;

/* For a job whose time is unknown. */
enum { JOB_LONG_MICROS = INT32_MAX };

typedef BR_VEC(run_job) run_jobs;

typedef enum { SHARE_JVMS, JVM_PER_JOB, JVM_PER_ORDER } pool_isolation;

typedef struct {
    fork_recipe recipe;
    uint32_t forks;
    uint32_t timeout_seconds; /* for one test; 0 for the default */
    pool_isolation isolation;
    bool resumes; /* after a fork's death, with the tests that it did not reach */
    bool fails_fast;
    int cancel;                                                 /* the pool stops when this hangs up; or -1 */
    void (*on_result)(const run_result *result, void *context); /* may be NULL */
    void *context;

    br_arena arena;   /* holds the results' texts */
    int interruption; /* the signal that stopped it, or SIGHUP for `cancel` */
} run_pool;

/* No fork outlives the call. It fails if a JVM does not start, and if it is interrupted. */
int pool_run(run_pool *pool, run_jobs *jobs, br_error *err);

run_job *jobs_add(run_jobs *jobs);
/* The job's last order if it is for this framework and `may_share`, else a new one. */
br_buf *job_order(run_job *job, const char *framework, bool may_share);
void jobs_dispose(run_jobs *jobs);

#endif
