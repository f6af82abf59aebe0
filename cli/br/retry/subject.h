/* A test or a container, as an order to a fork names it. */
#ifndef BR_SUBJECT_H
#define BR_SUBJECT_H

#include "cli/br/run/pool.h"
#include "cli/br/run/trace.h"

typedef struct {
    const char *framework;
    br_str key, id;
    br_str root;    /* the class that the framework is given to find it; empty if there is none */
    br_str address; /* all of it */
    br_str exact;   /* the execution that failed, or else all of it */
} subject;

/* `id` is pkg.Class#method or pkg.Class. */
subject subject_of_record(br_arena *arena, br_str key, br_str id);
subject subject_of_node(br_arena *arena, const run_trace *trace, uint32_t node);
subject subject_of_failure(br_arena *arena, const run_trace *trace, const trace_failure *failure);

typedef enum {
    AS_GIVEN, /* where the framework allows it */
    AS_BUILT, /* within a class, in the framework's own order */
} subject_order;

/* Adds it to the job, and gives the order that it is in. */
br_buf *subject_add(run_job *job, const subject *added, subject_order order);

#endif
