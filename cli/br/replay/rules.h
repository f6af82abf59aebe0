/* Which rule selects each test, and what a class-level rule would select from the same index. */
#ifndef BR_REPLAY_RULES_H
#define BR_REPLAY_RULES_H

#include "cli/br/replay/replay.h"

typedef struct {
    json_t *causes; /* by the key of each recorded test: null if it is skipped, else `rule`, `input` and `reason` */
    json_t *class_level; /* those of `full` that the class-level rule runs */
} rules_verdicts;

/* For the checkout and its index, which was recorded at the commit `recorded`. `full` has the tests that exist now. */
int rules_judge(rules_verdicts *out, replay *r, const replay_commit *recorded, json_t *full, br_error *err);
/* Adds the cost of each test that `ran` to its rule's and its input's part of the tally. */
void rules_tally(json_t *tally, const rules_verdicts *verdicts, json_t *ran, const json_t *full);
void rules_dispose(rules_verdicts *verdicts);

#endif
