/* Copies of folders. A snapshot is a list of files, whose contents are stored once for all snapshots. */
#ifndef BR_REPLAY_SNAPSHOT_H
#define BR_REPLAY_SNAPSHOT_H

#include "cli/br/replay/replay.h"

#include <time.h>

/* Writes a snapshot of what has changed in `folder` from `since` on, to the file `list`. */
int snapshot_save(replay *r, const char *list, const char *folder, struct timespec since, br_error *err);
/* Adds its files to `folder`. Unless it `keeps_times`, they are as new as if they had just been built. */
int snapshot_restore(replay *r, const char *list, const char *folder, bool keeps_times, br_error *err);

#endif
