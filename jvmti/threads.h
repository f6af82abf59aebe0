/* A thread that outlives a test may serve later ones from inside a method whose probe fired long before. */
#ifndef AG_THREADS_H
#define AG_THREADS_H

#include "jvmti/agent.h"

/* The project methods on one stack that count, from its bottom. */
enum { AG_MOST_LINGERING = 32 };

void JNICALL ag_on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL ag_on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
/* This thread is a framework's, so the project frames on it belong to tests that are open anyway. */
void ag_thread_runs_tests(void);
/* This thread now runs a virtual thread; or with NULL, none. */
void ag_thread_carries(JNIEnv *env, jthread virtual_thread);
/* Journals the project methods that each thread which has run since the last call is or was inside. Under the lock. */
void ag_threads_journal(JNIEnv *env);

#endif
