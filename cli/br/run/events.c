#include "cli/br/run/events.h"

#include "common/message.h"

static uint64_t number_in(br_str message, const char *key) {
    return (uint64_t)strtoll(br_message_get(message, key).ptr, NULL, 10);
}

static void describe(run_result *result, br_arena *arena, br_str node, br_str cause) {
    const struct {
        br_str *text, message;
        const char *key;
    } fields[] = {{&result->address, node, "address"}, {&result->class_name, node, "class"},
                  {&result->method, node, "method"},   {&result->label, node, "label"},
                  {&result->type, cause, "type"},      {&result->message, cause, "message"},
                  {&result->trace, cause, "trace"}};
    *result = (run_result){.output = BR_S(""),
                           .outcome = IDX_FAILED,
                           .is_test = br_message_get(node, "test").len,
                           .is_watched = br_message_get(node, "watched").len,
                           .is_assertion = br_message_get(cause, "assertion").len};
    for (size_t i = 0; i < BR_COUNT(fields); i++)
        *fields[i].text = br_arena_str(arena, br_message_get(fields[i].message, fields[i].key));
}

static void close_node(fork_events *events, uint32_t place) {
    br_buf_dispose(&events->open.items[place]);
    events->open.len--;
    memmove(events->open.items + place, events->open.items + place + 1, (events->open.len - place) * sizeof(br_buf));
}

static fork_event take_finish(fork_events *events, run_result *result, br_arena *arena, br_str message) {
    describe(result, arena, message, message);
    idx_outcome outcome = idx_outcome_named(br_message_get(message, "outcome"));
    if (outcome != IDX_NO_OUTCOME) result->outcome = outcome;
    result->output_from = events->output_end;
    result->output_to = number_in(message, "output-end");
    for (uint32_t place = events->open.len; place--;) {
        br_str start = br_buf_view(&events->open.items[place]);
        if (!br_str_eq(br_message_get(start, "address"), result->address)) continue;
        result->micros = number_in(message, "time") - number_in(start, "time");
        result->output_from = number_in(start, "output-end");
        close_node(events, place);
        break;
    }
    if (!result->is_test && result->outcome == IDX_PASSED) return EVENT_OTHER;
    br_message_add(&events->done, "except", br_message_get(message, "unit"));
    return EVENT_RESULT;
}

fork_event events_next(fork_events *events, run_result *result, br_arena *arena) {
    br_str rest = br_str_from(br_buf_view(&events->unread), events->taken);
    const char *end = memmem(rest.ptr, rest.len, "\0", 2);
    if (!end) {
        if (events->taken) memmove(events->unread.data, rest.ptr, rest.len);
        events->unread.len = rest.len;
        events->taken = 0;
        return EVENT_NONE;
    }
    br_str message = br_str_head(rest, (size_t)(end - rest.ptr) + 1), kind = br_message_get(message, "event");
    events->taken += message.len + 1;
    fork_event event = EVENT_OTHER;
    if (br_str_is(kind, "finished")) {
        event = take_finish(events, result, arena, message);
    } else if (br_str_is(kind, "started")) {
        BR_PUSH(events->open, (br_buf){0});
        br_buf_str(&events->open.items[events->open.len - 1], message);
    } else if (br_str_is(kind, "fatal")) {
        br_buf_str(&events->fatal, message);
    } else if (br_str_is(kind, "ready")) {
        while (events->open.len) close_node(events, events->open.len - 1);
        events->done.len = 0;
        event = EVENT_READY;
    }
    events->output_end = number_in(message, "output-end");
    return event;
}

static uint32_t last_open_test(const fork_events *events) {
    for (uint32_t place = events->open.len; place--;)
        if (br_message_get(br_buf_view(&events->open.items[place]), "test").len) return place;
    return BR_NONE;
}

bool events_blame(fork_events *events, run_result *result, br_arena *arena) {
    if (!events->open.len) return false;
    uint32_t place = last_open_test(events) == BR_NONE ? events->open.len - 1 : last_open_test(events);
    br_str start = br_buf_view(&events->open.items[place]);
    describe(result, arena, start, br_buf_view(&events->fatal));
    result->ended_jvm = true;
    result->output_from = number_in(start, "output-end");
    br_message_add(&events->done, "except", br_message_get(start, "unit"));
    close_node(events, place);
    while (events->open.len && last_open_test(events) == BR_NONE) close_node(events, events->open.len - 1);
    return true;
}

void events_dispose(fork_events *events) {
    while (events->open.len) close_node(events, events->open.len - 1);
    free(events->open.items);
    br_buf_dispose(&events->unread);
    br_buf_dispose(&events->done);
    br_buf_dispose(&events->fatal);
    *events = (fork_events){0};
}

void result_put_id(br_buf *out, const run_result *result) {
    br_buf_str(out, result->class_name.len ? result->class_name : result->address);
    if (result->class_name.len && result->method.len) br_buf_printf(out, "#%s", result->method.ptr);
}
