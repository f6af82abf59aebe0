/* The probe class and its array of hits. */
#ifndef AG_PROBES_H
#define AG_PROBES_H

#include "jvmti/agent.h"

bool ag_probes_init(JNIEnv *env);
/* A hit that the agent sees itself. Needs no lock. */
void ag_probes_mark(uint32_t probe);
/* Appends the hits since the last drain, as for IDX_HITS, and clears just those. Under the recorder's lock. */
void ag_probes_drain(br_buf *out, JNIEnv *env);

#endif
