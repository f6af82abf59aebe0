/* A set of 64-bit hashes. It is for where a br_map for each class would cost more than inflating the class. */
#ifndef BRSCAN_HASH_SET_H
#define BRSCAN_HASH_SET_H

#include "common/str.h"

/* A zeroed set is empty; free `slots` to release it. */
typedef struct {
    uint64_t *slots;
    size_t size, count;
} hash_set;

/* Says whether the hash is new. */
bool hash_set_add(hash_set *set, uint64_t hash);
bool hash_set_has(const hash_set *set, uint64_t hash);

#endif
