#include "jvmti/probes.h"

#include "classfile/rewrite.h"
#include "jvmti/java.h"

#include <stdlib.h>

__asm__(".pushsection .rodata\n"
        "probe_class_start: .incbin \"" PROBE_CLASS_FILE "\"\n"
        "probe_class_end:\n"
        ".popsection");
extern const jbyte probe_class_start[] __attribute__((visibility("hidden")));
extern const jbyte probe_class_end[] __attribute__((visibility("hidden")));

enum { WORD = sizeof(uint64_t) };

static jbyteArray hits;
static jbyte *snapshot;
static atomic_uchar *marks;
static jsize size; /* a whole number of words */

JNIEXPORT jint JNICALL Java_java_lang_BlastRadius_size(JNIEnv *env, jclass type) {
    (void)env, (void)type;
    return size;
}

bool ag_probes_init(JNIEnv *env) {
    size = (jsize)(idx_probe_total(ag.probes) / WORD + 1) * WORD;
    snapshot = malloc((size_t)size);
    marks = calloc((size_t)size, 1);
    jsize len = (jsize)((uintptr_t)probe_class_end - (uintptr_t)probe_class_start);
    jclass type = snapshot && marks ? (*env)->DefineClass(env, CF_PROBE_CLASS, NULL, probe_class_start, len) : NULL;
    jfieldID field = type ? (*env)->GetStaticFieldID(env, type, "HITS", "[B") : NULL;
    if (field) hits = (*env)->NewGlobalRef(env, (*env)->GetStaticObjectField(env, type, field));
    return !ag_forget_exception(env) && hits;
}

void ag_probes_mark(uint32_t probe, ag_mark mark) {
    if (!(atomic_load_explicit(&marks[probe], memory_order_relaxed) & mark)) atomic_fetch_or(&marks[probe], mark);
}

static bool is_blank(jsize start) {
    uint64_t seen, marked;
    memcpy(&seen, snapshot + start, WORD);
    memcpy(&marked, (const void *)(marks + start), WORD);
    return !(seen | marked);
}

/* A byte that another thread sets meanwhile is left for the next drain. */
static void clear_seen(JNIEnv *env) {
    static const jbyte ZEROS[256];
    for (const jbyte *at = snapshot, *end = snapshot + size; (at = memchr(at, 1, (size_t)(end - at)));) {
        jsize run = 1;
        while (at + run < end && at[run] && run < (jsize)sizeof ZEROS) run++;
        (*env)->SetByteArrayRegion(env, hits, (jsize)(at - snapshot), run, ZEROS);
        at += run;
    }
}

static void put_gap(br_buf *out, jsize *next, jsize probe) {
    br_buf_varint(out, (uint64_t)(probe - *next));
    *next = probe + 1;
}

void ag_probes_drain(br_buf *uses, br_buf *loads, JNIEnv *env) {
    (*env)->GetByteArrayRegion(env, hits, 0, size, snapshot);
    clear_seen(env);
    jsize next_use = 0, next_load = 0;
    for (jsize start = 0; start < size; start += WORD) {
        if (is_blank(start)) continue;
        for (jsize probe = start; probe < start + WORD; probe++) {
            unsigned mark =
                atomic_load_explicit(&marks[probe], memory_order_relaxed) ? atomic_exchange(&marks[probe], 0) : 0;
            if (snapshot[probe] || (mark & AG_USED))
                put_gap(uses, &next_use, probe);
            else if (mark)
                put_gap(loads, &next_load, probe);
        }
    }
}
