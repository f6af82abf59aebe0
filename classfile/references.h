/* What a method's code refers to: its invocation edges, fields and types. Safe for the agent. */
#ifndef CF_REFERENCES_H
#define CF_REFERENCES_H

#include "classfile/code.h"

typedef enum {
    CF_CALL_VIRTUAL, /* also through an interface */
    CF_CALL_SPECIAL,
    CF_CALL_STATIC,
    CF_GET_FIELD,
    CF_PUT_FIELD,
    CF_GET_STATIC,
    CF_PUT_STATIC,
    CF_USE_TYPE, /* only `owner` is set: a class, never an array */
} cf_reference_kind;

typedef struct {
    cf_reference_kind kind;
    cf_symbol target;
    uint16_t constant; /* the operand of the instruction that it came from */
    bool by_handle;    /* a method handle names it, as for a lambda or a method reference */
    cf_symbol lambda;  /* for those two, the interface and the method of it that they implement; else no name */
} cf_reference;

static inline bool cf_is_call(cf_reference_kind kind) {
    return kind <= CF_CALL_STATIC;
}

typedef void (*cf_reference_visitor)(const cf_reference *reference, void *context);

/* Visits in the order of the code, repeats included, then the caught types. False if the code is malformed. */
bool cf_references_visit(const cf_class *cls, const cf_member *method, cf_reference_visitor visit, void *context);

#endif
