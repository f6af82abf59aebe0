/* The classes of some inputs, held in memory. */
#ifndef BRSCAN_LIBRARY_H
#define BRSCAN_LIBRARY_H

#include "classfile/fingerprint.h"
#include "cli/brscan/report.h"

typedef struct {
    cf_class cls;
    const char *container; /* the same pointer for neighbours from the same container */
} loaded_class;

typedef struct {
    BR_VEC(loaded_class) classes; /* in the inputs' order, duplicates included */
    br_map first;                 /* a name to its first place among them */
    br_arena arena;
} library;

/* What cannot be read is reported and left out. */
void library_load(library *loaded, report *out, const options *given, input_list inputs);
void library_dispose(library *loaded);

static inline bool library_has(const library *loaded, br_str name) {
    return br_map_get(&loaded->first, name) != BR_NONE;
}

/* Fields first, and then methods. */
static inline uint32_t member_count(const cf_class *cls) {
    return (uint32_t)cls->field_count + cls->method_count;
}

static inline const cf_member *member_at(const cf_class *cls, uint32_t number) {
    return number < cls->field_count ? &cls->fields[number] : &cls->methods[number - cls->field_count];
}

static inline bool is_method(br_str descriptor) {
    return br_str_starts(descriptor, "(");
}

/* All of a field or method but its code, whatever number its compiler gave it. */
uint64_t print_declaration(cf_printer *printer, const cf_class *cls, const cf_member *member);

#endif
