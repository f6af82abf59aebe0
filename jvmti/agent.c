/* The JVM's entry points into the agent. */
#include "jvmti/agent.h"

#include "common/file.h"
#include "jvmti/hooks.h"
#include "jvmti/java.h"
#include "jvmti/load_hook.h"
#include "jvmti/planner.h"
#include "jvmti/probes.h"
#include "jvmti/recorder.h"
#include "jvmti/threads.h"

#include <stdlib.h>
#include <unistd.h>

ag_agent ag;

void ag_say(br_str line) {
    br_buf text = {0};
    br_buf_printf(&text, "br: %.*s\n", BR_FMT(line));
    br_fd_write(STDERR_FILENO, br_buf_view(&text));
    br_buf_dispose(&text);
}

static bool enable(jvmtiEvent event) {
    return AG_JVMTI(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
}

/* A build tool lays out the module path in a file that it then deletes. The runner needs the same layout. */
static void journal_module_options(JNIEnv *env) {
    char *module_path = NULL;
    jclass vm = AG_JVMTI(GetSystemProperty, "jdk.module.path", &module_path)
                    ? ag_find_class(env, "jdk/internal/misc/VM")
                    : NULL;
    ag_release(module_path);
    jmethodID getter = vm ? (*env)->GetStaticMethodID(env, vm, "getRuntimeArguments", "()[" AG_STRING) : NULL;
    jobjectArray options = getter ? (*env)->CallStaticObjectMethod(env, vm, getter) : NULL;
    if (ag_forget_exception(env)) return;
    br_buf text = {0};
    AG_EACH_ELEMENT(option, env, options) {
        text.len = 0;
        if (br_str_starts_any(ag_text(&text, env, option), BR_ANY("--module-path=", "--patch-module=", "--add-")))
            ag_journal((idx_event){.type = IDX_HARNESS, .name = br_buf_view(&text)});
    }
    br_buf_dispose(&text);
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    (void)jvmti, (void)thread;
    if (!ag_planner_load() || !ag_journal_open()) return;
    if (!ag_probes_init(env)) {
        ag_trouble("the probe class could not be defined");
        return;
    }
    journal_module_options(env);
    ag_hooks_init();
    ag.is_recording = true;
    /* Not enabled at load, when it would make the JVM reject an AOT cache. */
    if (!enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) || !enable(JVMTI_EVENT_THREAD_START) ||
        !enable(JVMTI_EVENT_THREAD_END))
        ag_trouble("the JVM refused the agent's events");
    ag_rewrite_loaded_classes(env);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *env) {
    (void)jvmti;
    ag_recorder_stop(env);
    ag_planner_finish();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)reserved;
    if (ag.jvmti) return JNI_OK; /* named twice */
    /* With can_retransform_classes we come after JaCoCo, which names a class by the bytes that it is given. */
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1, .can_tag_objects = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_init,
                                     .VMDeath = on_death,
                                     .ClassFileLoadHook = ag_on_class_file,
                                     .ThreadStart = ag_on_thread_start,
                                     .ThreadEnd = ag_on_thread_end};
    char *directory = getcwd(NULL, 0);
    br_buf_str(&ag.directory, br_str_of(directory));
    free(directory);
    if ((*vm)->GetEnv(vm, (void **)&ag.jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
        !AG_JVMTI(AddCapabilities, &capabilities) || !AG_JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks)) {
        ag_say(BR_S("this JVM lacks what the agent needs, so all tests run untracked"));
    } else if (ag_planner_start(br_str_of(options)) && enable(JVMTI_EVENT_VM_DEATH)) {
        enable(JVMTI_EVENT_VM_INIT);
    }
    return JNI_OK;
}
