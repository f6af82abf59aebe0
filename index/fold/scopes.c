/* Which scopes build which classes, and which activities receive those scopes. */
#include "index/fold/sharing.h"

/* A set-up or a discovery keeps things in its class's fields. Where we know of no such fields, it may keep anything. */
static idx_retention retention_of(const folding *f, uint32_t id) {
    const idx_node *node = &f->graph->nodes.items[id];
    if (node->kind == IDX_VALUE) {
        idx_retention in_field = {0};
        idx_retain_field(&in_field, f->program, &f->program->fields.items[idx_member_find(f->program, node->name)]);
        return in_field;
    }
    uint32_t activity = br_map_get(&f->activity_of, BR_KEY(id));
    br_str name =
        node->kind == IDX_SET_UP && activity != BR_NONE ? f->activities.items[activity].class_name : node->name;
    uint32_t cls = node->kind == IDX_SPRING_CONTEXT ? BR_NONE : idx_class_find(f->program, name);
    idx_retention kept = {.everything = cls == BR_NONE};
    if (cls == BR_NONE) return kept;
    if (node->kind != IDX_INIT) BR_PUSH(kept.classes, cls);
    idx_retain_fields(&kept, f->program, cls, node->kind != IDX_OBJECTS, node->kind != IDX_INIT);
    return kept;
}

static bool is_fixture(const folding *f, uint32_t id) {
    const idx_node *node = &f->graph->nodes.items[id];
    uint32_t cls = idx_class_find(f->program, br_str_before(node->name, '.'));
    if (node->kind == IDX_INIT || node->kind == IDX_STATE)
        return cls != BR_NONE && idx_class_is_test_code(f->program, cls);
    uint32_t activity = br_map_get(&f->activity_of, BR_KEY(id));
    return node->kind == IDX_DISCOVERY || (node->kind == IDX_SET_UP && f->activities.items[activity].class_name.len);
}

uint32_t fold_scope_for(fold_sharing *s, uint32_t node) {
    uint32_t *slot = br_map_slot(&s->scope_of, BR_KEY(node));
    if (*slot == BR_NONE) {
        *slot = s->scopes.len;
        BR_PUSH(s->scopes, (fold_scope){.node = node,
                                        .origin = *slot,
                                        .activity = BR_NONE,
                                        .is_fixture = is_fixture(s->f, node),
                                        .kept = retention_of(s->f, node)});
    }
    return *slot;
}

static uint32_t scope_for_field(fold_sharing *s, uint32_t node, uint32_t field) {
    uint32_t scope = fold_scope_for(s, node);
    if (field >= s->f->program->fields.len) return scope;
    idx_retention_dispose(&s->scopes.items[scope].kept);
    idx_retain_field(&s->scopes.items[scope].kept, s->f->program, &s->f->program->fields.items[field]);
    return scope;
}

/* The slot holds one more than the scope, or 0. */
static uint32_t *field_slot(fold_sharing *s, idx_kind kind, uint32_t field, uint32_t origin, bool adds) {
    fold_field_scopes *known = &s->field_scopes[field];
    BR_EACH(pair, *known)
        if (pair->origin == origin) return kind == IDX_STATE ? &pair->state : &pair->setters;
    if (!adds) return NULL;
    BR_PUSH(*known, (fold_field_scope_pair){.origin = origin});
    return field_slot(s, kind, field, origin, false);
}

uint32_t fold_giver_scope(fold_sharing *s, uint32_t field) {
    folding *f = s->f;
    uint32_t value = idx_graph_find(f->graph, IDX_VALUE, idx_state_name(f->program, field));
    return fold_scope_for(
        s, fold_has_run(f, value) ? value : fold_class_node(f, IDX_INIT, f->program->fields.items[field].cls));
}

uint32_t fold_static_scope(fold_sharing *s, uint32_t state) {
    idx_program *program = s->f->program;
    uint32_t *slot = field_slot(s, IDX_STATE, state, BR_NONE, true);
    if (*slot) return *slot - 1;
    uint32_t scope = scope_for_field(s, fold_node(s->f, IDX_STATE, idx_state_name(program, state)), state);
    /* The field's first value comes from its class's initialiser, so what that ran may have built its objects too. */
    if (state < program->fields.len && idx_retains_any(&s->scopes.items[scope].kept)) {
        uint32_t initialiser = fold_scope_for(s, fold_class_node(s->f, IDX_INIT, program->fields.items[state].cls));
        uint32_t giver = fold_giver_scope(s, state);
        BR_PUSH(s->scopes.items[scope].sources, initialiser);
        br_ids_add_new(&s->scopes.items[scope].sources, giver);
    }
    *slot = scope + 1;
    return scope;
}

uint32_t fold_field_scope(fold_sharing *s, idx_kind kind, uint32_t field, uint32_t origin, bool adds) {
    uint32_t *slot = field_slot(s, kind, field, origin, adds);
    if (!slot || *slot || !adds) return slot ? *slot - 1 : BR_NONE;
    folding *f = s->f;
    const idx_node *builder = &f->graph->nodes.items[s->scopes.items[origin].node];
    br_str field_name = idx_state_name(f->program, field);
    f->text.len = 0;
    br_buf_printf(&f->text, "%.*s in %s %s", BR_FMT(field_name), idx_kind_name(builder->kind), builder->name.ptr);
    uint32_t scope = scope_for_field(s, fold_node(f, kind, br_buf_view(&f->text)), field);
    s->scopes.items[scope].origin = origin;
    *slot = scope + 1;
    return scope;
}

static void list_static_sources(fold_sharing *s, uint32_t method) {
    const idx_effects *effects = idx_method_effects(s->f->program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_reference *reference = &effects->flow.items[i].reference;
        bool reads_object = reference->kind == CF_GET_STATIC && cf_type_class(reference->target.descriptor).len;
        uint32_t state = reads_object ? effects->targets[i].member : effects->targets[i].state;
        uint32_t scope = state == BR_NONE ? BR_NONE : fold_static_scope(s, state);
        if (scope != BR_NONE && idx_retains_any(&s->scopes.items[scope].kept))
            br_ids_add_new(&s->static_sources[method], scope);
    }
}

/* Picks out what each round needs of a batch. */
static void sift(fold_sharing *s, fold_batch *batch) {
    const idx_program *program = s->f->program;
    BR_EACH(hit, batch->hits) {
        const idx_member *method = &program->methods.items[hit->method];
        fold_class *cls = &s->classes[method->cls];
        if (method->effects->stores.len) BR_PUSH(batch->storing, *hit);
        if (s->static_sources[hit->method].len) BR_PUSH(batch->reading, *hit);
        if ((method->member->access & CF_ACC_STATIC) || (idx_file_of(program, method)->access & CF_ACC_INTERFACE) ||
            idx_method_is_finalizer(method))
            continue;
        if (!cls->constructed && !cls->used) BR_PUSH(batch->classes, (fold_class_use){.cls = method->cls});
        *(method->member->name.ptr[0] == '<' ? &cls->constructed : &cls->used) |= hit->mask;
    }
    BR_EACH(use, batch->classes) {
        fold_class *cls = &s->classes[use->cls];
        *use = (fold_class_use){use->cls, cls->constructed, cls->used};
        cls->constructed = cls->used = 0;
    }
}

void fold_sharing_init(fold_sharing *s, folding *f) {
    const idx_program *program = f->program;
    *s = (fold_sharing){.f = f};
    /* After this, no more foreign states turn up. */
    for (uint32_t method = 0; method < program->methods.len; method++)
        if (f->methods[method].ran) idx_method_stores(f->program, method);
    s->classes = br_alloc(program->classes.len, sizeof *s->classes);
    s->field_scopes = br_alloc(idx_state_count(program), sizeof *s->field_scopes);
    s->static_sources = br_alloc(program->methods.len, sizeof *s->static_sources);
    for (uint32_t method = 0; method < program->methods.len; method++) {
        if (!f->methods[method].ran) continue;
        list_static_sources(s, method);
        if (br_str_is(program->methods.items[method].member->name, "<init>"))
            BR_PUSH(s->classes[program->methods.items[method].cls].constructors, method);
    }
    BR_EACH(id, f->timeline) {
        const fold_activity *activity = &f->activities.items[*id];
        if (fold_node_of(f, activity)->kind == IDX_RECORD) continue;
        uint32_t scope = fold_scope_for(s, activity->node);
        s->scopes.items[scope].activity = *id;
        BR_EACH(probe, activity->probes)
            if (*probe < program->methods.len) BR_PUSH(s->scopes.items[scope].members, *probe);
    }
    fold_walker_init(&s->walker, f);
    uint32_t count = (f->timeline.len + FOLD_BATCH_SIZE - 1) / FOLD_BATCH_SIZE;
    s->batches.items = br_alloc(count, sizeof *s->batches.items);
    for (uint32_t start = 0; start < f->timeline.len; start += FOLD_BATCH_SIZE) {
        uint32_t left = f->timeline.len - start;
        fold_batch_init(&s->batches.items[s->batches.len++], &s->walker, f->timeline.items + start,
                        left < FOLD_BATCH_SIZE ? left : FOLD_BATCH_SIZE);
        sift(s, s->loaded = s->walker.batch);
    }
}

void fold_sharing_dispose(fold_sharing *s) {
    BR_EACH(batch, s->batches) fold_batch_dispose(batch);
    BR_EACH(scope, s->scopes) {
        free(scope->members.items);
        free(scope->sources.items);
        idx_retention_dispose(&scope->kept);
    }
    for (uint32_t cls = 0; cls < s->f->program->classes.len; cls++) {
        free(s->classes[cls].builders.items);
        free(s->classes[cls].constructors.items);
    }
    for (uint32_t method = 0; method < s->f->program->methods.len; method++) free(s->static_sources[method].items);
    void *lists[] = {s->batches.items, s->scopes.items, s->filled_masks.items,
                     s->fills.items,   s->classes,      s->static_sources};
    for (size_t i = 0; i < BR_COUNT(lists); i++) free(lists[i]);
    br_map_dispose(&s->scope_of);
    for (uint32_t state = 0; state < idx_state_count(s->f->program); state++) free(s->field_scopes[state].items);
    free(s->field_scopes);
    br_map_dispose(&s->filled);
    fold_walker_dispose(&s->walker);
}

static bool keeps_instance(const fold_sharing *s, const fold_scope *scope, uint32_t cls) {
    if (!scope->kept.everything) return br_ids_contain(&scope->kept.parts, cls);
    /* A test's instance is shared only by the tests of its own class. */
    return scope->is_fixture || !idx_class_is_test_code(s->f->program, cls);
}

void fold_survey_scopes(fold_sharing *s) {
    idx_program *program = s->f->program;
    BR_EACH(scope, s->scopes) {
        if (scope->members.len == scope->members_seen) continue;
        br_ids_normalize(&scope->members);
        if (scope->members.len == scope->members_seen || (scope->activity == BR_NONE && !scope->shares_objects))
            continue;
        scope->members_seen = scope->members.len;
        idx_retain_built(&scope->kept, program, &scope->members);
        if (!idx_retains_any(&scope->kept)) continue;
        BR_EACH(member, scope->members) {
            const idx_member *method = &program->methods.items[*member];
            if (br_str_is(method->member->name, "<init>") && keeps_instance(s, scope, method->cls))
                s->grew |= br_ids_add_new(&s->classes[method->cls].builders, scope->origin);
            BR_EACH(source, s->static_sources[*member])
                if (idx_retentions_meet(&scope->kept, &s->scopes.items[*source].kept, program))
                    s->grew |= br_ids_add_new(&s->scopes.items[scope->origin].sources, *source);
        }
    }
}

static void receive(fold_sharing *s, uint32_t scope, uint64_t mask, br_ids *pending) {
    if (scope == BR_NONE || !(mask & ~s->scopes.items[scope].receivers)) return;
    s->scopes.items[scope].receivers |= mask;
    if (s->scopes.items[scope].sources.len) BR_PUSH(*pending, scope);
}

static uint32_t scope_of_activity(const fold_sharing *s, uint32_t activity) {
    return br_map_get(&s->scope_of, BR_KEY(s->f->activities.items[activity].node));
}

static void receive_surroundings(fold_sharing *s, uint32_t bit, br_ids *pending) {
    const folding *f = s->f;
    for (uint32_t id = s->walker.batch->activities[bit]; id != BR_NONE; id = f->activities.items[id].parent) {
        if (id != s->walker.batch->activities[bit]) receive(s, scope_of_activity(s, id), (uint64_t)1 << bit, pending);
        BR_EACH(scope, f->activities.items[id].scopes)
            receive(s, scope_of_activity(s, *scope), (uint64_t)1 << bit, pending);
    }
}

void fold_sharing_load(fold_sharing *s, fold_batch *batch) {
    BR_EACH(use, s->loaded->classes) s->classes[use->cls].constructed = s->classes[use->cls].used = 0;
    s->loaded = batch;
    fold_walker_load(&s->walker, batch);
    BR_EACH(scope, s->scopes) scope->receivers = 0;
    br_ids pending = {0};
    for (uint32_t bit = 0; bit < batch->size; bit++) receive_surroundings(s, bit, &pending);
    BR_EACH(hit, batch->reading)
        BR_EACH(source, s->static_sources[hit->method]) receive(s, *source, hit->mask, &pending);
    /* Whoever assigns a static field afresh has no use for the object that was there. */
    BR_EACH(hit, batch->storing)
        BR_EACH(store, s->f->program->methods.items[hit->method].effects->stores)
            if (store->is_setter && idx_state_is_static(s->f->program, store->state)) {
                uint32_t scope = fold_static_scope(s, store->state);
                s->scopes.items[scope].receivers &= ~hit->mask;
            }
    BR_EACH(use, batch->classes) {
        fold_class *cls = &s->classes[use->cls];
        cls->constructed = use->constructed;
        cls->used = use->used;
        /* Whoever runs instance methods but no constructor got the object from somewhere, such as a library. */
        if (cls->objects) receive(s, cls->objects - 1, cls->used & ~cls->constructed, &pending);
    }
    for (uint32_t next = 0; next < pending.len; next++) {
        const fold_scope *scope = &s->scopes.items[pending.items[next]];
        BR_EACH(source, scope->sources) receive(s, *source, scope->receivers, &pending);
    }
    free(pending.items);
}

uint64_t fold_own_bit(const fold_sharing *s, uint32_t scope) {
    uint32_t activity = s->scopes.items[scope].activity;
    for (uint32_t bit = 0; activity != BR_NONE && bit < s->walker.batch->size; bit++)
        if (s->walker.batch->activities[bit] == activity) return (uint64_t)1 << bit;
    return 0;
}

void fold_hold(fold_sharing *s, uint64_t mask, uint32_t node) {
    FOLD_EACH_BIT(bit, mask) idx_graph_link(s->f->graph, fold_activity_of_bit(&s->walker, bit)->node, node);
}
