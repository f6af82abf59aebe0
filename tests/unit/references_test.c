#include "classfile/references.h"
#include "tests/unit/class_builder.h"

static void describe(const cf_reference *reference, void *context) {
    static const char *const KINDS[] = {"virtual", "special", "static", "get", "put", "get*", "put*", "type"};
    br_buf_printf(context, "%s %.*s.%.*s", KINDS[reference->kind],
                  BR_FMT(br_str_after_last(reference->target.owner, '/')), BR_FMT(reference->target.name));
    if (reference->by_handle) br_buf_printf(context, " as %.*s", BR_FMT(reference->lambda.name));
    br_buf_puts(context, "; ");
}

static void expect_references(br_buf bytes, const char *method, bool sound, const char *expected) {
    br_buf found = {0};
    cf_class cls;
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    CU_ASSERT_EQUAL(cf_references_visit(&cls, method_named(&cls, method), describe, &found), sound);
    CU_ASSERT_STRING_EQUAL(br_buf_cstr(&found), expected);
    cf_class_dispose(&cls);
    br_buf_dispose(&found);
    br_buf_dispose(&bytes);
}

UNIT_TEST(references_come_in_the_order_of_the_code) {
    expect_references(sample_class(), "passesArguments", true,
                      "type Subject.; special Subject.<init>; special Subject.takes; ");
    expect_references(sample_class(), "<init>", true, "special Object.<init>; put Subject.label; ");
}

UNIT_TEST(caught_types_come_last) {
    expect_references(sample_class(), "catches", true,
                      "put* Subject.counter; get* Subject.counter; put* Subject.counter; get* Subject.counter; "
                      "put* Subject.counter; get* Subject.counter; put* Subject.counter; type ArithmeticException.; ");
}

UNIT_TEST(lambdas_and_method_references_are_calls_by_handle) {
    expect_references(sample_class(), "callsALambda", true,
                      "type ToIntFunction.; virtual Subject$Shape.corners as applyAsInt; type IntSupplier.; "
                      "static Subject.lambda$callsALambda$0 as getAsInt; virtual IntSupplier.getAsInt; ");
}

UNIT_TEST(only_malformed_code_fails_the_walk) {
    expect_references(build_class((class_plan){0}), "run", true, "");
    expect_references(build_class((class_plan){.instructions = BR_S("\xbb\0\6\xb8\0")}), "run", false, "type Built.; ");
}
