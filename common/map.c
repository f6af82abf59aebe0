#include "common/map.h"

#include "common/hash.h"

#define uthash_fatal(message) br_out_of_memory()
#include <uthash.h>

/* Each step along a chain is a cache miss, so the table grows sooner than uthash would have it. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

struct br_map_entry {
    uint32_t value; /* first, so that a slot is its entry */
    UT_hash_handle hh;
    char key[];
};

static struct br_map_entry *find(const br_map *map, br_str key, unsigned hash) {
    struct br_map_entry *entry = NULL;
    HASH_FIND_BYHASHVALUE(hh, map->entries, key.len ? key.ptr : "", (unsigned)key.len, hash, entry);
    return entry;
}

uint32_t br_map_get(const br_map *map, br_str key) {
    const struct br_map_entry *entry = find(map, key, (unsigned)br_hash(0, key));
    return entry ? entry->value : BR_NONE;
}

uint32_t *br_map_slot(br_map *map, br_str key) {
    unsigned hash = (unsigned)br_hash(0, key);
    struct br_map_entry *entry = find(map, key, hash);
    if (!entry) {
        entry = br_arena_alloc(&map->arena, 1, sizeof *entry + key.len + 1);
        entry->value = BR_NONE;
        if (key.len) memcpy(entry->key, key.ptr, key.len);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->entries, entry->key, (unsigned)key.len, hash, entry);
    }
    return &entry->value;
}

bool br_map_add(br_map *map, br_str key) {
    uint32_t *slot = br_map_slot(map, key);
    if (*slot != BR_NONE) return false;
    *slot = 0;
    return true;
}

br_str br_map_key(const uint32_t *slot) {
    const struct br_map_entry *entry = (const struct br_map_entry *)(const void *)slot;
    return (br_str){entry->key, entry->hh.keylen};
}

void br_map_dispose(br_map *map) {
    HASH_CLEAR(hh, map->entries);
    br_arena_dispose(&map->arena);
}
