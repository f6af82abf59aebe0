/* The project's root and its `.blastradius` folder. */
#ifndef BR_PROJECT_H
#define BR_PROJECT_H

#include "common/error.h"
#include "common/memory.h"

#define PROJECT_SETTINGS ".blastradius.conf"
/* In `.blastradius`. Only the first is meant to be shared: the second holds this machine's paths. */
#define PROJECT_INDEXES "index"
#define PROJECT_LOCAL "local"
/* Of the file in PROJECT_LOCAL that holds a task's spec. */
#define PROJECT_SPEC_SUFFIX ".task"

/* git's root; without git, the nearest folder where `br` is set up; else the working folder. */
const char *project_root(br_arena *arena, const char *working);
const char *project_folder(br_arena *arena, const char *root, const char *part);
/* The path of each task's last spec, sorted. Free `items`. */
br_strs project_specs(br_arena *arena, const char *root);
int project_create_folders(br_arena *arena, const char *root, br_error *err);
/* Waits for the one lock on the project's indexes. Closing the result releases it. */
int project_lock(br_arena *arena, const char *root);

#endif
