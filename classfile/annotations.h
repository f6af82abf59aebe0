/* Annotation attributes (JVMS 4.7.16 to 4.7.22), read as a flat series of tokens. */
#ifndef CF_ANNOTATIONS_H
#define CF_ANNOTATIONS_H

#include "classfile/class.h"

typedef enum {
    CF_TOKEN_ANNOTATION,       /* `value` is the pool index of the type's descriptor */
    CF_TOKEN_INNER_ANNOTATION, /* the same, for one that is a value, or is on a parameter or a type */
    CF_TOKEN_TYPE,             /* the same, for a class literal or an enum constant's type */
    CF_TOKEN_CONSTANT,         /* the pool index of a name or a value */
    CF_TOKEN_NUMBER,           /* a tag, a count or a byte of a type annotation's target */
} cf_token;

typedef void (*cf_token_visitor)(cf_token token, uint16_t value, void *context);

/*
 * Walks an attribute of a class, field, method or record component if it holds annotations, visible or not, or an
 * annotation's default. False if it is of another kind. A malformed one is walked as far as it goes.
 */
bool cf_annotations_walk(const cf_attribute *attribute, cf_token_visitor visit, void *context);

typedef void (*cf_annotation_visitor)(cf_token token, br_str class_name, void *context);

/* Visits each class named by the annotations that reflection can see, with one of the first three tokens. */
void cf_annotations_visit(const cf_class *cls, cf_attributes attributes, cf_annotation_visitor visit, void *context);
/* Whether one of the visible annotations has a type that starts with one of `prefixes`, which ends in NULL. */
bool cf_annotated_with(const cf_class *cls, cf_attributes attributes, const char *const *prefixes);

#endif
