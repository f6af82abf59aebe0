#include "classfile/flow.h"

/*
 * One pass in code order models the operand stack. A local holds everything ever stored in it, so passes repeat
 * until the locals stop growing. Stacks meet only at forward jumps, as in a conditional expression.
 */

enum { MOST_PASSES = 16, NO_LOCAL = -1, DEEPEST_KEPT_STACK = 16, USE_BITS = 64 - CF_PARAMETER_BITS };

/* By constant: one more than the place of its first use, for reads and calls and then for writes. */
static _Thread_local uint32_t first_use[2][UINT16_MAX + 1];

static uint32_t *first_use_of(uint16_t constant, bool is_write) {
    return &first_use[is_write][constant];
}

static uint32_t *slot_of(const cf_reference *reference) {
    bool is_write = !reference->by_handle && (reference->kind == CF_PUT_FIELD || reference->kind == CF_PUT_STATIC);
    return first_use_of(reference->constant, is_write);
}

typedef BR_VEC(cf_use) listing;

static bool is_same(const cf_reference *a, const cf_reference *b) {
    return a->kind == b->kind && a->target.owner.ptr == b->target.owner.ptr &&
           a->target.name.ptr == b->target.name.ptr && a->target.descriptor.ptr == b->target.descriptor.ptr;
}

static void list_use(const cf_reference *reference, void *context) {
    listing *list = context;
    uint32_t *first = slot_of(reference);
    for (uint32_t i = *first; i && i <= list->len; i++) {
        const cf_reference *known = &list->items[i - 1].reference;
        if (known->constant != reference->constant) break;
        if (is_same(known, reference)) return;
    }
    if (!*first) *first = list->len + 1;
    BR_PUSH(*list, (cf_use){.reference = *reference});
}

static br_str result_type(const cf_use *use) {
    const cf_reference *reference = &use->reference;
    if (reference->by_handle) return reference->lambda.owner;
    return cf_is_call(reference->kind) ? cf_descriptor_result(reference->target.descriptor)
                                       : reference->target.descriptor;
}

static int by_result_type(const void *left, const void *right) {
    const cf_use *a = *(cf_use *const *)left, *b = *(cf_use *const *)right;
    int order = br_str_compare(result_type(a), result_type(b));
    return order ? order : (a > b) - (a < b);
}

/* Gives a bit to each run of up to `sharers` uses with one result type. Says whether the bits were enough. */
static bool deal_bits(cf_use **uses, uint32_t count, uint32_t sharers) {
    uint32_t taken = 0;
    for (uint32_t i = 0, run = 0; i < count; i++, run++) {
        if (i == 0 || run == sharers || !br_str_eq(result_type(uses[i]), result_type(uses[i - 1]))) {
            run = 0;
            taken++;
        }
        uses[i]->bit = (uint64_t)1 << (CF_PARAMETER_BITS + (taken - 1) % USE_BITS);
    }
    return taken <= USE_BITS;
}

/* Where bits are short, a list must not be mistaken for an array of constants, so only alike uses share one. */
static void give_bits(cf_flow *flow) {
    BR_VEC(cf_use *) uses = {0};
    uint32_t count = 0;
    BR_EACH(use, *flow)
        if (use->reference.kind != CF_USE_TYPE) use->bit = (uint64_t)1 << (CF_PARAMETER_BITS + count++ % USE_BITS);
    if (count <= USE_BITS) return;
    BR_EACH(use, *flow)
        if (use->bit) BR_PUSH(uses, use);
    qsort((void *)uses.items, uses.len, sizeof *uses.items, by_result_type);
    for (uint32_t sharers = 2; !deal_bits(uses.items, count, sharers) && sharers < count;) sharers += sharers / 2;
    free((void *)uses.items);
}

static bool joins_object(const cf_class *cls, const cf_member *method) {
    cf_code code;
    if (!cf_code_parse(&code, method)) return false;
    for (cf_instruction at = {0}; cf_instruction_next(&at, &code);) {
        if (at.opcode != CF_OP_INVOKEDYNAMIC) continue;
        cf_symbol site = cf_pool_symbol(cls, cf_instruction_constant(&at));
        if (!br_str_starts(site.name, "makeConcat")) continue;
        for (br_str type; (type = cf_descriptor_next(&site.descriptor)).len;)
            if (type.len > 1 && !br_str_is(type, "Ljava/lang/String;")) return true;
    }
    return false;
}

void cf_flow_init(cf_flow *flow, br_arena *arena, const cf_class *cls, const cf_member *method) {
    listing list = {0};
    cf_references_visit(cls, method, list_use, &list);
    *flow = (cf_flow){.items = br_arena_copy(arena, list.items, list.len, sizeof(cf_use)), .len = list.len};
    BR_EACH(use, *flow) {
        *slot_of(&use->reference) = 0;
        if (br_str_is(use->reference.target.owner, "java/lang/invoke/StringConcatFactory"))
            flow->formats = joins_object(cls, method);
    }
    give_bits(flow);
    free(list.items);
}

typedef struct {
    cf_value value;
    int32_t local; /* the local that it was loaded from */
} slot;

typedef struct {
    uint32_t depth;
    slot top[DEEPEST_KEPT_STACK];
} kept_stack;

typedef struct {
    cf_flow *flow;
    br_arena *arena;
    const cf_class *cls;
    cf_code code;
    bool is_static, grew;
    cf_value *locals;
    slot *stack;
    uint32_t depth;
    uint16_t *kept_at; /* by pc: one more than a place in `kept` */
    BR_VEC(kept_stack) kept;
} machine;

/* By opcode: the slots that it pops and pushes. '-' marks those that step() treats by themselves. */
static const char POPS[] = "0000000000000000"
                           "00000-----------"
                           "--------------22"
                           "222222----------"
                           "---------------3"
                           "434333312-------"
                           "2424242424242424"
                           "2424121223232324"
                           "2424-11122211122"
                           "2111422441111112"
                           "2222222000111212"
                           "10---------01111"
                           "-111--1100";
static const char PUSHES[] = "0111111112211122"
                             "11112-----------"
                             "--------------12"
                             "121111----------"
                             "---------------0"
                             "000000000-------"
                             "1212121212121212"
                             "1212121212121212"
                             "1212-21211212212"
                             "1111111110000000"
                             "0000000000000000"
                             "00---------11110"
                             "-100--0000";

static void merge(cf_value *into, cf_value value) {
    into->is |= value.is;
    into->feeds |= value.feeds;
}

static void push(machine *m, slot value, unsigned size) {
    for (; size && m->depth < m->code.max_stack; size--) m->stack[m->depth++] = value;
}

static slot pop(machine *m, unsigned size) {
    slot value = {.local = NO_LOCAL};
    for (; size && m->depth; size--) value = m->stack[--m->depth];
    return value;
}

static void store_local(machine *m, uint32_t local, cf_value value) {
    if (local >= m->code.max_locals) return;
    cf_value *held = &m->locals[local];
    if ((value.is & ~held->is) || (value.feeds & ~held->feeds)) m->grew = true;
    merge(held, value);
}

/* What is done to an object feeds the local that holds it, or its copy on the stack while it is being built. */
static void fill(machine *m, slot object, uint64_t feeds, bool may_have_copy) {
    if (object.local == NO_LOCAL && may_have_copy && m->depth) m->stack[m->depth - 1].value.feeds |= feeds;
    if (object.local > 0 || (object.local == 0 && m->is_static))
        store_local(m, (uint32_t)object.local, (cf_value){0, feeds});
}

/* Loads and stores come in fives, by type: int, long, float, double, reference. */
static void move_local(machine *m, bool is_store, unsigned type, uint32_t local) {
    unsigned size = type == 1 || type == 3 ? 2 : 1;
    if (is_store)
        store_local(m, local, pop(m, size).value);
    else if (local < m->code.max_locals)
        push(m, (slot){m->locals[local], type == 4 ? (int32_t)local : NO_LOCAL}, size);
}

static bool step_local(machine *m, const cf_instruction *at) {
    bool is_wide = at->opcode == CF_OP_WIDE;
    unsigned opcode = is_wide ? at->bytes[1] : at->opcode;
    bool is_store = opcode >= CF_OP_ISTORE;
    unsigned offset = opcode - (is_store ? CF_OP_ISTORE : CF_OP_ILOAD);
    if (offset < 5)
        move_local(m, is_store, offset, is_wide ? br_load_u2(at->bytes + 2) : at->bytes[1]);
    else if (offset < 25)
        move_local(m, is_store, (offset - 5) / 4, (offset - 5) % 4);
    return offset < 25;
}

static void step_shuffle(machine *m, uint8_t opcode) {
    uint32_t copied = opcode == CF_OP_SWAP ? 1 : 1 + (uint32_t)(opcode - CF_OP_DUP) / 3;
    uint32_t span = opcode == CF_OP_SWAP ? 2 : copied + (uint32_t)(opcode - CF_OP_DUP) % 3;
    if (m->depth < span) return;
    slot *base = m->stack + m->depth - span;
    memmove(base + copied, base, span * sizeof *base); /* the stack has two spare slots */
    memcpy(base, base + span, copied * sizeof *base);
    if (opcode != CF_OP_SWAP && m->depth + copied <= m->code.max_stack) m->depth += copied;
}

typedef struct {
    br_str types[256];
    uint32_t count;
    br_str result;
} signature;

static void read_signature(signature *out, uint8_t opcode, br_str descriptor) {
    out->count = 0;
    bool has_object = opcode >= CF_OP_GETFIELD && opcode != CF_OP_INVOKESTATIC && opcode != CF_OP_INVOKEDYNAMIC;
    if (has_object) out->types[out->count++] = BR_S("L;");
    if (opcode == CF_OP_GETSTATIC || opcode == CF_OP_GETFIELD) {
        out->result = descriptor;
        return;
    }
    out->result = opcode >= CF_OP_INVOKEVIRTUAL ? cf_descriptor_result(descriptor) : BR_S("V");
    for (br_str type; out->count < BR_COUNT(out->types) && (type = cf_descriptor_next(&descriptor)).len;)
        out->types[out->count++] = type;
}

/* Notes the operands in each use that the instruction makes, and gives the bits of those uses. */
static uint64_t note_operands(machine *m, const cf_instruction *at, const slot *operands, uint32_t count) {
    uint16_t constant = cf_instruction_constant(at);
    uint64_t bits = 0;
    uint32_t first = *first_use_of(constant, at->opcode == CF_OP_PUTFIELD || at->opcode == CF_OP_PUTSTATIC);
    for (uint32_t i = first; i && i <= m->flow->len && m->flow->items[i - 1].reference.constant == constant; i++) {
        cf_use *use = &m->flow->items[i - 1];
        if (at->opcode != CF_OP_INVOKEDYNAMIC && i != first) break;
        if (!use->operands) {
            use->operands = br_arena_alloc(m->arena, count, sizeof *use->operands);
            use->operand_count = count;
        }
        for (uint32_t k = 0; k < count && k < use->operand_count; k++) merge(&use->operands[k], operands[k].value);
        bits |= use->bit;
    }
    return bits;
}

static void step_member(machine *m, const cf_instruction *at) {
    cf_symbol symbol = cf_pool_symbol(m->cls, cf_instruction_constant(at));
    signature shape;
    read_signature(&shape, at->opcode, symbol.descriptor);
    slot operands[BR_COUNT(shape.types)];
    uint64_t feeds = 0;
    for (uint32_t i = shape.count; i--;) {
        operands[i] = pop(m, cf_type_slots(shape.types[i]));
        feeds |= operands[i].value.feeds;
    }
    uint64_t bits = note_operands(m, at, operands, shape.count);
    feeds |= bits;
    /* A call is taken to fill its receiver, and any container that it is handed. */
    if (at->opcode == CF_OP_PUTFIELD || at->opcode >= CF_OP_INVOKEVIRTUAL)
        for (uint32_t i = 0; i < (at->opcode == CF_OP_PUTFIELD ? 1 : shape.count); i++)
            if (br_str_starts_any(shape.types[i], BR_ANY("L;", "[", "Ljava/util/", "Ljava/lang/StringB")))
                fill(m, operands[i], feeds, i == 0 && br_str_is(symbol.name, "<init>"));
    push(m, (slot){{shape.result.len > 1 ? bits : 0, feeds}, NO_LOCAL}, cf_type_slots(shape.result));
}

static void keep_stack(machine *m, int64_t target, uint32_t from) {
    if (m->depth == 0 || target <= from || target >= (int64_t)m->code.instructions.len) return;
    if (!m->kept_at) m->kept_at = br_alloc(m->code.instructions.len, sizeof *m->kept_at);
    if (!m->kept_at[target]) {
        BR_PUSH(m->kept, (kept_stack){.depth = m->depth});
        m->kept_at[target] = (uint16_t)m->kept.len;
    }
    kept_stack *kept = &m->kept.items[m->kept_at[target] - 1];
    for (uint32_t i = 0; i < m->depth && i < DEEPEST_KEPT_STACK; i++)
        merge(&kept->top[i].value, m->stack[m->depth - 1 - i].value);
}

static void rejoin_stack(machine *m, uint32_t pc) {
    if (!m->kept_at || !m->kept_at[pc]) return;
    const kept_stack *kept = &m->kept.items[m->kept_at[pc] - 1];
    while (m->depth < kept->depth) m->stack[m->depth++] = (slot){.local = NO_LOCAL};
    for (uint32_t i = 0; i < m->depth && i < DEEPEST_KEPT_STACK; i++)
        merge(&m->stack[m->depth - 1 - i].value, kept->top[i].value);
    /* The condition chose the value. */
    for (uint32_t i = 0; i < m->depth && i < 2; i++) m->stack[m->depth - 1 - i].value.feeds |= m->flow->tested;
}

static void step_plain(machine *m, const cf_instruction *at, unsigned pops, unsigned pushes) {
    slot deepest = {.local = NO_LOCAL};
    uint64_t feeds = 0;
    if (at->opcode >= CF_OP_IASTORE && at->opcode <= CF_OP_SASTORE && m->depth)
        m->flow->in_arrays |= m->stack[m->depth - 1].value.is;
    for (; pops; pops--) {
        deepest = pop(m, 1);
        feeds |= deepest.value.feeds;
    }
    push(m, (slot){{at->opcode == CF_OP_AALOAD ? deepest.value.is : 0, feeds}, NO_LOCAL}, pushes);
    if (at->opcode >= CF_OP_IASTORE && at->opcode <= CF_OP_SASTORE) {
        m->flow->arrays |= deepest.value.is;
        if (deepest.value.is) m->flow->element |= feeds;
        fill(m, deepest, feeds, true);
    }
    if (at->opcode >= CF_OP_IRETURN && at->opcode < CF_OP_RETURN) merge(&m->flow->returned, deepest.value);
    uint32_t jumps = cf_instruction_jump_count(at);
    if (jumps) m->flow->tested |= feeds;
    for (uint32_t i = 0; i < jumps; i++) keep_stack(m, cf_instruction_jump(at, i).target, at->pc);
    if ((at->opcode >= CF_OP_GOTO && at->opcode <= CF_OP_RETURN) || at->opcode == CF_OP_ATHROW ||
        at->opcode == CF_OP_GOTO_W)
        m->depth = 0;
}

static void step(machine *m, const cf_instruction *at) {
    uint8_t opcode = at->opcode;
    if (POPS[opcode] != '-')
        step_plain(m, at, (unsigned)(POPS[opcode] - '0'), (unsigned)(PUSHES[opcode] - '0'));
    else if (opcode >= CF_OP_GETSTATIC && opcode <= CF_OP_INVOKEDYNAMIC)
        step_member(m, at);
    else if (opcode >= CF_OP_DUP && opcode <= CF_OP_SWAP)
        step_shuffle(m, opcode);
    else if (opcode == CF_OP_MULTIANEWARRAY)
        step_plain(m, at, at->bytes[3], 1);
    else
        step_local(m, at); /* leaves checkcast and iinc, which change no origin */
}

static void seed_parameters(machine *m, br_str descriptor) {
    uint32_t local = 0, number = 0;
    for (br_str type = m->is_static ? cf_descriptor_next(&descriptor) : BR_S("L;"); type.len;
         type = cf_descriptor_next(&descriptor), number++) {
        store_local(m, local, (cf_value){cf_parameter_bit(number), cf_parameter_bit(number)});
        local += cf_type_slots(type);
    }
}

static void run_pass(machine *m) {
    m->depth = 0;
    m->grew = false;
    uint8_t previous = CF_OP_NOP;
    for (cf_instruction at = {0}; cf_instruction_next(&at, &m->code); previous = at.opcode) {
        rejoin_stack(m, at.pc);
        step(m, &at);
        if (at.opcode == CF_OP_ATHROW && previous == CF_OP_INVOKESPECIAL) m->flow->throws = true;
    }
}

void cf_flow_trace(cf_flow *flow, br_arena *arena, const cf_class *cls, const cf_member *method) {
    if (flow->traced) return;
    flow->traced = true;
    machine m = {.flow = flow, .arena = arena, .cls = cls, .is_static = method->access & CF_ACC_STATIC};
    if (!cf_code_parse(&m.code, method)) return;
    m.locals = br_alloc(m.code.max_locals, sizeof *m.locals);
    m.stack = br_alloc(m.code.max_stack + (size_t)2, sizeof *m.stack);
    for (uint32_t i = flow->len; i--;) *slot_of(&flow->items[i].reference) = i + 1;
    seed_parameters(&m, method->descriptor);
    unsigned passes = 0;
    do run_pass(&m);
    while (m.grew && ++passes < MOST_PASSES);
    BR_EACH(use, *flow) *slot_of(&use->reference) = 0;
    free(m.locals);
    free(m.stack);
    free(m.kept_at);
    free(m.kept.items);
}
