#include "cli/br/replay/history.h"

#include "cli/br/paths.h"
#include "common/file.h"

#include <git2.h>
#include <unistd.h>

static int fail(br_error *err, const char *what, const char *subject) {
    const git_error *cause = git_error_last();
    return br_fail(err, BR_EFAIL, "%s %s: %s", what, subject, cause ? cause->message : "git gave no reason");
}

static int open_source(git_repository **source, const replay *r, br_error *err) {
    return git_repository_open(source, r->settings->root) == 0
               ? 0
               : fail(err, "`br replay` needs a git repository at", r->settings->root);
}

static int find_commit(git_commit **out, git_repository *source, const char *name, br_error *err) {
    git_object *named = NULL;
    bool found = git_revparse_single(&named, source, *name ? name : "HEAD") == 0 &&
                 git_object_peel((git_object **)out, named, GIT_OBJECT_COMMIT) == 0;
    git_object_free(named);
    return found ? 0 : fail(err, "no commit is named", *name ? name : "HEAD");
}

static void add_commit(replay *r, git_commit *commit) {
    BR_PUSH(r->commits, (replay_commit){.id = br_arena_printf(&r->arena, "%s", git_oid_tostr_s(git_commit_id(commit))),
                                        .subject = br_arena_str(&r->arena, br_str_of(git_commit_summary(commit))).ptr});
}

/* Stops at the first commit that `from` holds. libgit2's own walk would fail at the end of a shallow clone. */
static void list_newest_first(replay *r, const git_commit *from, git_commit *commit) {
    git_repository *source = git_commit_owner(from);
    while (commit) {
        add_commit(r, commit);
        git_commit *parent = NULL;
        if (!git_oid_equal(git_commit_id(from), git_commit_id(commit)) &&
            git_graph_descendant_of(source, git_commit_id(from), git_commit_id(commit)) != 1)
            git_commit_parent(&parent, commit, 0);
        git_commit_free(commit);
        commit = parent;
    }
}

int history_list(replay *r, br_error *err) {
    const char *range = r->options.range, *dots = strstr(range, "..");
    if (dots && dots[2] == '.') return br_fail(err, BR_EFAIL, "a range has two dots, as in main~20..main");
    git_libgit2_init();
    git_repository *source = NULL;
    git_commit *from = NULL, *to = NULL;
    int rc = open_source(&source, r, err);
    const char *first = dots ? br_arena_str(&r->arena, (br_str){range, (size_t)(dots - range)}).ptr : range;
    if (rc == 0) rc = find_commit(&from, source, first, err);
    if (rc == 0) rc = find_commit(&to, source, dots ? dots + 2 : "", err);
    if (rc == 0) list_newest_first(r, from, to);
    git_commit_free(from);
    git_repository_free(source);
    for (uint32_t low = 0, high = r->commits.len; low + 1 < high; low++, high--) {
        replay_commit newer = r->commits.items[low];
        r->commits.items[low] = r->commits.items[high - 1];
        r->commits.items[high - 1] = newer;
    }
    if (rc == 0 && r->commits.len < 2)
        rc = br_fail(err, BR_EFAIL, "the range '%s' holds no commit; try one such as HEAD~20..HEAD", range);
    return rc;
}

static int copy_tag(const char *name, git_oid *target, void *checkout) {
    git_reference *copy = NULL;
    git_reference_create(&copy, checkout, name, target, true, NULL);
    git_reference_free(copy);
    return 0;
}

/* The checkout borrows the user's objects and has no remote, so a build has nowhere to push to. */
static int borrow_objects(replay *r, git_repository *source, br_error *err) {
    const char *theirs = git_repository_commondir(source), *ours = replay_path(r, r->checkout, ".git");
    int rc = br_file_replace(replay_path(r, ours, "objects/info/alternates"),
                             br_str_of(br_arena_printf(&r->arena, "%sobjects\n", theirs)), err);
    br_buf shallow = {0};
    unlink(replay_path(r, ours, "shallow"));
    if (rc == 0 && br_file_read(&shallow, replay_path(r, theirs, "shallow"), NULL) == 0)
        rc = br_file_replace(replay_path(r, ours, "shallow"), br_buf_view(&shallow), err);
    br_buf_dispose(&shallow);
    return rc;
}

int history_open_checkout(replay *r, br_error *err) {
    git_repository *source = NULL, *created = NULL;
    int rc = open_source(&source, r, err);
    /* It costs little to make anew, and a killed replay may have left git's locks behind. */
    path_remove_scratch(r->checkout);
    if (rc == 0 && git_repository_init(&created, r->checkout, false) != 0) rc = fail(err, "cannot create", r->checkout);
    git_repository_free(created);
    if (rc == 0) rc = borrow_objects(r, source, err);
    if (rc == 0 && git_repository_open(&r->repository, r->checkout) != 0) rc = fail(err, "cannot open", r->checkout);
    /* Some builds take their version from the nearest tag. */
    if (rc == 0) git_tag_foreach(source, copy_tag, r->repository);
    git_repository_free(source);
    return rc;
}

static void empty_checkout(replay *r) {
    br_strs entries = path_list(&r->arena, r->checkout, "", "");
    BR_EACH(entry, entries)
        if (!br_str_is_any(br_str_after_last(*entry, '/'), BR_ANY(".", "..", ".git"))) path_remove_scratch(entry->ptr);
    free(entries.items);
}

typedef struct {
    replay *r;
    git_repository *source;
    const char *folder;
} tree_copy;

static int copy_submodules(tree_copy *copy, const git_tree *tree);

static git_checkout_options forced_checkout(void) {
    git_checkout_options options;
    git_checkout_options_init(&options, GIT_CHECKOUT_OPTIONS_VERSION);
    options.checkout_strategy = GIT_CHECKOUT_FORCE;
    return options;
}

/* A submodule's files come from the user's copy of it. Without that copy its folder stays empty, as under git. */
static int copy_submodule(const char *parent, const git_tree_entry *entry, void *context) {
    if (git_tree_entry_type(entry) != GIT_OBJECT_COMMIT) return 0;
    const tree_copy *outer = context;
    const char *name = br_arena_printf(&outer->r->arena, "%s%s", parent, git_tree_entry_name(entry));
    tree_copy inner = {outer->r, NULL, replay_path(outer->r, outer->folder, name)};
    git_commit *commit = NULL;
    git_tree *tree = NULL;
    git_checkout_options options = forced_checkout();
    options.checkout_strategy |= GIT_CHECKOUT_DONT_UPDATE_INDEX | GIT_CHECKOUT_DONT_WRITE_INDEX;
    options.target_directory = inner.folder;
    int rc = 0;
    if (git_repository_open(&inner.source, replay_path(outer->r, git_repository_workdir(outer->source), name)) == 0 &&
        git_commit_lookup(&commit, inner.source, git_tree_entry_id(entry)) == 0 &&
        git_commit_tree(&tree, commit) == 0) {
        rc = git_checkout_tree(inner.source, (const git_object *)tree, &options);
        if (rc == 0) rc = copy_submodules(&inner, tree);
    }
    git_tree_free(tree);
    git_commit_free(commit);
    git_repository_free(inner.source);
    return rc;
}

static int copy_submodules(tree_copy *copy, const git_tree *tree) {
    return git_tree_entry_byname(tree, ".gitmodules") ? git_tree_walk(tree, GIT_TREEWALK_PRE, copy_submodule, copy) : 0;
}

int history_check_out(replay *r, const replay_commit *commit, br_error *err) {
    git_commit *found = NULL;
    git_tree *tree = NULL;
    git_checkout_options options = forced_checkout();
    tree_copy copy = {r, NULL, r->checkout};
    empty_checkout(r);
    int rc = find_commit(&found, r->repository, commit->id, err);
    if (rc == 0) rc = open_source(&copy.source, r, err);
    if (rc == 0 && (git_commit_tree(&tree, found) != 0 ||
                    git_checkout_tree(r->repository, (const git_object *)tree, &options) != 0 ||
                    git_repository_set_head_detached(r->repository, git_commit_id(found)) != 0 ||
                    copy_submodules(&copy, tree) != 0))
        rc = fail(err, "cannot check out", commit->id);
    git_repository_free(copy.source);
    git_tree_free(tree);
    git_commit_free(found);
    return rc;
}

void history_close(replay *r) {
    git_repository_free(r->repository);
    r->repository = NULL;
}
