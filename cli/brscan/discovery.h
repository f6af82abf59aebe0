/* Finds tests by the rules that each framework applies through reflection. */
#ifndef BRSCAN_DISCOVERY_H
#define BRSCAN_DISCOVERY_H

#include "cli/brscan/program.h"

typedef struct {
    const type *test_class;
    resolved method; /* no member if only running the class would list its tests */
    br_str name;     /* as reports have it: the method's, or a Spock feature's */
    const char *framework;
} found_test;

typedef BR_VEC(found_test) test_list;

/* Appends the tests that run as part of `candidate`, one for each overload. */
void discover_tests(test_list *out, const program *all, const type *candidate);
/* "a.b.C#method", or the class alone. */
void put_test_id(br_buf *out, const found_test *test);
/* The class whose instance one of `inner` needs, or NULL. */
const type *enclosing_instance(const program *all, const type *inner);
/* Whether a framework may run `method` for this test: set-up, tear-down, a rule, or a source of arguments. */
bool supports_test(const program *all, resolved method, const found_test *test);

#endif
