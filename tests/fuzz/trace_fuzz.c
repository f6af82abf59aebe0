/* libFuzzer target: no journal may give the reruns a failure, a parent or a test that is not among their nodes. */
#include "cli/br/run/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    br_str halves[] = {{(const char *)data, size}, {(const char *)data + size / 2, size - size / 2}};
    run_trace trace = {0};
    trace_read(&trace, (br_strs){halves, BR_COUNT(halves), 0}, true);
    BR_EACH(failure, trace.failures)
        if (failure->node >= trace.nodes.len) abort();
    BR_EACH(test, trace.timeline)
        if (*test >= trace.nodes.len) abort();
    for (uint32_t id = 0; id < trace.nodes.len; id++)
        if (trace.nodes.items[id].parent != BR_NONE && trace.nodes.items[id].parent >= id) abort();
    trace_dispose(&trace);
    return 0;
}
