/*
 * The caller's thread opens containers and cuts them into batches, which wait in a ring for the workers. When the
 * ring is full it collects the oldest batch, so memory stays bounded and the output's order never depends on timing.
 */
#include "cli/brscan/scan.h"

#include <pthread.h>

enum {
    BATCH_CLASSES = 16,
    BATCH_BYTES = 256 << 10,
    BATCHES_PER_WORKER = 32,
    MOST_BYTES_AHEAD = 32 << 20,
    MOST_CONTAINERS_AHEAD = 64, /* each is an open file */
    WORKER_STACK = 1 << 20,
};

typedef struct {
    container *holder;
    uint32_t first, count;
    size_t weight;
    bool done;
    br_buf findings; /* one class's after another's; for a class that failed, the message */
    struct {
        size_t end;
        bool failed;
    } results[BATCH_CLASSES];
} batch;

typedef struct {
    report *out;
    const options *given;
    const scanner *work;
    size_t classes, bytes_ahead, containers_ahead;
    batch *ring;
    size_t ring_size;

    pthread_mutex_t lock; /* over what follows, and each batch's `done` */
    pthread_cond_t has_work, has_result;
    size_t queued, started, collected; /* counts of batches */
    size_t awaited;                    /* the batch that the caller's thread waits for */
    bool finished;
} pipeline;

static void blame(br_error *err, const container *holder, const class_source *source) {
    if (holder->archive)
        br_fail(err, BR_EFAIL, "%.250s: %.180s: %s", holder->name, source->name, err->message);
    else
        br_fail(err, BR_EFAIL, "%.400s: %s", source->name, err->message);
}

static int examine(const pipeline *line, batch *job, const class_source *source, br_buf *bytes, br_error *err) {
    if (bytes->failed) br_buf_dispose(bytes);
    bytes->len = 0;
    if (container_read(bytes, job->holder, source, err) < 0) return BR_EFAIL;
    cf_class cls;
    int rc = cf_class_parse(&cls, br_buf_view(bytes), err);
    if (rc == 0) rc = line->work->examine(&job->findings, &cls, line->given, err);
    if (rc < 0) blame(err, job->holder, source);
    cf_class_dispose(&cls);
    return rc;
}

static void run_batch(const pipeline *line, batch *job, br_buf *bytes) {
    for (uint32_t i = 0; i < job->count; i++) {
        size_t start = job->findings.len;
        br_error err;
        job->results[i].failed = examine(line, job, &job->holder->classes.items[job->first + i], bytes, &err) < 0;
        if (job->results[i].failed) {
            job->findings.len = start;
            br_buf_puts(&job->findings, err.message);
        }
        if (job->findings.failed) br_out_of_memory();
        job->results[i].end = job->findings.len;
    }
}

static batch *batch_numbered(const pipeline *line, size_t number) {
    return &line->ring[number % line->ring_size];
}

static void *run_worker(void *context) {
    pipeline *line = context;
    br_buf bytes = {0};
    pthread_mutex_lock(&line->lock);
    while (!line->finished) {
        if (line->started == line->queued) {
            pthread_cond_wait(&line->has_work, &line->lock);
            continue;
        }
        size_t number = line->started++;
        pthread_mutex_unlock(&line->lock);
        run_batch(line, batch_numbered(line, number), &bytes);
        pthread_mutex_lock(&line->lock);
        batch_numbered(line, number)->done = true;
        if (number == line->awaited) pthread_cond_signal(&line->has_result);
    }
    pthread_mutex_unlock(&line->lock);
    br_buf_dispose(&bytes);
    return NULL;
}

static void await(pipeline *line, size_t number) {
    pthread_mutex_lock(&line->lock);
    line->awaited = number;
    while (!batch_numbered(line, number)->done) pthread_cond_wait(&line->has_result, &line->lock);
    pthread_mutex_unlock(&line->lock);
}

static void collect_oldest(pipeline *line) {
    await(line, line->collected);
    batch *job = batch_numbered(line, line->collected++);
    for (size_t i = 0, start = 0; i < job->count; start = job->results[i++].end) {
        br_str findings = br_str_from(br_str_head(br_buf_view(&job->findings), job->results[i].end), start);
        if (job->results[i].failed) {
            report_error(line->out, "%.*s", BR_FMT(findings));
            continue;
        }
        line->work->collect(findings, job->holder, &job->holder->classes.items[job->first + i], line->work->context);
        line->classes++;
    }
    report_progress(line->out, line->classes, job->holder->name);
    line->bytes_ahead -= job->weight;
    line->containers_ahead -= job->first + job->count == job->holder->classes.len;
    container_release(job->holder);
    br_buf_dispose(&job->findings);
}

static void make_room(pipeline *line) {
    /* Sleeping until several batches are done saves a switch of threads for each. */
    if (line->queued - line->collected == line->ring_size) await(line, line->collected + line->ring_size / 4);
    while (line->queued - line->collected == line->ring_size || line->bytes_ahead > MOST_BYTES_AHEAD ||
           line->containers_ahead > MOST_CONTAINERS_AHEAD)
        collect_oldest(line);
}

static void enqueue(container *found, void *context) {
    pipeline *line = context;
    for (uint32_t next = 0; next < found->classes.len;) {
        batch job = {.holder = found, .first = next};
        for (; next < found->classes.len && job.count < BATCH_CLASSES && job.weight < BATCH_BYTES; job.count++)
            job.weight += found->classes.items[next++].size;
        if (next == found->classes.len) {
            job.weight += found->weight;
            line->containers_ahead++;
        }
        line->bytes_ahead += job.weight;
        container_hold(found);
        *batch_numbered(line, line->queued) = job;
        pthread_mutex_lock(&line->lock);
        line->queued++;
        pthread_cond_signal(&line->has_work);
        pthread_mutex_unlock(&line->lock);
        make_room(line);
    }
}

static size_t start_workers(pthread_t *workers, pipeline *line) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    size_t count = 0;
    while (count < line->given->jobs && pthread_create(&workers[count], &attributes, run_worker, line) == 0) count++;
    pthread_attr_destroy(&attributes);
    return count;
}

static void stop_workers(pthread_t *workers, size_t count, pipeline *line) {
    pthread_mutex_lock(&line->lock);
    line->finished = true;
    pthread_cond_broadcast(&line->has_work);
    pthread_mutex_unlock(&line->lock);
    while (count) pthread_join(workers[--count], NULL);
}

size_t scan(report *out, const options *given, input_list inputs, const scanner *work) {
    pipeline line = {.out = out,
                     .given = given,
                     .work = work,
                     .ring_size = (size_t)given->jobs * BATCHES_PER_WORKER,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .has_work = PTHREAD_COND_INITIALIZER,
                     .has_result = PTHREAD_COND_INITIALIZER};
    line.ring = br_alloc(line.ring_size, sizeof *line.ring);
    pthread_t *workers = br_alloc(given->jobs, sizeof *workers);
    size_t worker_count = start_workers(workers, &line);
    if (worker_count)
        containers_visit(&(container_walk){out, work->every_version ? 0 : given->release, enqueue, &line}, inputs);
    else
        report_error(out, "cannot start a thread");
    while (line.collected < line.queued) collect_oldest(&line);
    stop_workers(workers, worker_count, &line);
    free(workers);
    free(line.ring);
    return line.classes;
}
