#include "cli/br/audit.h"

#include "index/select/explain.h"

typedef struct {
    idx_graph old;
    uint32_t *seen_by; /* by old node: one more than the last record found to reach it */
    br_ids pending;
} audit;

static void reach_all(audit *a, uint32_t record) {
    if (a->seen_by[record] == record + 1) return;
    a->seen_by[record] = record + 1;
    BR_PUSH(a->pending, record);
    while (a->pending.len) {
        const idx_node *node = &a->old.nodes.items[a->pending.items[--a->pending.len]];
        BR_EACH(needed, node->needs) {
            if (a->seen_by[*needed] != record + 1) BR_PUSH(a->pending, *needed);
            a->seen_by[*needed] = record + 1;
        }
    }
}

static bool was_known(audit *a, uint32_t record, const idx_node *input) {
    uint32_t id = idx_graph_find(&a->old, input->kind, input->name);
    if (id == BR_NONE) return false;
    if (br_ids_contain(&a->old.nodes.items[record].needs, id)) return true;
    reach_all(a, record);
    return a->seen_by[id] == record + 1;
}

void audit_run(br_report *report, const idx_fold_result *result) {
    const br_task *task = report->task;
    audit a = {0};
    if (idx_graph_decode(&a.old, br_buf_view(&task->stored), NULL) < 0) return;
    json_object_set_new(report->json, "audited", json_true());
    a.seen_by = br_alloc(a.old.nodes.len, sizeof *a.seen_by);
    br_buf text = {0};
    BR_EACH(test, result->tests) {
        /* The fold only adds nodes, so an old record has the same number in both graphs. */
        if (test->record >= a.old.nodes.len || task->selection.verdicts[test->record].decision != IDX_SKIP ||
            task->selection.verdicts[test->record].is_elsewhere)
            continue;
        const idx_node *record = &task->graph.nodes.items[test->record];
        if (test->outcome == IDX_FAILED) report_note(report->json, "would_miss", record->id);
        BR_EACH(needed, record->needs) {
            const idx_node *input = &task->graph.nodes.items[*needed];
            bool is_observed = input->kind == IDX_METHOD || input->kind == IDX_LIBRARY ||
                               (input->kind >= IDX_JAR && input->kind <= IDX_OPAQUE);
            if (!is_observed || was_known(&a, test->record, input)) continue;
            text.len = 0;
            br_buf_printf(&text, "%s was not known to use ", record->id.ptr);
            idx_describe(&text, input);
            report_note(report->json, "unknown_inputs", br_buf_view(&text));
        }
    }
    br_buf_dispose(&text);
    free(a.seen_by);
    free(a.pending.items);
    idx_graph_dispose(&a.old);
}
