#include "cli/br/retry/inquest.h"

#include "cli/br/run/launch.h"
#include "common/message.h"

/* A broken test is the usual case, so looking for a test that it needs gets little time. */
enum { MOST_NEED_MICROS = 10 * 1000 * 1000, GALLOP = 4 };

typedef enum { NO_RESULT, PASSED, FAILED } trial_outcome;

void inquest_open(inquest *opened, court *c, const trace_failure *failure) {
    *opened = (inquest){.failure = failure, .test = subject_of_failure(&c->task->arena, c->trace, failure)};
    for (uint32_t id = failure->node; id != BR_NONE && !opened->needs_quiet; id = c->trace->nodes.items[id].parent)
        opened->needs_quiet = c->trace->nodes.items[id].reaches_outside;
    opened->is_set_up = c->trace->nodes.items[failure->node].role == IDX_CONTAINER;
    for (uint32_t id = failure->node; opened->is_set_up && id < c->trace->nodes.len; id++)
        opened->is_set_up = c->trace->nodes.items[id].parent != failure->node || !c->trace->nodes.items[id].started;
    opened->never_ran = !opened->test.root.len;
    if (opened->never_ran) opened->stage = CLOSED;
}

static int earlier_first(const void *a, const void *b) {
    const suspect *x = a, *y = b;
    return (x->position > y->position) - (x->position < y->position);
}

suspect_list inquest_line_up(const inquest *i, uint32_t first, uint32_t count) {
    suspect_list line = {0};
    for (uint32_t place = first; place < first + count; place++) BR_PUSH(line, i->suspects.items[place]);
    if (line.len) qsort(line.items, line.len, sizeof(suspect), earlier_first);
    return line;
}

static bool is_alone(const inquest *i) {
    return i->stage == ALONE || i->stage == ALONE_AGAIN;
}

void inquest_plan_trial(const inquest *i, const court *c, run_job *trial) {
    /* A test passes thanks to another only if the build would run them in that order too. */
    subject_order order = is_alone(i) || i->passes_alone ? AS_GIVEN : AS_BUILT;
    suspect_list line =
        i->stage == TRYING_PAIR ? inquest_line_up(i, i->enough - 1, 1) : inquest_line_up(i, 0, i->on_trial);
    BR_EACH(s, line) subject_add(trial, &s->test, s->was_skipped || i->passes_alone ? order : AS_GIVEN);
    bool has_later_test = line.len && !line.items[line.len - 1].was_skipped && !i->passes_alone;
    if (has_later_test) job_order(trial, i->test.framework, false);
    bool watches_all_rows = strcmp(i->test.framework, FRAMEWORK_TESTNG) == 0;
    br_message_add(subject_add(trial, &i->test, order), "watch", watches_all_rows ? i->test.address : i->test.exact);
    trial->micros = i->failure->ended_jvm ? JOB_LONG_MICROS : c->trace->nodes.items[i->failure->node].micros;
    BR_EACH(s, line) trial->micros += s->micros;
    free(line.items);
}

static trial_outcome outcome_of(const run_job *trial, bool ran_alone) {
    bool has_passed = false, has_failed_container = false;
    BR_EACH(result, trial->results) {
        if (result->outcome == IDX_FAILED && (result->is_watched || ran_alone)) return FAILED;
        has_passed |= result->is_watched && result->outcome == IDX_PASSED;
        has_failed_container |= result->outcome == IDX_FAILED && !result->is_test;
    }
    if (!trial->is_complete) return NO_RESULT;
    return has_passed ? PASSED : has_failed_container ? FAILED : NO_RESULT;
}

static void close_inquest(inquest *i, bool is_explained) {
    i->stage = CLOSED;
    if (!is_explained) i->enough = 0;
    if (i->passes_alone) {
        i->verdict = is_explained ? POLLUTED : FLAKY;
    } else if (is_explained) {
        /* A flaky test would have passed by now with any company. */
        i->stage = ALONE_AGAIN;
        i->on_trial = 0;
    }
}

static void hear_alone_again(inquest *i, trial_outcome outcome) {
    i->stage = CLOSED;
    i->verdict = outcome == FAILED ? NEEDS : FLAKY;
    if (i->verdict == FLAKY) i->enough = 0;
    i->has_passed = inquest_culprit(i) && inquest_culprit(i)->was_skipped && !i->needs_company;
}

/* How many of the first `count` suspects there is time for. */
static uint32_t affordable(const inquest *i, uint32_t count, uint64_t *micros_left) {
    uint32_t taken = 0;
    for (; taken < count && i->suspects.items[taken].micros <= *micros_left; taken++)
        *micros_left -= i->suspects.items[taken].micros;
    return taken;
}

static uint32_t next_count(const inquest *i) {
    if (i->enough) return (i->too_few + i->enough) / 2;
    uint32_t linked = 0;
    while (linked < i->suspects.len && i->suspects.items[linked].likelihood > 0) linked++;
    if (!i->passes_alone || i->too_few >= linked) return i->suspects.len;
    return i->too_few == 0 ? 1 : i->too_few * GALLOP < linked ? i->too_few * GALLOP : linked;
}

static void search_on(inquest *i, court *c) {
    i->stage = SEARCHING;
    if (i->enough != i->too_few + 1) {
        i->on_trial = affordable(i, next_count(i), &c->micros_left);
        if (i->on_trial <= i->too_few) close_inquest(i, i->enough > 0);
    } else if (i->enough == 1 && (i->suspects.items[0].state || !i->passes_alone)) {
        close_inquest(i, true);
    } else {
        /* With nothing known to link them, one trial could be chance. */
        i->stage = TRYING_PAIR;
    }
}

static bool found_port_taken(const run_job *trial) {
    BR_EACH(result, trial->results)
        if (br_str_has(result->trace, "java.net.BindException") || br_str_has(result->trace, "PortInUse")) return true;
    return false;
}

static void hear_alone(inquest *i, court *c, run_job *trial, trial_outcome outcome) {
    i->attempts++;
    i->never_ran = !trial->results.len;
    i->has_passed = i->passes_alone = outcome == PASSED;
    free(i->results.items);
    i->results = trial->results;
    trial->results = (run_results){0};
    if (i->passes_alone && i->attempts == 1) {
        i->suspects = suspects_of_pollution(c->task, c->trace, i->failure->node);
    } else if (outcome == FAILED && i->attempts < c->task->settings->retries) {
        return;
    } else if (outcome == FAILED && c->need_searches_left) {
        c->need_searches_left--;
        i->suspects = suspects_of_need(c->task, c->trace, i->failure->node, c->classes);
        i->suspects.len = affordable(i, i->suspects.len, &(uint64_t){MOST_NEED_MICROS});
    }
    search_on(i, c);
}

void inquest_hear(inquest *i, court *c, run_job *trial) {
    i->jvms++;
    /* Another trial may have had the port. */
    if (!i->needs_quiet && found_port_taken(trial)) {
        i->needs_quiet = true;
        return;
    }
    trial_outcome outcome = outcome_of(trial, is_alone(i));
    bool explains = outcome == (i->passes_alone ? FAILED : PASSED);
    if (i->stage == ALONE) {
        hear_alone(i, c, trial, outcome);
    } else if (i->stage == ALONE_AGAIN) {
        hear_alone_again(i, outcome);
    } else if (i->stage == SEARCHING) {
        *(explains ? &i->enough : &i->too_few) = i->on_trial;
        search_on(i, c);
    } else if (explains || i->stage == TRYING_GROUP || i->enough == 1) {
        close_inquest(i, explains);
    } else {
        i->stage = TRYING_GROUP;
        i->on_trial = i->enough;
        i->needs_company = true;
    }
}

const suspect *inquest_culprit(const inquest *i) {
    return i->enough == i->too_few + 1 ? &i->suspects.items[i->enough - 1] : NULL;
}

void inquest_dispose(inquest *i) {
    free(i->suspects.items);
    free(i->results.items);
}
