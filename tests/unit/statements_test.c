#include "index/program/statements.h"
#include "tests/unit/edited_classes.h"

static const idx_slice *statement_for(idx_program *program, const char *field) {
    uint32_t number = 0;
    while (number < program->fields.len && !br_str_is(program->fields.items[number].member->name, field)) number++;
    CU_ASSERT_FATAL(number < program->fields.len);
    return idx_statement_of(program, number);
}

UNIT_TEST(constants_are_inert_and_calls_may_throw) {
    idx_program program;
    load_version(&program, "before");
    CU_ASSERT(!statement_for(&program, "NEW_CONSTANTS")->may_throw);
    CU_ASSERT(!statement_for(&program, "SAME_LIST")->may_throw);
    CU_ASSERT(!statement_for(&program, "$assertionsDisabled")->may_throw);
    CU_ASSERT(statement_for(&program, "NEW_PATTERN")->may_throw);
    CU_ASSERT(statement_for(&program, "SAME_HUGE")->may_throw);
    idx_program_dispose(&program);
}

UNIT_TEST(branches_own_containers_and_second_stores_stay_in_the_core) {
    idx_program program;
    load_version(&program, "before");
    CU_ASSERT_PTR_NULL(statement_for(&program, "SAME_CHOICE"));
    CU_ASSERT_PTR_NULL(statement_for(&program, "SAME_COUNT"));
    CU_ASSERT_PTR_NULL(statement_for(&program, "sameTwice"));
    idx_program_dispose(&program);
}

UNIT_TEST(a_statement_changes_alone) {
    idx_program before, after;
    load_version(&before, "before");
    load_version(&after, "after");
    CU_ASSERT_NOT_EQUAL(statement_for(&before, "NEW_CONSTANTS")->print, statement_for(&after, "NEW_CONSTANTS")->print);
    CU_ASSERT_NOT_EQUAL(statement_for(&before, "NEW_PATTERN")->print, statement_for(&after, "NEW_PATTERN")->print);
    CU_ASSERT_EQUAL(statement_for(&before, "SAME_LIST")->print, statement_for(&after, "SAME_LIST")->print);
    CU_ASSERT_EQUAL(statement_for(&before, "SAME_HUGE")->print, statement_for(&after, "SAME_HUGE")->print);
    uint64_t core = idx_core_of(&before, idx_class_find(&before, BR_S("Tables")))->print;
    CU_ASSERT(core && core == idx_core_of(&after, idx_class_find(&after, BR_S("Tables")))->print);
    idx_program_dispose(&before);
    idx_program_dispose(&after);
}
