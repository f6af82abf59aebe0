#include "cli/br/replay/pair.h"

#include "cli/br/replay/rules.h"
#include "cli/br/replay/spawn.h"
#include "cli/br/replay/stage.h"
#include "cli/br/replay/survey.h"
#include "cli/br/replay/tally.h"
#include "cli/br/replay/truth.h"
#include "cli/br/report.h"

typedef struct {
    replay *r;
    const replay_commit *commit;
    json_t *tally;
    json_t *full;     /* the tests of the full run */
    json_t *broken;   /* those that fail twice and did not fail before */
    json_t *failures; /* all that failed in any full run of the commit */
} pairing;

static const char *failing_path(replay *r, const replay_commit *commit) {
    return replay_path(r, commit->trial, "failing.json");
}

/* Only a failure that was confirmed counts as one before: a flaky one must not excuse the next commit's miss. */
static int find_broken(pairing *p, br_error *err) {
    const replay_commit *before = p->commit->before;
    json_t *failing_before = before ? tally_load(failing_path(p->r, before)) : NULL, *again = NULL;
    p->failures = tests_with_outcome(p->full, "failed");
    p->broken = tests_except(json_copy(p->failures), failing_before);
    int rc = json_object_size(p->broken) ? truth_confirm(&again, p->r, p->commit, err) : 0;
    json_t *flaky = tests_among(tests_with_outcome(again, "passed"), p->failures);
    json_t *failing = tests_except(json_copy(p->failures), flaky);
    tests_except(p->broken, flaky);
    json_object_update_new(flaky, tests_except(tests_with_outcome(again, "failed"), p->failures));
    json_object_update(p->failures, flaky);
    tally_list_tests(p->tally, "flaky", p->commit, flaky);
    if (rc == 0) rc = tally_save(failing_path(p->r, p->commit), failing, err);
    json_t *owned[] = {failing_before, again, flaky, failing};
    for (size_t i = 0; i < BR_COUNT(owned); i++) json_decref(owned[i]);
    return rc;
}

static json_t *spurious_failures(const pairing *p, const spawn_result *run) {
    return tests_except(tests_with_outcome(run->tests, "failed"), p->failures);
}

static bool agrees_with_build(const pairing *p, const spawn_result *run) {
    json_t *spurious = spurious_failures(p, run), *unlisted = tests_except(json_copy(p->full), run->listed);
    bool agrees = spawn_gave_verdict(run) && !json_object_size(spurious) && !json_object_size(unlisted);
    json_decref(spurious);
    json_decref(unlisted);
    return agrees;
}

/* The runner saves starting the build tool, and stands in for it as long as the two agree. */
static int run_lane(spawn_result *run, pairing *p, idx_fallback lane, const replay_commit *recorded, br_error *err) {
    replay *r = p->r;
    const char *name = REPLAY_LANE_NAMES[lane], *trial = p->commit->trial;
    int rc = stage_index(r, recorded, lane, err);
    if (rc < 0) return rc;
    *run = spawn_runner(r, BR_ANY("--invocation-fallback", name), NULL,
                        br_arena_printf(&r->arena, "%s/%s-runner.log", trial, name), 0);
    if (agrees_with_build(p, run)) return 0;
    spawn_dispose(run);
    report_increase(p->tally, "runs_by_build", 1);
    if ((rc = stage_index(r, recorded, lane, err)) < 0) return rc;
    const char *log = br_arena_printf(&r->arena, "%s/%s-build.log", trial, name);
    *run = spawn_build(r, lane, log);
    return spawn_gave_verdict(run)
               ? stage_keep_tasks(r, p->commit, err)
               : br_fail(err, BR_EABSENT, "under selection the build ended with status %d; see %s", run->status, log);
}

/* Gives the broken tests that it leaves out. */
static json_t *tally_selection(const pairing *p, const char *name, json_t *selected) {
    json_t *part = tally_part(tally_part(p->tally, "compared"), name);
    json_t *missed = tests_except(json_copy(p->broken), selected);
    tally_cost(part, selected, p->full);
    report_increase(part, "would_miss", (json_int_t)json_object_size(missed));
    return missed;
}

static int compare_lane(pairing *p, idx_fallback lane, const rules_verdicts *verdicts, br_error *err) {
    spawn_result run = {0};
    int rc = run_lane(&run, p, lane, p->commit->before, err);
    json_t *missed = tally_selection(p, REPLAY_LANE_NAMES[lane], run.tests), *spurious = spurious_failures(p, &run);
    if (rc == 0 && lane == p->r->settings->rules.fallback) {
        rules_tally(p->tally, verdicts, run.tests, p->full);
        tally_list_tests(p->tally, "misses", p->commit, missed);
        tally_list_tests(p->tally, "spurious", p->commit, spurious);
    }
    json_decref(missed);
    json_decref(spurious);
    spawn_dispose(&run);
    return rc;
}

static int record_lane(pairing *p, idx_fallback lane, br_error *err) {
    spawn_result run = {0};
    int rc = run_lane(&run, p, lane, NULL, err);
    spawn_dispose(&run);
    return rc;
}

static int judge_rules(rules_verdicts *verdicts, pairing *p, br_error *err) {
    const replay_commit *before = p->commit->before;
    int rc = stage_index(p->r, before, p->r->settings->rules.fallback, err);
    if (rc == 0) rc = rules_judge(verdicts, p->r, before, p->full, err);
    json_decref(tally_selection(p, REPLAY_CLASS_RULE, verdicts->class_level));
    return rc;
}

static void tally_pair(pairing *p) {
    json_t *whole = json_object(), *row = tally_list(p->tally, "commits", p->commit);
    tally_cost(whole, p->full, p->full);
    report_increase(p->tally, "pairs", 1);
    report_increase(p->tally, "executions", report_number(whole, "selected"));
    report_increase(p->tally, "test_us", report_number(whole, "selected_us"));
    report_increase(p->tally, "new_failures", (json_int_t)json_object_size(p->broken));
    report_increase(row, "executions", report_number(whole, "selected"));
    json_t *chosen = tally_part(tally_part(p->tally, "compared"), REPLAY_LANE_NAMES[p->r->settings->rules.fallback]);
    report_increase(row, "selected", report_number(chosen, "selected"));
    json_decref(whole);
}

static int run_lanes(pairing *p, br_error *err) {
    const replay_commit *commit = p->commit;
    rules_verdicts verdicts = {0};
    int rc = survey_keep_versions(p->r, commit, err);
    if (rc == 0 && commit->before) rc = judge_rules(&verdicts, p, err);
    for (idx_fallback lane = 0; rc == 0 && (int)lane < REPLAY_LANES; lane++) {
        if (commit->before) rc = compare_lane(p, lane, &verdicts, err);
        if (rc == 0 && (!commit->before || p->r->options.is_fresh)) rc = record_lane(p, lane, err);
        if (rc == 0) rc = stage_keep_index(p->r, commit, lane, err);
    }
    if (commit->before) tally_pair(p);
    rules_dispose(&verdicts);
    return rc;
}

int pair_replay(json_t **tally, replay *r, const replay_commit *commit, br_error *err) {
    json_t *built = NULL, *why;
    int rc = truth_stage(&built, r, commit, err);
    pairing p = {.r = r, .commit = commit, .tally = json_object(), .full = json_object_get(built, "tests")};
    size_t i;
    json_array_foreach(json_object_get(built, "warnings"), i, why)
        json_object_set(tally_list(p.tally, "warnings", commit), "reason", why);
    if (rc == 0) rc = find_broken(&p, err);
    if (rc == 0) rc = run_lanes(&p, err);
    *tally = rc == 0 ? json_incref(p.tally) : NULL;
    json_t *owned[] = {built, p.tally, p.broken, p.failures};
    for (size_t k = 0; k < BR_COUNT(owned); k++) json_decref(owned[k]);
    return rc;
}
