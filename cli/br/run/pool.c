#include "cli/br/run/pool.h"

#include "common/host.h"
#include "common/message.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    CHUNK = 64 << 10,
    TEST_SECONDS = 600,
    EXIT_SECONDS = 30,
    START_SECONDS = 120,
    MOST_OUTPUT_MIB = 256,
    MICROS = 1000000
};

typedef enum { VACANT, STARTING, RUNNING, WAITING, EXITING } slot_state;

typedef struct {
    slot_state state;
    run_fork fork;
    fork_events events;
    run_job *job;   /* what it is to run, or ran last */
    uint32_t order; /* the job's next or running one; past the end once the job is done */
    bool has_run_tests;
    uint64_t last_heard;
} slot;

typedef struct {
    run_pool *pool;
    run_jobs *jobs;
    uint32_t next_job;
    BR_VEC(slot) slots;
    bool stops;
    int rc;
    br_error *err;
} server;

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static volatile sig_atomic_t interruption;

static void note_interruption(int number) {
    if (number != SIGPIPE) interruption = number;
}

static bool has_work(const slot *s) {
    return s->job && s->order < s->job->orders.len;
}

static bool take_job(server *v, slot *s) {
    if (!has_work(s) && v->next_job < v->jobs->len) {
        s->job = &v->jobs->items[v->next_job++];
        s->order = 0;
        s->job->is_complete = true;
    }
    return has_work(s);
}

static void tell(slot *s, const char *order, slot_state state) {
    br_buf message = {0};
    br_message_add(&message, "order", br_str_of(order));
    if (state == RUNNING) br_buf_str(&message, br_buf_view(&s->job->orders.items[s->order]));
    br_message_send(s->fork.orders, &message); /* if it is dead, we hear of that next */
    br_buf_dispose(&message);
    s->state = state;
    s->last_heard = br_now_micros();
}

static void on_ready(server *v, slot *s) {
    s->order += s->state == RUNNING;
    /* Nobody needs what it has written so far. */
    if (s->state == RUNNING && ftruncate(s->fork.output, 0) == 0) s->events.output_end = 0;
    bool is_spent =
        v->pool->isolation == JVM_PER_ORDER ? s->has_run_tests : v->pool->isolation == JVM_PER_JOB && !has_work(s);
    if (is_spent)
        tell(s, "exit", EXITING);
    else if (take_job(v, s))
        tell(s, "run", RUNNING);
    else
        tell(s, "wait", WAITING);
}

static void deliver(server *v, slot *s, run_result *result) {
    if (result->outcome == IDX_FAILED)
        result->output = fork_read_output(&v->pool->arena, &s->fork, result->output_from, result->output_to);
    s->has_run_tests = true;
    BR_PUSH(s->job->results, *result);
    if (v->pool->on_result) v->pool->on_result(result, v->pool->context);
    v->stops |= v->pool->fails_fast && result->outcome == IDX_FAILED;
}

static void vacate(slot *s) {
    fork_dispose(&s->fork);
    events_dispose(&s->events);
    s->state = VACANT;
    s->has_run_tests = false;
}

static void deliver_death(server *v, slot *s, run_result *result, const char *how) {
    if (!result->type.len) {
        result->type = BR_S("blastradius.ForkEnded");
        result->message = br_str_of(how);
        result->trace = br_str_of(how);
    }
    result->micros = br_now_micros() - s->last_heard;
    result->output_to = fork_output_size(&s->fork);
    deliver(v, s, result);
}

/* With nothing running, the order itself is to blame. */
static void blame_order(server *v, slot *s, const char *how) {
    br_buf start = {0};
    br_str order = br_buf_view(&s->job->orders.items[has_work(s) ? s->order : s->order - 1]);
    br_str first = br_message_get(order, "select");
    br_message_add(&start, br_str_starts(first, "[") ? "address" : "class", first);
    BR_PUSH(s->events.open, start);
    run_result result;
    if (events_blame(&s->events, &result, &v->pool->arena)) deliver_death(v, s, &result, how);
}

static void blame(server *v, slot *s, const char *how) {
    br_buf *order = &s->job->orders.items[s->order];
    bool gets_further = s->events.open.len;
    if (!gets_further) blame_order(v, s, how);
    for (run_result result;;) {
        size_t known = s->events.done.len;
        if (!events_blame(&s->events, &result, &v->pool->arena)) break;
        /* A framework may insist on running what it was told to leave out. */
        gets_further &= result.class_name.len &&
                        !memmem(order->data, order->len, s->events.done.data + known, s->events.done.len - known);
        deliver_death(v, s, &result, how);
    }
    if (v->pool->resumes && gets_further) {
        br_buf_str(order, br_buf_view(&s->events.done));
    } else {
        s->job->is_complete = false;
        s->order = v->pool->resumes ? s->order + 1 : s->job->orders.len;
    }
}

/* `how` is NULL if it ended by itself. */
static void bury(server *v, slot *s, const char *how) {
    br_arena *arena = &v->pool->arena;
    int status = fork_end(&s->fork);
    bool has_failed = !how && status != 0;
    if (!how)
        how = WIFSIGNALED(status) ? br_arena_printf(arena, "the JVM was ended by signal %d", WTERMSIG(status))
                                  : br_arena_printf(arena, "the JVM exited with status %d", WEXITSTATUS(status));
    if (s->state == STARTING) {
        br_str output = fork_read_output(arena, &s->fork, 0, fork_output_size(&s->fork));
        v->rc =
            br_fail(v->err, BR_EFAIL, "a test JVM did not start: %s: %.*s", how, BR_FMT(br_str_before(output, '\n')));
        v->stops = true;
    } else if (s->state == RUNNING) {
        blame(v, s, how);
    } else if (has_failed) {
        blame_order(v, s, br_arena_printf(arena, "after its tests, %s", how));
    }
    vacate(s);
}

/* False at the end of its events. */
static bool listen_to(server *v, slot *s) {
    br_buf *unread = &s->events.unread;
    if (!br_buf_reserve(unread, CHUNK)) br_out_of_memory();
    ssize_t got = read(s->fork.events, unread->data + unread->len, CHUNK);
    if (got <= 0) return got < 0 && errno == EINTR;
    unread->len += (size_t)got;
    s->last_heard = br_now_micros();
    run_result result;
    for (fork_event event; !v->stops && (event = events_next(&s->events, &result, &v->pool->arena)) != EVENT_NONE;) {
        if (event == EVENT_RESULT) deliver(v, s, &result);
        if (event == EVENT_READY && (s->state == STARTING || s->state == RUNNING)) on_ready(v, s);
    }
    return true;
}

static void look_after(server *v, slot *s, bool has_spoken, bool has_exited) {
    br_arena *arena = &v->pool->arena;
    uint32_t for_a_test = v->pool->timeout_seconds ? v->pool->timeout_seconds : TEST_SECONDS;
    uint32_t patience = s->state == RUNNING ? for_a_test : s->state == EXITING ? EXIT_SECONDS : START_SECONDS;
    if (has_spoken ? !listen_to(v, s) : has_exited)
        bury(v, s, NULL);
    else if (s->state != WAITING && br_now_micros() - s->last_heard > (uint64_t)patience * MICROS)
        bury(v, s, br_arena_printf(arena, "it timed out after %u s", patience));
    else if (!has_spoken && fork_output_size(&s->fork) > s->events.output_end + ((uint64_t)MOST_OUTPUT_MIB << 20))
        bury(v, s, br_arena_printf(arena, "it flooded its output with more than %d MiB", MOST_OUTPUT_MIB));
}

static uint64_t expected_micros(const server *v, const slot *s) {
    uint64_t queued = 0;
    for (uint32_t next = v->next_job; v->pool->isolation == SHARE_JVMS && next < v->jobs->len; next++)
        queued += v->jobs->items[next].micros;
    return s->job->micros + queued / v->slots.len;
}

/* Says whether any fork is left. */
static bool fill_slots(server *v) {
    bool is_busy = false, is_alive = false;
    BR_EACH(s, v->slots) {
        if (s->state == VACANT && !v->stops && take_job(v, s)) {
            v->rc = fork_start(&s->fork, &v->pool->recipe, (uint32_t)(s - v->slots.items) + 1, expected_micros(v, s),
                               v->err);
            v->stops = v->rc < 0;
            s->state = v->stops ? VACANT : STARTING;
            s->last_heard = br_now_micros();
        }
        is_busy |= has_work(s);
        is_alive |= s->state != VACANT;
    }
    BR_EACH(s, v->slots)
        if (s->state == WAITING && !is_busy) tell(s, "exit", EXITING);
    return is_alive;
}

static void serve(server *v) {
    struct pollfd *watched = br_alloc(v->slots.len + 1, sizeof *watched);
    bool *has_exited = br_alloc(v->slots.len, sizeof *has_exited);
    while (fill_slots(v) && !v->stops) {
        for (uint32_t i = 0; i < v->slots.len; i++) {
            const slot *s = &v->slots.items[i];
            watched[i] = (struct pollfd){.fd = s->state == VACANT ? -1 : s->fork.events, .events = POLLIN};
            /* Before the poll, so that its last words are heard. A process that it started may hold the pipe open. */
            has_exited[i] = s->state != VACANT && fork_has_exited(&s->fork);
        }
        watched[v->slots.len] = (struct pollfd){.fd = v->pool->cancel};
        bool has_polled = poll(watched, v->slots.len + 1, TICK_MS) >= 0;
        if (interruption || watched[v->slots.len].revents) {
            v->pool->interruption = interruption ? interruption : SIGHUP;
            v->rc = br_fail(v->err, BR_EFAIL, "interrupted");
            break;
        }
        for (uint32_t i = 0; has_polled && i < v->slots.len && !v->stops; i++)
            if (v->slots.items[i].state != VACANT) look_after(v, &v->slots.items[i], watched[i].revents, has_exited[i]);
    }
    free(watched);
    free(has_exited);
}

int pool_run(run_pool *pool, run_jobs *jobs, br_error *err) {
    server v = {.pool = pool, .jobs = jobs, .err = err};
    while (v.slots.len < pool->forks && v.slots.len < jobs->len) BR_PUSH(v.slots, (slot){0});
    struct sigaction noting = {.sa_handler = note_interruption}, old[BR_COUNT(INTERRUPTS)];
    for (size_t i = 0; i < BR_COUNT(INTERRUPTS); i++)
        if (sigaction(INTERRUPTS[i], NULL, &old[i]) == 0 && old[i].sa_handler != SIG_IGN)
            sigaction(INTERRUPTS[i], &noting, NULL);
    (void)signal(SIGCHLD, SIG_DFL); /* if ignored, it would take the exit statuses with it */
    serve(&v);
    BR_EACH(s, v.slots) {
        if (has_work(s)) s->job->is_complete = false;
        if (s->state == VACANT) continue;
        fork_end(&s->fork);
        vacate(s);
    }
    for (size_t i = 0; i < BR_COUNT(INTERRUPTS); i++) sigaction(INTERRUPTS[i], &old[i], NULL);
    free(v.slots.items);
    return v.rc;
}

run_job *jobs_add(run_jobs *jobs) {
    BR_PUSH(*jobs, (run_job){0});
    return &jobs->items[jobs->len - 1];
}

br_buf *job_order(run_job *job, const char *framework, bool may_share) {
    br_str last = may_share && job->orders.len ? br_buf_view(&job->orders.items[job->orders.len - 1]) : BR_S("");
    if (!br_str_is(br_message_get(last, "framework"), framework)) {
        br_buf order = {0};
        br_message_add(&order, "framework", br_str_of(framework));
        BR_PUSH(job->orders, order);
    }
    return &job->orders.items[job->orders.len - 1];
}

void jobs_dispose(run_jobs *jobs) {
    BR_EACH(job, *jobs) {
        BR_EACH(order, job->orders) br_buf_dispose(order);
        free(job->orders.items);
        free(job->results.items);
    }
    free(jobs->items);
    *jobs = (run_jobs){0};
}
