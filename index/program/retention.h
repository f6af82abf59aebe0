/*
 * Which of the objects that a scope builds it can keep. Most are garbage when it ends: an initialiser that parses a
 * table keeps the table, not the parser. The declared types of the fields that the scope fills tell them apart.
 */
#ifndef IDX_RETENTION_H
#define IDX_RETENTION_H

#include "index/program/effects.h"

/* The types that some fields can hold. A zeroed one holds nothing. */
typedef struct {
    br_ids classes;  /* the project's, with their subtypes implied */
    br_ids parts;    /* after idx_retain_built: the classes of the objects that it keeps, and their supertypes */
    bool callbacks;  /* a function, or something of the JDK's that runs functions */
    bool everything; /* Object, a raw container or a library's class */
} idx_retention;

void idx_retain_field(idx_retention *kept, const idx_program *program, const idx_member *field);
/* The class's static fields, its instance fields, or both; inherited ones too. */
void idx_retain_fields(idx_retention *kept, const idx_program *program, uint32_t cls, bool statics, bool instances);
/* Widens `kept` by what the objects that these methods build, and that it holds, can hold in turn. */
void idx_retain_built(idx_retention *kept, idx_program *program, const br_ids *methods);
bool idx_retains_class(const idx_retention *kept, const idx_program *program, uint32_t cls);
/* Whether `a` could hold one of the project's objects that `b` is declared to hold. */
bool idx_retentions_meet(const idx_retention *a, const idx_retention *b, const idx_program *program);

void idx_retention_dispose(idx_retention *kept);

static inline bool idx_retains_any(const idx_retention *kept) {
    return kept->classes.len || kept->callbacks || kept->everything;
}

#endif
