/* A whole replay: its folder, and its commits in order. */
#ifndef BR_REPLAY_WALK_H
#define BR_REPLAY_WALK_H

#include "cli/br/replay/replay.h"

/* `r` starts with its options and settings. Adds each step's tally to `sum`, and shows progress on stderr. */
int walk_history(json_t *sum, replay *r, br_error *err);
/* Leaves the checkout as selection saw it at one of the tally's misses. */
int walk_stage_miss(replay *r, const json_t *miss, br_error *err);
void walk_dispose(replay *r);

#endif
