#include "jvmti/inputs.h"

#include "common/hash.h"
#include "jvmti/frames.h"
#include "jvmti/recorder.h"

/* A loop may read one input a million times. A few looks at its callers in each segment are enough. */
enum { LOOKS_PER_SEGMENT = 4, RECENT_SLOTS = 4096, COUNT_MASK = 7, WRITTEN = 2 };

/* A hash of the input and the segment, with a count in its low bits. A race or a clash only costs another look. */
static atomic_uint_fast64_t recent[RECENT_SLOTS];
/* Hashes of the properties that the JDK has read, and that so count for every test until one is written. */
static atomic_uint_fast64_t settled[RECENT_SLOTS];
static _Thread_local unsigned mutes;

void ag_inputs_mute(void) {
    mutes++;
}

void ag_inputs_unmute(void) {
    if (mutes) mutes--;
}

bool ag_inputs_are_muted(void) {
    return mutes > 0;
}

static bool is_file(idx_input kind) {
    return kind <= IDX_READ_ARCHIVE;
}

static bool is_reflection(idx_input kind) {
    return kind >= IDX_REFLECT && kind < IDX_READ_PROPERTY;
}

/* Frameworks and their engines look into every class that they are offered, and that is no use of those. */
static bool is_discovery(const ag_caller *caller) {
    if (caller->method != BR_NONE || ag_any_test_is_open()) return false;
    return caller->origin == AG_FRAMEWORK || ag_node_current() == BR_NONE;
}

static bool is_irrelevant(idx_input kind, const ag_caller *caller) {
    /* What the build tool writes is still not an input for those who read it. */
    if (caller->origin == AG_BUILD_TOOL) return kind != IDX_CREATED_FILE && kind != IDX_REPLACED_FILE;
    if (is_reflection(kind)) return (caller->marks & AG_ENUM_CONSTANTS) || is_discovery(caller);
    switch (kind) {
    case IDX_READ_RESOURCE: return caller->marks & AG_BUNDLE;
    case IDX_START_PROCESS:
    case IDX_CONNECT: return caller->marks & AG_SELF_ATTACH;
    case IDX_LOAD_NATIVE: return caller->marks & AG_JDK_LOGIC;
    case IDX_WRITE_PROPERTY: return caller->origin == AG_JDK || (caller->marks & AG_JDK_LOGIC);
    default: return false;
    }
}

static bool is_kept_by_jdk(idx_input kind, br_str name, const ag_caller *caller) {
    if (is_file(kind)) return (caller->marks & (AG_JDK_ONCE | AG_BUNDLE)) && !(caller->marks & AG_LOADING);
    /* JUnit reads its settings during the first test that needs them, and keeps them too. */
    if (kind == IDX_READ_PROPERTY && caller->origin == AG_FRAMEWORK &&
        br_str_starts_any(name, BR_ANY("junit.", "testng.")))
        return true;
    bool is_lookup =
        kind == IDX_READ_PROPERTY || kind == IDX_READ_VARIABLE || kind == IDX_READ_RESOURCE || kind == IDX_READ_BUNDLE;
    return is_lookup && (caller->marks & AG_JDK_LOGIC) && !(kind == IDX_READ_BUNDLE && !(caller->marks & AG_JDK_ONCE));
}

/* To attach, the JDK briefly puts a file into the working folder, by another path or from another process. */
static void journal_attach_file(void) {
    br_buf path = {0};
    br_buf_printf(&path, "%.*s/.attach_pid", BR_FMT(br_buf_view(&ag.directory)));
    ag_journal((idx_event){
        .type = IDX_INPUT, .node = BR_NONE, .other = BR_NONE, .detail = IDX_CREATED_FILE, .name = br_buf_view(&path)});
    br_buf_dispose(&path);
}

void ag_input(JNIEnv *env, idx_input kind, br_str name) {
    uint64_t key = br_hash(ag_segment() << 8 | kind, name) & ~(uint64_t)COUNT_MASK;
    atomic_uint_fast64_t *slot = &recent[key >> 52];
    uint64_t seen = atomic_load_explicit(slot, memory_order_relaxed);
    uint64_t looks = (seen & ~(uint64_t)COUNT_MASK) == key ? seen & COUNT_MASK : 0;
    if (mutes || looks >= LOOKS_PER_SEGMENT) return;
    uint64_t property = kind == IDX_READ_PROPERTY || kind == IDX_WRITE_PROPERTY ? br_hash(0, name) | 1 : 0;
    atomic_uint_fast64_t *verdict = &settled[property >> 52];
    if (kind == IDX_WRITE_PROPERTY) *verdict = WRITTEN;
    if (kind == IDX_READ_PROPERTY && *verdict == property) return;
    ag_caller caller = ag_find_caller(env);
    if ((caller.marks & AG_SELF_ATTACH) && (kind == IDX_START_PROCESS || kind == IDX_CREATED_FILE))
        journal_attach_file();
    if (is_irrelevant(kind, &caller)) return;
    atomic_store_explicit(slot, key | (looks + 1), memory_order_relaxed);
    /* The last look also stands for all later callers. */
    bool is_direct = caller.origin == AG_PROJECT && !(caller.marks & AG_JDK_LOGIC) && looks + 1 < LOOKS_PER_SEGMENT;
    uint32_t flags = (caller.marks & AG_LOADING ? IDX_BY_LOADER : 0) |
                     (caller.marks & AG_SCANNING ? IDX_BY_SCANNER : 0) | (is_direct ? IDX_BY_PROJECT : 0) |
                     (is_kept_by_jdk(kind, name, &caller) ? IDX_KEPT_BY_JDK : 0);
    if (kind == IDX_READ_PROPERTY && (flags & IDX_KEPT_BY_JDK) && *verdict != WRITTEN) *verdict = property;
    ag_journal((idx_event){.type = IDX_INPUT,
                           .node = caller.method,
                           .other = caller.library,
                           .detail = kind,
                           .flags = flags,
                           .name = name});
}
