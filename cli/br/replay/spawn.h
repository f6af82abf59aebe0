/* Runs `br` itself in the checkout, and reads the tests out of its reports. */
#ifndef BR_REPLAY_SPAWN_H
#define BR_REPLAY_SPAWN_H

#include "cli/br/replay/replay.h"

typedef struct {
    int status; /* as a shell gives it */
    bool timed_out;
    uint64_t micros;
    json_t *tests;    /* by key, those that ran, or that `select` would run: their `executions` and `outcome` */
    json_t *listed;   /* the same with the skipped ones */
    json_t *warnings; /* br's own, and why a task has no list of tests */
} spawn_result;

/* Comes before the others. From then on a signal that ends us says how to resume. */
void spawn_catch_signals(void);
/*
 * Each writes what it prints to the file `log`, and passes a signal that would end us to the child first.
 * `seconds` of 0 sets no limit.
 */
spawn_result spawn_select(replay *r, idx_fallback lane, const char *log);
/* `br test` with these arguments, which end in NULL; and for the tests that `named` holds, unless it is NULL. */
spawn_result spawn_runner(replay *r, const char *const *words, json_t *named, const char *log, uint32_t seconds);
/* Runs the user's build under `br`, so that a failed test does not keep later ones from running. */
spawn_result spawn_build(replay *r, idx_fallback lane, const char *log);
/* Whether it got as far as a verdict on its tests. */
bool spawn_gave_verdict(const spawn_result *result);
void spawn_dispose(spawn_result *result);

/* The keys of the tests with this outcome, as a new object. */
json_t *tests_with_outcome(json_t *tests, const char *outcome);
/* Each leaves in `tests` only those that `others` has, or lacks; and gives it back. */
json_t *tests_among(json_t *tests, const json_t *others);
json_t *tests_except(json_t *tests, const json_t *others);

#endif
