/* The fold found an awaited initialiser's statements pure as they were. This reads what is new in them. */
#include "index/program/effects.h"
#include "index/program/purity.h"
#include "index/select/select.h"

typedef struct {
    const idx_selection *selection;
    const idx_graph *graph;
    idx_program *program;
    idx_computation code;
    bool *is_listed; /* by method */
    bool is_new;     /* the statement itself, so nothing that it calls has been found pure for it */
} reading;

static bool holds(const reading *r, idx_kind kind, const idx_member *member) {
    uint32_t node = idx_graph_find(r->graph, kind, idx_member_name(r->program, member));
    idx_change change = node == BR_NONE ? IDX_APPEARED : r->selection->verdicts[node].change;
    return change == IDX_HOLDS || change == IDX_AFFECTED;
}

static void list(reading *r, uint32_t method) {
    if (method >= r->program->methods.len || r->is_listed[method]) return;
    r->is_listed[method] = true;
    BR_PUSH(r->code.methods, method);
}

static void follow(reading *r, uint32_t method, bool if_it_ran) {
    if (method != BR_NONE && (if_it_ran || !holds(r, IDX_METHOD, &r->program->methods.items[method]))) list(r, method);
}

static void follow_uses(reading *r, uint32_t method, const idx_slice *slice) {
    const idx_effects *effects = idx_method_effects(r->program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_use *use = &effects->flow.items[i];
        const idx_target *target = &effects->targets[i];
        if (target->cls == BR_NONE || !idx_slice_has(slice, use)) continue;
        const idx_class *cls = &r->program->classes.items[target->cls];
        BR_EACH(ancestor, cls->lineage)
            if (idx_class_initialiser(r->program, *ancestor) != r->code.initialiser)
                follow(r, idx_class_initialiser(r->program, *ancestor), false);
        if (cf_is_call(use->reference.kind)) follow(r, target->member, r->is_new);
        if (use->reference.kind == CF_CALL_VIRTUAL)
            BR_EACH(subtype, cls->subtypes)
                follow(r, idx_member_declared(r->program, *subtype, target->signature), r->is_new);
    }
}

static bool is_still_pure(reading *r, uint32_t field) {
    const idx_member *entry = &r->program->fields.items[field];
    uint32_t value = idx_graph_find(r->graph, IDX_VALUE, idx_member_name(r->program, entry));
    r->is_new = value == BR_NONE || !holds(r, IDX_LINK, entry);
    if (!r->is_new && r->selection->verdicts[value].change == IDX_HOLDS) return true;
    r->code.methods.len = 0;
    for (uint32_t i = 0; !r->is_new && i < r->graph->nodes.items[value].needs.len; i++) {
        const idx_node *ran = &r->graph->nodes.items[r->graph->nodes.items[value].needs.items[i]];
        uint32_t method = ran->kind == IDX_METHOD ? idx_member_find(r->program, ran->name) : BR_NONE;
        if (method != r->code.initialiser) list(r, method);
    }
    follow_uses(r, r->code.initialiser, r->code.statement);
    for (uint32_t next = 0; next < r->code.methods.len; next++) {
        uint32_t method = r->code.methods.items[next];
        if (r->is_new || !holds(r, IDX_METHOD, &r->program->methods.items[method])) follow_uses(r, method, NULL);
    }
    BR_EACH(method, r->code.methods) r->is_listed[*method] = false;
    return idx_is_pure(r->program, &r->code);
}

void idx_vet_awaited(idx_selection *selection, const idx_graph *graph, idx_program *program, uint32_t initialiser) {
    uint32_t id = idx_class_find(program, graph->nodes.items[initialiser].name);
    if (id == BR_NONE || selection->verdicts[initialiser].change != IDX_HOLDS) return;
    const idx_class *cls = &program->classes.items[id];
    reading r = {selection,
                 graph,
                 program,
                 {.initialiser = idx_class_initialiser(program, id)},
                 br_alloc(program->methods.len, sizeof(bool)),
                 false};
    bool is_pure = true;
    for (uint32_t field = cls->first_field; is_pure && field < cls->first_field + cls->file.field_count; field++) {
        r.code.statement = idx_statement_of(program, field);
        is_pure = !r.code.statement || !r.code.statement->may_throw || is_still_pure(&r, field);
    }
    if (!is_pure) {
        selection->verdicts[initialiser].change = IDX_CHANGED;
        BR_PUSH(selection->changes, initialiser);
    }
    free(r.code.methods.items);
    free(r.is_listed);
}
