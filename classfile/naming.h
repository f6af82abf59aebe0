/*
 * Stable names for what compilers number: anonymous classes, lambda bodies and accessors. Each is named after the
 * method that holds it and its place there, so adding one elsewhere in the file renames nothing. A stable name holds
 * a '<', which no such real name does, and no two are alike.
 */
#ifndef CF_NAMING_H
#define CF_NAMING_H

#include "classfile/class.h"
#include "common/buf.h"
#include "common/map.h"

typedef struct {
    br_map renamed; /* a class's name, or a method's key, to a place in `names` */
    br_strs names;
    br_map counters;
    br_arena arena;
} cf_naming;

/* Names all that `classes` number. Afterwards the naming is only read, by any thread. */
void cf_naming_init(cf_naming *naming, const cf_class *const *classes, size_t count);
void cf_naming_dispose(cf_naming *naming);

/* Each gives back its argument if that has no other name. */
br_str cf_stable_class(const cf_naming *naming, br_str class_name);
br_str cf_stable_member(const cf_naming *naming, cf_symbol member);
/* Appends a descriptor or a signature, with stable class names. */
void cf_stable_descriptor(br_buf *out, const cf_naming *naming, br_str descriptor);

#endif
