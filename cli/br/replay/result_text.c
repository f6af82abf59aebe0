#include "cli/br/console.h"
#include "cli/br/replay/result.h"
#include "cli/br/report.h"

#define NUMBER "%" JSON_INTEGER_FORMAT

enum { SHOWN_COSTS = 10, SHOWN_TESTS = 10 };

static double percent(json_int_t part, json_int_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void put_cost(br_buf *out, const json_t *part, const json_t *result) {
    json_int_t selected = report_number(part, "selected");
    br_buf_printf(out, "%10" JSON_INTEGER_FORMAT " %6.1f%% %9.1f%%", selected,
                  percent(selected, report_number(result, "executions")),
                  percent(report_number(part, "selected_us"), report_number(result, "test_us")));
}

static void put_comparison(br_buf *out, json_t *result) {
    br_buf_printf(out, "\n%-33s%18s %10s %10s %16s\n", "Selected by", "Executions", "Test time", "Would miss",
                  "Killers selected");
    const char *name;
    const json_t *part;
    json_object_foreach(json_object_get(result, "compared"), name, part) {
        if (strcmp(name, REPLAY_CLASS_RULE) == 0)
            br_buf_printf(out, "  %-31s", "a class-level rule");
        else
            br_buf_printf(out, "%c --invocation-fallback %-9s",
                          strcmp(name, report_text(result, "invocation_fallback")) == 0 ? '*' : ' ', name);
        put_cost(out, part, result);
        br_buf_printf(out, " %10" JSON_INTEGER_FORMAT " %16" JSON_INTEGER_FORMAT "\n",
                      report_number(part, "would_miss"), report_number(part, "killers_selected"));
    }
}

static void put_costliest(br_buf *out, const json_t *result, const char *list) {
    const json_t *rows = json_object_get(result, list);
    if (json_array_size(rows)) br_buf_printf(out, "\n%18s %10s  Costliest %s\n", "Executions", "Test time", list);
    for (size_t i = 0; i < json_array_size(rows) && i < SHOWN_COSTS; i++) {
        put_cost(out, json_array_get(rows, i), result);
        br_buf_printf(out, "  %s\n", report_text(json_array_get(rows, i), "name"));
    }
}

static void put_entries(br_buf *out, const json_t *result, const char *list, const char *heading) {
    static const char *const DETAILS[] = {"mutant", "reason", "reproduce"};
    size_t i;
    const json_t *entry;
    json_array_foreach(json_object_get(result, list), i, entry) {
        if (i == 0) br_buf_printf(out, "\n%s\n", heading);
        br_buf_printf(out, "  " REPLAY_SHORT " %s\n", report_text(entry, "commit"), report_text(entry, "subject"));
        const json_t *tests = json_object_get(entry, "tests");
        for (size_t k = 0; k < json_array_size(tests) && k < SHOWN_TESTS; k++)
            br_buf_printf(out, "    %s\n", json_string_value(json_array_get(tests, k)));
        if (json_array_size(tests) > SHOWN_TESTS)
            br_buf_printf(out, "    and %zu more\n", json_array_size(tests) - SHOWN_TESTS);
        for (size_t k = 0; k < BR_COUNT(DETAILS); k++)
            if (json_object_get(entry, DETAILS[k]))
                br_buf_printf(out, "    %s: %s\n", DETAILS[k], report_text(entry, DETAILS[k]));
    }
}

void result_put_text(br_buf *out, json_t *result) {
    json_int_t pairs = report_number(result, "pairs"), executions = report_number(result, "executions");
    br_buf_printf(out, NUMBER " %s of commits: " NUMBER " test executions, taking ", pairs,
                  pairs == 1 ? "pair" : "pairs", executions);
    console_put_duration(out, (double)report_number(result, "test_us") / 1000);
    br_buf_u1(out, '\n');
    put_comparison(out, result);
    put_costliest(out, result, "rules");
    put_costliest(out, result, "inputs");
    put_entries(out, result, "unbuilt", "Commits left out");
    put_entries(out, result, "warnings", "Warnings from full runs");
    put_entries(out, result, "unjudged", "Mutants left out");
    put_entries(out, result, "flaky", "Flaky tests");
    put_entries(out, result, "spurious", "Tests that failed only under selection");
    put_entries(out, result, "misses", "MISSES: tests that fail and were not selected");
    json_int_t failures = report_number(result, "new_failures");
    br_buf_printf(out, "\nSelected %.1f%% of executions, and " NUMBER " of " NUMBER " new failures",
                  percent(report_number(result, "selected"), executions),
                  failures - report_number(result, "would_miss"), failures);
    if (report_number(result, "mutants"))
        br_buf_printf(out,
                      "; " NUMBER " of " NUMBER " mutants were killed, and " NUMBER " of " NUMBER " killers selected",
                      report_number(result, "mutants_killed"), report_number(result, "mutants"),
                      report_number(result, "killers_selected"), report_number(result, "killers"));
    br_buf_puts(out, ".\n");
}
