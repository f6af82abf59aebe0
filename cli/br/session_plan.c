/* Turns a task's selection into a plan: the classes that the build leaves out, and the tests that the JVM drops. */
#include "cli/br/session.h"
#include "cli/br/team/shard.h"
#include "cli/br/team/test_keys.h"
#include "common/file.h"

static bool skips(const br_session *s) {
    return s->task.mode == MODE_SELECT && !s->task.names_tests;
}

int session_write_plan(br_session *s, br_error *err) {
    br_buf plan = {0};
    idx_plan_write(&plan, &s->task.world.program, &s->task.graph, &s->task.selection, &s->skips);
    int rc = br_file_replace(br_arena_printf(&s->task.arena, "%s/plan", s->folder), br_buf_view(&plan), err);
    br_buf_dispose(&plan);
    return rc;
}

typedef enum { HAS_WORK, SETTLED, ELSEWHERE } candidate_state;

/* One for each candidate. Free the result. */
static candidate_state *judge_candidates(const br_session *s) {
    const br_task *task = &s->task;
    const br_strs *settled = &task->selection.settled;
    candidate_state *states = br_alloc(task->question.candidates.len, sizeof *states);
    br_map borrowed = {0};
    shard_find_borrowed(&borrowed, task);
    for (uint32_t i = 0, next = 0; i < task->question.candidates.len; i++) {
        br_str name = task->question.candidates.items[i];
        bool is_settled = next < settled->len && br_str_eq(settled->items[next], name);
        next += is_settled;
        if (shard_leaves_class(task, name))
            states[i] = shard_needs_class(task, &borrowed, name) ? HAS_WORK : ELSEWHERE;
        else
            states[i] = is_settled && skips(s) ? SETTLED : HAS_WORK;
    }
    br_map_dispose(&borrowed);
    return states;
}

static void leave_out_candidates(br_session *s) {
    const br_task *task = &s->task;
    const idx_selection *selection = &task->selection;
    const br_strs *candidates = &task->question.candidates;
    candidate_state *states = judge_candidates(s);
    s->has_nothing_to_run = task->knows_candidates && candidates->len;
    for (uint32_t i = 0; i < candidates->len; i++) s->has_nothing_to_run &= states[i] != HAS_WORK;
    /* Where the JVM splits, a class of ours may get its tests from another, as from a TestNG factory. */
    if (task->split.kind == SPLIT_IN_JVM) s->has_nothing_to_run &= skips(s) && selection->nothing_left;
    for (uint32_t i = 0; i < candidates->len; i++) {
        bool may_exclude = states[i] == SETTLED ? task->knows_candidates && selection->may_exclude
                                                : states[i] == ELSEWHERE && task->split.kind == SPLIT_IN_BUILD;
        if (!may_exclude && !s->has_nothing_to_run) {
            BR_PUSH(s->offered, candidates->items[i]);
            continue;
        }
        if (states[i] == SETTLED)
            BR_PUSH(s->left_out, idx_selection_roster(selection, &task->graph, candidates->items[i]));
        if (!s->has_nothing_to_run) BR_PUSH(s->excluded, candidates->items[i]);
    }
    uint32_t strays = idx_selection_roster(selection, &task->graph, BR_S(""));
    if (s->has_nothing_to_run && selection->nothing_left && strays != BR_NONE) BR_PUSH(s->left_out, strays);
    free(states);
}

/* Another shard's test may be new, so its key has to be foreseen. */
static br_strs list_skipped(br_session *s) {
    br_task *task = &s->task;
    const idx_program *program = &task->world.program;
    br_strs keys = {0};
    br_map excluded = {0};
    BR_EACH(name, s->excluded) br_map_add(&excluded, *name);
    for (uint32_t id = 0; task->split.kind != SPLIT_NONE && id < program->classes.len; id++) {
        const cf_class *file = &program->classes.items[id].file;
        if (!(file->access & CF_ACC_ABSTRACT) && shard_leaves_class(task, file->name) &&
            br_map_get(&excluded, file->name) == BR_NONE &&
            (idx_class_is_test_code(program, id) || idx_class_holds_tests(program, id)))
            test_keys_foresee(&keys, &task->arena, program, id);
    }
    br_map_dispose(&excluded);
    uint32_t kept = 0;
    BR_EACH(key, keys)
        if (idx_graph_find(&task->graph, IDX_RECORD, *key) == BR_NONE) keys.items[kept++] = *key;
    keys.len = kept;
    for (uint32_t id = 0; id < task->selection.count; id++) {
        const idx_verdict *verdict = &task->selection.verdicts[id];
        if (task->graph.nodes.items[id].kind == IDX_RECORD &&
            (verdict->is_elsewhere || (skips(s) && verdict->decision == IDX_SKIP)))
            BR_PUSH(keys, task->graph.nodes.items[id].name);
    }
    return keys;
}

int session_plan(br_session *s, br_error *err) {
    br_task *task = &s->task;
    task_select(task);
    if (task->names_tests && task->mode == MODE_SELECT) {
        task->reason.len = 0;
        br_buf_puts(&task->reason, "the command line names the tests to run");
    }
    leave_out_candidates(s);
    if (!s->has_nothing_to_run || task->split.kind == SPLIT_NONE) s->skips.skipped = list_skipped(s);
    if (skips(s)) s->skips.awaiting = idx_selection_awaiting(&task->selection);
    s->skips_tests = s->skips.skipped.len || s->skips.awaiting.len || task->split.kind != SPLIT_NONE;
    return session_write_plan(s, err);
}

const char *session_headline(br_session *s) {
    br_task *task = &s->task;
    return br_arena_printf(&task->arena, "%s %s: %s", task->name, task_mode_name(task->mode),
                           br_buf_cstr(&task->reason));
}
