/*
 * Where the values in a method come from. A set of origins is a mask: the low bits stand for parameters, `this`
 * first, and the others for the method's uses. Past the room in a mask origins share bits, which only widens a set.
 */
#ifndef CF_FLOW_H
#define CF_FLOW_H

#include "classfile/references.h"
#include "common/memory.h"

enum { CF_PARAMETER_BITS = 8, CF_PARAMETERS = (1 << CF_PARAMETER_BITS) - 1 };

typedef struct {
    uint64_t is;    /* the parameters, field reads and call results that it may be, or be an element of */
    uint64_t feeds; /* all that went into it */
} cf_value;

/* One distinct reference of a method. */
typedef struct {
    cf_reference reference;
    uint64_t bit; /* 0 for a type */
    /* After cf_flow_trace, merged over its instructions: the receiver or the field's object, then the rest. */
    cf_value *operands;
    uint32_t operand_count;
} cf_use;

typedef struct {
    cf_use *items;
    uint32_t len;
    bool traced;
    cf_value returned;
    uint64_t tested;          /* what feeds its branches */
    uint64_t arrays, element; /* what the arrays that it stores into may be, and what feeds their new elements */
    uint64_t in_arrays;       /* what it puts into arrays may be */
    bool throws;              /* it builds an exception and throws it */
    bool formats;             /* it joins an object into a string, which calls toString */
} cf_flow;

static inline uint64_t cf_parameter_bit(size_t number) {
    return (uint64_t)1 << (number < CF_PARAMETER_BITS ? number : CF_PARAMETER_BITS - 1);
}

/* Lists the uses. */
void cf_flow_init(cf_flow *flow, br_arena *arena, const cf_class *cls, const cf_member *method);
/* Fills in the rest, once. */
void cf_flow_trace(cf_flow *flow, br_arena *arena, const cf_class *cls, const cf_member *method);

#endif
