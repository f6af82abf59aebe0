/* Mutants: a class with one small fault put in. A mutant passes the verifier wherever its original does. */
#ifndef CF_MUTATE_H
#define CF_MUTATE_H

#include "classfile/class.h"
#include "common/buf.h"
#include "common/memory.h"

typedef enum {
    CF_MUTATE_CONDITION,  /* a branch is negated */
    CF_MUTATE_BOUNDARY,   /* < and <= change places, as do > and >= */
    CF_MUTATE_ARITHMETIC, /* an operator becomes another */
    CF_MUTATE_CONSTANT,   /* a number changes; one in the constant pool changes for the whole class */
    CF_MUTATE_STRING,     /* a literal, or a concatenation's text, gains a letter for the whole class */
    CF_MUTATE_RETURN,     /* the method gives another number, or null */
    CF_MUTATE_CALL,       /* a call of a void method is removed */
    CF_MUTATION_COUNT,
} cf_mutation;

const char *cf_mutation_name(cf_mutation mutation);
/* The offsets in the method's code at which this mutation can be made. Free `items`. */
br_ids cf_mutation_sites(const cf_class *cls, const cf_member *method, cf_mutation mutation);
/* Appends the mutant to `out`, or fails and appends nothing. */
int cf_mutate(br_buf *out, const cf_class *cls, const cf_member *method, cf_mutation mutation, uint32_t site,
              br_error *err);

#endif
