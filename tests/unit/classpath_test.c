#include "tests/unit/edited_classes.h"

UNIT_TEST(namesakes_come_in_the_order_of_the_roots) {
    cf_classpath classpath = {0};
    add_version(&classpath, "after");
    add_version(&classpath, "before");
    const cf_resource *first = cf_classpath_find(&classpath, BR_S("Sample.class"));
    CU_ASSERT_FATAL(first && first->root == 0 && first->is_first);
    const cf_resource *second = cf_classpath_next(&classpath, first);
    CU_ASSERT_FATAL(second && second->root == 1 && !second->is_first);
    CU_ASSERT(!cf_classpath_next(&classpath, second) && br_str_is(cf_resource_class(first), "Sample"));

    br_buf bytes = {0}, path = {0};
    CU_ASSERT(cf_resource_read(&bytes, &classpath, first, NULL) == 0 && memmem(bytes.data, bytes.len, "added", 5));
    cf_resource_path(&path, &classpath, second);
    br_str rest;
    CU_ASSERT(cf_classpath_locate(&rest, &classpath, br_buf_view(&path)) == 1 && br_str_is(rest, "Sample.class"));
    CU_ASSERT_EQUAL(cf_classpath_locate(&rest, &classpath, BR_S("/nowhere/Sample.class")), BR_NONE);
    br_buf_dispose(&bytes);
    br_buf_dispose(&path);
    cf_classpath_dispose(&classpath);
}

UNIT_TEST(library_jar_lists_its_entries_and_absent_path_adds_none) {
    cf_classpath classpath = {0};
    CU_ASSERT(cf_classpath_add(&classpath, "/nowhere/a.jar", no_jar_is_ours, NULL, NULL) == 0);
    CU_ASSERT_EQUAL(classpath.resources.len, 0);
    add_root(&classpath, sample_jar());
    const cf_resource *subject = cf_classpath_find(&classpath, BR_S("sample/Subject.class"));
    const cf_resource *folder = cf_classpath_find(&classpath, BR_S("sample"));
    CU_ASSERT_FATAL(subject && folder);
    CU_ASSERT(folder->is_folder && !cf_resource_class(folder).len && !classpath.roots.items[subject->root].is_project);
    CU_ASSERT(!cf_classpath_find(&classpath, BR_S("sample/Absent.class")));
    cf_classpath_dispose(&classpath);
}
