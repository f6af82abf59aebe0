/*
 * Frameworks run some of a test class's code before any test starts: parameter factories, TestNG's constructors, a
 * spec's body. What a class's own methods reach there counts for that class; the rest of start-up counts for all.
 */
#include "index/fold/batch.h"

/* Gives the activity for what `cls` ran during start-up, or BR_NONE if it ran nothing. */
static uint32_t split_off(fold_walker *walker, uint32_t cls, bool *is_claimed) {
    folding *f = walker->f;
    /* Reflection here is the framework's, so orphans belong to no class. */
    walker->reflected = 1;
    BR_EACH(ancestor, f->program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(f->program, *ancestor))
            fold_walk(walker, idx_method_number(f->program, method), 1);
    uint32_t id = BR_NONE;
    if (walker->reach.len) {
        id = fold_activity_for(f, fold_class_node(f, IDX_DISCOVERY, cls));
        fold_activity *discovery = &f->activities.items[id];
        discovery->started = true;
        BR_EACH(method, walker->reach) {
            BR_PUSH(discovery->probes, *method);
            is_claimed[*method] = true;
        }
        BR_EACH(read, f->activities.items[FOLD_START_UP].reads)
            if (read->reader != BR_NONE && walker->reached[read->reader]) BR_PUSH(discovery->reads, *read);
    }
    fold_walker_forget(walker);
    return id;
}

static void keep_the_rest(fold_walker *walker, const bool *is_claimed) {
    folding *f = walker->f;
    walker->reflected = 1;
    BR_EACH(hit, walker->batch->hits)
        if (!is_claimed[hit->method]) fold_walk(walker, hit->method, 1);
    fold_activity *start_up = &f->activities.items[FOLD_START_UP];
    uint32_t kept = 0;
    BR_EACH(probe, start_up->probes)
        if (*probe >= f->program->methods.len || walker->reached[*probe]) start_up->probes.items[kept++] = *probe;
    start_up->probes.len = kept;
    kept = 0;
    BR_EACH(read, start_up->reads)
        if (read->reader == BR_NONE || !is_claimed[read->reader] || walker->reached[read->reader])
            start_up->reads.items[kept++] = *read;
    start_up->reads.len = kept;
}

void fold_discoveries(folding *f) {
    static const uint32_t START_UP_ALONE[] = {FOLD_START_UP};
    fold_walker walker;
    fold_batch batch;
    fold_walker_init(&walker, f);
    fold_batch_init(&batch, &walker, START_UP_ALONE, 1);
    bool *is_claimed = br_alloc(f->program->methods.len, sizeof *is_claimed);
    br_map discoveries = {0}; /* by class: one more than its activity, or 0 */
    br_ids timeline = {0};
    for (uint32_t id = 0, count = batch.hits.len ? f->activities.len : 0; id < count; id++) {
        uint32_t cls = idx_class_find(f->program, f->activities.items[id].class_name);
        if (cls == BR_NONE) continue;
        uint32_t *slot = br_map_slot(&discoveries, BR_KEY(cls));
        if (*slot == BR_NONE && (*slot = split_off(&walker, cls, is_claimed) + 1)) BR_PUSH(timeline, *slot - 1);
        if (*slot) BR_PUSH(f->activities.items[id].scopes, *slot - 1);
    }
    keep_the_rest(&walker, is_claimed);
    BR_EACH(id, f->timeline) BR_PUSH(timeline, *id);
    free(f->timeline.items);
    f->timeline = timeline;
    br_map_dispose(&discoveries);
    free(is_claimed);
    fold_batch_dispose(&batch);
    fold_walker_dispose(&walker);
}
