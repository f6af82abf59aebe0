#include "cli/br/sources.h"

#include "classfile/code.h"
#include "cli/br/git.h"
#include "cli/br/paths.h"
#include "cli/br/spec.h"
#include "common/file.h"
#include "common/host.h"
#include "common/message.h"

#include <unistd.h>

static br_str source_name(const cf_class *file) {
    br_cursor in = br_cursor_on(cf_attribute_find(file, file->attributes, "SourceFile"));
    br_str name = cf_pool_utf8(file, br_u2(&in));
    return br_str_has(name, "/") ? BR_S("") : name;
}

/* By its path from the root; or NULL. */
static const char *find_source(br_task *task, const cf_class *file) {
    br_str package = br_str_before_last(file->name, '/'), name = source_name(file);
    for (br_str rest = br_buf_view(&task->spec), folder; name.len && br_message_next(&folder, &rest, "sources");) {
        const char *source = br_arena_printf(&task->arena, "%s/%.*s%s%.*s", folder.ptr, BR_FMT(package),
                                             package.len ? "/" : "", BR_FMT(name));
        if (access(task_path(task, br_str_of(source)), F_OK) == 0) return source;
    }
    return NULL;
}

void sources_put_location(br_buf *out, br_task *task, const idx_node *change) {
    const idx_program *program = &task->world.program;
    uint32_t cls =
        change->kind < IDX_SUITE_SET_UP ? idx_class_find(program, br_str_before(change->name, '.')) : BR_NONE;
    const char *source = cls == BR_NONE ? NULL : find_source(task, &program->classes.items[cls].file);
    if (!source) return;
    cf_line_range lines = {1, UINT32_MAX - 1};
    uint32_t method =
        change->kind <= IDX_BODY && br_str_has(change->name, "(") ? idx_member_find(program, change->name) : BR_NONE;
    if (method < program->methods.len)
        lines = cf_method_lines(&program->classes.items[cls].file, program->methods.items[method].member);
    br_str commit = task->graph.runs.len ? task->graph.runs.items[task->graph.runs.len - 1].commit : BR_S("");
    uint32_t line = repository_changed_line(task->settings->root, commit, source, lines.first, lines.last);
    if (!line && method < program->methods.len) line = lines.first;
    br_buf_printf(out, line ? " (%s:%u)" : " (%s)", source, line);
}

typedef struct {
    br_task *task;
    struct timespec since;
    size_t prefix;
    const char *first;
} survey;

static bool is_built_since(const br_task *task, const cf_resource *resource, struct timespec edited) {
    const cf_classpath *classpath = &task->world.program.classpath;
    br_buf path = {0};
    if (classpath->roots.items[resource->root].is_folder)
        cf_resource_path(&path, classpath, resource);
    else
        br_buf_puts(&path, classpath->roots.items[resource->root].path);
    struct stat status;
    bool is_built = stat(br_buf_cstr(&path), &status) == 0 && !br_time_is_later(edited, status.st_ctim);
    br_buf_dispose(&path);
    return is_built;
}

static void note_stale(survey *s, const char *path) {
    br_buf name = {0};
    idx_file_name(&name, &s->task->world, br_str_of(path));
    if (!s->first) s->first = br_arena_str(&s->task->arena, br_buf_view(&name)).ptr;
    br_buf_dispose(&name);
}

/* A folder that changed may have lost a source whose classes are still there. One built since then is generated. */
static void survey_folder(survey *s, const char *path, br_str package, struct timespec changed) {
    BR_EACH(cls, s->task->world.program.classes) {
        if (!br_str_eq(br_str_before_last(cls->file.name, '/'), package) ||
            !br_str_ends(source_name(&cls->file), ".java") || find_source(s->task, &cls->file) ||
            is_built_since(s->task, cls->resource, changed))
            continue;
        BR_PUSH(s->task->question.uncompiled, cls->file.name);
        note_stale(s, path);
    }
}

static walk_step survey_path(const char *path, const struct stat *status, void *context) {
    survey *s = context;
    br_task *task = s->task;
    br_str name = br_str_from(br_str_of(path), s->prefix), file = br_str_after_last(name, '/');
    if (!br_time_is_later(status->st_mtim, s->since) || br_str_starts(file, ".")) return WALK_ON;
    if (S_ISDIR(status->st_mode)) {
        survey_folder(s, path, name, status->st_mtim);
        return WALK_ON;
    }
    bool has_output = false, is_stale = false;
    BR_EACH(cls, task->world.program.classes) {
        /* Only Java insists that folders follow packages. */
        bool is_its = br_str_eq(source_name(&cls->file), file) &&
                      (!br_str_ends(file, ".java") ||
                       br_str_eq(br_str_before_last(cls->file.name, '/'), br_str_before_last(name, '/')));
        has_output |= is_its;
        if (!is_its || is_built_since(task, cls->resource, status->st_mtim)) continue;
        BR_PUSH(task->question.uncompiled, cls->file.name);
        is_stale = true;
    }
    const cf_resource *copy = has_output ? NULL : cf_classpath_find(&task->world.program.classpath, name);
    if (!has_output && !(copy && is_built_since(task, copy, status->st_mtim))) {
        BR_PUSH(task->question.uncompiled, br_arena_str(&task->arena, name));
        is_stale = true;
    }
    if (is_stale) note_stale(s, path);
    return WALK_ON;
}

/* A build may name its whole folder as a source of resources, to copy one file from it. */
static bool holds_output(const br_task *task, const char *folder) {
    BR_EACH(root, task->world.program.classpath.roots)
        if (br_path_within(NULL, br_str_of(root->path), br_str_of(folder))) return true;
    return false;
}

const char *sources_find_uncompiled(br_task *task, struct timespec since) {
    survey s = {.task = task, .since = since};
    br_str name;
    for (br_str rest = br_buf_view(&task->spec); br_message_next(&name, &rest, "sources");) {
        const char *folder = task_path(task, name);
        s.prefix = strlen(folder) + 1;
        if (!holds_output(task, folder)) path_walk(folder, survey_path, &s);
    }
    for (br_str rest = br_buf_view(&task->spec); br_message_next(&name, &rest, "build-file");) {
        uint64_t print;
        spec_sum(&print, br_buf_view(&task->spec), SPEC_BUILD_FILE, name);
        if (print != idx_print_path(IDX_FILE, task_path(task, name))) note_stale(&s, task_path(task, name));
    }
    return s.first;
}
