/* What the agent tells `br` about its JVM when no build tool's glue has. Both append fields of docs/glue.md. */
#ifndef AG_BARE_REQUEST_H
#define AG_BARE_REQUEST_H

#include "jvmti/agent.h"

void ag_describe_jvm(br_buf *message);
void ag_describe_properties(br_buf *message, JNIEnv *env);

#endif
