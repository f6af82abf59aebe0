/* The project's classes on a task's class path, parsed and numbered. Method and class numbers give the probes. */
#ifndef IDX_PROGRAM_H
#define IDX_PROGRAM_H

#include "classfile/classpath.h"
#include "classfile/fingerprint.h"
#include "index/plan.h"
#include "index/program/jdk_types.h"

typedef struct {
    cf_class file;
    br_str name; /* stable */
    const cf_resource *resource;
    uint32_t first_method, first_field;
    br_ids lineage;  /* itself, its superclasses and then its interfaces, as far as they are the project's */
    br_ids subtypes; /* every other class with it in its lineage */
    idx_jdk_types jdk_supertypes;
    bool has_open_supertype;      /* one outside the project that a library may call at any time */
    bool has_unknown_supertype;   /* an open one whose methods we cannot list */
    const struct idx_slice *core; /* of its initialiser, once that is sliced */
} idx_class;

typedef struct {
    uint32_t cls;
    bool is_empty_array; /* a static final field that its initialiser gives one */
    const cf_member *member;
    uint64_t signature;                /* a hash of its stable name and descriptor */
    uint64_t code_print;               /* for a method, once idx_method_print has worked it out */
    struct idx_effects *effects;       /* for a method, once idx_method_effects has worked them out */
    const struct idx_slice *statement; /* for a field; see statements.h */
} idx_member;

typedef struct {
    cf_classpath classpath;
    BR_VEC(idx_class) classes;
    BR_VEC(idx_member) methods, fields;
    br_strs foreign_states; /* state outside the project; numbered on from the fields */
    uint32_t unreadable;    /* how many class files could not be parsed */
    br_error first_unreadable;
    bool prints_as_format_1; /* for comparing with an index of format 1 */
    cf_naming naming;
    cf_printer printer;
    br_map classes_by_name, members_by_signature, foreign_states_by_name;
    br_buf text;
    br_arena arena;
} idx_program;

/* Parses the project's classes on `program->classpath`. The rest of `program` starts zeroed, and must not move. */
void idx_program_load(idx_program *program);
/* Its second half, for a program whose `classes` are parsed already. */
void idx_program_number(idx_program *program);
void idx_program_dispose(idx_program *program);
idx_probe_counts idx_program_probes(const idx_program *program);

/* By its real or its stable name. BR_NONE if it is not the project's. */
uint32_t idx_class_find(const idx_program *program, br_str name);
/* The root of the jar that holds a class which is not the project's, or BR_NONE. */
uint32_t idx_library_of(const idx_program *program, br_str class_name);
bool idx_class_extends(const idx_program *program, uint32_t cls, uint32_t supertype);
/* Its member classes. Free `items`. */
br_ids idx_class_members(const idx_program *program, uint32_t cls);
/* The class's <clinit>, or BR_NONE. */
uint32_t idx_class_initialiser(const idx_program *program, uint32_t cls);

/* "a/b/C.m(I)V" or "a/b/C.f:I", with stable names. Valid until the next call of either. */
br_str idx_symbol_name(idx_program *program, cf_symbol symbol);
br_str idx_member_name(idx_program *program, const idx_member *member);
/* The signature in such a name. */
uint64_t idx_name_signature(br_str name);
/* A method's or a field's number, by which of the two the signature is; or BR_NONE. */
uint32_t idx_member_declared(const idx_program *program, uint32_t cls, uint64_t signature);
uint32_t idx_member_resolve(const idx_program *program, uint32_t cls, uint64_t signature);
/* The member that such a name declares, or BR_NONE. */
uint32_t idx_member_find(const idx_program *program, br_str name);

uint64_t idx_method_print(idx_program *program, uint32_t method);

/* The collector calls it at any time, on behalf of no test, and ignores what it throws. */
static inline bool idx_method_is_finalizer(const idx_member *method) {
    return br_str_is(method->member->name, "finalize") && br_str_is(method->member->descriptor, "()V");
}

/* Whether it is neither static, private nor a constructor. */
bool idx_method_is_virtual(const idx_member *method);
/* Whether code outside the project may know it through one of `cls`'s supertypes. */
bool idx_method_is_callback(const idx_program *program, uint32_t cls, const idx_member *method);
/* Whether an annotation, perhaps a composed one, makes it a test. */
bool idx_method_is_test(const idx_program *program, const idx_member *method);
/* Whether a framework calls it: a test, or set-up or tear-down. */
bool idx_method_is_entry(const idx_program *program, const idx_member *method);
/* Whether it declares or inherits a test. */
bool idx_class_has_tests(const idx_program *program, uint32_t cls);
/* Whether it or a class nested in it has tests. */
bool idx_class_holds_tests(const idx_program *program, uint32_t cls);
/* Whether it declares or inherits a method that a framework calls. */
bool idx_class_is_test_code(const idx_program *program, uint32_t cls);

static inline const cf_class *idx_file_of(const idx_program *program, const idx_member *member) {
    return &program->classes.items[member->cls].file;
}

/* A class's own methods, for BR_EACH. */
typedef struct {
    idx_member *items;
    uint32_t len;
} idx_members;

static inline idx_members idx_methods_of(const idx_program *program, uint32_t cls) {
    const idx_class *owner = &program->classes.items[cls];
    return (idx_members){owner->file.method_count ? program->methods.items + owner->first_method : NULL,
                         owner->file.method_count};
}

static inline uint32_t idx_method_number(const idx_program *program, const idx_member *method) {
    return (uint32_t)(method - program->methods.items);
}

#endif
