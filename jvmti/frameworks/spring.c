/* Spring's TestContext framework: a cached context is a scope, credited to every test that receives it. */
#include "jvmti/hooks.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"

/* A context is named after the class that starts it. A class that starts several only adds to one scope. */
static void on_start(ag_hook_call *call) {
    ag_definition context = {.key = ag_node_get(ag_node_current()).class_name, .parent = BR_NONE, .role = IDX_CONTEXT};
    ag_span_enter(call->env, ag_node_define(&context), call->hook);
}

static void after_start(ag_hook_call *call) {
    uint32_t context = ag_span_leave(call->env, call->hook);
    if (call->result && context != BR_NONE && !AG_JVMTI(SetTag, call->result, (jlong)context + 1))
        ag_trouble("a Spring context could not be tagged");
}

static void after_lookup(ag_hook_call *call) {
    jlong tag = 0;
    if (!call->result) return;
    if (AG_JVMTI(GetTag, call->result, &tag) && tag)
        ag_journal((idx_event){.type = IDX_RECEIVES, .node = (uint32_t)(tag - 1)});
    else
        ag_trouble("a Spring context came from a place that the agent does not know");
}

#define DELEGATE "org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate"

const ag_hook AG_SPRING_HOOKS[] = {
    {DELEGATE, "loadContext", "(", .leave = after_lookup},
    {DELEGATE, "loadContextInternal", "(", on_start, .leave = after_start},
    {DELEGATE, "loadContextInAotMode", "(", on_start, .leave = after_start, .is_optional = true},
    {0},
};
