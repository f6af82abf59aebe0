#include "cli/br/page/digest.h"

#include "index/select/explain.h"

#include <inttypes.h>

br_str digest_text(const json_t *object, const char *key) {
    return br_str_of(report_text(object, key));
}

uint64_t digest_count(const json_t *object, const char *key) {
    json_int_t number = report_number(object, key);
    return number > 0 ? (uint64_t)number : 0;
}

const char *digest_status(const digest_test *test) {
    if (!json_is_true(json_object_get(test->row, "run"))) return "skipped";
    const char *outcome = report_text(test->row, "outcome");
    return br_str_is_any(br_str_of(outcome), BR_ANY("failed", "flaky", "passed", "aborted", "disabled")) ? outcome
                                                                                                         : "ran";
}

static digest_group *group_named(digest_groups *groups, br_str name) {
    uint32_t *place = br_map_slot(&groups->places, name);
    if (*place == BR_NONE) {
        *place = groups->len;
        BR_PUSH(*groups, (digest_group){.name = br_map_key(place)});
    }
    return &groups->items[*place];
}

static void add_to(digest_groups *groups, br_str name, digest_test test) {
    digest_group *group = group_named(groups, name);
    BR_PUSH(group->tests, test);
    group->executions += digest_count(test.row, "executions");
}

static int compare_groups(const void *left, const void *right) {
    const digest_group *a = left, *b = right;
    return a->executions == b->executions ? br_str_compare(a->name, b->name) : a->executions > b->executions ? -1 : 1;
}

/* Nothing can be added afterwards. */
static void sort_groups(digest_groups *groups) {
    if (groups->len) qsort(groups->items, groups->len, sizeof *groups->items, compare_groups);
}

void digest_groups_dispose(digest_groups *groups) {
    BR_EACH(group, *groups) free(group->tests.items);
    free(groups->items);
    br_map_dispose(&groups->places);
}

void digest_by_class(digest_groups *out, const digest_group *group) {
    *out = (digest_groups){0};
    BR_EACH(test, group->tests) add_to(out, br_str_before(digest_text(test->row, "id"), '#'), *test);
    sort_groups(out);
}

static void add_notes(digest *d, const json_t *task, const char *list, const char *label) {
    br_buf text = {0};
    size_t i;
    const json_t *note;
    json_array_foreach(json_object_get(task, list), i, note) {
        text.len = 0;
        br_buf_puts(&text, label);
        br_buf_str(&text, br_str_of(json_string_value(note)));
        group_named(&d->notes, br_buf_view(&text));
    }
    br_buf_dispose(&text);
}

/* Appends why the next run will have this test too, whatever the change; or nothing. */
static void put_lasting_reason(br_buf *out, const digest_test *test, const json_t *opaque) {
    br_str status = br_str_of(digest_status(test)), reason = digest_text(test->row, "reason");
    /* These two are the words of index/select/explain.c. */
    if (br_str_starts(reason, IDX_SAYS_ALWAYS))
        br_buf_puts(out, "is named by the setting 'always'");
    else if (br_str_starts(reason, IDX_SAYS_UNKNOWN_ENGINE))
        br_buf_str(out, reason);
    else if (opaque)
        br_buf_printf(out, "uses the %s, which may see any change; if it cannot, set independent = %s",
                      report_text(opaque, "uses"), report_text(opaque, "independent"));
    else if (br_str_is(status, "failed"))
        br_buf_puts(out, "failed, and runs until it passes");
    else if (br_str_is(status, "flaky"))
        br_buf_puts(out, "passed only on a retry, and runs until it passes at first try");
    else if (br_str_is(status, "aborted"))
        br_buf_puts(out, "was aborted, so has no pass to stand on");
}

static void add_task(digest *d, const json_t *task) {
    size_t i;
    json_t *item, *opaque_by_id = json_object();
    json_array_foreach(json_object_get(task, "opaque"), i, item)
        json_object_set(opaque_by_id, report_text(item, "id"), item);
    json_array_foreach(json_object_get(task, "changes"), i, item)
        group_named(&d->changes, br_str_of(json_string_value(item)));
    json_array_foreach(json_object_get(task, "retries"), i, item) BR_PUSH(d->retries, (digest_test){task, item});
    br_buf lasting = {0};
    json_array_foreach(json_object_get(task, "tests"), i, item) {
        digest_test test = {task, item};
        if (!json_is_true(json_object_get(item, "run"))) continue;
        if (*report_text(item, "change")) add_to(&d->changes, digest_text(item, "change"), test);
        lasting.len = 0;
        put_lasting_reason(&lasting, &test, json_object_get(opaque_by_id, report_text(item, "id")));
        if (lasting.len) add_to(&d->always, br_buf_view(&lasting), test);
    }
    br_buf_dispose(&lasting);
    json_decref(opaque_by_id);
    add_notes(d, task, "would_miss", "audit: selection would have skipped the failing ");
    add_notes(d, task, "warnings", "");
    add_notes(d, task, "unknown_inputs", "audit: ");
    d->total += digest_count(task, "total");
    d->selected += digest_count(task, "selected");
    d->failed += digest_count(task, "failed");
    d->own_ms += (double)digest_count(task, "own_us") / 1000;
    d->saved_ms += (double)digest_count(task, "skipped_us") / 1000;
}

static int rank_of(const digest_test *test) {
    const char *status = digest_status(test);
    if (br_str_is_any(br_str_of(status), BR_ANY("failed", "flaky"))) return 0;
    return strcmp(status, "skipped") == 0 ? 3 : *report_text(test->row, "change") ? 1 : 2;
}

void digest_init(digest *d, const json_t *tasks) {
    enum { RANKS = 4 };
    *d = (digest){.tasks = tasks};
    size_t i, k;
    const json_t *task, *row;
    json_array_foreach(tasks, i, task) add_task(d, task);
    d->saved_ms -= d->own_ms;
    if (d->selected > d->total) d->total = d->selected;
    sort_groups(&d->changes);
    sort_groups(&d->always);
    for (int rank = 0; rank < RANKS; rank++)
        json_array_foreach(tasks, i, task)
            json_array_foreach(json_object_get(task, "tests"), k, row) {
                digest_test test = {task, row};
                if (rank_of(&test) == rank) BR_PUSH(d->tests, test);
            }
}

void digest_dispose(digest *d) {
    digest_groups_dispose(&d->changes);
    digest_groups_dispose(&d->always);
    digest_groups_dispose(&d->notes);
    free(d->tests.items);
    free(d->retries.items);
}

void digest_put_tests(br_buf *out, uint64_t count) {
    br_buf_printf(out, "%" PRIu64 " %s", count, count == 1 ? "test" : "tests");
}

void digest_put_headline(br_buf *out, const digest *d) {
    size_t i, untracked = 0;
    const json_t *task;
    json_array_foreach(d->tasks, i, task) untracked += json_is_true(json_object_get(task, "untracked"));
    if (untracked && !d->total) {
        br_buf_puts(out, "all tests ran, untracked");
        return;
    }
    br_buf_printf(out, "%" PRIu64 " of ", d->selected);
    digest_put_tests(out, d->total);
    br_buf_puts(out, " ran");
    if (d->failed) br_buf_printf(out, ", %" PRIu64 " failed", d->failed);
    if (untracked) br_buf_printf(out, "; %zu %s ran untracked", untracked, untracked == 1 ? "task" : "tasks");
}
