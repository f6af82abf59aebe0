#include "classfile/code.h"

enum { LONGEST_CODE = 65535 };

/* By opcode. '0' marks the three whose size varies. */
static const char SIZES[] = "1111111111111111" /* 0x00 constants */
                            "2323322222111111" /* 0x10 pushes, ldc, loads */
                            "1111111111111111"
                            "1111112222211111" /* 0x30 stores */
                            "1111111111111111"
                            "1111111111111111"
                            "1111111111111111"
                            "1111111111111111"
                            "1111311111111111" /* 0x80 iinc */
                            "1111111113333333" /* 0x90 branches */
                            "3333333332001111" /* 0xa0 ret, switches, returns */
                            "1133333335532311" /* 0xb0 fields, calls, new */
                            "3311043355";      /* 0xc0 casts, wide, far branches */

bool cf_code_parse(cf_code *code, const cf_member *method) {
    br_cursor in = br_cursor_on(method->code);
    code->max_stack = br_u2(&in);
    code->max_locals = br_u2(&in);
    code->instructions = br_take(&in, br_u4(&in));
    code->handler_count = br_u2(&in);
    code->handlers = (const uint8_t *)br_take(&in, (size_t)code->handler_count * CF_HANDLER_SIZE).ptr;
    code->attributes = cf_attributes_read(&in);
    return !in.failed && in.left == 0 && code->instructions.len > 0 && code->instructions.len <= LONGEST_CODE;
}

/* A switch's operands start at a multiple of four. */
static uint32_t switch_operands(uint32_t pc) {
    return 4 - pc % 4;
}

static uint64_t variable_size(const cf_instruction *at, size_t left) {
    if (at->opcode == CF_OP_WIDE) return left > 1 && at->bytes[1] == CF_OP_IINC ? 6 : 4;
    uint32_t start = switch_operands(at->pc);
    bool is_table = at->opcode == CF_OP_TABLESWITCH;
    if (left < start + (is_table ? 12 : 8)) return UINT64_MAX;
    int64_t first = (int32_t)br_load_u4(at->bytes + start + 4);
    int64_t cases = is_table ? (int32_t)br_load_u4(at->bytes + start + 8) - first + 1 : first;
    if (cases < 0) return UINT64_MAX;
    return is_table ? start + 12 + (uint64_t)cases * 4 : start + 8 + (uint64_t)cases * 8;
}

bool cf_instruction_next(cf_instruction *at, const cf_code *code) {
    at->pc += at->size;
    at->size = 0;
    if (at->pc >= code->instructions.len) return false;
    size_t left = code->instructions.len - at->pc;
    at->bytes = (const uint8_t *)code->instructions.ptr + at->pc;
    at->opcode = at->bytes[0];
    if (at->opcode > CF_OP_JSR_W) return false;
    uint64_t size = (uint64_t)(SIZES[at->opcode] - '0');
    if (size == 0) size = variable_size(at, left);
    if (size > left) return false;
    at->size = (uint32_t)size;
    return true;
}

uint16_t cf_instruction_constant(const cf_instruction *at) {
    switch (at->opcode) {
    case CF_OP_LDC: return at->bytes[1];
    case CF_OP_LDC_W:
    case CF_OP_LDC2_W:
    case CF_OP_ANEWARRAY:
    case CF_OP_CHECKCAST:
    case CF_OP_INSTANCEOF:
    case CF_OP_MULTIANEWARRAY: return br_load_u2(at->bytes + 1);
    default: return at->opcode >= CF_OP_GETSTATIC && at->opcode <= CF_OP_NEW ? br_load_u2(at->bytes + 1) : 0;
    }
}

uint32_t cf_instruction_jump_count(const cf_instruction *at) {
    if (at->opcode == CF_OP_TABLESWITCH) return 1 + (at->size - switch_operands(at->pc) - 12) / 4;
    if (at->opcode == CF_OP_LOOKUPSWITCH) return 1 + (at->size - switch_operands(at->pc) - 8) / 8;
    return (at->opcode >= CF_OP_IFEQ && at->opcode <= CF_OP_JSR) || at->opcode >= CF_OP_IFNULL;
}

cf_jump cf_instruction_jump(const cf_instruction *at, uint32_t number) {
    cf_jump jump = {.operand = 1, .width = at->size == 3 ? 2 : 4};
    if (at->opcode == CF_OP_TABLESWITCH || at->opcode == CF_OP_LOOKUPSWITCH) {
        jump.operand = switch_operands(at->pc);
        if (number) jump.operand += 12 + (number - 1) * (at->opcode == CF_OP_TABLESWITCH ? 4 : 8);
    }
    const uint8_t *offset = at->bytes + jump.operand;
    jump.target = (int64_t)at->pc + (jump.width == 2 ? (int16_t)br_load_u2(offset) : (int32_t)br_load_u4(offset));
    return jump;
}

cf_line_range cf_method_lines(const cf_class *cls, const cf_member *method) {
    cf_line_range range = {0};
    cf_code code;
    if (!cf_code_parse(&code, method)) return range;
    br_cursor in = br_cursor_on(cf_attribute_find(cls, code.attributes, "LineNumberTable"));
    for (uint16_t left = br_u2(&in); left && in.left >= 4; left--) {
        uint32_t line = br_u4(&in) & UINT16_MAX;
        if (range.first == 0 || line < range.first) range.first = line;
        if (line > range.last) range.last = line;
    }
    return range;
}

br_str cf_descriptor_next(br_str *rest) {
    if (br_str_starts(*rest, "(")) *rest = br_str_from(*rest, 1);
    size_t len = 0;
    while (len < rest->len && rest->ptr[len] == '[') len++;
    if (len == rest->len || rest->ptr[len] == ')') return BR_S("");
    len += rest->ptr[len] == 'L' ? br_str_before(br_str_from(*rest, len), ';').len + 1 : 1;
    br_str type = br_str_head(*rest, len);
    *rest = br_str_from(*rest, len);
    return type;
}

/* A class name may hold a parenthesis, as Kotlin's do, so the parameters are stepped over. */
br_str cf_descriptor_result(br_str method_descriptor) {
    if (!br_str_starts(method_descriptor, "(")) return method_descriptor;
    while (cf_descriptor_next(&method_descriptor).len) continue;
    return br_str_from(method_descriptor, 1);
}

unsigned cf_type_slots(br_str type) {
    if (type.len == 0 || type.ptr[0] == 'V') return 0;
    return type.ptr[0] == 'J' || type.ptr[0] == 'D' ? 2 : 1;
}

br_str cf_type_class(br_str type) {
    while (br_str_starts(type, "[")) type = br_str_from(type, 1);
    return br_str_starts(type, "L") ? br_str_before(br_str_from(type, 1), ';') : BR_S("");
}
