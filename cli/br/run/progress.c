#include "cli/br/run/progress.h"

#include "cli/br/console.h"
#include "cli/br/report.h"
#include "common/file.h"
#include "common/host.h"

#include <unistd.h>

enum {
    REDRAW_MICROS = 100 * 1000,
    LINE_MICROS = 10 * 1000 * 1000,
    MOST_LINES = 20,
    LONGEST_LINE = 300,
    LONGEST_NAME = 48
};

run_progress progress_start(int failures_fd) {
    bool redraws = isatty(STDERR_FILENO) && !getenv("NO_COLOR") && !br_str_is(br_str_of(getenv("TERM")), "dumb");
    return (run_progress){.failures_fd = failures_fd, .redraws = redraws, .last_shown = br_now_micros()};
}

void progress_end(const run_progress *progress) {
    if (progress->redraws) br_fd_write(STDERR_FILENO, BR_S("\r\033[K"));
}

static void put_line(br_buf *out, const char *margin, br_str line) {
    br_buf_puts(out, margin);
    while (br_str_starts(line, "\t")) line = br_str_from(line, 1);
    console_put_text(out, br_str_head(br_str_before(line, '\r'), LONGEST_LINE));
    br_buf_u1(out, '\n');
}

/* The XML report has the whole trace. */
static void put_trace(br_buf *out, br_str trace) {
    for (unsigned shown = 0; trace.len && shown < MOST_LINES;) {
        br_str line = br_str_split(&trace, '\n');
        if (br_str_starts_any(line, BR_ANY("\tat org.junit.", "\tat org.testng.", "\tat java.", "\tat jdk.",
                                           "\tat sun.reflect.", "\tat blastradius.", "\t... ")))
            continue;
        put_line(out, br_str_starts(line, "\t") ? "        " : "      ", line);
        shown++;
    }
}

static void put_last_output(br_buf *out, br_str output) {
    br_str before = br_str_ends(output, "\n") ? br_str_head(output, output.len - 1) : output;
    for (unsigned line = 0; line < MOST_LINES; line++) before = br_str_before_last(before, '\n');
    for (output = br_str_from(output, before.len ? before.len + 1 : 0); output.len;)
        put_line(out, "      | ", br_str_split(&output, '\n'));
}

static void show_failure(const run_progress *progress, const run_result *result) {
    br_buf name = {0}, text = {0};
    result_put_id(&name, result);
    if (!br_str_eq(result->label, result->method)) br_buf_printf(&name, " %s", result->label.ptr);
    put_line(&text, "FAIL  ", br_buf_view(&name));
    put_trace(&text, result->trace.len ? result->trace : result->type);
    put_last_output(&text, result->output);
    progress_end(progress);
    br_fd_write(progress->failures_fd, br_buf_view(&text));
    br_buf_dispose(&name);
    br_buf_dispose(&text);
}

void progress_show(const run_result *result, void *progress) {
    run_progress *p = progress;
    p->run += result->is_test;
    p->failed += result->outcome == IDX_FAILED;
    if (result->outcome == IDX_FAILED) show_failure(p, result);
    uint64_t now = br_now_micros();
    if (now - p->last_shown < (p->redraws ? REDRAW_MICROS : LINE_MICROS)) return;
    p->last_shown = now;
    br_buf line = {0};
    br_buf_printf(&line, "%sbr: %u run, %u failed  ", p->redraws ? "\r\033[K" : "", p->run, p->failed);
    console_put_text(&line, br_str_head(br_str_after_last(result->class_name, '.'), LONGEST_NAME));
    if (!p->redraws) br_buf_u1(&line, '\n');
    br_fd_write(STDERR_FILENO, br_buf_view(&line));
    br_buf_dispose(&line);
}

static void add_to_row(json_t *report, json_t *row, const run_result *result, bool is_counted) {
    if (!is_counted) {
        report_increase(row, "executions", 1);
        report_increase(row, "micros", (json_int_t)result->micros);
        report_increase(report, "total", 1);
        report_increase(report, "selected", 1);
    }
    if (result->outcome <= idx_outcome_named(br_str_of(report_text(row, "outcome")))) return;
    json_object_set_new(row, "outcome", json_string(idx_outcome_name(result->outcome)));
    report_increase(report, "failed", result->outcome == IDX_FAILED);
}

void progress_complete_report(json_t *report, const run_results *results) {
    json_t *rows = json_object_get(report, "tests"), *row;
    br_map places = {0}, failed_classes = {0};
    size_t place, counted = json_array_size(rows);
    json_array_foreach(rows, place, row) {
        br_str id = br_str_of(report_text(row, "id"));
        if (json_is_true(json_object_get(row, "run"))) *br_map_slot(&places, id) = (uint32_t)place;
        if (strcmp(report_text(row, "outcome"), "failed") == 0)
            br_map_add(&failed_classes, br_str_before(br_str_before(id, '#'), '$'));
    }
    br_buf id = {0};
    BR_EACH(result, *results) {
        id.len = 0;
        result_put_id(&id, result);
        /* The fold has a row for each test that ended, if only under its class's name. */
        bool is_death =
            result->outcome == IDX_FAILED &&
            (result->ended_jvm || br_map_get(&failed_classes, br_str_before(result->class_name, '$')) == BR_NONE);
        if (counted && !is_death) continue;
        uint32_t *slot = br_map_slot(&places, br_buf_view(&id));
        if (*slot == BR_NONE) {
            *slot = (uint32_t)json_array_size(rows);
            json_array_append_new(rows, json_pack("{s:o, s:b, s:O}", "id", report_string(br_buf_view(&id)), "run", true,
                                                  "reason", json_object_get(report, "reason")));
        }
        add_to_row(report, json_array_get(rows, *slot), result, *slot < counted);
    }
    br_buf_dispose(&id);
    br_map_dispose(&places);
    br_map_dispose(&failed_classes);
}
