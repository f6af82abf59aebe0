#include "cli/br/replay/killers.h"

#include "cli/br/console.h"
#include "cli/br/replay/mutant.h"
#include "cli/br/replay/rules.h"
#include "cli/br/replay/spawn.h"
#include "cli/br/replay/stage.h"
#include "cli/br/replay/tally.h"
#include "cli/br/replay/truth.h"
#include "cli/br/report.h"
#include "common/hash.h"

#include <inttypes.h>

enum { MICROS = 1000000, SHORTEST_TIMEOUT = 10, PATIENCE = 5, MOST_NAMED = 500 };

typedef struct {
    replay *r;
    const replay_commit *commit;
    mutant_code code;
    json_t *tally;
    json_t *built, *full; /* as from truth_stage, and its tests */
    const char *timeout;  /* for one test, in seconds */
    uint32_t run_seconds; /* for all of them */
} hunt;

static void set_limits(hunt *h) {
    json_int_t slowest = 0;
    const char *key;
    const json_t *test;
    json_object_foreach(h->full, key, test)
        if (report_number(test, "micros") > slowest) slowest = report_number(test, "micros");
    uint32_t timeout = h->r->settings->timeout_seconds;
    if (!timeout) timeout = SHORTEST_TIMEOUT + (uint32_t)(PATIENCE * slowest / MICROS);
    h->timeout = br_arena_printf(&h->r->arena, "%u", timeout);
    h->run_seconds = PATIENCE * timeout + 2 * (uint32_t)(report_number(h->built, "micros") / MICROS);
}

/* A fresh copy each time, since a mutant's tests may leave anything behind. */
static int stage(hunt *h, const mutant *m, br_error *err) {
    int rc = stage_build(h->r, h->commit, err);
    return rc == 0 && m ? mutant_plant(m, &h->code, err) : rc;
}

/* With no agent and no index. Gives its tests, or BR_EABSENT. `is_endless` makes it stop at the first failure. */
static int run_tests(json_t **tests, bool *is_endless, hunt *h, json_t *named, const char *log, br_error *err) {
    spawn_result run = spawn_runner(h->r, BR_ANY("--off", "--timeout", h->timeout, *is_endless ? "--fail-fast" : NULL),
                                    named, log, *is_endless ? PATIENCE * h->run_seconds : h->run_seconds);
    bool tries_again = run.timed_out && !*is_endless, has_verdict = !run.timed_out && spawn_gave_verdict(&run);
    *tests = has_verdict ? json_incref(run.tests) : NULL;
    *is_endless |= run.timed_out;
    spawn_dispose(&run);
    if (tries_again) return run_tests(tests, is_endless, h, named, log, err);
    return has_verdict ? 0 : br_fail(err, BR_EABSENT, "`br test` gave no verdict; see %s", log);
}

/* What passes under the runner with no mutant, which need not be all that passes under the build. */
static int find_passing(json_t **passing, hunt *h, br_error *err) {
    const char *path = br_arena_printf(&h->r->arena, "%s/runner-%s.json", h->commit->built, h->timeout);
    if ((*passing = tally_load(path))) return 0;
    int rc = stage(h, NULL, err);
    if (rc < 0) return rc;
    const char *log = replay_path(h->r, h->commit->built, "runner.log");
    spawn_result run = spawn_runner(h->r, BR_ANY("--off", "--timeout", h->timeout), NULL, log, 0);
    *passing = tests_with_outcome(run.tests, "passed");
    rc = spawn_gave_verdict(&run) ? tally_save(path, *passing, err)
                                  : br_fail(err, BR_EABSENT, "`br test` gave no verdict; see %s", log);
    spawn_dispose(&run);
    return rc;
}

/* Takes out of `suspects` those that fail again. */
static int confirm(json_t *suspects, bool *is_endless, hunt *h, bool alone, const char *log, br_error *err) {
    if (!json_object_size(suspects)) return 0;
    json_t *tests = NULL;
    int rc = run_tests(&tests, is_endless, h, alone ? suspects : NULL, log, err);
    json_t *failed = tests_with_outcome(tests, "failed");
    tests_except(suspects, failed);
    json_decref(failed);
    json_decref(tests);
    return rc;
}

/*
 * With the mutant staged. Failed tests are first run again by themselves, which is quick. One that then passes gets a
 * second full run, since it may fail only on what earlier tests leave behind: the very kind that selection may miss.
 */
static int find_killers(json_t **out, hunt *h, const char *log, br_error *err) {
    json_t *tests = NULL, *passing = tests_with_outcome(h->full, "passed"), *passing_here = NULL;
    bool is_endless = false;
    int rc = run_tests(&tests, &is_endless, h, NULL, log, err);
    json_t *killers = tests_among(tests_with_outcome(tests, "failed"), passing), *flaky = json_copy(killers);
    const char *again = br_arena_printf(&h->r->arena, "%s.again", log);
    if (rc == 0 && json_object_size(flaky) <= MOST_NAMED) (void)confirm(flaky, &is_endless, h, true, again, err);
    if (rc == 0) rc = confirm(flaky, &is_endless, h, false, again, err);
    if (rc == 0 && json_object_size(killers)) rc = find_passing(&passing_here, h, err);
    tests_among(tests_except(killers, flaky), passing_here);
    *out = json_pack("{s:o, s:o, s:b}", "killers", killers, "flaky", flaky, "endless", is_endless);
    json_decref(tests);
    json_decref(passing);
    json_decref(passing_here);
    return rc;
}

static int load_killers(json_t **out, hunt *h, const mutant *m, br_error *err) {
    const char *stem = br_arena_printf(&h->r->arena, "%s/mutant-%016" PRIx64, h->commit->built,
                                       br_hash(h->r->settings->timeout_seconds, br_str_of(m->name)));
    const char *path = br_arena_printf(&h->r->arena, "%s.json", stem);
    if ((*out = tally_load(path))) return 0;
    int rc = find_killers(out, h, br_arena_printf(&h->r->arena, "%s.log", stem), err);
    return rc < 0 ? rc : tally_save(path, *out, err);
}

/* With the mutant staged. Gives each lane's tests, and the class-level rule's, under its name. */
static int select_all(json_t *selections, hunt *h, br_error *err) {
    replay *r = h->r;
    const char *log = replay_path(r, h->commit->trial, "select.log");
    int rc = 0;
    for (idx_fallback lane = 0; rc == 0 && (int)lane < REPLAY_LANES; lane++) {
        if ((rc = stage_index(r, h->commit, lane, err)) < 0) break;
        spawn_result run = spawn_select(r, lane, log);
        json_object_set(selections, REPLAY_LANE_NAMES[lane], run.tests);
        if (run.status != 0 || !json_object_size(run.listed))
            rc = br_fail(err, BR_EABSENT, "`br select` listed no test; see %s", log);
        spawn_dispose(&run);
        if (rc < 0 || lane != r->settings->rules.fallback) continue;
        rules_verdicts verdicts;
        rc = rules_judge(&verdicts, r, h->commit, h->full, err);
        json_object_set(selections, REPLAY_CLASS_RULE, verdicts.class_level);
        rules_dispose(&verdicts);
    }
    return rc;
}

static json_t *naming(json_t *entry, const mutant *m) {
    json_object_set_new(entry, "mutant", report_string(br_str_of(m->name)));
    return entry;
}

static void tally_mutant(hunt *h, const mutant *m, json_t *selections, const json_t *found) {
    json_t *killers = json_object_get(found, "killers"), *selected;
    json_t *row = naming(tally_list(h->tally, "mutant_runs", h->commit), m);
    json_int_t count = (json_int_t)json_object_size(killers);
    json_object_set_new(row, "aim", json_string(m->aim));
    json_object_set(row, "endless", json_object_get(found, "endless"));
    report_increase(row, "killers", count);
    report_increase(h->tally, "mutants", 1);
    report_increase(h->tally, "mutants_killed", count > 0);
    report_increase(h->tally, "killers", count);
    naming(tally_list_tests(h->tally, "flaky", h->commit, json_object_get(found, "flaky")), m);
    const char *name;
    json_object_foreach(selections, name, selected) {
        json_t *missed = tests_except(json_copy(killers), selected);
        json_int_t caught = count - (json_int_t)json_object_size(missed);
        report_increase(tally_part(tally_part(h->tally, "compared"), name), "killers_selected", caught);
        if (strcmp(name, REPLAY_LANE_NAMES[h->r->settings->rules.fallback]) == 0) {
            report_increase(row, "killers_selected", caught);
            tally_cost(row, selected, h->full);
            naming(tally_list_tests(h->tally, "misses", h->commit, missed), m);
            console_say("    %s: %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " killers selected",
                        report_text(row, "mutant"), caught, count);
        }
        json_decref(missed);
    }
}

static int try_mutant(hunt *h, const mutant *m, br_error *err) {
    json_t *selections = json_object(), *found = NULL;
    int rc = stage(h, m, err);
    /* Selection comes first: files that the tests leave behind would widen it. */
    if (rc == 0) rc = select_all(selections, h, err);
    if (rc == 0) rc = load_killers(&found, h, m, err);
    if (rc == 0) tally_mutant(h, m, selections, found);
    if (rc == BR_EABSENT) {
        json_object_set_new(naming(tally_list(h->tally, "unjudged", h->commit), m), "reason",
                            report_string(br_str_of(err->message)));
        rc = 0;
    }
    json_decref(selections);
    json_decref(found);
    return rc;
}

static int begin(hunt *h, replay *r, const replay_commit *commit, br_error *err) {
    *h = (hunt){.r = r, .commit = commit, .tally = json_object()};
    int rc = truth_stage(&h->built, r, commit, err);
    h->full = json_object_get(h->built, "tests");
    set_limits(h);
    return rc < 0 ? rc : mutant_code_load(&h->code, r, commit, err);
}

static void dispose(hunt *h) {
    mutant_code_dispose(&h->code);
    json_decref(h->built);
    json_decref(h->tally);
}

int killers_replay(json_t **tally, replay *r, const replay_commit *commit, br_error *err) {
    hunt h;
    mutant m;
    br_map taken = {0};
    int rc = begin(&h, r, commit, err);
    if (rc == 0 && r->options.mutant && (rc = mutant_find(&m, &h.code, r->options.mutant, err)) == 0)
        rc = try_mutant(&h, &m, err);
    uint64_t seed = br_hash(r->options.seed, br_str_of(commit->id));
    for (uint32_t number = 0; rc == 0 && number < r->options.mutants; number++) {
        if (!mutant_choose(&m, &h.code, &taken, seed, number)) break;
        rc = try_mutant(&h, &m, err);
    }
    *tally = rc == 0 ? json_incref(h.tally) : NULL;
    br_map_dispose(&taken);
    dispose(&h);
    return rc;
}

int killers_stage(replay *r, const replay_commit *commit, const char *name, br_error *err) {
    hunt h;
    mutant m;
    int rc = begin(&h, r, commit, err);
    if (rc == 0) rc = mutant_find(&m, &h.code, name, err);
    if (rc == 0) rc = mutant_plant(&m, &h.code, err);
    if (rc == 0) rc = stage_index(r, commit, r->settings->rules.fallback, err);
    dispose(&h);
    return rc;
}
