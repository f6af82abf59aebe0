#include "index/program/program.h"

#include "classfile/code.h"

#include "common/hash.h"

static void read_class(idx_program *program, const cf_resource *resource, br_buf *bytes) {
    br_error err;
    idx_class cls = {.resource = resource};
    bytes->len = 0;
    int rc = cf_resource_read(bytes, &program->classpath, resource, &err);
    if (rc == 0) rc = cf_class_parse(&cls.file, br_arena_str(&program->arena, br_buf_view(bytes)), &err);
    /* A class file away from its package's folder is only a resource. */
    if (rc == 0 && br_str_eq(cls.file.name, cf_resource_class(resource))) {
        BR_PUSH(program->classes, cls);
        return;
    }
    if (rc < 0 && program->unreadable++ == 0)
        br_fail(&program->first_unreadable, rc, "%s: %s", resource->name.ptr, err.message);
    cf_class_dispose(&cls.file);
}

static void name_classes(idx_program *program) {
    const cf_class **files = br_alloc(program->classes.len, sizeof(const cf_class *));
    for (uint32_t id = 0; id < program->classes.len; id++) files[id] = &program->classes.items[id].file;
    cf_naming_init(&program->naming, files, program->classes.len);
    free(files);
    program->printer.naming = &program->naming;
    for (uint32_t id = 0; id < program->classes.len; id++) {
        idx_class *cls = &program->classes.items[id];
        cls->name = cf_stable_class(&program->naming, cls->file.name);
        *br_map_slot(&program->classes_by_name, cls->name) = id;
        *br_map_slot(&program->classes_by_name, cls->file.name) = id;
    }
}

static idx_member number_member(idx_program *program, uint32_t cls, const cf_member *member, uint32_t number) {
    idx_member entry = {.cls = cls, .member = member};
    entry.signature = idx_name_signature(idx_member_name(program, &entry));
    uint64_t key = entry.signature + cls;
    *br_map_slot(&program->members_by_signature, BR_KEY(key)) = number;
    return entry;
}

static void number_members(idx_program *program, uint32_t id) {
    idx_class *cls = &program->classes.items[id];
    cls->first_method = program->methods.len;
    cls->first_field = program->fields.len;
    for (size_t i = 0; i < cls->file.method_count; i++)
        BR_PUSH(program->methods, number_member(program, id, &cls->file.methods[i], program->methods.len));
    for (size_t i = 0; i < cls->file.field_count; i++)
        BR_PUSH(program->fields, number_member(program, id, &cls->file.fields[i], program->fields.len));
}

static void add_supertype(idx_program *program, idx_class *cls, br_str name) {
    uint32_t supertype = idx_class_find(program, name);
    if (supertype != BR_NONE) {
        br_ids_add_new(&cls->lineage, supertype);
        return;
    }
    idx_jdk_knowledge known = idx_jdk_types_add(&cls->jdk_supertypes, name);
    cls->has_open_supertype |= known != IDX_CALLS_KNOWN;
    cls->has_unknown_supertype |= known == IDX_NOTHING_KNOWN;
}

static void trace_lineage(idx_program *program, uint32_t id) {
    idx_class *cls = &program->classes.items[id];
    BR_PUSH(cls->lineage, id);
    for (uint32_t i = 0; i < cls->lineage.len; i++)
        add_supertype(program, cls, program->classes.items[cls->lineage.items[i]].file.super_name);
    for (uint32_t i = 0; i < cls->lineage.len; i++) {
        idx_class *ancestor = &program->classes.items[cls->lineage.items[i]];
        for (size_t k = 0; k < ancestor->file.interface_count; k++)
            add_supertype(program, cls, cf_class_interface(&ancestor->file, k));
        if (i) BR_PUSH(ancestor->subtypes, id);
    }
}

static void find_empty_arrays(idx_program *program, uint32_t id) {
    const idx_class *cls = &program->classes.items[id];
    uint32_t initialiser = idx_class_initialiser(program, id);
    cf_code code;
    if (initialiser == BR_NONE || !cf_code_parse(&code, program->methods.items[initialiser].member)) return;
    br_ids stored = {0};
    uint8_t last = CF_OP_NOP;
    bool has_empty = false, has_branched = false;
    for (cf_instruction at = {0}; cf_instruction_next(&at, &code); last = at.opcode) {
        cf_symbol field =
            at.opcode == CF_OP_PUTSTATIC ? cf_pool_symbol(&cls->file, cf_instruction_constant(&at)) : (cf_symbol){0};
        for (uint32_t i = 0; br_str_starts(field.descriptor, "[") && br_str_eq(field.owner, cls->file.name) &&
                             i < cls->file.field_count;
             i++)
            if (br_str_eq(cls->file.fields[i].name, field.name) && (cls->file.fields[i].access & CF_ACC_FINAL))
                program->fields.items[cls->first_field + i].is_empty_array =
                    br_ids_add_new(&stored, i) && has_empty && !has_branched;
        has_empty = last == CF_OP_ICONST_0 && (at.opcode == CF_OP_NEWARRAY || at.opcode == CF_OP_ANEWARRAY);
        /* As in `wide ? new int[9] : new int[0]`. */
        has_branched = at.opcode != CF_OP_PUTSTATIC && (has_branched || cf_instruction_jump_count(&at));
    }
    free(stored.items);
}

void idx_program_load(idx_program *program) {
    br_buf bytes = {0};
    BR_EACH(resource, program->classpath.resources)
        if (program->classpath.roots.items[resource->root].is_project && cf_resource_class(resource).len)
            read_class(program, resource, &bytes);
    br_buf_dispose(&bytes);
    idx_program_number(program);
}

void idx_program_number(idx_program *program) {
    name_classes(program);
    for (uint32_t id = 0; id < program->classes.len; id++) {
        number_members(program, id);
        trace_lineage(program, id);
        find_empty_arrays(program, id);
    }
}

void idx_program_dispose(idx_program *program) {
    BR_EACH(cls, program->classes) {
        cf_class_dispose(&cls->file);
        free(cls->lineage.items);
        free(cls->subtypes.items);
    }
    free(program->classes.items);
    free(program->methods.items);
    free(program->fields.items);
    free(program->foreign_states.items);
    cf_printer_dispose(&program->printer);
    cf_naming_dispose(&program->naming);
    cf_classpath_dispose(&program->classpath);
    br_map_dispose(&program->classes_by_name);
    br_map_dispose(&program->members_by_signature);
    br_map_dispose(&program->foreign_states_by_name);
    br_buf_dispose(&program->text);
    br_arena_dispose(&program->arena);
    *program = (idx_program){0};
}

idx_probe_counts idx_program_probes(const idx_program *program) {
    return (idx_probe_counts){program->methods.len, program->classes.len, program->classpath.roots.len};
}

uint32_t idx_class_find(const idx_program *program, br_str name) {
    return br_map_get(&program->classes_by_name, name);
}

uint32_t idx_library_of(const idx_program *program, br_str class_name) {
    static const char SUFFIX[] = ".class";
    char name[1024];
    if (br_str_starts(class_name, "java/") || class_name.len == 0 || class_name.len > sizeof name - sizeof SUFFIX)
        return BR_NONE;
    memcpy(mempcpy(name, class_name.ptr, class_name.len), SUFFIX, sizeof SUFFIX);
    const cf_resource *resource = cf_classpath_find(&program->classpath, br_str_of(name));
    return resource && !program->classpath.roots.items[resource->root].is_project ? resource->root : BR_NONE;
}

bool idx_class_extends(const idx_program *program, uint32_t cls, uint32_t supertype) {
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        if (*ancestor == supertype) return true;
    return false;
}

uint32_t idx_class_initialiser(const idx_program *program, uint32_t cls) {
    return idx_member_declared(program, cls, idx_name_signature(BR_S(".<clinit>()V")));
}

br_str idx_symbol_name(idx_program *program, cf_symbol symbol) {
    br_buf *text = &program->text;
    text->len = 0;
    br_buf_str(text, cf_stable_class(&program->naming, symbol.owner));
    br_buf_u1(text, '.');
    br_buf_str(text, cf_stable_member(&program->naming, symbol));
    if (!br_str_starts(symbol.descriptor, "(")) br_buf_u1(text, ':');
    cf_stable_descriptor(text, &program->naming, symbol.descriptor);
    if (text->failed) br_out_of_memory();
    return br_buf_view(text);
}

br_str idx_member_name(idx_program *program, const idx_member *member) {
    return idx_symbol_name(
        program, (cf_symbol){idx_file_of(program, member)->name, member->member->name, member->member->descriptor});
}

uint64_t idx_name_signature(br_str name) {
    br_str_split(&name, '.');
    return br_hash(0, name);
}

uint32_t idx_member_declared(const idx_program *program, uint32_t cls, uint64_t signature) {
    uint64_t key = signature + cls;
    return br_map_get(&program->members_by_signature, BR_KEY(key));
}

uint32_t idx_member_resolve(const idx_program *program, uint32_t cls, uint64_t signature) {
    BR_EACH(ancestor, program->classes.items[cls].lineage) {
        uint32_t member = idx_member_declared(program, *ancestor, signature);
        if (member != BR_NONE) return member;
    }
    return BR_NONE;
}

uint32_t idx_member_find(const idx_program *program, br_str name) {
    uint32_t cls = idx_class_find(program, br_str_before(name, '.'));
    return cls == BR_NONE ? BR_NONE : idx_member_declared(program, cls, idx_name_signature(name));
}

br_ids idx_class_members(const idx_program *program, uint32_t cls) {
    const cf_class *file = &program->classes.items[cls].file;
    br_ids members = {0};
    br_cursor in = cf_inner_classes(file);
    for (cf_inner_class inner; cf_inner_class_next(&inner, &in, file);) {
        /* A member's name is longer, so that a damaged class cannot hold itself. */
        bool is_member = br_str_eq(inner.outer, file->name) && inner.name.len > file->name.len;
        uint32_t id = is_member ? idx_class_find(program, inner.name) : BR_NONE;
        if (id != BR_NONE) br_ids_add_new(&members, id);
    }
    return members;
}

uint64_t idx_method_print(idx_program *program, uint32_t method) {
    idx_member *entry = &program->methods.items[method];
    if (!entry->code_print)
        entry->code_print = cf_print_code(&program->printer, idx_file_of(program, entry), entry->member);
    return entry->code_print;
}
