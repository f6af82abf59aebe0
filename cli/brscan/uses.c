#include "cli/brscan/uses.h"

#include "classfile/annotations.h"
#include "classfile/references.h"
#include "common/buf.h"

enum { DEEPEST_SIGNATURE = 64 };

typedef struct {
    const cf_class *cls;
    unsigned places;
    use_visitor visit;
    void *context;
    const cf_member *from;
    use_kind kind; /* of what is found in the attribute being walked */
    bool in_value; /* the last token said that an annotation comes next, as a value */
} walk;

const char *use_kind_name(use_kind kind) {
    static const char *const NAMES[] = {
        [USE_CALL] = "call",
        [USE_HANDLE] = "handle",
        [USE_FIELD] = "field",
        [USE_TYPE] = "type",
        [USE_SUPERTYPE] = "supertype",
        [USE_DESCRIPTOR] = "descriptor",
        [USE_SIGNATURE] = "signature",
        [USE_CLASS_BOUND] = "class-bound",
        [USE_THROWS] = "throws",
        [USE_ANNOTATION] = "annotation",
        [USE_ANNOTATION_VALUE] = "annotation-value",
        [USE_INVISIBLE_ANNOTATION] = "invisible-annotation",
        [USE_TYPE_ANNOTATION] = "type-annotation",
        [USE_RECORD_COMPONENT] = "record-component",
        [USE_CONSTANT] = "constant",
        [USE_METHOD_TYPE] = "method-type",
    };
    return NAMES[kind];
}

static void visit_class(const walk *w, use_kind kind, br_str name) {
    if (br_str_starts(name, "[")) name = cf_type_class(name);
    if (name.len) w->visit(&(use){kind, w->from, {.owner = name}}, w->context);
}

static void visit_descriptor(const walk *w, use_kind kind, br_str descriptor) {
    for (size_t at = 0; at < descriptor.len; at++) {
        if (descriptor.ptr[at] != 'L') continue;
        br_str name = br_str_before(br_str_from(descriptor, at + 1), ';');
        visit_class(w, kind, name);
        at += name.len + 1;
    }
}

static br_str take_identifier(br_str *rest) {
    size_t len = 0;
    while (len < rest->len && rest->ptr[len] != ';' && rest->ptr[len] != '<' && rest->ptr[len] != '.') len++;
    br_str identifier = br_str_head(*rest, len);
    *rest = br_str_from(*rest, len);
    return identifier;
}

static bool take(br_str *rest, char wanted) {
    if (!rest->len || rest->ptr[0] != wanted) return false;
    *rest = br_str_from(*rest, 1);
    return true;
}

static void visit_signature_part(const walk *w, br_str *rest, unsigned depth);

/* After the 'L' of "La/Outer<TT;>.Inner<TU;>;", which names a/Outer and a/Outer$Inner. */
static void visit_class_signature(const walk *w, br_str *rest, unsigned depth) {
    br_buf nested = {0};
    for (br_str name = take_identifier(rest);; name = br_buf_view(&nested)) {
        visit_class(w, w->kind, name);
        if (take(rest, '<'))
            while (rest->len && !take(rest, '>')) visit_signature_part(w, rest, depth + 1);
        if (!take(rest, '.') || ++depth > DEEPEST_SIGNATURE) break;
        if (!nested.len) br_buf_str(&nested, name);
        br_buf_u1(&nested, '$');
        br_buf_str(&nested, take_identifier(rest));
    }
    take(rest, ';');
    br_buf_dispose(&nested);
}

/* Takes a class type, a type variable or one other character. */
static void visit_signature_part(const walk *w, br_str *rest, unsigned depth) {
    if (depth > DEEPEST_SIGNATURE)
        rest->len = 0;
    else if (take(rest, 'L'))
        visit_class_signature(w, rest, depth);
    else if (take(rest, 'T'))
        br_str_split(rest, ';');
    else
        *rest = br_str_from(*rest, 1);
}

/* JVMS 4.7.9.1. The name of a type parameter may start with 'L' or 'T', so it is stepped over. */
static void visit_signature(walk *w, br_str rest) {
    w->kind = w->from ? USE_SIGNATURE : USE_CLASS_BOUND;
    for (bool in_parameters = take(&rest, '<'); in_parameters && rest.len && !take(&rest, '>');) {
        br_str_split(&rest, ':');
        while (take(&rest, ':') || take(&rest, '[')) continue;
        visit_signature_part(w, &rest, 0);
    }
    w->kind = USE_SIGNATURE;
    while (rest.len) visit_signature_part(w, &rest, 0);
}

static void visit_token(cf_token token, uint16_t value, void *context) {
    walk *w = context;
    bool is_value = token == CF_TOKEN_TYPE || w->in_value;
    if (token <= CF_TOKEN_TYPE)
        visit_descriptor(w, is_value ? USE_ANNOTATION_VALUE : w->kind, cf_pool_utf8(w->cls, value));
    w->in_value = token == CF_TOKEN_NUMBER && value == '@';
}

static void visit_annotations(walk *w, const cf_attribute *attribute) {
    w->kind = USE_ANNOTATION;
    if (br_str_starts(attribute->name, "RuntimeInvisible")) w->kind = USE_INVISIBLE_ANNOTATION;
    if (br_str_ends(attribute->name, "TypeAnnotations")) w->kind = USE_TYPE_ANNOTATION;
    cf_annotations_walk(attribute, visit_token, w);
}

static void visit_attributes(walk *w, cf_attributes attributes) {
    for (cf_attribute attribute; cf_attribute_next(&attribute, &attributes, w->cls);) {
        br_cursor in = br_cursor_on(attribute.body);
        if (br_str_is(attribute.name, "Signature"))
            visit_signature(w, cf_pool_utf8(w->cls, br_u2(&in)));
        else if (br_str_is(attribute.name, "Exceptions"))
            for (br_u2(&in); in.left;) visit_class(w, USE_THROWS, cf_pool_text(w->cls, br_u2(&in), CF_CLASS));
        else if (!br_str_is(attribute.name, "Code"))
            visit_annotations(w, &attribute);
    }
}

static void visit_record_components(walk *w) {
    br_cursor in = br_cursor_on(cf_attribute_find(w->cls, w->cls->attributes, "Record"));
    for (uint16_t left = br_u2(&in); left && !in.failed; left--) {
        br_u4(&in); /* the name and descriptor, which its field has too */
        cf_attributes attributes = cf_attributes_read(&in);
        w->kind = USE_RECORD_COMPONENT;
        for (cf_attribute attribute; cf_attribute_next(&attribute, &attributes, w->cls);)
            cf_annotations_walk(&attribute, visit_token, w);
    }
}

static void visit_header(walk *w) {
    visit_class(w, USE_SUPERTYPE, w->cls->super_name);
    for (size_t i = 0; i < w->cls->interface_count; i++) visit_class(w, USE_SUPERTYPE, cf_class_interface(w->cls, i));
    visit_attributes(w, w->cls->attributes);
    visit_record_components(w);
}

static void visit_pool(const walk *w) {
    const cf_class *cls = w->cls;
    for (size_t index = 1; index < cls->pool_count; index++) {
        uint8_t tag = cf_pool_tag(cls, index);
        if (tag == CF_CLASS) visit_class(w, USE_CONSTANT, cf_pool_text(cls, index, CF_CLASS));
        if (tag == CF_METHOD_TYPE) visit_descriptor(w, USE_METHOD_TYPE, cf_pool_text(cls, index, CF_METHOD_TYPE));
        if (tag == CF_NAME_AND_TYPE)
            visit_descriptor(w, USE_DESCRIPTOR, cf_pool_utf8(cls, br_load_u2(cf_pool_body(cls, index) + 2)));
    }
}

static void visit_reference(const cf_reference *reference, void *context) {
    const walk *w = context;
    use found = {USE_FIELD, w->from, reference->target};
    if (reference->kind == CF_USE_TYPE) found.kind = USE_TYPE;
    if (cf_is_call(reference->kind)) found.kind = reference->by_handle ? USE_HANDLE : USE_CALL;
    if (w->places & (cf_is_call(reference->kind) ? IN_CALLS : IN_OTHER_CODE)) w->visit(&found, w->context);
    if (w->places & IN_OTHER_CODE) visit_descriptor(w, USE_DESCRIPTOR, reference->target.descriptor);
}

static int visit_members(walk *w, const cf_member *members, size_t count, br_error *err) {
    for (w->from = members; w->from < members + count; w->from++) {
        if (w->places & IN_DECLARATIONS) {
            visit_descriptor(w, USE_DESCRIPTOR, w->from->descriptor);
            visit_attributes(w, w->from->attributes);
        }
        if ((w->places & (IN_CALLS | IN_OTHER_CODE)) && !cf_references_visit(w->cls, w->from, visit_reference, w))
            return br_fail(err, BR_EFAIL, "the code of %.*s is malformed", BR_FMT(br_str_head(w->from->name, 200)));
    }
    return 0;
}

int uses_visit(const cf_class *cls, unsigned places, use_visitor visit, void *context, br_error *err) {
    walk w = {.cls = cls, .places = places, .visit = visit, .context = context};
    if (places & IN_DECLARATIONS) visit_header(&w);
    if (places & IN_POOL) visit_pool(&w);
    if (visit_members(&w, cls->fields, cls->field_count, err) < 0) return BR_EFAIL;
    return visit_members(&w, cls->methods, cls->method_count, err);
}
