/* Who calls a method: the project, a library or a test framework. */
#include "classfile/annotations.h"
#include "classfile/frameworks.h"
#include "index/program/program.h"

enum { DEEPEST_COMPOSITION = 3 };

bool idx_method_is_virtual(const idx_member *method) {
    return !(method->member->access & (CF_ACC_STATIC | CF_ACC_PRIVATE)) && method->member->name.ptr[0] != '<';
}

bool idx_method_is_callback(const idx_program *program, uint32_t cls, const idx_member *method) {
    const idx_class *owner = &program->classes.items[cls];
    return idx_method_is_virtual(method) && (method->member->access & (CF_ACC_PUBLIC | CF_ACC_PROTECTED)) &&
           (owner->has_open_supertype || idx_jdk_types_declare(owner->jdk_supertypes, method->member->name));
}

typedef struct {
    const idx_program *program;
    bool (*is_wanted)(br_str annotation);
    unsigned depth;
    bool found;
} search;

static void look_at(cf_token token, br_str name, void *context) {
    search *s = context;
    if (token != CF_TOKEN_ANNOTATION || s->found) return;
    s->found = s->is_wanted(name);
    uint32_t composed = s->found || s->depth == DEEPEST_COMPOSITION ? BR_NONE : idx_class_find(s->program, name);
    if (composed == BR_NONE) return;
    const cf_class *file = &s->program->classes.items[composed].file;
    s->depth++;
    cf_annotations_visit(file, file->attributes, look_at, s);
    s->depth--;
}

static bool is_annotated(const idx_program *program, const idx_member *method, bool (*is_wanted)(br_str annotation)) {
    search s = {.program = program, .is_wanted = is_wanted};
    cf_annotations_visit(idx_file_of(program, method), method->member->attributes, look_at, &s);
    return s.found;
}

static bool is_framework_annotation(br_str name) {
    return (cf_is_framework_class(name) && !br_str_starts(name, "org/apiguardian/")) ||
           br_str_starts(name, "org/spockframework/runtime/model/");
}

bool idx_method_is_test(const idx_program *program, const idx_member *method) {
    return is_annotated(program, method, cf_is_test_annotation);
}

bool idx_method_is_entry(const idx_program *program, const idx_member *method) {
    return is_annotated(program, method, is_framework_annotation);
}

static bool has_annotated(const idx_program *program, uint32_t cls, bool (*is_wanted)(br_str annotation)) {
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            if (is_annotated(program, method, is_wanted)) return true;
    return false;
}

bool idx_class_has_tests(const idx_program *program, uint32_t cls) {
    return has_annotated(program, cls, cf_is_test_annotation);
}

bool idx_class_is_test_code(const idx_program *program, uint32_t cls) {
    const cf_class *file = &program->classes.items[cls].file;
    if (cf_annotated_with(file, file->attributes, BR_ANY("org/testng/annotations/Test"))) return true;
    return has_annotated(program, cls, is_framework_annotation);
}

bool idx_class_holds_tests(const idx_program *program, uint32_t cls) {
    if (idx_class_has_tests(program, cls)) return true;
    br_ids nested = idx_class_members(program, cls);
    bool found = false;
    BR_EACH(inner, nested) found |= idx_class_holds_tests(program, *inner);
    free(nested.items);
    return found;
}
