#include "index/journal.h"
#include "tests/unit/class_builder.h"

enum { EVENTS = 40 };

static uint32_t random_number(uint32_t *seed) {
    return next_below(seed, 4) ? next_below(seed, UINT32_MAX) >> next_below(seed, 32) : BR_NONE;
}

static idx_event random_event(uint32_t *seed) {
    idx_event event = {.type = (idx_event_type)(IDX_START + next_below(seed, IDX_END))};
    uint32_t *numbers[] = {&event.node, &event.other, &event.detail, &event.flags};
    br_str *texts[] = {&event.name, &event.class_name, &event.method, &event.chain};
    for (size_t i = 0; i < BR_COUNT(numbers); i++) *numbers[i] = random_number(seed);
    for (size_t i = 0; i < BR_COUNT(texts); i++) *texts[i] = br_str_head(BR_S("a\0\xff/Test"), next_below(seed, 9));
    event.time = (uint64_t)random_number(seed) << 20;
    return event;
}

static bool same_event(const idx_event *a, const idx_event *b) {
    return a->type == b->type && a->node == b->node && a->other == b->other && a->detail == b->detail &&
           a->flags == b->flags && a->time == b->time && br_str_eq(a->name, b->name) &&
           br_str_eq(a->class_name, b->class_name) && br_str_eq(a->method, b->method) && br_str_eq(a->chain, b->chain);
}

UNIT_TEST(journal_cut_anywhere_gives_exactly_its_whole_events) {
    idx_event events[EVENTS];
    size_t ends[EVENTS], whole = 0;
    br_buf journal = {0};
    uint32_t seed = 3;
    for (size_t i = 0; i < EVENTS; i++) {
        events[i] = random_event(&seed);
        idx_journal_write(&journal, &events[i]);
        ends[i] = journal.len;
    }
    for (size_t len = 0; len <= journal.len; len++) {
        whole += len == ends[whole];
        br_str cut = exact_copy((br_str){journal.data, len});
        br_cursor in = br_cursor_on(cut);
        size_t count = 0;
        for (idx_event event; count < EVENTS && idx_journal_read(&event, &in); count++)
            CU_ASSERT(same_event(&event, &events[count]));
        CU_ASSERT_EQUAL(count, whole);
        free((void *)cut.ptr);
    }
    br_buf_dispose(&journal);
}

UNIT_TEST(unknown_event_ends_the_journal) {
    const idx_event_type types[] = {0, IDX_END + 1};
    for (size_t i = 0; i < BR_COUNT(types); i++) {
        br_buf journal = {0};
        idx_event event = {.type = types[i]};
        idx_journal_write(&journal, &event);
        br_cursor in = br_cursor_on(br_buf_view(&journal));
        CU_ASSERT(!idx_journal_read(&event, &in));
        br_buf_dispose(&journal);
    }
}
