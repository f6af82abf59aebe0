/* Whether code only works out a value: it changes nothing but the objects that it builds and per-thread scratch memory.
 */
#ifndef IDX_PURITY_H
#define IDX_PURITY_H

#include "index/program/statements.h"

typedef struct {
    br_ids methods;             /* other probes among them are passed over */
    uint32_t initialiser;       /* a method, or BR_NONE */
    const idx_slice *statement; /* the part of that which counts */
} idx_computation;

bool idx_is_pure(idx_program *program, const idx_computation *code);

#endif
