/* Turns what one fork says into results, and keeps track of what it is inside. docs/runner.md has the messages. */
#ifndef BR_EVENTS_H
#define BR_EVENTS_H

#include "common/memory.h"
#include "index/journal.h"

/* One execution of a test, or a container that did not pass. Every text is followed by a NUL. */
typedef struct {
    br_str address, class_name, method, label;
    br_str type, message, trace, output; /* of a failure */
    idx_outcome outcome;
    bool is_test, is_watched, is_assertion, ended_jvm;
    uint64_t micros;
    uint64_t output_from, output_to;
} run_result;

typedef BR_VEC(run_result) run_results;

typedef struct {
    br_buf unread;
    size_t taken;
    BR_VEC(br_buf) open; /* the `started` messages of what has not ended, oldest first */
    br_buf done;         /* an `except` field for each thing that a second try must leave out */
    br_buf fatal;        /* its last words */
    uint64_t output_end; /* at the last event */
} fork_events;

typedef enum { EVENT_NONE, EVENT_READY, EVENT_RESULT, EVENT_OTHER } fork_event;

/* Takes the next whole message off `events->unread`. */
fork_event events_next(fork_events *events, run_result *result, br_arena *arena);
/*
 * After the fork's death: gives a failure for each running test in turn, or else one for the innermost container, or
 * else none.
 */
bool events_blame(fork_events *events, run_result *result, br_arena *arena);
void events_dispose(fork_events *events);
/* Appends pkg.Class#method, or pkg.Class. */
void result_put_id(br_buf *out, const run_result *result);

#endif
