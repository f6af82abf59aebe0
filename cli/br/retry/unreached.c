/* A JVM that dies takes the rest of its tests with it. */
#include "cli/br/console.h"
#include "cli/br/retry/retry.h"
#include "cli/br/run/junit_xml.h"
#include "cli/br/run/launch.h"
#include "common/message.h"

enum { UNSEEN = BR_NONE, FINISHED = 0, UNFINISHED };

static bool is_unreached(const run_trace *trace, const trace_node *test) {
    for (const trace_node *node = test;; node = &trace->nodes.items[node->parent]) {
        if (node->dropped || (node->outcome != IDX_NO_OUTCOME && (node == test || node->outcome != IDX_PASSED)))
            return false;
        if (node->parent == BR_NONE) return true;
    }
}

static uint32_t *progress_of(br_map *progress, br_str root) {
    br_buf name = {0};
    idx_put_test_class(&name, root);
    uint32_t *slot = br_map_slot(progress, br_buf_view(&name));
    br_buf_dispose(&name);
    return slot;
}

/* A class is run again whole, since the build has no report of one that it did not finish. */
static void find_progress(br_map *progress, retry *r) {
    br_arena *arena = &r->session->task.arena;
    for (uint32_t id = 0; id < r->trace.nodes.len; id++) {
        const trace_node *node = &r->trace.nodes.items[id];
        if (node->role != IDX_TEST) continue;
        uint32_t *slot = progress_of(progress, subject_of_node(arena, &r->trace, id).root);
        if (is_unreached(&r->trace, node))
            *slot = UNFINISHED;
        else if (*slot == UNSEEN)
            *slot = FINISHED;
    }
    BR_EACH(failure, r->trace.failures)
        if (failure->ended_jvm) *progress_of(progress, subject_of_failure(arena, &r->trace, failure).root) = UNFINISHED;
}

/* What has failed already is not run again here, and goes into the new report as it is. */
static void leave_out_failures(retry *r, br_map *progress, br_buf *excepted, run_results *reported) {
    br_arena *arena = &r->session->task.arena;
    BR_EACH(failure, r->trace.failures) {
        subject failed = subject_of_failure(arena, &r->trace, failure);
        if (*progress_of(progress, failed.root) != UNFINISHED) continue;
        br_message_add(excepted, "except", failed.address);
        br_str method = failed.id, class_name = br_arena_str(arena, br_str_split(&method, '#'));
        br_str what = failure->ended_jvm ? BR_S("the JVM ended or was ended while this ran")
                                         : BR_S("it failed in a JVM that did not get to report it");
        BR_PUSH(*reported, (run_result){.class_name = class_name,
                                        .label = method,
                                        .type = BR_S("blastradius.ForkEnded"),
                                        .message = what,
                                        .trace = what,
                                        .outcome = IDX_FAILED});
    }
}

static void queue_classes(run_jobs *jobs, retry *r, const br_map *progress, br_str excepted) {
    br_str launch = r->pool->recipe.launch;
    br_strs offered = {0};
    BR_EACH(candidate, r->session->offered) BR_PUSH(offered, *candidate);
    launch_sort_classes(&offered, launch);
    BR_EACH(candidate, offered) {
        if (br_map_get(progress, *candidate) == FINISHED) continue;
        bool is_new = !jobs->len || launch_isolates(launch);
        br_buf *order = job_order(is_new ? jobs_add(jobs) : jobs->items, br_message_get(launch, "framework").ptr, true);
        if (is_new) br_buf_str(order, excepted);
        launch_add_class(order, "select", *candidate);
    }
    free(offered.items);
}

bool retry_run_unreached(retry *r, br_error *err) {
    br_str launch = r->pool->recipe.launch;
    if (launch_unknown_filter(launch).len || r->session->task.names_tests || !r->session->task.knows_candidates) {
        br_fail(err, BR_EFAIL,
                "the tests that a dead JVM never reached cannot be told from those that the build leaves out");
        return false;
    }
    br_map progress = {0};
    br_buf excepted = {0};
    run_results reported = {0};
    run_jobs jobs = {0};
    find_progress(&progress, r);
    leave_out_failures(r, &progress, &excepted, &reported);
    queue_classes(&jobs, r, &progress, br_buf_view(&excepted));
    if (jobs.len) console_say("retry: running the tests that a dead JVM never reached");
    BR_EACH(job, jobs) job->micros = JOB_LONG_MICROS;
    r->pool->resumes = true;
    r->pool->isolation = JVM_PER_ORDER;
    r->pool->forks = launch_forks(launch);
    bool is_complete = pool_run(r->pool, &jobs, err) == 0;
    BR_EACH(job, jobs) {
        if (is_complete && !job->is_complete) br_fail(err, BR_EFAIL, "some tests could not be run after a JVM died");
        is_complete &= job->is_complete;
        BR_EACH(result, job->results) BR_PUSH(reported, *result);
    }
    is_complete &= xml_write_reports(br_message_get(launch, "reports").ptr, &reported, err) == 0;
    jobs_dispose(&jobs);
    free(reported.items);
    br_buf_dispose(&excepted);
    br_map_dispose(&progress);
    return is_complete;
}
