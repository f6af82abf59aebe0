/* Rewrites classes as they load, and journals the loads and the invocation edges that the disk does not show. */
#ifndef AG_LOAD_HOOK_H
#define AG_LOAD_HOOK_H

#include "jvmti/agent.h"

void JNICALL ag_on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader, const char *name,
                              jobject domain, jint len, const unsigned char *bytes, jint *new_len,
                              unsigned char **new_bytes);
/* For the classes that loaded before the hook was on: parts of the JDK, and what other agents use. */
void ag_rewrite_loaded_classes(JNIEnv *env);

#endif
