/* Chooses the index that a task selects from, and says which mode that leaves it in. */
#include "cli/br/task.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/shard.h"
#include "cli/br/team/shelf.h"
#include "common/hash.h"
#include "common/message.h"
#include "index/merge.h"
#include "index/select/explain.h"

enum { SHORT_COMMIT = 11 };

#define SWAP(a, b)                                                                                                     \
    do {                                                                                                               \
        __typeof__(a) swapped = (a);                                                                                   \
        (a) = (b);                                                                                                     \
        (b) = swapped;                                                                                                 \
    } while (0)

static void set_mode(br_task *task, task_mode mode, const char *reason) {
    task->mode = mode;
    task->reason.len = 0;
    br_buf_puts(&task->reason, reason);
}

static int read_index(idx_graph *graph, br_buf *stored, const br_task *task, const char *path, br_error *err) {
    idx_graph_dispose(graph);
    int rc = shelf_load(graph, stored, path, err);
    if (rc == 0 && !br_str_is(graph->task, task->name)) {
        rc = br_fail(err, BR_EFAIL, "the index is another task's");
        idx_graph_dispose(graph);
    }
    graph->task = br_str_of(task->name);
    return rc;
}

static void select_again(br_task *task) {
    idx_selection_dispose(&task->selection);
    idx_select(&task->selection, &task->graph, &task->world, &task->question);
}

static int select_from_latest(br_task *task, br_error *err) {
    int rc = read_index(&task->graph, &task->stored, task, task->index_path, err);
    task->latest_digest = br_hash(0, br_buf_view(&task->stored));
    task->snapshot = NULL;
    task->is_ahead = false;
    select_again(task);
    return rc;
}

static uint32_t count_skipped(const idx_graph *graph, const idx_selection *selection) {
    uint32_t count = 0;
    for (uint32_t id = 0; id < selection->count; id++)
        count += graph->nodes.items[id].kind == IDX_RECORD && selection->verdicts[id].decision == IDX_SKIP &&
                 !selection->verdicts[id].is_elsewhere;
    return count;
}

/* An index that was recorded on this very branch is nearer than any other, and asking git takes time. */
static bool is_latest_nearest(br_task *task) {
    if (!task->graph.runs.len || task->settings->store || task->settings->base) return false;
    if (!task->selection.changes.len) return true;
    br_str commit = task->graph.runs.items[task->graph.runs.len - 1].commit;
    return (commit.len && br_str_eq(commit, lineage_head(task))) || lineage_is_own(task, commit);
}

/* Takes the index of the merge base if that skips more. Each of the two learns of the other's failures. */
static void consider_snapshot(br_task *task) {
    const char *path = lineage_base_index(task);
    br_buf stored = {0};
    idx_graph graph = {0};
    idx_selection selection = {0};
    br_error err;
    int rc = path ? read_index(&graph, &stored, task, path, &err) : BR_EABSENT;
    if (rc == 0 && !br_str_eq(br_buf_view(&stored), br_buf_view(&task->stored))) {
        bool has_latest = task->mode == MODE_SELECT;
        task->is_ahead = has_latest && idx_graph_adopt_failures(&task->graph, &graph, IDX_OVER_OLDER_RESULTS);
        if (task->is_ahead) select_again(task);
        /* A test that failed here may have passed elsewhere without our change. */
        idx_graph_adopt_failures(&graph, &task->graph, IDX_OVER_ANY_PASS);
        idx_select(&selection, &graph, &task->world, &task->question);
        if (!has_latest || count_skipped(&graph, &selection) > count_skipped(&task->graph, &task->selection)) {
            SWAP(task->graph, graph);
            SWAP(task->selection, selection);
            SWAP(task->stored, stored);
            task->snapshot = path;
            task->is_ahead = true;
            set_mode(task, MODE_SELECT, "");
        }
    } else if (rc < 0 && rc != BR_EABSENT && task->mode == MODE_TRACK) {
        set_mode(task, MODE_FALLBACK, err.message);
    }
    idx_selection_dispose(&selection);
    idx_graph_dispose(&graph);
    br_buf_dispose(&stored);
}

static void explain_selection(br_task *task) {
    const idx_selection *selection = &task->selection;
    uint32_t start_up = idx_graph_find(&task->graph, IDX_START_UP, BR_S("")), shown = BR_NONE;
    if (start_up != BR_NONE && selection->verdicts[start_up].change != IDX_HOLDS)
        shown = idx_origin_of(selection, start_up);
    BR_EACH(change, selection->changes)
        if (task->graph.nodes.items[*change].kind == IDX_TASK && task->mode == MODE_SELECT) {
            task->mode = MODE_FALLBACK;
            shown = *change;
        }
    if (shown != BR_NONE) {
        idx_explain_change(&task->reason, &task->graph, selection, &task->world.program, shown);
        if (task->mode == MODE_SELECT) br_buf_puts(&task->reason, ", and that counts for every test");
    } else if (selection->changes.len) {
        br_buf_printf(&task->reason, "%u %s changed", selection->changes.len,
                      selection->changes.len == 1 ? "input" : "inputs");
    } else if (selection->awaited.len) {
        br_buf_puts(&task->reason, "a static initialiser changed");
    } else {
        br_buf_puts(&task->reason, "no recorded input changed");
    }
    if (!task->snapshot) return;
    br_str commit = br_str_after_last(br_str_before_last(br_str_of(task->snapshot), '/'), '/');
    br_buf_printf(&task->reason, " (index of %.*s)", BR_FMT(br_str_head(commit, SHORT_COMMIT)));
}

void task_select(br_task *task) {
    br_error err;
    shard_split(task);
    int rc = select_from_latest(task, &err);
    if (rc == BR_EABSENT)
        set_mode(task, MODE_TRACK, "there is no index yet");
    else
        set_mode(task, rc < 0 ? MODE_FALLBACK : MODE_SELECT, rc < 0 ? err.message : "");
    /* A damaged index may have held a failure, which a snapshot's older pass would hide. */
    if (task->mode != MODE_FALLBACK && !is_latest_nearest(task)) consider_snapshot(task);
    if (task->mode == MODE_SELECT) explain_selection(task);
    br_str full = br_message_get(br_buf_view(&task->spec), "full");
    if (task->settings->all || task->settings->off)
        set_mode(task, MODE_TRACK, task->settings->all ? "--all was given" : "--off was given");
    else if (full.len)
        set_mode(task, task->mode == MODE_TRACK ? MODE_TRACK : MODE_FALLBACK, full.ptr);
    if (task->split.kind != SPLIT_NONE)
        br_buf_printf(&task->reason, "; shard %u of %u", task->settings->shard, task->settings->shards);
}

void task_catch_up(br_task *task) {
    br_buf now = {0};
    shelf_read(&now, task->index_path, NULL);
    if (br_hash(0, br_buf_view(&now)) != task->latest_digest) select_from_latest(task, NULL);
    br_buf_dispose(&now);
}
