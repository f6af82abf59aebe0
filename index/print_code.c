/* Fingerprints of the inputs that are parts of the project's classes. */
#include "classfile/annotations.h"
#include "common/hash.h"
#include "index/program/statements.h"
#include "index/world.h"

static const char *const ANY_ANNOTATION[] = {"", NULL};

static const idx_member *member_named(const idx_program *program, uint32_t cls, br_str name) {
    uint32_t number = idx_member_declared(program, cls, idx_name_signature(name));
    if (br_str_has(name, "(")) return number < program->methods.len ? &program->methods.items[number] : NULL;
    return number < program->fields.len ? &program->fields.items[number] : NULL;
}

static uint64_t print_statement(idx_program *program, uint32_t field) {
    const idx_slice *statement = idx_statement_of(program, field);
    return statement ? statement->print : 0;
}

static uint64_t print_core(idx_program *program, uint32_t cls) {
    if (!program->prints_as_format_1) return idx_core_of(program, cls)->print;
    uint32_t initialiser = idx_class_initialiser(program, cls);
    return initialiser == BR_NONE ? IDX_ABSENT : idx_method_print(program, initialiser);
}

static uint64_t print_initialiser(idx_program *program, uint32_t id) {
    const idx_class *cls = &program->classes.items[id];
    uint64_t fallible = 0;
    for (uint32_t field = cls->first_field; field < cls->first_field + cls->file.field_count; field++) {
        const idx_slice *statement = idx_statement_of(program, field);
        if (statement && statement->may_throw) fallible += statement->print;
    }
    return (fallible & ~(uint64_t)IDX_CORE_BITS) | (print_core(program, id) ? 3 : 2);
}

/* `flipped` are the modifiers to take as the opposite of what they are. */
static uint64_t print_link(idx_program *program, const idx_class *cls, br_str name, uint16_t flipped) {
    uint64_t print = 1;
    BR_EACH(ancestor, cls->lineage) {
        const idx_member *found = member_named(program, *ancestor, name);
        if (!found) continue;
        cf_member member = *found->member;
        member.access ^= flipped;
        print = br_hash(br_hash_number(print, member.access), program->classes.items[*ancestor].name);
        if (cf_attribute_find(idx_file_of(program, found), member.attributes, "ConstantValue").ptr)
            print += cf_print_member(&program->printer, idx_file_of(program, found), &member);
        if (!br_str_has(name, "(")) print += print_statement(program, (uint32_t)(found - program->fields.items));
        if (!(program->classes.items[*ancestor].file.access & CF_ACC_INTERFACE)) break;
    }
    return print;
}

static bool has_other_body(const idx_program *program, const idx_class *cls, const idx_member *method) {
    BR_EACH(ancestor, cls->lineage) {
        uint32_t other =
            *ancestor == method->cls ? BR_NONE : idx_member_declared(program, *ancestor, method->signature);
        if (other != BR_NONE && program->methods.items[other].member->code.ptr) return true;
    }
    return false;
}

static bool may_override_library(const idx_program *program, uint32_t id, const idx_member *method) {
    const idx_class *cls = &program->classes.items[id];
    return idx_method_is_callback(program, id, method) && !idx_method_is_test(program, method) &&
           (cls->has_unknown_supertype || program->prints_as_format_1 ||
            idx_jdk_types_declare(cls->jdk_supertypes, method->member->name));
}

static uint64_t print_overrides(const idx_program *program, uint32_t id) {
    const idx_class *cls = &program->classes.items[id];
    uint64_t print = 1;
    BR_EACH(ancestor, cls->lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            if (idx_method_is_virtual(method) &&
                (has_other_body(program, cls, method) || may_override_library(program, id, method)))
                print += br_hash(method->signature, program->classes.items[*ancestor].name);
    return print;
}

/* Frameworks find annotated nested classes by themselves, as Spring does its test configurations. */
static uint64_t print_annotated_nested(idx_program *program, uint32_t outer) {
    uint64_t print = 0;
    br_ids members = idx_class_members(program, outer);
    BR_EACH(id, members) {
        const cf_class *nested = &program->classes.items[*id].file;
        if (cf_annotated_with(nested, nested->attributes, ANY_ANNOTATION) && !idx_class_holds_tests(program, *id))
            print += br_hash(cf_print_annotations(&program->printer, nested), nested->name);
    }
    free(members.items);
    return print;
}

static uint64_t print_own_class(idx_program *program, uint32_t id) {
    const idx_class *cls = &program->classes.items[id];
    const cf_class *file = &cls->file;
    uint64_t print =
        cf_print_annotations(&program->printer, file) + cf_print_facet(&program->printer, file, CF_CONSTRUCTORS);
    for (size_t i = 0; i < file->field_count; i++) {
        const cf_member *field = &file->fields[i];
        if (!(field->access & (CF_ACC_STATIC | CF_ACC_SYNTHETIC)) ||
            cf_annotated_with(file, field->attributes, ANY_ANNOTATION))
            print += cf_print_member(&program->printer, file, field);
    }
    BR_EACH(method, idx_methods_of(program, id)) {
        if ((method->member->access & CF_ACC_SYNTHETIC) || method->member->name.ptr[0] == '<') continue;
        bool is_marked = cf_annotated_with(file, method->member->attributes, ANY_ANNOTATION);
        /* A plain static method can hide a supertype's set-up. */
        bool hides = (method->member->access & CF_ACC_STATIC) && has_other_body(program, cls, method);
        if (is_marked ? !idx_method_is_test(program, method) : hides)
            print += cf_print_member(&program->printer, file, method->member);
    }
    return print + print_annotated_nested(program, id);
}

static uint64_t print_test_method(idx_program *program, const idx_class *cls, br_str method_name) {
    uint64_t print = IDX_ABSENT;
    BR_EACH(ancestor, cls->lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            if (br_str_eq(method->member->name, method_name))
                print += cf_print_member(&program->printer, idx_file_of(program, method), method->member);
    return print;
}

static uint64_t print_suite_set_up(idx_program *program) {
    static const char *const WIDE[] = {
        "org/testng/annotations/BeforeSuite",  "org/testng/annotations/AfterSuite",
        "org/testng/annotations/BeforeTest",   "org/testng/annotations/AfterTest",
        "org/testng/annotations/BeforeGroups", "org/testng/annotations/AfterGroups",
        "org/testng/annotations/Listeners",    NULL,
    };
    uint64_t print = 1;
    BR_EACH(cls, program->classes)
        if (cf_annotated_with(&cls->file, cls->file.attributes, WIDE))
            print += br_hash(cf_print_annotations(&program->printer, &cls->file), cls->name);
    BR_EACH(method, program->methods) {
        const cf_class *file = idx_file_of(program, method);
        if (cf_annotated_with(file, method->member->attributes, WIDE))
            print += br_hash(cf_print_member(&program->printer, file, method->member), file->name);
    }
    return print;
}

static uint64_t print_facet(idx_program *program, const idx_class *cls, cf_facet facet) {
    uint64_t print = cf_print_facet(&program->printer, &cls->file, facet);
    /* Reflection can read a field's value too. */
    for (uint32_t i = 0; facet == CF_FIELDS && i < cls->file.field_count; i++)
        if (!(cls->file.fields[i].access & CF_ACC_SYNTHETIC)) print += print_statement(program, cls->first_field + i);
    return print;
}

uint64_t idx_print_classes(const idx_program *program) {
    uint64_t print = 0;
    BR_EACH(cls, program->classes) print += br_hash(0, cls->file.bytes);
    return print | 1;
}

static bool is_redeclared(const idx_program *program, const idx_member *method) {
    BR_EACH(subtype, program->classes.items[method->cls].subtypes)
        if (idx_member_declared(program, *subtype, method->signature) != BR_NONE) return true;
    return false;
}

static uint64_t print_flipped(idx_program *program, const idx_node *node, uint32_t cls, const idx_member *found,
                              uint16_t flipped) {
    if (node->kind == IDX_LINK) return print_link(program, &program->classes.items[cls], node->name, flipped);
    cf_member method = *found->member;
    method.access ^= flipped;
    return cf_print_code(&program->printer, idx_file_of(program, found), &method);
}

/* The old modifiers are not stored, but there are few that they can have been. */
bool idx_is_only_loosened(idx_program *program, const idx_node *node) {
    static const uint16_t VISIBILITIES[] = {CF_ACC_PUBLIC, CF_ACC_PROTECTED, 0, CF_ACC_PRIVATE};
    uint32_t cls = node->kind <= IDX_LINK ? idx_class_find(program, br_str_before(node->name, '.')) : BR_NONE;
    if (cls == BR_NONE) return false;
    const idx_member *found = NULL;
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        if (!found && (node->kind == IDX_LINK || *ancestor == cls))
            found = member_named(program, *ancestor, node->name);
    if (!found) return false;
    uint16_t access = found->member->access, now = access & (CF_ACC_PUBLIC | CF_ACC_PROTECTED | CF_ACC_PRIVATE);
    /* A field that was final has no record of who would see a write to it. */
    bool may_flip_final = access & CF_ACC_FINAL ? now == CF_ACC_PRIVATE : br_str_has(node->name, "(");
    /* A subclass's method of the same name may start to override this one. */
    bool may_gain_overrides =
        br_str_has(node->name, "(") && idx_method_is_virtual(found) && is_redeclared(program, found);
    bool is_narrow_enough = false;
    for (size_t i = 0; i < BR_COUNT(VISIBILITIES); i++) {
        uint16_t was = VISIBILITIES[i], flipped = was ^ now;
        is_narrow_enough |= !flipped;
        if (!is_narrow_enough || (flipped && may_gain_overrides && was != CF_ACC_PROTECTED)) continue;
        if (print_flipped(program, node, cls, found, flipped) == node->print ||
            (may_flip_final && print_flipped(program, node, cls, found, flipped | CF_ACC_FINAL) == node->print))
            return true;
    }
    return false;
}

uint64_t idx_print_code(idx_program *program, idx_kind kind, br_str name) {
    if (kind == IDX_SUITE_SET_UP) return print_suite_set_up(program);
    br_str member_name = name, class_name = br_str_split(&member_name, '.');
    uint32_t id = idx_class_find(program, class_name);
    if (id == BR_NONE) return idx_library_of(program, class_name) == BR_NONE ? IDX_ABSENT : 1;
    const idx_class *cls = &program->classes.items[id];
    switch (kind) {
    case IDX_METHOD:
    case IDX_BODY: {
        uint32_t method = br_str_has(name, "(") ? idx_member_declared(program, id, idx_name_signature(name)) : BR_NONE;
        if (method >= program->methods.len) return IDX_ABSENT;
        bool is_sliced = kind == IDX_METHOD && method == idx_class_initialiser(program, id);
        return is_sliced ? print_core(program, id) : idx_method_print(program, method);
    }
    case IDX_LINK: return print_link(program, cls, name, 0);
    case IDX_CLASS: return cf_print_header(&program->printer, &cls->file);
    case IDX_OVERRIDES: return print_overrides(program, id);
    case IDX_INIT: return print_initialiser(program, id);
    case IDX_OWN_CLASS: return print_own_class(program, id) | 2;
    case IDX_TEST_METHOD: return print_test_method(program, cls, member_name);
    case IDX_LINES: return cf_print_lines(&cls->file);
    default: return print_facet(program, cls, (cf_facet)(kind - IDX_SHAPE)) | 2;
    }
}
