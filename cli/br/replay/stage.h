/* Puts a commit in the checkout: its files, the user's settings, its build's output and an index. */
#ifndef BR_REPLAY_STAGE_H
#define BR_REPLAY_STAGE_H

#include "cli/br/replay/replay.h"

/* The user's rules as a settings file, which stands in for each commit's own. It names no store. */
const char *stage_settings_text(replay *r);
/* The files and the settings alone. */
int stage_sources(replay *r, const replay_commit *commit, br_error *err);
/* After stage_sources at the time `since`, and a build. */
int stage_keep_build(replay *r, const replay_commit *commit, struct timespec since, br_error *err);
/* The part of that which br writes, and which another version of br may need anew. */
int stage_keep_tasks(replay *r, const replay_commit *commit, br_error *err);
/* The commit as its build left it, with no index. */
int stage_build(replay *r, const replay_commit *commit, br_error *err);
int stage_keep_index(replay *r, const replay_commit *commit, idx_fallback lane, br_error *err);
/* Replaces the index by the one that the lane had after `commit`, or by none if that is NULL. */
int stage_index(replay *r, const replay_commit *commit, idx_fallback lane, br_error *err);

#endif
