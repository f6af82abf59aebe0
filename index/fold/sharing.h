/*
 * Shared state. A scope here is any node that things join: an initialiser, a set-up, a context, or what filled a field.
 * An object may be shared if a scope built it, and an activity can get at it only if it receives that scope: it lies
 * inside it, or reads a static field that the scope may have filled.
 */
#ifndef IDX_SHARING_H
#define IDX_SHARING_H

#include "index/fold/batch.h"
#include "index/program/retention.h"

typedef struct {
    uint32_t node;
    uint32_t origin; /* the scope through which the objects that it builds are reached: mostly itself */
    uint32_t activity;
    bool shares_objects; /* else what it builds is not followed */
    bool is_fixture;     /* it belongs to some tests, not to the code under test */
    idx_retention kept;
    br_ids members; /* methods */
    uint32_t members_seen;
    br_ids sources;     /* the scopes whose static fields its members read */
    uint64_t receivers; /* in the loaded batch */
} fold_scope;

typedef struct {
    br_ids builders; /* the origins that built instances of it */
    br_ids constructors;
    uint32_t objects;           /* one more than its IDX_OBJECTS scope, if some activity inherits an instance */
    uint64_t constructed, used; /* in the loaded batch: who ran a constructor, and who an instance method */
} fold_class;

/* Which of a method's parameters to follow up into its callers, and how. */
typedef struct {
    uint64_t parameters;
    bool with_callers; /* they decide whether the store happens at all */
    bool without_callees;
    bool is_doubtful; /* the object may be the activity's own */
} fold_reach;

typedef struct {
    uint32_t scope, method;
    uint64_t mask;
    fold_reach reach;
} fold_fill;

/* One more than each scope, or 0. */
typedef struct {
    uint32_t origin, state, setters;
} fold_field_scope_pair;

typedef BR_VEC(fold_field_scope_pair) fold_field_scopes;

typedef struct {
    folding *f;
    fold_walker walker;
    BR_VEC(fold_batch) batches;
    fold_batch *loaded; /* by fold_sharing_load */
    BR_VEC(fold_scope) scopes;
    br_map scope_of;                 /* by node */
    fold_field_scopes *field_scopes; /* by field or foreign state */
    br_map filled;                   /* by fill and batch: a place in `filled_masks` */
    BR_VEC(uint64_t) filled_masks;
    BR_VEC(fold_fill) fills;
    fold_class *classes;
    br_ids *static_sources; /* by method: the IDX_STATE scopes of the static fields that it reads */
    bool grew;
} fold_sharing;

/* scopes.c. Adding a scope moves the others. */
void fold_sharing_init(fold_sharing *s, folding *f);
void fold_sharing_dispose(fold_sharing *s);
uint32_t fold_scope_for(fold_sharing *s, uint32_t node);
/* The scope that gave a static field its first value. */
uint32_t fold_giver_scope(fold_sharing *s, uint32_t field);
/* The IDX_STATE scope of a static field or a foreign state. */
uint32_t fold_static_scope(fold_sharing *s, uint32_t state);
/* The scope of this kind for an instance field of the objects that `origin` built. BR_NONE unless it exists or `adds`.
 */
uint32_t fold_field_scope(fold_sharing *s, idx_kind kind, uint32_t field, uint32_t origin, bool adds);
/* Learns what the scopes' new members build and read. */
void fold_survey_scopes(fold_sharing *s);
/* Loads a batch, and works out who in it receives each scope and uses each class. */
void fold_sharing_load(fold_sharing *s, fold_batch *batch);
/* The activities of the loaded batch that are this scope itself. */
uint64_t fold_own_bit(const fold_sharing *s, uint32_t scope);
/* Makes each of these activities need `node`. */
void fold_hold(fold_sharing *s, uint64_t mask, uint32_t node);

/* fills.c: asks that `method`, and what ran below it in these activities, join a scope; then does all that was asked.
 */
void fold_ask(fold_sharing *s, fold_fill fill);
void fold_run_fills(fold_sharing *s);

/* fallback.c */
void fold_invocation_fallback(fold_sharing *s);

#endif
