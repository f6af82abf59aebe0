/* One test JVM of the runner's. It reads orders from, and writes events to, pipes that only it inherits. */
#ifndef BR_FORK_H
#define BR_FORK_H

#include "common/buf.h"
#include "common/error.h"
#include "common/memory.h"

#include <sys/types.h>

typedef struct {
    br_str launch;
    const char *folder; /* private, for the output */
    const char *agent;  /* the option, or NULL */
} fork_recipe;

typedef struct {
    pid_t pid; /* 0 if there is none. It leads a process group of its own */
    int orders, events;
    int output; /* the file behind its stdout and stderr */
} run_fork;

/* `number` counts from 1, and differs among forks that run at once. `micros` is how long its tests should take. */
int fork_start(run_fork *started, const fork_recipe *recipe, uint32_t number, uint64_t micros, br_error *err);
bool fork_has_exited(const run_fork *running);
uint64_t fork_output_size(const run_fork *running);
/* What it wrote between two sizes, or the end of that. */
br_str fork_read_output(br_arena *arena, const run_fork *running, uint64_t from, uint64_t to);
/* Ends it and all that it started, and gives its wait status. Its output stays readable until fork_dispose. */
int fork_end(run_fork *running);
void fork_dispose(run_fork *ended);

#endif
