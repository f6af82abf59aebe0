#include "common/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool br_buf_reserve(br_buf *buf, size_t extra) {
    if (extra < buf->capacity - buf->len) return true;
    char *grown = NULL;
    size_t capacity = buf->len + extra + 1;
    if (!buf->failed && extra < SIZE_MAX / 4 - buf->len) {
        if (capacity < buf->capacity * 2) capacity = buf->capacity * 2;
        if (capacity < 128) capacity = 128;
        grown = realloc(buf->data, capacity);
    }
    if (!grown) {
        buf->failed = true;
        return false;
    }
    buf->data = grown;
    buf->capacity = capacity;
    return true;
}

void br_buf_dispose(br_buf *buf) {
    free(buf->data);
    *buf = (br_buf){0};
}

void br_buf_vprintf(br_buf *buf, const char *format, va_list given) {
    for (size_t needed = 64; br_buf_reserve(buf, needed);) {
        size_t room = buf->capacity - buf->len;
        va_list args;
        va_copy(args, given);
        int written = vsnprintf(buf->data + buf->len, room, format, args);
        va_end(args);
        if (written < 0) break;
        needed = (size_t)written;
        if (needed < room) {
            buf->len += needed;
            return;
        }
    }
    buf->failed = true;
}

void br_buf_printf(br_buf *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    br_buf_vprintf(buf, format, args);
    va_end(args);
}

void br_buf_put_swapping(br_buf *buf, br_str text, char from, char to) {
    size_t start = buf->len;
    br_buf_str(buf, text);
    for (size_t i = start; i < buf->len; i++)
        if (buf->data[i] == from) buf->data[i] = to;
}

void br_buf_varint(br_buf *buf, uint64_t value) {
    if (buf->capacity - buf->len <= 10 && !br_buf_reserve(buf, 10)) return;
    for (; value >= 0x80; value >>= 7) buf->data[buf->len++] = (char)(value | 0x80);
    buf->data[buf->len++] = (char)value;
}

void br_buf_counted(br_buf *buf, br_str text) {
    br_buf_varint(buf, text.len);
    br_buf_str(buf, text);
}

const char *br_buf_cstr(br_buf *buf) {
    if (buf->failed || !br_buf_reserve(buf, 0)) return "";
    buf->data[buf->len] = '\0';
    return buf->data;
}
