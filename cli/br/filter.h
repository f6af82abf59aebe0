/* A selection as a filter for the build tool's own command line. Those match by name, so it may select more. */
#ifndef BR_FILTER_H
#define BR_FILTER_H

#include "cli/br/task.h"

typedef struct {
    br_map patterns; /* those in `list` */
    br_strs list;    /* "p.C" or "p.C#m" */
    bool is_everything;
} br_filter;

/* Adds what a task selects. */
void filter_add(br_filter *filter, const br_task *task);
void filter_add_class(br_filter *filter, const idx_program *program, br_str name);
/* Appends one line, or nothing if no test is selected. */
void filter_put(br_buf *out, const br_filter *filter, bool for_gradle);
void filter_dispose(br_filter *filter);

#endif
