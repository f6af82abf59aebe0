/*
 * Slices a static initialiser. A statement here is straight code that gives one field its value and runs exactly once.
 * It counts for the readers of that field. The class's other users need only that it does not throw, and an inert one,
 * made of constants, cannot. All other code in the initialiser is its core, which counts for them all.
 */
#ifndef IDX_STATEMENTS_H
#define IDX_STATEMENTS_H

#include "classfile/flow.h"
#include "index/program/program.h"

typedef struct idx_slice {
    uint64_t print;   /* a statement's covers its place in the order too; the core's is 0 if it is empty */
    br_ids constants; /* those that its instructions name, normalized */
    bool may_throw;
} idx_slice;

/* NULL stands for the whole method. */
static inline bool idx_slice_has(const idx_slice *slice, const cf_use *use) {
    return !slice || br_ids_contain(&slice->constants, use->reference.constant);
}

/* NULL if no statement gives the field its value. */
const idx_slice *idx_statement_of(idx_program *program, uint32_t field);
const idx_slice *idx_core_of(idx_program *program, uint32_t cls);

#endif
