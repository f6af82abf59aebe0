/* brscan tests: the tests that the frameworks would discover. */
#include "cli/brscan/commands.h"
#include "cli/brscan/discovery.h"
#include "cli/brscan/printable.h"

#include <stdio.h>

static void show(report *out, const br_str *fields) {
    br_str test_class = br_str_before(fields[0], '#'), name = br_str_from(fields[0], test_class.len + 1);
    report_heading(out, test_class);
    printf("  %-8.*s  %.*s", BR_FMT(fields[1]), BR_FMT(name.len ? name : BR_S("(the class as a whole)")));
    printf(br_str_eq(fields[2], test_class) ? "\n" : "  (from %.*s)\n", BR_FMT(fields[2]));
}

static const table TESTS = {"tests", {"id", "framework", "declared_in"}, show};

/* Overloads share an id, which is printed once. */
static void print_tests(report *out, test_list tests) {
    br_map printed = {0};
    br_buf row = {0};
    BR_EACH(test, tests) {
        row.len = 0;
        put_test_id(&row, test);
        if (!br_map_add(&printed, br_buf_view(&row))) continue;
        br_buf_printf(&row, "\t%s\t", test->framework);
        put_class_name(&row, (test->method.member ? test->method.owner : test->test_class)->name);
        br_buf_u1(&row, '\n');
        report_flush(out, &row);
    }
    br_buf_dispose(&row);
    br_map_dispose(&printed);
}

bool run_tests(report *out, const options *given) {
    library listed, others;
    library_load(&listed, out, given, given->operands);
    library_load(&others, out, given, (input_list){&given->classpath, given->classpath != NULL});
    program all = {0};
    program_add(&all, &listed, NULL);
    uint32_t candidates = all.types.len, classes = 0;
    program_add(&all, &others, NULL);
    program_link(&all);
    test_list tests = {0};
    for (uint32_t i = 0; i < candidates; i++) {
        uint32_t before = tests.len;
        discover_tests(&tests, &all, &all.types.items[i]);
        classes += tests.len > before;
    }
    report_table(out, &TESTS);
    print_tests(out, tests);
    report_summary(out, "Tests: %zu, in %u classes", out->row_count, classes);
    free(tests.items);
    program_dispose(&all);
    library_dispose(&others);
    library_dispose(&listed);
    return true;
}
