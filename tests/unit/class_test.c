#include "tests/unit/class_builder.h"

static void expect_error(br_buf bytes, int code, const char *cause) {
    cf_class cls;
    br_error err = {""};
    CU_ASSERT_EQUAL(cf_class_parse(&cls, br_buf_view(&bytes), &err), code);
    CU_ASSERT_PTR_NOT_NULL(strstr(err.message, cause));
    cf_class_dispose(&cls);
    br_buf_dispose(&bytes);
}

UNIT_TEST(compiled_class_gives_its_names_and_members) {
    br_buf bytes = sample_class();
    cf_class cls;
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    CU_ASSERT_EQUAL(cls.major, 52);
    CU_ASSERT(br_str_is(cls.name, "sample/Subject") && br_str_is(cls.super_name, "java/lang/Object"));
    CU_ASSERT(cls.field_count == 2 && br_str_is(cls.fields[1].name, "label") && !cls.fields[1].code.ptr);
    CU_ASSERT(br_str_is(method_named(&cls, "takes")->descriptor, "(JDSLjava/lang/String;)F"));
    CU_ASSERT_EQUAL(cls.bootstrap_count, 2);
    CU_ASSERT_EQUAL(cf_attribute_find(&cls, cls.attributes, "SourceFile").len, 2);
    CU_ASSERT_PTR_NULL(cf_attribute_find(&cls, cls.attributes, "Record").ptr);
    cf_class_dispose(&cls);
    br_buf_dispose(&bytes);
}

UNIT_TEST(class_cut_at_any_length_is_an_error) {
    br_buf bytes = sample_class();
    size_t accepted = 0;
    for (size_t len = 0; len < bytes.len; len++) {
        br_str cut = exact_copy((br_str){bytes.data, len});
        cf_class cls;
        accepted += cf_class_parse(&cls, cut, NULL) != BR_EFAIL;
        cf_class_dispose(&cls);
        free((char *)cut.ptr);
    }
    CU_ASSERT_EQUAL(accepted, 0);
    br_buf_dispose(&bytes);
}

UNIT_TEST(each_kind_of_damage_is_named) {
    expect_error(build_class((class_plan){.major = CF_NEWEST_MAJOR + 1}), BR_ENEWER, "version 70 is newer");
    expect_error(build_class((class_plan){.major = 44}), BR_EFAIL, "no class file version 44");
    expect_error(build_class((class_plan){.name = ""}), BR_EFAIL, "member 0 has no name");
    br_buf bytes = build_class((class_plan){0});
    bytes.data[0] = 'P';
    expect_error(bytes, BR_EFAIL, "not a class file");
    bytes = build_class((class_plan){0});
    bytes.data[10] = 2;
    expect_error(bytes, BR_EFAIL, "constant 1 has the unknown tag 2");
    bytes = build_class((class_plan){0});
    br_buf_puts(&bytes, "abc");
    expect_error(bytes, BR_EFAIL, "3 stray bytes");
}

UNIT_TEST(long_constant_needs_two_places_in_the_pool) {
    br_buf bytes = {0};
    br_buf_str(&bytes, BR_S("\xca\xfe\xba\xbe\0\0\0\x34\0\2\5\0\0\0\0\0\0\0\1"));
    expect_error(bytes, BR_EFAIL, "constant 1 takes two places");
}

UNIT_TEST(pool_accessors_take_any_index) {
    br_buf bytes = build_class((class_plan){0});
    cf_class cls;
    CU_ASSERT_FATAL(cf_class_parse(&cls, br_buf_view(&bytes), NULL) == 0);
    size_t texts = 0, classes = 0, others = 0;
    for (size_t index = 0; index <= UINT16_MAX; index++) {
        texts += cf_pool_utf8(&cls, index).len > 0;
        classes += cf_pool_text(&cls, index, CF_CLASS).len > 0;
        others += cf_pool_symbol(&cls, index).name.len + cf_pool_bootstrap(&cls, index).handle;
    }
    CU_ASSERT(texts == 4 && classes == 1 && others == 0);
    cf_class_dispose(&cls);
    br_buf_dispose(&bytes);
}
