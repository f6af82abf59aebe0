/*
 * Names from the inputs, made safe to print. The result is UTF-8 and holds no control code, tab or line break: such
 * bytes, and backslashes, are written as \xNN.
 */
#ifndef BRSCAN_PRINTABLE_H
#define BRSCAN_PRINTABLE_H

#include "classfile/class.h"
#include "common/buf.h"

void put_printable(br_buf *out, br_str text);
/* "a.b.C" */
void put_class_name(br_buf *out, br_str name);
/* "a.b.C#method(I)V" or "a.b.C#field:I", or the class alone for a symbol with no name. */
void put_symbol(br_buf *out, cf_symbol symbol);

static inline cf_symbol symbol_of(const cf_class *cls, const cf_member *member) {
    return member ? (cf_symbol){cls->name, member->name, member->descriptor} : (cf_symbol){.owner = cls->name};
}

#endif
