/* A tally is a JSON object of counts and lists. Each step of a replay gives one, and the report is their sum. */
#ifndef BR_REPLAY_TALLY_H
#define BR_REPLAY_TALLY_H

#include "cli/br/replay/replay.h"

/* The object under `key`, added if there is none. */
json_t *tally_part(json_t *tally, const char *key);
/* Appends an entry about `commit` to a list, and gives it for more keys. */
json_t *tally_list(json_t *tally, const char *list, const replay_commit *commit);
/* The same with the ids of `tests`. With no tests, does nothing and gives NULL. */
json_t *tally_list_tests(json_t *tally, const char *list, const replay_commit *commit, json_t *tests);
/* Counts in `selected` and `selected_us` each of `tests`, at its cost in `full`. */
void tally_cost(json_t *tally, json_t *tests, const json_t *full);
/* Adds numbers, joins lists, and keeps the first of any other value. Releases `more`. */
void tally_add(json_t *sum, json_t *more);

/* Any JSON that a step keeps. NULL if the file is absent or damaged. */
json_t *tally_load(const char *path);
int tally_save(const char *path, const json_t *json, br_error *err);

#endif
