#include "jvmti/threads.h"

#include "jvmti/frames.h"
#include "jvmti/recorder.h"

#include <stdlib.h>
#include <utlist.h>

enum { MOST_FRAMES = 32 };

typedef struct watched {
    jthread thread;
    jlong cpu_time;
    bool runs_tests;
    size_t frame_count;
    uint32_t frames[MOST_FRAMES];
    struct watched *prev, *next;
} watched;

static watched *threads;
static _Thread_local watched *self;

static void journal_frames(const watched *entry) {
    for (size_t i = 0; i < entry->frame_count; i++)
        ag_journal_add((idx_event){.type = IDX_LINGERS, .node = entry->frames[i]});
}

void JNICALL ag_on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    (void)jvmti;
    watched *entry = self ? NULL : calloc(1, sizeof *entry);
    if (!entry) return;
    entry->thread = (*env)->NewGlobalRef(env, thread);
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

void ag_threads_journal(JNIEnv *env) {
    for (watched *entry = threads; entry; entry = entry->next) {
        /* Reading the clock is cheap; reading another thread's stack stops it. */
        jlong cpu_time = 0;
        if (entry->runs_tests || !entry->thread || !AG_JVMTI(GetThreadCpuTime, entry->thread, &cpu_time) ||
            cpu_time == entry->cpu_time)
            continue;
        journal_frames(entry);
        entry->frame_count = ag_project_frames(entry->frames, MOST_FRAMES, env, entry->thread);
        journal_frames(entry);
        entry->cpu_time = cpu_time;
    }
}
