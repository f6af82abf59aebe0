/* brscan classes: each class and member with its fingerprint, and the classes that several inputs hold. */
#include "cli/brscan/commands.h"
#include "cli/brscan/library.h"
#include "cli/brscan/printable.h"
#include "common/hash.h"

#include <inttypes.h>
#include <stdio.h>

enum { KIND, NAME, VERSION, SOURCE, FINGERPRINT, CONTAINER };

static void show_class(report *out, const br_str *fields) {
    report_heading(out, fields[CONTAINER]);
    if (br_str_is(fields[KIND], "field") || br_str_is(fields[KIND], "method"))
        printf("  %.*s    %.*s\n", BR_FMT(fields[FINGERPRINT]), BR_FMT(br_str_after_last(fields[NAME], '#')));
    else
        printf("  %.*s  %.*s %.*s  (version %.*s%s%.*s)\n", BR_FMT(fields[FINGERPRINT]), BR_FMT(fields[KIND]),
               BR_FMT(fields[NAME]), BR_FMT(fields[VERSION]), fields[SOURCE].len ? ", " : "", BR_FMT(fields[SOURCE]));
}

static void show_duplicate(report *out, const br_str *fields) {
    (void)out;
    printf("%.*s %.*s in %.*s: %.*s the one in %.*s\n", BR_FMT(fields[0]), BR_FMT(fields[1]), BR_FMT(fields[4]),
           BR_FMT(br_str_is(fields[2], "same") ? BR_S("the same as") : BR_S("differs from")), BR_FMT(fields[3]));
}

static const table CLASSES = {
    "classes", {"kind", "name", "#version", "source", "fingerprint", "container"}, show_class};
static const table DUPLICATES = {"duplicates", {"kind", "name", "code", "first", "container"}, show_duplicate};

static const char *kind_of(const cf_class *cls, const cf_member *member) {
    if (member) return is_method(member->descriptor) ? "method" : "field";
    if (cls->access & CF_ACC_ANNOTATION) return "annotation";
    if (cls->access & CF_ACC_INTERFACE) return "interface";
    if (cls->access & CF_ACC_ENUM) return "enum";
    return br_str_is(cls->super_name, "java/lang/Record") ? "record" : "class";
}

static void put_row(br_buf *rows, const loaded_class *loaded, const cf_member *member, uint64_t print) {
    const cf_class *cls = &loaded->cls;
    br_cursor source = br_cursor_on(cf_attribute_find(cls, cls->attributes, "SourceFile"));
    br_buf_printf(rows, "%s\t", kind_of(cls, member));
    put_symbol(rows, symbol_of(cls, member));
    br_buf_printf(rows, "\t%u\t", cls->major);
    put_printable(rows, cf_pool_utf8(cls, br_u2(&source)));
    br_buf_printf(rows, "\t%016" PRIx64 "\t", print);
    put_printable(rows, br_str_of(loaded->container));
    br_buf_u1(rows, '\n');
}

/* Gives the class's fingerprint, in which the order of members does not count. Lists it unless `out` is NULL. */
static uint64_t list_class(report *out, cf_printer *printer, const loaded_class *loaded) {
    const cf_class *cls = &loaded->cls;
    uint64_t whole = br_hash_number(cf_print_header(printer, cls), cf_print_annotations(printer, cls));
    uint64_t *prints = br_alloc(member_count(cls), sizeof *prints);
    for (uint32_t i = 0; i < member_count(cls); i++) {
        const cf_member *member = member_at(cls, i);
        prints[i] = br_hash_number(print_declaration(printer, cls, member), cf_print_code(printer, cls, member));
        whole += prints[i];
    }
    br_buf row = {0};
    for (uint32_t i = 0; out && i <= member_count(cls); i++) {
        put_row(&row, loaded, i ? member_at(cls, i - 1) : NULL, i ? prints[i - 1] : whole);
        report_flush(out, &row);
    }
    br_buf_dispose(&row);
    free(prints);
    return whole;
}

/* Each container is named apart, so that a class's fingerprint does not depend on the other inputs. */
static uint32_t list_container(report *out, uint64_t *prints, const library *all, uint32_t start) {
    const loaded_class *classes = all->classes.items;
    BR_VEC(const cf_class *) neighbours = {0};
    uint32_t end = start;
    for (; end < all->classes.len && classes[end].container == classes[start].container; end++)
        BR_PUSH(neighbours, &classes[end].cls);
    cf_naming naming;
    cf_naming_init(&naming, neighbours.items, neighbours.len);
    cf_printer printer = {.naming = &naming};
    for (uint32_t i = start; i < end; i++) prints[i] = list_class(out, &printer, &classes[i]);
    cf_printer_dispose(&printer);
    cf_naming_dispose(&naming);
    free(neighbours.items);
    return end;
}

static void list_duplicates(report *out, const uint64_t *prints, const library *all) {
    br_buf row = {0};
    for (uint32_t i = 0; i < all->classes.len; i++) {
        const loaded_class *copy = &all->classes.items[i];
        uint32_t first = br_map_get(&all->first, copy->cls.name);
        if (first == i) continue;
        br_buf_puts(&row, "duplicate\t");
        put_class_name(&row, copy->cls.name);
        br_buf_puts(&row, prints[first] == prints[i] ? "\tsame\t" : "\tdifferent\t");
        put_printable(&row, br_str_of(all->classes.items[first].container));
        br_buf_u1(&row, '\t');
        put_printable(&row, br_str_of(copy->container));
        br_buf_u1(&row, '\n');
        report_flush(out, &row);
    }
    br_buf_dispose(&row);
}

bool run_classes(report *out, const options *given) {
    library all;
    library_load(&all, out, given, given->operands);
    uint64_t *prints = br_alloc(all.classes.len, sizeof *prints);
    if (!given->duplicates) report_table(out, &CLASSES);
    for (uint32_t next = 0; next < all.classes.len;)
        next = list_container(given->duplicates ? NULL : out, prints, &all, next);
    report_table(out, &DUPLICATES);
    list_duplicates(out, prints, &all);
    report_summary(out, "Classes: %u, of which %zu are duplicates", all.classes.len, out->row_count);
    free(prints);
    library_dispose(&all);
    return true;
}
