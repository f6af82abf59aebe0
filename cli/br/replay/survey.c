#include "cli/br/replay/survey.h"

#include "cli/br/project.h"
#include "cli/br/report.h"
#include "common/file.h"
#include "common/hash.h"

#include <unistd.h>

bool survey_tasks(replay *r, void (*visit)(br_task *task, void *context), void *context) {
    br_settings settings = {0};
    br_error err;
    br_strs specs = {0};
    if (chdir(r->working) == 0 && settings_load(&settings, &err) == 0)
        specs = project_specs(&settings.arena, r->checkout);
    settings.rules.fallback = r->settings->rules.fallback;
    bool has_all = specs.len;
    BR_EACH(path, specs) {
        br_task task;
        task_init(&task, &settings);
        task.is_preview = true;
        bool is_loaded = task_read_spec(&task, path->ptr, &err) == 0 && task_load(&task, &err) == 0;
        if (is_loaded && visit) visit(&task, context);
        has_all &= is_loaded;
        task_dispose(&task);
    }
    free(specs.items);
    settings_dispose(&settings);
    return has_all;
}

static void add_times(br_task *task, void *tests) {
    task_select(task);
    BR_EACH(node, task->graph.nodes)
        if (node->kind == IDX_RECORD)
            report_increase(json_object_get(tests, replay_test_key(&task->arena, node->id.ptr, task->name)), "micros",
                            (json_int_t)node->micros);
}

void survey_times(replay *r, json_t *tests) {
    survey_tasks(r, add_times, tests);
}

static uint64_t method_version(idx_program *program, uint32_t method) {
    uint64_t print = idx_method_print(program, method);
    return br_hash(print, idx_member_name(program, &program->methods.items[method]));
}

/* All but the debug data, which class-level tools leave out too. */
static uint64_t class_version(idx_program *program, uint32_t id) {
    const idx_class *cls = &program->classes.items[id];
    uint64_t print = cf_print_header(&program->printer, &cls->file);
    for (cf_facet facet = CF_FIELDS; facet < CF_FACET_COUNT; facet++)
        print = br_hash_number(print, cf_print_facet(&program->printer, &cls->file, facet));
    BR_EACH(method, idx_methods_of(program, id)) print += method_version(program, idx_method_number(program, method));
    return br_hash(print, cls->name);
}

static void put_versions(br_task *task, void *out) {
    idx_program *program = &task->world.program;
    for (uint32_t cls = 0; cls < program->classes.len; cls++) br_buf_u8(out, class_version(program, cls));
    for (uint32_t method = 0; method < program->methods.len; method++) br_buf_u8(out, method_version(program, method));
}

int survey_keep_versions(replay *r, const replay_commit *commit, br_error *err) {
    br_buf versions = {0};
    survey_tasks(r, put_versions, &versions);
    if (versions.failed) br_out_of_memory();
    int rc = br_file_replace(replay_path(r, commit->trial, "versions"), br_buf_view(&versions), err);
    br_buf_dispose(&versions);
    return rc;
}

int survey_load_versions(br_map *versions, replay *r, const replay_commit *commit, br_error *err) {
    br_buf file = {0};
    int rc = br_file_read(&file, replay_path(r, commit->trial, "versions"), err);
    for (br_cursor in = br_cursor_on(br_buf_view(&file)); in.left;) {
        uint64_t version = br_u8(&in);
        br_map_add(versions, BR_KEY(version));
    }
    br_buf_dispose(&file);
    return rc;
}

bool survey_has_class(const br_map *versions, idx_program *program, uint32_t cls) {
    uint64_t version = class_version(program, cls);
    return br_map_get(versions, BR_KEY(version)) != BR_NONE;
}

bool survey_has_method(const br_map *versions, idx_program *program, uint32_t method) {
    uint64_t version = method_version(program, method);
    return br_map_get(versions, BR_KEY(version)) != BR_NONE;
}
