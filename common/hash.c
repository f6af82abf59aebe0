#include "common/hash.h"

/* Compiled in, so that the agent needs libc only. */
#define XXH_INLINE_ALL
#include <xxhash.h>

/* On short input XXH3 only adds its seed, so a near seed could cancel a near text. This keeps seeds far apart. */
static uint64_t spread(uint64_t seed) {
    seed *= UINT64_C(0x9E3779B97F4A7C15);
    return seed ^ seed >> 32;
}

uint64_t br_hash(uint64_t seed, br_str bytes) {
    return XXH3_64bits_withSeed(bytes.len ? bytes.ptr : "", bytes.len, spread(seed));
}

uint64_t br_hash_number(uint64_t seed, uint64_t number) {
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(number >> (8 * i));
    return br_hash(seed, (br_str){(const char *)bytes, sizeof bytes});
}
