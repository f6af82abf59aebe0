/* brscan diff: compares two versions by fingerprints, matching classes and members by their stable names. */
#include "cli/brscan/commands.h"
#include "cli/brscan/impact.h"
#include "cli/brscan/printable.h"

#include <stdio.h>

enum { OLD, NEW };

static void show(report *out, const br_str *fields) {
    (void)out;
    printf(fields[2].len ? "%-8.*s %.*s  (%.*s)\n" : "%-8.*s %.*s%.*s\n", BR_FMT(fields[0]), BR_FMT(fields[1]),
           BR_FMT(fields[2]));
}

static const table CHANGES = {"changes", {"status", "name", "part"}, show};

/* A class, or a member of it, under its stable name. */
typedef struct {
    br_str key;
    const cf_class *cls;
    const cf_member *member;
} item;

typedef BR_VEC(item) item_list;

typedef struct {
    report *out;
    version versions[2];
    cf_naming namings[2];
    cf_printer printers[2];
    br_arena keys;
    br_buf text;
    size_t changes;
} differ;

static int compare_items(const void *left, const void *right) {
    return br_str_compare(((const item *)left)->key, ((const item *)right)->key);
}

static item_list list_classes(differ *d, int side) {
    const library *all = &d->versions[side].classes;
    BR_VEC(const cf_class *) classes = {0};
    for (uint32_t i = 0; i < all->classes.len; i++) {
        const cf_class *cls = &all->classes.items[i].cls;
        if (br_map_get(&all->first, cls->name) == i) BR_PUSH(classes, cls);
    }
    cf_naming_init(&d->namings[side], classes.items, classes.len);
    d->printers[side].naming = &d->namings[side];
    item_list items = {0};
    BR_EACH(cls, classes) BR_PUSH(items, (item){cf_stable_class(&d->namings[side], (*cls)->name), *cls, NULL});
    free(classes.items);
    return items;
}

static item_list list_members(differ *d, int side, const cf_class *cls) {
    item_list items = {0};
    for (uint32_t i = 0; i < member_count(cls); i++) {
        const cf_member *member = member_at(cls, i);
        br_buf_str(&d->text, cf_stable_member(&d->namings[side], symbol_of(cls, member)));
        br_buf_u1(&d->text, '\0');
        cf_stable_descriptor(&d->text, &d->namings[side], member->descriptor);
        BR_PUSH(items, (item){br_arena_str(&d->keys, br_buf_view(&d->text)), cls, member});
        d->text.len = 0;
    }
    return items;
}

/* Either item may be NULL. */
static void note_change(differ *d, const item *old, const item *new, const char *part) {
    if (old) BR_PUSH(d->versions[OLD].changed, symbol_of(old->cls, old->member));
    if (new) BR_PUSH(d->versions[NEW].changed, symbol_of(new->cls, new->member));
    br_buf_puts(&d->text, !old ? "added\t" : !new ? "removed\t" : "changed\t");
    const version *side = &d->versions[new ? NEW : OLD];
    put_symbol(&d->text, side->changed.items[side->changed.len - 1]);
    br_buf_printf(&d->text, "\t%s\n", part);
    report_flush(d->out, &d->text);
    d->changes++;
}

typedef void (*pair_comparer)(differ *d, const item *old, const item *new);

/* Frees both lists. */
static void compare_lists(differ *d, item_list old, item_list new, pair_comparer compare) {
    if (old.len) qsort(old.items, old.len, sizeof(item), compare_items);
    if (new.len) qsort(new.items, new.len, sizeof(item), compare_items);
    for (uint32_t i = 0, j = 0; i < old.len || j < new.len;) {
        int order = i == old.len ? 1 : j == new.len ? -1 : compare_items(&old.items[i], &new.items[j]);
        if (order < 0)
            note_change(d, &old.items[i++], NULL, "");
        else if (order > 0)
            note_change(d, NULL, &new.items[j++], "");
        else
            compare(d, &old.items[i++], &new.items[j++]);
    }
    free(old.items);
    free(new.items);
}

static void compare_members(differ *d, const item *old, const item *new) {
    cf_printer *before = &d->printers[OLD], *after = &d->printers[NEW];
    /* The fingerprint of code takes in the modifiers, which here belong to the declaration alone. */
    cf_member body = *new->member;
    body.access = old->member->access;
    bool code = cf_print_code(before, old->cls, old->member) != cf_print_code(after, new->cls, &body);
    if (print_declaration(before, old->cls, old->member) != print_declaration(after, new->cls, new->member))
        note_change(d, old, new, code ? "declaration and code" : "declaration");
    else if (code)
        note_change(d, old, new, "code");
}

static void compare_classes(differ *d, const item *old, const item *new) {
    cf_printer *before = &d->printers[OLD], *after = &d->printers[NEW];
    if (cf_print_header(before, old->cls) != cf_print_header(after, new->cls)) note_change(d, old, new, "header");
    if (cf_print_annotations(before, old->cls) != cf_print_annotations(after, new->cls))
        note_change(d, old, new, "annotations");
    compare_lists(d, list_members(d, OLD, old->cls), list_members(d, NEW, new->cls), compare_members);
}

/* The class path may hold either version, which must not stand in for what the other lacks. */
static void report_impact(differ *d, const options *given) {
    library users;
    library_load(&users, d->out, given, (input_list){&given->impact, 1});
    for (int side = OLD; side <= NEW; side++) {
        program *all = &d->versions[side].with_users;
        program_add(all, &d->versions[side].classes, NULL);
        program_add(all, &users, &d->versions[!side].classes);
        program_link(all);
    }
    report_reach(d->out, d->versions, &users, given->max_edges);
    report_broken_links(d->out, &d->versions[OLD].with_users, &d->versions[NEW].with_users);
    library_dispose(&users);
}

bool run_diff(report *out, const options *given) {
    differ d = {.out = out};
    for (int side = OLD; side <= NEW; side++)
        library_load(&d.versions[side].classes, out, given, (input_list){&given->operands.items[side], 1});
    report_table(out, &CHANGES);
    compare_lists(&d, list_classes(&d, OLD), list_classes(&d, NEW), compare_classes);
    report_summary(out, "Changes: %zu", d.changes);
    if (given->impact) report_impact(&d, given);
    for (int side = OLD; side <= NEW; side++) {
        cf_printer_dispose(&d.printers[side]);
        cf_naming_dispose(&d.namings[side]);
        program_dispose(&d.versions[side].with_users);
        free(d.versions[side].changed.items);
        library_dispose(&d.versions[side].classes);
    }
    br_arena_dispose(&d.keys);
    br_buf_dispose(&d.text);
    return d.changes == 0;
}
