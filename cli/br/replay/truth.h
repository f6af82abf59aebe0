/* The ground truth of a commit: full runs of the user's own build, from a clean checkout and with no index to obey. */
#ifndef BR_REPLAY_TRUTH_H
#define BR_REPLAY_TRUTH_H

#include "cli/br/replay/replay.h"

/*
 * Stages the commit, building it unless its build is kept. `full` gets `tests`, each with its `micros`, the build's own
 * `micros`, and `warnings`. BR_EABSENT if it does not build or runs no test.
 */
int truth_stage(json_t **full, replay *r, const replay_commit *commit, br_error *err);
/* The tests of a second full run. It leaves the commit staged. */
int truth_confirm(json_t **tests, replay *r, const replay_commit *commit, br_error *err);

#endif
