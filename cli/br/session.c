#include "cli/br/session.h"

#include "cli/br/audit.h"
#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "cli/br/spec.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/shard.h"
#include "cli/br/team/shelf.h"
#include "cli/br/team/transfer.h"
#include "common/file.h"
#include "common/message.h"

#include <unistd.h>

/* A file's time may be finer than the clock of a task's start, and so lie up to a tick ahead of it. */
static void let_clock_catch_up(idx_world *world) {
    enum { STEP_MICROS = 1000, MOST_STEPS = 20 };
    for (int step = 0; step < MOST_STEPS && idx_path_touched(world, world->root.ptr, false); step++) {
        usleep(STEP_MICROS);
        clock_gettime(CLOCK_REALTIME_COARSE, &world->started);
    }
}

int session_load(br_session *s, const br_settings *settings, br_str request, const char *scratch, br_error *err) {
    /* First, or the project's folder would seem to have changed during the run. */
    br_arena arena = {0};
    int rc = project_create_folders(&arena, settings->root, err);
    br_arena_dispose(&arena);
    if (rc < 0) return rc;
    task_init(&s->task, settings);
    let_clock_catch_up(&s->task.world);
    spec_from_request(&s->task.spec, request, &s->task.world);
    br_message_copy(&s->task.classes, request, "candidate");
    s->task.names_tests = br_message_get(request, "named").len;
    rc = task_load(&s->task, err);
    if (rc < 0) return rc;
    s->folder = path_make_scratch(&s->task.arena, scratch ? scratch : s->task.world.temporary.ptr, "br-task");
    return s->folder ? 0 : br_fail(err, BR_EFAIL, "cannot create a temporary folder");
}

static void report_left_out(br_session *s) {
    br_ids tests = {0};
    BR_EACH(roster, s->left_out)
        BR_EACH(test, s->task.graph.nodes.items[*roster].links) BR_PUSH(tests, *test);
    br_ids_normalize(&tests);
    BR_EACH(test, tests) report_add_record(&s->report, &s->task.graph.nodes.items[*test], false, IDX_NO_OUTCOME);
    free(tests.items);
}

/* A shard's index is always saved, so that a merge can tell which code it was checked against. */
static bool has_news_already(const br_task *task) {
    return task->selection.changes.len || task->selection.awaited.len || task->is_ahead ||
           (task->split.kind != SPLIT_NONE && task->graph.nodes.len);
}

void session_begin(br_session *s) {
    br_task *task = &s->task;
    report_init(&s->report, task);
    report_left_out(s);
    /* Unless a build has asked already, asking git would be most of an idle run's time. */
    bool is_idle = s->has_nothing_to_run && !has_news_already(task);
    s->commit = is_idle && !task->settings->shared_lineage && !task->settings->push ? BR_S("") : lineage_head(task);
    s->is_clean = s->commit.len && lineage_is_clean(task);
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

/* The caller holds the lock. */
static void save(br_session *s) {
    br_task *task = &s->task;
    br_error err;
    br_str name = br_str_after_last(br_str_of(task->index_path), '/');
    if (shelf_write(task->index_path, &task->graph, &err) == 0) return;
    /* The old indexes may hold a pass for a test that has just failed. */
    shelf_forget(&task->arena, task->settings->root, name);
    report_warn(&s->report, "%s", err.message);
}

/* The caller holds the lock. */
static void take_snapshot(br_session *s) {
    br_task *task = &s->task;
    const br_settings *settings = task->settings;
    if (!s->is_clean || access(task->index_path, F_OK) != 0) return;
    bool is_first = access(shelf_folder(&task->arena, settings->root, s->commit), F_OK) != 0;
    const char *folder = shelf_open_snapshot(&task->arena, settings->root, s->commit, NULL);
    const char *name = br_str_after_last(br_str_of(task->index_path), '/').ptr;
    if (folder) shelf_link(task->index_path, br_arena_printf(&task->arena, "%s/%s", folder, name), NULL);
    if (is_first) lineage_prune(&task->arena, settings, SHELF_USUAL_SNAPSHOTS);
}

/* A shard has no say on the classes of others, although their tests may have been listed in its JVM. */
static void drop_foreign_rosters(br_session *s) {
    br_task *task = &s->task;
    BR_EACH(candidate, s->offered) {
        uint32_t roster = idx_graph_find(&task->graph, IDX_ROSTER, *candidate);
        bool is_new = roster >= task->selection.count || task->selection.verdicts[roster].change != IDX_HOLDS;
        if (roster != BR_NONE && is_new && shard_leaves_class(task, *candidate))
            task->graph.nodes.items[roster].standing = IDX_NO_CLAIM;
    }
}

static void report_results(br_session *s, const idx_fold_result *result) {
    br_task *task = &s->task;
    BR_EACH(warning, result->warnings) report_note(s->report.json, "warnings", *warning);
    uint32_t repeated = 0;
    BR_EACH(test, result->tests) {
        const idx_node *record = &task->graph.nodes.items[test->record];
        report_add_record(&s->report, record, test->ran, test->outcome);
        repeated += test->ran && shard_leaves_test(task, record->name);
    }
    if (repeated)
        report_warn(&s->report,
                    "%u of other shards' tests ran here too, since a test of this shard "
                    "needs them or their framework could not leave them out",
                    repeated);
    if (task->settings->all) audit_run(&s->report, result);
}

/* The caller holds the lock. */
static void fold(br_session *s, idx_fold_request request) {
    br_task *task = &s->task;
    idx_graph *graph = &task->graph;
    task_catch_up(task);
    idx_selection_apply(&task->selection, graph);
    idx_fold_result result;
    request.awaiting = idx_selection_awaiting(&task->selection);
    idx_fold(&result, graph, &task->world, &request);
    free(request.awaiting.items);
    struct timespec started = task->world.started;
    idx_graph_stamp(graph, idx_print_classes(&task->world.program),
                    (uint64_t)started.tv_sec * 1000000 + (uint64_t)started.tv_nsec / 1000);
    BR_EACH(test, result.tests)
        if (test->ran) graph->nodes.items[test->record].serial = graph->serial;
    drop_foreign_rosters(s);
    save(s);
    report_results(s, &result);
    idx_fold_result_dispose(&result);
}

void session_fold(br_session *s, br_strs journals, idx_task_verdict verdict) {
    br_task *task = &s->task;
    bool left_some_out = s->offered.len < task->question.candidates.len || task->split.kind != SPLIT_NONE;
    idx_fold_request request = {
        journals, s->offered, left_some_out, verdict, task_input_names(), s->commit, .is_narrowed = task->names_tests};
    if (!request.journals.len && s->offered.len)
        report_warn(&s->report, "no test JVM reported to br, so nothing was recorded");
    bool has_news = request.journals.len || has_news_already(task);
    if (has_news || s->is_clean) {
        int lock = project_lock(&task->arena, task->settings->root);
        if (has_news) fold(s, request);
        take_snapshot(s);
        close(lock);
    }
    free(request.task_inputs.items);
    /* A build pushes once, at its end. */
    br_error err;
    if (task->settings->push && !task->settings->shared_lineage &&
        transfer_push(&task->arena, task->settings, NULL, &err) < 0)
        report_warn(&s->report, "%s", err.message);
}

void session_pair(br_session *s, br_str test, br_str needed) {
    br_task *task = &s->task;
    int lock = project_lock(&task->arena, task->settings->root);
    task_catch_up(task);
    uint32_t from = idx_graph_find(&task->graph, IDX_RECORD, test),
             to = idx_graph_find(&task->graph, IDX_RECORD, needed);
    if (from != BR_NONE && to != BR_NONE) {
        idx_pair_tests(&task->graph, from, to);
        save(s);
        take_snapshot(s);
    }
    close(lock);
}

void session_remove_folder(br_session *s) {
    path_remove_scratch(s->folder);
    s->folder = NULL;
}

void session_dispose(br_session *s) {
    session_remove_folder(s);
    free(s->skips.skipped.items);
    free(s->skips.awaiting.items);
    free(s->offered.items);
    free(s->excluded.items);
    free(s->left_out.items);
    task_dispose(&s->task);
}
