#include "cli/br/run/launch.h"

#include "common/host.h"
#include "common/message.h"
#include "index/journal.h"

#include <strings.h>

const char *launch_framework_of(br_str key) {
    if (br_str_starts(key, "[engine:")) return FRAMEWORK_PLATFORM;
    return br_str_starts(key, "testng") ? FRAMEWORK_TESTNG : FRAMEWORK_JUNIT4;
}

/* All the harness has been opened by the first test. */
static bool read_harness(br_buf *fields, br_str journal) {
    const char *framework = NULL;
    br_cursor in = br_cursor_on(journal);
    for (idx_event event; idx_journal_read(&event, &in);) {
        if (event.type == IDX_HARNESS) br_message_add(fields, "harness", event.name);
        if (event.type == IDX_DEFINE && event.detail <= IDX_TEST && !framework)
            framework = launch_framework_of(event.name);
        if (event.type == IDX_EXECUTION) break;
    }
    if (framework) br_message_add(fields, "framework", br_str_of(framework));
    return framework;
}

bool launch_add_harness(br_buf *launch, br_strs journals) {
    size_t before = launch->len;
    BR_EACH(journal, journals) {
        if (read_harness(launch, *journal)) return true;
        launch->len = before;
    }
    return false;
}

void launch_add_neighbours(br_buf *launch, const br_task *task) {
    br_str known = br_buf_view(launch);
    /* Since 3.6, Surefire runs TestNG as an engine of the Platform. */
    if (br_str_is(br_message_get(known, "framework"), FRAMEWORK_JUNIT4) || launch_isolates(known) ||
        !task_uses_testng(task))
        return;
    br_strs classes = {0};
    BR_EACH(candidate, task->question.candidates) BR_PUSH(classes, *candidate);
    launch_sort_classes(&classes, known);
    BR_EACH(name, classes) launch_add_class(launch, "neighbour", *name);
    free(classes.items);
}

void launch_add_class(br_buf *message, const char *key, br_str class_name) {
    br_buf_printf(message, "%s=", key);
    br_buf_put_swapping(message, class_name, '/', '.');
    br_buf_u1(message, 0);
}

br_str launch_setting(br_str launch, const char *name) {
    for (br_str pair; br_message_next(&pair, &launch, "setting");)
        if (br_str_is(br_str_split(&pair, '='), name)) return pair;
    return BR_S("");
}

bool launch_isolates(br_str launch) {
    br_str mode = launch_setting(launch, "forkMode");
    return br_str_is(launch_setting(launch, "reuseForks"), "false") ||
           br_str_is(launch_setting(launch, "forkEvery"), "1") || strcasecmp(mode.ptr, "always") == 0 ||
           strcasecmp(mode.ptr, "pertest") == 0;
}

uint32_t launch_forks(br_str launch) {
    enum { MOST_FORKS = 1024 };
    br_str text = launch_setting(launch, "forkCount");
    if (!text.len) text = launch_setting(launch, "maxParallelForks");
    double count = strtod(text.ptr, NULL) * (br_str_ends(text, "C") ? br_processors() : 1);
    return count > MOST_FORKS ? MOST_FORKS : count >= 1 ? (uint32_t)count : 1;
}

br_str launch_unknown_filter(br_str launch) {
    for (br_str filter; br_message_next(&filter, &launch, "filter");)
        if (br_str_starts_any(filter, BR_ANY("includes=", "excludes=", "test=")) && br_str_has(filter, "#"))
            return filter;
    return BR_S("");
}

void launch_sort_classes(br_strs *classes, br_str launch) {
    br_str order = launch_setting(launch, "runOrder");
    bool reverses = strcasecmp(order.ptr, "reversealphabetical") == 0;
    if (reverses || strcasecmp(order.ptr, "alphabetical") == 0) br_strs_sort(classes);
    for (uint32_t i = 0; reverses && i < classes->len / 2; i++) {
        br_str first = classes->items[i];
        classes->items[i] = classes->items[classes->len - 1 - i];
        classes->items[classes->len - 1 - i] = first;
    }
}
