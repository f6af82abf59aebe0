/*
 * A store's object. It holds each task's index, as a counted file name and counted contents. Its own name is
 * "br1-AGE-COMMIT-green|red-DIGEST", where AGE counts down, so that a listing starts with the newest.
 */
#ifndef BR_BUNDLE_H
#define BR_BUNDLE_H

#include "common/buf.h"
#include "common/cursor.h"

#define BUNDLE_PREFIX "br1-"

typedef struct {
    br_str whole, commit;
    bool has_failures;
    uint64_t digest; /* of the contents */
} bundle_name;

void bundle_name_put(br_buf *out, br_str commit, bool has_failures, br_str contents);
/* False for any other name. `text` must be followed by a NUL. */
bool bundle_name_read(bundle_name *name, br_str text);
void bundle_add(br_buf *bundle, br_str name, br_str stored);
/* False at the end. `in->failed` then says whether the bundle is damaged, or has a name that is not an index's. */
bool bundle_next(br_str *name, br_str *stored, br_cursor *in);

#endif
