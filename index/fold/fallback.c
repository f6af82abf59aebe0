/*
 * The invocation fallback, for caches that we cannot see into, such as a proxy around a bean. A test ran a method but
 * not a callee that an earlier test ran, so it may have been given that callee's answer. It then holds the
 * callee and the callee's own callees; or all below it, if an annotation says that the answer is cached.
 */
#include "classfile/annotations.h"
#include "index/fold/sharing.h"

typedef struct {
    fold_sharing *s;
    bool is_wide;
    bool *has_run;        /* by method: whether it ran in an earlier batch */
    uint32_t *first_edge; /* by method: where its callees start in the next two */
    bool *was_taken;      /* whether both ends ran in one activity */
    uint32_t *nodes;      /* one more than the edge's IDX_NEAR node */
} fallback;

/* Only a call that can be overridden can be intercepted. */
static bool may_be_intercepted(const idx_program *program, const cf_reference *call, const idx_member *callee) {
    return call->kind == CF_CALL_VIRTUAL && !call->by_handle && idx_method_is_virtual(callee) &&
           !(idx_file_of(program, callee)->access & CF_ACC_ENUM);
}

static uint64_t sharers_of(const fold_sharing *s, uint32_t cls) {
    uint64_t mask = 0;
    BR_EACH(origin, s->classes[cls].builders) mask |= s->scopes.items[*origin].receivers;
    return mask;
}

static uint64_t served_for_real(const fold_sharing *s, const fold_method *caller, uint32_t use) {
    uint64_t mask = 0;
    BR_EACH(call, caller->callees)
        if (call->use == use) mask |= s->walker.ran[call->method];
    return mask;
}

static uint32_t near_node(fallback *b, uint32_t caller, uint32_t callee, uint32_t edge) {
    folding *f = b->s->f;
    if (b->nodes[edge]) return b->nodes[edge] - 1;
    f->text.len = 0;
    br_buf_str(&f->text, idx_member_name(f->program, &f->program->methods.items[caller]));
    br_buf_u1(&f->text, '\n');
    br_buf_str(&f->text, idx_member_name(f->program, &f->program->methods.items[callee]));
    uint32_t node = fold_node(f, IDX_NEAR, br_buf_view(&f->text));
    b->nodes[edge] = node + 1;
    return node;
}

static void visit_edges(fallback *b, const fold_hit *hit) {
    fold_sharing *s = b->s;
    idx_program *program = s->f->program;
    const fold_method *caller = &s->f->methods[hit->method];
    uint32_t edge = b->first_edge[hit->method];
    for (uint32_t i = 0; i < caller->callees.len; i++, edge++) {
        const fold_call *call = &caller->callees.items[i];
        uint64_t together = hit->mask & s->walker.ran[call->method];
        uint64_t ran = s->walker.ran[call->method];
        uint64_t later = b->has_run[call->method] ? UINT64_MAX : ran ? ~(ran ^ (ran - 1)) : 0;
        b->was_taken[edge] |= together != 0;
        uint64_t mask = hit->mask & ~together & later;
        if (!mask || call->use == BR_NONE) continue;
        const idx_member *callee = &program->methods.items[call->method];
        if (!b->is_wide) {
            if (!may_be_intercepted(
                    program, &program->methods.items[hit->method].effects->flow.items[call->use].reference, callee))
                continue;
            mask &= sharers_of(s, callee->cls) & ~s->classes[callee->cls].constructed;
            if (mask) mask &= ~served_for_real(s, caller, call->use);
        }
        if (mask) fold_hold(s, mask, near_node(b, hit->method, call->method, edge));
    }
}

static void match_cache(cf_token token, br_str name, void *context) {
    name = br_str_after_last(name, '/');
    if (token == CF_TOKEN_ANNOTATION && (br_str_has(name, "Cach") || br_str_has(name, "Memo"))) *(bool *)context = true;
}

static bool is_cached(const idx_program *program, const idx_member *method) {
    bool found = false;
    BR_EACH(ancestor, program->classes.items[method->cls].lineage) {
        const cf_class *file = &program->classes.items[*ancestor].file;
        uint32_t declared = idx_member_declared(program, *ancestor, method->signature);
        cf_annotations_visit(file, file->attributes, match_cache, &found);
        if (declared != BR_NONE)
            cf_annotations_visit(file, program->methods.items[declared].member->attributes, match_cache, &found);
    }
    return found;
}

static void link_near(fallback *b, uint32_t node, uint32_t callee) {
    folding *f = b->s->f;
    idx_graph_link(f->graph, node, fold_body_node(f, callee));
    uint32_t edge = b->first_edge[callee];
    BR_EACH(call, f->methods[callee].callees)
        if (b->was_taken[edge++]) idx_graph_link(f->graph, node, fold_body_node(f, call->method));
    if (!is_cached(f->program, &f->program->methods.items[callee])) return;
    BR_EACH(batch, b->s->batches) {
        fold_walker_load(&b->s->walker, batch);
        fold_ask(b->s, (fold_fill){fold_scope_for(b->s, node), callee, b->s->walker.ran[callee], {0}});
        fold_run_fills(b->s);
    }
}

void fold_invocation_fallback(fold_sharing *s) {
    folding *f = s->f;
    if (f->world->settings->fallback == IDX_FALLBACK_OFF) return;
    uint32_t methods = f->program->methods.len, edges = 0;
    fallback b = {.s = s,
                  .is_wide = f->world->settings->fallback == IDX_FALLBACK_WIDE,
                  .has_run = br_alloc(methods, sizeof(bool)),
                  .first_edge = br_alloc(methods, sizeof(uint32_t))};
    for (uint32_t method = 0; method < methods; method++) {
        b.first_edge[method] = edges;
        edges += f->methods[method].callees.len;
    }
    b.was_taken = br_alloc(edges, sizeof *b.was_taken);
    b.nodes = br_alloc(edges, sizeof *b.nodes);
    BR_EACH(batch, s->batches) {
        fold_sharing_load(s, batch);
        BR_EACH(hit, batch->hits) visit_edges(&b, hit);
        BR_EACH(hit, batch->hits) b.has_run[hit->method] = true;
    }
    for (uint32_t method = 0, edge = 0; method < methods; method++)
        BR_EACH(call, f->methods[method].callees)
            if (b.nodes[edge++]) link_near(&b, b.nodes[edge - 1] - 1, call->method);
    free(b.has_run);
    free(b.first_edge);
    free(b.was_taken);
    free(b.nodes);
}
