#include "cli/br/task.h"

#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "cli/br/team/shelf.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/message.h"
#include "common/percent.h"

#include <inttypes.h>

enum { LONGEST_FILE_STEM = 100 };

void task_init(br_task *task, const br_settings *settings) {
    *task = (br_task){.settings = settings};
    idx_world *world = &task->world;
    const char *home = getenv("HOME");
    world->settings = &settings->rules;
    world->root = br_str_of(settings->root);
    world->home =
        home && strlen(home) > 1 ? br_str_of(path_real(&task->arena, world->root, br_str_of(home))) : BR_S("");
    world->temporary = br_str_of(path_temporary(&task->arena));
    world->print_outside = task_print_outside;
    world->context = task;
    clock_gettime(CLOCK_REALTIME_COARSE, &world->started);
}

void task_dispose(br_task *task) {
    idx_selection_dispose(&task->selection);
    idx_graph_dispose(&task->graph);
    idx_world_dispose(&task->world);
    free(task->question.candidates.items);
    free(task->question.uncompiled.items);
    br_buf_dispose(&task->spec);
    br_buf_dispose(&task->classes);
    br_buf_dispose(&task->stored);
    br_buf_dispose(&task->reason);
    br_map_dispose(&task->split.owners);
    for (size_t i = 0; i < BR_COUNT(task->lineage); i++) br_buf_dispose(&task->lineage[i]);
    br_arena_dispose(&task->arena);
}

const char *task_mode_name(task_mode mode) {
    static const char *const NAMES[] = {[MODE_TRACK] = "TRACK", [MODE_SELECT] = "SELECT", [MODE_FALLBACK] = "FALLBACK"};
    return NAMES[mode];
}

const char *task_path(br_task *task, br_str name) {
    br_buf path = {0};
    idx_file_path(&path, &task->world, name);
    const char *result = br_arena_str(&task->arena, br_buf_view(&path)).ptr;
    br_buf_dispose(&path);
    return result;
}

/* The file is the spec and the classes, each counted, and then their checksum. */
void task_save_spec(br_task *task) {
    br_buf file = {0};
    br_buf_counted(&file, br_buf_view(&task->spec));
    br_buf_counted(&file, br_buf_view(&task->classes));
    br_buf_u8(&file, br_hash(0, br_buf_view(&file)));
    br_file_replace(task->spec_path, br_buf_view(&file), NULL);
    br_buf_dispose(&file);
}

int task_read_spec(br_task *task, const char *path, br_error *err) {
    br_buf file = {0};
    int rc = br_file_read(&file, path, err);
    br_cursor in = br_cursor_on(br_buf_view(&file));
    br_buf_str(&task->spec, br_counted(&in));
    br_buf_str(&task->classes, br_counted(&in));
    uint64_t checksum = br_hash(0, br_str_head(br_buf_view(&file), file.len - in.left));
    if (rc == 0 && (br_u8(&in) != checksum || in.failed)) rc = br_fail(err, BR_EFAIL, "%s is damaged", path);
    br_buf_dispose(&file);
    return rc;
}

/* A jar that the project only keeps, in a cache or a lib folder of its own, is a library like any other. */
static bool is_project_jar(const char *path, const void *context) {
    const br_task *task = context;
    br_buf name = {0};
    idx_file_name(&name, &task->world, br_str_of(path));
    br_str text = br_buf_view(&name), file = br_str_after_last(text, '/');
    br_str folder = br_str_after_last(br_str_before_last(text, '/'), '/');
    bool is_output = !br_str_starts_any(text, BR_ANY("/", "~/")) && !br_str_starts(file, "surefirebooter") &&
                     (br_str_is(folder, "target") || (br_str_is(folder, "libs") && br_str_has(text, "build/libs/")));
    bool is_built = is_output || br_message_has(br_buf_view(&task->spec), "built", text);
    br_buf_dispose(&name);
    return is_built;
}

static void find_jdk(br_task *task) {
    br_str java = br_str_of(task_path(task, br_message_get(br_buf_view(&task->spec), "java")));
    br_str home = br_str_before_last(br_str_before_last(java, '/'), '/');
    task->world.java_home =
        br_arena_str(&task->arena, br_str_ends(home, "/jre") ? br_str_before_last(home, '/') : home);
    br_buf release = {0};
    br_file_read(&release, br_arena_printf(&task->arena, "%s/release", task->world.java_home.ptr), NULL);
    const char *version = strstr(br_buf_cstr(&release), "JAVA_VERSION=\"");
    unsigned long feature = version ? strtoul(version + strlen("JAVA_VERSION=\""), NULL, 10) : 0;
    task->world.program.classpath.release = feature > 8 && feature < 1000 ? (unsigned)feature : 8;
    br_buf_dispose(&release);
}

/* With no build tool to name it, a task is known by its folder and its classes. */
static const char *name_of_bare_task(br_task *task) {
    br_buf name = {0};
    br_buf_puts(&name, "agent:");
    const cf_root *first = NULL;
    BR_EACH(root, task->world.program.classpath.roots)
        if (root->is_project && !first) first = root;
    idx_file_name(&name, &task->world, first ? br_str_of(first->path) : task->world.root);
    const char *result = br_arena_str(&task->arena, br_buf_view(&name)).ptr;
    br_buf_dispose(&name);
    return result;
}

static void name_files(br_task *task) {
    br_str spec = br_buf_view(&task->spec), given = br_message_get(spec, "name");
    task->name = given.len ? br_arena_str(&task->arena, given).ptr : name_of_bare_task(task);
    br_buf plain = {0}, stem = {0};
    br_buf_put_swapping(&plain, br_str_of(task->name), ':', '_');
    br_percent_encode(&stem, br_buf_view(&plain), "._-");
    /* One repository may hold two builds whose tasks have the same name. */
    uint32_t digest = (uint32_t)br_hash(br_hash(0, br_message_get(spec, "directory")), br_str_of(task->name));
    const char *file = br_arena_printf(&task->arena, "%.*s-%08" PRIx32,
                                       BR_FMT(br_str_head(br_buf_view(&stem), LONGEST_FILE_STEM)), digest);
    task->index_path = br_arena_printf(&task->arena, "%s/%s" SHELF_SUFFIX,
                                       project_folder(&task->arena, task->settings->root, PROJECT_INDEXES), file);
    task->spec_path = br_arena_printf(&task->arena, "%s/%s" PROJECT_SPEC_SUFFIX,
                                      project_folder(&task->arena, task->settings->root, PROJECT_LOCAL), file);
    br_buf_dispose(&plain);
    br_buf_dispose(&stem);
}

/* The spec's candidates, and the test classes that it has not heard of. */
static void list_candidates(br_task *task) {
    const idx_program *program = &task->world.program;
    br_str classes = br_buf_view(&task->classes), name;
    br_map known = {0};
    task->knows_candidates = br_str_is(br_message_get(br_buf_view(&task->spec), "candidates"), "known");
    for (br_str rest = classes; task->knows_candidates && br_message_next(&name, &rest, "candidate");) {
        bool exists = idx_class_find(program, name) != BR_NONE || idx_library_of(program, name) != BR_NONE;
        if (exists || !task->is_preview) BR_PUSH(task->question.candidates, br_arena_str(&task->arena, name));
        br_map_add(&known, name);
    }
    for (br_str rest = classes; br_message_next(&name, &rest, "passed-over");) br_map_add(&known, name);
    for (uint32_t id = 0; id < program->classes.len; id++) {
        const cf_class *file = &program->classes.items[id].file;
        if (br_map_get(&known, file->name) != BR_NONE || (file->access & CF_ACC_ABSTRACT) ||
            br_str_has(file->name, "$"))
            continue;
        if (!idx_class_holds_tests(program, id)) continue;
        if (task->is_preview || !task->knows_candidates)
            BR_PUSH(task->question.candidates, file->name);
        else
            br_message_add(&task->classes, "passed-over", file->name);
    }
    br_map_dispose(&known);
}

/* libzip converts each entry's time, and with no TZ set libc looks at the zone's file for each. */
static int read_class_path(br_task *task, br_error *err) {
    bool has_zone = getenv("TZ");
    setenv("TZ", "UTC0", false);
    int rc = 0;
    for (br_str rest = br_buf_view(&task->spec), name; rc == 0 && br_message_next(&name, &rest, "classpath");)
        rc = cf_classpath_add(&task->world.program.classpath, task_path(task, name), is_project_jar, task, err);
    if (!has_zone) unsetenv("TZ");
    return rc;
}

int task_load(br_task *task, br_error *err) {
    find_jdk(task);
    int rc = read_class_path(task, err);
    name_files(task);
    if (rc < 0) return rc;
    idx_program_load(&task->world.program);
    if (!task->names_tests) list_candidates(task);
    return 0;
}

bool task_mentions(const br_task *task, const char *text) {
    BR_EACH(cls, task->world.program.classes)
        if (br_str_has(cls->file.bytes, text)) return true;
    return false;
}

bool task_uses_testng(const br_task *task) {
    const idx_program *program = &task->world.program;
    if (idx_library_of(program, BR_S(TESTNG_ANNOTATIONS "Test")) == BR_NONE) return false;
    BR_EACH(candidate, task->question.candidates)
        if (idx_class_find(program, *candidate) == BR_NONE) return true;
    return task_mentions(task, TESTNG_ANNOTATIONS);
}
