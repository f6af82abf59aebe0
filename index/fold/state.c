/* The Shared state rule: what fills each piece of state, and who holds it. Filling may share more, so it repeats. */
#include "classfile/annotations.h"
#include "index/fold/sharing.h"
#include "index/program/library_calls.h"

enum { MOST_ROUNDS = 12 };

static fold_reach reach_of(const idx_store *store, bool is_certain) {
    uint64_t parameters = is_certain ? store->feeds & CF_PARAMETERS : 0;
    return (fold_reach){
        .parameters = parameters, .with_callers = is_certain && !store->is_lazy, .is_doubtful = !is_certain};
}

/* Calls `visit` for each scope that a store fills, with the activities that fill it and those that certainly do. */
typedef void (*store_visitor)(fold_sharing *s, uint32_t scope, const fold_hit *hit, const idx_store *store,
                              uint64_t certain);

static void visit_static_store(fold_sharing *s, const fold_hit *hit, const idx_store *store, store_visitor visit) {
    const idx_program *program = s->f->program;
    uint64_t mask = hit->mask;
    if (store->state < program->fields.len)
        mask &= ~fold_own_bit(
            s, fold_scope_for(s, fold_class_node(s->f, IDX_INIT, program->fields.items[store->state].cls)));
    visit(s, fold_static_scope(s, store->state), &(fold_hit){hit->method, mask}, store, mask);
}

/*
 * The activities that, if they use an instance of this class, certainly use one that `origin` built: they built none
 * themselves, and have none from a fixture of their own.
 */
static uint64_t sure_sharers(const fold_sharing *s, const fold_class *cls, uint32_t origin) {
    uint64_t mask = s->scopes.items[origin].receivers & ~cls->constructed;
    if (mask && !s->scopes.items[origin].is_fixture)
        BR_EACH(other, cls->builders)
            if (s->scopes.items[*other].is_fixture) mask &= ~s->scopes.items[*other].receivers;
    return mask;
}

static void visit_instance_store(fold_sharing *s, const fold_hit *hit, const idx_store *store, store_visitor visit) {
    const fold_class *cls = &s->classes[s->f->program->fields.items[store->state].cls];
    BR_EACH(origin, cls->builders) {
        uint64_t mask = hit->mask & s->scopes.items[*origin].receivers;
        uint64_t certain = mask ? sure_sharers(s, cls, *origin) : 0;
        if (store->is_setter) mask &= certain;
        if (mask) mask &= ~fold_own_bit(s, *origin);
        if (!mask) continue;
        uint32_t scope = fold_field_scope(s, store->is_setter ? IDX_SETTERS : IDX_STATE, store->state, *origin, true);
        visit(s, scope, &(fold_hit){hit->method, mask}, store, mask & certain);
    }
}

static void visit_stores(fold_sharing *s, store_visitor visit, bool with_statics) {
    BR_EACH(hit, s->walker.batch->storing)
        BR_EACH(store, s->f->program->methods.items[hit->method].effects->stores) {
            if (!idx_state_is_static(s->f->program, store->state))
                visit_instance_store(s, hit, store, visit);
            else if (with_statics)
                visit_static_store(s, hit, store, visit);
        }
}

static void ask_for_store(fold_sharing *s, uint32_t scope, const fold_hit *hit, const idx_store *store,
                          uint64_t certain) {
    fold_reach reach = reach_of(store, true);
    /* Many tests hold these, so only the code that sets them may count. */
    if (idx_is_defaults(s->f->graph->nodes.items[s->scopes.items[scope].node].name))
        reach = (fold_reach){.parameters = reach.parameters, .without_callees = true};
    fold_ask(s, (fold_fill){scope, hit->method, certain, reach});
    fold_ask(s, (fold_fill){scope, hit->method, hit->mask & ~certain, reach_of(store, false)});
}

static uint64_t bit_of(const fold_sharing *s, const uint32_t *places, uint32_t activity) {
    uint32_t offset = places[activity] - (uint32_t)(s->walker.batch->activities - s->f->timeline.items);
    return offset < s->walker.batch->size ? (uint64_t)1 << offset : 0;
}

static uint32_t thread_scope(fold_sharing *s, uint32_t method) {
    return fold_scope_for(
        s, fold_node(s->f, IDX_THREAD, idx_member_name(s->f->program, &s->f->program->methods.items[method])));
}

/* The writes that hooks saw, and all that a long-lived thread has done. */
static void ask_for_observed(fold_sharing *s, const uint32_t *places, const br_ids *lingering) {
    BR_EACH(write, s->f->writes) {
        uint64_t mask = bit_of(s, places, write->activity);
        if (!mask) continue;
        if (write->method != BR_NONE) {
            fold_ask(s, (fold_fill){fold_scope_for(s, write->state),
                                    write->method,
                                    mask,
                                    {.parameters = CF_PARAMETERS, .with_callers = true}});
            continue;
        }
        const fold_activity *writer = &s->f->activities.items[write->activity];
        BR_EACH(probe, writer->probes) fold_link_probe(s->f, write->state, *probe);
        BR_EACH(read, writer->reads) idx_graph_link(s->f->graph, write->state, read->node);
    }
    BR_EACH(method, *lingering)
        fold_ask(s, (fold_fill){thread_scope(s, *method), *method, s->walker.ran[*method], {0}});
}

/* A library may keep an object that a constructor builds, and the answers of its producing methods. */
static void list_callbacks(br_ids *out, folding *f, uint32_t method) {
    const idx_member *entry = &f->program->methods.items[method];
    if (!br_str_is(entry->member->name, "<init>")) return;
    BR_EACH(other, idx_methods_of(f->program, entry->cls))
        if ((idx_name_is_producer(other->member->name) && idx_method_is_callback(f->program, entry->cls, other)) ||
            cf_annotated_with(idx_file_of(f->program, other), other->member->attributes,
                              BR_ANY("org/springframework/context/annotation/Bean")))
            BR_PUSH(*out, idx_method_number(f->program, other));
}

typedef BR_VEC(fold_pair) pairs;

static void find_callbacks(pairs *out, fold_sharing *s) {
    out->len = 0;
    for (uint32_t scope = 0; scope < s->scopes.len; scope++)
        BR_EACH(member, s->scopes.items[scope].members)
            BR_EACH(callback, s->f->methods[*member].callbacks) BR_PUSH(*out, (fold_pair){scope, *callback});
}

/* Receivers are known by the project's objects that a scope keeps, and a ThreadLocal<Format> shows none. */
static bool has_unknown_receivers(const fold_sharing *s, const fold_scope *origin, uint32_t callback) {
    idx_kind kind = s->f->graph->nodes.items[origin->node].kind;
    const idx_member *method = &s->f->program->methods.items[callback];
    return (kind == IDX_INIT || kind == IDX_VALUE || kind == IDX_STATE) &&
           (!idx_retains_any(&origin->kept) || !idx_method_is_virtual(method) ||
            br_str_has(idx_file_of(s->f->program, method)->name, "$"));
}

static void ask_for_callbacks(fold_sharing *s, const pairs *callbacks) {
    BR_EACH(pair, *callbacks) {
        const fold_scope *origin = &s->scopes.items[s->scopes.items[pair->from].origin];
        uint64_t receivers = has_unknown_receivers(s, origin, pair->to) ? UINT64_MAX : origin->receivers;
        fold_ask(s, (fold_fill){pair->from, pair->to, s->walker.ran[pair->to] & receivers, {0}});
    }
}

static uint64_t inheritors(const fold_sharing *s, const fold_class *cls) {
    uint64_t mask = cls->used & ~cls->constructed;
    BR_EACH(origin, cls->builders)
        if (*origin + 1 != cls->objects) mask &= ~s->scopes.items[*origin].receivers;
    return cls->constructors.len ? mask : 0;
}

static void ask_for_objects(fold_sharing *s, bool finds_inheritors) {
    BR_EACH(use, s->walker.batch->classes) {
        uint32_t id = use->cls;
        fold_class *cls = &s->classes[id];
        if (!cls->objects && finds_inheritors && cls->used && inheritors(s, cls)) {
            cls->objects = fold_scope_for(s, fold_class_node(s->f, IDX_OBJECTS, id)) + 1;
            s->grew = true;
        }
        if (cls->objects)
            BR_EACH(method, cls->constructors)
                fold_ask(s, (fold_fill){cls->objects - 1, *method, s->walker.ran[*method], {0}});
    }
}

static void fill_scopes(fold_sharing *s) {
    folding *f = s->f;
    uint32_t *places = br_alloc(f->activities.len, sizeof *places);
    for (uint32_t place = 0; place < f->timeline.len; place++) places[f->timeline.items[place]] = place;
    br_ids lingering = {0};
    BR_EACH(pair, f->lingering) BR_PUSH(lingering, pair->to);
    br_ids_normalize(&lingering);
    for (uint32_t method = 0; method < f->program->methods.len; method++)
        if (f->methods[method].ran) list_callbacks(&f->methods[method].callbacks, f, method);
    pairs kept = {0};
    fold_survey_scopes(s);
    for (unsigned round = 0; round < 2 || (s->grew && round < MOST_ROUNDS); round++) {
        s->grew = false;
        find_callbacks(&kept, s);
        BR_EACH(batch, s->batches) {
            fold_sharing_load(s, batch);
            if (round == 0) ask_for_observed(s, places, &lingering);
            visit_stores(s, ask_for_store, round == 0);
            ask_for_callbacks(s, &kept);
            ask_for_objects(s, round > 0);
            fold_run_fills(s);
        }
        fold_survey_scopes(s);
    }

    free(kept.items);
    free(lingering.items);
    free(places);
}

static void note_writers(fold_sharing *s, uint32_t scope, const fold_hit *hit, const idx_store *store,
                         uint64_t certain) {
    (void)hit;
    FOLD_EACH_BIT(bit, store->is_lazy ? 0 : certain)
        br_ids_add_new(&fold_activity_of_bit(&s->walker, bit)->sets_up, s->scopes.items[scope].node);
}

/* Who in the loaded batch refers to each field or foreign state. */
typedef struct {
    uint64_t readers, users, setters;
} field_use;

static void hold_instance_field(fold_sharing *s, uint32_t field, const field_use *use, bool is_written) {
    const idx_member *entry = &s->f->program->fields.items[field];
    const fold_class *cls = &s->classes[entry->cls];
    bool can_change = !(entry->member->access & CF_ACC_FINAL) || idx_field_holds_container(entry);
    BR_EACH(origin, cls->builders) {
        uint64_t receivers = s->scopes.items[*origin].receivers;
        uint64_t certain = use->readers & sure_sharers(s, cls, *origin) & ~use->setters;
        const uint32_t scopes[] = {fold_field_scope(s, IDX_STATE, field, *origin, false),
                                   fold_field_scope(s, IDX_SETTERS, field, *origin, certain && can_change)};
        for (size_t i = 0; i < BR_COUNT(scopes); i++) {
            if (scopes[i] == BR_NONE) continue;
            uint32_t node = s->scopes.items[scopes[i]].node;
            fold_hold(s, i == 0 ? use->users & receivers : certain, node);
            FOLD_EACH_BIT(bit, is_written ? certain : 0) BR_PUSH(fold_activity_of_bit(&s->walker, bit)->uses, node);
        }
    }
}

static void tally_fields(fold_sharing *s, field_use *uses, br_ids *used) {
    BR_EACH(hit, s->walker.batch->hits) {
        const idx_effects *effects = idx_method_stores(s->f->program, hit->method);
        for (uint32_t i = 0; i < effects->flow.len; i++) {
            cf_reference_kind kind = effects->flow.items[i].reference.kind;
            uint32_t state = cf_is_call(kind) ? effects->targets[i].state : effects->targets[i].member;
            if (state == BR_NONE) continue;
            if (!uses[state].users) BR_PUSH(*used, state);
            uses[state].users |= hit->mask;
            if (kind != CF_PUT_FIELD && kind != CF_PUT_STATIC) uses[state].readers |= hit->mask;
        }
        BR_EACH(store, effects->stores) {
            /* A store through a getter changes a field that this method does not name. */
            if (!uses[store->state].users) BR_PUSH(*used, store->state);
            uses[store->state].users |= hit->mask;
            if (store->is_setter) uses[store->state].setters |= hit->mask;
        }
    }
}

static void hold_state(fold_sharing *s) {
    const idx_program *program = s->f->program;
    field_use *uses = br_alloc(idx_state_count(program), sizeof *uses);
    bool *is_written = br_alloc(idx_state_count(program), sizeof *is_written);
    for (uint32_t method = 0; method < program->methods.len; method++)
        if (s->f->methods[method].ran)
            BR_EACH(store, program->methods.items[method].effects->stores) is_written[store->state] |= !store->is_lazy;
    br_ids used = {0};
    BR_EACH(batch, s->batches) {
        fold_sharing_load(s, batch);
        visit_stores(s, note_writers, true);
        tally_fields(s, uses, &used);
        BR_EACH(state, used) {
            if (!idx_state_is_static(program, *state)) {
                hold_instance_field(s, *state, &uses[*state], is_written[*state]);
            } else if (is_written[*state]) {
                uint32_t scope = fold_static_scope(s, *state);
                FOLD_EACH_BIT(bit, uses[*state].readers)
                    BR_PUSH(fold_activity_of_bit(&s->walker, bit)->uses, s->scopes.items[scope].node);
            }
            uses[*state] = (field_use){0};
        }
        used.len = 0;
        /* What start-up uses and did not build is a class's parameters, which count for that class's discovery. */
        uint64_t start_up = fold_own_bit(s, fold_scope_for(s, s->f->activities.items[FOLD_START_UP].node));
        BR_EACH(use, batch->classes) {
            const fold_class *cls = &s->classes[use->cls];
            if (cls->objects) fold_hold(s, inheritors(s, cls) & ~start_up, s->scopes.items[cls->objects - 1].node);
        }
    }
    free(used.items);
    free(uses);
    free(is_written);
}

void fold_state(folding *f) {
    fold_sharing s;
    fold_sharing_init(&s, f);
    fill_scopes(&s);
    hold_state(&s);
    fold_invocation_fallback(&s);
    BR_EACH(pair, f->lingering) {
        uint32_t scope = thread_scope(&s, pair->to);
        idx_graph_link(f->graph, f->activities.items[pair->from].node, s.scopes.items[scope].node);
    }
    BR_EACH(scope, s.scopes)
        BR_EACH(member, scope->members) fold_link_probe(f, scope->node, *member);
    fold_sharing_dispose(&s);
}
