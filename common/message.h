/* The messages of docs/glue.md: `key=value` fields that each end in a NUL, then an empty one. Safe for the agent. */
#ifndef BR_MESSAGE_H
#define BR_MESSAGE_H

#include "common/buf.h"

void br_message_add(br_buf *message, const char *key, br_str value);
/* Ends the message, writes it and empties it. */
bool br_message_send(int fd, br_buf *message);
/*
 * Replaces `message` with the next one. The other side sends one at a time. False if the input ends first, if `cancel`
 * (unless -1) becomes readable first, or after `timeout_ms` (unless -1) of silence.
 */
bool br_message_receive(br_buf *message, int fd, int cancel, int timeout_ms);
/* Takes fields off the front of `rest` up to the next one with this key. Its value is followed by a NUL. */
bool br_message_next(br_str *value, br_str *rest, const char *key);
/* The first value of a key, or "". */
br_str br_message_get(br_str message, const char *key);
bool br_message_has(br_str message, const char *key, br_str value);
/* Appends every field of `from` that has this key. */
void br_message_copy(br_buf *message, br_str from, const char *key);

#endif
