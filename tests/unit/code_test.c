#include "tests/unit/class_builder.h"

/* nop; tableswitch 1..2; lookupswitch of one pair; wide iinc; wide iload; ifeq back to 0; goto_w back to 1 */
static const char MIXED[] = "\0"
                            "\xaa\0\0"
                            "\0\0\0\x17\0\0\0\1\0\0\0\2\0\0\0\x2b\0\0\0\x31"
                            "\xab\0\0\0"
                            "\0\0\0\x14\0\0\0\1\0\0\0\x09\0\0\0\x1e"
                            "\xc4\x84\1\0\0\1"
                            "\xc4\x15\1\0"
                            "\x99\xff\xca"
                            "\xc8\xff\xff\xff\xc8";

static void expect_listing(br_str instructions, const char *expected) {
    cf_code code = {.instructions = instructions};
    br_buf listing = {0};
    for (cf_instruction at = {0}; cf_instruction_next(&at, &code);) {
        br_buf_printf(&listing, "%u", at.pc);
        for (uint32_t i = 0; i < cf_instruction_jump_count(&at); i++)
            br_buf_printf(&listing, ">%d", (int)cf_instruction_jump(&at, i).target);
        br_buf_puts(&listing, " ");
    }
    CU_ASSERT_STRING_EQUAL(br_buf_cstr(&listing), expected);
    br_buf_dispose(&listing);
}

UNIT_TEST(instructions_of_varying_size_give_their_jumps) {
    expect_listing((br_str){MIXED, sizeof MIXED - 1}, "0 1>24>44>50 24>44>54 44 50 54>0 57>1 ");
}

UNIT_TEST(walk_stops_at_an_instruction_that_cannot_be) {
    expect_listing(BR_S("\0\xca\0"), "0 ");
    expect_listing(BR_S("\xab\0\0\0\0\0\0\0\xff\xff\xff\xff"), "");
    expect_listing(BR_S("\xaa\0\0\0\0\0\0\0\x80\0\0\0\x7f\xff\xff\xff"), "");
}

UNIT_TEST(code_cut_at_any_length_ends_only_between_instructions) {
    size_t whole = 0;
    for (size_t len = 1; len < sizeof MIXED; len++) {
        cf_code code = {.instructions = exact_copy((br_str){MIXED, len})};
        cf_instruction at = {0};
        while (cf_instruction_next(&at, &code)) continue;
        whole += at.pc == len;
        free((char *)code.instructions.ptr);
    }
    CU_ASSERT_EQUAL(whole, 7);
}

UNIT_TEST(code_attribute_cut_at_any_length_is_refused) {
    br_buf bytes = sample_class();
    cf_class cls;
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    const cf_member *method = method_named(&cls, "catches");
    cf_code code;
    CU_ASSERT(cf_code_parse(&code, method) && code.handler_count >= 3);
    cf_line_range lines = cf_method_lines(&cls, method);
    CU_ASSERT(lines.first > 0 && lines.last == lines.first + 7);
    size_t accepted = 0;
    for (size_t len = 0; len < method->code.len; len++) {
        cf_member cut = {.code = exact_copy(br_str_head(method->code, len))};
        accepted += cf_code_parse(&code, &cut);
        free((char *)cut.code.ptr);
    }
    CU_ASSERT_EQUAL(accepted, 0);
    cf_class_dispose(&cls);
    br_buf_dispose(&bytes);
}

UNIT_TEST(descriptor_splits_into_types) {
    br_str rest = BR_S("(J[[La/B;I)V");
    CU_ASSERT_EQUAL(cf_type_slots(cf_descriptor_next(&rest)), 2);
    CU_ASSERT(br_str_is(cf_type_class(cf_descriptor_next(&rest)), "a/B"));
    CU_ASSERT(br_str_is(cf_descriptor_next(&rest), "I"));
    CU_ASSERT_EQUAL(cf_descriptor_next(&rest).len, 0);
}

UNIT_TEST(result_type_may_hold_a_parenthesis) {
    CU_ASSERT(br_str_is(cf_descriptor_result(BR_S("(LT$a (b)$1;)LT$c (d)$1;")), "LT$c (d)$1;"));
    CU_ASSERT(br_str_is(cf_descriptor_result(BR_S("()V")), "V"));
}
