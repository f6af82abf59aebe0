#include "cli/br/replay/stage.h"

#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "cli/br/replay/history.h"
#include "cli/br/replay/snapshot.h"
#include "cli/br/run/launch.h"
#include "common/file.h"

#include <unistd.h>

static void add_globs(br_strs *lines, br_arena *arena, const char *key, const br_strs *globs) {
    BR_EACH(glob, *globs) BR_PUSH(*lines, br_str_of(br_arena_printf(arena, "%s = %s\n", key, glob->ptr)));
}

/* Sorted and without repeats, so that the same rules give the same text. */
static void put_lines(br_buf *text, br_strs *lines) {
    br_strs_sort(lines);
    BR_EACH(line, *lines)
        if (line == lines->items || !br_str_eq(line[-1], *line)) br_buf_str(text, *line);
    lines->len = 0;
}

const char *stage_settings_text(replay *r) {
    const idx_settings *rules = &r->settings->rules;
    br_buf text = {0};
    br_strs lines = {0};
    add_globs(&lines, &r->arena, "always", &rules->always);
    add_globs(&lines, &r->arena, "ignore", &rules->ignored);
    add_globs(&lines, &r->arena, "independent", &rules->independent);
    put_lines(&text, &lines);
    BR_EACH(input, rules->declared)
        BR_PUSH(lines, br_str_of(br_arena_printf(&r->arena, "[%s]\ninput = %s\n", input->tests, input->files)));
    put_lines(&text, &lines);
    const char *result = br_arena_str(&r->arena, br_buf_view(&text)).ptr;
    free(lines.items);
    br_buf_dispose(&text);
    return result;
}

int stage_sources(replay *r, const replay_commit *commit, br_error *err) {
    int rc = history_check_out(r, commit, err);
    if (rc == 0) rc = path_make_folder(r->working, PRIVATE_FOLDER, err);
    const char *text = stage_settings_text(r);
    /* The nearest file is the only one read. Where none is needed we add none, since a build may check for strays. */
    if (rc == 0 && (*text || path_find_upwards(&r->arena, r->working, r->checkout, PROJECT_SETTINGS)))
        rc = br_file_replace(replay_path(r, r->working, PROJECT_SETTINGS), br_str_of(text), err);
    return rc;
}

int stage_keep_build(replay *r, const replay_commit *commit, struct timespec since, br_error *err) {
    int rc = snapshot_save(r, replay_path(r, commit->built, "output"), r->checkout, since, err);
    return rc < 0 ? rc : stage_keep_tasks(r, commit, err);
}

/* The runner has only each task's last launch, outside the project, so a copy travels beside the task's spec. */
static int copy_launches(replay *r, bool is_keeping, br_error *err) {
    br_strs specs = project_specs(&r->arena, r->checkout);
    br_buf launch = {0};
    int rc = 0;
    for (uint32_t i = 0; rc == 0 && i < specs.len; i++, launch.len = 0) {
        const char *live = launch_path(&r->arena, specs.items[i].ptr);
        const char *kept = br_arena_printf(&r->arena, "%s.launch", specs.items[i].ptr), *to = is_keeping ? kept : live;
        unlink(to);
        if (br_file_read(&launch, is_keeping ? live : kept, NULL) < 0) continue;
        rc = path_make_folder(br_arena_str(&r->arena, br_str_before_last(br_str_of(to), '/')).ptr, PRIVATE_FOLDER, err);
        if (rc == 0) rc = br_file_replace(to, br_buf_view(&launch), err);
    }
    br_buf_dispose(&launch);
    free(specs.items);
    return rc;
}

int stage_keep_tasks(replay *r, const replay_commit *commit, br_error *err) {
    int rc = copy_launches(r, true, err);
    return rc < 0 ? rc
                  : snapshot_save(r, replay_path(r, commit->built, "tasks"),
                                  project_folder(&r->arena, r->checkout, PROJECT_LOCAL), (struct timespec){0}, err);
}

int stage_build(replay *r, const replay_commit *commit, br_error *err) {
    int rc = stage_sources(r, commit, err);
    if (rc == 0) rc = snapshot_restore(r, replay_path(r, commit->built, "output"), r->checkout, false, err);
    if (rc == 0) rc = project_create_folders(&r->arena, r->checkout, err);
    /* These come last, so that no source seems newer than the build. */
    if (rc == 0)
        rc = snapshot_restore(r, replay_path(r, commit->built, "tasks"),
                              project_folder(&r->arena, r->checkout, PROJECT_LOCAL), false, err);
    return rc < 0 ? rc : copy_launches(r, false, err);
}

static const char *index_snapshot(replay *r, const replay_commit *commit, idx_fallback lane) {
    return br_arena_printf(&r->arena, "%s/index-%s", commit->trial, REPLAY_LANE_NAMES[lane]);
}

int stage_keep_index(replay *r, const replay_commit *commit, idx_fallback lane, br_error *err) {
    return snapshot_save(r, index_snapshot(r, commit, lane), project_folder(&r->arena, r->checkout, PROJECT_INDEXES),
                         (struct timespec){0}, err);
}

int stage_index(replay *r, const replay_commit *commit, idx_fallback lane, br_error *err) {
    const char *folder = project_folder(&r->arena, r->checkout, PROJECT_INDEXES);
    path_remove_scratch(folder);
    int rc = project_create_folders(&r->arena, r->checkout, err);
    if (rc == 0 && commit && snapshot_restore(r, index_snapshot(r, commit, lane), folder, true, err) < 0) {
        br_error cause = *err;
        rc = br_fail(err, BR_EFAIL, "%s; delete %s/trials to go on", cause.message, r->folder);
    }
    return rc;
}
