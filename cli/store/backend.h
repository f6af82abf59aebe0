/* What a kind of store can do. Objects have plain names, and never change. */
#ifndef STORE_BACKEND_H
#define STORE_BACKEND_H

#include "common/buf.h"
#include "common/error.h"
#include "common/memory.h"

typedef struct {
    const char *location, *region, *endpoint; /* the last two may be empty */
    br_arena *arena;
} store_place;

typedef struct {
    /* Adds a `name` field for each object with this prefix, in order, and a `page` field if more follow. */
    int (*list)(const store_place *place, br_buf *answer, br_str prefix, br_str page, br_error *err);
    int (*get)(const store_place *place, br_buf *contents, br_str name, br_error *err);
    int (*put)(const store_place *place, br_str name, br_str contents, br_error *err);
} store_backend;

extern const store_backend STORE_FOLDER, STORE_S3;

#endif
