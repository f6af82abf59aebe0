/* Paths and folders: resolving, finding, listing, making and removing them. */
#ifndef BR_PATHS_H
#define BR_PATHS_H

#include "common/error.h"
#include "common/memory.h"

#include <sys/stat.h>

/* A real path, or the normalised one if it does not exist. */
const char *path_real(br_arena *arena, br_str base, br_str path);
const char *path_working(br_arena *arena);
const char *path_temporary(br_arena *arena);
/* `name` in the user's cache folder for br, or NULL without a home. */
const char *path_cached(br_arena *arena, const char *name);
/* The nearest folder at or above `start`, and not above `top` (unless NULL), that holds `name`; or NULL. */
const char *path_find_upwards(br_arena *arena, const char *start, const char *top, const char *name);
/* The sorted paths of the entries of `folder` whose names have this prefix and suffix. */
br_strs path_list(br_arena *arena, const char *folder, const char *prefix, const char *suffix);

typedef enum { WALK_ON, WALK_PAST } walk_step;
/* Visits all below `folder` but `.git` and `.blastradius`, following no links. WALK_PAST leaves a folder out. */
void path_walk(const char *folder, walk_step (*visit)(const char *path, const struct stat *status, void *context),
               void *context);
enum { PRIVATE_FOLDER = 0700, ORDINARY_FOLDER = 0777 };
/* With its parents. It may exist already. */
int path_make_folder(const char *path, mode_t mode, br_error *err);
/* A new private folder, or NULL. */
const char *path_make_scratch(br_arena *arena, const char *parent, const char *stem);
void path_remove_scratch(const char *folder);

#endif
