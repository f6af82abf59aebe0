#include "index/program/effects.h"

#include "index/program/library_calls.h"

/* How far a value is followed through getters, and a container through the helpers that change it. */
enum { DEEPEST_ALIAS = 6, DEEPEST_HELPER = 8 };

static uint32_t foreign_state(idx_program *program, br_str name) {
    uint32_t *slot = br_map_slot(&program->foreign_states_by_name, name);
    if (*slot == BR_NONE) {
        *slot = program->fields.len + program->foreign_states.len;
        BR_PUSH(program->foreign_states, br_map_key(slot));
    }
    return *slot;
}

static idx_target resolve(idx_program *program, const cf_reference *reference) {
    cf_symbol symbol = reference->target;
    idx_target target = {idx_class_find(program, symbol.owner), BR_NONE, BR_NONE, BR_NONE, 0};
    if (target.cls == BR_NONE) target.library = idx_library_of(program, symbol.owner);
    if (reference->kind == CF_USE_TYPE) return target;
    if (target.cls != BR_NONE || reference->kind == CF_CALL_VIRTUAL)
        target.signature = idx_name_signature(idx_symbol_name(program, symbol));
    if (target.cls != BR_NONE)
        target.member = idx_member_resolve(program, target.cls, target.signature);
    else if (idx_call_sets_jvm_default(reference))
        target.state =
            foreign_state(program, br_str_of(idx_call_may_connect(reference) && br_str_has(symbol.owner, "/net/")
                                                 ? IDX_NETWORK_DEFAULTS
                                                 : IDX_JVM_DEFAULTS));
    else if (idx_call_uses_owner_state(reference, target.library != BR_NONE))
        target.state = foreign_state(program, symbol.owner);
    return target;
}

idx_effects *idx_method_effects(idx_program *program, uint32_t method) {
    idx_member *entry = &program->methods.items[method];
    if (entry->effects) return entry->effects;
    idx_effects *effects = entry->effects = br_arena_alloc(&program->arena, 1, sizeof *effects);
    cf_flow_init(&effects->flow, &program->arena, idx_file_of(program, entry), entry->member);
    effects->targets = br_arena_alloc(&program->arena, effects->flow.len, sizeof *effects->targets);
    for (uint32_t i = 0; i < effects->flow.len; i++)
        effects->targets[i] = resolve(program, &effects->flow.items[i].reference);
    return effects;
}

idx_effects *idx_method_flow(idx_program *program, uint32_t method) {
    idx_effects *effects = idx_method_effects(program, method);
    const idx_member *entry = &program->methods.items[method];
    cf_flow_trace(&effects->flow, &program->arena, idx_file_of(program, entry), entry->member);
    return effects;
}

bool idx_state_is_static(const idx_program *program, uint32_t state) {
    return state >= program->fields.len || (program->fields.items[state].member->access & CF_ACC_STATIC);
}

br_str idx_state_name(idx_program *program, uint32_t state) {
    if (state >= program->fields.len) return program->foreign_states.items[state - program->fields.len];
    return idx_member_name(program, &program->fields.items[state]);
}

bool idx_field_holds_container(const idx_member *field) {
    br_str type = field->member->descriptor;
    /* A shared empty array is passed wherever a full one is, but has nothing to change. */
    if (field->is_empty_array) return false;
    return br_str_starts(type, "[") || (type.len > 1 && !idx_type_is_value(cf_type_class(type)));
}

static bool is_read(cf_reference_kind kind) {
    return kind == CF_GET_FIELD || kind == CF_GET_STATIC;
}

/* What is inside one of the project's own objects is reached through that object's fields. */
static bool may_be_container(const idx_program *program, const cf_reference *reference) {
    br_str type = cf_descriptor_result(reference->target.descriptor), name = cf_type_class(type);
    uint32_t cls = idx_class_find(program, name);
    return br_str_starts(type, "[") ||
           (cls == BR_NONE ? !idx_type_is_value(name) : program->classes.items[cls].has_open_supertype);
}

/* Adds the fields that a value of `method` may be, or be inside. Gives the parameters that it may be. */
static uint64_t trace_alias(br_ids *fields, idx_program *program, uint32_t method, uint64_t origins, unsigned depth) {
    const idx_effects *effects = idx_method_flow(program, method);
    uint64_t seen = 0;
    while (origins & ~seen & ~(uint64_t)CF_PARAMETERS) {
        uint64_t fresh = origins & ~seen;
        seen |= fresh;
        for (uint32_t i = 0; i < effects->flow.len; i++) {
            const cf_use *use = &effects->flow.items[i];
            uint32_t member = effects->targets[i].member;
            if (!(use->bit & fresh) || use->reference.by_handle || !may_be_container(program, &use->reference))
                continue;
            uint64_t passed = 0; /* the operands that the call hands back */
            if (is_read(use->reference.kind) && member != BR_NONE) br_ids_add_new(fields, member);
            if (!cf_is_call(use->reference.kind)) continue;
            if (member == BR_NONE)
                passed = idx_call_gives_view(&use->reference);
            else if (depth < DEEPEST_ALIAS)
                passed =
                    trace_alias(fields, program, member, idx_method_flow(program, member)->flow.returned.is, depth + 1);
            for (uint32_t k = 0; k < use->operand_count; k++)
                if (passed & cf_parameter_bit(k)) origins |= use->operands[k].is;
        }
    }
    return origins & CF_PARAMETERS;
}

typedef struct {
    idx_program *program;
    uint32_t method;
    idx_effects *effects;
    BR_VEC(idx_store) stores;
    br_ids fields;
} summary;

/* A constructor or an initialiser that fills its own class's fields builds state; it does not change any. */
static bool is_building(const summary *s, uint32_t state) {
    const idx_member *method = &s->program->methods.items[s->method];
    if (state >= s->program->fields.len) return false;
    return br_str_is(method->member->name, idx_state_is_static(s->program, state) ? "<clinit>" : "<init>") &&
           idx_class_extends(s->program, method->cls, s->program->fields.items[state].cls);
}

/* Groovy's call sites and metaclasses, and the like: caches that a compiler adds, which hold no answers. */
static bool is_bookkeeping(const idx_program *program, uint32_t state) {
    const cf_member *field = state < program->fields.len ? program->fields.items[state].member : NULL;
    return field && (field->access & CF_ACC_SYNTHETIC) &&
           ((field->access & CF_ACC_STATIC) || br_str_is(field->name, "metaClass"));
}

static void add_store(summary *s, idx_store store) {
    if (is_building(s, store.state) || is_bookkeeping(s->program, store.state)) return;
    BR_EACH(known, s->stores) {
        if (known->state != store.state) continue;
        known->feeds |= store.feeds;
        known->is_lazy &= store.is_lazy;
        known->is_setter &= store.is_setter;
        return;
    }
    BR_PUSH(s->stores, store);
}

/* Among the first `count` uses, which are in the order of the code. */
static uint64_t reads_of(const summary *s, uint32_t field, uint32_t count) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_read(s->effects->flow.items[i].reference.kind) && s->effects->targets[i].member == field)
            bits |= s->effects->flow.items[i].bit;
    return bits;
}

/* A test that looks before it writes is still no cache. */
static bool looks_first(const summary *s, uint64_t reads) {
    return (s->effects->flow.tested & reads) && !s->effects->flow.throws &&
           !idx_method_is_test(s->program, &s->program->methods.items[s->method]);
}

/* What a store is given: the value, and the key that it goes under, if any. */
typedef struct {
    cf_value value;
    uint64_t key;
} stored;

static stored stored_by(const cf_use *use, uint32_t first) {
    stored result = {{0, 0}, 0};
    for (uint32_t i = first; i < use->operand_count; i++) {
        result.value.feeds |= use->operands[i].feeds;
        if (i + 1 < use->operand_count) result.key |= use->operands[i].feeds;
    }
    if (first < use->operand_count) result.value.is = use->operands[use->operand_count - 1].is;
    return result;
}

/* Whoever asks a cache brings a key of their own, so it does not matter where the filler's key came from. */
static idx_store store_of(const summary *s, uint32_t state, stored what, bool is_lazy) {
    uint64_t keys = is_lazy ? (what.key | s->effects->flow.tested) & CF_PARAMETERS & ~what.value.is : 0;
    return (idx_store){state, what.value.feeds & ~keys, is_lazy, false};
}

typedef enum { CHANGE, LAZY_FILL, BUFFER_WRITE } change_kind;

static void change_container(summary *s, uint64_t origins, stored what, change_kind kind) {
    s->fields.len = 0;
    s->effects->changed_parameters |= trace_alias(&s->fields, s->program, s->method, origins, 0);
    BR_EACH(id, s->fields) {
        const idx_member *field = &s->program->fields.items[*id];
        /* A buffer in a thread local is scratch memory, which is a pool of one. */
        bool is_scratch = kind == BUFFER_WRITE && br_str_has(field->member->descriptor, "ThreadLocal");
        if (idx_field_holds_container(field))
            add_store(s, store_of(s, *id, what,
                                  kind == LAZY_FILL || is_scratch ||
                                      looks_first(s, origins | reads_of(s, *id, s->effects->flow.len))));
    }
}

static change_kind change_by(const cf_reference *call) {
    if (idx_call_fills_lazily(call)) return LAZY_FILL;
    return br_str_starts_any(call->target.owner,
                             BR_ANY("java/util/Arrays", "java/lang/System", "java/lang/StringB", "java/nio/"))
               ? BUFFER_WRITE
               : CHANGE;
}

static idx_effects *summarize(idx_program *program, uint32_t method, unsigned depth);

/* Whether a parameter can be a container: an array, or an object of a class outside the project. */
static bool takes_container(const idx_program *program, br_str descriptor) {
    for (br_str type; (type = cf_descriptor_next(&descriptor)).len;)
        if (type.ptr[0] == '[' || (type.ptr[0] == 'L' && !idx_type_is_value(cf_type_class(type)) &&
                                   idx_class_find(program, cf_type_class(type)) == BR_NONE))
            return true;
    return false;
}

static void summarize_call(summary *s, const cf_use *use, const idx_target *target, unsigned depth) {
    const cf_reference *call = &use->reference;
    if (target->member == BR_NONE) {
        uint32_t container = idx_call_changes_operand(call);
        if (target->state != BR_NONE && idx_call_changes_owner_state(call))
            add_store(s, store_of(s, target->state, stored_by(use, call->kind != CF_CALL_STATIC),
                                  idx_call_fills_lazily(call)));
        else if (container < use->operand_count)
            change_container(s, use->operands[container].is, stored_by(use, container == 0), change_by(call));
    } else if (depth < DEEPEST_HELPER && takes_container(s->program, call->target.descriptor)) {
        uint64_t changed = summarize(s->program, target->member, depth + 1)->changed_parameters;
        for (uint32_t k = call->kind != CF_CALL_STATIC; k < use->operand_count; k++)
            if (changed & cf_parameter_bit(k))
                change_container(s, use->operands[k].is, stored_by(use, 0),
                                 br_str_has(call->target.descriptor, "[") ? BUFFER_WRITE : CHANGE);
    }
}

static idx_effects *summarize(idx_program *program, uint32_t method, unsigned depth) {
    summary s = {.program = program, .method = method, .effects = idx_method_flow(program, method)};
    if (s.effects->is_summarized) return s.effects;
    s.effects->is_summarized = true;
    const cf_flow *flow = &s.effects->flow;
    for (uint32_t i = 0; i < flow->len; i++) {
        const cf_use *use = &flow->items[i];
        const idx_target *target = &s.effects->targets[i];
        cf_reference_kind kind = use->reference.kind;
        if (cf_is_call(kind)) {
            summarize_call(&s, use, target, depth);
        } else if ((kind == CF_PUT_FIELD || kind == CF_PUT_STATIC) && target->member != BR_NONE) {
            uint64_t reads = reads_of(&s, target->member, flow->len);
            stored what = stored_by(use, kind == CF_PUT_FIELD);
            idx_store store = store_of(&s, target->member, what,
                                       looks_first(&s, reads_of(&s, target->member, i)) &&
                                           (what.value.is || !(what.value.feeds & reads)));
            store.is_setter = !reads;
            add_store(&s, store);
        }
    }
    if (flow->arrays) change_container(&s, flow->arrays, (stored){{0, flow->element}, 0}, BUFFER_WRITE);
    s.effects->stores.items = br_arena_copy(&program->arena, s.stores.items, s.stores.len, sizeof(idx_store));
    s.effects->stores.len = s.stores.len;
    free(s.stores.items);
    free(s.fields.items);
    return s.effects;
}

idx_effects *idx_method_stores(idx_program *program, uint32_t method) {
    return summarize(program, method, 0);
}
