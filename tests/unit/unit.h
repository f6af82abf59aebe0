/* CUnit tests that register themselves. Each file is one suite; a test's name states the behaviour that it checks. */
#ifndef BR_UNIT_H
#define BR_UNIT_H

#include <CUnit/CUnit.h>

typedef struct unit_test {
    const char *file, *name;
    CU_TestFunc run;
    struct unit_test *next;
} unit_test;

/* Queues `test`, which must outlive the run. */
void unit_register(unit_test *test);

#define UNIT_TEST(name)                                                                                                \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        static unit_test test = {__FILE__, #name, name, NULL};                                                         \
        unit_register(&test);                                                                                          \
    }                                                                                                                  \
    static void name(void)

#endif
