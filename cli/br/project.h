/* The project's root, its `.blastradius` folder, and where `br`'s own files are. */
#ifndef BR_PROJECT_H
#define BR_PROJECT_H

#include "common/buf.h"
#include "common/error.h"
#include "common/memory.h"

#include <sys/stat.h>

#define PROJECT_SETTINGS ".blastradius.conf"
/* In `.blastradius`. Only the first is meant to be shared: the second holds this machine's paths. */
#define PROJECT_INDEXES "index"
#define PROJECT_LOCAL "local"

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

/* git's root; without git, the nearest folder where `br` is set up; else the working folder. */
const char *project_root(br_arena *arena, const char *working);
const char *project_folder(br_arena *arena, const char *root, const char *part);
int project_create_folders(br_arena *arena, const char *root, br_error *err);
/* Waits for the one lock on the project's indexes. Closing the result releases it. */
int project_lock(br_arena *arena, const char *root);

const char *installed_program(br_arena *arena);
const char *installed_library(br_arena *arena, const char *name);
/* The -agentpath option, with one option of the agent's own. */
const char *agent_option(br_arena *arena, const char *key, const char *path);

#endif
