#include "cli/br/build_line.h"
#include "tests/unit/unit.h"

UNIT_TEST(users_extensions_are_found_inside_either_quote) {
    static const char *const LINES[] = {
        "-B \"-Dmaven.ext.class.path=a b.jar\" -q", "-B -Dmaven.ext.class.path=\"a b.jar\" -q",
        "-B '-Dmaven.ext.class.path=a b.jar' -q",   "-B -Dmaven.ext.class.path='a b.jar' -q",
        "-B\r\n-Dmaven.ext.class.path=a b.jar\r\n",
    };
    for (size_t i = 0; i < BR_COUNT(LINES); i++)
        CU_ASSERT(br_str_is(build_line_extensions_in(br_str_of(LINES[i])), "a b.jar"));
}
