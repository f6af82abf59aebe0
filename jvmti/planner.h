/* Where the plan comes from: the folder that `task=` names, or else a `br` that the agent starts itself. */
#ifndef AG_PLANNER_H
#define AG_PLANNER_H

#include "jvmti/agent.h"

/* False if the agent is to stay idle. */
bool ag_planner_start(br_str options);
/* Waits for the plan and maps it. */
bool ag_planner_load(void);
bool ag_planner_skips(JNIEnv *env, br_str test_key);
/* Whether it may come to skip a test that it has not skipped so far. */
bool ag_planner_awaits(void);
void ag_planner_note_initialiser(uint32_t class_probe, bool threw);
/* Lets a `br` that the agent started fold, and waits for it. */
void ag_planner_finish(void);

#endif
