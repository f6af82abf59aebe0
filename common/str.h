/* A borrowed run of bytes. It need not end in a NUL: print it with "%.*s" and BR_FMT. */
#ifndef BR_STR_H
#define BR_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} br_str;

#define BR_S(literal) ((br_str){"" literal, sizeof(literal) - 1})
#define BR_FMT(s) (int)(s).len, ((s).ptr ? (s).ptr : "")
#define BR_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* An index or id that names nothing. */
#define BR_NONE UINT32_MAX

static inline br_str br_str_of(const char *text) {
    return (br_str){text, text ? strlen(text) : 0};
}

static inline bool br_str_eq(br_str a, br_str b) {
    return a.len == b.len && (a.len == 0 || (a.ptr && b.ptr && memcmp(a.ptr, b.ptr, a.len) == 0));
}

static inline bool br_str_is(br_str s, const char *text) {
    return br_str_eq(s, br_str_of(text));
}

static inline br_str br_str_head(br_str s, size_t len) {
    return (br_str){s.ptr, len < s.len ? len : s.len};
}

static inline br_str br_str_from(br_str s, size_t start) {
    return start < s.len ? (br_str){s.ptr + start, s.len - start} : (br_str){"", 0};
}

static inline bool br_str_starts(br_str s, const char *prefix) {
    for (size_t i = 0; prefix[i]; i++)
        if (i == s.len || s.ptr[i] != prefix[i]) return false;
    return true;
}

static inline bool br_str_ends(br_str s, const char *suffix) {
    size_t len = strlen(suffix);
    return len <= s.len && br_str_is(br_str_from(s, s.len - len), suffix);
}

static inline bool br_str_has(br_str s, const char *part) {
    return s.len && memmem(s.ptr, s.len, part, strlen(part));
}

/* The text before the first `separator`, or all of it. */
static inline br_str br_str_before(br_str s, char separator) {
    const char *at = s.len ? memchr(s.ptr, separator, s.len) : NULL;
    return at ? (br_str){s.ptr, (size_t)(at - s.ptr)} : s;
}

/* The text after the last `separator`, or all of it. */
static inline br_str br_str_after_last(br_str s, char separator) {
    size_t start = s.len;
    while (start && s.ptr[start - 1] != separator) start--;
    return br_str_from(s, start);
}

/* The text before the last `separator`, or none of it. */
static inline br_str br_str_before_last(br_str s, char separator) {
    size_t kept = s.len - br_str_after_last(s, separator).len;
    return br_str_head(s, kept ? kept - 1 : 0);
}

/* Takes the next field off the front of `rest`. */
static inline br_str br_str_split(br_str *rest, char separator) {
    br_str field = br_str_before(*rest, separator);
    *rest = br_str_from(*rest, field.len + 1);
    return field;
}

static inline int br_str_compare(br_str a, br_str b) {
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

/* A list for the next two, which must end in NULL. */
#define BR_ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool br_str_is_any(br_str s, const char *const *texts) {
    while (*texts && !(br_str_starts(s, *texts) && strlen(*texts) == s.len)) texts++;
    return *texts != NULL;
}

static inline bool br_str_starts_any(br_str s, const char *const *prefixes) {
    while (*prefixes && !br_str_starts(s, *prefixes)) prefixes++;
    return *prefixes != NULL;
}

#endif
