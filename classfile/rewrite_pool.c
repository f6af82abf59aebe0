/* The constants that the rewriter appends. The old ones are not searched: a repeat is legal, and costs less. */
#include "classfile/rewriter.h"
#include "common/hash.h"

/* Buckets and links hold an addition's number plus one, so that 0 ends a chain. */
typedef struct {
    size_t start, len;
    uint16_t next;
} addition;

/* Gives the index of the entry just written from `start` on, which is taken back if it is a repeat. */
static uint16_t settle(cf_additions *pool, size_t start) {
    if (pool->bytes.failed || pool->links.failed) return 0;
    br_str entry = br_str_from(br_buf_view(&pool->bytes), start);
    uint16_t *bucket = &pool->buckets[br_hash(0, entry) % CF_ADDITION_BUCKETS];
    addition known;
    for (uint16_t link = *bucket; link; link = known.next) {
        memcpy(&known, pool->links.data + (link - 1U) * sizeof known, sizeof known);
        if (br_str_eq(entry, br_str_head(br_str_from(br_buf_view(&pool->bytes), known.start), known.len))) {
            pool->bytes.len = start;
            return (uint16_t)(pool->first_index + link - 1);
        }
    }
    if (pool->first_index + pool->count == UINT16_MAX) {
        pool->full = true;
        return 0;
    }
    addition fresh = {start, entry.len, *bucket};
    br_buf_put(&pool->links, &fresh, sizeof fresh);
    *bucket = ++pool->count;
    return (uint16_t)(pool->first_index + pool->count - 1);
}

static size_t begin(cf_additions *pool, cf_tag tag) {
    size_t start = pool->bytes.len;
    br_buf_u1(&pool->bytes, tag);
    return start;
}

uint16_t cf_add_utf8(cf_additions *pool, br_str text) {
    size_t start = begin(pool, CF_UTF8);
    br_buf_u2(&pool->bytes, (uint32_t)text.len);
    br_buf_str(&pool->bytes, text);
    return settle(pool, start);
}

static uint16_t add_four_bytes(cf_additions *pool, cf_tag tag, uint32_t body) {
    size_t start = begin(pool, tag);
    br_buf_u4(&pool->bytes, body);
    return settle(pool, start);
}

uint16_t cf_add_integer(cf_additions *pool, uint32_t value) {
    return add_four_bytes(pool, CF_INTEGER, value);
}

uint16_t cf_add_class(cf_additions *pool, br_str name) {
    uint16_t text = cf_add_utf8(pool, name);
    size_t start = begin(pool, CF_CLASS);
    br_buf_u2(&pool->bytes, text);
    return settle(pool, start);
}

uint16_t cf_add_method(cf_additions *pool, cf_symbol method) {
    uint32_t owner = cf_add_class(pool, method.owner);
    uint32_t name = cf_add_utf8(pool, method.name);
    uint32_t descriptor = cf_add_utf8(pool, method.descriptor);
    uint32_t name_and_type = add_four_bytes(pool, CF_NAME_AND_TYPE, name << 16 | descriptor);
    return add_four_bytes(pool, CF_METHODREF, owner << 16 | name_and_type);
}

void cf_additions_dispose(cf_additions *pool) {
    br_buf_dispose(&pool->bytes);
    br_buf_dispose(&pool->links);
}
