/* Journals an input that a hook saw, with the code that asked for it. */
#ifndef AG_INPUTS_H
#define AG_INPUTS_H

#include "jvmti/agent.h"

void ag_input(JNIEnv *env, idx_input kind, br_str name);
/* While it is muted, this thread's reads are the agent's own or the class loader's. The two calls nest. */
void ag_inputs_mute(void);
void ag_inputs_unmute(void);
bool ag_inputs_are_muted(void);

#endif
