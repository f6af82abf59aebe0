/* The source files behind a task's classes. */
#ifndef BR_SOURCES_H
#define BR_SOURCES_H

#include "cli/br/task.h"

/* Appends " (src/main/java/p/C.java:12)" for a change in code, if its source can be found. */
void sources_put_location(br_buf *out, br_task *task, const idx_node *change);
/*
 * Adds to `task->question.uncompiled` what was edited after both `since` and its own build output. Gives the first
 * file that is newer than the build, whether or not a class is known for it; or NULL.
 */
const char *sources_find_uncompiled(br_task *task, struct timespec since);

#endif
