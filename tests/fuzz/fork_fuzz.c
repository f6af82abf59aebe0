/* libFuzzer target: whatever a fork says, in whatever pieces, its results make well-formed XML. */
#include "cli/br/run/junit_xml.h"

#include <expat.h>

static void check_xml(const run_result *result) {
    br_buf xml = {0};
    xml_put_testcase(&xml, result);
    XML_Parser parser = XML_ParserCreate(NULL);
    if (XML_Parse(parser, xml.data, (int)xml.len, true) != XML_STATUS_OK) abort();
    XML_ParserFree(parser);
    br_buf_dispose(&xml);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fork_events events = {0};
    br_arena arena = {0};
    run_result result;
    size_t piece = size ? data[size - 1] + (size_t)1 : 1;
    for (br_str rest = {(const char *)data, size}; rest.len; rest = br_str_from(rest, piece)) {
        br_buf_str(&events.unread, br_str_head(rest, piece));
        for (fork_event event; (event = events_next(&events, &result, &arena)) != EVENT_NONE;)
            if (event == EVENT_RESULT) check_xml(&result);
    }
    while (events_blame(&events, &result, &arena)) check_xml(&result);
    events_dispose(&events);
    br_arena_dispose(&arena);
    return 0;
}
