/* `br select`: what would run now, for each task as its last build described it. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/filter.h"
#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "cli/br/report.h"
#include "cli/br/sources.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/shard.h"
#include "common/file.h"

#include <unistd.h>

enum { TEXT, JSON, SUREFIRE, GRADLE };

typedef struct {
    br_settings *settings;
    br_strs wanted; /* globs of the tests to show */
    json_t *tasks;
    br_filter filter;
} preview;

static bool is_wanted(const preview *p, br_str id) {
    bool found = p->wanted.len == 0;
    BR_EACH(glob, p->wanted) found |= idx_test_matches(glob->ptr, id);
    return found;
}

static bool still_exists(br_task *task, const idx_node *record) {
    br_buf name = {0};
    br_str method = record->id;
    idx_put_test_class(&name, br_str_split(&method, '#'));
    uint32_t declaration = idx_graph_find(&task->graph, IDX_CLASS, br_buf_view(&name));
    bool exists = declaration == BR_NONE || task->selection.verdicts[declaration].change != IDX_GONE;
    /* A failure from another index comes without its class's node. */
    if (declaration == BR_NONE && method.len && record->standing == IDX_TOMBSTONE && !record->needs.len)
        exists = idx_world_print(&task->world, IDX_CLASS, br_buf_view(&name)) != IDX_ABSENT;
    /* Only a name that a framework took from a method can be looked for. */
    bool names_method = br_str_has(record->name, "[engine:junit-jupiter]");
    br_buf_printf(&name, ".%.*s", BR_FMT(method));
    declaration = idx_graph_find(&task->graph, IDX_TEST_METHOD, br_buf_view(&name));
    if (method.len &&
        (names_method || (declaration != BR_NONE && task->graph.nodes.items[declaration].print != IDX_ABSENT)))
        exists &= idx_world_print(&task->world, IDX_TEST_METHOD, br_buf_view(&name)) != IDX_ABSENT;
    br_buf_dispose(&name);
    return exists;
}

static void add_records(const preview *p, br_report *report) {
    br_task *task = report->task;
    br_ids tests = {0};
    bool has_rosters = false;
    BR_EACH(node, task->graph.nodes)
        if (node->kind == IDX_ROSTER) {
            has_rosters = true;
            BR_EACH(test, node->links) BR_PUSH(tests, *test);
        }
    for (uint32_t id = 0; id < task->graph.nodes.len; id++)
        if (task->graph.nodes.items[id].standing == IDX_TOMBSTONE || !has_rosters || !task->knows_candidates)
            BR_PUSH(tests, id);
    br_ids_normalize(&tests);
    BR_EACH(test, tests) {
        const idx_node *record = &task->graph.nodes.items[*test];
        const idx_verdict *verdict = &task->selection.verdicts[*test];
        bool runs = !verdict->is_elsewhere && (task->mode != MODE_SELECT || verdict->decision != IDX_SKIP);
        if (record->kind == IDX_RECORD && is_wanted(p, record->id) && (!runs || still_exists(task, record)))
            report_add_record(report, record, runs, IDX_NO_OUTCOME);
    }
    free(tests.items);
}

static void add_new_tests(const preview *p, br_report *report, uint32_t cls) {
    const idx_program *program = &report->task->world.program;
    const idx_class *owner = &program->classes.items[cls];
    br_buf id = {0};
    br_buf_put_swapping(&id, owner->file.name, '/', '.');
    bool is_listed_whole = br_map_get(&report->rows_by_id, br_buf_view(&id)) != BR_NONE;
    BR_EACH(ancestor, owner->lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor)) {
            if (is_listed_whole || (owner->file.access & CF_ACC_ABSTRACT) || !idx_method_is_test(program, method))
                continue;
            id.len = owner->file.name.len;
            br_buf_printf(&id, "#%.*s", BR_FMT(method->member->name));
            if (is_wanted(p, br_buf_view(&id))) report_add_new_test(report, br_buf_view(&id));
        }
    br_buf_dispose(&id);
    br_ids members = idx_class_members(program, cls);
    BR_EACH(member, members) add_new_tests(p, report, *member);
    free(members.items);
}

static void describe(preview *p, br_task *task, const char *stale) {
    br_report report;
    report_init(&report, task);
    if (stale) {
        report_warn(&report, "%s is newer than the last build, so this is a preview", stale);
        p->filter.is_everything = true;
    }
    add_records(p, &report);
    BR_EACH(candidate, task->question.candidates) {
        uint32_t cls = idx_class_find(&task->world.program, *candidate);
        /* A bare agent's roster holds only what its launcher happened to ask for. */
        if (cls == BR_NONE || shard_leaves_class(task, *candidate) ||
            (task->knows_candidates && idx_selection_roster(&task->selection, &task->graph, *candidate) != BR_NONE))
            continue;
        json_int_t known = report_number(report.json, "total");
        add_new_tests(p, &report, cls);
        if (report_number(report.json, "total") > known) filter_add_class(&p->filter, &task->world.program, *candidate);
    }
    filter_add(&p->filter, task);
    json_array_append_new(p->tasks, report_finish(&report));
}

static void preview_task(preview *p, const char *spec_path) {
    br_task task;
    br_error err;
    struct stat status;
    task_init(&task, p->settings);
    task.is_preview = true;
    int rc = stat(spec_path, &status) == 0 ? task_read_spec(&task, spec_path, &err)
                                           : br_fail(&err, BR_EFAIL, "%s is gone", spec_path);
    if (rc == 0) rc = task_load(&task, &err);
    if (rc == 0 && !task.world.program.classes.len) rc = br_fail(&err, BR_EFAIL, "its classes are not compiled");
    if (rc == 0) {
        const char *stale = sources_find_uncompiled(&task, status.st_mtim);
        task_select(&task);
        describe(p, &task, stale);
    } else {
        json_array_append_new(
            p->tasks, report_untracked(task.name ? task.name : "a task",
                                       br_arena_printf(&task.arena, "%s, so all its tests would run", err.message)));
        p->filter.is_everything = true;
    }
    task_dispose(&task);
}

/* The tests go to stdout, one a line; what people also want to know goes to stderr. */
static void put_text(br_buf *out, const preview *p) {
    br_buf notes = {0};
    size_t i, k;
    const json_t *task, *warning;
    json_array_foreach(p->tasks, i, task) {
        summary_put_task(&notes, task);
        json_array_foreach(json_object_get(task, "warnings"), k, warning)
            br_buf_printf(&notes, "br: warning: %s\n", json_string_value(warning));
        summary_put_tests(out, task, p->wanted.len && p->settings->explain ? LIST_ALL : LIST_RUNNING,
                          p->settings->explain);
    }
    br_fd_write(STDERR_FILENO, br_buf_view(&notes));
    br_buf_dispose(&notes);
}

static bool shows_any_test(const preview *p) {
    size_t i, count = 0;
    const json_t *task;
    json_array_foreach(p->tasks, i, task) count += json_array_size(json_object_get(task, "tests"));
    return count > 0;
}

int command_select(br_settings *settings, char **arguments) {
    preview p = {.settings = settings, .tasks = json_array()};
    size_t format = TEXT;
    int status = BR_EXIT_USAGE;
    if (command_parse(&p.wanted, &format, settings, arguments, BR_ANY("text", "json", "surefire", "gradle"))) {
        br_strs specs = project_specs(&settings->arena, settings->root);
        const char *scratch =
            specs.len > 1 ? path_make_scratch(&settings->arena, path_temporary(&settings->arena), "br") : NULL;
        pid_t lineage = scratch ? lineage_share(settings, scratch) : -1;
        BR_EACH(path, specs) preview_task(&p, path->ptr);
        lineage_stop(lineage);
        path_remove_scratch(scratch);
        if (!specs.len) console_say("no build has run under br here, so all tests would run");
        p.filter.is_everything |= !specs.len;
        br_buf out = {0};
        if (format == TEXT) put_text(&out, &p);
        if (format == JSON) summary_put_json(&out, p.tasks);
        if (format >= SUREFIRE) filter_put(&out, &p.filter, format == GRADLE);
        status = console_finish(&out);
        if (p.wanted.len && specs.len && !shows_any_test(&p))
            status = console_refuse("no known test matches '%s'", p.wanted.items[0].ptr);
        free(specs.items);
    }
    free(p.wanted.items);
    json_decref(p.tasks);
    filter_dispose(&p.filter);
    return status;
}
