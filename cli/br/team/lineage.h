/*
 * Where the working tree stands in git's history, and which snapshots lie near it. A build works that out once, while
 * its tool starts, and shares it with its tasks. Any other caller works it out when it first asks.
 */
#ifndef BR_LINEAGE_H
#define BR_LINEAGE_H

#include "cli/br/task.h"

#include <sys/types.h>

/* Starts a process that answers through files in `folder`, and notes that in the settings. Gives its id, or -1. */
pid_t lineage_share(br_settings *settings, const char *folder);
void lineage_stop(pid_t process);

/* Empty without git. */
br_str lineage_head(br_task *task);
bool lineage_is_clean(br_task *task);
/* Whether a commit is one of those from the merge base, which is left out, up to HEAD. */
bool lineage_is_own(br_task *task, br_str commit);
/* The task's index in the nearest snapshot that has one, after a pull if a store is set; or NULL. */
const char *lineage_base_index(br_task *task);
/* Whether the indexes are those that `--shard I/N@ID` names. If so, fills `graph` with the task's, if there is one. */
bool lineage_read_pinned(idx_graph *graph, br_task *task);

/* The snapshots to take indexes from, the nearest first. Free `items`. */
br_strs lineage_bases(br_arena *arena, const br_settings *settings);
/* A name for the indexes that a run would start from now. */
const char *lineage_index_id(br_arena *arena, const br_settings *settings);
/* Removes old snapshots, but neither HEAD's nor the nearest to the merge base. The caller holds project_lock. */
uint32_t lineage_prune(br_arena *arena, const br_settings *settings, uint32_t most);

#endif
