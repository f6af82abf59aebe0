/* Every way in which one class names another. */
#ifndef BRSCAN_USES_H
#define BRSCAN_USES_H

#include "classfile/class.h"

typedef enum {
    USE_CALL,
    USE_HANDLE,
    USE_FIELD,
    USE_TYPE,
    USE_SUPERTYPE,
    USE_DESCRIPTOR,
    USE_SIGNATURE,
    USE_CLASS_BOUND,
    USE_THROWS,
    USE_ANNOTATION,
    USE_ANNOTATION_VALUE,
    USE_INVISIBLE_ANNOTATION,
    USE_TYPE_ANNOTATION,
    USE_RECORD_COMPONENT,
    USE_CONSTANT,
    USE_METHOD_TYPE,
} use_kind;

const char *use_kind_name(use_kind kind);

typedef struct {
    use_kind kind;
    const cf_member *from; /* NULL for the class itself */
    cf_symbol to;          /* a member, or with no name a class; valid only during the visit */
} use;

/* Where to look. */
enum {
    IN_CALLS = 1,
    IN_OTHER_CODE = 2,
    IN_DECLARATIONS = 4,
    IN_POOL = 8, /* names every class that the code does, and more, but not the members that use them */
};

typedef void (*use_visitor)(const use *found, void *context);

/* Repeats are visited too. Fails on malformed code. */
int uses_visit(const cf_class *cls, unsigned places, use_visitor visit, void *context, br_error *err);

#endif
