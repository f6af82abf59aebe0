/*
 * The JVM's linkage checks (JVMS 5.3.5, 5.4.3 and 5.4.4), as far as the inputs allow. Whatever lies outside them fails
 * against both versions alike, and so is not reported.
 */
#include "classfile/references.h"
#include "cli/brscan/hash_set.h"
#include "cli/brscan/impact.h"
#include "cli/brscan/printable.h"
#include "common/hash.h"

#include <stdio.h>

static void show(report *out, const br_str *fields) {
    (void)out;
    printf("%-8.*s %.*s\n           needs %.*s: %.*s\n", BR_FMT(fields[0]), BR_FMT(fields[1]), BR_FMT(fields[2]),
           BR_FMT(fields[3]));
}

static const table BROKEN = {"broken", {"status", "name", "needs", "cause"}, show};

static bool share_package(const type *a, const type *b) {
    return br_str_eq(br_str_before_last(a->name, '/'), br_str_before_last(b->name, '/'));
}

static br_str nest_of(const type *of) {
    br_cursor in = br_cursor_on(cf_attribute_find(of->cls, of->cls->attributes, "NestHost"));
    return in.left ? cf_pool_text(of->cls, br_u2(&in), CF_CLASS) : of->name;
}

static bool can_access(const program *all, const type *user, resolved target) {
    uint16_t access = target.member->access;
    if (access & CF_ACC_PRIVATE) return br_str_eq(nest_of(user), nest_of(target.owner));
    if ((access & CF_ACC_PUBLIC) || share_package(user, target.owner)) return true;
    return (access & CF_ACC_PROTECTED) && program_inherits(all, user, target.owner->name);
}

/* Each of these gives why something does not link, or NULL if it does. */
static const char *check_class(const type *user, const type *target) {
    if (!target || !target->cls) return "the class is gone";
    return (target->cls->access & CF_ACC_PUBLIC) || share_package(user, target) ? NULL
                                                                                : "the class is no longer public";
}

static const char *check_kind(const type *target, bool wants_interface) {
    if (!(target->cls->access & CF_ACC_INTERFACE) == !wants_interface) return NULL;
    return wants_interface ? "the interface is now a class" : "the class is now an interface";
}

static const char *check_member(const program *all, const type *user, const type *owner,
                                const cf_reference *reference) {
    cf_symbol wanted = reference->target;
    resolved target = program_resolve(all, owner, wanted.name, wanted.descriptor);
    if (!target.member && is_method_of_object(wanted.name, wanted.descriptor)) return NULL;
    if (!target.member && program_unseen_ancestor(all, owner) && !br_str_is(wanted.name, "<init>"))
        return "it is gone, unless a supertype outside the inputs has it";
    if (!target.member) return "it is gone";
    uint16_t access = target.member->access;
    cf_reference_kind kind = reference->kind;
    bool wants_static = kind == CF_CALL_STATIC || kind == CF_GET_STATIC || kind == CF_PUT_STATIC;
    if (!(access & CF_ACC_STATIC) != !wants_static) return wants_static ? "it is no longer static" : "it is now static";
    if (!can_access(all, user, target)) return "it is no longer accessible";
    if ((kind == CF_PUT_FIELD || kind == CF_PUT_STATIC) && (access & CF_ACC_FINAL) && target.owner != user)
        return "it is now final";
    if (kind == CF_CALL_SPECIAL && (access & CF_ACC_ABSTRACT)) return "it is now abstract";
    bool instantiates =
        br_str_is(wanted.name, "<init>") && owner != user && !br_str_eq(user->cls->super_name, owner->name);
    return instantiates && (owner->cls->access & CF_ACC_ABSTRACT) ? "the class is now abstract" : NULL;
}

static const char *check_reference(const program *all, const type *user, const cf_reference *reference) {
    const type *owner = program_find(all, reference->target.owner);
    const char *cause = check_class(user, owner);
    if (cause || reference->kind == CF_USE_TYPE) return cause;
    if (cf_is_call(reference->kind) && !reference->by_handle)
        cause = check_kind(owner, cf_pool_tag(user->cls, reference->constant) == CF_INTERFACE_METHODREF);
    return cause ? cause : check_member(all, user, owner, reference);
}

static const char *check_supertype(const program *all, const type *user, br_str name, bool wants_interface) {
    const type *supertype = program_find(all, name);
    const char *cause = check_class(user, supertype);
    if (!cause) cause = check_kind(supertype, wants_interface);
    return cause || !(supertype->cls->access & CF_ACC_FINAL) ? cause : "the class is now final";
}

/* For a method that a supertype declares. */
static const char *check_inherited(const program *all, const type *user, cf_symbol method) {
    const type *owner = program_find(all, method.owner);
    const cf_member *declared = owner ? declared_member(owner->cls, method.name, method.descriptor) : NULL;
    if (!declared || (declared->access & (CF_ACC_STATIC | CF_ACC_PRIVATE))) return NULL;
    if (!(declared->access & (CF_ACC_FINAL | CF_ACC_ABSTRACT)) || !program_inherits(all, user, method.owner))
        return NULL;
    resolved selected = program_select(all, user, method.name, method.descriptor);
    if (declared->access & CF_ACC_FINAL)
        return selected.owner == user && can_access(all, user, (resolved){owner, declared})
                   ? "it is now final, and this class overrides it"
                   : NULL;
    if ((user->cls->access & CF_ACC_ABSTRACT) || is_method_of_object(method.name, method.descriptor)) return NULL;
    if (selected.member && !(selected.member->access & CF_ACC_ABSTRACT)) return NULL;
    return program_unseen_ancestor(all, user) ? "it is abstract, unless a supertype outside the inputs implements it"
                                              : "it is abstract, and this class does not implement it";
}

/* One class, as each of the two programs has it. */
typedef struct {
    report *out;
    const program *before, *after;
    const type *user_before, *user;
    const cf_member *method;
    hash_set printed;
    br_buf row;
} comparison;

static void compare(comparison *c, cf_symbol needed, const char *cause_before, const char *cause) {
    if (cause_before || !cause) return;
    br_buf_puts(&c->row, "broken\t");
    put_symbol(&c->row, symbol_of(c->user->cls, c->method));
    br_buf_u1(&c->row, '\t');
    put_symbol(&c->row, needed);
    br_buf_printf(&c->row, "\t%s\n", cause);
    if (hash_set_add(&c->printed, br_hash(0, br_buf_view(&c->row)))) report_flush(c->out, &c->row);
    c->row.len = 0;
}

static void compare_reference(const cf_reference *reference, void *context) {
    comparison *c = context;
    compare(c, reference->target, check_reference(c->before, c->user_before, reference),
            check_reference(c->after, c->user, reference));
}

static void compare_supertype(comparison *c, br_str name, bool is_interface) {
    compare(c, (cf_symbol){.owner = name}, check_supertype(c->before, c->user_before, name, is_interface),
            check_supertype(c->after, c->user, name, is_interface));
}

static void compare_class(comparison *c) {
    const cf_class *cls = c->user->cls;
    c->method = NULL;
    compare_supertype(c, cls->super_name, false);
    for (size_t i = 0; i < cls->interface_count; i++) compare_supertype(c, cf_class_interface(cls, i), true);
    for (uint32_t i = 1; i < c->user->lineage.len; i++) {
        const cf_class *supertype = ancestor(c->after, c->user, i)->cls;
        for (size_t j = 0; supertype && j < supertype->method_count; j++) {
            cf_symbol method = symbol_of(supertype, &supertype->methods[j]);
            const char *cause = check_inherited(c->after, c->user, method);
            if (cause) compare(c, method, check_inherited(c->before, c->user_before, method), cause);
        }
    }
    for (c->method = cls->methods; c->method < cls->methods + cls->method_count; c->method++)
        cf_references_visit(cls, c->method, compare_reference, c);
}

void report_broken_links(report *out, const program *before, const program *after) {
    comparison c = {.out = out, .before = before, .after = after};
    report_table(out, &BROKEN);
    for (c.user = after->types.items; c.user < after->types.items + after->types.len; c.user++) {
        c.user_before = program_find(before, c.user->name);
        /* The library's own classes differ between the programs, and were compiled together. */
        if (c.user->cls && c.user_before && c.user_before->cls == c.user->cls) compare_class(&c);
    }
    report_summary(out, "No longer link: %zu references", out->row_count);
    free(c.printed.slots);
    br_buf_dispose(&c.row);
}
