#include "index/journal.h"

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
