/* Bounds-checked reading. A read past the end gives zeros and sets `failed`, so parsers check once. */
#ifndef BR_CURSOR_H
#define BR_CURSOR_H

#include "common/str.h"

typedef struct {
    const uint8_t *at;
    size_t left;
    bool failed;
} br_cursor;

static inline br_cursor br_cursor_on(br_str bytes) {
    return (br_cursor){(const uint8_t *)(bytes.ptr ? bytes.ptr : ""), bytes.len, false};
}

static inline void br_cursor_fail(br_cursor *in) {
    in->failed = true;
    in->left = 0;
}

static inline br_str br_take(br_cursor *in, size_t len) {
    if (len > in->left) {
        br_cursor_fail(in);
        len = 0;
    }
    br_str taken = {(const char *)in->at, len};
    in->at += len;
    in->left -= len;
    return taken;
}

/* Big-endian loads from bytes whose bounds are already checked. */
static inline uint16_t br_load_u2(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t br_load_u4(const uint8_t *at) {
    return (uint32_t)br_load_u2(at) << 16 | br_load_u2(at + 2);
}

static inline uint8_t br_u1(br_cursor *in) {
    br_str bytes = br_take(in, 1);
    return bytes.len ? (uint8_t)bytes.ptr[0] : 0;
}

static inline uint16_t br_u2(br_cursor *in) {
    br_str bytes = br_take(in, 2);
    return bytes.len ? br_load_u2((const uint8_t *)bytes.ptr) : 0;
}

static inline uint32_t br_u4(br_cursor *in) {
    br_str bytes = br_take(in, 4);
    return bytes.len ? br_load_u4((const uint8_t *)bytes.ptr) : 0;
}

static inline uint64_t br_u8(br_cursor *in) {
    uint64_t high = br_u4(in);
    return high << 32 | br_u4(in);
}

static inline uint64_t br_varint(br_cursor *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = br_u1(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    br_cursor_fail(in);
    return 0;
}

/* A varint that must be less than `limit`. */
static inline uint32_t br_varint_below(br_cursor *in, size_t limit) {
    uint64_t value = br_varint(in);
    if (value < limit && value <= UINT32_MAX) return (uint32_t)value;
    br_cursor_fail(in);
    return 0;
}

static inline br_str br_counted(br_cursor *in) {
    return br_take(in, (size_t)br_varint(in));
}

#endif
