#include "cli/br/report.h"

#include "cli/br/console.h"
#include "cli/br/sources.h"
#include "cli/br/team/shard.h"
#include "index/select/explain.h"

/* Finding a change's line takes a diff, and nobody reads more than this many. */
enum { MOST_LOCATED_CHANGES = 200 };
/* An index could make one long name the reason of every test. */
enum { LONGEST_REASON = 1000 };

json_t *report_string(br_str text) {
    br_buf clean = {0};
    console_put_text(&clean, text);
    json_t *string = json_string(br_buf_cstr(&clean));
    br_buf_dispose(&clean);
    return string;
}

void report_note(json_t *task, const char *list, br_str text) {
    json_array_append_new(json_object_get(task, list), report_string(text));
}

void report_warn(br_report *report, const char *format, ...) {
    br_buf text = {0};
    va_list args;
    va_start(args, format);
    br_buf_vprintf(&text, format, args);
    va_end(args);
    report_note(report->json, "warnings", br_buf_view(&text));
    br_buf_dispose(&text);
}

static json_t *new_report(const char *name, task_mode mode, br_str reason) {
    json_t *json = json_pack("{s:o, s:s, s:o, s:i, s:i, s:i, s:i, s:i, s:[], s:[], s:[], s:[], s:[], s:[]}", "name",
                             report_string(br_str_of(name)), "mode", task_mode_name(mode), "reason",
                             report_string(reason), "total", 0, "selected", 0, "failed", 0, "skipped_us", 0, "own_us",
                             0, "changes", "warnings", "opaque", "would_miss", "unknown_inputs", "tests");
    if (!json) br_out_of_memory();
    return json;
}

json_t *report_untracked(const char *name, const char *why) {
    json_t *json = new_report(name, MODE_FALLBACK, br_str_of(why));
    json_object_set_new(json, "untracked", json_true());
    return json;
}

/* Gives each change's location, by its node. */
static br_str *list_changes(br_report *report) {
    br_task *task = report->task;
    br_str *locations = br_alloc(task->selection.count, sizeof *locations);
    br_map seen = {0};
    br_buf text = {0};
    BR_EACH(change, task->selection.changes) {
        text.len = 0;
        idx_explain_change(&text, &task->graph, &task->selection, &task->world.program, *change);
        size_t sentence = text.len;
        if (change - task->selection.changes.items < MOST_LOCATED_CHANGES)
            sources_put_location(&text, task, &task->graph.nodes.items[*change]);
        locations[*change] = br_arena_str(&report->arena, br_str_from(br_buf_view(&text), sentence));
        if (br_map_add(&seen, br_buf_view(&text))) report_note(report->json, "changes", br_buf_view(&text));
    }
    br_map_dispose(&seen);
    br_buf_dispose(&text);
    return locations;
}

static void note_opaque(br_report *report, const idx_node *record, const idx_node *opaque) {
    br_str uses = br_str_head(opaque->name, LONGEST_REASON), target = uses;
    br_str_split(&target, ' ');
    if (br_str_starts(opaque->name, "native ")) br_str_split(&target, ' ');
    json_array_append_new(json_object_get(report->json, "opaque"),
                          json_pack("{s:o, s:o, s:o}", "id", report_string(record->id), "uses", report_string(uses),
                                    "independent", report_string(target)));
}

void report_init(br_report *report, br_task *task) {
    *report = (br_report){.json = new_report(task->name, task->mode, br_buf_view(&task->reason)), .task = task};
    const idx_program *program = &task->world.program;
    if (program->unreadable)
        report_warn(report, "a class cannot be read, so any change runs every test: %s",
                    program->first_unreadable.message);
    if (task->split.note) report_warn(report, "%s", task->split.note);
    br_str *locations = list_changes(report);
    br_buf text = {0};
    for (uint32_t id = 0; task->mode == MODE_SELECT && id < task->selection.count; id++) {
        const idx_node *record = &task->graph.nodes.items[id];
        if (record->kind != IDX_RECORD || task->selection.verdicts[id].is_elsewhere) continue;
        text.len = 0;
        uint32_t origin = idx_explain(&text, &task->graph, &task->selection, &task->world.program, id);
        text.len = br_str_head(br_buf_view(&text), LONGEST_REASON).len;
        if (origin != BR_NONE) br_buf_str(&text, locations[origin]);
        if (origin != BR_NONE && task->graph.nodes.items[origin].kind == IDX_OPAQUE)
            note_opaque(report, record, &task->graph.nodes.items[origin]);
        *br_map_slot(&report->reasons_by_key, record->name) =
            report->reasons.len << 1 | (task->selection.verdicts[id].decision != IDX_SKIP);
        BR_PUSH(report->reasons, br_arena_str(&report->arena, br_buf_view(&text)));
        text.len = 0;
        if (origin != BR_NONE) idx_explain_change(&text, &task->graph, &task->selection, &task->world.program, origin);
        text.len = br_str_head(br_buf_view(&text), LONGEST_REASON).len;
        if (origin != BR_NONE) br_buf_str(&text, locations[origin]);
        BR_PUSH(report->changes, br_arena_str(&report->arena, br_buf_view(&text)));
    }
    br_buf_dispose(&text);
    free(locations);
}

json_t *report_finish(br_report *report) {
    br_map_dispose(&report->reasons_by_key);
    br_map_dispose(&report->rows_by_id);
    free(report->reasons.items);
    free(report->changes.items);
    br_arena_dispose(&report->arena);
    return report->json;
}

/* Amounts come from the index, and are cut to a size whose sums cannot overflow. */
static void add_number(json_t *object, const char *key, uint64_t amount) {
    json_t *number = json_object_get(object, key);
    json_integer_set(number, json_integer_value(number) + (json_int_t)(amount & (UINT64_MAX >> 16)));
}

/* Overloads, and the rows of a parameterized class, share an id and so a row. */
static json_t *add_row(br_report *report, br_str id, bool runs, br_str reason, uint32_t executions) {
    json_t *tests = json_object_get(report->json, "tests");
    uint32_t *place = br_map_slot(&report->rows_by_id, id);
    if (*place == BR_NONE || json_is_true(json_object_get(json_array_get(tests, *place), "run")) != runs) {
        *place = (uint32_t)json_array_size(tests);
        json_array_append_new(tests, json_pack("{s:o, s:b, s:o, s:i}", "id", report_string(id), "run", runs, "reason",
                                               report_string(reason), "executions", 0));
    }
    json_t *row = json_array_get(tests, *place);
    add_number(row, "executions", executions);
    add_number(report->json, "total", executions);
    add_number(report->json, "selected", runs ? executions : 0);
    return row;
}

void report_add_new_test(br_report *report, br_str id) {
    if (br_map_get(&report->rows_by_id, id) == BR_NONE)
        add_row(report, id, true,
                report->task->mode == MODE_SELECT ? BR_S("is new") : br_buf_view(&report->task->reason), 1);
}

static br_str reason_for(const br_report *report, const idx_node *record, bool runs) {
    if (report->task->mode != MODE_SELECT) return br_buf_view(&report->task->reason);
    uint32_t known = br_map_get(&report->reasons_by_key, record->name);
    if (known == BR_NONE && shard_leaves_test(report->task, record->name))
        return BR_S("is another shard's, but its framework cannot leave it out alone");
    if (known == BR_NONE) return BR_S("is new");
    if (runs && !(known & 1))
        return report->task->names_tests ? BR_S("is named on the command line")
                                         : BR_S("is unaffected, but its framework cannot leave it out alone");
    return report->reasons.items[known >> 1];
}

void report_add_record(br_report *report, const idx_node *record, bool runs, idx_outcome outcome) {
    if (!runs && shard_leaves_test(report->task, record->name)) return;
    json_t *row = add_row(report, record->id, runs, reason_for(report, record, runs), record->executions);
    uint32_t known = br_map_get(&report->reasons_by_key, record->name);
    if (runs && known != BR_NONE && report->changes.items[known >> 1].len && !json_object_get(row, "change"))
        json_object_set_new(row, "change", report_string(report->changes.items[known >> 1]));
    if (!runs) add_number(report->json, "skipped_us", record->micros);
    if (outcome == IDX_NO_OUTCOME || strcmp(report_text(row, "outcome"), idx_outcome_name(IDX_FAILED)) == 0) return;
    json_object_set_new(row, "outcome", json_string(idx_outcome_name(outcome)));
    add_number(report->json, "failed", outcome == IDX_FAILED);
}
