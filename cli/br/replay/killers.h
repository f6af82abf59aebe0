/* A commit's mutants: which tests kill each, and whether each lane selects those. */
#ifndef BR_REPLAY_KILLERS_H
#define BR_REPLAY_KILLERS_H

#include "cli/br/replay/replay.h"

/* After pair_replay. Gives a tally, which lists as `unjudged` each mutant that the runner could not run. */
int killers_replay(json_t **tally, replay *r, const replay_commit *commit, br_error *err);
/* Leaves the checkout as selection saw it: the commit, its index, and the mutant of this name. */
int killers_stage(replay *r, const replay_commit *commit, const char *name, br_error *err);

#endif
