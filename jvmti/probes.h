/* The probe class and its array of hits. */
#ifndef AG_PROBES_H
#define AG_PROBES_H

#include "jvmti/agent.h"

bool ag_probes_init(JNIEnv *env);

typedef enum { AG_LOADED = 1, AG_USED = 2 } ag_mark;

/* A hit that the agent sees itself. Needs no lock. */
void ag_probes_mark(uint32_t probe, ag_mark mark);
/*
 * Appends the hits since the last drain, as for IDX_HITS, and clears just those. `loads` gets those that are nothing
 * but class loads. Under the recorder's lock.
 */
void ag_probes_drain(br_buf *uses, br_buf *loads, JNIEnv *env);

#endif
