/*
 * The New writer rule. Changed code has not run yet, so no record says what it will write. We read that from the code,
 * as far as IDX_WRITER_EDGES calls into methods that have run before, and to any depth through those that have not.
 */
#include "classfile/annotations.h"
#include "index/journal.h"
#include "index/program/effects.h"
#include "index/program/library_calls.h"
#include "index/select/select.h"

typedef struct {
    idx_selection *selection;
    const idx_graph *graph;
    idx_program *program;
    uint8_t *budget_seen;         /* by method: one more than the most edges that it was visited with */
    uint8_t *has_run;             /* by method, once it is asked */
    uint32_t *writer_of;          /* by field: one more than the changed method that may write it */
    br_ids visited;               /* from the current root */
    br_ids reads, built, reached; /* static fields; the classes constructed, and those read from static fields */
    br_ids changed_fields;
    uint32_t root;
} search;

static void mark(search *s, uint32_t node, uint32_t writer) {
    if (node == BR_NONE || s->selection->verdicts[node].change != IDX_HOLDS) return;
    s->selection->verdicts[node].change = IDX_NEW_WRITER;
    s->selection->verdicts[node].writer = writer;
    BR_PUSH(s->selection->changes, node);
}

static bool ran_as_it_is(search *s, uint32_t method) {
    enum { UNASKED, RAN, DID_NOT };
    if (s->has_run[method] == UNASKED) {
        uint32_t node =
            idx_graph_find(s->graph, IDX_METHOD, idx_member_name(s->program, &s->program->methods.items[method]));
        idx_change change = node == BR_NONE ? IDX_APPEARED : s->selection->verdicts[node].change;
        s->has_run[method] = change == IDX_CHANGED || change == IDX_APPEARED ? DID_NOT : RAN;
    }
    return s->has_run[method] == RAN;
}

/* `old = Locale.getDefault(); ...; Locale.setDefault(old)` leaves nothing behind. */
static bool puts_back(const idx_effects *effects, const idx_store *store) {
    BR_EACH(use, effects->flow)
        if ((use->bit & store->feeds) && br_str_starts(use->reference.target.name, "getDefault")) return true;
    return false;
}

static void note_stores(search *s, const idx_effects *effects) {
    BR_EACH(store, effects->stores) {
        if (store->is_lazy) continue;
        if (store->state < s->program->fields.len) {
            BR_PUSH(s->changed_fields, store->state);
            continue;
        }
        br_str name = idx_state_name(s->program, store->state);
        if (!idx_is_defaults(name) || !puts_back(effects, store))
            mark(s, idx_graph_find(s->graph, IDX_STATE, name), s->root);
    }
}

typedef struct {
    uint32_t method;
    uint8_t budget;
} step;
typedef BR_VEC(step) steps;

static void follow(search *s, steps *pending, uint32_t method, uint8_t budget) {
    if (method == BR_NONE || s->budget_seen[method] > budget) return;
    if (ran_as_it_is(s, method) && budget-- == 0) return;
    if (s->budget_seen[method] <= budget) BR_PUSH(*pending, (step){method, budget});
}

static void follow_use(search *s, steps *pending, const cf_reference *reference, const idx_target *target,
                       uint8_t budget) {
    if (target->cls == BR_NONE || reference->kind == CF_USE_TYPE) return;
    const idx_class *cls = &s->program->classes.items[target->cls];
    BR_EACH(ancestor, cls->lineage) {
        uint32_t initialiser = idx_class_initialiser(s->program, *ancestor);
        if (initialiser != BR_NONE && !ran_as_it_is(s, initialiser)) follow(s, pending, initialiser, budget);
    }
    if (reference->kind == CF_GET_STATIC && target->member != BR_NONE) BR_PUSH(s->reads, target->member);
    uint32_t held = reference->kind == CF_GET_STATIC
                        ? idx_class_find(s->program, cf_type_class(reference->target.descriptor))
                        : BR_NONE;
    if (held != BR_NONE) br_ids_add_new(&s->reached, held);
    if (!cf_is_call(reference->kind)) return;
    follow(s, pending, target->member, budget);
    if (reference->kind == CF_CALL_VIRTUAL)
        BR_EACH(subtype, cls->subtypes)
            follow(s, pending, idx_member_declared(s->program, *subtype, target->signature), budget);
    if (!br_str_is(reference->target.name, "<init>")) return;
    br_ids_add_new(&s->built, target->cls);
    /* A new class's callbacks are called by code that we cannot read, such as a thread's. */
    BR_EACH(method, idx_methods_of(s->program, target->cls))
        if (idx_method_is_callback(s->program, target->cls, method) &&
            !ran_as_it_is(s, idx_method_number(s->program, method)))
            follow(s, pending, idx_method_number(s->program, method), budget);
}

static void mark_properties_named_in(search *s, uint32_t number) {
    const idx_member *method = &s->program->methods.items[number];
    cf_code code;
    if (!cf_code_parse(&code, method->member)) return;
    for (cf_instruction at = {0}; cf_instruction_next(&at, &code);) {
        br_str text = cf_pool_text(idx_file_of(s->program, method), cf_instruction_constant(&at), CF_STRING);
        if (text.len) mark(s, idx_graph_find(s->graph, IDX_PROPERTY, text), s->root);
    }
}

/*
 * A property's name is taken to be one of the string constants in the method that writes it. Says whether the name
 * comes from elsewhere, and so may be in any of the code that leads there.
 */
static bool note_property_write(search *s, uint32_t method, const cf_use *use) {
    if (!idx_call_sets_property(&use->reference)) return false;
    mark_properties_named_in(s, method);
    return use->reference.by_handle || !use->operand_count || use->operands[0].feeds;
}

/* Code that builds an object, and reads none of its kind from a static field, is taken to change only its own. */
static bool changes_own_object(const search *s, uint32_t field) {
    uint32_t owner = s->program->fields.items[field].cls;
    bool is_own = false;
    BR_EACH(cls, s->built) is_own |= idx_class_extends(s->program, *cls, owner);
    BR_EACH(cls, s->reached) is_own &= !idx_class_extends(s->program, *cls, owner);
    return is_own && !idx_state_is_static(s->program, field);
}

static void want_read_state(search *s) {
    BR_EACH(field, s->reads) {
        uint32_t state =
            s->writer_of[*field] ? BR_NONE : idx_graph_find(s->graph, IDX_STATE, idx_state_name(s->program, *field));
        if (state != BR_NONE) s->selection->verdicts[state].is_wanted = true;
    }
}

static void search_from(search *s, uint32_t root) {
    steps pending = {0};
    bool sets_any_property = false;
    s->root = root;
    s->reads.len = s->built.len = s->reached.len = s->changed_fields.len = s->visited.len = 0;
    BR_PUSH(pending, (step){root, IDX_WRITER_EDGES});
    while (pending.len) {
        step next = pending.items[--pending.len];
        if (s->budget_seen[next.method] > next.budget) continue;
        s->budget_seen[next.method] = next.budget + 1;
        BR_PUSH(s->visited, next.method);
        const idx_effects *effects = idx_method_stores(s->program, next.method);
        note_stores(s, effects);
        for (uint32_t i = 0; i < effects->flow.len; i++) {
            sets_any_property |= note_property_write(s, next.method, &effects->flow.items[i]);
            follow_use(s, &pending, &effects->flow.items[i].reference, &effects->targets[i], next.budget);
        }
    }
    BR_EACH(visited, s->visited)
        if (sets_any_property) mark_properties_named_in(s, *visited);
    BR_EACH(field, s->changed_fields)
        if (!s->writer_of[*field] && !changes_own_object(s, *field)) s->writer_of[*field] = root + 1;
    BR_EACH(visited, s->visited) s->budget_seen[*visited] = 0;
    want_read_state(s);
    free(pending.items);
}

static void search_unrun(search *s, uint32_t cls, bool (*is_wanted)(const idx_program *, const idx_member *)) {
    BR_EACH(ancestor, s->program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(s->program, *ancestor))
            if (is_wanted(s->program, method) && !ran_as_it_is(s, idx_method_number(s->program, method)))
                search_from(s, idx_method_number(s->program, method));
}

static bool starts_a_test(const idx_program *program, const idx_member *method) {
    const cf_class *file = idx_file_of(program, method);
    return method->member->name.ptr[0] == '<' || br_str_starts(method->member->name, "test") ||
           br_str_is_any(method->member->name, BR_ANY("setUp", "tearDown")) || idx_method_is_entry(program, method) ||
           ((method->member->access & CF_ACC_PUBLIC) &&
            cf_annotated_with(file, file->attributes, BR_ANY("org/testng/annotations/Test")));
}

static bool is_initialiser(const idx_program *program, const idx_member *method) {
    (void)program;
    return br_str_is(method->member->name, "<clinit>");
}

static bool may_override(const idx_program *program, const idx_member *method) {
    if (idx_method_is_callback(program, method->cls, method)) return true;
    BR_EACH(ancestor, program->classes.items[method->cls].lineage)
        if (*ancestor != method->cls && idx_member_declared(program, *ancestor, method->signature) != BR_NONE)
            return idx_method_is_virtual(method);
    return false;
}

static void search_inherited(search *s, uint32_t cls) {
    BR_EACH(ancestor, s->program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(s->program, *ancestor))
            if (*ancestor != cls && idx_method_is_virtual(method))
                search_from(s, idx_method_number(s->program, method));
}

/* Where a method is gone, its calls go to the one that it overrode. */
static void search_method(search *s, br_str name) {
    uint32_t cls = idx_class_find(s->program, br_str_before(name, '.'));
    if (cls == BR_NONE || !br_str_has(name, "(")) return;
    uint32_t method = idx_member_resolve(s->program, cls, idx_name_signature(name));
    if (method < s->program->methods.len) search_from(s, method);
}

static void search_change(search *s, const idx_node *node) {
    if (node->kind == IDX_METHOD) search_method(s, node->name);
    uint32_t cls = node->kind < IDX_SUITE_SET_UP ? idx_class_find(s->program, br_str_before(node->name, '.')) : BR_NONE;
    if (cls == BR_NONE) return;
    if (node->kind == IDX_INIT) search_unrun(s, cls, is_initialiser);
    if (node->kind == IDX_OVERRIDES) search_unrun(s, cls, may_override);
    if (node->kind == IDX_CLASS) search_inherited(s, cls);
}

static bool links_elsewhere(const search *s, const idx_node *method) {
    BR_EACH(id, method->needs)
        if (s->graph->nodes.items[*id].kind == IDX_LINK && s->selection->verdicts[*id].change == IDX_CHANGED)
            return true;
    return false;
}

/* A test that stopped short may now get further than its record does. */
static void search_unfinished(search *s, br_str id) {
    br_buf name = {0};
    idx_put_test_class(&name, br_str_split(&id, '#'));
    uint32_t cls = idx_class_find(s->program, br_buf_view(&name));
    br_buf_dispose(&name);
    if (cls == BR_NONE) return;
    BR_EACH(ancestor, s->program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(s->program, *ancestor))
            if (br_str_eq(method->member->name, id) ||
                (starts_a_test(s->program, method) && !(id.len && idx_method_is_test(s->program, method))))
                search_from(s, idx_method_number(s->program, method));
}

/* Code that is as it was, but may now take another way. */
static void search_affected(search *s) {
    for (uint32_t id = 0; id < s->graph->nodes.len; id++) {
        const idx_node *node = &s->graph->nodes.items[id];
        if (s->selection->verdicts[id].change != IDX_AFFECTED) continue;
        if (node->kind == IDX_METHOD && links_elsewhere(s, node)) search_method(s, node->name);
        if (node->kind == IDX_RECORD && node->standing != IDX_CLAIM) search_unfinished(s, node->id);
    }
}

static void search_candidate(search *s, uint32_t cls) {
    if (cls == BR_NONE) return;
    search_unrun(s, cls, starts_a_test);
    br_ids members = idx_class_members(s->program, cls);
    BR_EACH(member, members)
        if (idx_class_holds_tests(s->program, *member)) search_candidate(s, *member);
    free(members.items);
}

static void mark_fields(search *s) {
    for (uint32_t id = 0; id < s->graph->nodes.len; id++) {
        const idx_node *node = &s->graph->nodes.items[id];
        if (node->kind != IDX_STATE && node->kind != IDX_SETTERS) continue;
        /* An instance field's IDX_STATE is also held by tests that merely might share the object. */
        br_str name = br_str_before(node->name, ' ');
        if (node->kind == IDX_STATE && name.len != node->name.len) continue;
        uint32_t field = br_str_has(name, "(") ? BR_NONE : idx_member_find(s->program, name);
        if (field < s->program->fields.len && s->writer_of[field]) mark(s, id, s->writer_of[field] - 1);
    }
}

void idx_find_new_writers(idx_selection *selection, const idx_graph *graph, idx_world *world,
                          const idx_question *question) {
    uint32_t start_up = idx_graph_find(graph, IDX_START_UP, BR_S(""));
    if (start_up == BR_NONE || selection->verdicts[start_up].change != IDX_HOLDS) return; /* all tests run anyway */
    search s = {.selection = selection, .graph = graph, .program = &world->program, .root = BR_NONE};
    s.budget_seen = br_alloc(s.program->methods.len, sizeof *s.budget_seen);
    s.has_run = br_alloc(s.program->methods.len, sizeof *s.has_run);
    s.writer_of = br_alloc(s.program->fields.len, sizeof *s.writer_of);
    uint32_t change_count = selection->changes.len;
    BR_EACH(candidate, question->candidates)
        if (idx_selection_roster(selection, graph, *candidate) == BR_NONE)
            search_candidate(&s, idx_class_find(s.program, *candidate));
    for (uint32_t i = 0; i < change_count; i++) search_change(&s, &graph->nodes.items[selection->changes.items[i]]);
    BR_EACH(id, selection->awaited) {
        uint32_t cls =
            selection->verdicts[*id].is_reprinted ? idx_class_find(s.program, graph->nodes.items[*id].name) : BR_NONE;
        if (cls != BR_NONE && idx_class_initialiser(s.program, cls) != BR_NONE)
            search_from(&s, idx_class_initialiser(s.program, cls));
    }
    search_affected(&s);
    if (s.root != BR_NONE) mark_fields(&s);
    free(s.budget_seen);
    free(s.has_run);
    free(s.writer_of);
    free(s.visited.items);
    free(s.reads.items);
    free(s.built.items);
    free(s.reached.items);
    free(s.changed_fields.items);
}
