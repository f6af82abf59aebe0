/* What we ask of git, through libgit2. Without a repository each answer is empty. */
#ifndef BR_GIT_H
#define BR_GIT_H

#include "common/memory.h"

br_str repository_head(br_arena *arena, const char *root);
/* Whether the tree is as HEAD has it. An untracked file counts only below a folder named `src`. */
bool repository_is_clean(const char *root);

/* Commits, the nearest first, as far back as we look and as a shallow clone can name them. They live in the arena. */
typedef struct {
    br_strs own;    /* from HEAD to just after the merge base */
    br_strs shared; /* from the merge base back; from HEAD if none can be found */
    bool has_base;
} repository_line;
/* With no `base`, takes the remote's default branch, then main, then master. */
repository_line repository_trace(br_arena *arena, const char *root, const char *base);
/*
 * Visits each file that git does not ignore, by its path from the root, with its blob's id. `is_dirty` marks those
 * that differ from git's index. False if there is no repository.
 */
bool repository_files(const char *root, void (*visit)(const char *name, br_str id, bool is_dirty, void *context),
                      void *context);
/* The first line from `first` to `last` of a file that differs from that commit's version of it, or 0. */
uint32_t repository_changed_line(const char *root, br_str commit, const char *name, uint32_t first, uint32_t last);

#endif
