#include "index/program/inert.h"

#include "common/hash.h"
#include "index/program/library_calls.h"

/* A longer array might not fit a small heap. */
enum { LONGEST_ARRAY = 1 << 14, DEEPEST_STACK = 16, UNKNOWN = -1 };

/* A statement as far as it has been read. Each value on its stack is an int, an array's length or UNKNOWN, and no null.
 */
typedef struct {
    const cf_class *file;
    uint32_t start, depth;
    int32_t stack[DEEPEST_STACK];
} statement;

static bool push(statement *s, int32_t value) {
    if (s->depth == DEEPEST_STACK) return false;
    s->stack[s->depth++] = value;
    return true;
}

static bool pop(statement *s, uint32_t count) {
    if (s->depth < count) return false;
    s->depth -= count;
    return true;
}

static bool push_constant(statement *s, uint16_t index) {
    uint8_t tag = cf_pool_tag(s->file, index);
    if (tag == CF_INTEGER) return push(s, (int32_t)br_load_u4(cf_pool_body(s->file, index)));
    return (tag == CF_STRING || tag == CF_FLOAT || tag == CF_LONG || tag == CF_DOUBLE) && push(s, UNKNOWN);
}

static bool make_array(const statement *s, const cf_instruction *at) {
    br_str element = cf_pool_text(s->file, cf_instruction_constant(at), CF_CLASS);
    if (br_str_starts(element, "[")) element = cf_type_class(element);
    return (!element.len || br_str_starts(element, "java/lang/")) && s->depth && s->stack[s->depth - 1] >= 0 &&
           s->stack[s->depth - 1] <= LONGEST_ARRAY;
}

static bool call(statement *s, const cf_instruction *at) {
    cf_symbol callee = cf_pool_symbol(s->file, cf_instruction_constant(at));
    uint32_t operands = at->opcode != CF_OP_INVOKESTATIC;
    for (br_str rest = callee.descriptor; cf_descriptor_next(&rest).len;) operands++;
    return idx_call_cannot_fail(callee) && pop(s, operands) &&
           (br_str_ends(callee.descriptor, ")V") || push(s, UNKNOWN));
}

static bool step(statement *s, const cf_instruction *at) {
    uint16_t constant = cf_instruction_constant(at);
    switch (at->opcode) {
    case CF_OP_BIPUSH: return push(s, at->bytes[1] < 0x80 ? at->bytes[1] : UNKNOWN);
    case CF_OP_SIPUSH: return push(s, (int16_t)br_load_u2(at->bytes + 1));
    case CF_OP_LDC:
    case CF_OP_LDC_W:
    case CF_OP_LDC2_W: return push_constant(s, constant);
    case CF_OP_DUP: return s->depth && push(s, s->stack[s->depth - 1]);
    case CF_OP_NEWARRAY:
    case CF_OP_ANEWARRAY: return make_array(s, at);
    case CF_OP_NEW: return br_str_starts(cf_pool_text(s->file, constant, CF_CLASS), "java/") && push(s, UNKNOWN);
    case CF_OP_GETSTATIC:
        return br_str_is(cf_pool_symbol(s->file, constant).owner, "java/nio/charset/StandardCharsets") &&
               push(s, UNKNOWN);
    case CF_OP_INVOKEVIRTUAL:
    case CF_OP_INVOKESPECIAL:
    case CF_OP_INVOKESTATIC: return call(s, at);
    default: break;
    }
    if (at->opcode > CF_OP_ACONST_NULL && at->opcode < CF_OP_BIPUSH)
        return push(s, at->opcode < CF_OP_LCONST_0 ? at->opcode - CF_OP_ICONST_0 : UNKNOWN);
    return at->opcode >= CF_OP_IASTORE && at->opcode <= CF_OP_SASTORE && pop(s, 3) && s->stack[s->depth + 1] >= 0 &&
           s->stack[s->depth + 1] < s->stack[s->depth];
}

/* What javac writes for a class with an `assert`, up to the store. It is the only inert code with a branch. */
static bool skip_assertion_switch(statement *s, cf_instruction *at, const cf_code *code) {
    static const uint8_t REST[] = {CF_OP_IFNE, 0, 7, CF_OP_ICONST_0 + 1, CF_OP_GOTO, 0, 4, CF_OP_ICONST_0};
    cf_instruction next = *at;
    if (cf_pool_tag(s->file, cf_instruction_constant(at)) != CF_CLASS || !cf_instruction_next(&next, code) ||
        !br_str_is(cf_pool_symbol(s->file, cf_instruction_constant(&next)).name, "desiredAssertionStatus") ||
        !br_str_eq(br_str_head(br_str_from(code->instructions, next.pc + next.size), sizeof REST), BR_KEY(REST)))
        return false;
    for (uint32_t end = next.pc + next.size + sizeof REST; at->pc + at->size < end;) cf_instruction_next(at, code);
    return push(s, UNKNOWN);
}

static uint32_t field_stored_by(idx_program *program, uint32_t cls, const cf_instruction *at) {
    const cf_class *file = &program->classes.items[cls].file;
    cf_symbol field = cf_pool_symbol(file, cf_instruction_constant(at));
    if (!br_str_eq(field.owner, file->name) || br_str_starts(field.descriptor, "(")) return BR_NONE;
    return idx_member_declared(program, cls, idx_name_signature(idx_symbol_name(program, field)));
}

/* No record shows a read by a library's code, or through a handle that is looked up by name. */
static bool has_only_known_readers(const idx_program *program, const idx_member *field) {
    const cf_class *file = idx_file_of(program, field);
    if (field->member->access & (CF_ACC_PUBLIC | CF_ACC_PROTECTED)) return false;
    for (size_t index = 1; index < file->pool_count; index++)
        if (cf_pool_tag(file, index) == CF_STRING &&
            br_str_eq(cf_pool_text(file, index, CF_STRING), field->member->name))
            return false;
    return true;
}

typedef struct {
    cf_range range;
    uint32_t field;
} candidate;

typedef struct {
    BR_VEC(candidate) candidates;
    int32_t *branches; /* by pc: how many branches and handlers start there, less those that end there */
    br_ids stores;     /* by the class's field: how often it is assigned */
} survey;

static void span(survey *v, const cf_code *code, int64_t one, int64_t other) {
    int64_t last = (int64_t)code->instructions.len, from = one < other ? one : other, to = one < other ? other : one;
    v->branches[from < 0 || from > last ? 0 : from]++;
    v->branches[to < 0 || to > last ? last : to]--;
}

static void read_statements(survey *v, idx_program *program, uint32_t cls, const cf_code *code) {
    const idx_class *owner = &program->classes.items[cls];
    statement s = {.file = &owner->file};
    for (cf_instruction at = {0}; cf_instruction_next(&at, code);) {
        if (step(&s, &at) || skip_assertion_switch(&s, &at, code)) continue;
        uint32_t field = at.opcode == CF_OP_PUTSTATIC ? field_stored_by(program, cls, &at) : BR_NONE;
        if (field - owner->first_field < v->stores.len) {
            v->stores.items[field - owner->first_field]++;
            if (s.depth == 1) BR_PUSH(v->candidates, (candidate){{s.start, at.pc + at.size}, field});
        }
        for (uint32_t i = 0; i < cf_instruction_jump_count(&at); i++)
            span(v, code, at.pc, cf_instruction_jump(&at, i).target);
        s.start = at.pc + at.size;
        s.depth = 0;
    }
    for (size_t i = 0; i < code->handler_count; i++) {
        const uint8_t *handler = code->handlers + i * CF_HANDLER_SIZE;
        span(v, code, br_load_u2(handler), br_load_u2(handler + 2));
        span(v, code, br_load_u2(handler), br_load_u2(handler + 4));
    }
    for (size_t pc = 0; pc < code->instructions.len; pc++) v->branches[pc + 1] += v->branches[pc];
}

/* It has to run exactly once, and be the field's only source. */
static bool is_inert(const survey *v, const idx_program *program, const candidate *c) {
    const idx_member *field = &program->fields.items[c->field];
    return !v->branches[c->range.start] && !v->branches[c->range.end - 1] &&
           v->stores.items[c->field - program->classes.items[field->cls].first_field] == 1 &&
           has_only_known_readers(program, field);
}

static void print_parts(const survey *v, idx_program *program, uint32_t cls, const cf_member *method,
                        const cf_code *code) {
    idx_class *owner = &program->classes.items[cls];
    cf_ranges active = {0};
    uint32_t active_count = 0, start = 0;
    cf_instruction at = {0};
    BR_EACH(c, v->candidates) {
        if (!is_inert(v, program, c)) continue;
        while (at.pc + at.size < c->range.end && cf_instruction_next(&at, code)) active_count += at.pc < c->range.start;
        uint64_t print = cf_print_ranges(&program->printer, &owner->file, method, (cf_ranges){&c->range, 1, 1});
        program->fields.items[c->field].code_print = br_hash_number(print, active_count) | 1;
        BR_PUSH(active, (cf_range){start, c->range.start});
        start = c->range.end;
    }
    BR_PUSH(active, (cf_range){start, (uint32_t)code->instructions.len});
    bool is_all_inert = !active_count && start + 1 == code->instructions.len;
    owner->active_print = is_all_inert ? 0 : cf_print_ranges(&program->printer, &owner->file, method, active);
    free(active.items);
}

static void slice(idx_program *program, uint32_t cls) {
    idx_class *owner = &program->classes.items[cls];
    uint32_t initialiser = owner->is_sliced ? BR_NONE : idx_class_initialiser(program, cls);
    owner->is_sliced = true;
    if (initialiser == BR_NONE) return;
    const cf_member *method = program->methods.items[initialiser].member;
    cf_code code;
    /* Frameworks read the fields of test classes unseen. */
    if (!cf_code_parse(&code, method) || idx_class_is_test_code(program, cls)) {
        owner->active_print = idx_method_print(program, initialiser);
        return;
    }
    uint32_t field_count = owner->file.field_count;
    survey v = {.branches = br_alloc(code.instructions.len + 1, sizeof *v.branches),
                .stores = {br_alloc(field_count, sizeof(uint32_t)), field_count, field_count}};
    read_statements(&v, program, cls, &code);
    print_parts(&v, program, cls, method, &code);
    free(v.candidates.items);
    free(v.branches);
    free(v.stores.items);
}

uint64_t idx_print_inert(idx_program *program, uint32_t field) {
    const idx_member *entry = &program->fields.items[field];
    if (program->keeps_initialisers_whole || !(entry->member->access & CF_ACC_STATIC)) return 0;
    slice(program, entry->cls);
    return entry->code_print;
}

uint64_t idx_print_active(idx_program *program, uint32_t cls) {
    if (program->keeps_initialisers_whole) {
        uint32_t initialiser = idx_class_initialiser(program, cls);
        return initialiser == BR_NONE ? 0 : idx_method_print(program, initialiser);
    }
    slice(program, cls);
    return program->classes.items[cls].active_print;
}
