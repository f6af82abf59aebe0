/*
 * What the agent needs to know of a task: which classes and methods have probes, and which tests to skip.
 * A plan lives for one task on one machine, and the agent maps it as it is, so it is in the host's byte order:
 * an idx_plan_head, then an open-addressed table of keys, then their values. Safe for the agent.
 */
#ifndef IDX_PLAN_H
#define IDX_PLAN_H

#include "common/buf.h"

/* Probe ids run through the project's methods, then its classes, then the class path's roots. */
typedef struct {
    uint32_t methods, classes, roots;
} idx_probe_counts;

typedef struct {
    char magic[8];
    idx_probe_counts probes;
    uint32_t slots; /* a power of two */
} idx_plan_head;

typedef struct {
    idx_plan_head head;
    uint64_t *keys; /* 0 marks a free slot */
    uint32_t *values;
} idx_plan;

/* Its value is a project class's own probe, or the probe of the jar that holds the class. */
uint64_t idx_plan_class_key(br_str class_name);
/* Its value is the method's probe. */
uint64_t idx_plan_method_key(uint64_t class_key, br_str name, br_str descriptor);
/* Present for the bytes that a project class has on disk. */
uint64_t idx_plan_bytes_key(br_str bytes);
/* Present for a project class with methods that a test framework calls. */
uint64_t idx_plan_test_class_key(br_str class_name);
/* Present for a test to skip. */
uint64_t idx_plan_skip_key(br_str test_key);
/*
 * Counting from 0, each value is the probe of a class. The test is skipped once all their initialisers have ended well.
 * Present for the test "" if it is for any.
 */
uint64_t idx_plan_await_key(br_str test_key, uint32_t number);

/* Lays out an empty plan in `storage`, with room for `entries`. */
bool idx_plan_create(idx_plan *plan, br_buf *storage, idx_probe_counts probes, size_t entries);
void idx_plan_put(idx_plan *plan, uint64_t key, uint32_t value);

/* Views a stored plan, which must be aligned to eight bytes. */
bool idx_plan_open(idx_plan *plan, void *bytes, size_t len);
/* BR_NONE if absent. */
uint32_t idx_plan_get(const idx_plan *plan, uint64_t key);

static inline uint32_t idx_probe_total(idx_probe_counts probes) {
    return probes.methods + probes.classes + probes.roots;
}

static inline uint32_t idx_first_root_probe(idx_probe_counts probes) {
    return probes.methods + probes.classes;
}

#endif
