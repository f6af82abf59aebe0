/* Reads a stack to learn on whose behalf a hook was reached. */
#ifndef AG_FRAMES_H
#define AG_FRAMES_H

#include "jvmti/agent.h"

typedef enum { AG_JDK, AG_UNKNOWN, AG_PROJECT, AG_LIBRARY, AG_FRAMEWORK, AG_BUILD_TOOL } ag_origin;

/* What some frame between the hook and its caller is busy with. */
enum {
    AG_LOADING = 1,   /* finding a class or resource, or opening a jar for that */
    AG_JDK_LOGIC = 2, /* the JDK's own work, as opposed to passing on a caller's question */
    AG_JDK_ONCE = 4,  /* work that the JDK does once */
    AG_BUNDLE = 8,
    AG_ENUM_CONSTANTS = 16,
    AG_SCANNING = 32,
    AG_SELF_ATTACH = 64,
};

typedef struct {
    ag_origin origin; /* of the nearest frame that is neither the JDK's nor generated */
    uint32_t library; /* its jar's probe, if it is a library's */
    uint32_t method;  /* the nearest project method, unless a framework's or the build tool's frame comes first */
    uint32_t marks;
} ag_caller;

ag_caller ag_find_caller(JNIEnv *env);
/* Whether any frame on this thread's stack is the project's. */
bool ag_project_is_on_stack(JNIEnv *env);
/* Fills `methods` with the project methods that a thread is inside, and gives their number. */
size_t ag_project_frames(uint32_t *methods, size_t room, JNIEnv *env, jthread thread);

#endif
