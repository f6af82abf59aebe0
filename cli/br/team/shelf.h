/*
 * The indexes in `.blastradius/index`. Each task's latest lies there, and a folder named after a commit holds those
 * that were recorded on it with a clean tree: a snapshot. Whoever writes holds project_lock.
 */
#ifndef BR_SHELF_H
#define BR_SHELF_H

#include "index/graph.h"

#define SHELF_SUFFIX ".index"
/* Stands for the commit of indexes that were pushed without one. */
#define SHELF_NO_COMMIT "uncommitted"
enum { SHELF_USUAL_SNAPSHOTS = 8 };

/* A snapshot's folder, or with an empty commit that of the latest indexes. */
const char *shelf_folder(br_arena *arena, const char *root, br_str commit);
bool shelf_is_commit(br_str name);
/* Whether it can be an index's name, and so leads out of no folder. */
bool shelf_is_index_name(br_str name);
/* The snapshots below a folder of latest indexes, the last written first. Free `items`. */
br_strs shelf_commits(br_arena *arena, const char *folder);
/* The paths of a folder's indexes. Free `items`. */
br_strs shelf_indexes(br_arena *arena, const char *folder);
/* Makes sure of a snapshot's folder, and counts it as just written. NULL on failure. */
const char *shelf_open_snapshot(br_arena *arena, const char *root, br_str commit, br_error *err);

/* Replaces `stored` with a file that must be a plain one of a size that an index can have. */
int shelf_read(br_buf *stored, const char *path, br_error *err);
/* Reads and decodes an index. `graph` starts zeroed, and `stored` gets the file. */
int shelf_load(idx_graph *graph, br_buf *stored, const char *path, br_error *err);
int shelf_write(const char *path, idx_graph *graph, br_error *err);
/* Gives the file at `from` a second name. */
int shelf_link(const char *from, const char *to, br_error *err);
typedef enum { SHELF_JOINED, SHELF_NEWER_KEPT } shelf_outcome;
/* Merges a stored index, or only its failures, into the one at `path`. Gives a shelf_outcome or an error. */
int shelf_merge(const char *path, br_str stored, bool only_failures, br_error *err);
/* Removes every copy of one task's index. */
void shelf_forget(br_arena *arena, const char *root, br_str name);
/* Keeps the `spared` snapshots and the newest others, `most` in all. Gives the number removed. */
uint32_t shelf_prune(br_arena *arena, const char *root, uint32_t most, const br_strs *spared);

#endif
