/* Which scopes build which classes, and which activities receive those scopes. */
#include "index/fold/sharing.h"
#include "index/program/library_calls.h"

uint32_t fold_scope_for(fold_sharing *s, uint32_t node) {
    uint32_t *slot = br_map_slot(&s->scope_of, BR_KEY(node));
    if (*slot == BR_NONE) {
        *slot = s->scopes.len;
        BR_PUSH(s->scopes, (fold_scope){.node = node, .origin = *slot, .activity = BR_NONE});
    }
    return *slot;
}

static uint32_t *field_slot(fold_sharing *s, idx_kind kind, uint32_t field, uint32_t origin, bool adds) {
    const uint32_t key[] = {kind, field, origin};
    return adds || br_map_get(&s->field_scopes, BR_KEY(key)) != BR_NONE ? br_map_slot(&s->field_scopes, BR_KEY(key))
                                                                        : NULL;
}

uint32_t fold_static_scope(fold_sharing *s, uint32_t state) {
    uint32_t *slot = field_slot(s, IDX_STATE, state, BR_NONE, true);
    if (*slot == BR_NONE) *slot = fold_scope_for(s, fold_node(s->f, IDX_STATE, idx_state_name(s->f->program, state)));
    return *slot;
}

uint32_t fold_field_scope(fold_sharing *s, idx_kind kind, uint32_t field, uint32_t origin, bool adds) {
    uint32_t *slot = field_slot(s, kind, field, origin, adds);
    if (!slot || *slot != BR_NONE) return slot ? *slot : BR_NONE;
    folding *f = s->f;
    const idx_node *builder = &f->graph->nodes.items[s->scopes.items[origin].node];
    br_str field_name = idx_state_name(f->program, field);
    f->text.len = 0;
    br_buf_printf(&f->text, "%.*s in %s %s", BR_FMT(field_name), idx_kind_name(builder->kind), builder->name.ptr);
    *slot = fold_scope_for(s, fold_node(f, kind, br_buf_view(&f->text)));
    s->scopes.items[*slot].origin = origin;
    return *slot;
}

static bool may_hold_objects(br_str type) {
    br_str class_name = cf_type_class(type);
    return class_name.len && !idx_type_is_value(class_name);
}

static void list_static_sources(fold_sharing *s, uint32_t method) {
    idx_program *program = s->f->program;
    const idx_effects *effects = idx_method_effects(program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_reference *reference = &effects->flow.items[i].reference;
        const idx_target *target = &effects->targets[i];
        if (target->state != BR_NONE) br_ids_add_new(&s->static_sources[method], fold_static_scope(s, target->state));
        if (reference->kind != CF_GET_STATIC || target->member == BR_NONE ||
            !may_hold_objects(reference->target.descriptor))
            continue;
        uint32_t initialiser = fold_class_node(s->f, IDX_INIT, program->fields.items[target->member].cls);
        br_ids_add_new(&s->static_sources[method], fold_scope_for(s, initialiser));
        br_ids_add_new(&s->static_sources[method], fold_static_scope(s, target->member));
    }
}

void fold_sharing_init(fold_sharing *s, folding *f) {
    const idx_program *program = f->program;
    *s = (fold_sharing){.f = f};
    s->classes = br_alloc(program->classes.len, sizeof *s->classes);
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
    }
}

void fold_sharing_dispose(fold_sharing *s) {
    BR_EACH(batch, s->batches) fold_batch_dispose(batch);
    BR_EACH(scope, s->scopes) {
        free(scope->members.items);
        free(scope->sources.items);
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
    br_map_dispose(&s->field_scopes);
    br_map_dispose(&s->filled);
    fold_walker_dispose(&s->walker);
}

void fold_survey_scopes(fold_sharing *s) {
    const idx_program *program = s->f->program;
    BR_EACH(scope, s->scopes) {
        if (scope->members.len == scope->members_seen) continue;
        br_ids_normalize(&scope->members);
        if (scope->members.len == scope->members_seen) continue;
        scope->members_seen = scope->members.len;
        BR_EACH(member, scope->members) {
            const idx_member *method = &program->methods.items[*member];
            if (br_str_is(method->member->name, "<init>"))
                s->grew |= br_ids_add_new(&s->classes[method->cls].builders, scope->origin);
            BR_EACH(source, s->static_sources[*member])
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

static bool has_instances(const idx_program *program, const idx_member *method) {
    return !(method->member->access & CF_ACC_STATIC) && !(idx_file_of(program, method)->access & CF_ACC_INTERFACE);
}

void fold_sharing_load(fold_sharing *s, fold_batch *batch) {
    const idx_program *program = s->f->program;
    BR_EACH(hit, s->walker.batch->hits) {
        fold_class *cls = &s->classes[program->methods.items[hit->method].cls];
        cls->constructed = cls->used = 0;
    }
    fold_walker_load(&s->walker, batch);
    BR_EACH(scope, s->scopes) scope->receivers = 0;
    br_ids pending = {0};
    for (uint32_t bit = 0; bit < batch->size; bit++) receive_surroundings(s, bit, &pending);
    BR_EACH(hit, batch->hits) {
        const idx_member *method = &program->methods.items[hit->method];
        BR_EACH(source, s->static_sources[hit->method]) receive(s, *source, hit->mask, &pending);
        if (br_str_is(method->member->name, "<init>"))
            s->classes[method->cls].constructed |= hit->mask;
        else if (has_instances(program, method))
            s->classes[method->cls].used |= hit->mask;
    }
    /* Whoever runs instance methods but no constructor got the object from somewhere, such as a library. */
    BR_EACH(hit, batch->hits) {
        const fold_class *cls = &s->classes[program->methods.items[hit->method].cls];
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
