/* Fingerprints of the parts of a class. They resolve the constant pool, use stable names and ignore debug data. */
#ifndef CF_FINGERPRINT_H
#define CF_FINGERPRINT_H

#include "classfile/naming.h"

/* Working memory for one thread. Set `naming` and zero the rest. */
typedef struct {
    const cf_naming *naming;
    const cf_class *cached_class; /* whose constants `cached` holds; reset it if that class is freed */
    uint64_t *cached;
    br_buf text, stream;
    br_ids places;
} cf_printer;

void cf_printer_dispose(cf_printer *printer);

/* What running a method does: its instructions, handlers and modifiers. */
uint64_t cf_print_code(cf_printer *printer, const cf_class *cls, const cf_member *method);

typedef struct {
    uint32_t start, end; /* offsets in a method's code */
} cf_range;

typedef BR_VEC(cf_range) cf_ranges;

/* The same, as if it had only the instructions in these ranges, which ascend. */
uint64_t cf_print_ranges(cf_printer *printer, const cf_class *cls, const cf_member *method, cf_ranges ranges);
/* All that reflection can see of a field or method, and a field's constant value. */
uint64_t cf_print_member(cf_printer *printer, const cf_class *cls, const cf_member *member);
/* Modifiers, supertypes with their type arguments, permitted subclasses and the nest's host. */
uint64_t cf_print_header(cf_printer *printer, const cf_class *cls);
/* The class's own annotations, less Kotlin's metadata, which restates every member. */
uint64_t cf_print_annotations(cf_printer *printer, const cf_class *cls);
/* The debug data that stack traces show. */
uint64_t cf_print_lines(const cf_class *cls);

/* The parts of a class's shape, which reflection asks for one at a time. Synthetic members are left out. */
typedef enum { CF_FIELDS, CF_METHODS, CF_CONSTRUCTORS, CF_CLASS_DETAILS, CF_FACET_COUNT } cf_facet;

uint64_t cf_print_facet(cf_printer *printer, const cf_class *cls, cf_facet facet);

typedef struct {
    br_str name, outer; /* no outer for local and anonymous classes */
    uint16_t access;
} cf_inner_class;

/* The InnerClasses attribute, for cf_inner_class_next. */
br_cursor cf_inner_classes(const cf_class *cls);
bool cf_inner_class_next(cf_inner_class *out, br_cursor *in, const cf_class *cls);

#endif
