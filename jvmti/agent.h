/* The agent's one set of globals. We are a guest: on any failure we stop skipping and claiming, and the JVM goes on. */
#ifndef AG_AGENT_H
#define AG_AGENT_H

#include "index/journal.h"
#include "index/plan.h"

#include <jvmti.h>
#include <stdatomic.h>

typedef struct {
    jvmtiEnv *jvmti;
    idx_plan plan;
    idx_probe_counts probes;
    br_buf folder; /* the task's, which holds the plan and the journals */
    br_buf directory;
    atomic_bool is_recording, in_trouble, exits_badly;
} ag_agent;

extern ag_agent ag;

#define AG_JVMTI(function, ...) ((*ag.jvmti)->function(ag.jvmti, __VA_ARGS__) == JVMTI_ERROR_NONE)

static inline void ag_release(void *jvmti_memory) {
    if (jvmti_memory) (void)AG_JVMTI(Deallocate, jvmti_memory);
}

static inline bool ag_is_project(uint32_t class_probe) {
    return class_probe < idx_first_root_probe(ag.probes);
}

static inline uint32_t ag_class_probe(br_str class_name) {
    return idx_plan_get(&ag.plan, idx_plan_class_key(class_name));
}

/* One line on stderr; never on stdout, which is Surefire's channel. */
void ag_say(br_str line);

#endif
