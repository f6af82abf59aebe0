/* Fingerprints of the inputs that lie outside the class path. */
#include "cli/br/git.h"
#include "cli/br/paths.h"
#include "cli/br/spec.h"
#include "cli/br/task.h"
#include "common/hash.h"
#include "common/host.h"
#include "common/message.h"

#include <sys/utsname.h>
#include <unistd.h>

#define JDK "JDK"
#define PLATFORM "platform"
#define LOCALE "locale or time zone"
#define FOLDER "tests' working folder"
#define RULES "recording settings of br"

br_strs task_input_names(void) {
    static const char *const NAMES[] = {JDK, PLATFORM, LOCALE, FOLDER, RULES, SPEC_OPTIONS, SPEC_SETTINGS};
    br_strs names = {0};
    for (size_t i = 0; i < BR_COUNT(NAMES); i++) BR_PUSH(names, br_str_of(NAMES[i]));
    return names;
}

static uint64_t print_variable(br_task *task, br_str name) {
    uint64_t print;
    if (spec_sum(&print, br_buf_view(&task->spec), "env", name)) return print;
    if (!task->is_preview) return spec_sum(&print, br_buf_view(&task->spec), "inherited", name) ? print : IDX_ABSENT;
    const char *value = getenv(br_arena_str(&task->arena, name).ptr);
    return value ? spec_digest(&task->world, name, br_str_of(value)) : IDX_ABSENT;
}

static uint64_t print_jdk(br_task *task) {
    const char *home = task->world.java_home.ptr;
    uint64_t print = idx_print_path(IDX_FILE, br_arena_printf(&task->arena, "%s/release", home));
    print = br_hash_number(print, idx_print_path(IDX_FILE_SIZE, br_arena_printf(&task->arena, "%s/lib/modules", home)));
    return br_hash_number(print,
                          idx_print_path(IDX_FILE_SIZE, br_arena_printf(&task->arena, "%s/jre/lib/rt.jar", home)));
}

static uint64_t print_platform(void) {
    struct utsname system = {0};
    uname(&system);
    /* Root may read and write where others may not. */
    return br_hash(br_hash(geteuid() == 0, br_str_of(system.sysname)), br_str_of(system.machine));
}

static uint64_t print_locale(br_task *task) {
    static const char *const NAMES[] = {"LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ"};
    uint64_t print = idx_print_path(IDX_FILE, "/etc/localtime");
    for (size_t i = 0; i < BR_COUNT(NAMES); i++)
        print = br_hash_number(print, print_variable(task, br_str_of(NAMES[i])));
    return print;
}

static uint64_t print_rules(const idx_settings *rules) {
    uint64_t print = br_hash_number(0, rules->fallback);
    BR_EACH(glob, rules->ignored) print += br_hash(1, *glob);
    BR_EACH(glob, rules->independent) print += br_hash(2, *glob);
    BR_EACH(input, rules->declared) print += br_hash(br_hash(3, br_str_of(input->tests)), br_str_of(input->files));
    return print;
}

static uint64_t print_task(br_task *task, br_str name) {
    uint64_t print;
    if (br_str_is(name, JDK)) return print_jdk(task);
    if (br_str_is(name, PLATFORM)) return print_platform();
    if (br_str_is(name, LOCALE)) return print_locale(task);
    if (br_str_is(name, FOLDER)) return br_hash(0, br_message_get(br_buf_view(&task->spec), "directory"));
    if (br_str_is(name, RULES)) return print_rules(&task->settings->rules);
    return spec_sum(&print, br_buf_view(&task->spec), name.ptr, BR_S("")) ? print : IDX_ABSENT;
}

typedef struct {
    br_task *task;
    const char *glob;
    uint64_t print;
    br_buf name;
} file_sum;

/* A file that changed after the task began leaves a sum that nothing will match. */
static void add_file(file_sum *sum, br_str name, uint64_t print, bool may_be_touched) {
    if (idx_matches(&sum->task->settings->rules.ignored, name)) return;
    sum->print += br_hash(print, name);
    if (may_be_touched && idx_world_touched(&sum->task->world, IDX_FILE, name)) sum->print += br_now_micros();
}

static void add_git_file(const char *name, br_str id, bool is_dirty, void *context) {
    add_file(context, br_str_of(name), br_hash(0, id), is_dirty);
}

static walk_step add_path(const char *path, const struct stat *status, void *context) {
    file_sum *sum = context;
    sum->name.len = 0;
    idx_file_name(&sum->name, &sum->task->world, br_str_of(path));
    br_str name = br_buf_view(&sum->name);
    if (S_ISDIR(status->st_mode)) {
        /* With no git to ask, build output is known by its usual names. */
        bool is_output =
            !sum->glob && br_str_is_any(br_str_after_last(name, '/'), BR_ANY("target", "build", ".gradle", ".kotlin"));
        return is_output && !br_str_has(name, "src/") ? WALK_PAST : WALK_ON;
    }
    bool is_wanted = !sum->glob;
    for (br_str part = name; !is_wanted && part.len; part = br_str_before_last(part, '/'))
        is_wanted = idx_glob_matches(sum->glob, part);
    if (is_wanted) add_file(sum, name, idx_print_path(IDX_FILE, path), true);
    return WALK_ON;
}

static uint64_t print_declared(br_task *task, br_str glob) {
    /* Only the settings, and not an index, may send us through a tree of folders. */
    bool is_declared = false;
    BR_EACH(input, task->settings->rules.declared) is_declared |= br_str_is(glob, input->files);
    if (!is_declared) return IDX_ABSENT;
    while (glob.len > 1 && br_str_ends(glob, "/")) glob.len--;
    glob = br_arena_str(&task->arena, glob);
    file_sum sum = {.task = task, .glob = glob.ptr};
    size_t fixed = strcspn(sum.glob, "*?[");
    br_str start = fixed == glob.len ? glob : br_str_before_last(br_str_head(glob, fixed), '/');
    path_walk(task_path(task, br_str_is(start, "~") ? BR_S("~/") : start), add_path, &sum);
    br_buf_dispose(&sum.name);
    return sum.print;
}

static uint64_t print_project(br_task *task) {
    if (!task->files_print) {
        file_sum sum = {.task = task, .print = idx_world_print(&task->world, IDX_CLASS_PATH, BR_S(""))};
        if (!repository_files(task->settings->root, add_git_file, &sum))
            path_walk(task->settings->root, add_path, &sum);
        br_buf_dispose(&sum.name);
        task->files_print = sum.print | 1;
    }
    return task->files_print;
}

static uint64_t print_filter(const br_task *task) {
    /* A run of named tests neither uses rosters nor records any, so it leaves them as they are. */
    uint32_t recorded = task->names_tests ? idx_graph_find(&task->graph, IDX_FILTER, BR_S("")) : BR_NONE;
    if (recorded != BR_NONE) return task->graph.nodes.items[recorded].print;
    uint64_t print;
    return spec_sum(&print, br_buf_view(&task->spec), "filter", BR_S("")) ? print + task->knows_candidates : IDX_ABSENT;
}

uint64_t task_print_outside(idx_kind kind, br_str name, void *context) {
    br_task *task = context;
    uint64_t print;
    switch (kind) {
    case IDX_PROPERTY:
        return name.len && spec_sum(&print, br_buf_view(&task->spec), "property", name) ? print : IDX_ABSENT;
    case IDX_VARIABLE: return name.len ? print_variable(task, name) : IDX_ABSENT;
    case IDX_OPAQUE: return print_project(task);
    case IDX_DECLARED: return print_declared(task, name);
    case IDX_TASK: return print_task(task, name) | 1;
    default: return print_filter(task);
    }
}
