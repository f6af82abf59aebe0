/* 64-bit XXH3 fingerprints. They detect change; they hide nothing and resist no attacker. */
#ifndef BR_HASH_H
#define BR_HASH_H

#include "common/str.h"

/* Chains: the hash of one part is the seed of the next. */
uint64_t br_hash(uint64_t seed, br_str bytes);
uint64_t br_hash_number(uint64_t seed, uint64_t number);

#endif
