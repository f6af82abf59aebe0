/* Looks at the checkout's tasks from the inside, for what reports do not say. */
#ifndef BR_REPLAY_SURVEY_H
#define BR_REPLAY_SURVEY_H

#include "cli/br/replay/replay.h"
#include "cli/br/task.h"

/* Visits each task of the last build with its classes loaded, one at a time. False unless all could be loaded. */
bool survey_tasks(replay *r, void (*visit)(br_task *task, void *context), void *context);
/* Adds `micros` from the index to each of `tests`. */
void survey_times(replay *r, json_t *tests);

/* Keeps which versions of classes and methods the checkout holds, as those of `commit`. */
int survey_keep_versions(replay *r, const replay_commit *commit, br_error *err);
int survey_load_versions(br_map *versions, replay *r, const replay_commit *commit, br_error *err);
bool survey_has_class(const br_map *versions, idx_program *program, uint32_t cls);
bool survey_has_method(const br_map *versions, idx_program *program, uint32_t method);

#endif
