/* One commit against the one before it: what each lane runs, and which new failures that leaves out. */
#ifndef BR_REPLAY_PAIR_H
#define BR_REPLAY_PAIR_H

#include "cli/br/replay/replay.h"

/* Gives a tally, and keeps each lane's index. The first commit only records. BR_EABSENT if it cannot be judged. */
int pair_replay(json_t **tally, replay *r, const replay_commit *commit, br_error *err);

#endif
