/* brscan path: the shortest chain of calls from one method or class to another. */
#include "cli/brscan/commands.h"
#include "cli/brscan/graph.h"
#include "cli/brscan/printable.h"

#include <stdio.h>

static void show(report *out, const br_str *fields) {
    if (out->row_count == 0) printf("%.*s\n", BR_FMT(fields[0]));
    printf("  %-11.*s  %.*s\n", BR_FMT(fields[2]), BR_FMT(fields[1]));
}

static const table PATH = {"path", {"from", "to", "kind"}, show};

/* Whether `wanted` is the printed `name` of a member, or that name cut before the descriptor or the member. */
static bool is_named(br_str name, br_str wanted) {
    if (wanted.len > name.len) return false;
    for (size_t i = 0; i < wanted.len; i++)
        if (wanted.ptr[i] != name.ptr[i] && !(wanted.ptr[i] == '.' && name.ptr[i] == '#')) return false;
    return wanted.len == name.len || strchr("#(:", name.ptr[wanted.len]);
}

/* With `sites_too`, a member outside the inputs is found by the code that refers to it. */
static br_ids find_nodes(const graph *calls, const char *wanted, bool sites_too) {
    br_ids found = {0};
    br_buf name = {0};
    for (uint32_t i = 0; i < calls->nodes.len; i++) {
        const graph_node *node = &calls->nodes.items[i];
        if (!node->symbol.name.len || (!node->owner && !sites_too)) continue;
        name.len = 0;
        put_symbol(&name, node->symbol);
        if (is_named(br_buf_view(&name), br_str_of(wanted))) BR_PUSH(found, i);
    }
    br_buf_dispose(&name);
    return found;
}

static uint32_t find_nearest(const graph_visit *visits, br_ids goals) {
    uint32_t nearest = BR_NONE, distance = BR_NONE;
    BR_EACH(goal, goals) {
        if (visits[*goal].distance >= distance) continue;
        nearest = *goal;
        distance = visits[*goal].distance;
    }
    return nearest;
}

static void print_chain(report *out, const graph *calls, const graph_visit *visits, uint32_t goal) {
    static const char *const KINDS[] = {"call", "override", "lambda", "initialiser"};
    br_ids links = {0};
    for (uint32_t node = goal; visits[node].link != BR_NONE; node = calls->links.items[visits[node].link].from)
        BR_PUSH(links, visits[node].link);
    br_buf row = {0};
    graph_link step = {.from = visits[goal].start};
    while (links.len) {
        graph_link next = calls->links.items[links.items[--links.len]];
        if (next.kind > step.kind) step.kind = next.kind;
        const graph_node *reached = &calls->nodes.items[next.to];
        if (!reached->owner && links.len) continue;
        put_symbol(&row, calls->nodes.items[step.from].symbol);
        br_buf_u1(&row, '\t');
        put_symbol(&row, reached->symbol);
        br_buf_printf(&row, "\t%s\n", is_method(reached->symbol.descriptor) ? KINDS[step.kind] : "field");
        report_flush(out, &row);
        step = (graph_link){.from = next.to};
    }
    br_buf_dispose(&row);
    free(links.items);
}

static bool find_path(report *out, const graph *calls, const options *given) {
    const char *from = given->operands.items[0], *to = given->operands.items[1];
    br_ids starts = find_nodes(calls, from, false), goals = find_nodes(calls, to, true);
    if (!starts.len) report_error(out, "%s: the inputs hold no such method, and no such class with a method", from);
    if (!goals.len)
        report_error(out, "%s: the inputs neither hold nor refer to such a member, or to one of such a class", to);
    graph_visit *visits = graph_search(calls, starts, false, given->max_edges);
    uint32_t goal = find_nearest(visits, goals);
    if (goal != BR_NONE) {
        print_chain(out, calls, visits, goal);
        report_summary(out, "Edges: %u", visits[goal].distance);
    } else if (starts.len && goals.len) {
        report_summary(out, given->max_edges == BR_NONE ? "No path" : "No path within --max-edges");
    }
    free(visits);
    free(starts.items);
    free(goals.items);
    return goal != BR_NONE;
}

bool run_path(report *out, const options *given) {
    library classes;
    library_load(&classes, out, given, inputs_from(given->operands, 2));
    program all = {0};
    program_add(&all, &classes, NULL);
    program_link(&all);
    graph calls;
    graph_build(&calls, &all, false);
    report_table(out, &PATH);
    bool found = find_path(out, &calls, given);
    graph_dispose(&calls);
    program_dispose(&all);
    library_dispose(&classes);
    return found;
}
