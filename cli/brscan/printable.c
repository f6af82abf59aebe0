#include "cli/brscan/printable.h"

enum { FIRST_HIGH_SURROGATE = 0xd800, FIRST_LOW_SURROGATE = 0xdc00, LAST_SURROGATE = 0xdfff };

/* Takes a sequence of two to four bytes off `rest`. Gives 0 for anything else, and takes one byte. */
static uint32_t decode(br_str *rest) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    br_str text = *rest;
    *rest = br_str_from(text, 1);
    uint8_t lead = text.len ? (uint8_t)text.ptr[0] : 0;
    size_t len = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || len > text.len) return 0;
    uint32_t point = lead & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((text.ptr[i] & 0xc0) != 0x80) return 0;
        point = point << 6 | (text.ptr[i] & 0x3f);
    }
    if (point < SMALLEST[len] || point > 0x10ffff) return 0;
    *rest = br_str_from(text, len);
    return point;
}

/* Not a control code, half a surrogate pair, a line separator or a mark that reorders text. */
static bool is_safe(uint32_t point) {
    static const uint32_t UNSAFE[][2] = {{0, 0x9f},        {0x61c, 0x61c},   {0x200e, 0x200f},
                                         {0x2028, 0x202e}, {0x2066, 0x2069}, {FIRST_HIGH_SURROGATE, LAST_SURROGATE}};
    for (size_t i = 0; i < BR_COUNT(UNSAFE); i++)
        if (point >= UNSAFE[i][0] && point <= UNSAFE[i][1]) return false;
    return true;
}

/* JVMS 4.4.7: class files write a character beyond U+FFFF as two surrogates. */
static bool put_surrogate_pair(br_buf *out, uint32_t high, br_str *rest) {
    br_str after = *rest;
    uint32_t low = decode(&after);
    if (high < FIRST_HIGH_SURROGATE || high >= FIRST_LOW_SURROGATE || low < FIRST_LOW_SURROGATE || low > LAST_SURROGATE)
        return false;
    uint32_t point = 0x10000 + ((high - FIRST_HIGH_SURROGATE) << 10) + (low - FIRST_LOW_SURROGATE);
    br_buf_u1(out, 0xf0 | point >> 18);
    for (int shift = 12; shift >= 0; shift -= 6) br_buf_u1(out, 0x80 | (point >> shift & 0x3f));
    *rest = after;
    return true;
}

static void put_unusual_character(br_buf *out, br_str *rest) {
    br_str start = *rest;
    uint32_t point = decode(rest);
    br_str bytes = br_str_head(start, start.len - rest->len);
    if (is_safe(point))
        br_buf_str(out, bytes);
    else if (!put_surrogate_pair(out, point, rest))
        for (size_t i = 0; i < bytes.len; i++) br_buf_printf(out, "\\x%02x", (uint8_t)bytes.ptr[i]);
}

/* Nearly every name is plain ASCII, so sixteen bytes are checked and copied at a time. */
typedef int8_t block __attribute__((vector_size(16)));

static bool copy_plain_block(char *out, const char *text, char slash) {
    block bytes;
    memcpy(&bytes, text, sizeof bytes);
    block unusual = (bytes < ' ') | (bytes > '~') | (bytes == '\\');
    bytes ^= (bytes == '/') & (int8_t)('/' ^ slash);
    memcpy(out, &bytes, sizeof bytes);
    uint64_t halves[2];
    memcpy(halves, &unusual, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

/* Gives the length of the plain text that it copied. */
static size_t copy_plain(char *out, br_str text, char slash) {
    size_t done = 0;
    while (done < text.len && text.len >= sizeof(block)) {
        size_t start = text.len - done < sizeof(block) ? text.len - sizeof(block) : done;
        if (!copy_plain_block(out + start, text.ptr + start, slash)) break;
        done = start + sizeof(block);
    }
    for (; done < text.len && text.ptr[done] >= ' ' && text.ptr[done] <= '~' && text.ptr[done] != '\\'; done++) {
        out[done] = text.ptr[done];
        if (out[done] == '/') out[done] = slash;
    }
    return done;
}

static void put_text(br_buf *out, br_str text, char slash) {
    while (text.len && br_buf_reserve(out, text.len)) {
        size_t plain = copy_plain(out->data + out->len, text, slash);
        out->len += plain;
        text = br_str_from(text, plain);
        if (text.len) put_unusual_character(out, &text);
    }
}

void put_printable(br_buf *out, br_str text) {
    put_text(out, text, '/');
}

void put_class_name(br_buf *out, br_str name) {
    put_text(out, name, '.');
}

void put_symbol(br_buf *out, cf_symbol symbol) {
    put_class_name(out, symbol.owner);
    if (!symbol.name.len) return;
    br_buf_u1(out, '#');
    put_printable(out, symbol.name);
    if (!br_str_starts(symbol.descriptor, "(")) br_buf_u1(out, ':');
    put_printable(out, symbol.descriptor);
}
