/* A task's report is the JSON object of docs/commands.md. Text is rendered from that, so the two always agree. */
#ifndef BR_REPORT_H
#define BR_REPORT_H

#include "cli/br/task.h"
#include "index/journal.h"

#include <jansson.h>

typedef struct {
    json_t *json;
    br_task *task;
    br_map reasons_by_key, rows_by_id; /* to places in `reasons`, and in the JSON's tests */
    br_strs reasons, changes;          /* in step; a change is empty where none selected the test */
    br_arena arena;
} br_report;

/* Takes the mode, the changes and every reason from the task's selection, before a fold changes its graph. */
void report_init(br_report *report, br_task *task);
/* Gives up the JSON, which the caller then owns. */
json_t *report_finish(br_report *report);
/* `outcome` is IDX_NO_OUTCOME for a test that has not run. */
void report_add_record(br_report *report, const idx_node *record, bool runs, idx_outcome outcome);
void report_add_new_test(br_report *report, br_str id);
/* Appends to one of the lists of text. */
void report_note(json_t *task, const char *list, br_str text);
void report_warn(br_report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A report for a task that ran without the agent. */
json_t *report_untracked(const char *name, const char *why);
json_t *report_string(br_str text);

/* summary.c. `tasks` is an array of reports. */
typedef enum { LIST_NONE, LIST_RUNNING, LIST_ALL } report_listing;
void summary_put_tests(br_buf *out, const json_t *task, report_listing listing, bool with_reasons);
void summary_put_task(br_buf *out, const json_t *task);
/* The listed tests with their reasons, and then the summary. */
void summary_put(br_buf *out, const json_t *tasks, report_listing listing);
void summary_put_json(br_buf *out, json_t *tasks);
/* Keeps the reports for `br report`. */
int summary_save(const char *root, json_t *tasks, br_error *err);
const char *summary_path(br_arena *arena, const char *root);

static inline const char *report_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline json_int_t report_number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static inline void report_increase(json_t *object, const char *key, json_int_t amount) {
    json_object_set_new(object, key, json_integer(report_number(object, key) + amount));
}

#endif
