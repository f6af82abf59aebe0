#include "cli/br/team/join.h"

#include "cli/br/console.h"
#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/shelf.h"
#include "common/file.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    br_arena *arena;
    const char *root;
    uint32_t joined, outdated;
    bool has_failed;
} joining;

static const char *find_indexes(br_arena *arena, br_str folder) {
    static const char *const PLACES[] = {"/.blastradius/" PROJECT_INDEXES, "/" PROJECT_INDEXES, ""};
    for (size_t i = 0; i < BR_COUNT(PLACES); i++) {
        const char *path = br_arena_printf(arena, "%.*s%s", BR_FMT(folder), PLACES[i]);
        if (idx_path_is_folder(br_str_of(path))) return path;
    }
    return NULL;
}

static uint32_t join_indexes(joining *j, const char *from, br_str commit) {
    br_strs paths = shelf_indexes(j->arena, from);
    br_buf stored = {0};
    br_error err;
    const char *to = shelf_folder(j->arena, j->root, commit);
    if (commit.len && paths.len) shelf_open_snapshot(j->arena, j->root, commit, NULL);
    BR_EACH(path, paths) {
        const char *target = br_arena_printf(j->arena, "%s/%s", to, br_str_after_last(*path, '/').ptr);
        int rc = shelf_read(&stored, path->ptr, &err);
        if (rc == 0) rc = shelf_merge(target, br_buf_view(&stored), false, &err);
        if (rc < 0) console_say("%s: %s", path->ptr, err.message);
        j->has_failed |= rc < 0;
        j->joined += rc >= 0 && !commit.len;
        j->outdated += rc == SHELF_NEWER_KEPT && !commit.len;
    }
    br_buf_dispose(&stored);
    free(paths.items);
    return paths.len;
}

/* So that `br select` works here. They are dated 1970, since we cannot tell which sources they have seen compiled. */
static void copy_missing_specs(const joining *j, const char *indexes) {
    br_strs paths =
        path_list(j->arena, br_arena_printf(j->arena, "%s/../" PROJECT_LOCAL, indexes), "", PROJECT_SPEC_SUFFIX);
    br_buf spec = {0};
    BR_EACH(path, paths) {
        const char *to = br_arena_printf(j->arena, "%s/%s", project_folder(j->arena, j->root, PROJECT_LOCAL),
                                         br_str_after_last(*path, '/').ptr);
        if (access(to, F_OK) != 0 && shelf_read(&spec, path->ptr, NULL) == 0 &&
            br_file_replace(to, br_buf_view(&spec), NULL) == 0)
            utimensat(AT_FDCWD, to, (const struct timespec[2]){{0}}, AT_SYMLINK_NOFOLLOW);
    }
    br_buf_dispose(&spec);
    free(paths.items);
}

static void join_folder(joining *j, const char *indexes) {
    br_strs commits = shelf_commits(j->arena, indexes);
    uint32_t found = 0;
    for (uint32_t i = commits.len; i--;) /* the oldest first, so that the newest stays so */
        found += join_indexes(j, br_arena_printf(j->arena, "%s/%s", indexes, commits.items[i].ptr), commits.items[i]);
    found += join_indexes(j, indexes, BR_S(""));
    if (found) copy_missing_specs(j, indexes);
    if (!found) console_say("%s holds no index", indexes);
    free(commits.items);
}

int join_folders(br_settings *settings, const br_strs *folders) {
    joining j = {.arena = &settings->arena, .root = settings->root};
    if (!folders->len) return console_refuse("name the folders to merge, as in `br index merge shard-*/.blastradius`");
    BR_EACH(folder, *folders)
        if (!find_indexes(j.arena, *folder)) return console_refuse("%s is not a folder", folder->ptr);
    br_error err;
    if (project_create_folders(j.arena, j.root, &err) < 0) return console_refuse("%s", err.message);
    int lock = project_lock(j.arena, j.root);
    BR_EACH(folder, *folders) join_folder(&j, find_indexes(j.arena, *folder));
    lineage_prune(j.arena, settings, SHELF_USUAL_SNAPSHOTS);
    close(lock);
    console_say("merged %u %s", j.joined, j.joined == 1 ? "index" : "indexes");
    if (j.outdated)
        console_say("%u of them met an index of other code, where the newer one stays, with the failures of both",
                    j.outdated);
    return j.has_failed ? EXIT_FAILURE : BR_EXIT_OK;
}
