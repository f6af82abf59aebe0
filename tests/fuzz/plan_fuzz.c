/* libFuzzer target: no plan may give the agent a probe outside its array. */
#include "common/memory.h"
#include "index/plan.h"

static void look_up(const idx_plan *plan, uint64_t key) {
    uint32_t probe = idx_plan_get(plan, key);
    if (probe != BR_NONE && probe >= idx_probe_total(plan->head.probes)) abort();
}

static void read_plan(void *bytes, size_t size) {
    idx_plan plan;
    if (!idx_plan_open(&plan, bytes, size)) return;
    for (uint32_t slot = 0; slot < plan.head.slots; slot++) look_up(&plan, plan.keys[slot]);
    look_up(&plan, idx_plan_class_key(BR_S("Absent")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *aligned = memcpy(br_alloc(size, 1), data, size);
    read_plan(aligned, size);
    free(aligned);

    /* Few inputs have the length that their head demands, so each is also laid over a sound plan. */
    br_buf storage = {0};
    idx_plan plan;
    if (!idx_plan_create(&plan, &storage, (idx_probe_counts){0}, 0)) abort();
    size_t room = storage.len - sizeof plan.head.magic;
    memcpy(storage.data + sizeof plan.head.magic, data, size < room ? size : room);
    read_plan(storage.data, storage.len);
    br_buf_dispose(&storage);
    return 0;
}
