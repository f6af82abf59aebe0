/* The invocation edges among the methods that ran, with virtual calls resolved to what ran. */
#include "index/fold/folding.h"
#include "index/program/library_calls.h"

void fold_table_add(fold_method_table *table, uint64_t signature, uint32_t method) {
    uint32_t *place = br_map_slot(&table->places, BR_KEY(signature));
    if (*place == BR_NONE) {
        *place = table->lists.len;
        BR_PUSH(table->lists, (br_ids){0});
    }
    BR_PUSH(table->lists.items[*place], method);
}

br_ids fold_table_get(const fold_method_table *table, uint64_t signature) {
    uint32_t place = br_map_get(&table->places, BR_KEY(signature));
    return place == BR_NONE ? (br_ids){0} : table->lists.items[place];
}

void fold_table_dispose(fold_method_table *table) {
    BR_EACH(list, table->lists) free(list->items);
    free(table->lists.items);
    br_map_dispose(&table->places);
}

typedef struct {
    folding *f;
    fold_method_table virtuals;
    uint64_t to_string;
} resolver;

void fold_add_call(folding *f, uint32_t caller, uint32_t use, uint32_t callee) {
    if (callee == BR_NONE || !f->methods[callee].ran || !f->methods[caller].ran) return;
    BR_PUSH(f->methods[caller].callees, (fold_call){callee, use});
    BR_PUSH(f->methods[callee].callers, (fold_call){caller, use});
}

static bool may_answer(const idx_program *program, const cf_reference *call, const idx_target *target,
                       const idx_member *method) {
    if (target->cls == BR_NONE) {
        if (idx_type_is_value(call->target.owner) && !br_str_is(call->target.owner, "java/lang/CharSequence"))
            return false;
        BR_EACH(subtype, program->classes.items[method->cls].subtypes)
            if (idx_method_is_callback(program, *subtype, method)) return true;
        return idx_method_is_callback(program, method->cls, method);
    }
    /* A class may implement an interface with a method that it inherits from outside that interface's family. */
    return (program->classes.items[target->cls].file.access & CF_ACC_INTERFACE) ||
           idx_class_extends(program, method->cls, target->cls);
}

/* Code outside the project calls back into an object that this method builds, or takes from a singleton's field. */
void fold_add_callbacks(resolver *r, uint32_t caller, uint32_t cls) {
    const idx_program *program = r->f->program;
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            if (r->f->methods[idx_method_number(program, method)].ran && method->signature != r->to_string &&
                idx_method_is_callback(program, cls, method))
                fold_add_call(r->f, caller, BR_NONE, idx_method_number(program, method));
}

/* An iterator or an entry that came out of one of the JDK's own collections is the JDK's too. */
static bool is_jdk_object(const folding *f, uint32_t caller, uint32_t use) {
    const idx_effects *effects = idx_method_flow(f->program, caller);
    const cf_use *call = &effects->flow.items[use];
    if (!call->operand_count ||
        !br_str_is_any(call->reference.target.owner,
                       BR_ANY("java/util/Iterator", "java/util/ListIterator", "java/util/Map$Entry")))
        return false;
    uint64_t origins = call->operands[0].is;
    for (uint32_t i = 0; i < use; i++)
        if (effects->targets[i].cls == BR_NONE &&
            br_str_is_any(effects->flow.items[i].reference.target.name, BR_ANY("iterator", "listIterator", "next")))
            origins &= ~effects->flow.items[i].bit;
    BR_EACH(known, f->methods[caller].callees)
        if (known->use != BR_NONE) origins |= effects->flow.items[known->use].bit & call->operands[0].is;
    return !origins;
}

static void add_use(resolver *r, uint32_t caller, uint32_t use, const cf_reference *call, const idx_target *target) {
    folding *f = r->f;
    if (target->cls != BR_NONE &&
        (br_str_is(call->target.name, "INSTANCE") ||
         (br_str_is(call->target.name, "<init>") && target->cls != f->program->methods.items[caller].cls)))
        fold_add_callbacks(r, caller, target->cls);
    if (!cf_is_call(call->kind)) return;
    fold_add_call(f, caller, use, target->member);
    if (target->member == BR_NONE)
        f->methods[caller].may_reflect |= idx_call_may_reflect(call, target->library != BR_NONE);
    if (call->kind != CF_CALL_VIRTUAL) return;
    br_ids overrides = fold_table_get(&r->virtuals, target->signature);
    if (overrides.len && target->cls == BR_NONE && is_jdk_object(f, caller, use)) return;
    BR_EACH(method, overrides)
        if (*method != target->member && may_answer(f->program, call, target, &f->program->methods.items[*method]))
            fold_add_call(f, caller, use, *method);
}

void fold_calls(folding *f) {
    idx_program *program = f->program;
    resolver r = {.f = f, .to_string = idx_name_signature(BR_S(".toString()Ljava/lang/String;"))};
    BR_EACH(activity, f->activities)
        BR_EACH(probe, activity->probes)
            if (*probe < program->methods.len) f->methods[*probe].ran = true;
    for (uint32_t method = 0; method < program->methods.len; method++)
        if (f->methods[method].ran && idx_method_is_virtual(&program->methods.items[method]))
            fold_table_add(&r.virtuals, program->methods.items[method].signature, method);

    br_ids to_strings = fold_table_get(&r.virtuals, r.to_string);
    for (uint32_t method = 0; method < program->methods.len; method++) {
        if (!f->methods[method].ran) continue;
        const idx_member *entry = &program->methods.items[method];
        f->methods[method].is_entry = br_str_is(entry->member->name, "<init>")
                                          ? idx_class_is_test_code(program, entry->cls)
                                          : idx_method_is_entry(program, entry);
        const idx_effects *effects = idx_method_effects(program, method);
        bool formats = effects->flow.formats;
        for (uint32_t i = 0; i < effects->flow.len; i++) {
            add_use(&r, method, i, &effects->flow.items[i].reference, &effects->targets[i]);
            formats |= idx_call_formats(&effects->flow.items[i].reference);
        }
        /* In a method that throws, that is taken to be for the message. */
        if (formats && !idx_method_flow(program, method)->flow.throws)
            BR_EACH(callee, to_strings) fold_add_call(f, method, BR_NONE, *callee);
    }
    BR_EACH(call, f->woven_calls) fold_add_call(f, call->from, BR_NONE, call->to);
    fold_table_dispose(&r.virtuals);
    fold_lambda_calls(f);
}
