/*
 * The JVM neither lists virtual threads nor gives them a clock. So one that is older than the running test has its
 * stack read when it first resumes in that test. One that never leaves its carrier is read through the carrier.
 */
#include "jvmti/virtual_threads.h"

#include "jvmti/frames.h"
#include "jvmti/hooks.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"
#include "jvmti/table.h"
#include "jvmti/threads.h"

#include <stdatomic.h>

/* Thread ids only grow. */
static atomic_llong newest_id, newest_old_id;
/* Under the lock. A stretch ends when a test or container starts or a test ends. */
static uint64_t stretch = 1;
static ag_table read_threads, found_methods; /* the last stretch in which each was */
static br_buf unjournaled;                   /* methods */

void ag_virtual_threads_age(void) {
    newest_old_id = newest_id;
    stretch++;
}

void ag_virtual_threads_journal(void) {
    const uint32_t *methods = (const uint32_t *)unjournaled.data;
    for (size_t i = 0; i < unjournaled.len / sizeof *methods; i++)
        ag_journal_add((idx_event){.type = IDX_LINGERS, .node = methods[i]});
    if (unjournaled.failed) ag_trouble("the agent ran out of memory");
    unjournaled.len = 0;
    ag_virtual_threads_age();
}

static bool is_first_in_stretch(ag_table *table, uint64_t key) {
    uint64_t last = 0;
    ag_lock();
    ag_table_get(&last, table, key);
    bool is_first = last != stretch;
    if (is_first) ag_table_put(table, key, stretch);
    ag_unlock();
    return is_first;
}

static jlong id_of(JNIEnv *env, jthread thread) {
    static _Atomic(jfieldID) field;
    if (!field) field = ag_field_id(env, thread, "tid", "J");
    if (!field) ag_trouble("a virtual thread has no id");
    return field ? (*env)->GetLongField(env, thread, field) : 0;
}

static void on_resume(ag_hook_call *call) {
    ag_thread_carries(call->env, call->first);
    long long id = id_of(call->env, call->first), newest = newest_id;
    while (id > newest && !atomic_compare_exchange_weak(&newest_id, &newest, id)) continue;
    if (id > newest_old_id || !is_first_in_stretch(&read_threads, (uint64_t)id)) return;
    uint32_t methods[AG_MOST_LINGERING];
    size_t count = ag_project_frames(methods, BR_COUNT(methods), call->env, call->first);
    ag_lock();
    for (size_t i = 0; i < count; i++)
        if (is_first_in_stretch(&found_methods, methods[i])) br_buf_put(&unjournaled, &methods[i], sizeof *methods);
    ag_unlock();
}

static void on_pause(ag_hook_call *call) {
    ag_thread_carries(call->env, NULL);
}

const ag_hook AG_VIRTUAL_THREAD_HOOKS[] = {
    {"java/lang/VirtualThread", "runContinuation", "()V", on_resume, .first = CF_THIS, .leave = on_pause},
    {0},
};
