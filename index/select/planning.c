#include "index/select/planning.h"

static void put_awaited(idx_plan *plan, const idx_program *program, const idx_graph *graph,
                        const idx_selection *selection, uint32_t record) {
    for (uint32_t bit = 0, count = 0; bit < selection->awaited.len; bit++) {
        if (!(selection->verdicts[record].awaits >> bit & 1)) continue;
        uint32_t cls = idx_class_find(program, graph->nodes.items[selection->awaited.items[bit]].name);
        /* No initialiser has the probe of a method. */
        idx_plan_put(plan, idx_plan_await_key(graph->nodes.items[record].name, count++),
                     cls == BR_NONE ? 0 : program->methods.len + cls);
    }
}

void idx_plan_write(br_buf *out, const idx_program *program, const idx_graph *graph, const idx_selection *selection,
                    const idx_skips *skips) {
    idx_probe_counts probes = idx_program_probes(program);
    size_t entries = (size_t)probes.methods + 2 * (size_t)probes.classes + program->classpath.resources.len +
                     skips->skipped.len + (size_t)skips->awaiting.len * selection->awaited.len + 1;
    idx_plan plan;
    if (!idx_plan_create(&plan, out, probes, entries)) br_out_of_memory();
    BR_EACH(resource, program->classpath.resources)
        if (!program->classpath.roots.items[resource->root].is_project && cf_resource_class(resource).len)
            idx_plan_put(&plan, idx_plan_class_key(cf_resource_class(resource)),
                         idx_first_root_probe(probes) + resource->root);
    for (uint32_t id = 0; id < probes.classes; id++) {
        const cf_class *file = &program->classes.items[id].file;
        uint64_t key = idx_plan_class_key(file->name);
        idx_plan_put(&plan, key, probes.methods + id);
        idx_plan_put(&plan, idx_plan_bytes_key(file->bytes), 0);
        if (idx_class_is_test_code(program, id)) idx_plan_put(&plan, idx_plan_test_class_key(file->name), 0);
        BR_EACH(method, idx_methods_of(program, id))
            idx_plan_put(&plan, idx_plan_method_key(key, method->member->name, method->member->descriptor),
                         idx_method_number(program, method));
    }
    BR_EACH(key, skips->skipped) idx_plan_put(&plan, idx_plan_skip_key(*key), 0);
    if (skips->awaiting.len) idx_plan_put(&plan, idx_plan_await_key(BR_S(""), 0), 0);
    BR_EACH(record, skips->awaiting) put_awaited(&plan, program, graph, selection, *record);
}
