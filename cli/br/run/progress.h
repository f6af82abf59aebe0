/* What `br test` shows while it runs, and what its results add to the report. */
#ifndef BR_PROGRESS_H
#define BR_PROGRESS_H

#include "cli/br/run/events.h"

#include <jansson.h>

typedef struct {
    int failures_fd;
    bool redraws;
    uint32_t run, failed;
    uint64_t last_shown;
} run_progress;

run_progress progress_start(int failures_fd);
/* For run_pool's `on_result`. */
void progress_show(const run_result *result, void *progress);
void progress_end(const run_progress *progress);

/* Adds each result that the report has no row for, as after a fork's death or with no agent. */
void progress_complete_report(json_t *report, const run_results *results);

#endif
