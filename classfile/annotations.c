#include "classfile/annotations.h"

#include "classfile/code.h"

enum { DEEPEST_VALUE = 64 };

typedef struct {
    br_cursor in;
    cf_token_visitor visit;
    void *context;
} walk;

static uint16_t emit(walk *w, cf_token token, uint16_t value) {
    if (!w->in.failed) w->visit(token, value, w->context);
    return value;
}

static uint16_t count(walk *w) {
    return emit(w, CF_TOKEN_NUMBER, br_u2(&w->in));
}

static uint16_t byte(walk *w) {
    return emit(w, CF_TOKEN_NUMBER, br_u1(&w->in));
}

static void walk_annotation(walk *w, cf_token token, unsigned depth);

static void walk_value(walk *w, unsigned depth) {
    if (depth > DEEPEST_VALUE) br_cursor_fail(&w->in);
    uint16_t tag = byte(w);
    if (tag == '@') {
        walk_annotation(w, CF_TOKEN_INNER_ANNOTATION, depth + 1);
    } else if (tag == '[') {
        for (uint16_t left = count(w); left && !w->in.failed; left--) walk_value(w, depth + 1);
    } else {
        if (tag == 'c' || tag == 'e') emit(w, CF_TOKEN_TYPE, br_u2(&w->in));
        if (tag != 'c') emit(w, CF_TOKEN_CONSTANT, br_u2(&w->in));
    }
}

static void walk_annotation(walk *w, cf_token token, unsigned depth) {
    emit(w, token, br_u2(&w->in));
    for (uint16_t left = count(w); left && !w->in.failed; left--) {
        emit(w, CF_TOKEN_CONSTANT, br_u2(&w->in));
        walk_value(w, depth);
    }
}

/* JVMS 4.7.20.1, for targets outside code. */
static void walk_target(walk *w) {
    static const uint8_t SIZES[] = {[0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    uint16_t target = byte(w);
    if (target >= BR_COUNT(SIZES)) br_cursor_fail(&w->in);
    for (unsigned left = w->in.failed ? 0 : SIZES[target]; left; left--) byte(w);
    for (unsigned left = byte(w) * 2U; left; left--) byte(w);
}

static void walk_list(walk *w, cf_token token, bool has_targets) {
    for (uint16_t left = count(w); left && !w->in.failed; left--) {
        if (has_targets) walk_target(w);
        walk_annotation(w, token, 0);
    }
}

bool cf_annotations_walk(const cf_attribute *attribute, cf_token_visitor visit, void *context) {
    walk w = {br_cursor_on(attribute->body), visit, context};
    if (br_str_is(attribute->name, "AnnotationDefault")) {
        walk_value(&w, 0);
    } else if (!br_str_starts(attribute->name, "Runtime") || !br_str_ends(attribute->name, "Annotations")) {
        return false;
    } else if (br_str_ends(attribute->name, "ParameterAnnotations")) {
        for (uint16_t left = byte(&w); left; left--) walk_list(&w, CF_TOKEN_INNER_ANNOTATION, false);
    } else {
        bool on_types = br_str_ends(attribute->name, "TypeAnnotations");
        walk_list(&w, on_types ? CF_TOKEN_INNER_ANNOTATION : CF_TOKEN_ANNOTATION, on_types);
    }
    return true;
}

typedef struct {
    const cf_class *cls;
    cf_annotation_visitor visit;
    void *context;
} class_walk;

static void visit_class(cf_token token, uint16_t value, void *context) {
    const class_walk *w = context;
    br_str name = token <= CF_TOKEN_TYPE ? cf_type_class(cf_pool_utf8(w->cls, value)) : BR_S("");
    if (name.len) w->visit(token, name, w->context);
}

void cf_annotations_visit(const cf_class *cls, cf_attributes attributes, cf_annotation_visitor visit, void *context) {
    class_walk w = {cls, visit, context};
    for (cf_attribute attribute; cf_attribute_next(&attribute, &attributes, cls);)
        if (!br_str_starts(attribute.name, "RuntimeInvisible")) cf_annotations_walk(&attribute, visit_class, &w);
}

typedef struct {
    const char *const *prefixes;
    bool found;
} search;

static void match_prefix(cf_token token, br_str class_name, void *context) {
    search *wanted = context;
    if (token == CF_TOKEN_ANNOTATION && br_str_starts_any(class_name, wanted->prefixes)) wanted->found = true;
}

bool cf_annotated_with(const cf_class *cls, cf_attributes attributes, const char *const *prefixes) {
    search wanted = {prefixes, false};
    cf_annotations_visit(cls, attributes, match_prefix, &wanted);
    return wanted.found;
}
