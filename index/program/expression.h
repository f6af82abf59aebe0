/* Reads straight code that works out a value from nothing on the stack, with no local variable and no store. */
#ifndef IDX_EXPRESSION_H
#define IDX_EXPRESSION_H

#include "classfile/code.h"

enum { IDX_DEEPEST_EXPRESSION = 32 };

/* Set `file` and zero the rest. */
typedef struct {
    const cf_class *file;
    bool may_throw; /* else it only builds constants, arrays and plain collections */
    uint32_t depth;
    int32_t stack[IDX_DEEPEST_EXPRESSION]; /* each an int or an array's length, or else negative */
} idx_expression;

/* False if the instruction cannot be part of one. It may take more than one, and then moves `at` to the last. */
bool idx_expression_extend(idx_expression *value, cf_instruction *at, const cf_code *code);

#endif
