#include "cli/br/replay/truth.h"

#include "cli/br/replay/spawn.h"
#include "cli/br/replay/stage.h"
#include "cli/br/replay/survey.h"
#include "cli/br/replay/tally.h"

#include <unistd.h>

/* A failure is not kept: its cause may be the network's. */
static int explain_failure(const spawn_result *run, const char *log, br_error *err) {
    if (run->status != 0) return br_fail(err, BR_EABSENT, "the build ended with status %d; see %s", run->status, log);
    const char *warning = json_string_value(json_array_get(run->warnings, 0));
    return br_fail(err, BR_EABSENT, "%s; see %s", warning ? warning : "the build ran no test under br", log);
}

static int build(json_t **full, replay *r, const replay_commit *commit, br_error *err) {
    const char *path = replay_path(r, commit->built, "full.json"), *log = replay_path(r, commit->built, "full.log");
    unlink(path);
    int rc = stage_sources(r, commit, err);
    if (rc < 0) return rc;
    struct timespec since;
    clock_gettime(CLOCK_REALTIME, &since);
    spawn_result run = spawn_build(r, r->settings->rules.fallback, log);
    rc = spawn_gave_verdict(&run) ? stage_keep_build(r, commit, since, err) : explain_failure(&run, log, err);
    if (rc == 0) {
        survey_times(r, run.tests);
        *full = json_pack("{s:O, s:I, s:O}", "tests", run.tests, "micros", (json_int_t)run.micros, "warnings",
                          run.warnings);
        rc = tally_save(path, *full, err);
    }
    spawn_dispose(&run);
    return rc;
}

int truth_stage(json_t **full, replay *r, const replay_commit *commit, br_error *err) {
    *full = tally_load(replay_path(r, commit->built, "full.json"));
    /* Another version of br may have described the tasks. */
    if (*full && stage_build(r, commit, err) == 0 && survey_tasks(r, NULL, NULL)) return 0;
    json_decref(*full);
    *full = NULL;
    return build(full, r, commit, err);
}

int truth_confirm(json_t **tests, replay *r, const replay_commit *commit, br_error *err) {
    const char *path = replay_path(r, commit->built, "again.json");
    if ((*tests = tally_load(path))) return 0;
    int rc = stage_sources(r, commit, err);
    if (rc < 0) return rc;
    spawn_result run = spawn_build(r, r->settings->rules.fallback, replay_path(r, commit->built, "again.log"));
    *tests = json_incref(run.tests);
    if (spawn_gave_verdict(&run)) rc = tally_save(path, run.tests, err);
    spawn_dispose(&run);
    return rc < 0 ? rc : stage_build(r, commit, err);
}
