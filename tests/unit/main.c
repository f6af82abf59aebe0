/* Runs every UNIT_TEST, or with an argument those whose file or name holds it. A run of no test fails. */
#include "tests/unit/unit.h"

#include <CUnit/Basic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unit_test *first_test, **queue_end = &first_test;

void unit_register(unit_test *test) {
    *queue_end = test;
    queue_end = &test->next;
}

static bool add_to_its_suite(const unit_test *test) {
    CU_pSuite suite = CU_get_suite(test->file);
    if (!suite) suite = CU_add_suite(test->file, NULL, NULL);
    return suite && CU_add_test(suite, test->name, test->run);
}

int main(int argc, char **argv) {
    const char *wanted = argc > 1 ? argv[1] : "";
    bool ready = CU_initialize_registry() == CUE_SUCCESS;
    for (const unit_test *test = first_test; ready && test; test = test->next) {
        if (strstr(test->file, wanted) || strstr(test->name, wanted)) ready = add_to_its_suite(test);
    }
    if (!ready) {
        fprintf(stderr, "unit: %s\n", CU_get_error_msg());
        return EXIT_FAILURE;
    }
    CU_basic_set_mode(CU_BRM_NORMAL);
    bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_tests_run() > 0 &&
                  CU_get_number_of_failure_records() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
