#include "classfile/mutate.h"
#include "tests/unit/class_builder.h"

static br_str code_of(const cf_member *method) {
    cf_code code;
    CU_ASSERT_FATAL(cf_code_parse(&code, method));
    return code.instructions;
}

/* The method has one site for the mutation, or none if `expected` is empty. */
static void assert_mutant(const char *descriptor, br_str instructions, cf_mutation mutation, br_str expected) {
    br_buf bytes = build_class((class_plan){.descriptor = descriptor, .instructions = instructions}), out = {0};
    cf_class cls, mutant = {0};
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    br_ids sites = cf_mutation_sites(&cls, cls.methods, mutation);
    CU_ASSERT_EQUAL(sites.len, expected.len > 0);
    int rc = cf_mutate(&out, &cls, cls.methods, mutation, sites.len ? sites.items[0] : 0, NULL);
    CU_ASSERT_EQUAL(rc == 0, expected.len > 0);
    CU_ASSERT_EQUAL(out.len > 0, expected.len > 0);
    if (rc == 0) {
        CU_ASSERT_FATAL(cf_class_parse(&mutant, br_buf_view(&out), NULL) == 0);
        CU_ASSERT(br_str_eq(code_of(mutant.methods), expected));
    }
    free(sites.items);
    cf_class_dispose(&cls);
    cf_class_dispose(&mutant);
    br_buf_dispose(&bytes);
    br_buf_dispose(&out);
}

UNIT_TEST(less_than_is_negated_or_gains_its_boundary) {
    br_str if_icmplt = BR_S("\x1a\x1b\xa1\0\3\xb1");
    assert_mutant("(II)V", if_icmplt, CF_MUTATE_CONDITION, BR_S("\x1a\x1b\xa2\0\3\xb1"));
    assert_mutant("(II)V", if_icmplt, CF_MUTATE_BOUNDARY, BR_S("\x1a\x1b\xa4\0\3\xb1"));
    assert_mutant("(I)V", BR_S("\x1a\x99\0\3\xb1"), CF_MUTATE_BOUNDARY, BR_S(""));
}

UNIT_TEST(sum_becomes_difference_and_increment_turns_round) {
    assert_mutant("(II)I", BR_S("\x1a\x1b\x60\xac"), CF_MUTATE_ARITHMETIC, BR_S("\x1a\x1b\x64\xac"));
    assert_mutant("(I)V", BR_S("\x84\0\2\xb1"), CF_MUTATE_ARITHMETIC, BR_S("\x84\0\xfe\xb1"));
    assert_mutant("(I)V", BR_S("\x84\0\x80\xb1"), CF_MUTATE_ARITHMETIC, BR_S(""));
}

UNIT_TEST(inline_constants_change) {
    assert_mutant("()Z", BR_S("\x04\xac"), CF_MUTATE_CONSTANT, BR_S("\x03\xac"));
    assert_mutant("()I", BR_S("\x11\1\0\xac"), CF_MUTATE_CONSTANT, BR_S("\x11\1\1\xac"));
}

UNIT_TEST(every_return_is_falsified_and_jumps_follow) {
    assert_mutant("(I)I", BR_S("\x1a\x99\0\5\x1a\xac\x1a\xac"), CF_MUTATE_RETURN,
                  BR_S("\x1a\x99\0\x09\x1a\x04\x82\0\0\xac\x1a\x04\x82\0\0\xac"));
    assert_mutant("([I)[I", BR_S("\x2a\xb0"), CF_MUTATE_RETURN, BR_S("\x2a\x57\x01\0\0\xb0"));
    assert_mutant("()V", BR_S("\xb1"), CF_MUTATE_RETURN, BR_S(""));
}

static cf_instruction instruction_at(const cf_member *method, uint32_t pc) {
    cf_code code;
    cf_instruction at = {0};
    CU_ASSERT_FATAL(cf_code_parse(&code, method));
    while (cf_instruction_next(&at, &code) && at.pc < pc) continue;
    return at;
}

typedef void (*mutant_check)(const cf_class *cls, cf_instruction before, const cf_class *mutant, cf_instruction after);

static void check_sample(cf_mutation mutation, mutant_check check) {
    br_buf bytes = sample_class();
    cf_class cls;
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    unsigned checked = 0;
    for (size_t i = 0; i < cls.method_count; i++) {
        br_ids sites = cf_mutation_sites(&cls, &cls.methods[i], mutation);
        BR_EACH(site, sites) {
            br_buf out = {0};
            cf_class mutant;
            CU_ASSERT_FATAL(cf_mutate(&out, &cls, &cls.methods[i], mutation, *site, NULL) == 0);
            CU_ASSERT_FATAL(cf_class_parse(&mutant, br_buf_view(&out), NULL) == 0);
            check(&cls, instruction_at(&cls.methods[i], *site), &mutant, instruction_at(&mutant.methods[i], *site));
            checked++;
            cf_class_dispose(&mutant);
            br_buf_dispose(&out);
        }
        free(sites.items);
    }
    CU_ASSERT(checked > 0);
    cf_class_dispose(&cls);
    br_buf_dispose(&bytes);
}

static void check_string(const cf_class *cls, cf_instruction before, const cf_class *mutant, cf_instruction after) {
    br_str was = cf_pool_text(cls, cf_instruction_constant(&before), CF_STRING);
    br_str is = cf_pool_text(mutant, cf_instruction_constant(&after), CF_STRING);
    CU_ASSERT(is.len == was.len + 1 && br_str_eq(br_str_head(is, was.len), was));
}

UNIT_TEST(string_literal_gains_a_letter) {
    check_sample(CF_MUTATE_STRING, check_string);
}

static void check_call(const cf_class *cls, cf_instruction before, const cf_class *mutant, cf_instruction after) {
    (void)mutant;
    cf_symbol callee = cf_pool_symbol(cls, cf_instruction_constant(&before));
    CU_ASSERT(br_str_ends(callee.descriptor, ")V") && !br_str_is(callee.name, "<init>"));
    unsigned slots = before.opcode != CF_OP_INVOKESTATIC;
    for (br_str type; (type = cf_descriptor_next(&callee.descriptor)).len;) slots += cf_type_slots(type);
    for (uint32_t i = 0; i < before.size; i++) slots -= after.bytes[i] == CF_OP_POP2 ? 2 : after.bytes[i] == CF_OP_POP;
    CU_ASSERT_EQUAL(slots, 0);
}

UNIT_TEST(removed_call_pops_its_operands) {
    check_sample(CF_MUTATE_CALL, check_call);
}
