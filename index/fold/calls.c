/* The invocation edges among the methods that ran, with virtual calls and lambdas resolved to what ran. */
#include "common/hash.h"
#include "index/fold/folding.h"
#include "index/program/library_calls.h"

/* Lists of methods, by a signature. */
typedef struct {
    br_map places;
    BR_VEC(br_ids) lists;
} method_table;

static void table_add(method_table *table, uint64_t signature, uint32_t method) {
    uint32_t *place = br_map_slot(&table->places, BR_KEY(signature));
    if (*place == BR_NONE) {
        *place = table->lists.len;
        BR_PUSH(table->lists, (br_ids){0});
    }
    BR_PUSH(table->lists.items[*place], method);
}

static br_ids table_get(const method_table *table, uint64_t signature) {
    uint32_t place = br_map_get(&table->places, BR_KEY(signature));
    return place == BR_NONE ? (br_ids){0} : table->lists.items[place];
}

static void table_dispose(method_table *table) {
    BR_EACH(list, table->lists) free(list->items);
    free(table->lists.items);
    br_map_dispose(&table->places);
}

typedef struct {
    folding *f;
    method_table virtuals, lambdas;
    uint64_t to_string;
} resolver;

static void add_call(folding *f, uint32_t caller, uint32_t use, uint32_t callee) {
    if (callee == BR_NONE || !f->methods[callee].ran || !f->methods[caller].ran) return;
    BR_PUSH(f->methods[caller].callees, (fold_call){callee, use});
    BR_PUSH(f->methods[callee].callers, (fold_call){caller, use});
}

static bool may_answer(const idx_program *program, const idx_target *target, const idx_member *method) {
    if (target->cls == BR_NONE) {
        const idx_class *cls = &program->classes.items[method->cls];
        return idx_method_is_callback(program, method->cls, method) || cls->subtypes.len;
    }
    /* A class may implement an interface with a method that it inherits from outside that interface's family. */
    return (program->classes.items[target->cls].file.access & CF_ACC_INTERFACE) ||
           idx_class_extends(program, method->cls, target->cls);
}

/* Code outside the project calls back into an object that this method builds, or takes from a singleton's field. */
static void add_callbacks(resolver *r, uint32_t caller, uint32_t cls) {
    const idx_program *program = r->f->program;
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            if (r->f->methods[idx_method_number(program, method)].ran && method->signature != r->to_string &&
                idx_method_is_callback(program, cls, method))
                add_call(r->f, caller, BR_NONE, idx_method_number(program, method));
}

static void add_use(resolver *r, uint32_t caller, uint32_t use, const cf_reference *call, const idx_target *target) {
    folding *f = r->f;
    if (target->cls != BR_NONE &&
        (br_str_is(call->target.name, "INSTANCE") ||
         (br_str_is(call->target.name, "<init>") && target->cls != f->program->methods.items[caller].cls)))
        add_callbacks(r, caller, target->cls);
    if (!cf_is_call(call->kind)) return;
    add_call(f, caller, use, target->member);
    if (target->member == BR_NONE)
        f->methods[caller].may_reflect |= idx_call_may_reflect(call, target->library != BR_NONE);
    if (call->kind != CF_CALL_VIRTUAL) return;
    br_ids overrides = table_get(&r->virtuals, target->signature), lambdas = table_get(&r->lambdas, target->signature);
    BR_EACH(method, overrides)
        if (*method != target->member && may_answer(f->program, target, &f->program->methods.items[*method]))
            add_call(f, caller, use, *method);
    BR_EACH(method, lambdas) add_call(f, caller, BR_NONE, *method);
}

static void list_implementations(resolver *r, uint32_t method) {
    idx_program *program = r->f->program;
    if (idx_method_is_virtual(&program->methods.items[method]))
        table_add(&r->virtuals, program->methods.items[method].signature, method);
    const idx_effects *effects = idx_method_effects(program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_reference *reference = &effects->flow.items[i].reference;
        const idx_target *target = &effects->targets[i];
        if (!reference->lambda.name.len || !cf_is_call(reference->kind) || target->member == BR_NONE) continue;
        uint64_t signature = idx_name_signature(idx_symbol_name(program, reference->lambda));
        table_add(&r->lambdas, signature, target->member);
        if (reference->kind == CF_CALL_VIRTUAL)
            BR_EACH(subtype, program->classes.items[target->cls].subtypes) {
                uint32_t override = idx_member_declared(program, *subtype, target->signature);
                if (override != BR_NONE) table_add(&r->lambdas, signature, override);
            }
    }
}

void fold_calls(folding *f) {
    idx_program *program = f->program;
    resolver r = {.f = f, .to_string = idx_name_signature(BR_S(".toString()Ljava/lang/String;"))};
    BR_EACH(activity, f->activities)
        BR_EACH(probe, activity->probes)
            if (*probe < program->methods.len) f->methods[*probe].ran = true;
    for (uint32_t method = 0; method < program->methods.len; method++)
        if (f->methods[method].ran) list_implementations(&r, method);
    BR_EACH(list, r.lambdas.lists) br_ids_normalize(list);
    br_ids to_strings = table_get(&r.virtuals, r.to_string);
    for (uint32_t method = 0; method < program->methods.len; method++) {
        if (!f->methods[method].ran) continue;
        f->methods[method].is_entry = idx_method_is_entry(program, &program->methods.items[method]);
        const idx_effects *effects = idx_method_effects(program, method);
        bool formats = effects->flow.formats;
        for (uint32_t i = 0; i < effects->flow.len; i++) {
            add_use(&r, method, i, &effects->flow.items[i].reference, &effects->targets[i]);
            formats |= idx_call_formats(&effects->flow.items[i].reference);
        }
        if (formats)
            BR_EACH(callee, to_strings) add_call(f, method, BR_NONE, *callee);
    }
    BR_EACH(call, f->woven_calls) add_call(f, call->from, BR_NONE, call->to);
    table_dispose(&r.virtuals);
    table_dispose(&r.lambdas);
}
