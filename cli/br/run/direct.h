/* Runs one task's tests with no build tool. */
#ifndef BR_DIRECT_H
#define BR_DIRECT_H

#include "cli/br/run/watch.h"

#include <jansson.h>

/* What all the tasks of one `br test` share. */
typedef struct {
    const br_settings *settings;
    br_strs globs;
    bool *matched;      /* by glob */
    br_strs properties; /* name=value, from the command line */
    int failures_fd;

    json_t *reports;
    run_watch watch;
    bool has_failure, has_trouble;
    int interruption; /* a signal */
} direct_run;

/* Says what goes wrong. */
void direct_run_task(direct_run *run, const char *spec_path);

#endif
