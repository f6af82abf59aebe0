#include "tests/unit/edited_classes.h"

typedef struct {
    idx_program programs[2];
    const cf_class *classes[2];
} versions;

typedef uint64_t (*member_printer)(cf_printer *printer, const cf_class *cls, const cf_member *member);

static void load(versions *v) {
    v->classes[0] = load_version(&v->programs[0], "before");
    v->classes[1] = load_version(&v->programs[1], "after");
}

static void dispose(versions *v) {
    idx_program_dispose(&v->programs[0]);
    idx_program_dispose(&v->programs[1]);
}

static bool differs(versions *v, member_printer print, const char *method) {
    return print(&v->programs[0].printer, v->classes[0], method_named(v->classes[0], method)) !=
           print(&v->programs[1].printer, v->classes[1], method_named(v->classes[1], method));
}

static bool facet_differs(versions *v, cf_facet facet) {
    return cf_print_facet(&v->programs[0].printer, v->classes[0], facet) !=
           cf_print_facet(&v->programs[1].printer, v->classes[1], facet);
}

UNIT_TEST(code_ignores_the_numbering_of_constants_lines_lambdas_and_anonymous_classes) {
    versions v;
    load(&v);
    CU_ASSERT(!br_str_eq(method_named(v.classes[0], "same")->code, method_named(v.classes[1], "same")->code));
    CU_ASSERT(!differs(&v, cf_print_code, "same"));
    CU_ASSERT(!differs(&v, cf_print_code, "sameLambda"));
    CU_ASSERT(!differs(&v, cf_print_code, "sameAnonymous"));
    CU_ASSERT(cf_print_lines(v.classes[0]) != cf_print_lines(v.classes[1]));
    dispose(&v);
}

UNIT_TEST(code_covers_literals_callees_handlers_and_modifiers) {
    versions v;
    load(&v);
    CU_ASSERT(differs(&v, cf_print_code, "newLiteral"));
    CU_ASSERT(differs(&v, cf_print_code, "newCallee"));
    CU_ASSERT(differs(&v, cf_print_code, "newHandler"));
    CU_ASSERT(differs(&v, cf_print_code, "newModifier"));
    dispose(&v);
}

UNIT_TEST(shape_covers_what_reflection_sees_and_code_does_not) {
    versions v;
    load(&v);
    CU_ASSERT(differs(&v, cf_print_member, "newThrows") && !differs(&v, cf_print_code, "newThrows"));
    CU_ASSERT(differs(&v, cf_print_member, "newAnnotationValue") && !differs(&v, cf_print_code, "newAnnotationValue"));
    CU_ASSERT(!differs(&v, cf_print_member, "newLiteral"));
    dispose(&v);
}

UNIT_TEST(each_facet_changes_alone) {
    versions v;
    load(&v);
    CU_ASSERT(facet_differs(&v, CF_FIELDS) && facet_differs(&v, CF_METHODS));
    CU_ASSERT(!facet_differs(&v, CF_CONSTRUCTORS) && !facet_differs(&v, CF_CLASS_DETAILS));
    CU_ASSERT_EQUAL(cf_print_header(&v.programs[0].printer, v.classes[0]),
                    cf_print_header(&v.programs[1].printer, v.classes[1]));
    dispose(&v);
}

static br_str lambda_name(const idx_program *program, const char *name) {
    return cf_stable_member(&program->naming, (cf_symbol){BR_S("Sample"), br_str_of(name), BR_S("()I")});
}

UNIT_TEST(stable_names_survive_renumbering_and_stay_distinct) {
    versions v;
    load(&v);
    const idx_program *before = &v.programs[0], *after = &v.programs[1];
    br_str anonymous = cf_stable_class(&before->naming, BR_S("Sample$1"));
    CU_ASSERT(br_str_has(anonymous, "<") && br_str_eq(anonymous, cf_stable_class(&after->naming, BR_S("Sample$2"))));
    CU_ASSERT(!br_str_eq(anonymous, cf_stable_class(&after->naming, BR_S("Sample$1"))));
    CU_ASSERT(br_str_is(cf_stable_class(&before->naming, BR_S("Sample$Visible")), "Sample$Visible"));
    CU_ASSERT(br_str_eq(lambda_name(before, "lambda$sameLambda$0"), lambda_name(after, "lambda$sameLambda$1")));
    CU_ASSERT(!br_str_eq(lambda_name(after, "lambda$sameLambda$0"), lambda_name(after, "lambda$sameLambda$1")));

    br_buf found = {0}, expected = {0};
    cf_stable_descriptor(&found, &after->naming, BR_S("(I[LSample$2;)LSample;"));
    br_buf_printf(&expected, "(I[L%.*s;)LSample;", BR_FMT(anonymous));
    CU_ASSERT_STRING_EQUAL(br_buf_cstr(&found), br_buf_cstr(&expected));
    br_buf_dispose(&found);
    br_buf_dispose(&expected);
    dispose(&v);
}
