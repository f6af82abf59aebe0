/* The edges that follow from the code alone: what a method, a class or a test class needs, whoever runs it. */
#include "classfile/annotations.h"
#include "classfile/frameworks.h"
#include "common/hash.h"
#include "index/fold/folding.h"
#include "index/program/library_calls.h"

static void need(folding *f, uint32_t from, uint32_t needed) {
    idx_graph_link(f->graph, from, needed);
}

uint32_t fold_class_node(folding *f, idx_kind kind, uint32_t cls) {
    if (cls == BR_NONE) return BR_NONE;
    if (kind > IDX_LINES) return fold_node(f, kind, f->program->classes.items[cls].name);
    uint32_t *known = &f->class_nodes[(size_t)cls * (IDX_LINES + 1) + kind];
    if (!*known) *known = fold_node(f, kind, f->program->classes.items[cls].name) + 1;
    return *known - 1;
}

uint32_t fold_jar_node(folding *f, uint32_t root) {
    const cf_root *jar = &f->program->classpath.roots.items[root];
    return jar->is_project ? BR_NONE : fold_node(f, IDX_JAR, idx_jar_name(jar));
}

static uint32_t library_node(folding *f, uint32_t root) {
    uint32_t jar = fold_jar_node(f, root);
    uint32_t library = jar == BR_NONE ? BR_NONE : fold_node(f, IDX_LIBRARY, f->graph->nodes.items[jar].name);
    need(f, library, jar);
    return library;
}

uint32_t fold_named_class(folding *f, br_str name) {
    if (br_str_starts(name, "[")) name = cf_type_class(name);
    if (name.len == 0 || br_str_starts(name, "java/")) return BR_NONE;
    uint32_t cls = idx_class_find(f->program, name);
    if (cls != BR_NONE) return fold_class_node(f, IDX_CLASS, cls);
    if (cf_is_framework_class(name)) return BR_NONE;
    uint32_t library = idx_library_of(f->program, name);
    return library != BR_NONE ? library_node(f, library) : fold_node(f, IDX_CLASS, name);
}

uint32_t fold_value_node(folding *f, uint32_t field) {
    return fold_node(f, IDX_VALUE, idx_state_name(f->program, field));
}

static void need_static_field(folding *f, uint32_t node, uint32_t field) {
    const idx_member *entry = &f->program->fields.items[field];
    if (!(entry->member->access & CF_ACC_STATIC)) return;
    need(f, node, fold_class_node(f, IDX_INIT, entry->cls));
    const idx_slice *statement = idx_statement_of(f->program, field);
    if (statement && statement->may_throw) need(f, node, fold_value_node(f, field));
    if (!(entry->member->access & CF_ACC_FINAL) || idx_field_holds_container(entry))
        need(f, node, fold_node(f, IDX_STATE, idx_state_name(f->program, field)));
}

uint32_t fold_use_node(folding *f, const idx_effects *effects, uint32_t use) {
    const cf_reference *reference = &effects->flow.items[use].reference;
    const idx_target *target = &effects->targets[use];
    if (target->cls == BR_NONE) return fold_named_class(f, reference->target.owner);
    if (reference->kind == CF_USE_TYPE) return fold_class_node(f, IDX_CLASS, target->cls);
    /* Most references name the declaring class, and many name the same member. */
    const idx_member *member = target->member == BR_NONE     ? NULL
                               : cf_is_call(reference->kind) ? &f->program->methods.items[target->member]
                                                             : &f->program->fields.items[target->member];
    uint32_t unshared = 0, *known = &unshared;
    if (member && member->cls == target->cls)
        known = &f->link_nodes[target->member + (cf_is_call(reference->kind) ? 0 : f->program->methods.len)];
    if (!*known) *known = fold_node(f, IDX_LINK, idx_symbol_name(f->program, reference->target)) + 1;
    return *known - 1;
}

static void link_use(folding *f, uint32_t node, const idx_effects *effects, uint32_t use) {
    const cf_reference *reference = &effects->flow.items[use].reference;
    need(f, node, fold_use_node(f, effects, use));
    if (effects->targets[use].state != BR_NONE)
        need(f, node, fold_node(f, IDX_STATE, idx_state_name(f->program, effects->targets[use].state)));
    if (idx_call_may_connect(reference)) need(f, node, fold_node(f, IDX_STATE, BR_S(IDX_NETWORK_DEFAULTS)));
    if (reference->lambda.owner.len)
        need(f, node, fold_class_node(f, IDX_OVERRIDES, idx_class_find(f->program, reference->lambda.owner)));
}

/* An initialiser comes before whatever fills its fields later, so it needs only those that a statement gives it. */
static bool is_own_business(folding *f, const idx_member *initialiser, uint32_t use) {
    cf_reference_kind kind = initialiser->effects->flow.items[use].reference.kind;
    uint32_t field = initialiser->effects->targets[use].member;
    if ((kind != CF_PUT_STATIC && kind != CF_GET_STATIC) || field == BR_NONE) return false;
    const idx_member *entry = &f->program->fields.items[field];
    return entry->cls == initialiser->cls &&
           (kind == CF_PUT_STATIC || ((entry->member->access & CF_ACC_FINAL) && !idx_statement_of(f->program, field)));
}

void fold_link_slice(folding *f, uint32_t node, uint32_t initialiser, const idx_slice *slice) {
    const idx_effects *effects = idx_method_effects(f->program, initialiser);
    for (uint32_t i = 0; i < effects->flow.len; i++)
        if (idx_slice_has(slice, &effects->flow.items[i]) &&
            !is_own_business(f, &f->program->methods.items[initialiser], i))
            link_use(f, node, effects, i);
}

static void link_method(folding *f, uint32_t node, uint32_t method) {
    const idx_member *entry = &f->program->methods.items[method];
    need(f, node, fold_class_node(f, IDX_INIT, entry->cls));
    if (br_str_is(entry->member->name, "<clinit>")) {
        fold_link_slice(f, node, method, idx_core_of(f->program, entry->cls));
        return;
    }
    if (br_str_is(entry->member->name, "<init>")) need(f, node, fold_class_node(f, IDX_OVERRIDES, entry->cls));
    const idx_effects *effects = idx_method_effects(f->program, method);
    for (uint32_t i = 0; i < effects->flow.len; i++) link_use(f, node, effects, i);
}

static void link_reference(folding *f, uint32_t node, uint32_t cls, br_str name) {
    need(f, node, fold_class_node(f, IDX_CLASS, cls));
    uint32_t field = br_str_has(name, "(") ? BR_NONE : idx_member_resolve(f->program, cls, idx_name_signature(name));
    if (field != BR_NONE) need_static_field(f, node, field);
}

typedef struct {
    folding *f;
    uint32_t node;
} annotated;

static void need_annotation_class(cf_token token, br_str name, void *context) {
    const annotated *user = context;
    uint32_t cls = idx_class_find(user->f->program, name);
    need(user->f, user->node, fold_named_class(user->f, name));
    if (token == CF_TOKEN_TYPE) return;
    need(user->f, user->node, fold_class_node(user->f, IDX_SHAPE + CF_METHODS, cls)); /* its defaults */
    need(user->f, user->node, fold_class_node(user->f, IDX_SHAPE + CF_CLASS_DETAILS, cls));
}

static void need_annotations(folding *f, uint32_t node, const cf_class *file, cf_attributes attributes) {
    cf_annotations_visit(file, attributes, need_annotation_class, &(annotated){f, node});
}

static void link_facet(folding *f, uint32_t node, uint32_t id, cf_facet facet) {
    const idx_class *cls = &f->program->classes.items[id];
    const cf_class *file = &cls->file;
    if (facet == CF_CLASS_DETAILS) need_annotations(f, node, file, file->attributes);
    for (uint32_t i = 0; facet == CF_FIELDS && i < file->field_count; i++) {
        need_annotations(f, node, file, file->fields[i].attributes);
        need_static_field(f, node, cls->first_field + i); /* reflection can read its value too */
    }
    if (facet == CF_METHODS || facet == CF_CONSTRUCTORS)
        BR_EACH(method, idx_methods_of(f->program, id))
            if (br_str_is(method->member->name, "<init>") == (facet == CF_CONSTRUCTORS))
                need_annotations(f, node, file, method->member->attributes);
}

static void link_own_class(folding *f, uint32_t node, uint32_t id) {
    const idx_class *cls = &f->program->classes.items[id];
    need(f, node, fold_class_node(f, IDX_CLASS, id));
    BR_EACH(ancestor, cls->lineage) need(f, node, fold_class_node(f, IDX_OWN_CLASS, *ancestor));
    need_annotations(f, node, &cls->file, cls->file.attributes);
    for (size_t i = 0; i < cls->file.field_count; i++)
        need_annotations(f, node, &cls->file, cls->file.fields[i].attributes);
    BR_EACH(method, idx_methods_of(f->program, id))
        if (!idx_method_is_test(f->program, method)) need_annotations(f, node, &cls->file, method->member->attributes);
}

static void link_test_method(folding *f, uint32_t node, uint32_t id, br_str name) {
    BR_EACH(ancestor, f->program->classes.items[id].lineage)
        BR_EACH(method, idx_methods_of(f->program, *ancestor)) {
            if (!br_str_eq(method->member->name, name)) continue;
            need_annotations(f, node, idx_file_of(f->program, method), method->member->attributes);
            /* An argument source may list an enum that only the parameter's type names. */
            br_str rest = method->member->descriptor;
            for (br_str type; (type = cf_descriptor_next(&rest)).len;)
                need(f, node, fold_named_class(f, cf_type_class(type)));
        }
}

static void link_class(folding *f, uint32_t node, uint32_t id) {
    const cf_class *file = &f->program->classes.items[id].file;
    need(f, node, fold_named_class(f, file->super_name));
    for (size_t i = 0; i < file->interface_count; i++) need(f, node, fold_named_class(f, cf_class_interface(file, i)));
    /* The JDK caches an enum's constants, so later users run none of its code. */
    if (file->access & CF_ACC_ENUM) need(f, node, fold_class_node(f, IDX_INIT, id));
}

static void link_code(folding *f, uint32_t node, idx_kind kind, br_str name) {
    br_str member = name;
    uint32_t cls = idx_class_find(f->program, br_str_split(&member, '.'));
    if (cls == BR_NONE) return;
    switch (kind) {
    case IDX_METHOD: link_method(f, node, idx_member_find(f->program, name)); break;
    case IDX_LINK: link_reference(f, node, cls, name); break;
    case IDX_CLASS: link_class(f, node, cls); break;
    case IDX_OWN_CLASS: link_own_class(f, node, cls); break;
    case IDX_TEST_METHOD: link_test_method(f, node, cls, member); break;
    case IDX_INIT:
        need(f, node, fold_class_node(f, IDX_CLASS, cls));
        BR_EACH(ancestor, f->program->classes.items[cls].lineage)
            need(f, node, fold_class_node(f, IDX_INIT, *ancestor));
        break;
    default:
        if (kind >= IDX_SHAPE && kind < IDX_LINES) link_facet(f, node, cls, (cf_facet)(kind - IDX_SHAPE));
    }
}

void fold_void(folding *f, uint32_t node) {
    idx_node *voided = &f->graph->nodes.items[node];
    voided->print = br_hash_number(voided->print, (uint64_t)f->world->started.tv_nsec);
}

uint32_t fold_node(folding *f, idx_kind kind, br_str name) {
    uint32_t id = idx_graph_node(f->graph, kind, name);
    while (f->is_linked.len <= id) BR_PUSH(f->is_linked, false);
    if (f->is_linked.items[id] || !idx_is_input(kind)) return id;
    f->is_linked.items[id] = true;
    name = f->graph->nodes.items[id].name; /* the argument may be in scratch memory */
    /* A fingerprint that survived selection is still right, short of a change on disk since then. */
    if (f->graph->nodes.items[id].print == IDX_ABSENT)
        f->graph->nodes.items[id].print = idx_world_print(f->world, kind, name);
    if (kind < IDX_SUITE_SET_UP) link_code(f, id, kind, name);
    return id;
}

uint32_t fold_body_node(folding *f, uint32_t method) {
    uint32_t *known = &f->methods[method].body_node;
    if (!*known) *known = fold_node(f, IDX_BODY, idx_member_name(f->program, &f->program->methods.items[method])) + 1;
    return *known - 1;
}

uint32_t fold_probe_node(folding *f, uint32_t probe) {
    if (f->probe_nodes[probe]) return f->probe_nodes[probe] - 1;
    idx_probe_counts probes = idx_program_probes(f->program);
    uint32_t node;
    if (probe < probes.methods)
        node = fold_node(f, IDX_METHOD, idx_member_name(f->program, &f->program->methods.items[probe]));
    else if (probe < idx_first_root_probe(probes))
        node = fold_class_node(f, IDX_CLASS, probe - probes.methods);
    else
        node = library_node(f, probe - idx_first_root_probe(probes));
    f->probe_nodes[probe] = node + 1;
    return node;
}

void fold_link_probe(folding *f, uint32_t node, uint32_t probe) {
    need(f, node, fold_probe_node(f, probe));
    idx_kind kind = f->graph->nodes.items[node].kind;
    if (probe >= f->program->methods.len || kind == IDX_INIT || kind == IDX_VALUE ||
        !br_str_is(f->program->methods.items[probe].member->name, "<clinit>"))
        return;
    /* Any other scope may depend on any statement of an initialiser. */
    need(f, node, fold_body_node(f, probe));
    fold_link_slice(f, node, probe, NULL);
}

void fold_link_to_rosters(folding *f, uint32_t jar_probe) {
    fold_probe_node(f, jar_probe); /* so that the jars which refer to it need it */
    uint32_t jar = fold_jar_node(f, jar_probe - idx_first_root_probe(idx_program_probes(f->program)));
    need(f, fold_node(f, IDX_DISCOVERY, BR_S("")), jar);
}

uint32_t fold_test_method_node(folding *f, br_str class_name, br_str method) {
    if (!method.len || idx_class_find(f->program, class_name) == BR_NONE) return BR_NONE;
    f->text.len = 0;
    br_buf_printf(&f->text, "%.*s.%.*s", BR_FMT(cf_stable_class(&f->program->naming, class_name)), BR_FMT(method));
    return fold_node(f, IDX_TEST_METHOD, br_buf_view(&f->text));
}
