/* Which classes `br test` runs, in which order, and which must stay together. */
#ifndef BR_QUEUE_H
#define BR_QUEUE_H

#include "cli/br/run/pool.h"
#include "cli/br/session.h"

/* Before the plan: drops the candidates that are gone, and adds the test classes that are new since the build. */
void queue_update_candidates(br_task *task, br_str launch);
/* The tests that the globs name, in that order. Sets `matched[i]` if glob i names any. */
void queue_named(run_jobs *jobs, bool *matched, br_task *task, const run_pool *pool, br_strs globs);
/* After the plan: all that it offers. */
void queue_offered(run_jobs *jobs, const br_session *session, const run_pool *pool);

#endif
