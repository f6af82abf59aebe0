#include "index/program/purity.h"

#include "index/program/effects.h"
#include "index/program/library_calls.h"
#include "index/program/retention.h"

typedef struct {
    idx_program *program;
    br_ids built, initialised; /* classes */
} inspection;

static bool is_harmless_store(const inspection *n, const idx_store *store) {
    if (store->state >= n->program->fields.len) return false;
    const idx_member *field = &n->program->fields.items[store->state];
    /* Any other cache may as well be a registry. */
    if (store->is_lazy && br_str_has(field->member->descriptor, "ThreadLocal")) return true;
    return br_ids_contain(field->member->access & CF_ACC_STATIC ? &n->initialised : &n->built, field->cls);
}

/* Stores are known by class, so they cannot tell a new object from an older one of its kind. */
static bool may_hold_built_kind(const inspection *n, uint32_t number) {
    const idx_member *field = &n->program->fields.items[number];
    if (br_ids_contain(&n->initialised, field->cls)) return false;
    idx_retention kept = {0};
    idx_retain_field(&kept, n->program, field);
    bool may_hold = false;
    BR_EACH(cls, n->built) may_hold |= idx_retains_class(&kept, n->program, *cls);
    idx_retention_dispose(&kept);
    return may_hold;
}

static bool is_harmless_use(const inspection *n, const cf_reference *reference, const idx_target *target) {
    if (target->library != BR_NONE) return false;
    if (reference->kind == CF_GET_STATIC) return target->member == BR_NONE || !may_hold_built_kind(n, target->member);
    return !cf_is_call(reference->kind) || target->cls != BR_NONE || idx_call_is_harmless(reference->target);
}

static bool is_harmless(const inspection *n, uint32_t method, const idx_slice *slice) {
    const idx_effects *effects = idx_method_stores(n->program, method);
    BR_EACH(store, effects->stores)
        if (!is_harmless_store(n, store)) return false;
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_use *use = &effects->flow.items[i];
        if (idx_slice_has(slice, use) && !is_harmless_use(n, &use->reference, &effects->targets[i])) return false;
    }
    return true;
}

bool idx_is_pure(idx_program *program, const idx_computation *code) {
    inspection n = {.program = program};
    BR_EACH(number, code->methods) {
        const idx_member *method = *number < program->methods.len ? &program->methods.items[*number] : NULL;
        if (method && br_str_is(method->member->name, "<init>")) BR_PUSH(n.built, method->cls);
        if (method && br_str_is(method->member->name, "<clinit>") && *number != code->initialiser)
            BR_PUSH(n.initialised, method->cls);
    }
    br_ids_normalize(&n.built);
    br_ids_normalize(&n.initialised);
    bool is_pure = code->initialiser == BR_NONE || is_harmless(&n, code->initialiser, code->statement);
    BR_EACH(method, code->methods)
        is_pure = is_pure && (*method >= program->methods.len || is_harmless(&n, *method, NULL));
    free(n.built.items);
    free(n.initialised.items);
    return is_pure;
}
