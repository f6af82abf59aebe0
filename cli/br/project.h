/* The project's root, its `.blastradius` folder, and where `br`'s own files are. */
#ifndef BR_PROJECT_H
#define BR_PROJECT_H

#include "common/error.h"
#include "common/memory.h"

#define PROJECT_SETTINGS ".blastradius.conf"
/* In `.blastradius`. Only the first is meant to be shared: the second holds this machine's paths. */
#define PROJECT_INDEXES "index"
#define PROJECT_LOCAL "local"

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
