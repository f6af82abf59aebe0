/* What a method's references resolve to, and which state it changes. */
#ifndef IDX_EFFECTS_H
#define IDX_EFFECTS_H

#include "classfile/flow.h"
#include "index/program/program.h"

/* How many calls may lie between changed code and a write of state that the change then counts against. */
enum { IDX_WRITER_EDGES = 3 };

/* The foreign state that stands for the locale, the time zone and other JVM-wide defaults. */
#define IDX_JVM_DEFAULTS "JVM-wide defaults"
/* Likewise for the proxy, the authenticator, the trusted certificates and the like, which only connections read. */
#define IDX_NETWORK_DEFAULTS "network defaults"

static inline bool idx_is_defaults(br_str state_name) {
    return br_str_is_any(state_name, BR_ANY(IDX_JVM_DEFAULTS, IDX_NETWORK_DEFAULTS));
}

typedef struct {
    uint32_t cls;       /* the project class that it names, or BR_NONE */
    uint32_t member;    /* the project's method or field that it resolves to, or BR_NONE */
    uint32_t library;   /* the root of the jar whose class it names, or BR_NONE */
    uint32_t state;     /* the foreign state that such a call may use, or BR_NONE */
    uint64_t signature; /* 0 for a type */
} idx_target;

typedef struct {
    uint32_t state; /* a field, or a foreign state */
    uint64_t feeds; /* the origins of what it stores; for a lazy fill, less the parameters that are only its key */
    bool is_lazy;   /* it fills a cache or a pool: it looks first, and does not object to what it finds */
    bool is_setter; /* it assigns the field without reading it */
} idx_store;

typedef struct idx_effects {
    cf_flow flow;
    idx_target *targets; /* one for each of the flow's uses */

    /* After idx_method_stores. */
    struct {
        idx_store *items;
        uint32_t len;
    } stores;
    uint64_t changed_parameters; /* those that are containers which it changes */
    bool is_summarized;
} idx_effects;

/* Both work the answer out once. */
idx_effects *idx_method_effects(idx_program *program, uint32_t method);
idx_effects *idx_method_stores(idx_program *program, uint32_t method);
/* The effects, with the flow traced. */
idx_effects *idx_method_flow(idx_program *program, uint32_t method);

/* Whether what it holds can change while the field does not. */
bool idx_field_holds_container(const idx_member *field);
/* Working out a method's effects may add foreign states. */
static inline uint32_t idx_state_count(const idx_program *program) {
    return program->fields.len + program->foreign_states.len;
}

bool idx_state_is_static(const idx_program *program, uint32_t state);
/* Valid as long as the result of idx_member_name. */
br_str idx_state_name(idx_program *program, uint32_t state);

#endif
