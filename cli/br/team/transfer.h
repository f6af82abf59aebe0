/* Moves indexes between `.blastradius` and a store. docs/teams.md has the store's layout. */
#ifndef BR_TRANSFER_H
#define BR_TRANSFER_H

#include "cli/br/settings.h"

/* Both append a line for people to `said`, unless it is NULL. */
/* Fetches what was pushed for the first of `ancestors` that has anything, else the newest, as a snapshot. */
int transfer_pull(br_arena *arena, const br_settings *settings, const br_strs *ancestors, br_buf *said, br_error *err);
int transfer_push(br_arena *arena, const br_settings *settings, br_buf *said, br_error *err);

#endif
