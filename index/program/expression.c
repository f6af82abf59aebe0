#include "index/program/expression.h"

#include "common/map.h"
#include "index/program/library_calls.h"

/* A longer array might not fit a small heap. */
enum { LONGEST_SAFE_ARRAY = 1 << 14, UNKNOWN = -1 };

static bool push(idx_expression *e, int32_t value) {
    if (e->depth == IDX_DEEPEST_EXPRESSION) return false;
    e->stack[e->depth++] = value;
    return true;
}

static bool pop(idx_expression *e, uint32_t count) {
    if (e->depth < count) return false;
    e->depth -= count;
    return true;
}

static bool compute(idx_expression *e, uint32_t operands, bool is_safe) {
    e->may_throw |= !is_safe;
    return pop(e, operands) && push(e, UNKNOWN);
}

static bool push_constant(idx_expression *e, uint16_t index) {
    uint8_t tag = cf_pool_tag(e->file, index);
    if (tag == CF_INTEGER) return push(e, (int32_t)br_load_u4(cf_pool_body(e->file, index)));
    return compute(e, 0, tag == CF_STRING || tag == CF_FLOAT || tag == CF_LONG || tag == CF_DOUBLE);
}

static bool make_array(idx_expression *e, br_str element) {
    if (!e->depth) return false;
    if (br_str_starts(element, "[")) element = cf_type_class(element);
    int32_t length = e->stack[e->depth - 1];
    e->may_throw |= (element.len && !br_str_starts(element, "java/")) || length < 0 || length > LONGEST_SAFE_ARRAY;
    return true;
}

static bool store_element(idx_expression *e) {
    /* Only the copy that an array's own initialiser makes: any other array may be shared. */
    if (e->depth < 4) return false;
    e->depth -= 3;
    int32_t length = e->stack[e->depth], place = e->stack[e->depth + 1];
    return place >= 0 && place < length;
}

static bool call(idx_expression *e, cf_symbol callee, bool has_receiver) {
    uint32_t operands = has_receiver;
    for (br_str rest = callee.descriptor; cf_descriptor_next(&rest).len;) operands++;
    if (!br_str_ends(callee.descriptor, ")V")) return compute(e, operands, idx_call_cannot_fail(callee));
    e->may_throw |= !idx_call_cannot_fail(callee);
    return br_str_is(callee.name, "<init>") && pop(e, operands) && e->depth;
}

/* What javac writes for a class with an `assert`. It is the only expression with a branch. */
static bool skip_assertion_switch(const cf_class *file, cf_instruction *at, const cf_code *code) {
    static const uint8_t REST[] = {CF_OP_IFNE, 0, 7, CF_OP_ICONST_0 + 1, CF_OP_GOTO, 0, 4, CF_OP_ICONST_0};
    cf_instruction next = *at;
    if (cf_pool_tag(file, cf_instruction_constant(at)) != CF_CLASS || !cf_instruction_next(&next, code) ||
        !br_str_is(cf_pool_symbol(file, cf_instruction_constant(&next)).name, "desiredAssertionStatus") ||
        !br_str_eq(br_str_head(br_str_from(code->instructions, next.pc + next.size), sizeof REST), BR_KEY(REST)))
        return false;
    for (size_t end = next.pc + next.size + sizeof REST; at->pc + at->size < end;) cf_instruction_next(at, code);
    return true;
}

bool idx_expression_extend(idx_expression *e, cf_instruction *at, const cf_code *code) {
    uint16_t constant = cf_instruction_constant(at);
    cf_symbol symbol = cf_pool_symbol(e->file, constant);
    switch (at->opcode) {
    case CF_OP_ACONST_NULL: return compute(e, 0, false);
    case CF_OP_BIPUSH: return push(e, at->bytes[1] <= INT8_MAX ? at->bytes[1] : UNKNOWN);
    case CF_OP_SIPUSH: return push(e, (int16_t)br_load_u2(at->bytes + 1));
    case CF_OP_LDC:
    case CF_OP_LDC_W:
    case CF_OP_LDC2_W:
        return !e->depth && skip_assertion_switch(e->file, at, code) ? push(e, UNKNOWN) : push_constant(e, constant);
    case CF_OP_DUP: return e->depth && push(e, e->stack[e->depth - 1]);
    case CF_OP_NEWARRAY:
    case CF_OP_ANEWARRAY: return make_array(e, cf_pool_text(e->file, constant, CF_CLASS));
    case CF_OP_NEW: return compute(e, 0, br_str_starts(cf_pool_text(e->file, constant, CF_CLASS), "java/"));
    case CF_OP_GETSTATIC: return compute(e, 0, br_str_is(symbol.owner, "java/nio/charset/StandardCharsets"));
    case CF_OP_GETFIELD:
    case CF_OP_CHECKCAST: return compute(e, 1, false);
    case CF_OP_INVOKEVIRTUAL:
    case CF_OP_INVOKESPECIAL:
    case CF_OP_INVOKEINTERFACE: return call(e, symbol, true);
    case CF_OP_INVOKESTATIC:
    case CF_OP_INVOKEDYNAMIC: return call(e, symbol, false);
    default: break;
    }
    if (at->opcode > CF_OP_ACONST_NULL && at->opcode < CF_OP_BIPUSH)
        return push(e, at->opcode < CF_OP_LCONST_0 ? at->opcode - CF_OP_ICONST_0 : UNKNOWN);
    return at->opcode >= CF_OP_IASTORE && at->opcode <= CF_OP_SASTORE && store_element(e);
}
