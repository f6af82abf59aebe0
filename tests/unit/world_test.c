#include "index/world.h"
#include "tests/unit/unit.h"

typedef struct {
    const char *glob, *text;
    bool matches;
} glob_row;

UNIT_TEST(globs_match_paths) {
    static const glob_row ROWS[] = {{"*.sql", "db/a.sql", true},
                                    {"db/**/*.sql", "db/a.sql", true},
                                    {"db/**/a", "db/x/y/a", true},
                                    {"db/**/a", "db/xa", false},
                                    {"**/a", "a", true},
                                    {"a?[0-9]", "ab1", true},
                                    {"*.sql", "a.sql.bak", false},
                                    {"a", "A", false},
                                    {"é*", "é b", true}};
    for (size_t i = 0; i < BR_COUNT(ROWS); i++)
        CU_ASSERT_EQUAL(idx_glob_matches(ROWS[i].glob, br_str_of(ROWS[i].text)), ROWS[i].matches);
}

UNIT_TEST(globs_match_a_test_by_id_class_or_outer_class) {
    static const glob_row ROWS[] = {{"a.b.CartTest#adds", "a.b.CartTest#adds", true},
                                    {"CartTest#a*", "a.b.CartTest#adds", true},
                                    {"CartTest", "a.b.CartTest$Empty#adds", true},
                                    {"a.*", "a.b.CartTest#adds", true},
                                    {"CartTest", "CartTest#adds", true},
                                    {"Cart", "a.b.CartTest#adds", false},
                                    {"CartTest", "a.b.BigCartTest#adds", false},
                                    {"CartTest#add", "a.b.CartTest#adds", false}};
    for (size_t i = 0; i < BR_COUNT(ROWS); i++)
        CU_ASSERT_EQUAL(idx_test_matches(ROWS[i].glob, br_str_of(ROWS[i].text)), ROWS[i].matches);
}

UNIT_TEST(file_names_are_portable_and_lead_back) {
    static const char *const ROWS[][2] = {{"/home/me/app/a/b", "a/b"},     {"/home/me/app", "."},
                                          {"/home/me/app/~/a", "./~/a"},   {"/home/me/.m2/a", "~/.m2/a"},
                                          {"/home/me/app2/a", "~/app2/a"}, {"/etc/hosts", "/etc/hosts"}};
    idx_world world = {.root = BR_S("/home/me/app"), .home = BR_S("/home/me")};
    for (size_t i = 0; i < BR_COUNT(ROWS); i++) {
        br_buf name = {0}, path = {0};
        idx_file_name(&name, &world, br_str_of(ROWS[i][0]));
        idx_file_path(&path, &world, br_buf_view(&name));
        CU_ASSERT_STRING_EQUAL(br_buf_cstr(&name), ROWS[i][1]);
        CU_ASSERT_STRING_EQUAL(br_buf_cstr(&path), ROWS[i][0]);
        br_buf_dispose(&name);
        br_buf_dispose(&path);
    }
}

UNIT_TEST(jar_is_named_without_its_version) {
    CU_ASSERT(br_str_is(idx_jar_name(&(cf_root){.path = "/m-2/commons-lang3-3.14.0.jar"}), "commons-lang3"));
    CU_ASSERT(br_str_is(idx_jar_name(&(cf_root){.path = "/m-2/plain.jar"}), "plain.jar"));
}
