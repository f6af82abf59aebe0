/*
 * What the parts of the rewriter share. A patched method is laid out as
 *
 *     entry calls | old code, with an exit call before each return | unwind handler
 *
 * and each insertion is a multiple of four bytes long, so that no switch changes its padding.
 */
#ifndef CF_REWRITER_H
#define CF_REWRITER_H

#include "classfile/code.h"
#include "classfile/rewrite.h"

enum { CF_POOL_COUNT_OFFSET = 8, CF_ADDITION_BUCKETS = 128 };

/* The constants that a class gains. Adding one twice gives the same index. */
typedef struct {
    uint16_t first_index, count;
    bool full;
    br_buf bytes; /* as they will follow the old pool */
    br_buf links; /* where each lies, and the next one in its bucket */
    uint16_t buckets[CF_ADDITION_BUCKETS];
} cf_additions;

/* These give 0 once the pool is full or memory has run out. */
uint16_t cf_add_utf8(cf_additions *pool, br_str text);
uint16_t cf_add_integer(cf_additions *pool, uint32_t value);
uint16_t cf_add_class(cf_additions *pool, br_str name);
uint16_t cf_add_method(cf_additions *pool, cf_symbol method);
void cf_additions_dispose(cf_additions *pool);

/* A short run of instructions to insert. */
typedef struct {
    uint8_t bytes[24];
    uint32_t len;
    uint16_t stack; /* the operand slots that it needs, above those that it finds in use */
} cf_snippet;

typedef struct {
    const cf_class *cls;
    br_buf *out;
    cf_additions pool;
    uint16_t hit;        /* the constant for the probe's method, kept at hand because nearly every patch needs it */
    const char *refusal; /* the first reason why the class cannot be rewritten */

    /* The method in hand. `unwind` is empty unless its exits are seen, and `exit` unless they are patched. */
    cf_code code;
    cf_snippet entry, exit, unwind;
    br_buf returns;         /* the old offset of each return that gains an exit call, ascending: a u2 each */
    br_buf handler_numbers; /* where exit calls split handlers, the new number of each old one: a u2 each */
} cf_rewriter;

static inline void cf_refuse(cf_rewriter *r, const char *cause) {
    if (!r->refusal) r->refusal = cause;
}

static inline size_t cf_return_count(const cf_rewriter *r) {
    return r->returns.len / 2;
}

static inline uint32_t cf_return_pc(const cf_rewriter *r, size_t number) {
    return br_load_u2((const uint8_t *)r->returns.data + number * 2);
}

static inline size_t cf_returns_before(const cf_rewriter *r, uint32_t pc) {
    size_t low = 0;
    for (size_t high = cf_return_count(r); low < high;) {
        size_t middle = (low + high) / 2;
        if (cf_return_pc(r, middle) < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where an old offset went. 0 goes past the entry calls, a return to its exit call, the end to the unwind handler. */
static inline uint32_t cf_moved(const cf_rewriter *r, uint32_t pc) {
    return pc + r->entry.len + r->exit.len * (uint32_t)cf_returns_before(r, pc);
}

static inline void cf_store_u2(uint8_t *at, uint32_t value) {
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void cf_store_u4(uint8_t *at, uint32_t value) {
    cf_store_u2(at, value >> 16);
    cf_store_u2(at + 2, value);
}

/* Appends `bytes` and gives the copy, to be edited before the next write. NULL if memory has run out. */
static inline uint8_t *cf_put_editable(br_buf *out, br_str bytes) {
    br_buf_str(out, bytes);
    return out->failed ? NULL : (uint8_t *)out->data + out->len - bytes.len;
}

/* Sets `entry`, `exit` and `unwind`. */
void cf_snippets_make(cf_rewriter *r, const cf_member *method, const cf_patch *patch);

/* Each of these appends the new body of an attribute of Code, given the old one. */
typedef void (*cf_table_mover)(cf_rewriter *r, br_str body);
/* Adds the unwind handler's frame, if there is such a handler. */
void cf_move_frames(cf_rewriter *r, br_str body);
void cf_move_lines(cf_rewriter *r, br_str body);
void cf_move_variables(cf_rewriter *r, br_str body);
void cf_move_type_annotations(cf_rewriter *r, br_str body);

#endif
