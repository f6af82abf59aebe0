#include "cli/br/git.h"

#include "common/file.h"
#include "common/map.h"

#include <git2.h>

/* libgit2 is slow to start, so it is started only when first needed, and the repository stays open. */
static git_repository *repository_at(const char *root) {
    static git_repository *repository;
    static bool has_tried;
    /* Sparse and partial checkouts declare these, and neither changes what we read. */
    static const char *const EXTENSIONS[] = {"worktreeconfig", "partialclone"};
    if (!has_tried && git_libgit2_init() > 0) {
        git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, EXTENSIONS, BR_COUNT(EXTENSIONS));
        if (git_repository_open(&repository, root) != 0) repository = NULL;
    }
    has_tried = true;
    return repository;
}

static git_diff_options default_diff_options(void) {
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    return options;
}

br_str repository_head(br_arena *arena, const char *root) {
    git_oid head;
    git_repository *repository = repository_at(root);
    if (!repository || git_reference_name_to_id(&head, repository, "HEAD") != 0) return BR_S("");
    return br_arena_str(arena, br_str_of(git_oid_tostr_s(&head)));
}

static int find_change(const char *path, unsigned status, void *context) {
    (void)context;
    return status != GIT_STATUS_WT_NEW || br_str_starts(br_str_of(path), "src/") || strstr(path, "/src/");
}

bool repository_is_clean(const char *root) {
    git_repository *repository = repository_at(root);
    git_status_options options;
    git_status_options_init(&options, GIT_STATUS_OPTIONS_VERSION);
    options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS;
    return repository && git_status_foreach_ext(repository, &options, find_change, NULL) == 0;
}

static bool resolve(git_oid *id, git_repository *repository, const char *name) {
    git_object *object = NULL, *commit = NULL;
    bool found =
        git_revparse_single(&object, repository, name) == 0 && git_object_peel(&commit, object, GIT_OBJECT_COMMIT) == 0;
    if (found) *id = *git_object_id(commit);
    git_object_free(commit);
    git_object_free(object);
    return found;
}

static bool resolve_base(git_oid *id, git_repository *repository, br_arena *arena, const char *base) {
    static const char *const DEFAULTS[] = {"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/heads/main",
                                           "refs/remotes/origin/master", "refs/heads/master"};
    /* CI checks out one branch, and knows the others only as the remote's. */
    if (base)
        return resolve(id, repository, base) || resolve(id, repository, br_arena_printf(arena, "origin/%s", base));
    for (size_t i = 0; i < BR_COUNT(DEFAULTS); i++)
        if (resolve(id, repository, DEFAULTS[i])) return true;
    return false;
}

/*
 * Breadth first. With `end`, only along first parents and up to there, or none if those pass it by. libgit2's own walk
 * fails in a shallow clone, whose oldest commits still name their parents.
 */
static br_strs walk_back(br_arena *arena, git_repository *repository, git_oid start, const git_oid *end) {
    enum { MOST_COMMITS = 1000 };
    git_oid *queue = br_alloc(MOST_COMMITS, sizeof *queue);
    br_strs commits = {br_arena_alloc(arena, MOST_COMMITS, sizeof(br_str)), 0, MOST_COMMITS};
    br_map seen = {0};
    queue[0] = start;
    for (uint32_t count = 1; commits.len < count && !(end && git_oid_equal(&queue[commits.len], end)); commits.len++) {
        git_commit *commit = NULL;
        commits.items[commits.len] = br_arena_str(arena, br_str_of(git_oid_tostr_s(&queue[commits.len])));
        if (git_commit_lookup(&commit, repository, &queue[commits.len]) != 0) continue;
        for (unsigned i = 0; i < git_commit_parentcount(commit) && count < MOST_COMMITS && !(end && i); i++) {
            if (br_map_add(&seen, BR_KEY(*git_commit_parent_id(commit, i))))
                queue[count++] = *git_commit_parent_id(commit, i);
        }
        git_commit_free(commit);
    }
    if (end && (commits.len == MOST_COMMITS || !git_oid_equal(&queue[commits.len], end))) commits.len = 0;
    br_map_dispose(&seen);
    free(queue);
    return commits;
}

/* libgit2 finds no merge base once it meets a missing commit. */
static bool find_fork(git_oid *fork, br_arena *arena, git_repository *repository, git_oid head, git_oid base) {
    if (git_merge_base(fork, repository, &head, &base) == 0) return true;
    br_strs ours = walk_back(arena, repository, head, NULL), theirs = walk_back(arena, repository, base, NULL);
    BR_EACH(commit, ours)
        BR_EACH(other, theirs)
            if (br_str_eq(*commit, *other)) return git_oid_fromstr(fork, commit->ptr) == 0;
    return false;
}

repository_line repository_trace(br_arena *arena, const char *root, const char *base) {
    repository_line line = {0};
    git_repository *repository = repository_at(root);
    git_oid head, target, fork;
    if (!repository || git_reference_name_to_id(&head, repository, "HEAD") != 0) return line;
    line.has_base = resolve_base(&target, repository, arena, base);
    if (!line.has_base || !find_fork(&fork, arena, repository, head, target)) fork = head;
    line.shared = walk_back(arena, repository, fork, NULL);
    line.own = walk_back(arena, repository, head, &fork);
    return line;
}

typedef struct {
    void (*visit)(const char *name, br_str id, bool is_dirty, void *context);
    void *context;
} file_visitor;

static bool visit_repository(git_repository *repository, const char *prefix, const file_visitor *visitor);

/* A submodule, or a repository that merely lies inside this one. */
static void visit_inner(git_repository *outer, const char *prefix, const char *path, const file_visitor *visitor) {
    br_arena arena = {0};
    git_repository *inner = NULL;
    if (git_repository_open(&inner, br_arena_printf(&arena, "%s%s", git_repository_workdir(outer), path)) == 0)
        visit_repository(inner,
                         br_arena_printf(&arena, "%s%s%s", prefix, path, br_str_ends(br_str_of(path), "/") ? "" : "/"),
                         visitor);
    git_repository_free(inner);
    br_arena_dispose(&arena);
}

static bool visit_repository(git_repository *repository, const char *prefix, const file_visitor *visitor) {
    git_diff_options options = default_diff_options();
    options.flags = GIT_DIFF_INCLUDE_UNMODIFIED | GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS;
    git_diff *diff = NULL;
    if (git_diff_index_to_workdir(&diff, repository, NULL, &options) != 0) return false;
    br_buf name = {0};
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        const char *path = delta->new_file.path;
        git_oid id = delta->old_file.id;
        bool is_dirty = delta->status != GIT_DELTA_UNMODIFIED;
        if (delta->status == GIT_DELTA_DELETED) continue;
        if (delta->new_file.mode == GIT_FILEMODE_COMMIT || delta->new_file.mode == GIT_FILEMODE_TREE) {
            visit_inner(repository, prefix, path, visitor);
            continue;
        }
        if (is_dirty && git_repository_hashfile(&id, repository, path, GIT_OBJECT_BLOB, NULL) != 0) id = (git_oid){0};
        name.len = 0;
        br_buf_printf(&name, "%s%s", prefix, path);
        visitor->visit(br_buf_cstr(&name), (br_str){(const char *)id.id, sizeof id.id}, is_dirty, visitor->context);
    }
    br_buf_dispose(&name);
    git_diff_free(diff);
    return true;
}

bool repository_files(const char *root, void (*visit)(const char *name, br_str id, bool is_dirty, void *context),
                      void *context) {
    git_repository *repository = repository_at(root);
    return repository && visit_repository(repository, "", &(file_visitor){visit, context});
}

typedef struct {
    uint32_t first, last, found;
} line_search;

static int look_at_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *context) {
    (void)delta;
    line_search *search = context;
    uint32_t start = (uint32_t)hunk->new_start, end = start + (uint32_t)hunk->new_lines;
    if (!search->found && start <= search->last && end >= search->first + (hunk->new_lines > 0))
        search->found = start > search->first ? start : search->first;
    return 0;
}

uint32_t repository_changed_line(const char *root, br_str commit, const char *name, uint32_t first, uint32_t last) {
    git_repository *repository = commit.len ? repository_at(root) : NULL;
    git_object *old = NULL;
    br_arena arena = {0};
    br_buf now = {0};
    line_search search = {first, last, 0};
    git_diff_options options = default_diff_options();
    options.context_lines = 0;
    options.flags = GIT_DIFF_IGNORE_WHITESPACE_EOL;
    if (repository &&
        git_revparse_single(&old, repository, br_arena_printf(&arena, "%.*s:%s", BR_FMT(commit), name)) == 0 &&
        git_object_type(old) == GIT_OBJECT_BLOB &&
        br_file_read(&now, br_arena_printf(&arena, "%s/%s", root, name), NULL) == 0)
        git_diff_blob_to_buffer((git_blob *)old, name, now.data, now.len, name, &options, NULL, NULL, look_at_hunk,
                                NULL, &search);
    git_object_free(old);
    br_buf_dispose(&now);
    br_arena_dispose(&arena);
    return search.found;
}
