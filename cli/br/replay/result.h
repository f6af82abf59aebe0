/* The result of a replay is the JSON object of docs/replay.md. Text is rendered from that. */
#ifndef BR_REPLAY_RESULT_H
#define BR_REPLAY_RESULT_H

#include "cli/br/replay/replay.h"

/* From the sum of the tallies. */
json_t *result_new(replay *r, json_t *sum);
void result_put_text(br_buf *out, json_t *result);

#endif
