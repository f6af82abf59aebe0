#include "index/plan.h"
#include "tests/unit/class_builder.h"

static const idx_probe_counts PROBES = {.methods = 1000, .classes = 20, .roots = 3};

static uint64_t key_of(uint32_t number) {
    return idx_plan_skip_key((br_str){(const char *)&number, sizeof number});
}

UNIT_TEST(stored_plan_holds_what_was_put_and_nothing_else) {
    for (uint32_t count = 0; count < PROBES.methods; count = count * 3 / 2 + 1) {
        br_buf storage = {0};
        idx_plan plan, opened;
        CU_ASSERT_FATAL(idx_plan_create(&plan, &storage, PROBES, count));
        for (uint32_t i = 0; i < count; i++) idx_plan_put(&plan, key_of(i), i);
        CU_ASSERT_FATAL(idx_plan_open(&opened, storage.data, storage.len));
        CU_ASSERT_EQUAL(idx_probe_total(opened.head.probes), 1023);
        for (uint32_t i = 0; i <= 2 * count; i++)
            CU_ASSERT_EQUAL(idx_plan_get(&opened, key_of(i)), i < count ? i : BR_NONE);
        br_buf_dispose(&storage);
    }
}

UNIT_TEST(full_table_and_probe_out_of_range_give_none) {
    br_buf storage = {0};
    idx_plan plan;
    CU_ASSERT_FATAL(idx_plan_create(&plan, &storage, PROBES, 0));
    idx_plan_put(&plan, 0, idx_probe_total(PROBES));
    CU_ASSERT_EQUAL(idx_plan_get(&plan, 0), BR_NONE);
    for (uint32_t i = 0; i <= plan.head.slots; i++) idx_plan_put(&plan, key_of(i), i);
    CU_ASSERT(idx_plan_get(&plan, key_of(1)) == 1 && idx_plan_get(&plan, key_of(plan.head.slots)) == BR_NONE);
    br_buf_dispose(&storage);
}

UNIT_TEST(cut_or_foreign_plan_does_not_open) {
    br_buf storage = {0};
    idx_plan plan;
    CU_ASSERT_FATAL(idx_plan_create(&plan, &storage, PROBES, 20));
    for (size_t len = 0; len < storage.len; len++) CU_ASSERT(!idx_plan_open(&plan, storage.data, len));
    storage.data[0]++;
    CU_ASSERT(!idx_plan_open(&plan, storage.data, storage.len));
    br_buf_dispose(&storage);
}

UNIT_TEST(one_text_gives_a_different_key_of_each_kind) {
    br_str text = BR_S("a/B");
    const uint64_t keys[] = {idx_plan_class_key(text),
                             idx_plan_bytes_key(text),
                             idx_plan_test_class_key(text),
                             idx_plan_skip_key(text),
                             idx_plan_method_key(1, BR_S("a/"), BR_S("B")),
                             idx_plan_method_key(1, BR_S("a"), BR_S("/B"))};
    for (size_t i = 0; i < BR_COUNT(keys); i++)
        for (size_t k = 0; k < i; k++) CU_ASSERT(keys[i] != keys[k]);
}
