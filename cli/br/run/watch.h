/* `--watch`: waits for the project's class files to change. */
#ifndef BR_WATCH_H
#define BR_WATCH_H

#include "cli/br/task.h"

/* A zeroed one watches nothing. */
typedef struct {
    br_strs paths;
    uint64_t print; /* of their files' names, sizes and times, as they were when they were added */
    br_arena arena;
} run_watch;

void watch_add(run_watch *watch, const char *path);
void watch_add_classes(run_watch *watch, const br_task *task);
/* Returns once they have changed and then been left alone for a moment. */
void watch_wait(const run_watch *watch);
void watch_dispose(run_watch *watch);

#endif
