/*
 * The journal, and the one interface through which a framework's hooks bracket and skip tests: define a node, open and
 * close spans of it, give it an outcome, ask whether to drop it. Any function takes BR_NONE for a node and does
 * nothing.
 */
#ifndef AG_RECORDER_H
#define AG_RECORDER_H

#include "jvmti/agent.h"

/* journal_file.c. One lock guards the journal and all the agent's tables. No Java code may run under it. */
bool ag_journal_open(void);
void ag_lock(void);
void ag_unlock(void);
/* Under the lock. */
void ag_journal_add(idx_event event);
void ag_journal_close(void);
/* Takes the lock itself. */
void ag_journal(idx_event event);
/* Ends skipping, and voids this JVM's claims. Needs no lock, and may be called under it. */
void ag_trouble(const char *why);

/* recorder.c */
typedef struct {
    br_str key; /* the same in every run, and unique within its role */
    uint32_t parent;
    idx_role role;
    uint32_t flags;
    br_str class_name, method, chain;
} ag_definition;

typedef struct {
    br_str key, class_name; /* they last as long as the JVM */
    uint32_t parent;
    idx_role role;
    uint32_t flags;
    bool is_open;
} ag_node;

/* Finds or adds. */
uint32_t ag_node_define(const ag_definition *definition);
/* The test or container with this key. */
uint32_t ag_node_find(br_str key);
ag_node ag_node_get(uint32_t node);
/* The innermost test or container that this thread has open. */
uint32_t ag_node_current(void);
bool ag_any_test_is_open(void);

/* Opens a span that ag_span_leave closes. With BR_NONE it only keeps the calls of the hook paired. */
void ag_span_enter(JNIEnv *env, uint32_t node, uint32_t hook);
/* Closes this thread's innermost span from that hook, and gives its node. */
uint32_t ag_span_leave(JNIEnv *env, uint32_t hook);
/* A span between two announcements, which may come from different threads. `token` pairs them. */
void ag_span_start(JNIEnv *env, uint32_t node, uint64_t token);
void ag_span_finish(JNIEnv *env, uint64_t token);
/* The node of the span that `token` started, if it is open. */
uint32_t ag_span_node(uint64_t token);

void ag_outcome(uint32_t node, idx_outcome outcome);
/* Before such an outcome: which of the node's executions failed, and what reports call it. */
void ag_failure(uint32_t node, br_str address, br_str label);
void ag_execution(uint32_t node);
/* Whether the plan skips this test, as things stand. */
bool ag_may_drop(JNIEnv *env, uint32_t node);
/* Whether the answer for a test may yet turn to yes. */
bool ag_may_drop_later(void);
void ag_dropped(uint32_t node);

/* Counts the stretches between boundaries. */
uint64_t ag_segment(void);
void ag_recorder_stop(JNIEnv *env);

#endif
