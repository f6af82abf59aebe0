#include "cli/br/git.h"

#include "common/file.h"

#include <git2.h>

/* libgit2 is slow to start, so it is started only when first needed, and the repository stays open. */
static git_repository *repository_at(const char *root) {
    static git_repository *repository;
    static bool has_tried;
    if (!has_tried && git_libgit2_init() > 0 && git_repository_open(&repository, root) != 0) repository = NULL;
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
