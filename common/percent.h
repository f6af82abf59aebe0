/* Percent-encoding, as in URLs. It makes any path safe in a JVM option or as a file's name. */
#ifndef BR_PERCENT_H
#define BR_PERCENT_H

#include "common/buf.h"

/* Leaves letters, digits and the characters in `plain` as they are. */
void br_percent_encode(br_buf *out, br_str text, const char *plain);
void br_percent_decode(br_buf *out, br_str text);

#endif
