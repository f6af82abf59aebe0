/* A growing byte buffer that remembers a failed allocation, so that writers check once, at the end. */
#ifndef BR_BUF_H
#define BR_BUF_H

#include "common/str.h"

#include <stdarg.h>

typedef struct {
    char *data;
    size_t len, capacity;
    bool failed;
} br_buf;

/* Makes room for `extra` more bytes and a NUL. */
bool br_buf_reserve(br_buf *buf, size_t extra);
void br_buf_dispose(br_buf *buf);
void br_buf_printf(br_buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));
void br_buf_vprintf(br_buf *buf, const char *format, va_list given) __attribute__((format(printf, 2, 0)));
/* Appends `text` with every `from` written as `to`. */
void br_buf_put_swapping(br_buf *buf, br_str text, char from, char to);
/* Unsigned LEB128. */
void br_buf_varint(br_buf *buf, uint64_t value);
/* A varint length, then the bytes. */
void br_buf_counted(br_buf *buf, br_str text);
/* The contents with a NUL after them, or "" after a failure. Valid until the next write. */
const char *br_buf_cstr(br_buf *buf);

static inline void br_buf_put(br_buf *buf, const void *bytes, size_t len) {
    if (len == 0 || (len >= buf->capacity - buf->len && !br_buf_reserve(buf, len))) return;
    memcpy(buf->data + buf->len, bytes, len);
    buf->len += len;
}

static inline void br_buf_str(br_buf *buf, br_str text) {
    br_buf_put(buf, text.ptr, text.len);
}

static inline void br_buf_puts(br_buf *buf, const char *text) {
    br_buf_put(buf, text, strlen(text));
}

/* Integers are big-endian, as in class files. Higher bits are dropped. */
static inline void br_buf_u1(br_buf *buf, uint32_t value) {
    uint8_t byte = (uint8_t)value;
    br_buf_put(buf, &byte, 1);
}

static inline void br_buf_u2(br_buf *buf, uint32_t value) {
    uint8_t bytes[] = {(uint8_t)(value >> 8), (uint8_t)value};
    br_buf_put(buf, bytes, sizeof bytes);
}

static inline void br_buf_u4(br_buf *buf, uint32_t value) {
    uint8_t bytes[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8), (uint8_t)value};
    br_buf_put(buf, bytes, sizeof bytes);
}

static inline void br_buf_u8(br_buf *buf, uint64_t value) {
    br_buf_u4(buf, (uint32_t)(value >> 32));
    br_buf_u4(buf, (uint32_t)value);
}

static inline br_str br_buf_view(const br_buf *buf) {
    return (br_str){buf->data ? buf->data : "", buf->len};
}

#endif
