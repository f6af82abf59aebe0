/* The commits of a range, and the scratch checkout. The user's repository is only read. */
#ifndef BR_REPLAY_HISTORY_H
#define BR_REPLAY_HISTORY_H

#include "cli/br/replay/replay.h"

/* Lists the range's base and then its commits, along first parents. */
int history_list(replay *r, br_error *err);
/* Creates or opens the checkout. */
int history_open_checkout(replay *r, br_error *err);
/* Leaves the commit's files and nothing else. */
int history_check_out(replay *r, const replay_commit *commit, br_error *err);
void history_close(replay *r);

#endif
