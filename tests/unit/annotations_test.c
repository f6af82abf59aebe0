#include "classfile/annotations.h"
#include "tests/unit/edited_classes.h"

static void list_class(cf_token token, br_str class_name, void *context) {
    br_buf_printf(context, "%s%.*s ", token == CF_TOKEN_ANNOTATION ? "@" : "", BR_FMT(class_name));
}

static void count_token(cf_token token, uint16_t value, void *context) {
    (void)token, (void)value;
    ++*(size_t *)context;
}

UNIT_TEST(only_visible_annotations_name_classes) {
    idx_program program;
    const cf_class *cls = load_version(&program, "before");
    cf_attributes attributes = method_named(cls, "newAnnotationValue")->attributes;
    br_buf found = {0};
    cf_annotations_visit(cls, attributes, list_class, &found);
    CU_ASSERT_STRING_EQUAL(br_buf_cstr(&found), "@Sample$Visible java/lang/String java/lang/Thread$State ");
    CU_ASSERT(cf_annotated_with(cls, attributes, BR_ANY("org/", "Sample$Vis")));
    CU_ASSERT(!cf_annotated_with(cls, attributes, BR_ANY("Sample$Invisible", "java/lang/String")));
    br_buf_dispose(&found);
    idx_program_dispose(&program);
}

UNIT_TEST(cut_attribute_is_walked_as_far_as_it_goes) {
    idx_program program;
    const cf_class *cls = load_version(&program, "before");
    cf_attribute attribute = {.name = BR_S("RuntimeVisibleAnnotations")};
    br_str whole = cf_attribute_find(cls, method_named(cls, "newAnnotationValue")->attributes, attribute.name.ptr);
    size_t previous = 0;
    for (size_t len = 0; len <= whole.len; len++) {
        size_t tokens = 0;
        attribute.body = exact_copy(br_str_head(whole, len));
        CU_ASSERT(cf_annotations_walk(&attribute, count_token, &tokens) && tokens >= previous);
        free((void *)attribute.body.ptr);
        previous = tokens;
    }
    CU_ASSERT(previous >= 6);
    CU_ASSERT(!cf_annotations_walk(&(cf_attribute){.name = BR_S("Code"), .body = whole}, count_token, &previous));
    idx_program_dispose(&program);
}
