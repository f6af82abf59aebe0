/* Journals an input that a hook saw, with the code that asked for it. */
#ifndef AG_INPUTS_H
#define AG_INPUTS_H

#include "jvmti/agent.h"

void ag_input(JNIEnv *env, idx_input kind, br_str name);
/* While muted, this thread's reads are the agent's own. Gives the earlier setting. */
bool ag_inputs_mute(bool muted);

#endif
