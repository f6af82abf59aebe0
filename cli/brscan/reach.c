/* Follows the call graph backwards from what changed. Both versions count: only the old one has what was removed. */
#include "cli/brscan/discovery.h"
#include "cli/brscan/graph.h"
#include "cli/brscan/impact.h"
#include "cli/brscan/printable.h"

#include <stdio.h>

static void show(report *out, const br_str *fields) {
    (void)out;
    printf("%-8.*s %.*s\n           reaches %.*s (edges: %.*s)\n", BR_FMT(fields[0]), BR_FMT(fields[1]),
           BR_FMT(fields[2]), BR_FMT(fields[3]));
}

static const table CALLERS = {"callers", {"status", "name", "reaches", "#edges"}, show};
static const table TESTS = {"tests", {"status", "name", "reaches", "#edges"}, show};

typedef struct {
    br_str name;
    cf_symbol change;
    uint32_t distance;
} reacher;

/* The nearest change for each name. */
typedef struct {
    BR_VEC(reacher) found;
    br_map places;
    br_buf name; /* the one to note next */
} reachers;

typedef struct {
    graph calls;
    graph_visit *visits;
} backward_search;

static void note(reachers *list, const backward_search *search, graph_visit visit) {
    if (visit.distance != BR_NONE) {
        uint32_t *place = br_map_slot(&list->places, br_buf_view(&list->name));
        reacher fresh = {br_map_key(place), search->calls.nodes.items[visit.start].symbol, visit.distance};
        if (*place == BR_NONE) {
            *place = list->found.len;
            BR_PUSH(list->found, fresh);
        } else if (fresh.distance < list->found.items[*place].distance) {
            list->found.items[*place] = fresh;
        }
    }
    list->name.len = 0;
}

static br_ids changed_nodes(const graph *calls, const version *side) {
    br_ids nodes = {0};
    for (uint32_t i = 0; i < side->changed.len; i++) {
        cf_symbol change = side->changed.items[i];
        const type *owner = program_find(calls->all, change.owner);
        uint32_t node = graph_node_of(calls, owner, declared_member(owner->cls, change.name, change.descriptor));
        for (uint32_t j = 0; j <= (change.name.len ? 0 : member_count(owner->cls)); j++) BR_PUSH(nodes, node + j);
    }
    return nodes;
}

static graph_visit visit_of(const backward_search *search, resolved method) {
    return search->visits[graph_node_of(&search->calls, method.owner, method.member)];
}

/* A test also reaches what the code run for it does, in its class, the supertypes and the enclosing instances. */
static graph_visit visit_of_test(const backward_search *search, const found_test *test) {
    const program *all = search->calls.all;
    graph_visit nearest = test->method.member ? visit_of(search, test->method) : (graph_visit){.distance = BR_NONE};
    for (const type *host = test->test_class; host; host = enclosing_instance(all, host)) {
        for (uint32_t i = 0; i < host->lineage.len; i++) {
            const type *owner = ancestor(all, host, i);
            for (size_t j = 0; owner->cls && j < owner->cls->method_count; j++) {
                resolved method = {owner, &owner->cls->methods[j]};
                graph_visit visit = visit_of(search, method);
                if (visit.distance < nearest.distance && supports_test(all, method, test)) nearest = visit;
            }
        }
    }
    return nearest;
}

static void note_class(reachers *callers, reachers *tests, const backward_search *search, const type *user) {
    for (size_t i = 0; i < user->cls->method_count; i++) {
        graph_visit visit = visit_of(search, (resolved){user, &user->cls->methods[i]});
        if (visit.distance == 0) continue;
        put_symbol(&callers->name, symbol_of(user->cls, &user->cls->methods[i]));
        note(callers, search, visit);
    }
    test_list found = {0};
    discover_tests(&found, search->calls.all, user);
    BR_EACH(test, found) {
        put_test_id(&tests->name, test);
        note(tests, search, visit_of_test(search, test));
    }
    free(found.items);
}

static int compare_reachers(const void *left, const void *right) {
    const reacher *a = left, *b = right;
    return a->distance != b->distance ? (a->distance > b->distance) - (a->distance < b->distance)
                                      : br_str_compare(a->name, b->name);
}

static void print_and_dispose(report *out, const table *layout, const char *status, reachers *list) {
    if (list->found.len) qsort(list->found.items, list->found.len, sizeof(reacher), compare_reachers);
    report_table(out, layout);
    br_buf row = {0};
    BR_EACH(each, list->found) {
        br_buf_printf(&row, "%s\t%.*s\t", status, BR_FMT(each->name));
        put_symbol(&row, each->change);
        br_buf_printf(&row, "\t%u\n", each->distance);
        report_flush(out, &row);
    }
    report_summary(out, "Can reach a change: %u %s", list->found.len, layout->name);
    br_buf_dispose(&row);
    br_buf_dispose(&list->name);
    br_map_dispose(&list->places);
    free(list->found.items);
}

void report_reach(report *out, const version versions[2], const library *users, uint32_t most_edges) {
    reachers callers = {0}, tests = {0};
    for (const version *side = versions; side < versions + 2; side++) {
        const program *all = &side->with_users;
        backward_search search;
        graph_build(&search.calls, all, true);
        br_ids starts = changed_nodes(&search.calls, side);
        search.visits = graph_search(&search.calls, starts, true, most_edges);
        for (const type *user = all->types.items; user < all->types.items + all->types.len; user++)
            if (user->cls && library_has(users, user->name)) note_class(&callers, &tests, &search, user);
        free(search.visits);
        free(starts.items);
        graph_dispose(&search.calls);
    }
    print_and_dispose(out, &CALLERS, "caller", &callers);
    print_and_dispose(out, &TESTS, "test", &tests);
}
