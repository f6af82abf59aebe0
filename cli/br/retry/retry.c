#include "cli/br/retry/retry.h"

#include "cli/br/console.h"
#include "cli/br/run/launch.h"
#include "common/host.h"
#include "common/message.h"

/* All searches of a task may take this many times its own tests' time, and at least this long. */
enum { SEARCH_SHARE = 3, LEAST_SEARCH_MICROS = 120 * 1000 * 1000, MOST_NEED_SEARCHES = 10, MOST_FORKS = 8 };

static void warn(retry *r, const char *text) {
    report_warn(&r->session->report, "retry: %s", text);
}

static void read_trace(retry *r) {
    trace_dispose(&r->trace);
    session_free_journals(&r->journals);
    r->journals = session_read_journals(r->session);
    trace_read(&r->trace, r->journals, true);
}

/* One trial for each open inquest that does, or does not, need the machine to itself. Gives their number. */
static uint32_t hold_trials(retry *r, court *c, bool quietly, br_error *err) {
    run_jobs trials = {0};
    br_ids owners = {0};
    for (uint32_t id = 0; id < r->inquests.len; id++) {
        const inquest *i = &r->inquests.items[id];
        if (i->stage == CLOSED || i->needs_quiet != quietly) continue;
        inquest_plan_trial(i, c, jobs_add(&trials));
        BR_PUSH(owners, id);
    }
    uint32_t chosen = r->session->task.settings->forks, held = trials.len;
    r->pool->forks = chosen ? chosen : br_processors() < MOST_FORKS ? br_processors() : MOST_FORKS;
    if (quietly) r->pool->forks = 1;
    if (pool_run(r->pool, &trials, err) < 0) held = BR_NONE;
    for (uint32_t k = 0; held != BR_NONE && k < owners.len; k++)
        inquest_hear(&r->inquests.items[owners.items[k]], c, &trials.items[k]);
    jobs_dispose(&trials);
    free(owners.items);
    return held;
}

static bool hold_inquests(retry *r, br_error *err) {
    court c = {&r->session->task, &r->trace, r->classes, 0, MOST_NEED_SEARCHES};
    BR_EACH(test, r->trace.timeline) c.micros_left += SEARCH_SHARE * r->trace.nodes.items[*test].micros;
    if (c.micros_left < LEAST_SEARCH_MICROS) c.micros_left = LEAST_SEARCH_MICROS;
    BR_EACH(failure, r->trace.failures) {
        BR_PUSH(r->inquests, (inquest){0});
        inquest_open(&r->inquests.items[r->inquests.len - 1], &c, failure);
    }
    console_say("retry: rerunning %u %s alone", r->inquests.len, r->inquests.len == 1 ? "failure" : "failures");
    r->pool->recipe.agent = NULL;
    r->pool->resumes = r->pool->fails_fast = false;
    r->pool->on_result = NULL;
    r->pool->isolation = JVM_PER_JOB;
    uint64_t began = br_now_micros();
    for (uint32_t held = 1; held;) {
        uint32_t side_by_side = hold_trials(r, &c, false, err);
        held = side_by_side == BR_NONE ? BR_NONE : hold_trials(r, &c, true, err);
        if (held == BR_NONE) return false;
        held += side_by_side;
        if (!r->rerun_micros) r->rerun_micros = br_now_micros() - began;
    }
    return true;
}

/* TestNG skips the tests that depend on a failed one. They run once it has passed, and must not fail. */
static bool run_dependents(retry *r, br_error *err) {
    run_jobs jobs = {0};
    for (uint32_t id = 0; id < r->trace.nodes.len; id++) {
        const trace_node *node = &r->trace.nodes.items[id];
        if (node->role != IDX_TEST || node->outcome != IDX_ABORTED || !br_str_starts(node->key, "testng/")) continue;
        subject skipped = subject_of_node(&r->session->task.arena, &r->trace, id);
        subject_add(jobs.len ? jobs.items : jobs_add(&jobs), &skipped, AS_BUILT);
        jobs.items[0].micros = JOB_LONG_MICROS;
    }
    bool has_passed = pool_run(r->pool, &jobs, err) == 0;
    BR_EACH(job, jobs)
        BR_EACH(result, job->results) {
            if (result->outcome != IDX_FAILED) continue;
            br_fail(err, BR_EFAIL, "%s#%s fails among the tests that TestNG had skipped: %s", result->class_name.ptr,
                    result->label.ptr, result->message.ptr);
            has_passed = false;
        }
    jobs_dispose(&jobs);
    return has_passed;
}

/* Whether each JVM that ended badly did so in a test or a set-up, which a rerun can then speak for. */
static bool are_crashes_explained(const retry *r) {
    return !r->trace.has_idle_crash && (r->trace.has_crash || !r->fork_failed);
}

void retry_run(retry *r) {
    br_task *task = &r->session->task;
    br_error err = {0};
    read_trace(r);
    if (!r->trace.failures.len && !r->trace.has_crash) return;
    bool may_heal = !r->trace.has_trouble && are_crashes_explained(r);
    if (!may_heal) warn(r, "no test explains how a test JVM ended, so a failed task stays failed");
    if (r->is_for_build && r->trace.has_crash) {
        if (!retry_run_unreached(r, &err)) {
            warn(r, err.message);
            may_heal = false;
        }
        read_trace(r);
    }
    if (!r->trace.failures.len) return;
    BR_EACH(candidate, task->question.candidates) BR_PUSH(r->classes, *candidate);
    launch_sort_classes(&r->classes, r->pool->recipe.launch);
    bool all_passed = hold_inquests(r, &err);
    if (!all_passed) warn(r, err.message);
    BR_EACH(i, r->inquests) all_passed &= i->has_passed;
    if (all_passed && !(all_passed = run_dependents(r, &err))) warn(r, err.message);
    err.message[0] = '\0';
    uint32_t left =
        flaky_xml_merge(br_message_get(r->pool->recipe.launch, "reports").ptr, task->world.started, &r->inquests, &err);
    if (left && all_passed)
        warn(r, err.message[0] ? err.message : "the reports hold a failure that br did not see happen");
    r->is_healed = may_heal && all_passed && !left;
}

/* A row stands for all the executions with its id. */
static void mark_flaky_rows(retry *r) {
    json_t *report = r->session->report.json, *row;
    br_map has_passed = {0};
    BR_EACH(i, r->inquests) {
        uint32_t *slot = br_map_slot(&has_passed, i->test.id);
        *slot = *slot != false && i->has_passed;
    }
    size_t place;
    json_array_foreach(json_object_get(report, "tests"), place, row) {
        br_str id = br_str_of(report_text(row, "id"));
        uint32_t passed = br_map_get(&has_passed, id);
        if (passed == BR_NONE) passed = br_map_get(&has_passed, br_str_before(id, '#'));
        if (passed != true || strcmp(report_text(row, "outcome"), "failed") != 0) continue;
        json_object_set_new(row, "outcome", json_string("flaky"));
        report_increase(report, "failed", -1);
    }
    br_map_dispose(&has_passed);
}

void retry_record(retry *r) {
    json_t *verdicts = json_array();
    BR_EACH(i, r->inquests) {
        if (i->stage != CLOSED) continue;
        json_array_append_new(verdicts, inquest_report(i));
        const suspect *culprit = inquest_culprit(i);
        /* A polluter that no rule can see would otherwise be left out next time, and the failure hidden. */
        if (culprit && (i->verdict == POLLUTED || i->has_passed) && !br_str_eq(culprit->test.key, i->test.key))
            session_pair(r->session, i->test.key, culprit->test.key);
    }
    json_object_set_new(r->session->report.json, "retries", verdicts);
    json_object_set_new(r->session->report.json, "rerun_us", json_integer((json_int_t)r->rerun_micros));
    mark_flaky_rows(r);
}

void retry_dispose(retry *r) {
    BR_EACH(i, r->inquests) inquest_dispose(i);
    free(r->inquests.items);
    free(r->classes.items);
    trace_dispose(&r->trace);
    session_free_journals(&r->journals);
}
