#include "cli/brscan/hash_set.h"

#include "common/memory.h"

enum { FIRST_SIZE = 128 };
/* Set in all that is stored, so that 0 marks a free slot. */
static const uint64_t TAKEN = (uint64_t)1 << 63;

static uint64_t *slot_for(const hash_set *set, uint64_t hash) {
    size_t at = hash & (set->size - 1);
    while (set->slots[at] && set->slots[at] != (hash | TAKEN)) at = (at + 1) & (set->size - 1);
    return &set->slots[at];
}

static void grow(hash_set *set) {
    hash_set old = *set;
    set->size = old.size ? old.size * 4 : FIRST_SIZE;
    set->slots = br_alloc(set->size, sizeof *set->slots);
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i]) *slot_for(set, old.slots[i]) = old.slots[i];
    free(old.slots);
}

bool hash_set_add(hash_set *set, uint64_t hash) {
    if (set->count * 2 >= set->size) grow(set);
    uint64_t *slot = slot_for(set, hash);
    if (*slot) return false;
    *slot = hash | TAKEN;
    set->count++;
    return true;
}

bool hash_set_has(const hash_set *set, uint64_t hash) {
    return set->size && *slot_for(set, hash);
}
