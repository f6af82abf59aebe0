/* The keys that jvmti/frameworks/ gives to tests, read and foreseen without a JVM. */
#ifndef BR_TEST_KEYS_H
#define BR_TEST_KEYS_H

#include "index/program/program.h"

/* Appends the class that the framework was asked to run, as "a/b/C": for a suite's member, the suite. */
void test_key_put_class(br_buf *out, br_str key);
/* Adds every key that a plain test of the class may get. It misses rows of parameterized classes, and other engines. */
void test_keys_foresee(br_strs *keys, br_arena *arena, const idx_program *program, uint32_t cls);

#endif
