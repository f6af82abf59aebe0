#include "index/plan.h"

#include "common/hash.h"

static const char MAGIC[8] = "BRPLAN1";
enum {
    CLASS_SEED = 1,
    BYTES_SEED,
    TEST_CLASS_SEED,
    SKIP_SEED,
    FIRST_AWAIT_SEED,
    MOST_PROBES = 1 << 26,
    SLOT_SIZE = sizeof(uint64_t) + sizeof(uint32_t)
};

uint64_t idx_plan_class_key(br_str class_name) {
    return br_hash(CLASS_SEED, class_name);
}

uint64_t idx_plan_method_key(uint64_t class_key, br_str name, br_str descriptor) {
    return br_hash(br_hash(class_key, name), descriptor);
}

uint64_t idx_plan_bytes_key(br_str bytes) {
    return br_hash(BYTES_SEED, bytes);
}

uint64_t idx_plan_test_class_key(br_str class_name) {
    return br_hash(TEST_CLASS_SEED, class_name);
}

uint64_t idx_plan_skip_key(br_str test_key) {
    return br_hash(SKIP_SEED, test_key);
}

uint64_t idx_plan_await_key(br_str test_key, uint32_t number) {
    return br_hash(FIRST_AWAIT_SEED + (uint64_t)number, test_key);
}

bool idx_plan_create(idx_plan *plan, br_buf *storage, idx_probe_counts probes, size_t entries) {
    idx_plan_head head = {.probes = probes, .slots = 16};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    while (head.slots < entries + entries / 2 && head.slots < UINT32_MAX / 2) head.slots *= 2;
    size_t table = (size_t)head.slots * SLOT_SIZE;
    br_buf_put(storage, &head, sizeof head);
    if (!br_buf_reserve(storage, table)) return false;
    memset(storage->data + storage->len, 0, table);
    storage->len += table;
    return idx_plan_open(plan, storage->data, storage->len);
}

bool idx_plan_open(idx_plan *plan, void *bytes, size_t len) {
    idx_plan_head head;
    if (len < sizeof head) return false;
    memcpy(&head, bytes, sizeof head);
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0 || head.slots == 0 || (head.slots & (head.slots - 1)) ||
        len - sizeof head != (size_t)head.slots * SLOT_SIZE ||
        (uint64_t)head.probes.methods + head.probes.classes + head.probes.roots > MOST_PROBES)
        return false;
    plan->head = head;
    plan->keys = (uint64_t *)bytes + sizeof head / sizeof(uint64_t);
    plan->values = (uint32_t *)(plan->keys + head.slots);
    return true;
}

/* The key's slot or the free one where it belongs; BR_NONE if the table is full. */
static uint32_t find_slot(const idx_plan *plan, uint64_t key) {
    uint32_t mask = plan->head.slots - 1, slot = (uint32_t)(key >> 32) & mask;
    for (uint32_t tries = 0; tries <= mask; tries++, slot = (slot + 1) & mask)
        if (plan->keys[slot] == key || plan->keys[slot] == 0) return slot;
    return BR_NONE;
}

void idx_plan_put(idx_plan *plan, uint64_t key, uint32_t value) {
    uint32_t slot = find_slot(plan, key | 1);
    if (slot == BR_NONE) return;
    plan->keys[slot] = key | 1;
    plan->values[slot] = value;
}

uint32_t idx_plan_get(const idx_plan *plan, uint64_t key) {
    uint32_t slot = find_slot(plan, key | 1);
    if (slot == BR_NONE || !plan->keys[slot]) return BR_NONE;
    return plan->values[slot] < idx_probe_total(plan->head.probes) ? plan->values[slot] : BR_NONE;
}
