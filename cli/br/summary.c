/* Reports as text, and their place on disk. */
#include "cli/br/console.h"
#include "cli/br/project.h"
#include "cli/br/report.h"
#include "common/file.h"

enum { SHOWN_CHANGES = 5, SHOWN_OPAQUE = 3, SHOWN_INPUTS = 20 };

static void put_field(br_buf *out, const json_t *object, const char *key) {
    console_put_text(out, br_str_of(report_text(object, key)));
}

void summary_put_tests(br_buf *out, const json_t *task, report_listing listing, bool with_reasons) {
    size_t i;
    const json_t *test;
    json_array_foreach(json_object_get(task, "tests"), i, test) {
        bool runs = json_is_true(json_object_get(test, "run"));
        if (listing < (runs ? LIST_RUNNING : LIST_ALL)) continue;
        if (with_reasons)
            br_buf_puts(out, !runs ? "SKIP  " : strcmp(report_text(test, "outcome"), "failed") ? "RUN   " : "FAIL  ");
        put_field(out, test, "id");
        if (with_reasons) br_buf_puts(out, "  ");
        if (with_reasons) put_field(out, test, "reason");
        br_buf_u1(out, '\n');
    }
}

void summary_put_task(br_buf *out, const json_t *task) {
    br_buf_puts(out, "br: ");
    put_field(out, task, "name");
    br_buf_u1(out, ' ');
    put_field(out, task, "mode");
    br_buf_puts(out, ": ");
    put_field(out, task, "reason");
    if (!json_object_get(task, "untracked"))
        br_buf_printf(out, " (%" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " selected)",
                      report_number(task, "selected"), report_number(task, "total"));
    br_buf_u1(out, '\n');
}

/* Each distinct line of one list, over all tasks. */
static void put_list(br_buf *out, const json_t *tasks, const char *list, const char *label, size_t most) {
    br_map seen = {0};
    size_t i, k, count = 0;
    const json_t *task, *line;
    json_array_foreach(tasks, i, task)
        json_array_foreach(json_object_get(task, list), k, line) {
            br_str text = br_str_of(json_string_value(line));
            if (!br_map_add(&seen, text)) continue;
            if (count++ >= most) continue;
            br_buf_printf(out, "br: %s", label);
            console_put_text(out, text);
            br_buf_u1(out, '\n');
        }
    if (count > most) br_buf_printf(out, "br: ... and %zu more, which `br report --format json` lists\n", count - most);
    br_map_dispose(&seen);
}

static void put_opaque(br_buf *out, const json_t *tasks) {
    json_t *groups = json_object(), *task, *test, *group;
    size_t i, k;
    json_array_foreach(tasks, i, task)
        json_array_foreach(json_object_get(task, "opaque"), k, test) {
            if (!json_object_get(groups, report_text(test, "uses")))
                json_object_set_new(groups, report_text(test, "uses"), json_array());
            json_array_append(json_object_get(groups, report_text(test, "uses")), test);
        }
    const char *uses;
    json_object_foreach(groups, uses, group) {
        br_buf_puts(out, "br: any change runs ");
        for (i = 0; i < json_array_size(group) && i < SHOWN_OPAQUE; i++) {
            if (i) br_buf_puts(out, ", ");
            put_field(out, json_array_get(group, i), "id");
        }
        if (json_array_size(group) > i) br_buf_printf(out, " and %zu more", json_array_size(group) - i);
        br_buf_puts(out, ", for using the ");
        console_put_text(out, br_str_of(uses));
        br_buf_puts(out, "; if that does not depend on the project, add `independent = ");
        put_field(out, json_array_get(group, 0), "independent");
        br_buf_puts(out, "` to " PROJECT_SETTINGS "\n");
    }
    json_decref(groups);
}

static void put_retries(br_buf *out, const json_t *tasks) {
    size_t i, k;
    const json_t *task, *verdict;
    json_array_foreach(tasks, i, task)
        json_array_foreach(json_object_get(task, "retries"), k, verdict) {
            br_buf_puts(out, "br: retry: ");
            put_field(out, verdict, "text");
            if (json_object_get(verdict, "command")) br_buf_puts(out, "\nbr:   to reproduce: ");
            put_field(out, verdict, "command");
            br_buf_u1(out, '\n');
        }
}

static json_int_t sum_of(const json_t *tasks, const char *key) {
    json_int_t sum = 0;
    size_t i;
    const json_t *task;
    json_array_foreach(tasks, i, task) sum += report_number(task, key);
    return sum;
}

static void put_totals(br_buf *out, const json_t *tasks) {
    json_int_t total = sum_of(tasks, "total"), run = sum_of(tasks, "selected"), failed = sum_of(tasks, "failed");
    double own = (double)sum_of(tasks, "own_us") / 1000, saved = (double)sum_of(tasks, "skipped_us") / 1000 - own;
    br_buf_printf(out, "br: %" JSON_INTEGER_FORMAT " %s: %" JSON_INTEGER_FORMAT " run", total,
                  total == 1 ? "test" : "tests", run);
    if (failed) br_buf_printf(out, " (%" JSON_INTEGER_FORMAT " failed)", failed);
    br_buf_printf(out, ", %" JSON_INTEGER_FORMAT " skipped; ", total - run);
    br_buf_puts(out, saved > 0 ? "saved about " : "saved no time");
    if (saved > 0) console_put_duration(out, saved);
    br_buf_puts(out, " after br's own ");
    console_put_duration(out, own);
    br_buf_u1(out, '\n');
    if (failed && run < total)
        br_buf_puts(out, "br: to compare with a full run, repeat the command as `br --all ...`\n");
}

void summary_put(br_buf *out, const json_t *tasks, report_listing listing) {
    size_t i, tracked = 0, audited = 0, misses = 0;
    const json_t *task;
    json_array_foreach(tasks, i, task) summary_put_tests(out, task, listing, true);
    json_array_foreach(tasks, i, task) {
        summary_put_task(out, task);
        tracked += !json_object_get(task, "untracked");
        audited += json_is_true(json_object_get(task, "audited"));
        misses += json_array_size(json_object_get(task, "would_miss"));
    }
    put_list(out, tasks, "changes", "", SHOWN_CHANGES);
    put_list(out, tasks, "warnings", "warning: ", SIZE_MAX);
    put_opaque(out, tasks);
    put_retries(out, tasks);
    put_list(out, tasks, "would_miss", "audit: selection would have skipped the failing ", SIZE_MAX);
    put_list(out, tasks, "unknown_inputs", "audit: ", SHOWN_INPUTS);
    if (audited && !misses) br_buf_puts(out, "br: audit: selection would have skipped no failure\n");
    if (tracked) put_totals(out, tasks);
}

static int append_json(const char *bytes, size_t len, void *out) {
    br_buf_put(out, bytes, len);
    return 0;
}

void summary_put_json(br_buf *out, json_t *tasks) {
    json_t *whole = json_pack("{s:O}", "tasks", tasks);
    if (json_dump_callback(whole, append_json, out, JSON_COMPACT) != 0) out->failed = true;
    br_buf_u1(out, '\n');
    json_decref(whole);
}

const char *summary_path(br_arena *arena, const char *root) {
    return project_folder(arena, root, PROJECT_LOCAL "/report.json");
}

int summary_save(const char *root, json_t *tasks, br_error *err) {
    br_arena arena = {0};
    br_buf text = {0};
    summary_put_json(&text, tasks);
    int rc = br_file_replace(summary_path(&arena, root), br_buf_view(&text), err);
    br_buf_dispose(&text);
    br_arena_dispose(&arena);
    return rc;
}
