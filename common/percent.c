#include "common/percent.h"

#include <ctype.h>
#include <stdlib.h>

void br_percent_encode(br_buf *out, br_str text, const char *plain) {
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = (uint8_t)text.ptr[i];
        if (c && c < 0x80 && (isalnum(c) || strchr(plain, c)))
            br_buf_u1(out, c);
        else
            br_buf_printf(out, "%%%02X", c);
    }
}

void br_percent_decode(br_buf *out, br_str text) {
    for (size_t i = 0; i < text.len; i++) {
        uint32_t c = (uint8_t)text.ptr[i];
        if (c == '%' && i + 2 < text.len && isxdigit((uint8_t)text.ptr[i + 1]) && isxdigit((uint8_t)text.ptr[i + 2])) {
            c = (uint32_t)strtoul((char[]){text.ptr[i + 1], text.ptr[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        br_buf_u1(out, c);
    }
}
