#include "jvmti/threads.h"

#include "jvmti/frames.h"
#include "jvmti/recorder.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <utlist.h>

enum { MOST_FRAMES = 32, MOST_TESTS_UNSEEN = 16 };

typedef struct watched {
    jthread thread;
    clockid_t clock;
    struct timespec cpu_time;
    uint32_t idle_looks, tests_unseen;
    bool runs_tests;
    size_t frame_count;
    uint32_t frames[MOST_FRAMES];
    struct watched *prev, *next;
} watched;

static watched *threads;
static _Thread_local watched *self;

static void journal_frames(const watched *entry) {
    for (size_t i = 0; i < entry->frame_count; i++)
        ag_journal_add((idx_event){.type = IDX_LINGERS, .node = entry->frames[i], .other = entry->tests_unseen});
}

void JNICALL ag_on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    (void)jvmti;
    watched *entry = self ? NULL : calloc(1, sizeof *entry);
    if (!entry) return;
    entry->thread = (*env)->NewGlobalRef(env, thread);
    entry->runs_tests = pthread_getcpuclockid(pthread_self(), &entry->clock) != 0;
    self = entry;
    ag_lock();
    DL_APPEND(threads, entry);
    ag_unlock();
}

void JNICALL ag_on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    (void)jvmti, (void)thread;
    if (!self) return;
    ag_lock();
    journal_frames(self);
    DL_DELETE(threads, self);
    ag_unlock();
    if (self->thread) (*env)->DeleteGlobalRef(env, self->thread);
    free(self);
    self = NULL;
}

void ag_thread_runs_tests(void) {
    if (!self) return;
    self->runs_tests = true;
    self->frame_count = 0;
}

static bool has_run(watched *entry) {
    struct timespec before = entry->cpu_time;
    return clock_gettime(entry->clock, &entry->cpu_time) == 0 &&
           (before.tv_nsec != entry->cpu_time.tv_nsec || before.tv_sec != entry->cpu_time.tv_sec);
}

/*
 * Reading another thread's stack stops it, so its clock is read first. Even that adds up over idle pools, so a thread
 * that has been idle outside the project is looked at less often, and what is then found counts for the tests between.
 */
void ag_threads_journal(JNIEnv *env) {
    for (watched *entry = threads; entry; entry = entry->next) {
        if (entry->runs_tests || !entry->thread) continue;
        if (!entry->frame_count && entry->tests_unseen < entry->idle_looks) {
            entry->tests_unseen++;
            continue;
        }
        if (has_run(entry)) {
            journal_frames(entry);
            entry->frame_count = ag_project_frames(entry->frames, MOST_FRAMES, env, entry->thread);
            journal_frames(entry);
            entry->idle_looks = 0;
        } else if (entry->idle_looks < MOST_TESTS_UNSEEN) {
            entry->idle_looks++;
        }
        entry->tests_unseen = 0;
    }
}
