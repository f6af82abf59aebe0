#include "cli/br/replay/rules.h"

#include "cli/br/replay/survey.h"
#include "cli/br/replay/tally.h"
#include "cli/br/report.h"
#include "index/select/explain.h"

typedef enum { UNASKED, UNCHANGED, CHANGED } answer;

typedef struct {
    json_t *causes;
    br_map versions;
    br_map running_classes; /* by class_key */
    br_task *task;
    answer *by_class, *by_node;
} judging;

/* NULL for a node that is only a step on the way to a change. */
static const char *rule_of_scope(idx_kind kind) {
    switch (kind) {
    case IDX_INIT:
    case IDX_VALUE: return "static initialiser";
    case IDX_STATE:
    case IDX_SETTERS:
    case IDX_OBJECTS:
    case IDX_THREAD: return "shared state";
    case IDX_NEAR: return "invocation fallback";
    case IDX_START_UP: return "start-up";
    case IDX_SPRING_CONTEXT: return "Spring context";
    default: return NULL;
    }
}

static const char *rule_of_change(idx_kind kind) {
    if (kind <= IDX_BODY) return "code";
    if (kind <= IDX_INIT) return "linkage";
    if (kind <= IDX_TEST_METHOD || kind == IDX_SUITE_SET_UP) return "own class";
    if (kind <= IDX_LINES) return "reflection";
    return kind == IDX_OPAQUE ? "opaque" : "input";
}

/* The path to the change is a shortest one, so a test that itself ran changed code counts for no other rule. */
static const char *rule_of_path(const br_task *task, uint32_t id) {
    const idx_verdict *verdicts = task->selection.verdicts;
    if (verdicts[idx_origin_of(&task->selection, id)].change == IDX_NEW_WRITER) return "new writer";
    for (; verdicts[id].change == IDX_AFFECTED; id = verdicts[id].cause)
        if (rule_of_scope(task->graph.nodes.items[id].kind)) return rule_of_scope(task->graph.nodes.items[id].kind);
    return rule_of_change(task->graph.nodes.items[id].kind);
}

static json_t *new_cause(const char *rule, br_str input, br_str reason) {
    return json_pack("{s:s, s:o, s:o}", "rule", rule, "input", report_string(input), "reason", report_string(reason));
}

static json_t *cause_of(br_task *task, uint32_t record) {
    idx_decision decision = task->selection.verdicts[record].decision;
    if (task->mode != MODE_SELECT) return new_cause("task", br_buf_view(&task->reason), br_buf_view(&task->reason));
    if (decision == IDX_SKIP) return json_null();
    br_buf reason = {0}, input = {0};
    uint32_t origin = idx_explain(&reason, &task->graph, &task->selection, &task->world.program, record);
    if (origin != BR_NONE) idx_explain_change(&input, &task->graph, &task->selection, &task->world.program, origin);
    const char *rule = decision == IDX_RUN_CHANGED     ? rule_of_path(task, record)
                       : decision == IDX_RUN_AWAITING  ? rule_of_scope(IDX_INIT)
                       : decision == IDX_RUN_COMPANION ? "companion"
                                                       : "no claim";
    json_t *cause = new_cause(rule, br_buf_view(input.len ? &input : &reason), br_buf_view(&reason));
    br_buf_dispose(&reason);
    br_buf_dispose(&input);
    return cause;
}

static bool class_changed(judging *j, br_str member_or_class) {
    idx_program *program = &j->task->world.program;
    uint32_t cls = idx_class_find(program, br_str_before(member_or_class, '.'));
    if (cls == BR_NONE) return true;
    BR_EACH(ancestor, program->classes.items[cls].lineage) {
        answer *known = &j->by_class[*ancestor];
        if (*known == UNASKED) *known = survey_has_class(&j->versions, program, *ancestor) ? UNCHANGED : CHANGED;
        if (*known == CHANGED) return true;
    }
    return false;
}

/* A class is used if its code ran in the test or its set-up, or that code refers to its static fields. */
static bool uses_change(judging *j, uint32_t id) {
    const idx_node *node = &j->task->graph.nodes.items[id];
    if (j->by_node[id] != UNASKED) return j->by_node[id] == CHANGED;
    j->by_node[id] = UNCHANGED;
    bool changed = false, descends = false;
    switch (node->kind) {
    case IDX_RECORD:
    case IDX_START_UP:
    case IDX_SET_UP:
    case IDX_DISCOVERY:
    case IDX_SPRING_CONTEXT:
    case IDX_LIBRARY:
    case IDX_LINK: descends = true; break;
    case IDX_METHOD: descends = true; /* fall through */
    case IDX_INIT:
    case IDX_OWN_CLASS: changed = class_changed(j, node->name); break;
    default:
        changed =
            node->kind >= IDX_JAR && idx_is_input(node->kind) && j->task->selection.verdicts[id].change != IDX_HOLDS;
    }
    for (uint32_t i = 0; descends && !changed && i < node->needs.len; i++) {
        /* A call that a method merely holds uses nothing. */
        const idx_node *needed = &j->task->graph.nodes.items[node->needs.items[i]];
        if (needed->kind != IDX_LINK || !br_str_has(needed->name, "(")) changed = uses_change(j, node->needs.items[i]);
    }
    j->by_node[id] = changed ? CHANGED : UNCHANGED;
    return changed;
}

/* The outermost class and the task. */
static br_str class_key(br_arena *arena, const char *test_key) {
    return br_str_of(
        br_arena_printf(arena, "%.*s%s", (int)strcspn(test_key, "$#\t"), test_key, strchr(test_key, '\t')));
}

static void judge_task(br_task *task, void *context) {
    judging *j = context;
    task_select(task);
    j->task = task;
    j->by_class = br_alloc(task->world.program.classes.len, sizeof *j->by_class);
    j->by_node = br_alloc(task->selection.count, sizeof *j->by_node);
    for (uint32_t id = 0; id < task->selection.count; id++) {
        const idx_node *record = &task->graph.nodes.items[id];
        if (record->kind != IDX_RECORD) continue;
        const char *key = replay_test_key(&task->arena, record->id.ptr, task->name);
        if (!json_is_object(json_object_get(j->causes, key))) json_object_set_new(j->causes, key, cause_of(task, id));
        /* Such tools rerun a class that failed, but not one that holds an aborted test. */
        if (task->mode != MODE_SELECT || record->standing == IDX_TOMBSTONE || uses_change(j, id))
            br_map_add(&j->running_classes, class_key(&task->arena, key));
    }
    free(j->by_class);
    free(j->by_node);
}

int rules_judge(rules_verdicts *out, replay *r, const replay_commit *recorded, json_t *full, br_error *err) {
    *out = (rules_verdicts){json_object(), json_object()};
    judging j = {.causes = out->causes};
    br_arena arena = {0};
    int rc = survey_load_versions(&j.versions, r, recorded, err);
    if (rc == 0) survey_tasks(r, judge_task, &j);
    const char *key;
    json_t *test;
    json_object_foreach(full, key, test)
        if (!json_object_get(out->causes, key)) br_map_add(&j.running_classes, class_key(&arena, key));
    json_object_foreach(full, key, test)
        if (br_map_get(&j.running_classes, class_key(&arena, key)) != BR_NONE)
            json_object_set(out->class_level, key, test);
    br_map_dispose(&j.versions);
    br_map_dispose(&j.running_classes);
    br_arena_dispose(&arena);
    return rc;
}

void rules_tally(json_t *tally, const rules_verdicts *verdicts, json_t *ran, const json_t *full) {
    br_arena arena = {0};
    const char *key;
    json_t *test;
    json_object_foreach(ran, key, test) {
        const json_t *cause = json_object_get(verdicts->causes, key);
        const char *rule = !cause                ? "new test"
                           : json_is_null(cause) ? "cannot be left out"
                                                 : report_text(cause, "rule");
        json_t *one = json_pack("{s:O}", key, test);
        tally_cost(tally_part(tally_part(tally, "rules"), rule), one, full);
        if (json_is_object(cause)) {
            const char *name = br_arena_printf(&arena, "%s (%s)", report_text(cause, "input"), rule);
            json_t *input = tally_part(tally_part(tally, "inputs"), name);
            tally_cost(input, one, full);
            if (!json_object_get(input, "example"))
                json_object_set_new(
                    input, "example",
                    json_sprintf("%.*s %s", (int)strcspn(key, "\t"), key, report_text(cause, "reason")));
        }
        json_decref(one);
    }
    br_arena_dispose(&arena);
}

void rules_dispose(rules_verdicts *verdicts) {
    json_decref(verdicts->causes);
    json_decref(verdicts->class_level);
    *verdicts = (rules_verdicts){0};
}
