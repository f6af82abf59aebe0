/*
 * Frameworks run some of a test class's code before any test starts: parameter factories, TestNG's constructors, a
 * spec's body. What a class's own methods reach there counts for that class; the rest counts for all.
 */
#include "classfile/annotations.h"
#include "classfile/frameworks.h"
#include "index/fold/batch.h"

typedef struct {
    fold_walker walker;
    uint32_t source;  /* the activity that is being split */
    bool *is_claimed; /* by method */
    br_ids timeline;
} splitter;

static bool is_annotated(const idx_program *program, const idx_member *method, const char *annotation) {
    return cf_annotated_with(idx_file_of(program, method), method->member->attributes, BR_ANY(annotation));
}

static bool has_factory(const idx_program *program, uint32_t cls) {
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            if (is_annotated(program, method, "org/testng/annotations/Factory")) return true;
    return false;
}

/* Gives the activity for what the walker has reached, or BR_NONE if that is nothing. */
static uint32_t claim_reach(splitter *s, br_str name) {
    fold_walker *walker = &s->walker;
    folding *f = walker->f;
    uint32_t id = walker->reach.len ? fold_activity_for(f, fold_node(f, IDX_DISCOVERY, name)) : BR_NONE;
    if (id != BR_NONE) {
        fold_activity *discovery = &f->activities.items[id];
        if (!discovery->started) BR_PUSH(s->timeline, id);
        discovery->started = true;
        BR_EACH(method, walker->reach) {
            BR_PUSH(discovery->probes, *method);
            s->is_claimed[*method] = true;
        }
        BR_EACH(read, f->activities.items[s->source].reads)
            if (read->reader != BR_NONE && walker->reached[read->reader]) BR_PUSH(discovery->reads, *read);
    }
    fold_walker_forget(walker);
    return id;
}

/* TestNG's engine calls each data provider in a dry run, and again for the tests that it feeds. Says if it fed any. */
static bool split_off_provider(splitter *s, uint32_t cls, const idx_member *method) {
    folding *f = s->walker.f;
    if (s->source != FOLD_START_UP || !is_annotated(f->program, method, "org/testng/annotations/DataProvider") ||
        has_factory(f->program, cls))
        return false;
    uint32_t provider = idx_method_number(f->program, method), discovery = BR_NONE;
    for (uint32_t id = 0, count = f->activities.len; id < count; id++) {
        const fold_activity *test = &f->activities.items[id];
        if (fold_node_of(f, test)->kind != IDX_RECORD || !br_ids_contain(&test->probes, provider)) continue;
        if (discovery == BR_NONE) {
            fold_walk(&s->walker, provider, 1);
            discovery = claim_reach(s, idx_member_name(f->program, method));
        }
        if (discovery == BR_NONE) break;
        br_ids_add_new(&f->activities.items[id].scopes, discovery);
    }
    return discovery != BR_NONE;
}

/* Gives the activity for what `cls` ran in the source, or BR_NONE if it ran nothing. */
static uint32_t split_off(splitter *s, uint32_t cls) {
    const idx_program *program = s->walker.f->program;
    br_ids roots = {0};
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor)) {
            /* Inside a suite, a class's other methods may be the suite's own set-up. */
            bool is_root =
                s->source == FOLD_START_UP || (*ancestor == cls && br_str_is(method->member->name, "<init>"));
            if (is_root && !split_off_provider(s, cls, method)) BR_PUSH(roots, idx_method_number(program, method));
        }
    BR_EACH(root, roots) fold_walk(&s->walker, *root, 1);
    free(roots.items);
    return claim_reach(s, program->classes.items[cls].name);
}

/* The probes of the jars that claimed methods refer to. Those methods need them, and so take them along. */
static br_ids list_claimed_jars(const splitter *s) {
    idx_program *program = s->walker.f->program;
    br_ids jars = {0};
    BR_EACH(hit, s->walker.batch->hits) {
        const idx_effects *effects = s->is_claimed[hit->method] ? idx_method_effects(program, hit->method) : NULL;
        for (uint32_t i = 0; effects && i < effects->flow.len; i++)
            if (effects->targets[i].library != BR_NONE &&
                !cf_is_framework_class(effects->flow.items[i].reference.target.owner))
                BR_PUSH(jars, idx_first_root_probe(idx_program_probes(program)) + effects->targets[i].library);
    }
    br_ids_normalize(&jars);
    return jars;
}

static void keep_the_rest(splitter *s) {
    fold_walker *walker = &s->walker;
    BR_EACH(hit, walker->batch->hits)
        if (!s->is_claimed[hit->method]) fold_walk(walker, hit->method, 1);
    fold_activity *source = &walker->f->activities.items[s->source];
    uint32_t kept = 0;
    br_ids jars = list_claimed_jars(s);
    BR_EACH(probe, source->probes)
        if (*probe < walker->f->program->methods.len ? walker->reached[*probe] : !br_ids_contain(&jars, *probe))
            source->probes.items[kept++] = *probe;
    free(jars.items);
    source->probes.len = kept;
    kept = 0;
    BR_EACH(read, source->reads)
        if (read->reader == BR_NONE || !s->is_claimed[read->reader] || walker->reached[read->reader])
            source->reads.items[kept++] = *read;
    source->reads.len = kept;
    fold_walker_forget(walker);
    BR_EACH(hit, walker->batch->hits) s->is_claimed[hit->method] = false;
}

static void split(splitter *s, fold_batch *batch) {
    folding *f = s->walker.f;
    br_map discoveries = {0}; /* by class: one more than its activity, or 0 */
    for (uint32_t id = 0, count = f->activities.len; id < count; id++) {
        uint32_t cls = batch->hits.len ? idx_class_find(f->program, f->activities.items[id].class_name) : BR_NONE;
        if (cls == BR_NONE) continue;
        uint32_t *slot = br_map_slot(&discoveries, BR_KEY(cls));
        if (*slot == BR_NONE) *slot = split_off(s, cls) + 1;
        if (*slot) br_ids_add_new(&f->activities.items[id].scopes, *slot - 1);
    }
    keep_the_rest(s);
    br_map_dispose(&discoveries);
}

/* Start-up, an engine or a TestNG suite: it lies around many classes, and in none. */
static bool is_outermost(const folding *f, uint32_t id) {
    if (id != FOLD_START_UP && fold_node_of(f, &f->activities.items[id])->kind != IDX_SET_UP) return false;
    for (; id != BR_NONE; id = f->activities.items[id].parent)
        if (f->activities.items[id].class_name.len) return false;
    return true;
}

void fold_discoveries(folding *f) {
    splitter s = {.is_claimed = br_alloc(f->program->methods.len, sizeof(bool))};
    fold_walker_init(&s.walker, f);
    s.walker.ignores_orphans = true; /* reflection here is the framework's */
    BR_EACH(id, f->timeline) {
        if (!is_outermost(f, *id)) continue;
        fold_batch batch;
        s.source = *id;
        fold_batch_init(&batch, &s.walker, id, 1);
        split(&s, &batch);
        fold_walker_load(&s.walker, NULL);
        fold_batch_dispose(&batch);
    }
    BR_EACH(id, f->timeline) BR_PUSH(s.timeline, *id);
    free(f->timeline.items);
    f->timeline = s.timeline;
    free(s.is_claimed);
    fold_walker_dispose(&s.walker);
}
