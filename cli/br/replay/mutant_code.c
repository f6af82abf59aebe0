/* Lists what can be mutated. It reads the code alone and no index, so a faulty rule cannot steer mutants away. */
#include "cli/br/replay/mutant.h"
#include "cli/br/replay/survey.h"
#include "common/file.h"
#include "common/hash.h"
#include "index/program/effects.h"

typedef struct {
    mutant_code *code;
    const char *checkout;
    br_map versions_before;
} listing;

static void add_place(mutant_code *code, mutant_class *cls, const cf_classpath *classpath,
                      const cf_resource *resource) {
    const cf_root *root = &classpath->roots.items[resource->root];
    br_buf path = {0};
    if (root->is_folder)
        cf_resource_path(&path, classpath, resource);
    else
        br_buf_puts(&path, root->path);
    bool is_known = false;
    BR_EACH(place, cls->places) is_known |= br_str_is(br_buf_view(&path), place->path);
    if (!is_known)
        BR_PUSH(cls->places, (mutant_place){br_arena_str(&code->arena, br_buf_view(&path)).ptr,
                                            root->is_folder ? BR_NONE : resource->entry});
    br_buf_dispose(&path);
}

static uint32_t add_class(mutant_code *code, const idx_program *program, const idx_class *source) {
    uint64_t contents = br_hash(0, source->file.bytes);
    uint32_t *id = br_map_slot(&code->by_contents, BR_KEY(contents));
    if (*id == BR_NONE) {
        mutant_class cls = {.first_method = code->methods.len};
        if (cf_class_parse(&cls.file, br_arena_str(&code->arena, source->file.bytes), NULL) < 0) br_out_of_memory();
        *id = code->classes.len;
        for (size_t i = 0; i < cls.file.method_count; i++)
            BR_PUSH(code->methods, (mutant_method){.cls = *id, .member = &cls.file.methods[i]});
        BR_PUSH(code->classes, cls);
    }
    add_place(code, &code->classes.items[*id], &program->classpath, source->resource);
    return *id;
}

static uint32_t listed_number(const listing *l, const idx_program *program, const uint32_t *listed, uint32_t method) {
    uint32_t cls = program->methods.items[method].cls;
    if (listed[cls] == BR_NONE) return BR_NONE;
    return l->code->classes.items[listed[cls]].first_method + (method - program->classes.items[cls].first_method);
}

static bool fills_state(idx_program *program, uint32_t method) {
    bool fills = br_str_is(program->methods.items[method].member->name, "<clinit>");
    BR_EACH(store, idx_method_stores(program, method)->stores) fills |= store->is_lazy;
    return fills;
}

static void add_method(listing *l, idx_program *program, const uint32_t *listed, uint32_t method) {
    mutant_code *code = l->code;
    uint32_t id = listed_number(l, program, listed, method);
    BR_PUSH(code->targets[AIM_RANDOM], id);
    if (!survey_has_method(&l->versions_before, program, method)) BR_PUSH(code->targets[AIM_CHANGED], id);
    if (fills_state(program, method)) BR_PUSH(code->targets[AIM_STATE], id);
    const idx_effects *effects = idx_method_effects(program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) {
        if (!cf_is_call(effects->flow.items[i].reference.kind) || effects->targets[i].member == BR_NONE) continue;
        uint32_t callee = listed_number(l, program, listed, effects->targets[i].member);
        if (callee != BR_NONE) BR_PUSH(code->methods.items[id].callees, callee);
    }
}

static void list_task(br_task *task, void *context) {
    listing *l = context;
    idx_program *program = &task->world.program;
    const cf_classpath *classpath = &program->classpath;
    /* A root that holds tests is not main code, and one outside the checkout is not ours to write to. */
    bool *is_spared = br_alloc(classpath->roots.len, sizeof *is_spared);
    for (uint32_t root = 0; root < classpath->roots.len; root++)
        is_spared[root] = !br_path_within(NULL, br_str_of(classpath->roots.items[root].path), br_str_of(l->checkout));
    for (uint32_t cls = 0; cls < program->classes.len; cls++)
        is_spared[program->classes.items[cls].resource->root] |= idx_class_has_tests(program, cls);
    uint32_t *listed = br_alloc(program->classes.len, sizeof *listed), first_new = l->code->classes.len;
    for (uint32_t cls = 0; cls < program->classes.len; cls++) {
        const idx_class *source = &program->classes.items[cls];
        listed[cls] = is_spared[source->resource->root] ? BR_NONE : add_class(l->code, program, source);
    }
    for (uint32_t method = 0; method < program->methods.len; method++) {
        uint32_t cls = listed[program->methods.items[method].cls];
        if (cls != BR_NONE && cls >= first_new && program->methods.items[method].member->code.len)
            add_method(l, program, listed, method);
    }
    free(listed);
    free(is_spared);
}

int mutant_code_load(mutant_code *code, replay *r, const replay_commit *commit, br_error *err) {
    listing l = {.code = code, .checkout = r->checkout};
    code->glob = r->options.mutate;
    int rc = survey_load_versions(&l.versions_before, r, commit->before, err);
    if (rc == 0) survey_tasks(r, list_task, &l);
    br_map_dispose(&l.versions_before);
    return rc;
}

void mutant_code_dispose(mutant_code *code) {
    BR_EACH(cls, code->classes) {
        cf_class_dispose(&cls->file);
        free(cls->places.items);
    }
    BR_EACH(method, code->methods) free(method->callees.items);
    for (size_t aim = 0; aim < AIM_COUNT; aim++) free(code->targets[aim].items);
    free(code->classes.items);
    free(code->methods.items);
    br_map_dispose(&code->by_contents);
    br_arena_dispose(&code->arena);
}
