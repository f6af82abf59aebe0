#include "jvmti/recorder.h"

#include "common/hash.h"
#include "common/host.h"
#include "jvmti/planner.h"
#include "jvmti/probes.h"
#include "jvmti/table.h"
#include "jvmti/threads.h"
#include "jvmti/virtual_threads.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    uint32_t id, node;
    uint64_t token; /* the hook that opened it, or the token of an announcement */
    bool is_announced;
    pthread_t thread;
} span;

/* Arrays of ag_node and of span, the open ones, oldest first. */
static br_buf node_bytes, span_bytes, hits, loads;
static ag_table nodes_by_key;
static uint32_t spans_opened;
static atomic_uint_fast64_t segment;

static ag_node *nodes(void) {
    return (ag_node *)(void *)node_bytes.data;
}

static uint32_t node_count(void) {
    return (uint32_t)(node_bytes.len / sizeof(ag_node));
}

static span *spans(void) {
    return (span *)(void *)span_bytes.data;
}

static size_t span_count(void) {
    return span_bytes.len / sizeof(span);
}

static bool is_scope(idx_role role) {
    return role == IDX_INITIALISER || role == IDX_CONTEXT;
}

static uint32_t find(br_str key, idx_role role) {
    uint64_t node;
    return ag_table_get(&node, &nodes_by_key, br_hash(is_scope(role) ? role : 0, key)) ? (uint32_t)node : BR_NONE;
}

static uint32_t add(const ag_definition *d) {
    char *texts = malloc(d->key.len + d->class_name.len + 1);
    uint32_t id = node_count();
    if (!texts || !br_buf_reserve(&node_bytes, sizeof(ag_node)) ||
        !ag_table_put(&nodes_by_key, br_hash(is_scope(d->role) ? d->role : 0, d->key), id)) {
        free(texts);
        ag_trouble("the agent ran out of memory");
        return BR_NONE;
    }
    if (d->key.len) memcpy(texts, d->key.ptr, d->key.len);
    if (d->class_name.len) memcpy(texts + d->key.len, d->class_name.ptr, d->class_name.len);
    nodes()[id] =
        (ag_node){{texts, d->key.len}, {texts + d->key.len, d->class_name.len}, d->parent, d->role, d->flags, false};
    node_bytes.len += sizeof(ag_node);
    ag_journal_add(
        (idx_event){IDX_DEFINE, id, d->parent, d->role, d->flags, 0, d->key, d->class_name, d->method, d->chain});
    return id;
}

uint32_t ag_node_define(const ag_definition *definition) {
    ag_lock();
    uint32_t node = find(definition->key, definition->role);
    if (node == BR_NONE) node = add(definition);
    ag_unlock();
    return node;
}

uint32_t ag_node_find(br_str key) {
    ag_lock();
    uint32_t node = find(key, IDX_TEST);
    ag_unlock();
    return node;
}

static const span *newest_span_of(uint32_t node) {
    for (size_t i = node == BR_NONE ? 0 : span_count(); i--;)
        if (spans()[i].node == node) return &spans()[i];
    return NULL;
}

ag_node ag_node_get(uint32_t node) {
    ag_lock();
    ag_node found =
        node < node_count() ? nodes()[node] : (ag_node){BR_S(""), BR_S(""), BR_NONE, IDX_CONTAINER, 0, false};
    found.is_open = newest_span_of(node) != NULL;
    ag_unlock();
    return found;
}

static const span *own_span(bool counts_scopes) {
    for (size_t i = span_count(); i--;) {
        const span *s = &spans()[i];
        if (s->node != BR_NONE && pthread_equal(s->thread, pthread_self()) &&
            (counts_scopes || !is_scope(nodes()[s->node].role)))
            return s;
    }
    return NULL;
}

uint32_t ag_node_current(void) {
    ag_lock();
    const span *s = own_span(false);
    uint32_t node = s ? s->node : BR_NONE;
    ag_unlock();
    return node;
}

bool ag_any_test_is_open(void) {
    bool found = false;
    ag_lock();
    for (size_t i = 0; i < span_count(); i++)
        found |= spans()[i].node != BR_NONE && nodes()[spans()[i].node].role == IDX_TEST;
    ag_unlock();
    return found;
}

static void drain(JNIEnv *env) {
    hits.len = loads.len = 0;
    ag_probes_drain(&hits, &loads, env);
    if (hits.failed || loads.failed) ag_trouble("the agent ran out of memory");
    if (hits.len) ag_journal_add((idx_event){.type = IDX_HITS, .name = br_buf_view(&hits)});
    if (loads.len) ag_journal_add((idx_event){.type = IDX_HITS, .detail = true, .name = br_buf_view(&loads)});
    segment++;
}

/* A test or container interrupts the nearest open container around it; a scope, whatever its thread was doing. */
static uint32_t interrupted_by(uint32_t node) {
    const span *outer = NULL;
    for (uint32_t around = nodes()[node].parent; !outer && around != BR_NONE; around = nodes()[around].parent)
        outer = newest_span_of(around);
    if (!outer) outer = own_span(true);
    return outer ? outer->id : BR_NONE;
}

static void open_span(JNIEnv *env, uint32_t node, uint64_t token, bool is_announced) {
    ag_lock();
    span opened = {spans_opened++, node, token, is_announced, pthread_self()};
    if (node != BR_NONE) {
        drain(env);
        ag_journal_add((idx_event){.type = IDX_OPEN,
                                   .node = node,
                                   .other = opened.id,
                                   .detail = interrupted_by(node),
                                   .time = br_now_micros()});
        if (!is_scope(nodes()[node].role)) {
            ag_thread_runs_tests();
            ag_virtual_threads_age();
        }
    }
    br_buf_put(&span_bytes, &opened, sizeof opened);
    if (span_bytes.failed) ag_trouble("the agent ran out of memory");
    ag_unlock();
}

static span *find_span(uint64_t token, bool is_announced) {
    for (size_t i = span_count(); i--;) {
        span *s = &spans()[i];
        if (s->token == token && s->is_announced == is_announced &&
            (is_announced || pthread_equal(s->thread, pthread_self())))
            return s;
    }
    return NULL;
}

static uint32_t close_span(JNIEnv *env, uint64_t token, bool is_announced) {
    ag_lock();
    span *closed = find_span(token, is_announced);
    uint32_t node = closed ? closed->node : BR_NONE;
    if (node != BR_NONE) {
        drain(env);
        /* No test may follow the tear-down of an outermost container. */
        if (nodes()[node].role == IDX_TEST ||
            (nodes()[node].role == IDX_CONTAINER && nodes()[node].parent == BR_NONE)) {
            ag_threads_journal(env);
            ag_virtual_threads_journal();
        }
        ag_journal_add((idx_event){.type = IDX_CLOSE, .other = closed->id, .time = br_now_micros()});
    }
    if (closed) {
        span_bytes.len -= sizeof *closed;
        memmove(closed, closed + 1, (size_t)(spans() + span_count() - closed) * sizeof *closed);
    }
    ag_unlock();
    return node;
}

void ag_span_enter(JNIEnv *env, uint32_t node, uint32_t hook) {
    open_span(env, node, hook, false);
}

uint32_t ag_span_leave(JNIEnv *env, uint32_t hook) {
    return close_span(env, hook, false);
}

void ag_span_start(JNIEnv *env, uint32_t node, uint64_t token) {
    if (node != BR_NONE) open_span(env, node, token, true);
}

void ag_span_finish(JNIEnv *env, uint64_t token) {
    close_span(env, token, true);
}

uint32_t ag_span_node(uint64_t token) {
    ag_lock();
    const span *s = find_span(token, true);
    uint32_t node = s ? s->node : BR_NONE;
    ag_unlock();
    return node;
}

void ag_outcome(uint32_t node, idx_outcome outcome) {
    if (node != BR_NONE) ag_journal((idx_event){.type = IDX_OUTCOME, .node = node, .detail = outcome});
}

void ag_failure(uint32_t node, br_str address, br_str label) {
    if (node != BR_NONE) ag_journal((idx_event){.type = IDX_FAILURE, .node = node, .name = address, .method = label});
}

void ag_execution(uint32_t node) {
    if (node != BR_NONE) ag_journal((idx_event){.type = IDX_EXECUTION, .node = node});
}

bool ag_may_drop(JNIEnv *env, uint32_t node) {
    return node != BR_NONE && ag_planner_skips(env, ag_node_get(node).key);
}

bool ag_may_drop_later(void) {
    return ag_planner_awaits();
}

void ag_dropped(uint32_t node) {
    if (node != BR_NONE) ag_journal((idx_event){.type = IDX_DROPPED, .node = node});
}

uint64_t ag_segment(void) {
    return segment;
}

void ag_recorder_stop(JNIEnv *env) {
    ag_lock();
    if (atomic_exchange(&ag.is_recording, false)) drain(env);
    ag_journal_close();
    ag_unlock();
}
