#include "cli/br/replay/walk.h"

#include "cli/br/console.h"
#include "cli/br/installed.h"
#include "cli/br/paths.h"
#include "cli/br/replay/history.h"
#include "cli/br/replay/killers.h"
#include "cli/br/replay/pair.h"
#include "cli/br/replay/spawn.h"
#include "cli/br/replay/stage.h"
#include "cli/br/replay/tally.h"
#include "cli/br/report.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/host.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

/* Its presence marks a folder as one whose contents we may delete. */
#define LOCK_FILE "br-replay.lock"

static const char *default_folder(replay *r) {
    br_str root = br_str_of(r->settings->root);
    return path_cached(&r->arena, br_arena_printf(&r->arena, "replay/%.*s-%08" PRIx32,
                                                  BR_FMT(br_str_after_last(root, '/')), (uint32_t)br_hash(0, root)));
}

static bool is_ours_or_empty(replay *r) {
    br_strs entries = path_list(&r->arena, r->folder, "", "");
    free(entries.items);
    return entries.len <= 2 /* "." and ".." */ || access(replay_path(r, r->folder, LOCK_FILE), F_OK) == 0;
}

static int open_folder(replay *r, br_error *err) {
    const char *chosen = r->options.folder ? r->options.folder : default_folder(r);
    if (!chosen) return br_fail(err, BR_EFAIL, "HOME is not set, so name a folder for the replay with --dir");
    br_str working = br_str_of(r->settings->working), root = br_str_of(r->settings->root), below = {0};
    r->folder = path_real(&r->arena, working, br_str_of(chosen));
    if (br_path_within(NULL, br_str_of(r->folder), root) || br_path_within(NULL, root, br_str_of(r->folder)))
        return br_fail(err, BR_EFAIL, "the replay's folder %s overlaps the project; name another with --dir",
                       r->folder);
    if (!is_ours_or_empty(r))
        return br_fail(err, BR_EFAIL, "%s holds other files; name an empty or a new folder with --dir", r->folder);
    if (path_make_folder(r->folder, PRIVATE_FOLDER, err) < 0) return BR_EFAIL;
    chmod(r->folder, S_IRWXU); /* as if we had made it */
    r->folder = path_real(&r->arena, working, br_str_of(r->folder));
    r->checkout = replay_path(r, r->folder, "checkout");
    br_path_within(&below, working, root);
    r->working = below.len ? replay_path(r, r->checkout, below.ptr) : r->checkout;
    /* The lock lasts as long as we do. */
    int lock = open(replay_path(r, r->folder, LOCK_FILE), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) return 0;
    return errno == EWOULDBLOCK ? br_fail(err, BR_EFAIL, "another replay is using %s", r->folder)
                                : br_fail(err, BR_EFAIL, "cannot lock %s: %s", r->folder, strerror(errno));
}

/* No setting may reach the builds but through stage_settings_text, and no git command the user's repository. */
static void clear_environment(replay *r) {
    br_strs names = {0};
    for (char **variable = environ; *variable; variable++) {
        br_str name = br_str_before(br_str_of(*variable), '=');
        if (br_str_starts(name, "BR_") || br_str_is_any(name, BR_ANY("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                                                     "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")))
            BR_PUSH(names, br_arena_str(&r->arena, name));
    }
    BR_EACH(name, names) unsetenv(name->ptr);
    free(names.items);
}

static uint64_t build_key(const replay *r) {
    uint64_t key = br_hash(br_hash(0, br_str_of(r->working)), br_str_of(getenv("JAVA_HOME")));
    for (char **word = r->options.build; *word; word++) key = br_hash(key, br_str_of(*word));
    return key;
}

static uint64_t first_trial_key(replay *r) {
    uint64_t key = br_hash(build_key(r), br_str_of(stage_settings_text(r)));
    key = br_hash_number(key, idx_print_path(IDX_FILE, installed_program(&r->arena)));
    key = br_hash_number(key, idx_print_path(IDX_FILE, installed_library(&r->arena, AGENT_LIBRARY)));
    key = br_hash_number(key, r->settings->rules.fallback);
    return br_hash_number(br_hash_number(key, r->options.is_fresh), r->settings->forks);
}

static int name_folders(replay *r, replay_commit *commit, uint64_t trial_key, br_error *err) {
    commit->built = br_arena_printf(&r->arena, "%s/builds/" REPLAY_SHORT "-%016" PRIx64, r->folder, commit->id,
                                    br_hash(build_key(r), br_str_of(commit->id)));
    commit->trial =
        br_arena_printf(&r->arena, "%s/trials/" REPLAY_SHORT "-%016" PRIx64, r->folder, commit->id, trial_key);
    int rc = path_make_folder(commit->built, PRIVATE_FOLDER, err);
    return rc < 0 ? rc : path_make_folder(commit->trial, PRIVATE_FOLDER, err);
}

typedef int (*step)(json_t **tally, replay *r, const replay_commit *commit, br_error *err);

typedef struct {
    json_t *tally;
    bool was_kept; /* so it took no time */
} commit_result;

static int take_step(commit_result *result, step run, const char *file, replay *r, const replay_commit *commit,
                     br_error *err) {
    const char *path = replay_path(r, commit->trial, file);
    json_t *tally = tally_load(path);
    int rc = 0;
    if (!tally) {
        result->was_kept = false;
        rc = run(&tally, r, commit, err);
        if (rc == 0 && !json_object_get(tally, "unjudged")) rc = tally_save(path, tally, err);
    }
    tally_add(result->tally, tally);
    return rc;
}

static const char *mutants_file(replay *r) {
    const replay_options *options = &r->options;
    uint64_t key = br_hash_number(br_hash_number(options->mutants, options->seed), r->settings->timeout_seconds);
    key = br_hash(br_hash(key, br_str_of(options->mutate)), br_str_of(options->mutant));
    return br_arena_printf(&r->arena, "mutants-%016" PRIx64 ".json", key);
}

typedef struct {
    uint64_t micros;
    uint32_t commits; /* those that took any time */
    bool is_rough;    /* it rests on a commit that ran every test in every lane, so the next one replaces it */
} pace;

static void show_start(const replay *r, const replay_commit *commit, const pace *so_far) {
    uint32_t done = (uint32_t)(commit - r->commits.items);
    br_buf line = {0};
    br_buf_printf(&line, "[%u/%u] " REPLAY_SHORT " ", done, r->commits.len - 1, commit->id);
    console_put_text(&line, br_str_of(commit->subject));
    if (so_far->commits) {
        br_buf_puts(&line, " (about ");
        console_put_duration(&line, (double)so_far->micros / 1000 / so_far->commits * (r->commits.len - done));
        br_buf_puts(&line, " left)");
    }
    console_say("%s", br_buf_cstr(&line));
    br_buf_dispose(&line);
}

static int replay_commit_steps(commit_result *result, replay *r, const replay_commit *commit, br_error *err) {
    int rc = take_step(result, pair_replay, "pair.json", r, commit, err);
    if (rc < 0 || !commit->before) return rc;
    const json_t *row = json_array_get(json_object_get(result->tally, "commits"), 0);
    console_say("    %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " executions selected%s",
                report_number(row, "selected"), report_number(row, "executions"),
                json_object_get(result->tally, "misses") ? ", and a MISS" : "");
    bool is_last = commit == &r->commits.items[r->commits.len - 1];
    if (!r->options.mutants && !(r->options.mutant && is_last)) return 0;
    return take_step(result, killers_replay, mutants_file(r), r, commit, err) < 0 ? BR_EFAIL : 0;
}

static int walk_commits(json_t *sum, replay *r, br_error *err) {
    uint64_t trial_key = first_trial_key(r);
    const replay_commit *before = NULL;
    pace so_far = {0};
    BR_EACH(commit, r->commits) {
        show_start(r, commit, &so_far);
        uint64_t began = br_now_micros(), key = br_hash(trial_key, br_str_of(commit->id));
        commit_result result = {json_object(), true};
        commit->before = before;
        int rc = name_folders(r, commit, key, err);
        if (rc == 0) rc = replay_commit_steps(&result, r, commit, err);
        tally_add(sum, result.tally);
        if (rc == BR_EABSENT) {
            json_object_set_new(tally_list(sum, "unbuilt", commit), "reason", report_string(br_str_of(err->message)));
            console_say("    left out: %s", err->message);
        } else if (rc < 0) {
            return rc;
        } else {
            before = commit;
            trial_key = key;
        }
        if (result.was_kept) continue;
        if (so_far.is_rough) so_far = (pace){0};
        so_far = (pace){so_far.micros + br_now_micros() - began, so_far.commits + 1, !commit->before};
    }
    return 0;
}

int walk_history(json_t *sum, replay *r, br_error *err) {
    clear_environment(r);
    spawn_catch_signals();
    int rc = history_list(r, err);
    if (rc == 0) rc = open_folder(r, err);
    if (rc == 0) rc = history_open_checkout(r, err);
    if (rc < 0) return rc;
    console_say("replaying %u %s in %s", r->commits.len - 1, r->commits.len == 2 ? "commit" : "commits", r->folder);
    return walk_commits(sum, r, err);
}

int walk_stage_miss(replay *r, const json_t *miss, br_error *err) {
    BR_EACH(commit, r->commits) {
        if (strcmp(commit->id, report_text(miss, "commit")) != 0) continue;
        if (json_object_get(miss, "mutant")) return killers_stage(r, commit, report_text(miss, "mutant"), err);
        int rc = stage_build(r, commit, err);
        return rc < 0 ? rc : stage_index(r, commit->before, r->settings->rules.fallback, err);
    }
    return br_fail(err, BR_EFAIL, "the miss is outside the range");
}

void walk_dispose(replay *r) {
    history_close(r);
    free(r->commits.items);
    br_arena_dispose(&r->arena);
}
