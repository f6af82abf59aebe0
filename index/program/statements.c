#include "index/program/statements.h"

#include "classfile/annotations.h"
#include "common/hash.h"
#include "index/program/effects.h"
#include "index/program/expression.h"
#include "index/program/library_calls.h"

typedef struct {
    cf_range range;
    uint32_t field;
    bool may_throw;
} candidate;

typedef struct {
    idx_program *program;
    uint32_t cls;
    const cf_class *file;
    const cf_member *method;
    cf_code code;
    BR_VEC(candidate) candidates;
    int32_t *branches; /* by offset: how many branches and handlers span it */
    uint32_t *stores;  /* by the class's field: how often it is assigned */
} survey;

/* Its place among the class's fields, or BR_NONE. */
static uint32_t own_field(const survey *v, const cf_instruction *at) {
    cf_symbol symbol = cf_pool_symbol(v->file, cf_instruction_constant(at));
    if (!br_str_eq(symbol.owner, v->file->name) || br_str_starts(symbol.descriptor, "(")) return BR_NONE;
    uint32_t field = idx_member_declared(v->program, v->cls, idx_name_signature(idx_symbol_name(v->program, symbol)));
    field -= v->program->classes.items[v->cls].first_field;
    return field < v->file->field_count ? field : BR_NONE;
}

static idx_member *field_at(const survey *v, uint32_t place) {
    return &v->program->fields.items[v->program->classes.items[v->cls].first_field + place];
}

/* What an initialiser does to its own or inherited containers is no store in any record, so it stays in the core. */
static bool reads_own_container(const survey *v, const cf_instruction *at) {
    cf_symbol symbol = cf_pool_symbol(v->file, cf_instruction_constant(at));
    uint32_t owner = at->opcode == CF_OP_GETSTATIC ? idx_class_find(v->program, symbol.owner) : BR_NONE;
    if (owner == BR_NONE) return false;
    uint32_t field = idx_member_resolve(v->program, owner, idx_name_signature(idx_symbol_name(v->program, symbol)));
    return field < v->program->fields.len && idx_field_holds_container(&v->program->fields.items[field]) &&
           idx_class_extends(v->program, v->cls, v->program->fields.items[field].cls);
}

static void span(const survey *v, int64_t one, int64_t other) {
    int64_t last = (int64_t)v->code.instructions.len, from = one < other ? one : other, to = one < other ? other : one;
    v->branches[from < 0 || from > last ? 0 : from]++;
    v->branches[to < 0 || to > last ? last : to]--;
}

static void find_candidates(survey *v) {
    const cf_code *code = &v->code;
    idx_expression value = {.file = v->file};
    uint32_t start = 0;
    for (cf_instruction at = {0}; cf_instruction_next(&at, code);) {
        if (!reads_own_container(v, &at) && idx_expression_extend(&value, &at, code)) continue;
        uint32_t field = at.opcode == CF_OP_PUTSTATIC ? own_field(v, &at) : BR_NONE;
        if (field != BR_NONE) v->stores[field]++;
        if (field != BR_NONE && value.depth == 1)
            BR_PUSH(v->candidates, (candidate){{start, at.pc + at.size}, field, value.may_throw});
        for (uint32_t i = 0; i < cf_instruction_jump_count(&at); i++)
            span(v, at.pc, cf_instruction_jump(&at, i).target);
        start = at.pc + at.size;
        value = (idx_expression){.file = v->file};
    }
    for (size_t i = 0; i < code->handler_count; i++) {
        const uint8_t *handler = code->handlers + i * CF_HANDLER_SIZE;
        span(v, br_load_u2(handler), br_load_u2(handler + 2));
        span(v, br_load_u2(handler), br_load_u2(handler + 4));
    }
    for (size_t pc = 0; pc < code->instructions.len; pc++) v->branches[pc + 1] += v->branches[pc];
}

static bool is_statement(const survey *v, const candidate *c) {
    return !v->branches[c->range.start] && !v->branches[c->range.end - 1] && v->stores[c->field] == 1 &&
           !cf_annotated_with(v->file, field_at(v, c->field)->member->attributes, BR_ANY(""));
}

/* Moves `at` to the last instruction before `end`, and gives the number of those that it passed. */
static uint32_t gather_constants(br_ids *constants, const survey *v, cf_instruction *at, size_t end) {
    uint32_t count = 0;
    for (; at->pc + at->size < end && cf_instruction_next(at, &v->code); count++)
        if (cf_instruction_constant(at)) BR_PUSH(*constants, cf_instruction_constant(at));
    return count;
}

static idx_slice *new_slice(idx_program *program, uint64_t print, br_ids *constants, bool may_throw) {
    br_ids_normalize(constants);
    uint32_t *kept = br_arena_copy(&program->arena, constants->items, constants->len, sizeof *kept);
    idx_slice slice = {print, {kept, constants->len, constants->len}, may_throw};
    return br_arena_copy(&program->arena, &slice, 1, sizeof slice);
}

static bool may_affect_others(const survey *v, const br_ids *constants, uint16_t store) {
    BR_EACH(constant, *constants) {
        cf_symbol symbol = cf_pool_symbol(v->file, *constant);
        if (*constant != store && symbol.name.len && !idx_call_cannot_fail(symbol) &&
            !idx_type_is_value(symbol.owner) && !br_str_starts(symbol.owner, "java/nio/charset/"))
            return true;
    }
    return false;
}

/* A statement's place is what ran before it and could have seen its field unset, or have changed what it gets. */
static void cut(const survey *v) {
    idx_program *program = v->program;
    cf_ranges core = {0};
    br_ids core_constants = {0}, constants = {0};
    uint64_t core_size = 0, before = 0;
    cf_instruction at = {0};
    BR_EACH(c, v->candidates) {
        if (!is_statement(v, c)) continue;
        BR_PUSH(core, (cf_range){at.pc + at.size, c->range.start});
        core_size += gather_constants(&core_constants, v, &at, c->range.start);
        constants.len = 0;
        gather_constants(&constants, v, &at, c->range.end);
        idx_member *field = field_at(v, c->field);
        uint64_t print = cf_print_ranges(&program->printer, v->file, v->method, (cf_ranges){&c->range, 1, 1});
        print = br_hash_number(br_hash_number(print, core_size), before);
        if (may_affect_others(v, &constants, cf_instruction_constant(&at))) before += field->signature;
        field->statement = new_slice(program, print, &constants, c->may_throw);
    }
    BR_PUSH(core, (cf_range){at.pc + at.size, UINT32_MAX});
    core_size += gather_constants(&core_constants, v, &at, v->code.instructions.len);
    for (size_t i = 0; i < v->code.handler_count; i++)
        BR_PUSH(core_constants, br_load_u2(v->code.handlers + i * CF_HANDLER_SIZE + 6));
    bool only_returns = core_size == 1 && at.opcode == CF_OP_RETURN;
    uint64_t print = only_returns ? 0 : cf_print_ranges(&program->printer, v->file, v->method, core);
    program->classes.items[v->cls].core = new_slice(program, print, &core_constants, true);
    free(core.items);
    free(core_constants.items);
    free(constants.items);
}

/* Frameworks read the fields of test classes, and the JDK an enum's constants. */
static bool is_read_unseen(const idx_program *program, uint32_t cls) {
    BR_EACH(subtype, program->classes.items[cls].subtypes)
        if (idx_class_is_test_code(program, *subtype)) return true;
    return (program->classes.items[cls].file.access & CF_ACC_ENUM) || idx_class_is_test_code(program, cls);
}

static void slice(idx_program *program, uint32_t cls) {
    static const idx_slice EMPTY = {0};
    idx_class *owner = &program->classes.items[cls];
    uint32_t initialiser = idx_class_initialiser(program, cls);
    owner->core = &EMPTY;
    if (initialiser == BR_NONE) return;
    survey v = {program, cls, &owner->file, program->methods.items[initialiser].member, .stores = NULL};
    if (!cf_code_parse(&v.code, v.method)) v.code = (cf_code){0};
    v.branches = br_alloc(v.code.instructions.len + 1, sizeof *v.branches);
    v.stores = br_alloc(v.file->field_count, sizeof *v.stores);
    if (!is_read_unseen(program, cls)) find_candidates(&v);
    cut(&v);
    free(v.candidates.items);
    free(v.branches);
    free(v.stores);
}

const idx_slice *idx_core_of(idx_program *program, uint32_t cls) {
    if (!program->classes.items[cls].core) slice(program, cls);
    return program->classes.items[cls].core;
}

const idx_slice *idx_statement_of(idx_program *program, uint32_t field) {
    const idx_member *entry = &program->fields.items[field];
    if (program->prints_as_format_1 || !(entry->member->access & CF_ACC_STATIC)) return NULL;
    idx_core_of(program, entry->cls);
    return entry->statement;
}
