/*
 * Splits a task's classes among shards. Shards cannot talk to each other, so the split rests only on what they are sure
 * to share: the class files, and an index that `--shard I/N@ID` vouches for.
 */
#ifndef BR_SHARD_H
#define BR_SHARD_H

#include "cli/br/task.h"

/* Fills `task->split`, and tells the task's question of it. Does nothing without `--shard`. */
void shard_split(br_task *task);
/* Whether another shard has this class, or the test with this key. */
bool shard_leaves_class(const br_task *task, br_str class_name);
bool shard_leaves_test(const br_task *task, br_str key);
/* Adds to `classes` the outermost class of each test that the selection borrows from another shard. */
void shard_find_borrowed(br_map *classes, const br_task *task);
/* Whether the class is this shard's, or one of those. */
bool shard_needs_class(const br_task *task, const br_map *borrowed, br_str class_name);

#endif
