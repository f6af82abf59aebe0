/*
 * Follows invocation edges for up to 64 activities at once. A mask has a bit for each of them, and an edge is
 * followed only for the activities in which both of its ends ran.
 */
#ifndef IDX_BATCH_H
#define IDX_BATCH_H

#include "index/fold/folding.h"

enum { FOLD_BATCH_SIZE = 64 };

typedef struct {
    uint32_t method;
    uint64_t mask;
} fold_hit;

/* Who ran one of a class's constructors, and who one of its instance methods. */
typedef struct {
    uint32_t cls;
    uint64_t constructed, used;
} fold_class_use;

/* A batch at rest. */
typedef struct {
    const uint32_t *activities;
    uint32_t size;
    BR_VEC(fold_hit) hits;
    BR_VEC(fold_hit) storing, reading; /* the hits that store, and those that read objects from static fields */
    BR_VEC(fold_class_use) classes;
    BR_VEC(fold_hit) orphans; /* where a method ran although none of its callers did: reflection called it */
    bool has_orphans;
} fold_batch;

/* Working memory, and the batch that is loaded into it. */
typedef struct {
    folding *f;
    fold_batch *batch;
    uint64_t *ran, *reached; /* by method */
    br_ids reach;            /* the methods with a bit in `reached` */
    br_ids pending;
    bool ignores_orphans;
    uint64_t reflected; /* the activities whose orphans are reached */
} fold_walker;

#define FOLD_EACH_BIT(bit, mask)                                                                                       \
    for (uint64_t rest_ = (mask), bit; rest_ && (bit = (uint64_t)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

void fold_walker_init(fold_walker *walker, folding *f);
void fold_walker_dispose(fold_walker *walker);
void fold_batch_init(fold_batch *batch, fold_walker *walker, const uint32_t *activities, uint32_t size);
void fold_batch_dispose(fold_batch *batch);
/* NULL loads none. */
void fold_walker_load(fold_walker *walker, fold_batch *batch);

/* Adds `method` and all that ran below it to the reach. */
void fold_walk(fold_walker *walker, uint32_t method, uint64_t mask);
void fold_walker_forget(fold_walker *walker);

static inline fold_activity *fold_activity_of_bit(const fold_walker *walker, uint64_t bit) {
    return &walker->f->activities.items[walker->batch->activities[bit]];
}

#endif
