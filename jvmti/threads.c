#include "jvmti/threads.h"

#include "jvmti/frames.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <utlist.h>

enum { MOST_TESTS_UNSEEN = 16 };

typedef struct watched {
    jthread thread;
    jobjectArray carried; /* holds the virtual thread that it runs now. NULL unless it is a carrier */
    clockid_t clock;
    struct timespec cpu_time;
    uint32_t idle_looks, tests_unseen;
    bool runs_tests;
    size_t frame_count;
    uint32_t frames[AG_MOST_LINGERING];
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
    if (self->carried) (*env)->DeleteGlobalRef(env, self->carried);
    free(self);
    self = NULL;
}

void ag_thread_runs_tests(void) {
    if (!self) return;
    self->runs_tests = true;
    self->frame_count = 0;
}

void ag_thread_carries(JNIEnv *env, jthread virtual_thread) {
    if (!self) return;
    if (!self->carried) {
        jclass type = ag_find_class(env, "java/lang/Thread");
        jobjectArray holder = type ? (*env)->NewObjectArray(env, 1, type, NULL) : NULL;
        ag_forget_exception(env);
        ag_lock();
        self->carried = (*env)->NewGlobalRef(env, holder);
        ag_unlock();
    }
    if (self->carried) (*env)->SetObjectArrayElement(env, self->carried, 0, virtual_thread);
}

static void read_frames(watched *entry, JNIEnv *env) {
    jthread thread = entry->carried ? (*env)->GetObjectArrayElement(env, entry->carried, 0) : entry->thread;
    entry->frame_count = thread ? ag_project_frames(entry->frames, AG_MOST_LINGERING, env, thread) : 0;
    if (entry->carried) (*env)->DeleteLocalRef(env, thread);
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
            read_frames(entry, env);
            journal_frames(entry);
            entry->idle_looks = 0;
        } else if (entry->idle_looks < MOST_TESTS_UNSEEN) {
            entry->idle_looks++;
        }
        entry->tests_unseen = 0;
    }
}
