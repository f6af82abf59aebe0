#include "index/graph.h"
#include "tests/unit/class_builder.h"

enum { RUNS = 3, VERSION_LOW_BYTE = 11 };

static void add_random_ids(br_ids *ids, uint32_t *seed, uint32_t count) {
    for (uint32_t left = next_below(seed, 4); left; left--) BR_PUSH(*ids, next_below(seed, count));
}

/* The first records use every run, and the first needs every node, so that nothing is dropped. */
static idx_graph random_graph(uint32_t seed) {
    idx_graph graph = {.task = BR_S("app:test")};
    uint32_t count = RUNS + next_below(&seed, 200);
    for (uint64_t run = 0; run < RUNS; run++) BR_PUSH(graph.runs, (idx_run){run << 33, BR_S("c0ffee")});
    for (uint32_t id = 0; id < count; id++) {
        idx_kind kind = id < RUNS ? IDX_RECORD : (idx_kind)next_below(&seed, IDX_KIND_COUNT);
        CU_ASSERT_FATAL(idx_graph_node(&graph, kind, BR_KEY(id)) == id);
        idx_node *node = &graph.nodes.items[id];
        add_random_ids(&node->needs, &seed, count);
        BR_PUSH(graph.nodes.items[0].needs, id);
        if (idx_is_input(kind)) node->print = (uint64_t)seed << 32 | id;
        if (kind != IDX_RECORD && kind != IDX_ROSTER) continue;
        node->standing = id == 0 || next_below(&seed, 2) ? IDX_CLAIM : IDX_TOMBSTONE;
        node->flags = next_below(&seed, 8);
        node->id = BR_S("a.Test#method");
        node->executions = next_below(&seed, 1000);
        node->run = id % RUNS;
        node->micros = (uint64_t)seed << 8;
        add_random_ids(&node->links, &seed, count);
        add_random_ids(&node->provides, &seed, count);
    }
    return graph;
}

static bool same_ids(br_ids *before, const br_ids *after) {
    br_ids_normalize(before);
    return before->len == after->len &&
           (!before->len || memcmp(before->items, after->items, before->len * sizeof *before->items) == 0);
}

static bool same_node(idx_node *a, const idx_node *b) {
    return a->kind == b->kind && br_str_eq(a->name, b->name) && a->print == b->print && a->standing == b->standing &&
           a->flags == b->flags && br_str_eq(a->id, b->id) && a->executions == b->executions && a->run == b->run &&
           a->micros == b->micros && same_ids(&a->needs, &b->needs) && same_ids(&a->links, &b->links) &&
           same_ids(&a->provides, &b->provides);
}

static br_buf stored_sample(void) {
    idx_graph graph = random_graph(7);
    br_buf stored = {0};
    idx_graph_encode(&stored, &graph);
    idx_graph_dispose(&graph);
    return stored;
}

static void expect_refusal(br_str stored) {
    idx_graph graph = {0};
    br_str copy = exact_copy(stored);
    CU_ASSERT(idx_graph_decode(&graph, copy, NULL) < 0 && !graph.nodes.len && !graph.runs.len);
    free((void *)copy.ptr);
}

UNIT_TEST(random_graphs_come_back_whole) {
    for (uint32_t seed = 1; seed <= 100; seed++) {
        idx_graph before = random_graph(seed * 2654435761U), after = {0};
        br_buf stored = {0};
        idx_graph_encode(&stored, &before);
        CU_ASSERT_FATAL(idx_graph_decode(&after, br_buf_view(&stored), NULL) == 0);
        CU_ASSERT_FATAL(after.nodes.len == before.nodes.len && after.runs.len == RUNS);
        CU_ASSERT(br_str_is(after.task, "app:test") && after.runs.items[1].time == before.runs.items[1].time &&
                  br_str_is(after.runs.items[1].commit, "c0ffee"));
        for (uint32_t id = 0; id < after.nodes.len; id++) {
            idx_node *node = &before.nodes.items[id];
            CU_ASSERT(same_node(node, &after.nodes.items[id]) && idx_graph_find(&after, node->kind, node->name) == id);
        }
        br_buf_dispose(&stored);
        idx_graph_dispose(&before);
        idx_graph_dispose(&after);
    }
}

UNIT_TEST(what_no_record_reaches_is_dropped) {
    idx_graph before = {0}, after = {0};
    BR_PUSH(before.runs, (idx_run){1, BR_S("01d")});
    BR_PUSH(before.runs, (idx_run){2, BR_S("e3")});
    idx_graph_node(&before, IDX_METHOD, BR_S("unused"));
    uint32_t used = idx_graph_node(&before, IDX_METHOD, BR_S("used"));
    uint32_t test = idx_graph_node(&before, IDX_RECORD, BR_S("test"));
    before.nodes.items[test].standing = IDX_CLAIM;
    before.nodes.items[test].run = 1;
    idx_graph_link(&before, test, used);
    br_buf stored = {0};
    idx_graph_encode(&stored, &before);
    CU_ASSERT_FATAL(idx_graph_decode(&after, br_buf_view(&stored), NULL) == 0 && after.nodes.len == 2);
    const idx_node *record = &after.nodes.items[1];
    CU_ASSERT(record->needs.len == 1 && br_str_is(after.nodes.items[record->needs.items[0]].name, "used"));
    CU_ASSERT(after.runs.len == 1 && br_str_is(after.runs.items[record->run].commit, "e3"));
    br_buf_dispose(&stored);
    idx_graph_dispose(&before);
    idx_graph_dispose(&after);
}

UNIT_TEST(index_cut_or_flipped_anywhere_is_refused) {
    br_buf stored = stored_sample();
    for (size_t at = 0; at < stored.len; at++) {
        expect_refusal((br_str){stored.data, at});
        ((uint8_t *)stored.data)[at] ^= (uint8_t)(1 << at % 8);
        expect_refusal(br_buf_view(&stored));
        ((uint8_t *)stored.data)[at] ^= (uint8_t)(1 << at % 8);
    }
    br_buf_u1(&stored, 0);
    expect_refusal(br_buf_view(&stored));
    br_buf_dispose(&stored);
}

UNIT_TEST(later_format_is_told_from_damage) {
    br_buf stored = stored_sample();
    stored.data[VERSION_LOW_BYTE]++;
    CU_ASSERT_EQUAL(idx_graph_decode(&(idx_graph){0}, br_buf_view(&stored), NULL), BR_ENEWER);
    br_buf_dispose(&stored);
}
