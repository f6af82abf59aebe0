/* Hooks into the JDK and the frameworks: rows of tables, from which the load hook inserts calls. */
#ifndef AG_HOOKS_H
#define AG_HOOKS_H

#include "classfile/rewrite.h"
#include "jvmti/agent.h"

typedef struct ag_hook ag_hook;

typedef struct {
    JNIEnv *env;
    const ag_hook *row;
    uint32_t hook;
    jobject first, second; /* at entry */
    jint number;
    jobject result; /* at exit; a hook that replaces it sets another */
    bool threw;
    br_buf text, more_text; /* empty scratch memory */
} ag_hook_call;

struct ag_hook {
    const char *class_name, *method;
    const char *descriptor; /* a prefix of it */
    void (*enter)(ag_hook_call *call);
    int8_t first, second, number; /* as in cf_patch */
    uint32_t detail;              /* the row's own business */
    void (*leave)(ag_hook_call *call);
    bool replaces_result;
    bool is_optional; /* not every version of the class has the method */
    bool is_for_java_8;
    bool hears_loaders; /* a file hook that is also called while a class is being loaded */
    const char *gate;   /* the probe class's method to call, unless it is `enter` */
};

/* Each table ends in a zeroed row, and keeps a class's rows together. */
extern const ag_hook AG_FILE_HOOKS[], AG_INPUT_HOOKS[], AG_OUTSIDE_HOOKS[], AG_VIRTUAL_THREAD_HOOKS[];
extern const ag_hook AG_PLATFORM_HOOKS[], AG_JUNIT4_HOOKS[], AG_TESTNG_HOOKS[], AG_SPRING_HOOKS[];

typedef struct {
    uint32_t first, count; /* hook numbers; a class has at most 64 */
} ag_hook_range;

/* Before any class is rewritten. */
void ag_hooks_init(void);
ag_hook_range ag_hooks_of(br_str class_name);
const ag_hook *ag_hook_row(uint32_t hook);
/* The hook around the static initialiser of the project class with this probe. */
uint32_t ag_initialiser_hook(uint32_t class_probe);

#endif
