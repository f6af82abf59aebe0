/* Tests print any bytes, and files have any names, but terminals, JSON and XML take only UTF-8. */
#ifndef BR_UTF8_H
#define BR_UTF8_H

#include "common/str.h"

/* The length of the character at the front of `text`, which is not empty; or 0 if it is not well formed. */
static inline size_t br_utf8_length(br_str text) {
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    if (bytes[0] < 0x80) return 1;
    size_t len = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || len > text.len) return 0;
    uint32_t code = bytes[0] & (0x7FU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    if (len == 4) return code >= 0x10000 && code <= 0x10FFFF ? len : 0;
    return len == 2 || (code >= 0x800 && code < 0xD800) || code >= 0xE000 ? len : 0;
}

#endif
