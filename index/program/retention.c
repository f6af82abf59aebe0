#include "index/program/retention.h"

#include "classfile/frameworks.h"
#include "index/program/library_calls.h"

static void retain_class(idx_retention *kept, const idx_program *program, br_str name, bool has_arguments) {
    uint32_t cls = idx_class_find(program, name);
    if (cls != BR_NONE) {
        br_ids_add_new(&kept->classes, cls);
    } else if (idx_type_is_container(name)) {
        kept->everything |= !has_arguments;
    } else if (!cf_is_jdk_class(name) || br_str_is_any(name, BR_ANY("java/lang/Object", "java/io/Serializable"))) {
        kept->everything |= !idx_type_is_value(name);
    } else {
        kept->callbacks |= idx_type_holds_callbacks(name);
    }
}

/* A descriptor or a signature (JVMS 4.7.9.1). A type variable adds nothing: its argument was seen where it was given.
 */
static void retain_types(idx_retention *kept, const idx_program *program, br_str text) {
    while (text.len) {
        char tag = text.ptr[0];
        size_t len = 1;
        if (tag == 'L' || tag == 'T' || tag == '.')
            while (len < text.len && !strchr(";<.", text.ptr[len])) len++;
        if (tag == 'L')
            retain_class(kept, program, (br_str){text.ptr + 1, len - 1}, len < text.len && text.ptr[len] == '<');
        kept->everything |= tag == '*' || tag == '.';
        text = br_str_from(text, len);
    }
}

void idx_retain_field(idx_retention *kept, const idx_program *program, const idx_member *field) {
    const cf_class *file = idx_file_of(program, field);
    br_cursor in = br_cursor_on(cf_attribute_find(file, field->member->attributes, "Signature"));
    br_str signature = cf_pool_utf8(file, br_u2(&in));
    if (!idx_type_is_value(cf_type_class(field->member->descriptor)))
        retain_types(kept, program, signature.len ? signature : field->member->descriptor);
}

void idx_retain_fields(idx_retention *kept, const idx_program *program, uint32_t cls, bool statics, bool instances) {
    BR_EACH(id, program->classes.items[cls].lineage) {
        const idx_class *ancestor = &program->classes.items[*id];
        for (uint32_t i = 0; i < ancestor->file.field_count; i++)
            if (ancestor->file.fields[i].access & CF_ACC_STATIC ? statics : instances)
                idx_retain_field(kept, program, &program->fields.items[ancestor->first_field + i]);
        /* A subclass gives its supertypes their type arguments, and a library's class has fields that we cannot see. */
        br_cursor in = br_cursor_on(cf_attribute_find(&ancestor->file, ancestor->file.attributes, "Signature"));
        br_str signature = cf_pool_utf8(&ancestor->file, br_u2(&in));
        if (instances && !(ancestor->file.access & CF_ACC_ENUM) && !br_str_starts(signature, "<")) {
            signature = br_str_before_last(br_str_from(signature, br_str_before(signature, '<').len), '>');
            retain_types(kept, program, signature);
        }
        kept->everything |= instances && idx_library_of(program, ancestor->file.super_name) != BR_NONE;
    }
}

static bool is_function(const idx_program *program, uint32_t cls) {
    BR_EACH(method, idx_methods_of(program, cls))
        if (idx_name_is_function(method->member->name) && idx_method_is_callback(program, cls, method)) return true;
    return false;
}

bool idx_retains_class(const idx_retention *kept, const idx_program *program, uint32_t cls) {
    if (kept->everything || (kept->callbacks && is_function(program, cls))) return true;
    BR_EACH(held, kept->classes)
        if (idx_class_extends(program, cls, *held)) return true;
    return false;
}

bool idx_retentions_meet(const idx_retention *a, const idx_retention *b, const idx_program *program) {
    if (a->everything || (a->callbacks && b->callbacks)) return true;
    BR_EACH(cls, a->classes)
        BR_EACH(held, b->classes)
            if (idx_class_extends(program, *cls, *held)) return true;
    BR_EACH(cls, b->classes)
        if (idx_retains_class(a, program, *cls)) return true;
    return false;
}

/* A lambda holds what it captures: its body's first parameters, and its `this`. */
static void retain_captures(idx_retention *kept, idx_program *program, uint32_t method) {
    const idx_effects *effects = idx_method_flow(program, method);
    BR_EACH(use, effects->flow) {
        if (!use->reference.lambda.name.len || !use->operand_count) continue;
        uint32_t implemented = idx_class_find(program, use->reference.lambda.owner), captured = use->operand_count;
        if (implemented == BR_NONE ? !kept->callbacks : !idx_retains_class(kept, program, implemented)) continue;
        cf_symbol body = use->reference.target;
        if (use->reference.kind != CF_CALL_STATIC && !br_str_is(body.name, "<init>") && captured--)
            retain_class(kept, program, body.owner, false);
        while (captured--) retain_types(kept, program, cf_descriptor_next(&body.descriptor));
    }
}

void idx_retain_built(idx_retention *kept, idx_program *program, const br_ids *methods) {
    br_ids opened = {0};
    for (uint32_t before = BR_NONE; !kept->everything && before != kept->classes.len + kept->callbacks;) {
        before = kept->classes.len + kept->callbacks;
        BR_EACH(method, *methods) {
            uint32_t cls = program->methods.items[*method].cls;
            if (before) retain_captures(kept, program, *method);
            if (!br_str_is(program->methods.items[*method].member->name, "<init>") ||
                !idx_retains_class(kept, program, cls) || !br_ids_add_new(&opened, cls))
                continue;
            /* Its superclasses' fields are part of the same object. */
            BR_EACH(ancestor, program->classes.items[cls].lineage) br_ids_add_new(&kept->parts, *ancestor);
            idx_retain_fields(kept, program, cls, false, true);
        }
    }
    br_ids_normalize(&kept->parts);
    free(opened.items);
}

void idx_retention_dispose(idx_retention *kept) {
    free(kept->classes.items);
    free(kept->parts.items);
    *kept = (idx_retention){0};
}
