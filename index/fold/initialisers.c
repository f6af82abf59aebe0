/* Deals out what ran in a static initialiser to its statements, where those did nothing but work out a value. */
#include "index/fold/batch.h"
#include "index/program/purity.h"

enum { DEEPEST_NESTING = 8 };

typedef struct {
    fold_walker walker;
    uint32_t source, cls, method; /* the initialiser's activity, class and code */
    br_ids dealt;                 /* the methods that went to statements */
    br_ids covered;               /* the classes whose initialisers those need by themselves */
    br_ids timeline;
} dealer;

static fold_activity *source_of(const dealer *d) {
    return &d->walker.f->activities.items[d->source];
}

static uint32_t initialised_by(const folding *f, const fold_read *read) {
    const idx_node *node = &f->graph->nodes.items[read->node];
    return node->kind == IDX_INIT && read->reader == BR_NONE ? idx_class_find(f->program, node->name) : BR_NONE;
}

static bool is_pure_initialiser(const folding *f, uint32_t node, unsigned depth) {
    uint32_t activity = br_map_get(&f->activity_of, BR_KEY(node));
    if (activity == BR_NONE || depth == DEEPEST_NESTING ||
        !idx_is_pure(f->program, &(idx_computation){f->activities.items[activity].probes, BR_NONE, NULL}))
        return false;
    BR_EACH(read, f->activities.items[activity].reads)
        if (initialised_by(f, read) != BR_NONE && !is_pure_initialiser(f, read->node, depth + 1)) return false;
    return true;
}

static void cover(br_ids *classes, const idx_program *program, uint32_t cls) {
    BR_EACH(ancestor, program->classes.items[cls].lineage) BR_PUSH(*classes, *ancestor);
}

static void cover_static_reads(br_ids *classes, idx_program *program, uint32_t method, const idx_slice *slice) {
    const idx_effects *effects = idx_method_effects(program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        const cf_use *use = &effects->flow.items[i];
        if (use->reference.kind == CF_GET_STATIC && effects->targets[i].member != BR_NONE && idx_slice_has(slice, use))
            cover(classes, program, program->fields.items[effects->targets[i].member].cls);
    }
}

static void walk_slice(dealer *d, const idx_slice *slice) {
    const folding *f = d->walker.f;
    const cf_flow *flow = &idx_method_effects(f->program, d->method)->flow;
    BR_EACH(call, f->methods[d->method].callees)
        if (call->use == BR_NONE || idx_slice_has(slice, &flow->items[call->use]))
            fold_walk(&d->walker, call->method, 1);
}

/* For a statement that has just been walked. `classes` gets those that it may have initialised. */
static bool is_pure_statement(br_ids *classes, dealer *d, const idx_slice *statement) {
    folding *f = d->walker.f;
    if (!idx_is_pure(f->program, &(idx_computation){d->walker.reach, d->method, statement})) return false;
    cover_static_reads(classes, f->program, d->method, statement);
    BR_EACH(method, d->walker.reach) {
        cover(classes, f->program, f->program->methods.items[*method].cls);
        cover_static_reads(classes, f->program, *method, NULL);
    }
    br_ids_normalize(classes);
    BR_EACH(read, source_of(d)->reads)
        if (br_ids_contain(classes, initialised_by(f, read)) && !is_pure_initialiser(f, read->node, 0)) return false;
    return true;
}

static void add_value_activity(dealer *d, uint32_t node) {
    folding *f = d->walker.f;
    uint32_t id = fold_activity_for(f, node);
    fold_activity *value = &f->activities.items[id];
    value->started = true;
    value->owner = source_of(d)->owner;
    value->journal = source_of(d)->journal;
    BR_PUSH(value->probes, d->method);
    BR_EACH(method, d->walker.reach) {
        BR_PUSH(value->probes, *method);
        BR_PUSH(d->dealt, *method);
    }
    br_ids_normalize(&value->probes);
    BR_PUSH(d->timeline, id);
}

static void deal_statement(dealer *d, uint32_t field, const idx_slice *statement) {
    folding *f = d->walker.f;
    br_ids classes = {0};
    walk_slice(d, statement);
    uint32_t value = fold_value_node(f, field), initialiser = source_of(d)->node;
    uint32_t declaration = fold_node(f, IDX_LINK, idx_state_name(f->program, field));
    idx_graph_link(f->graph, value, declaration);
    fold_link_slice(f, value, d->method, statement);
    if (is_pure_statement(&classes, d, statement)) {
        add_value_activity(d, value);
        idx_graph_link(f->graph, initialiser, value);
        BR_EACH(cls, classes) BR_PUSH(d->covered, *cls);
    } else {
        idx_graph_link(f->graph, initialiser, declaration);
        fold_link_slice(f, initialiser, d->method, statement);
    }
    fold_walker_forget(&d->walker);
    free(classes.items);
}

static bool is_dealt_probe(const dealer *d, uint32_t probe) {
    uint32_t methods = d->walker.f->program->methods.len;
    if (probe >= methods) return br_ids_contain(&d->covered, probe - methods);
    return probe != d->method && br_ids_contain(&d->dealt, probe) && !d->walker.reached[probe];
}

/* The JDK calls these unseen. */
static void walk_callbacks(dealer *d, bool for_pure_code) {
    const idx_program *program = d->walker.f->program;
    BR_EACH(hit, d->walker.batch->hits) {
        const idx_member *method = &program->methods.items[hit->method];
        if (idx_method_is_callback(program, method->cls, method) &&
            !(for_pure_code && br_str_is(method->member->name, "close")))
            fold_walk(&d->walker, hit->method, 1);
    }
}

static void keep_the_rest(dealer *d) {
    folding *f = d->walker.f;
    const idx_class *owner = &f->program->classes.items[d->cls];
    fold_activity *source = source_of(d);
    br_ids_normalize(&d->dealt);
    br_ids_normalize(&d->covered);
    walk_slice(d, idx_core_of(f->program, d->cls));
    walk_callbacks(d, true);
    for (uint32_t field = owner->first_field; field < owner->first_field + owner->file.field_count; field++) {
        const idx_slice *statement = idx_statement_of(f->program, field);
        if (statement && statement->may_throw && !fold_has_run(f, fold_value_node(f, field))) walk_slice(d, statement);
    }
    BR_EACH(hit, d->walker.batch->hits)
        if (hit->method != d->method && !br_ids_contain(&d->dealt, hit->method)) fold_walk(&d->walker, hit->method, 1);
    uint32_t kept = 0;
    BR_EACH(probe, source->probes)
        if (!is_dealt_probe(d, *probe)) source->probes.items[kept++] = *probe;
    source->probes.len = kept;
    kept = 0;
    BR_EACH(read, source->reads)
        if (!br_ids_contain(&d->covered, initialised_by(f, read))) source->reads.items[kept++] = *read;
    source->reads.len = kept;
    fold_walker_forget(&d->walker);
}

/* What other threads ran meanwhile goes to the test around it. */
static void shed_bystanders(dealer *d) {
    folding *f = d->walker.f;
    fold_walk(&d->walker, d->method, 1);
    walk_callbacks(d, false);
    fold_activity *source = source_of(d), *owner = &f->activities.items[source->owner];
    uint32_t kept = 0;
    BR_EACH(probe, source->probes)
        if (*probe >= f->program->methods.len || d->walker.reached[*probe])
            source->probes.items[kept++] = *probe;
        else if (owner != source)
            BR_PUSH(owner->probes, *probe);
    source->probes.len = kept;
    br_ids_normalize(&owner->probes);
    fold_walker_forget(&d->walker);
}

static void deal_statements(dealer *d) {
    idx_program *program = d->walker.f->program;
    const idx_class *owner = &program->classes.items[d->cls];
    d->dealt.len = d->covered.len = 0;
    for (uint32_t field = owner->first_field; field < owner->first_field + owner->file.field_count; field++) {
        const idx_slice *statement = idx_statement_of(program, field);
        if (statement && statement->may_throw) deal_statement(d, field, statement);
    }
    if (d->dealt.len || d->covered.len) keep_the_rest(d);
}

static void with_source_loaded(dealer *d, void (*work)(dealer *d)) {
    fold_batch batch;
    fold_batch_init(&batch, &d->walker, &d->source, 1);
    work(d);
    fold_walker_load(&d->walker, NULL);
    fold_batch_dispose(&batch);
}

static bool turn_to(dealer *d, uint32_t activity) {
    const folding *f = d->walker.f;
    const idx_node *node = fold_node_of(f, &f->activities.items[activity]);
    if (node->kind != IDX_INIT) return false;
    d->source = activity;
    d->cls = idx_class_find(f->program, node->name);
    d->method = idx_class_initialiser(f->program, d->cls);
    return true;
}

void fold_initialisers(folding *f) {
    dealer d = {0};
    fold_walker_init(&d.walker, f);
    BR_EACH(id, f->timeline)
        if (f->activities.items[*id].had_company && turn_to(&d, *id)) with_source_loaded(&d, shed_bystanders);
    /* An outer initialiser comes first, so it judges a nested one while that is still whole. */
    BR_EACH(id, f->timeline) {
        BR_PUSH(d.timeline, *id);
        if (turn_to(&d, *id)) with_source_loaded(&d, deal_statements);
    }
    free(f->timeline.items);
    f->timeline = d.timeline;
    free(d.dealt.items);
    free(d.covered.items);
    fold_walker_dispose(&d.walker);
}
