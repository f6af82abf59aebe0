/* The bytes that the rewriter writes. tests/verify has real JVMs verify and run them. */
#include "tests/unit/class_builder.h"
#include "tests/verify/patches.h"

/* With these, the entry calls take 8 bytes or none, and each exit call 8. */
static const cf_patch PROBE = {.probe = 5};
static const cf_patch EXITS = {.probe = BR_NONE, .exit = CF_EXIT_SEEN};
static const cf_patch BOTH = {.probe = 5, .exit = CF_EXIT_SEEN};

#define RETURN BR_S("\xb1")

typedef struct {
    br_buf bytes;
    cf_class cls;
    cf_code code; /* of the first method */
} rewritten;

static void choose_given(cf_patch *patch, const cf_class *cls, const cf_member *method, void *context) {
    (void)cls, (void)method;
    *patch = *(const cf_patch *)context;
}

static int rewrite_plan(br_buf *out, class_plan plan, cf_patch patch, br_error *err) {
    br_buf bytes = build_class(plan);
    cf_class cls;
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    int rc = cf_rewrite(out, &cls, choose_given, &patch, err);
    cf_class_dispose(&cls);
    br_buf_dispose(&bytes);
    return rc;
}

static rewritten rewrite(class_plan plan, cf_patch patch) {
    rewritten result = {0};
    CU_ASSERT_FATAL(rewrite_plan(&result.bytes, plan, patch, NULL) == 0);
    CU_ASSERT_FATAL(cf_class_parse(&result.cls, br_buf_view(&result.bytes), NULL) == 0);
    CU_ASSERT_FATAL(cf_code_parse(&result.code, result.cls.methods));
    return result;
}

static void dispose(rewritten *result) {
    cf_class_dispose(&result->cls);
    br_buf_dispose(&result->bytes);
}

static void expect_refusal(class_plan plan, cf_patch patch, const char *cause) {
    br_buf out = {0};
    br_error err = {""};
    br_buf_puts(&out, "kept");
    CU_ASSERT_EQUAL(rewrite_plan(&out, plan, patch, &err), BR_EFAIL);
    CU_ASSERT(strstr(err.message, "Built.") && strstr(err.message, cause));
    CU_ASSERT_STRING_EQUAL(br_buf_cstr(&out), "kept");
    br_buf_dispose(&out);
}

/* `instructions` defaults to nop, return, nop, return. */
static void expect_table(class_plan plan, cf_patch patch, br_str expected) {
    if (!plan.instructions.len) plan.instructions = BR_S("\0\xb1\0\xb1");
    rewritten result = rewrite(plan, patch);
    CU_ASSERT(br_str_eq(cf_attribute_find(&result.cls, result.code.attributes, plan.attribute), expected));
    dispose(&result);
}

/* So many nops and a return, after `head`. */
static br_buf nops(br_str head, size_t len) {
    br_buf code = {0};
    br_buf_str(&code, head);
    while (code.len < len - 1) br_buf_u1(&code, CF_OP_NOP);
    br_buf_u1(&code, CF_OP_RETURN);
    return code;
}

UNIT_TEST(class_without_a_patch_gives_nothing) {
    br_buf out = {0};
    CU_ASSERT_EQUAL(rewrite_plan(&out, (class_plan){.instructions = RETURN}, (cf_patch){.probe = BR_NONE}, NULL), 0);
    CU_ASSERT_EQUAL(rewrite_plan(&out, (class_plan){.access = CF_ACC_ABSTRACT}, BOTH, NULL), 0);
    CU_ASSERT_EQUAL(out.len, 0);
}

UNIT_TEST(small_probe_is_pushed_and_large_one_shared) {
    rewritten small = rewrite((class_plan){.instructions = RETURN, .method_count = 3}, (cf_patch){.probe = 32767});
    CU_ASSERT(br_str_eq(small.code.instructions, BR_S("\x11\x7f\xff\xb8\0\x0c\0\0\xb1")) && small.code.max_stack == 1);
    cf_symbol hit = cf_pool_symbol(&small.cls, 12);
    CU_ASSERT(br_str_is(hit.owner, CF_PROBE_CLASS) && br_str_is(hit.name, "hit") && br_str_is(hit.descriptor, "(I)V"));
    rewritten large = rewrite((class_plan){.instructions = RETURN, .method_count = 3}, (cf_patch){.probe = 32768});
    CU_ASSERT(br_str_starts(large.code.instructions, "\x13") && large.cls.pool_count == small.cls.pool_count + 1);
    CU_ASSERT(cf_pool_tag(&large.cls, 13) == CF_INTEGER && br_load_u4(cf_pool_body(&large.cls, 13)) == 32768);
    dispose(&small);
    dispose(&large);
}

UNIT_TEST(handlers_leave_out_the_calls_and_unwinding_comes_last) {
    rewritten result =
        rewrite((class_plan){.instructions = BR_S("\0\xb1\0\xb1"), .handlers = BR_S("\0\0\0\3\0\2\0\6")}, BOTH);
    br_str expected = BR_S("\0\x08\0\x09\0\x12\0\6"
                           "\0\x11\0\x13\0\x12\0\6"
                           "\0\x08\0\x09\0\x1c\0\0"
                           "\0\x12\0\x13\0\x1c\0\0");
    CU_ASSERT(br_str_eq((br_str){(const char *)result.code.handlers, result.code.handler_count * 8UL}, expected));
    dispose(&result);
}

UNIT_TEST(frames_are_promoted_and_uninitialized_offsets_move) {
    br_buf code = nops(BR_S(""), 100);
    class_plan plan = {.instructions = br_buf_view(&code), .attribute = "StackMapTable"};
    plan.attribute_body = BR_S("\0\2\x37\x01");
    expect_table(plan, PROBE, BR_S("\0\2\x3f\x01"));
    plan.attribute_body = BR_S("\0\2\x38\x01");
    expect_table(plan, PROBE, BR_S("\0\2\xfb\0\x40\x01"));
    plan.attribute_body = BR_S("\0\2\x7f\x08\0\0\xff\0\1\0\1\x07\0\6\0\1\x08\0\3");
    expect_table(plan, PROBE, BR_S("\0\2\xf7\0\x47\x08\0\x08\xff\0\1\0\1\x07\0\6\0\1\x08\0\x0b"));
    br_buf_dispose(&code);
}

UNIT_TEST(only_classes_since_java_6_gain_a_frame) {
    rewritten old = rewrite((class_plan){.major = 49, .instructions = RETURN}, EXITS);
    rewritten recent = rewrite((class_plan){.major = 50, .instructions = RETURN}, EXITS);
    CU_ASSERT_EQUAL(old.code.attributes.count, 0);
    br_str frames = cf_attribute_find(&recent.cls, recent.code.attributes, "StackMapTable");
    CU_ASSERT(br_str_eq(br_str_head(frames, 10), BR_S("\0\1\xff\0\x09\0\0\0\1\x07")));
    dispose(&old);
    dispose(&recent);
}

UNIT_TEST(entry_calls_take_the_first_line) {
    expect_table(
        (class_plan){.attribute = "LineNumberTable", .attribute_body = BR_S("\0\3\0\3\0\x09\0\0\0\7\0\0\0\x08")}, BOTH,
        BR_S("\0\4\0\0\0\7\0\x13\0\x09\0\x08\0\7\0\x08\0\x08"));
}

UNIT_TEST(parameters_still_start_at_zero) {
    const char *names[] = {"LocalVariableTable", "LocalVariableTypeTable"};
    for (size_t i = 0; i < BR_COUNT(names); i++)
        expect_table(
            (class_plan){.attribute = names[i], .attribute_body = BR_S("\0\2\0\0\0\4nndd\0\0\0\2\0\1nndd\0\1")}, BOTH,
            BR_S("\0\2\0\0\0\x1cnndd\0\0\0\x12\0\1nndd\0\1"));
}

/* A variable, a cast with an array and a nested annotation for values, and the second handler's parameter. */
#define TYPE_ANNOTATIONS(range, offset, handler)                                                                       \
    BR_S("\0\3\x40\0\1" range "\0\1\0tt\0\0\x47" offset "\0\1pptt\0\1nn[\0\2ettnn@tt\0\0\x42" handler "\0tt\0\0")

UNIT_TEST(type_annotations_follow_their_code_and_handlers) {
    class_plan plan = {.handlers = BR_S("\0\0\0\3\0\2\0\6\0\0\0\1\0\2\0\6"),
                       .attribute = "RuntimeInvisibleTypeAnnotations",
                       .attribute_body = TYPE_ANNOTATIONS("\0\1\0\2", "\0\2", "\0\1")};
    expect_table(plan, PROBE, TYPE_ANNOTATIONS("\0\x09\0\2", "\0\x0a", "\0\1"));
    expect_table(plan, BOTH, TYPE_ANNOTATIONS("\0\x09\0\x0a", "\0\x12", "\0\2"));
}

UNIT_TEST(table_cut_at_any_length_is_refused) {
    const class_plan plans[] = {
        {.attribute = "StackMapTable", .attribute_body = BR_S("\0\1\xff\0\0\0\1\x07\0\6\0\1\x08\0\0")},
        {.attribute = "LineNumberTable", .attribute_body = BR_S("\0\1\0\0\0\7")},
        {.attribute = "LocalVariableTable", .attribute_body = BR_S("\0\1\0\0\0\1nndd\0\0")},
        {.attribute = "RuntimeVisibleTypeAnnotations", .attribute_body = TYPE_ANNOTATIONS("\0\0\0\1", "\0\0", "\0\0")},
    };
    for (size_t i = 0; i < BR_COUNT(plans); i++) {
        class_plan plan = plans[i];
        plan.instructions = RETURN;
        while (plan.attribute_body.len--) expect_refusal(plan, PROBE, "malformed");
    }
}

UNIT_TEST(code_may_grow_to_the_limit_and_no_further) {
    br_buf fits = nops(BR_S(""), UINT16_MAX - 8), too_long = nops(BR_S(""), UINT16_MAX - 7);
    rewritten result = rewrite((class_plan){.instructions = br_buf_view(&fits)}, PROBE);
    CU_ASSERT_EQUAL(result.code.instructions.len, UINT16_MAX);
    expect_refusal((class_plan){.instructions = br_buf_view(&too_long)}, PROBE, "longer than 64 KB");
    dispose(&result);
    br_buf_dispose(&fits);
    br_buf_dispose(&too_long);
}

UNIT_TEST(pool_may_fill_and_not_overflow) {
    rewritten result = rewrite((class_plan){.instructions = RETURN, .pool_count = UINT16_MAX - 6}, PROBE);
    CU_ASSERT_EQUAL(result.cls.pool_count, UINT16_MAX);
    expect_refusal((class_plan){.instructions = RETURN, .pool_count = UINT16_MAX - 5}, PROBE, "constant pool is full");
    dispose(&result);
}

UNIT_TEST(overflowing_branch_or_stack_is_refused) {
    br_buf code = nops(BR_S("\xa7\x7f\xf8\xb1"), 33000);
    expect_refusal((class_plan){.instructions = br_buf_view(&code)}, EXITS, "farther than 32 KB");
    expect_refusal((class_plan){.instructions = RETURN, .max_stack = UINT16_MAX - 1}, EXITS, "operand stack");
    br_buf_dispose(&code);
}

UNIT_TEST(malformed_code_is_refused) {
    expect_refusal((class_plan){.instructions = BR_S("\xa7\0\x09\xb1")}, EXITS, "code is malformed");
    expect_refusal((class_plan){.instructions = BR_S("\xb1\xb8\0")}, EXITS, "code is malformed");
    expect_refusal((class_plan){.instructions = RETURN, .handlers = BR_S("\0\0\0\2\0\0\0\0")}, PROBE,
                   "exception table");
}

UNIT_TEST(hook_that_does_not_suit_the_method_is_refused) {
    class_plan method = {.instructions = RETURN, .descriptor = "(JLa;)V", .access = CF_ACC_STATIC};
    expect_refusal(method, (cf_patch){.entry = "enter", .first = CF_THIS}, "that the method lacks");
    expect_refusal(method, (cf_patch){.entry = "enter", .second = 3}, "that the method lacks");
    expect_refusal(method, (cf_patch){.entry = "enter", .first = 1}, "wrong type");
    expect_refusal(method, (cf_patch){.entry = "enter", .number = 1}, "wrong type");
    expect_refusal(method, (cf_patch){.entry = "enter", .number = 2}, "wrong type");
    class_plan constructor = {.instructions = RETURN, .name = "<init>"};
    expect_refusal(constructor, (cf_patch){.entry = "enter", .first = CF_THIS}, "cannot pass `this`");
    expect_refusal(constructor, EXITS, "exits of a constructor");
}

enum { SLOT = 16, SLOTS = 40 };

static void put_random_jump(br_buf *code, uint32_t *seed, uint32_t pc, bool wide) {
    uint32_t distance = next_below(seed, SLOTS) * SLOT - pc;
    (wide ? br_buf_u4 : br_buf_u2)(code, distance);
}

/* Each slot starts with an instruction that a jump may go to: a return, a branch or a switch. */
static br_buf random_code(uint32_t seed) {
    static const uint8_t OPCODES[] = {CF_OP_RETURN, CF_OP_IFEQ, CF_OP_JSR, CF_OP_GOTO_W, CF_OP_LOOKUPSWITCH};
    br_buf code = {0};
    for (uint32_t pc = 0; pc < SLOT * SLOTS; pc += SLOT) {
        uint8_t opcode = OPCODES[next_below(&seed, sizeof OPCODES)];
        br_buf_u1(&code, opcode);
        while (opcode == CF_OP_LOOKUPSWITCH && code.len % 4) br_buf_u1(&code, 0);
        if (opcode != CF_OP_RETURN) put_random_jump(&code, &seed, pc, opcode > CF_OP_JSR);
        while (code.len % SLOT) br_buf_u1(&code, 0);
    }
    return code;
}

static uint32_t slot_start(const br_buf *code, int64_t old_pc) {
    uint32_t pc = 8;
    for (int64_t at = 0; at < old_pc; at += SLOT) pc += SLOT + ((uint8_t)code->data[at] == CF_OP_RETURN ? 8U : 0U);
    return pc;
}

UNIT_TEST(random_jumps_reach_the_same_instruction_or_its_exit_call) {
    size_t checked = 0, wrong = 0;
    for (uint32_t seed = 1; seed <= 200; seed++) {
        br_buf bytes = random_code(seed);
        cf_code old = {.instructions = br_buf_view(&bytes)};
        rewritten result = rewrite((class_plan){.instructions = old.instructions}, BOTH);
        for (cf_instruction at = {0}; cf_instruction_next(&at, &old);) {
            if (!cf_instruction_jump_count(&at)) continue;
            cf_instruction moved = {.pc = slot_start(&bytes, at.pc)};
            checked++;
            wrong += !cf_instruction_next(&moved, &result.code) || moved.opcode != at.opcode ||
                     cf_instruction_jump(&moved, 0).target != slot_start(&bytes, cf_instruction_jump(&at, 0).target);
        }
        dispose(&result);
        br_buf_dispose(&bytes);
    }
    CU_ASSERT(checked > 5000 && wrong == 0);
}

UNIT_TEST(damaged_class_is_refused_or_rewritten_whole) {
    br_buf sample = sample_class();
    size_t refused = 0, whole = 0, broken = 0;
    for (uint32_t round = 0, seed = 7; round < 5000; round++) {
        br_str bytes = exact_copy(br_buf_view(&sample));
        ((char *)bytes.ptr)[next_below(&seed, bytes.len)] = (char)next_below(&seed, 256);
        cf_class cls, again = {0};
        br_buf out = {0};
        if (cf_class_parse(&cls, bytes, NULL) < 0 || cf_rewrite(&out, &cls, choose_hooks, NULL, NULL) < 0)
            refused++, broken += out.len;
        else
            whole++, broken += out.len && cf_class_parse(&again, br_buf_view(&out), NULL) < 0;
        cf_class_dispose(&again);
        cf_class_dispose(&cls);
        br_buf_dispose(&out);
        free((char *)bytes.ptr);
    }
    CU_ASSERT(refused > 100 && whole > 100 && broken == 0);
    br_buf_dispose(&sample);
}
