/* What joins a scope when a method fills it: all that ran below the method, and all that fed the stored value. */
#include "index/fold/sharing.h"

enum { MOST_CALLERS_UP = 6 };

void fold_ask(fold_sharing *s, fold_fill fill) {
    if (!fill.mask) return;
    const uint32_t key[] = {fill.scope, fill.method, (uint32_t)(s->walker.batch - s->batches.items),
                            (uint32_t)fill.reach.parameters << 2 | (uint32_t)fill.reach.is_doubtful << 1 |
                                fill.reach.with_callers};
    uint32_t *place = br_map_slot(&s->filled, BR_KEY(key));
    if (*place == BR_NONE) {
        *place = s->filled_masks.len;
        BR_PUSH(s->filled_masks, 0);
    }
    fill.mask &= ~s->filled_masks.items[*place];
    s->filled_masks.items[*place] |= fill.mask;
    if (fill.mask) BR_PUSH(s->fills, fill);
}

typedef struct {
    fold_sharing *s;
    const fold_fill *fill;
    br_map climbed; /* by method and parameters: a place in `masks` */
    BR_VEC(uint64_t) masks;
} climb;

/* A StringBuilder that is handed back to a pool is a buffer: what was written into it does not matter. */
static uint64_t without_buffers(const idx_member *method, uint64_t parameters) {
    br_str rest = method->member->descriptor;
    size_t number = !(method->member->access & CF_ACC_STATIC);
    for (br_str type; (type = cf_descriptor_next(&rest)).len; number++)
        if (br_str_is(type, "Ljava/lang/StringBuilder;")) parameters &= ~cf_parameter_bit(number);
    /* `this` is where the value is kept, not where it comes from. */
    return method->member->access & CF_ACC_STATIC ? parameters : parameters & ~cf_parameter_bit(0);
}

static void join_origins(climb *c, uint32_t caller, uint64_t origins, uint64_t mask) {
    folding *f = c->s->f;
    const idx_effects *effects = idx_method_flow(f->program, caller);
    uint32_t scope = c->s->scopes.items[c->fill->scope].node;
    BR_EACH(call, f->methods[caller].callees)
        if (call->use != BR_NONE && (effects->flow.items[call->use].bit & origins) && !c->fill->reach.without_callees)
            fold_walk(&c->s->walker, call->method, mask);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_use *use = &effects->flow.items[i];
        if (!(use->bit & origins) || c->fill->reach.without_callees) continue;
        if (use->reference.kind == CF_GET_STATIC || effects->targets[i].library != BR_NONE)
            idx_graph_link(f->graph, scope, fold_use_node(f, effects, i));
    }
    FOLD_EACH_BIT(bit, origins ? mask : 0)
        BR_EACH(read, fold_activity_of_bit(&c->s->walker, bit)->reads)
            if (read->reader == caller) idx_graph_link(f->graph, scope, read->node);
}

static uint64_t not_yet_climbed(climb *c, uint32_t method, uint64_t parameters, unsigned height, uint64_t mask) {
    const uint32_t key[] = {method, (uint32_t)parameters, height};
    uint32_t *place = br_map_slot(&c->climbed, BR_KEY(key));
    if (*place == BR_NONE) {
        *place = c->masks.len;
        BR_PUSH(c->masks, 0);
    }
    mask &= ~c->masks.items[*place];
    c->masks.items[*place] |= mask;
    return mask;
}

/* Two static objects of one class share its storing methods, but a call on one of them does not fill the other. */
static bool fills_another_object(const climb *c, const idx_effects *caller, const cf_use *call) {
    fold_sharing *s = c->s;
    uint32_t origin = s->scopes.items[c->fill->scope].origin;
    if (origin == c->fill->scope || call->reference.kind != CF_CALL_VIRTUAL || !call->operand_count) return false;
    for (uint32_t i = 0; i < caller->flow.len; i++) {
        const cf_use *use = &caller->flow.items[i];
        if (use->bit != call->operands[0].is || use->reference.kind != CF_GET_STATIC ||
            caller->targets[i].member == BR_NONE)
            continue;
        const idx_member *field = &s->f->program->fields.items[caller->targets[i].member];
        uint32_t holder = fold_giver_scope(s, caller->targets[i].member);
        return (field->member->access & CF_ACC_FINAL) && holder != origin &&
               br_ids_contain(&s->scopes.items[holder].kept.parts, s->f->program->methods.items[c->fill->method].cls);
    }
    return false;
}

static void climb_from(climb *c, uint32_t method, uint64_t parameters, unsigned height, uint64_t mask) {
    folding *f = c->s->f;
    bool decides = c->fill->reach.with_callers && height < IDX_WRITER_EDGES;
    if (parameters) parameters = without_buffers(&f->program->methods.items[method], parameters);
    if ((!parameters && !decides) || height == MOST_CALLERS_UP) return;
    mask = not_yet_climbed(c, method, parameters, height, mask);
    BR_EACH(call, f->methods[method].callers) {
        uint64_t both = mask & c->s->walker.ran[call->method];
        if (!both || (call->use == BR_NONE && !decides)) continue;
        const idx_effects *caller = idx_method_flow(f->program, call->method);
        const cf_flow *flow = &caller->flow;
        const cf_use *use = call->use == BR_NONE ? NULL : &flow->items[call->use];
        if (use && height == 0 && fills_another_object(c, caller, use)) continue;
        idx_graph_link(f->graph, c->s->scopes.items[c->fill->scope].node, fold_body_node(f, call->method));
        uint64_t origins = decides && height == 0 ? flow->tested : 0, passed = 0;
        for (uint32_t k = 0; use && k < use->operand_count; k++) {
            if (!(parameters & cf_parameter_bit(k))) continue;
            origins |= use->operands[k].feeds;
            passed |= c->fill->reach.with_callers ? use->operands[k].feeds : use->operands[k].is;
        }
        /* A library supplies a lambda's arguments, out of anything that its creator handed over. */
        if (use && use->reference.by_handle && parameters) origins = UINT64_MAX;
        join_origins(c, call->method, origins, both);
        climb_from(c, call->method, passed & CF_PARAMETERS, height + 1, both);
    }
}

static void run_fill(fold_sharing *s, const fold_fill *fill) {
    fold_scope *scope = &s->scopes.items[fill->scope];
    /* A setter's object is replaced by each test that sets it, and a doubt must not breed more doubts. */
    scope->shares_objects |= !fill->reach.is_doubtful && s->f->graph->nodes.items[scope->node].kind != IDX_SETTERS;
    s->walker.ignores_orphans = fill->reach.is_doubtful;
    if (fill->reach.without_callees)
        idx_graph_link(s->f->graph, s->scopes.items[fill->scope].node, fold_body_node(s->f, fill->method));
    else
        fold_walk(&s->walker, fill->method, fill->mask);
    climb c = {.s = s, .fill = fill};
    climb_from(&c, fill->method, fill->reach.parameters, 0, fill->mask);
    br_map_dispose(&c.climbed);
    free(c.masks.items);
}

static void join_reach(fold_sharing *s, uint32_t id) {
    fold_walker *walker = &s->walker;
    fold_scope *scope = &s->scopes.items[id];
    uint64_t activities = 0;
    BR_EACH(method, walker->reach) {
        BR_PUSH(scope->members, *method);
        activities |= walker->reached[*method];
    }
    FOLD_EACH_BIT(bit, activities)
        BR_EACH(read, fold_activity_of_bit(walker, bit)->reads)
            if (read->reader != BR_NONE && (walker->reached[read->reader] >> bit & 1))
                idx_graph_link(s->f->graph, scope->node, read->node);
    fold_walker_forget(walker);
}

/* Doubtful fills come last, since a method that one has reached is not walked again. */
static int by_scope(const void *left, const void *right) {
    const fold_fill *a = left, *b = right;
    return a->scope == b->scope ? a->reach.is_doubtful - b->reach.is_doubtful
                                : (a->scope > b->scope) - (a->scope < b->scope);
}

void fold_run_fills(fold_sharing *s) {
    if (s->fills.len) qsort(s->fills.items, s->fills.len, sizeof *s->fills.items, by_scope);
    BR_EACH(fill, s->fills) {
        run_fill(s, fill);
        if (fill + 1 == s->fills.items + s->fills.len || fill[1].scope != fill->scope) join_reach(s, fill->scope);
    }
    s->fills.len = 0;
}
