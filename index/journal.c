#include "index/journal.h"

const char *idx_outcome_name(idx_outcome outcome) {
    static const char *const NAMES[] = {[IDX_NO_OUTCOME] = "",
                                        [IDX_DISABLED] = "disabled",
                                        [IDX_PASSED] = "passed",
                                        [IDX_ABORTED] = "aborted",
                                        [IDX_FAILED] = "failed"};
    return NAMES[outcome];
}

idx_outcome idx_outcome_named(br_str name) {
    idx_outcome outcome = IDX_FAILED;
    while (outcome != IDX_NO_OUTCOME && !br_str_is(name, idx_outcome_name(outcome))) outcome--;
    return outcome;
}

void idx_put_test_id(br_buf *out, br_str class_name, br_str method) {
    br_buf_put_swapping(out, class_name, '/', '.');
    if (class_name.len && method.len) br_buf_u1(out, '#');
    br_buf_str(out, method);
}

void idx_put_test_class(br_buf *out, br_str id) {
    br_buf_put_swapping(out, br_str_before(id, '#'), '.', '/');
}

void idx_journal_write(br_buf *out, const idx_event *event) {
    const uint32_t numbers[] = {event->node, event->other, event->detail, event->flags};
    const br_str texts[] = {event->name, event->class_name, event->method, event->chain};
    br_buf_u1(out, event->type);
    for (size_t i = 0; i < BR_COUNT(numbers); i++) br_buf_varint(out, (uint32_t)(numbers[i] + 1));
    br_buf_varint(out, event->time);
    for (size_t i = 0; i < BR_COUNT(texts); i++) br_buf_counted(out, texts[i]);
}

bool idx_journal_read(idx_event *event, br_cursor *in) {
    uint32_t *numbers[] = {&event->node, &event->other, &event->detail, &event->flags};
    br_str *texts[] = {&event->name, &event->class_name, &event->method, &event->chain};
    uint8_t type = br_u1(in);
    for (size_t i = 0; i < BR_COUNT(numbers); i++) *numbers[i] = (uint32_t)br_varint(in) - 1;
    event->time = br_varint(in);
    for (size_t i = 0; i < BR_COUNT(texts); i++) *texts[i] = br_counted(in);
    event->type = (idx_event_type)type;
    return !in->failed && type >= IDX_START && type <= IDX_END;
}
