/* brscan edges: who uses what, by method, class, package or jar. */
#include "classfile/code.h"
#include "cli/brscan/commands.h"
#include "cli/brscan/hash_set.h"
#include "cli/brscan/printable.h"
#include "cli/brscan/scan.h"
#include "cli/brscan/uses.h"
#include "common/hash.h"
#include "common/map.h"

#include <stdio.h>

/* Names can be 64 KB long, so a small class could otherwise make gigabytes of rows. */
enum { MOST_ROW_BYTES = 32 << 20 };

static void show(report *out, const br_str *fields) {
    report_heading(out, fields[0]);
    printf(fields[2].len ? "  -> %.*s  (%.*s)\n" : "  -> %.*s%.*s\n", BR_FMT(fields[1]), BR_FMT(fields[2]));
}

static const table EDGES = {"edges", {"from", "to"}, show};
static const table EDGES_WITH_KINDS = {"edges", {"from", "to", "kind"}, show};

typedef struct {
    const options *given;
    const cf_class *cls;
    br_buf *rows;
    size_t limit;
    hash_set seen;
} class_edges;

/* What a class counts as above the level of methods. Jars start out as classes: only the whole scan places those. */
static br_str group_of(br_str class_name, edge_level level) {
    if (br_str_starts(class_name, "[")) class_name = cf_type_class(class_name);
    if (level != LEVEL_PACKAGE || !class_name.len) return class_name;
    br_str package = br_str_before_last(class_name, '/');
    return package.len ? package : BR_S("(default)");
}

static void put_edge(const class_edges *edges, cf_symbol from, cf_symbol to, use_kind kind) {
    if (!to.owner.len || (!to.name.len && br_str_eq(from.owner, to.owner)) || edges->rows->len > edges->limit) return;
    put_symbol(edges->rows, from);
    br_buf_u1(edges->rows, '\t');
    put_symbol(edges->rows, to);
    if (edges->given->kinds) br_buf_printf(edges->rows, "\t%s", use_kind_name(kind));
    br_buf_u1(edges->rows, '\n');
}

static void add_method_edge(const use *found, void *context) {
    class_edges *edges = context;
    uint64_t key = br_hash(br_hash(edges->given->kinds ? found->kind : 0, found->to.owner), found->to.name);
    if (hash_set_add(&edges->seen, br_hash(key + (uintptr_t)found->from, found->to.descriptor)))
        put_edge(edges, symbol_of(edges->cls, found->from), found->to, found->kind);
}

static void add_group_edge(const use *found, void *context) {
    class_edges *edges = context;
    edge_level level = edges->given->level;
    br_str to = group_of(found->to.owner, level);
    if (hash_set_add(&edges->seen, br_hash(edges->given->kinds ? found->kind : 0, to)))
        put_edge(edges, (cf_symbol){.owner = group_of(edges->cls->name, level)}, (cf_symbol){.owner = to}, found->kind);
}

static unsigned places_to_look(const options *given) {
    if (!given->all_references) return IN_CALLS;
    if (given->level == LEVEL_METHOD) return IN_CALLS | IN_OTHER_CODE | IN_DECLARATIONS;
    return IN_DECLARATIONS | IN_POOL | (given->kinds ? IN_CALLS | IN_OTHER_CODE : 0);
}

/* The findings are the class's name on a line, and then its rows. */
static int examine(br_buf *findings, const cf_class *cls, const options *given, br_error *err) {
    class_edges edges = {.given = given, .cls = cls, .rows = findings, .limit = findings->len + MOST_ROW_BYTES};
    put_class_name(findings, cls->name);
    br_buf_u1(findings, '\n');
    use_visitor add_edge = given->level == LEVEL_METHOD ? add_method_edge : add_group_edge;
    int rc = uses_visit(cls, places_to_look(given), add_edge, &edges, err);
    free(edges.seen.slots);
    if (findings->len <= edges.limit) return rc;
    return br_fail(err, BR_EFAIL, "its edges would take more than %d MiB to print", MOST_ROW_BYTES >> 20);
}

typedef struct {
    uint32_t jar;
    br_str target; /* a class, and perhaps a tab and a kind */
} jar_need;

typedef struct {
    report *out;
    hash_set printed;

    /* For the level of jars. */
    br_map jar_numbers, first_holder;
    br_strs jar_names;
    hash_set held; /* a class, hashed with its jar's number for a seed */
    BR_VEC(jar_need) needs;
    br_arena arena;
} gathering;

/* Several inputs can hold the same class. */
static void collect_once(br_str findings, const container *holder, const class_source *source, void *context) {
    (void)holder, (void)source;
    gathering *all = context;
    if (!hash_set_add(&all->printed, br_hash(0, findings))) return;
    br_str_split(&findings, '\n');
    report_rows(all->out, findings);
}

static void print_if_new(gathering *all, br_str row) {
    if (hash_set_add(&all->printed, br_hash(0, row))) report_rows(all->out, row);
}

static void collect_packages(br_str findings, const container *holder, const class_source *source, void *context) {
    (void)holder, (void)source;
    for (br_str_split(&findings, '\n'); findings.len;) {
        br_str row = br_str_split(&findings, '\n');
        print_if_new(context, (br_str){row.ptr, row.len + 1});
    }
}

static void collect_jars(br_str findings, const container *holder, const class_source *source, void *context) {
    (void)source;
    gathering *all = context;
    uint32_t *jar = br_map_slot(&all->jar_numbers, br_str_of(holder->name));
    if (*jar == BR_NONE) {
        *jar = all->jar_names.len;
        BR_PUSH(all->jar_names, br_map_key(jar));
    }
    br_str name = br_str_split(&findings, '\n');
    uint32_t *first = br_map_slot(&all->first_holder, name);
    if (*first == BR_NONE) *first = *jar;
    hash_set_add(&all->held, br_hash(*jar, name));
    while (findings.len) {
        br_str target = br_str_split(&findings, '\n');
        br_str_split(&target, '\t');
        if (hash_set_add(&all->printed, br_hash(*jar + 1, target)))
            BR_PUSH(all->needs, (jar_need){*jar, br_arena_str(&all->arena, target)});
    }
}

static void print_jar_edges(gathering *all) {
    br_buf row = {0};
    BR_EACH(need, all->needs) {
        br_str name = br_str_before(need->target, '\t');
        if (hash_set_has(&all->held, br_hash(need->jar, name))) continue;
        uint32_t holder = br_map_get(&all->first_holder, name);
        row.len = 0;
        put_printable(&row, all->jar_names.items[need->jar]);
        br_buf_u1(&row, '\t');
        put_printable(&row, holder == BR_NONE ? BR_S("(elsewhere)") : all->jar_names.items[holder]);
        br_buf_printf(&row, "%.*s\n", BR_FMT(br_str_from(need->target, name.len)));
        print_if_new(all, br_buf_view(&row));
    }
    br_buf_dispose(&row);
}

bool run_edges(report *out, const options *given) {
    gathering all = {.out = out};
    scanner work = {.examine = examine, .collect = collect_once, .context = &all};
    if (given->level == LEVEL_PACKAGE) work.collect = collect_packages;
    if (given->level == LEVEL_JAR) work.collect = collect_jars;
    report_table(out, given->kinds ? &EDGES_WITH_KINDS : &EDGES);
    size_t classes = scan(out, given, given->operands, &work);
    print_jar_edges(&all);
    report_summary(out, "Edges: %zu, from %zu classes", out->row_count, classes);
    free(all.printed.slots);
    free(all.held.slots);
    free(all.jar_names.items);
    free(all.needs.items);
    br_map_dispose(&all.jar_numbers);
    br_map_dispose(&all.first_holder);
    br_arena_dispose(&all.arena);
    return true;
}
