/*
 * Which calls reach which lambdas. Every `Supplier.get` looks alike, so each lambda is followed from where it is made,
 * through parameters, fields and results, to the calls made on it. One that goes into a container or an array is
 * taken to answer every call of its interface's method.
 */
#include "common/hash.h"
#include "index/fold/folding.h"
#include "index/program/library_calls.h"

enum { MOST_PLACES = 256 };

/* Some origins in one method's flow. */
typedef struct {
    uint32_t method;
    uint64_t origins;
} place;

typedef BR_VEC(place) places;

typedef struct {
    folding *f;
    places *field_reads;     /* by field */
    fold_method_table sites; /* the methods that call each interface method */
    places reached;
    br_ids callers;
    uint64_t signature;
    bool is_loose, is_kept;
} tracer;

/* These extend each other, as UnaryOperator does Function. */
static uint64_t site_key(uint64_t signature, br_str interface) {
    return br_hash(signature, br_str_starts(interface, "java/util/function/") ? BR_S("") : interface);
}

static void reach(tracer *t, uint32_t method, uint64_t origins) {
    BR_EACH(known, t->reached)
        if (known->method == method) origins &= ~known->origins;
    t->is_loose |= t->reached.len == MOST_PLACES;
    if (origins && t->reached.len < MOST_PLACES) BR_PUSH(t->reached, (place){method, origins});
}

static void follow_operand(tracer *t, uint32_t method, uint32_t number, uint32_t operand) {
    const idx_effects *effects = t->f->program->methods.items[method].effects;
    const cf_use *use = &effects->flow.items[number];
    const idx_target *target = &effects->targets[number];
    cf_reference_kind kind = use->reference.kind;
    if (kind == CF_CALL_VIRTUAL && operand == 0) {
        if (target->signature == t->signature || use->reference.by_handle) br_ids_add_new(&t->callers, method);
        t->is_loose |= use->reference.by_handle || target->signature != t->signature; /* it is wrapped, as by andThen */
    } else if (!cf_is_call(kind)) {
        if (target->member != BR_NONE && operand + 1 == use->operand_count)
            BR_EACH(read, t->field_reads[target->member]) reach(t, read->method, read->origins);
    } else if (target->member != BR_NONE) {
        /* An abstract method may be another lambda's. */
        t->is_loose |= !t->f->program->methods.items[target->member].member->code.ptr;
        BR_EACH(call, t->f->methods[method].callees)
            if (call->use == number) reach(t, call->method, cf_parameter_bit(operand));
    } else if (idx_call_gives_view(&use->reference) && kind == CF_CALL_STATIC) {
        reach(t, method, use->bit);
    } else {
        br_ids_add_new(&t->callers, method); /* the library calls it on this method's behalf */
        t->is_loose |= idx_call_may_hand_back(&use->reference, target->library != BR_NONE);
        t->is_kept |= idx_call_keeps_callback(&use->reference, target->library != BR_NONE);
    }
}

static void follow(tracer *t, place at) {
    const cf_flow *flow = &idx_method_flow(t->f->program, at.method)->flow;
    t->is_loose |= (flow->in_arrays & at.origins) != 0;
    for (uint32_t i = 0; i < flow->len; i++)
        for (uint32_t k = 0; k < flow->items[i].operand_count; k++)
            if (flow->items[i].operands[k].is & at.origins) follow_operand(t, at.method, i, k);
    if (!(flow->returned.is & at.origins)) return;
    t->is_loose |= t->f->methods[at.method].callers.len == 0;
    BR_EACH(call, t->f->methods[at.method].callers) {
        const cf_use *use =
            call->use == BR_NONE ? NULL : &t->f->program->methods.items[call->method].effects->flow.items[call->use];
        t->is_loose |= !use || use->reference.by_handle;
        if (use) reach(t, call->method, use->bit);
    }
}

static void add_sites(tracer *t, br_str interface) {
    br_ids callers = fold_table_get(&t->sites, site_key(t->signature, interface));
    BR_EACH(caller, callers) BR_PUSH(t->callers, *caller);
}

static void find_callers(tracer *t, uint32_t maker, const cf_use *lambda) {
    idx_program *program = t->f->program;
    t->signature = idx_name_signature(idx_symbol_name(program, lambda->reference.lambda));
    t->reached.len = t->callers.len = 0;
    t->is_loose = t->is_kept = false;
    reach(t, maker, lambda->bit);
    for (uint32_t next = 0; next < t->reached.len; next++) follow(t, t->reached.items[next]);
    if (!t->is_loose) return;
    add_sites(t, lambda->reference.lambda.owner);
    uint32_t implemented = idx_class_find(program, lambda->reference.lambda.owner);
    if (implemented != BR_NONE)
        BR_EACH(ancestor, program->classes.items[implemented].lineage) {
            const cf_class *file = &program->classes.items[*ancestor].file;
            for (size_t k = 0; k < file->interface_count; k++) add_sites(t, cf_class_interface(file, k));
        }
    br_ids_normalize(&t->callers);
}

static void list_places(tracer *t, uint32_t method) {
    const idx_effects *effects = idx_method_effects(t->f->program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_use *use = &effects->flow.items[i];
        const idx_target *target = &effects->targets[i];
        if ((use->reference.kind == CF_GET_FIELD || use->reference.kind == CF_GET_STATIC) && target->member != BR_NONE)
            BR_PUSH(t->field_reads[target->member], (place){method, use->bit});
        bool has_body = target->member != BR_NONE && use->reference.kind == CF_CALL_VIRTUAL &&
                        t->f->program->methods.items[target->member].member->code.ptr;
        if (use->reference.kind == CF_CALL_VIRTUAL && !has_body)
            fold_table_add(&t->sites, site_key(target->signature, use->reference.target.owner), method);
    }
}

/* As a hand-written memoiser does with the map that it captures. */
static bool changes_captures(folding *f, const cf_use *lambda, uint32_t body) {
    uint64_t captures = lambda->operand_count ? cf_parameter_bit(lambda->operand_count - 1) * 2 - 1 : 0;
    return captures && (idx_method_stores(f->program, body)->changed_parameters & captures);
}

void fold_lambda_calls(folding *f) {
    const idx_program *program = f->program;
    tracer t = {.f = f, .field_reads = br_alloc(program->fields.len, sizeof(places))};
    BR_VEC(fold_pair) found = {0};
    for (uint32_t method = 0; method < program->methods.len; method++)
        if (f->methods[method].ran) list_places(&t, method);
    for (uint32_t maker = 0; maker < program->methods.len; maker++)
        BR_EACH(call, f->methods[maker].callees) {
            const cf_use *use =
                call->use == BR_NONE ? NULL : &program->methods.items[maker].effects->flow.items[call->use];
            if (!use || !use->reference.lambda.name.len) continue;
            find_callers(&t, maker, use);
            BR_EACH(caller, t.callers)
                if (*caller != maker || t.is_loose) BR_PUSH(found, (fold_pair){*caller, call->method});
            if (t.is_kept || changes_captures(f, use, call->method)) BR_PUSH(f->methods[maker].callbacks, call->method);
        }
    BR_EACH(edge, found) fold_add_call(f, edge->from, BR_NONE, edge->to);
    for (uint32_t field = 0; field < program->fields.len; field++) free(t.field_reads[field].items);
    free(t.field_reads);
    free(t.reached.items);
    free(t.callers.items);
    free(found.items);
    fold_table_dispose(&t.sites);
}
