#include "cli/br/session.h"

#include "cli/br/audit.h"
#include "cli/br/git.h"
#include "cli/br/project.h"
#include "cli/br/spec.h"
#include "common/file.h"
#include "common/message.h"

#include <unistd.h>

int session_load(br_session *s, const br_settings *settings, br_str request, const char *scratch, br_error *err) {
    /* First, or the project's folder would seem to have changed during the run. */
    br_arena arena = {0};
    int rc = project_create_folders(&arena, settings->root, err);
    br_arena_dispose(&arena);
    if (rc < 0) return rc;
    task_init(&s->task, settings);
    spec_from_request(&s->task.spec, request, &s->task.world);
    for (br_str rest = request, name; br_message_next(&name, &rest, "candidate");)
        br_message_add(&s->task.classes, "candidate", name);
    s->task.names_tests = br_message_get(request, "named").len;
    rc = task_load(&s->task, err);
    if (rc < 0) return rc;
    s->folder = path_make_scratch(&s->task.arena, scratch ? scratch : s->task.world.temporary.ptr, "br-task");
    return s->folder ? 0 : br_fail(err, BR_EFAIL, "cannot create a temporary folder");
}

static bool skips(const br_session *s) {
    return s->task.mode == MODE_SELECT && !s->task.names_tests;
}

static int write_plan(br_session *s, bool with_skips, br_error *err) {
    br_buf plan = {0};
    idx_plan_write(&plan, &s->task.world.program, &s->task.graph, with_skips ? &s->task.selection : NULL);
    int rc = br_file_replace(br_arena_printf(&s->task.arena, "%s/plan", s->folder), br_buf_view(&plan), err);
    br_buf_dispose(&plan);
    return rc;
}

int session_write_probes(br_session *s, br_error *err) {
    return write_plan(s, false, err);
}

static void leave_out_settled(br_session *s) {
    const br_task *task = &s->task;
    const idx_selection *selection = &task->selection;
    bool leaves_out = skips(s) && task->knows_candidates && (selection->may_exclude || selection->nothing_left);
    uint32_t settled = 0;
    BR_EACH(candidate, task->question.candidates) {
        if (leaves_out && settled < selection->settled.len &&
            br_str_eq(selection->settled.items[settled], *candidate)) {
            settled++;
            BR_PUSH(s->left_out, idx_selection_roster(selection, &task->graph, *candidate));
            if (!selection->nothing_left) BR_PUSH(s->excluded, *candidate);
        } else {
            BR_PUSH(s->offered, *candidate);
        }
    }
    if (leaves_out && selection->nothing_left) {
        uint32_t strays = idx_selection_roster(selection, &task->graph, BR_S(""));
        if (strays != BR_NONE) BR_PUSH(s->left_out, strays);
        s->has_nothing_to_run = true;
    }
}

static bool has_skipped_test(const br_task *task) {
    for (uint32_t id = 0; id < task->selection.count; id++)
        if (task->graph.nodes.items[id].kind == IDX_RECORD && task->selection.verdicts[id].decision == IDX_SKIP)
            return true;
    return false;
}

int session_plan(br_session *s, br_error *err) {
    br_task *task = &s->task;
    task_select(task);
    if (task->names_tests && task->mode == MODE_SELECT) {
        task->reason.len = 0;
        br_buf_puts(&task->reason, "the command line names the tests to run");
    }
    leave_out_settled(s);
    s->skips_tests = skips(s) && has_skipped_test(task);
    return write_plan(s, skips(s), err);
}

const char *session_headline(br_session *s) {
    br_task *task = &s->task;
    return br_arena_printf(&task->arena, "%s %s: %s", task->name, task_mode_name(task->mode),
                           br_buf_cstr(&task->reason));
}

static void report_left_out(br_session *s) {
    br_ids tests = {0};
    BR_EACH(roster, s->left_out)
        BR_EACH(test, s->task.graph.nodes.items[*roster].links) BR_PUSH(tests, *test);
    br_ids_normalize(&tests);
    BR_EACH(test, tests) report_add_record(&s->report, &s->task.graph.nodes.items[*test], false, IDX_NO_OUTCOME);
    free(tests.items);
}

void session_begin(br_session *s) {
    br_task *task = &s->task;
    report_init(&s->report, task);
    report_left_out(s);
    bool is_idle = s->has_nothing_to_run && !task->selection.changes.len;
    s->commit = is_idle ? BR_S("") : repository_head(&task->arena, task->settings->root);
}

br_strs session_read_journals(br_session *s) {
    br_strs journals = path_list(&s->task.arena, s->folder, "journal-", "");
    BR_EACH(journal, journals) {
        br_buf bytes = {0};
        br_file_read(&bytes, journal->ptr, NULL);
        *journal = (br_str){bytes.data, bytes.len};
    }
    return journals;
}

void session_free_journals(br_strs *journals) {
    BR_EACH(journal, *journals) free((void *)journal->ptr);
    free(journals->items);
}

/* Another run may have replaced the index since the plan. Any index is safe to build on once it is checked. */
static void catch_up(br_task *task) {
    br_buf now = {0};
    br_file_read(&now, task->index_path, NULL);
    if (!br_str_eq(br_buf_view(&now), br_buf_view(&task->stored))) {
        task_mode mode = task->mode;
        br_buf reason = task->reason;
        task->reason = (br_buf){0};
        task_select(task);
        br_buf_dispose(&task->reason);
        task->mode = mode;
        task->reason = reason;
    }
    br_buf_dispose(&now);
}

static void save(br_session *s) {
    br_task *task = &s->task;
    br_buf stored = {0};
    br_error err;
    idx_graph_encode(&stored, &task->graph);
    if (stored.failed) br_out_of_memory();
    if (br_file_replace(task->index_path, br_buf_view(&stored), &err) < 0) {
        /* The old index may hold a pass for a test that has just failed. */
        unlink(task->index_path);
        report_note(s->report.json, "warnings", br_str_of(err.message));
    }
    br_buf_dispose(&stored);
}

void session_fold(br_session *s, br_strs journals, idx_task_verdict verdict) {
    br_task *task = &s->task;
    idx_fold_request request = {journals,           s->offered, s->left_out.len > 0, verdict,
                                task_input_names(), s->commit,  task->names_tests};
    if (!request.journals.len && s->offered.len)
        report_note(s->report.json, "warnings", BR_S("no test JVM reported to br, so nothing was recorded"));
    if (request.journals.len || task->selection.changes.len) {
        int lock = project_lock(&task->arena, s->task.settings->root);
        catch_up(task);
        idx_selection_apply(&task->selection, &task->graph);
        idx_fold_result result;
        idx_fold(&result, &task->graph, &task->world, &request);
        save(s);
        close(lock);
        BR_EACH(warning, result.warnings) report_note(s->report.json, "warnings", *warning);
        BR_EACH(test, result.tests)
            report_add_record(&s->report, &task->graph.nodes.items[test->record], test->ran, test->outcome);
        if (s->task.settings->all) audit_run(&s->report, &result);
        idx_fold_result_dispose(&result);
    }
    free(request.task_inputs.items);
}

void session_pair(br_session *s, br_str test, br_str needed) {
    br_task *task = &s->task;
    int lock = project_lock(&task->arena, task->settings->root);
    catch_up(task);
    uint32_t from = idx_graph_find(&task->graph, IDX_RECORD, test),
             to = idx_graph_find(&task->graph, IDX_RECORD, needed);
    if (from != BR_NONE && to != BR_NONE) {
        idx_pair_tests(&task->graph, from, to);
        save(s);
    }
    close(lock);
}

void session_dispose(br_session *s) {
    path_remove_scratch(s->folder);
    free(s->offered.items);
    free(s->excluded.items);
    free(s->left_out.items);
    task_dispose(&s->task);
}
