/* Memory for the programs: running out ends the process. The agent may not exit, and does not link this. */
#ifndef BR_MEMORY_H
#define BR_MEMORY_H

#include "common/str.h"

#include <stdlib.h>

_Noreturn void br_out_of_memory(void);
/* Zeroed; release with free. */
void *br_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Everything taken from an arena is released together. A zeroed arena is ready for use. */
typedef struct {
    struct br_arena_block *blocks;
    char *next;
    size_t left;
} br_arena;

/* Zeroed. */
void *br_arena_alloc(br_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *br_arena_copy(br_arena *arena, const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* The result is followed by a NUL. */
br_str br_arena_str(br_arena *arena, br_str text);
char *br_arena_printf(br_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void br_arena_dispose(br_arena *arena);

/* A growing array. A zeroed one is empty; free `items` to release it. Growth moves the items. */
#define BR_VEC(type)                                                                                                   \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t len, capacity;                                                                                        \
    }
#define BR_RESERVE(vec, extra)                                                                                         \
    do {                                                                                                               \
        if ((extra) > (vec).capacity - (vec).len)                                                                      \
            (vec).items = br_grow((vec).items, &(vec).capacity, (size_t)(vec).len + (extra), sizeof *(vec).items);     \
    } while (0)
/* The value is taken first, since it may be read from the items. */
#define BR_PUSH(vec, ...)                                                                                              \
    do {                                                                                                               \
        __typeof__(*(vec).items) pushed_ = (__VA_ARGS__);                                                              \
        BR_RESERVE(vec, 1);                                                                                            \
        (vec).items[(vec).len] = pushed_;                                                                              \
        (vec).len++;                                                                                                   \
    } while (0)
/* Walks a vector, or any struct with `items` and `len`, which must not grow meanwhile. */
#define BR_EACH(item, vec)                                                                                             \
    for (__typeof__((vec).items[0]) *item = (vec).items; item && item < (vec).items + (vec).len; item++)

void *br_grow(void *items, uint32_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

typedef BR_VEC(uint32_t) br_ids;
typedef BR_VEC(br_str) br_strs;

/* Sorts and drops repeats. */
void br_ids_normalize(br_ids *ids);
/* For normalized ids. */
bool br_ids_contain(const br_ids *ids, uint32_t id);
/* For short lists: appends `id` unless it is there, and says whether it did. */
bool br_ids_add_new(br_ids *ids, uint32_t id);
void br_strs_sort(br_strs *strs);

#endif
