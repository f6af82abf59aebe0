/* Results are the rewriter's job. Every other mutation overwrites bytes in place, so no offset or frame moves. */
#include "classfile/mutate.h"

#include "classfile/rewriter.h"

#define STRING_SUFFIX "X"

typedef struct {
    const uint8_t *at; /* in the original; NULL if the mutation cannot be made */
    uint8_t bytes[5];
    uint32_t len;
    br_str text; /* unless its `ptr` is NULL, the pool gains this, with the suffix */
} edit;

/* Pairs of opcodes that treat the stack alike: the first becomes the second. */
static const br_str SWAPS[CF_MUTATION_COUNT] = {
#define PAIRS(literal)                                                                                                 \
    { literal, sizeof(literal) - 1 }
    [CF_MUTATE_CONDITION] = PAIRS("\x99\x9a\x9a\x99\x9b\x9c\x9c\x9b\x9d\x9e\x9e\x9d"          /* against zero */
                                  "\x9f\xa0\xa0\x9f\xa1\xa2\xa2\xa1\xa3\xa4\xa4\xa3"          /* two ints */
                                  "\xa5\xa6\xa6\xa5\xc6\xc7\xc7\xc6"),                        /* references */
    [CF_MUTATE_BOUNDARY] = PAIRS("\x9b\x9e\x9e\x9b\x9c\x9d\x9d\x9c"                           /* against zero */
                                 "\xa1\xa4\xa4\xa1\xa2\xa3\xa3\xa2"),                         /* two ints */
    [CF_MUTATE_ARITHMETIC] = PAIRS("\x60\x64\x61\x65\x62\x66\x63\x67"                         /* + to - */
                                   "\x64\x60\x65\x61\x66\x62\x67\x63"                         /* - to + */
                                   "\x68\x6c\x69\x6d\x6a\x6e\x6b\x6f"                         /* times to over */
                                   "\x6c\x68\x6d\x69\x6e\x6a\x6f\x6b"                         /* over to times */
                                   "\x70\x68\x71\x69\x72\x6a\x73\x6b"                         /* % to times */
                                   "\x74\x00\x75\x00\x76\x00\x77\x00"                         /* negation to nop */
                                   "\x78\x7a\x79\x7b\x7a\x78\x7b\x79\x7c\x78\x7d\x79"         /* shifts turn round */
                                   "\x7e\x80\x7f\x81\x80\x7e\x81\x7f\x82\x7e\x83\x7f"),       /* & to |; | and ^ to & */
    [CF_MUTATE_CONSTANT] = PAIRS("\x02\x03\x03\x04\x04\x03\x05\x06\x06\x07\x07\x08\x08\x07"   /* ints */
                                 "\x09\x0a\x0a\x09\x0b\x0c\x0c\x0b\x0d\x0c\x0e\x0f\x0f\x0e"), /* the other types */
#undef PAIRS
};

const char *cf_mutation_name(cf_mutation mutation) {
    static const char *const NAMES[CF_MUTATION_COUNT] = {"condition", "boundary", "arithmetic", "constant",
                                                         "string",    "return",   "call"};
    return NAMES[mutation];
}

static edit set_byte(const uint8_t *at, unsigned value) {
    return (edit){.at = at, .bytes = {(uint8_t)value}, .len = 1};
}

static edit flip_bits(const uint8_t *at, unsigned mask) {
    return set_byte(at, *at ^ mask);
}

static edit change_number(const cf_class *cls, const cf_instruction *at) {
    if (at->opcode == CF_OP_BIPUSH || at->opcode == CF_OP_SIPUSH) return flip_bits(at->bytes + at->size - 1, 1);
    uint16_t index = cf_instruction_constant(at);
    switch (cf_pool_tag(cls, index)) {
    case CF_INTEGER: return flip_bits(cf_pool_body(cls, index) + 3, 1);
    case CF_LONG: return flip_bits(cf_pool_body(cls, index) + 7, 1);
    /* The exponent's lowest bit, which halves or doubles: a test's tolerance would forgive less. */
    case CF_FLOAT: return flip_bits(cf_pool_body(cls, index) + 1, 0x80);
    case CF_DOUBLE: return flip_bits(cf_pool_body(cls, index) + 1, 0x10);
    default: return (edit){0};
    }
}

/* The text itself may also be a member's name, so the String entry is pointed at a new one. */
static edit change_string(const cf_class *cls, const cf_instruction *at) {
    uint16_t index = cf_instruction_constant(at);
    if (at->opcode == CF_OP_INVOKEDYNAMIC && br_str_is(cf_pool_symbol(cls, index).name, "makeConcatWithConstants")) {
        cf_bootstrap bootstrap = cf_pool_bootstrap(cls, index);
        index = bootstrap.argument_count ? br_load_u2(bootstrap.arguments) : 0;
    }
    if (cf_pool_tag(cls, index) != CF_STRING || cls->pool_count == UINT16_MAX) return (edit){0};
    edit change = {.at = cf_pool_body(cls, index), .len = 2, .text = cf_pool_text(cls, index, CF_STRING)};
    cf_store_u2(change.bytes, cls->pool_count);
    return change.text.len + strlen(STRING_SUFFIX) <= UINT16_MAX ? change : (edit){0};
}

/* The call's own bytes must hold the pops of its operands. A pop2 takes one wide value or two narrow ones. */
static edit remove_call(const cf_class *cls, const cf_instruction *at) {
    if (at->opcode < CF_OP_INVOKEVIRTUAL || at->opcode > CF_OP_INVOKEINTERFACE) return (edit){0};
    cf_symbol callee = cf_pool_symbol(cls, cf_instruction_constant(at));
    if (br_str_is(callee.name, "<init>") || !br_str_is(cf_descriptor_result(callee.descriptor), "V")) return (edit){0};
    edit change = {.at = at->bytes, .bytes = {CF_OP_NOP}, .len = at->size};
    uint32_t next = change.len; /* the deepest operand is popped last, so the pops are written from the end */
    if (at->opcode != CF_OP_INVOKESTATIC) change.bytes[--next] = CF_OP_POP;
    for (br_str type; (type = cf_descriptor_next(&callee.descriptor)).len;) {
        bool is_wide = cf_type_slots(type) == 2;
        if (!is_wide && next < change.len && change.bytes[next] == CF_OP_POP)
            change.bytes[next] = CF_OP_POP2;
        else if (next == 0)
            return (edit){0};
        else
            change.bytes[--next] = is_wide ? CF_OP_POP2 : CF_OP_POP;
    }
    return change;
}

static edit plan_edit(const cf_class *cls, const cf_instruction *at, cf_mutation mutation) {
    for (size_t i = 0; i < SWAPS[mutation].len; i += 2)
        if ((uint8_t)SWAPS[mutation].ptr[i] == at->opcode)
            return set_byte(at->bytes, (uint8_t)SWAPS[mutation].ptr[i + 1]);
    switch (mutation) {
    case CF_MUTATE_ARITHMETIC:
        /* 0 and -128 are their own negations. */
        return at->opcode == CF_OP_IINC && (at->bytes[2] & 0x7f) ? set_byte(at->bytes + 2, 0U - at->bytes[2])
                                                                 : (edit){0};
    case CF_MUTATE_CONSTANT: return change_number(cls, at);
    case CF_MUTATE_STRING: return change_string(cls, at);
    case CF_MUTATE_CALL: return remove_call(cls, at);
    default: return (edit){0};
    }
}

br_ids cf_mutation_sites(const cf_class *cls, const cf_member *method, cf_mutation mutation) {
    br_ids sites = {0};
    cf_code code;
    if (!cf_code_parse(&code, method)) return sites;
    for (cf_instruction at = {0}; cf_instruction_next(&at, &code);) {
        /* All returns change together, so the first stands for them. */
        bool is_site = mutation == CF_MUTATE_RETURN
                           ? !sites.len && at.opcode >= CF_OP_IRETURN && at.opcode <= CF_OP_ARETURN
                           : plan_edit(cls, &at, mutation).at != NULL;
        if (is_site) BR_PUSH(sites, at.pc);
    }
    return sites;
}

static void put_edited(br_buf *out, const cf_class *cls, const edit *change) {
    size_t start = out->len, place = (size_t)((const char *)change->at - cls->bytes.ptr);
    br_buf_str(out, br_str_head(cls->bytes, cls->pool_end));
    if (change->text.ptr) {
        br_buf_u1(out, CF_UTF8);
        br_buf_u2(out, (uint32_t)(change->text.len + strlen(STRING_SUFFIX)));
        br_buf_str(out, change->text);
        br_buf_puts(out, STRING_SUFFIX);
    }
    br_buf_str(out, br_str_from(cls->bytes, cls->pool_end));
    if (out->failed) br_out_of_memory();
    /* An edit that adds text lies in the old pool, which has not moved. */
    memcpy(out->data + start + place, change->bytes, change->len);
    if (change->text.ptr) cf_store_u2((uint8_t *)out->data + start + CF_POOL_COUNT_OFFSET, cls->pool_count + 1U);
}

static void choose_falsified(cf_patch *patch, const cf_class *cls, const cf_member *method, void *wanted) {
    (void)cls;
    if (method == wanted) patch->exit = CF_EXIT_FALSIFIED;
}

int cf_mutate(br_buf *out, const cf_class *cls, const cf_member *method, cf_mutation mutation, uint32_t site,
              br_error *err) {
    br_ids sites = cf_mutation_sites(cls, method, mutation);
    bool is_site = br_ids_contain(&sites, site);
    free(sites.items);
    cf_code code;
    if (!is_site || !cf_code_parse(&code, method))
        return br_fail(err, BR_EFAIL, "%.*s has no place for a %s mutant at offset %u", BR_FMT(method->name),
                       cf_mutation_name(mutation), site);
    if (mutation == CF_MUTATE_RETURN) return cf_rewrite(out, cls, choose_falsified, (void *)method, err);
    cf_instruction at = {0};
    while (cf_instruction_next(&at, &code) && at.pc < site) continue;
    edit change = plan_edit(cls, &at, mutation);
    put_edited(out, cls, &change);
    return 0;
}
