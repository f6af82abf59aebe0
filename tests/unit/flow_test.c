#include "classfile/flow.h"
#include "tests/unit/edited_classes.h"

static cf_flow trace(idx_program *program, const char *name) {
    const cf_class *cls = load_version(program, "before");
    cf_flow flow;
    cf_flow_init(&flow, &program->arena, cls, method_named(cls, name));
    cf_flow_trace(&flow, &program->arena, cls, method_named(cls, name));
    return flow;
}

static const cf_use *use_named(const cf_flow *flow, const char *name) {
    uint32_t number = 0;
    while (number < flow->len && !br_str_is(flow->items[number].reference.target.name, name)) number++;
    CU_ASSERT_FATAL(number < flow->len);
    return &flow->items[number];
}

UNIT_TEST(conditional_value_is_either_parameter) {
    idx_program program;
    cf_flow flow = trace(&program, "keepsEither");
    const cf_use *store = use_named(&flow, "kept");
    CU_ASSERT_FATAL(store->operand_count == 2);
    CU_ASSERT_EQUAL(store->operands[0].is, cf_parameter_bit(0));
    CU_ASSERT_EQUAL(store->operands[1].is, cf_parameter_bit(1) | cf_parameter_bit(2));
    CU_ASSERT_EQUAL(flow.tested, cf_parameter_bit(3));
    idx_program_dispose(&program);
}

UNIT_TEST(call_result_is_followed_through_a_local) {
    idx_program program;
    cf_flow flow = trace(&program, "keepsResult");
    const cf_use *add = use_named(&flow, "add");
    uint64_t trimmed = use_named(&flow, "trim")->bit;
    CU_ASSERT_FATAL(add->operand_count == 2);
    CU_ASSERT_EQUAL(add->operands[0].is, use_named(&flow, "names")->bit);
    CU_ASSERT((add->operands[1].is & trimmed) && (flow.returned.is & trimmed));
    CU_ASSERT_EQUAL(add->operands[1].feeds & CF_PARAMETERS, cf_parameter_bit(1));
    idx_program_dispose(&program);
}
