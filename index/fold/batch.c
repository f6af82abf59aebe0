#include "index/fold/batch.h"

void fold_walker_init(fold_walker *walker, folding *f) {
    *walker = (fold_walker){.f = f};
    walker->ran = br_alloc(f->program->methods.len, sizeof *walker->ran);
    walker->reached = br_alloc(f->program->methods.len, sizeof *walker->reached);
}

void fold_walker_dispose(fold_walker *walker) {
    free(walker->ran);
    free(walker->reached);
    free(walker->reach.items);
    free(walker->pending.items);
}

static void unload(fold_walker *walker) {
    if (walker->batch)
        BR_EACH(hit, walker->batch->hits) walker->ran[hit->method] = 0;
}

void fold_batch_init(fold_batch *batch, fold_walker *walker, const uint32_t *activities, uint32_t size) {
    unload(walker);
    *batch = (fold_batch){.activities = activities, .size = size};
    walker->batch = batch;
    for (uint32_t bit = 0; bit < size; bit++)
        BR_EACH(probe, fold_activity_of_bit(walker, bit)->probes) {
            if (*probe >= walker->f->program->methods.len) continue;
            if (!walker->ran[*probe]) BR_PUSH(batch->hits, (fold_hit){*probe, 0});
            walker->ran[*probe] |= (uint64_t)1 << bit;
        }
    BR_EACH(hit, batch->hits) hit->mask = walker->ran[hit->method];
}

void fold_batch_dispose(fold_batch *batch) {
    free(batch->hits.items);
    free(batch->storing.items);
    free(batch->reading.items);
    free(batch->classes.items);
    free(batch->orphans.items);
}

void fold_walker_load(fold_walker *walker, fold_batch *batch) {
    unload(walker);
    walker->batch = batch;
    if (batch)
        BR_EACH(hit, batch->hits) walker->ran[hit->method] = hit->mask;
}

static void find_orphans(const fold_walker *walker) {
    fold_batch *batch = walker->batch;
    BR_EACH(hit, batch->hits) {
        const fold_method *method = &walker->f->methods[hit->method];
        uint64_t mask = method->is_entry ? 0 : hit->mask;
        BR_EACH(call, method->callers)
            if (call->method != hit->method) mask &= ~walker->ran[call->method];
        if (mask) BR_PUSH(batch->orphans, (fold_hit){hit->method, mask});
    }
    batch->has_orphans = true;
}

static void reach(fold_walker *walker, uint32_t method, uint64_t mask) {
    mask &= walker->ran[method] & ~walker->reached[method];
    if (!mask) return;
    if (!walker->reached[method]) BR_PUSH(walker->reach, method);
    walker->reached[method] |= mask;
    BR_PUSH(walker->pending, method);
}

void fold_walk(fold_walker *walker, uint32_t method, uint64_t mask) {
    reach(walker, method, mask);
    /* First in, first out: masks then merge before they move on. */
    for (uint32_t next = 0; next < walker->pending.len; next++) {
        uint32_t caller = walker->pending.items[next];
        uint64_t reached = walker->reached[caller];
        BR_EACH(call, walker->f->methods[caller].callees) reach(walker, call->method, reached);
        if (walker->ignores_orphans || !walker->f->methods[caller].may_reflect || !(reached & ~walker->reflected))
            continue;
        if (!walker->batch->has_orphans) find_orphans(walker);
        walker->reflected |= reached;
        BR_EACH(orphan, walker->batch->orphans) reach(walker, orphan->method, orphan->mask & reached);
    }
    walker->pending.len = 0;
}

void fold_walker_forget(fold_walker *walker) {
    BR_EACH(method, walker->reach) walker->reached[*method] = 0;
    walker->reach.len = 0;
    walker->reflected = 0;
}
