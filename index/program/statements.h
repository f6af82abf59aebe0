/*
 * Slices a static initialiser. A statement here is straight code that gives one field its value and runs exactly once.
 * It counts for the readers of that field. The class's other users need only that it does not throw, and an inert one,
 * made of constants, cannot. All other code in the initialiser is its core, which counts for them all.
 */
#ifndef IDX_STATEMENTS_H
#define IDX_STATEMENTS_H

#include "index/program/program.h"

typedef struct idx_slice {
    uint64_t print;   /* a statement's covers its place in the order too; the core's is 0 if it is empty */
    br_ids constants; /* those that its instructions name, normalized */
    bool may_throw;
} idx_slice;

/* NULL if no statement gives the field its value. */
const idx_slice *idx_statement_of(idx_program *program, uint32_t field);
const idx_slice *idx_core_of(idx_program *program, uint32_t cls);

#endif
