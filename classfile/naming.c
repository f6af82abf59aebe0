#include "classfile/naming.h"

#include "classfile/references.h"
#include "common/hash.h"

enum { DEEPEST_LAMBDA = 32 };

static br_str without_number(br_str name) {
    while (name.len && name.ptr[name.len - 1] >= '0' && name.ptr[name.len - 1] <= '9') name.len--;
    return name;
}

static bool is_numbered(br_str name) {
    return without_number(name).len != name.len;
}

static uint64_t member_key(cf_symbol member) {
    return br_hash(br_hash(br_hash(0, member.owner), member.name), member.descriptor);
}

static br_str lookup(const cf_naming *naming, br_str key, br_str otherwise) {
    uint32_t place = br_map_get(&naming->renamed, key);
    return place == BR_NONE ? otherwise : naming->names.items[place];
}

br_str cf_stable_class(const cf_naming *naming, br_str class_name) {
    return is_numbered(class_name) ? lookup(naming, class_name, class_name) : class_name;
}

br_str cf_stable_member(const cf_naming *naming, cf_symbol member) {
    if (!is_numbered(member.name)) return member.name;
    uint64_t key = member_key(member);
    return lookup(naming, BR_KEY(key), member.name);
}

void cf_stable_descriptor(br_buf *out, const cf_naming *naming, br_str descriptor) {
    while (descriptor.len && memchr(descriptor.ptr, '$', descriptor.len)) {
        br_str before = br_str_before(descriptor, 'L');
        br_str name = br_str_before(br_str_from(descriptor, before.len + 1), ';');
        br_buf_str(out, br_str_head(descriptor, before.len + 1));
        br_buf_str(out, cf_stable_class(naming, name));
        descriptor = br_str_from(descriptor, before.len + 1 + name.len);
    }
    br_buf_str(out, descriptor);
}

/* Names `key` as the next of its `kind` inside `host`: "<kind><host:overload:place>". */
static br_str assign(cf_naming *naming, br_str key, br_str kind, cf_symbol host) {
    char *stem = br_arena_printf(&naming->arena, "%.*s<%.*s:%04x", BR_FMT(kind), BR_FMT(host.name),
                                 (unsigned)(br_hash(0, host.descriptor) & UINT16_MAX));
    uint64_t counter_key = br_hash(br_hash(0, host.owner), br_str_of(stem));
    uint32_t *counter = br_map_slot(&naming->counters, BR_KEY(counter_key));
    *counter = *counter == BR_NONE ? 1 : *counter + 1;
    br_str name = br_str_of(br_arena_printf(&naming->arena, "%s:%u>", stem, *counter));
    *br_map_slot(&naming->renamed, key) = naming->names.len;
    BR_PUSH(naming->names, name);
    return name;
}

static void name_anonymous_class(cf_naming *naming, const cf_class *cls) {
    br_cursor in = br_cursor_on(cf_attribute_find(cls, cls->attributes, "EnclosingMethod"));
    br_u2(&in);
    cf_symbol host = cf_pool_symbol(cls, br_u2(&in));
    if (in.failed) return;
    if (br_str_starts(host.name, "lambda$")) host.name = without_number(host.name);
    br_str outer = cf_stable_class(naming, br_str_before_last(cls->name, '$'));
    assign(naming, cls->name, br_str_of(br_arena_printf(&naming->arena, "%.*s$", BR_FMT(outer))), host);
}

typedef struct {
    cf_naming *naming;
    const cf_class *cls;
    br_map *unnamed; /* a lambda body's key to its place among the methods */
    cf_symbol host;
    unsigned depth;
} lambda_walk;

static bool is_lambda_body(const cf_member *method) {
    return (method->access & CF_ACC_PRIVATE) && is_numbered(method->name) &&
           (br_str_starts(method->name, "lambda$") || br_str_has(method->name, "$lambda"));
}

static void name_lambda(const cf_reference *reference, void *context) {
    const lambda_walk *outer = context;
    if (!reference->by_handle || outer->depth > DEEPEST_LAMBDA) return;
    uint64_t key = member_key(reference->target);
    uint32_t place = br_map_get(outer->unnamed, BR_KEY(key));
    if (place == BR_NONE) return;
    *br_map_slot(outer->unnamed, BR_KEY(key)) = BR_NONE;
    assign(outer->naming, BR_KEY(key), BR_S("lambda"), outer->host);
    lambda_walk inner = *outer;
    inner.depth++;
    cf_references_visit(outer->cls, &outer->cls->methods[place], name_lambda, &inner);
}

static void keep_last_member(const cf_reference *reference, void *context) {
    if (reference->kind != CF_USE_TYPE) *(cf_symbol *)context = reference->target;
}

static void name_methods(cf_naming *naming, const cf_class *cls) {
    br_map unnamed = {0};
    for (uint32_t i = 0; i < cls->method_count; i++) {
        const cf_member *method = &cls->methods[i];
        if (!is_numbered(method->name)) continue;
        uint64_t key = member_key((cf_symbol){cls->name, method->name, method->descriptor});
        if (is_lambda_body(method)) {
            *br_map_slot(&unnamed, BR_KEY(key)) = i;
        } else if ((method->access & CF_ACC_SYNTHETIC) && br_str_starts(method->name, "access$")) {
            cf_symbol accessed = {0};
            cf_references_visit(cls, method, keep_last_member, &accessed);
            assign(naming, BR_KEY(key), BR_S("access"), (cf_symbol){cls->name, accessed.name, method->descriptor});
        }
    }
    for (size_t i = 0; unnamed.entries && i < cls->method_count; i++) {
        const cf_member *method = &cls->methods[i];
        if (is_lambda_body(method) || br_str_is(method->name, "$deserializeLambda$")) continue;
        lambda_walk w = {naming, cls, &unnamed, {cls->name, method->name, method->descriptor}, 0};
        cf_references_visit(cls, method, name_lambda, &w);
    }
    br_map_dispose(&unnamed);
}

/* Shorter names first: that puts a class before those inside it, and $9 before $10. */
static int compare_classes(const void *left, const void *right) {
    br_str a = (*(const cf_class *const *)left)->name, b = (*(const cf_class *const *)right)->name;
    return a.len != b.len ? (a.len > b.len) - (a.len < b.len) : br_str_compare(a, b);
}

void cf_naming_init(cf_naming *naming, const cf_class *const *classes, size_t count) {
    *naming = (cf_naming){0};
    BR_VEC(const cf_class *) numbered = {0};
    for (size_t i = 0; i < count; i++) {
        br_str name = classes[i]->name;
        if (is_numbered(name) && br_str_ends(without_number(name), "$")) BR_PUSH(numbered, classes[i]);
        name_methods(naming, classes[i]);
    }
    if (numbered.len) qsort(numbered.items, numbered.len, sizeof *numbered.items, compare_classes);
    BR_EACH(cls, numbered) name_anonymous_class(naming, *cls);
    free(numbered.items);
    br_map_dispose(&naming->counters);
}

void cf_naming_dispose(cf_naming *naming) {
    br_map_dispose(&naming->renamed);
    br_map_dispose(&naming->counters);
    free(naming->names.items);
    br_arena_dispose(&naming->arena);
}
