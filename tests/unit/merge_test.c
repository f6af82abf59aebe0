#include "index/merge.h"
#include "tests/unit/class_builder.h"

enum { INPUTS = 6, SCOPES = 3, TESTS = 8, GRAPHS = 4, SEEDS = 500 };

static uint32_t add_test(idx_graph *graph, br_str key, idx_standing standing, uint64_t serial) {
    if (!graph->runs.len) BR_PUSH(graph->runs, (idx_run){0, BR_S("")});
    uint32_t id = idx_graph_node(graph, IDX_RECORD, key);
    graph->nodes.items[id].standing = standing;
    graph->nodes.items[id].serial = serial;
    if (serial > graph->serial) graph->serial = serial;
    return id;
}

static idx_standing merged_standing(idx_standing older, idx_standing newer, uint64_t gap, bool is_same_code) {
    idx_graph graphs[4] = {0};
    for (size_t i = 0; i < 4; i += 2) {
        add_test(&graphs[i], BR_S("t"), older, 10);
        add_test(&graphs[i + 1], BR_S("t"), newer, 10 + gap);
        graphs[i + 1].code = !is_same_code;
    }
    idx_graph_merge(&graphs[0], &graphs[1]);
    idx_graph_merge(&graphs[3], &graphs[2]);
    idx_standing standing = graphs[0].nodes.items[0].standing;
    CU_ASSERT_EQUAL(graphs[3].nodes.items[0].standing, standing);
    idx_graph_dispose(&graphs[0]);
    idx_graph_dispose(&graphs[3]);
    return standing;
}

UNIT_TEST(only_a_later_pass_ends_a_failure) {
    for (int is_same_code = 0; is_same_code < 2; is_same_code++) {
        CU_ASSERT_EQUAL(merged_standing(IDX_CLAIM, IDX_TOMBSTONE, 1, is_same_code), IDX_TOMBSTONE);
        CU_ASSERT_EQUAL(merged_standing(IDX_TOMBSTONE, IDX_CLAIM, 0, is_same_code), IDX_TOMBSTONE);
        CU_ASSERT_EQUAL(merged_standing(IDX_TOMBSTONE, IDX_NO_CLAIM, 1, is_same_code), IDX_TOMBSTONE);
        CU_ASSERT_EQUAL(merged_standing(IDX_TOMBSTONE, IDX_CLAIM, 1, is_same_code), IDX_CLAIM);
        CU_ASSERT_EQUAL(merged_standing(IDX_CLAIM, IDX_NO_CLAIM, 1, is_same_code), IDX_NO_CLAIM);
    }
}

UNIT_TEST(serial_grows_although_the_clock_is_behind) {
    idx_graph graph = {.serial = 100};
    idx_graph_stamp(&graph, 0, 7);
    CU_ASSERT_EQUAL(graph.serial, 101);
}

static void link_random_input(idx_graph *graph, uint32_t from, const uint64_t *prints, uint32_t *seed) {
    uint32_t number = next_below(seed, INPUTS), input = idx_graph_node(graph, IDX_FILE, BR_KEY(number));
    graph->nodes.items[input].print = prints[number];
    idx_graph_link(graph, from, input);
}

/* A record's `executions` is the number of the graph that it comes from. */
static idx_graph random_graph(uint32_t number, const uint64_t *prints, uint32_t *seed) {
    idx_graph graph = {0};
    for (uint32_t test = 0; test < TESTS; test++) {
        if (next_below(seed, 2)) continue;
        uint32_t record = add_test(&graph, BR_KEY(test), IDX_CLAIM, 1 + next_below(seed, 50));
        uint32_t name = next_below(seed, SCOPES), scope = idx_graph_node(&graph, IDX_STATE, BR_KEY(name));
        graph.nodes.items[record].executions = number;
        idx_graph_link(&graph, record, scope);
        link_random_input(&graph, record, prints, seed);
        link_random_input(&graph, scope, prints, seed);
    }
    return graph;
}

/* All that `id` needed in `source` must be needed in `merged` too, with the same fingerprint. */
static void expect_same_ground(const idx_graph *source, uint32_t id, const idx_graph *merged, uint32_t merged_id) {
    CU_ASSERT_EQUAL(source->nodes.items[id].print, merged->nodes.items[merged_id].print);
    BR_EACH(needed, source->nodes.items[id].needs) {
        const idx_node *node = &source->nodes.items[*needed];
        uint32_t twin = idx_graph_find(merged, node->kind, node->name);
        br_ids_normalize(&merged->nodes.items[merged_id].needs);
        CU_ASSERT_FATAL(br_ids_contain(&merged->nodes.items[merged_id].needs, twin));
        expect_same_ground(source, *needed, merged, twin);
    }
}

UNIT_TEST(merged_claim_rests_only_on_what_it_ran_against) {
    uint32_t kept = 0, dropped = 0;
    for (uint32_t start = 1; start <= SEEDS; start++) {
        idx_graph sources[GRAPHS], merged = {0};
        uint32_t seed = start;
        for (uint32_t number = 0; number < GRAPHS; number++) {
            uint64_t prints[INPUTS];
            for (size_t i = 0; i < INPUTS; i++) prints[i] = next_below(&seed, 10) ? 1 : next_below(&seed, 3);
            uint32_t again = seed;
            idx_graph copy = random_graph(number, prints, &again);
            sources[number] = random_graph(number, prints, &seed);
            idx_graph_merge(&merged, &copy);
        }
        for (uint32_t id = 0; id < merged.nodes.len; id++) {
            const idx_node *node = &merged.nodes.items[id];
            const idx_graph *source = &sources[node->executions];
            kept += node->standing == IDX_CLAIM;
            dropped += node->kind == IDX_RECORD && node->standing != IDX_CLAIM;
            if (node->standing == IDX_CLAIM)
                expect_same_ground(source, idx_graph_find(source, IDX_RECORD, node->name), &merged, id);
        }
        for (size_t i = 0; i < GRAPHS; i++) idx_graph_dispose(&sources[i]);
        idx_graph_dispose(&merged);
    }
    CU_ASSERT(dropped > SEEDS / 10 && kept > dropped);
}
