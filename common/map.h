/* A map from byte strings to 32-bit values, on uthash. A zeroed map is empty. Keys are copied. */
#ifndef BR_MAP_H
#define BR_MAP_H

#include "common/memory.h"

typedef struct {
    struct br_map_entry *entries;
    br_arena arena;
} br_map;

/* BR_NONE if the key is absent. */
uint32_t br_map_get(const br_map *map, br_str key);
/* The key's value, added as BR_NONE if absent. The pointer lasts as long as the map. */
uint32_t *br_map_slot(br_map *map, br_str key);
/* For a map that is used as a set: adds the key with the value 0, and says whether it was absent. */
bool br_map_add(br_map *map, br_str key);
/* The map's own copy of a slot's key, followed by a NUL. */
br_str br_map_key(const uint32_t *slot);
void br_map_dispose(br_map *map);

/* A number or a struct without padding, as a key. */
#define BR_KEY(value) ((br_str){(const char *)&(value), sizeof(value)})

#endif
