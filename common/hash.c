#include "common/hash.h"

/* Compiled in, so that the agent needs libc only. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t br_hash(uint64_t seed, br_str bytes) {
    return XXH3_64bits_withSeed(bytes.len ? bytes.ptr : "", bytes.len, seed);
}

uint64_t br_hash_number(uint64_t seed, uint64_t number) {
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(number >> (8 * i));
    return XXH3_64bits_withSeed(bytes, sizeof bytes, seed);
}
