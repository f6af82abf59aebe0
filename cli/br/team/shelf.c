#include "cli/br/team/shelf.h"

#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "common/file.h"
#include "common/host.h"
#include "index/merge.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

const char *shelf_folder(br_arena *arena, const char *root, br_str commit) {
    const char *latest = project_folder(arena, root, PROJECT_INDEXES);
    return commit.len ? br_arena_printf(arena, "%s/%.*s", latest, BR_FMT(commit)) : latest;
}

bool shelf_is_commit(br_str name) {
    enum { DIGITS = 40 };
    size_t digits = 0;
    while (digits < name.len && isxdigit((uint8_t)name.ptr[digits])) digits++;
    return (digits == DIGITS && name.len == DIGITS) || br_str_is(name, SHELF_NO_COMMIT);
}

bool shelf_is_index_name(br_str name) {
    enum { LONGEST = 200 };
    for (size_t i = 0; i < name.len; i++)
        if (!isalnum((uint8_t)name.ptr[i]) && !(name.ptr[i] && strchr("._-%", name.ptr[i]))) return false;
    return name.len <= LONGEST && br_str_ends(name, SHELF_SUFFIX);
}

typedef struct {
    br_str commit;
    struct timespec written;
} snapshot;

static int newest_first(const void *left, const void *right) {
    const snapshot *a = left, *b = right;
    if (br_time_is_later(a->written, b->written)) return -1;
    return br_time_is_later(b->written, a->written) ? 1 : br_str_compare(a->commit, b->commit);
}

br_strs shelf_commits(br_arena *arena, const char *folder) {
    br_strs paths = path_list(arena, folder, "", "");
    BR_VEC(snapshot) found = {0};
    struct stat status;
    BR_EACH(path, paths)
        if (shelf_is_commit(br_str_after_last(*path, '/')) && lstat(path->ptr, &status) == 0 && S_ISDIR(status.st_mode))
            BR_PUSH(found, (snapshot){br_str_after_last(*path, '/'), status.st_mtim});
    if (found.len) qsort(found.items, found.len, sizeof *found.items, newest_first);
    paths.len = 0;
    BR_EACH(each, found) BR_PUSH(paths, each->commit);
    free(found.items);
    return paths;
}

br_strs shelf_indexes(br_arena *arena, const char *folder) {
    br_strs paths = path_list(arena, folder, "", SHELF_SUFFIX);
    uint32_t kept = 0;
    BR_EACH(path, paths)
        if (shelf_is_index_name(br_str_after_last(*path, '/'))) paths.items[kept++] = *path;
    paths.len = kept;
    return paths;
}

const char *shelf_open_snapshot(br_arena *arena, const char *root, br_str commit, br_error *err) {
    const char *folder = shelf_folder(arena, root, commit);
    struct stat status;
    /* A restored cache may hold a link here, which would lead our writes elsewhere. */
    if (lstat(folder, &status) == 0 && !S_ISDIR(status.st_mode)) unlink(folder);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        br_fail(err, BR_EFAIL, "cannot create %s: %s", folder, strerror(errno));
        return NULL;
    }
    utimensat(AT_FDCWD, folder, NULL, AT_SYMLINK_NOFOLLOW);
    return folder;
}

int shelf_read(br_buf *stored, const char *path, br_error *err) {
    struct stat status;
    stored->len = 0;
    if (lstat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > IDX_LARGEST_FILE))
        return br_fail(err, BR_EFAIL, "the file is not an index");
    return br_file_read(stored, path, err);
}

int shelf_load(idx_graph *graph, br_buf *stored, const char *path, br_error *err) {
    int rc = shelf_read(stored, path, err);
    return rc < 0 ? rc : idx_graph_decode(graph, br_buf_view(stored), err);
}

int shelf_write(const char *path, idx_graph *graph, br_error *err) {
    br_buf stored = {0};
    idx_graph_encode(&stored, graph);
    if (stored.failed) br_out_of_memory();
    int rc = br_file_replace(path, br_buf_view(&stored), err);
    br_buf_dispose(&stored);
    return rc;
}

int shelf_link(const char *from, const char *to, br_error *err) {
    if ((unlink(to) == 0 || errno == ENOENT) && link(from, to) == 0) return 0;
    br_buf stored = {0};
    int rc = shelf_read(&stored, from, err);
    if (rc == 0) rc = br_file_replace(to, br_buf_view(&stored), err);
    br_buf_dispose(&stored);
    return rc;
}

int shelf_merge(const char *path, br_str stored, bool only_failures, br_error *err) {
    br_buf present = {0};
    idx_graph graph = {0}, other = {0};
    bool is_present = shelf_read(&present, path, NULL) == 0;
    bool is_same = is_present && br_str_eq(br_buf_view(&present), stored);
    int rc = idx_graph_decode(&other, stored, err);
    if (rc < 0 || is_same) goto done;
    if (!is_present || idx_graph_decode(&graph, br_buf_view(&present), NULL) < 0) {
        if (!only_failures) rc = br_file_replace(path, stored, err);
    } else if (!br_str_eq(graph.task, other.task)) {
        rc = br_fail(err, BR_EFAIL, "the index is another task's");
    } else {
        bool is_joined = graph.code == other.code;
        if (only_failures)
            idx_graph_adopt_failures(&graph, &other, IDX_OVER_OLDER_RESULTS);
        else
            idx_graph_merge(&graph, &other);
        rc = shelf_write(path, &graph, err);
        if (rc == 0 && !is_joined) rc = SHELF_NEWER_KEPT;
    }
done:
    idx_graph_dispose(&graph);
    idx_graph_dispose(&other);
    br_buf_dispose(&present);
    return rc;
}

void shelf_forget(br_arena *arena, const char *root, br_str name) {
    br_strs commits = shelf_commits(arena, shelf_folder(arena, root, BR_S("")));
    BR_PUSH(commits, BR_S(""));
    BR_EACH(commit, commits)
        unlink(br_arena_printf(arena, "%s/%.*s", shelf_folder(arena, root, *commit), BR_FMT(name)));
    free(commits.items);
}

/* With the lock held nobody is writing, so these are from runs that were killed. */
static void remove_temporary_files(br_arena *arena, const char *folder) {
    br_strs paths = path_list(arena, folder, "", ".tmp");
    BR_EACH(path, paths) unlink(path->ptr);
    free(paths.items);
}

static bool lists(const br_strs *commits, br_str wanted) {
    BR_EACH(commit, *commits)
        if (br_str_eq(*commit, wanted)) return true;
    return false;
}

uint32_t shelf_prune(br_arena *arena, const char *root, uint32_t most, const br_strs *spared) {
    const char *latest = shelf_folder(arena, root, BR_S(""));
    br_strs commits = shelf_commits(arena, latest);
    uint32_t kept = 0, removed = 0;
    remove_temporary_files(arena, latest);
    BR_EACH(commit, commits) kept += lists(spared, *commit);
    BR_EACH(commit, commits) {
        const char *folder = shelf_folder(arena, root, *commit);
        if (lists(spared, *commit) || kept++ < most) {
            remove_temporary_files(arena, folder);
        } else {
            path_remove_scratch(folder);
            removed++;
        }
    }
    free(commits.items);
    return removed;
}
