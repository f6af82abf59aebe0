#include "jvmti/hooks.h"

#include "common/hash.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"
#include "jvmti/planner.h"
#include "jvmti/recorder.h"
#include "jvmti/table.h"

enum { MOST_HOOKS = 256 };

static const ag_hook *const TABLES[] = {AG_FILE_HOOKS,     AG_INPUT_HOOKS,  AG_OUTSIDE_HOOKS, AG_VIRTUAL_THREAD_HOOKS,
                                        AG_PLATFORM_HOOKS, AG_JUNIT4_HOOKS, AG_TESTNG_HOOKS,  AG_SPRING_HOOKS};

/* Written once, before the load hook is on. */
static const ag_hook *rows[MOST_HOOKS];
static ag_table ranges_by_class;
static uint32_t file_hook_count; /* they come first */

void ag_hooks_init(void) {
    uint32_t count = 0;
    jint version = 0;
    bool is_java_8 =
        AG_JVMTI(GetVersionNumber, &version) && (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR < 9;
    for (size_t table = 0; table < BR_COUNT(TABLES); table++)
        for (const ag_hook *row = TABLES[table]; row->class_name && count < MOST_HOOKS; row++) {
            if (row->is_for_java_8 && !is_java_8) continue;
            uint64_t key = br_hash(0, br_str_of(row->class_name)), range = (uint64_t)count << 32;
            ag_table_get(&range, &ranges_by_class, key);
            if (!ag_table_put(&ranges_by_class, key, range + 1)) ag_trouble("the agent ran out of memory");
            rows[count++] = row;
            file_hook_count += TABLES[table] == AG_FILE_HOOKS;
        }
}

ag_hook_range ag_hooks_of(br_str class_name) {
    uint64_t range = 0;
    ag_table_get(&range, &ranges_by_class, br_hash(0, class_name));
    return (ag_hook_range){(uint32_t)(range >> 32), (uint32_t)range};
}

const ag_hook *ag_hook_row(uint32_t hook) {
    return rows[hook];
}

uint32_t ag_initialiser_hook(uint32_t class_probe) {
    return MOST_HOOKS + class_probe;
}

static void enter_initialiser(ag_hook_call *call) {
    uint32_t probe = call->hook - MOST_HOOKS;
    ag_definition scope = {
        .key = {(const char *)&probe, sizeof probe}, .parent = BR_NONE, .role = IDX_INITIALISER, .flags = probe};
    ag_span_enter(call->env, ag_node_define(&scope), call->hook);
}

static void leave_initialiser(ag_hook_call *call) {
    ag_planner_note_initialiser(call->hook - MOST_HOOKS, call->threw);
    ag_span_leave(call->env, call->hook);
}

static const ag_hook *row_of(jint hook) {
    static const ag_hook INITIALISER = {.enter = enter_initialiser, .leave = leave_initialiser};
    if (hook < 0 || !ag.is_recording) return NULL;
    return hook < MOST_HOOKS ? rows[hook] : &INITIALISER;
}

static void run(ag_hook_call *call, void (*handler)(ag_hook_call *call)) {
    bool is_file_hook = call->hook < file_hook_count && !call->row->hears_loaders;
    if (!handler || (is_file_hook && ag_inputs_are_muted())) return;
    if (!ag_push_frame(call->env)) {
        ag_trouble("the agent ran out of memory");
        return;
    }
    handler(call);
    if (call->text.failed || call->more_text.failed) ag_trouble("the agent ran out of memory");
    br_buf_dispose(&call->text);
    br_buf_dispose(&call->more_text);
    ag_forget_exception(call->env);
    call->result = (*call->env)->PopLocalFrame(call->env, call->result);
}

JNIEXPORT void JNICALL Java_java_lang_BlastRadius_enter(JNIEnv *env, jclass type, jint hook, jobject first,
                                                        jobject second, jint number) {
    (void)type;
    ag_hook_call call = {
        .env = env, .row = row_of(hook), .hook = (uint32_t)hook, .first = first, .second = second, .number = number};
    if (call.row) run(&call, call.row->enter);
}

JNIEXPORT jobject JNICALL Java_java_lang_BlastRadius_leave(JNIEnv *env, jclass type, jobject result, jint hook) {
    (void)type;
    ag_hook_call call = {.env = env, .row = row_of(hook), .hook = (uint32_t)hook, .result = result};
    if (call.row) run(&call, call.row->leave);
    return call.result;
}

JNIEXPORT void JNICALL Java_java_lang_BlastRadius_unwind(JNIEnv *env, jclass type, jint hook) {
    (void)type;
    ag_hook_call call = {.env = env, .row = row_of(hook), .hook = (uint32_t)hook, .threw = true};
    if (call.row) run(&call, call.row->leave);
}
