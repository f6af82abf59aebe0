/* The invocation edges among the methods that ran, with virtual calls resolved to what ran. */
#include "index/fold/folding.h"
#include "index/program/library_calls.h"

#include <assert.h>

void fold_table_add(fold_method_table *table, uint64_t signature, uint32_t method) {
    uint32_t *place = br_map_slot(&table->places, BR_KEY(signature));
    if (*place == BR_NONE) {
        *place = table->lists.len;
        BR_PUSH(table->lists, (br_ids){0});
    }
    assert(table->lists.items);
    BR_PUSH(table->lists.items[*place], method);
}

br_ids fold_table_get(const fold_method_table *table, uint64_t signature) {
    uint32_t place = br_map_get(&table->places, BR_KEY(signature));
    return place < table->lists.len ? table->lists.items[place] : (br_ids){0};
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

/* Whether `owner` is one of the JDK's collection classes, and not this class's superclass. */
static bool is_unrelated_collection(const idx_program *program, uint32_t cls, br_str owner) {
    if (!br_str_starts_any(owner, BR_ANY("java/util/Array", "java/util/Hash", "java/util/Linked", "java/util/Tree",
                                         "java/util/concurrent/ConcurrentHash")))
        return false;
    BR_EACH(ancestor, program->classes.items[cls].lineage) {
        br_str super_name = program->classes.items[*ancestor].file.super_name;
        if (idx_library_of(program, super_name) != BR_NONE ||
            br_str_ends(super_name, br_str_ends(owner, "Map") ? "HashMap" : "HashSet") || br_str_eq(super_name, owner))
            return false;
    }
    return true;
}

/* A type that we do not know can only be the supertype of a class that has such a supertype. */
static bool may_answer_as(const idx_program *program, uint32_t cls, br_str owner, const idx_member *method) {
    return idx_method_is_callback(program, cls, method) && !is_unrelated_collection(program, cls, owner) &&
           (program->classes.items[cls].has_open_supertype ||
            idx_jdk_types_add(&(idx_jdk_types){0}, owner) == IDX_CALLS_KNOWN ||
            idx_jdk_types_declare(0, method->member->name));
}

static bool may_answer(const idx_program *program, const cf_reference *call, const idx_target *target,
                       const idx_member *method) {
    br_str owner = call->target.owner;
    if (target->cls == BR_NONE) {
        BR_EACH(subtype, program->classes.items[method->cls].subtypes)
            if (may_answer_as(program, *subtype, owner, method)) return true;
        return may_answer_as(program, method->cls, owner, method);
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
                fold_add_call(r->f, caller, BR_NONE, idx_method_number(program, method));
}

/* An iterator that this method asked for is the JDK's, or was built by a callee and is reached as its callback. */
static bool is_own_iterator(const folding *f, uint32_t caller, uint32_t use) {
    const idx_effects *effects = idx_method_flow(f->program, caller);
    const cf_use *call = &effects->flow.items[use];
    if (!call->operand_count ||
        !br_str_is_any(call->reference.target.owner, BR_ANY("java/util/Iterator", "java/util/ListIterator")))
        return false;
    uint64_t origins = call->operands[0].is;
    BR_EACH(other, effects->flow)
        if (br_str_is_any(other->reference.target.name, BR_ANY("iterator", "listIterator"))) origins &= ~other->bit;
    return !origins;
}

/* A function that came from elsewhere may be an object of any class, which the JDK then calls unseen. */
static bool passes_function_on(const folding *f, uint32_t caller, uint32_t use) {
    const idx_effects *effects = idx_method_effects(f->program, caller);
    if (!idx_call_fills_lazily(&effects->flow.items[use].reference)) return false;
    const cf_use *call = &idx_method_flow(f->program, caller)->flow.items[use];
    uint64_t origins = call->operand_count && br_str_has(call->reference.target.descriptor, "Ljava/util/function/")
                           ? call->operands[call->operand_count - 1].is
                           : 0;
    BR_EACH(other, effects->flow)
        if (other->reference.by_handle) origins &= ~other->bit;
    return origins != 0;
}

/* The method that one of the JDK's helpers calls on its arguments. */
static br_str relayed_by(cf_symbol helper) {
    if (!br_str_is_any(helper.owner, BR_ANY("java/util/Objects", "java/util/Arrays"))) return BR_S("");
    if (br_str_is_any(helper.name, BR_ANY("equals", "deepEquals"))) return BR_S(".equals(Ljava/lang/Object;)Z");
    return br_str_is_any(helper.name, BR_ANY("hash", "hashCode", "deepHashCode")) ? BR_S(".hashCode()I") : BR_S("");
}

static void add_use(resolver *r, uint32_t caller, uint32_t use, const cf_reference *call, const idx_target *target) {
    folding *f = r->f;
    const idx_member *from = &f->program->methods.items[caller];
    bool delegates = target->cls == from->cls && br_str_is(from->member->name, "<init>");
    if (target->cls != BR_NONE &&
        (br_str_is(call->target.name, "INSTANCE") || (br_str_is(call->target.name, "<init>") && !delegates)))
        add_callbacks(r, caller, target->cls);
    if (!cf_is_call(call->kind)) return;
    br_str relayed = relayed_by(call->target);
    br_ids reached = relayed.len ? fold_table_get(&r->virtuals, idx_name_signature(relayed)) : (br_ids){0};
    BR_EACH(method, reached) fold_add_call(f, caller, use, *method);
    fold_add_call(f, caller, use, target->member);
    if (target->member == BR_NONE)
        f->methods[caller].may_reflect |=
            idx_call_may_reflect(call, target->library != BR_NONE) || passes_function_on(f, caller, use);
    if (call->kind != CF_CALL_VIRTUAL) return;
    br_ids overrides = fold_table_get(&r->virtuals, target->signature);
    bool is_final = overrides.len && idx_type_is_final(call->target.owner);
    if (!overrides.len || (target->cls == BR_NONE && (is_final || is_own_iterator(f, caller, use)))) return;
    BR_EACH(method, overrides)
        if (*method != target->member && may_answer(f->program, call, target, &f->program->methods.items[*method]))
            fold_add_call(f, caller, use, *method);
}

/* JUnit 3's tests, and TestNG's under a class's annotation, have none of their own. */
static void mark_entries(folding *f, const fold_activity *test) {
    uint32_t cls = fold_node_of(f, test)->kind == IDX_RECORD ? idx_class_find(f->program, test->class_name) : BR_NONE;
    if (cls == BR_NONE) return;
    BR_EACH(ancestor, f->program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(f->program, *ancestor)) {
            br_str name = method->member->name;
            if (test->method.len ? br_str_eq(name, test->method)
                                 : br_str_starts_any(name, BR_ANY("test", "setUp", "tearDown")))
                f->methods[idx_method_number(f->program, method)].is_entry = true;
        }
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
        f->methods[method].is_entry |= br_str_is(entry->member->name, "<init>")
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
    BR_EACH(activity, f->activities) mark_entries(f, activity);
    BR_EACH(call, f->woven_calls) fold_add_call(f, call->from, BR_NONE, call->to);
    fold_table_dispose(&r.virtuals);
    fold_lambda_calls(f);
}
