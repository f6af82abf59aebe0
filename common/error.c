#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

int br_fail(br_error *err, int code, const char *format, ...) {
    if (!err) return code;
    br_error fresh; /* an argument may be the old message */
    va_list args;
    va_start(args, format);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *err = fresh;
    return code;
}
