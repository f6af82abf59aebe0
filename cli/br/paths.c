#include "cli/br/paths.h"

#include "common/file.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

const char *path_real(br_arena *arena, br_str base, br_str path) {
    char *real = realpath(br_str_starts(path, "/") ? br_arena_str(arena, path).ptr
                                                   : br_arena_printf(arena, "%.*s/%.*s", BR_FMT(base), BR_FMT(path)),
                          NULL);
    br_buf plain = {0};
    br_path_resolve(&plain, base, real ? br_str_of(real) : path);
    const char *result = br_arena_str(arena, br_buf_view(&plain)).ptr;
    br_buf_dispose(&plain);
    free(real);
    return result;
}

const char *path_working(br_arena *arena) {
    return path_real(arena, BR_S("."), BR_S("."));
}

const char *path_temporary(br_arena *arena) {
    const char *chosen = getenv("TMPDIR");
    return path_real(arena, BR_S("."), br_str_of(chosen && access(chosen, W_OK) == 0 ? chosen : "/tmp"));
}

const char *path_cached(br_arena *arena, const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/') return br_arena_printf(arena, "%s/blastradius/%s", cache, name);
    return home && *home == '/' ? br_arena_printf(arena, "%s/.cache/blastradius/%s", home, name) : NULL;
}

const char *path_find_upwards(br_arena *arena, const char *start, const char *top, const char *name) {
    for (br_str folder = br_str_of(start); folder.len; folder = br_str_before_last(folder, '/')) {
        if (access(br_arena_printf(arena, "%.*s/%s", BR_FMT(folder), name), F_OK) == 0)
            return br_arena_str(arena, folder).ptr;
        if (top && br_str_is(folder, top)) break;
    }
    return NULL;
}

br_strs path_list(br_arena *arena, const char *folder, const char *prefix, const char *suffix) {
    br_strs paths = {0};
    DIR *listing = opendir(folder);
    if (!listing) return paths;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (br_str_starts(br_str_of(entry->d_name), prefix) && br_str_ends(br_str_of(entry->d_name), suffix))
            BR_PUSH(paths, br_str_of(br_arena_printf(arena, "%s/%s", folder, entry->d_name)));
    closedir(listing);
    br_strs_sort(&paths);
    return paths;
}

void path_walk(const char *folder, walk_step (*visit)(const char *path, const struct stat *status, void *context),
               void *context) {
    char *starts[] = {(char *)folder, NULL};
    FTS *tree = fts_open(starts, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree) return;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_D && entry->fts_info != FTS_F && entry->fts_info != FTS_SL) continue;
        if (br_str_is_any(br_str_of(entry->fts_name), BR_ANY(".git", ".blastradius")) ||
            visit(entry->fts_path, entry->fts_statp, context) == WALK_PAST)
            fts_set(tree, entry, FTS_SKIP);
    }
    fts_close(tree);
}

int path_make_folder(const char *path, mode_t mode, br_error *err) {
    if (mkdir(path, mode) == 0 || errno == EEXIST) return 0;
    int cause = errno;
    br_buf parent = {0};
    br_buf_str(&parent, br_str_before_last(br_str_of(path), '/'));
    int rc = cause == ENOENT && parent.len ? path_make_folder(br_buf_cstr(&parent), mode, err)
                                           : br_fail(err, BR_EFAIL, "cannot create %s: %s", path, strerror(cause));
    br_buf_dispose(&parent);
    if (rc == 0 && mkdir(path, mode) != 0 && errno != EEXIST)
        rc = br_fail(err, BR_EFAIL, "cannot create %s: %s", path, strerror(errno));
    return rc;
}

const char *path_make_scratch(br_arena *arena, const char *parent, const char *stem) {
    return mkdtemp(br_arena_printf(arena, "%s/%s-XXXXXX", parent, stem));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

void path_remove_scratch(const char *folder) {
    enum { OPEN_FOLDERS = 4 };
    if (folder) nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
