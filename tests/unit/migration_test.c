#include "common/file.h"
#include "index/select/select.h"
#include "tests/unit/edited_classes.h"

/* Selects by the code alone, and counts the changes in Sample. The index's test class is not there. */
static uint32_t check_against(idx_graph *graph, const char *version) {
    idx_world world = {.settings = &(idx_settings){0}};
    load_version(&world.program, version);
    idx_selection selection;
    idx_select(&selection, graph, &world, &(idx_question){.is_of_code_alone = true});
    uint32_t changes = selection.awaited.len;
    BR_EACH(id, selection.changes) changes += br_str_starts(graph->nodes.items[*id].name, "Sample");
    for (uint32_t id = 0; id < selection.count; id++)
        if (!br_str_starts(graph->nodes.items[id].name, "Sample")) selection.verdicts[id] = (idx_verdict){0};
    idx_selection_apply(&selection, graph);
    idx_graph_stamp(graph, idx_print_classes(&world.program), 0);
    idx_selection_dispose(&selection);
    idx_world_dispose(&world);
    return changes;
}

static idx_graph stored_again(idx_graph *graph) {
    br_buf stored = {0};
    idx_graph copy = {0};
    idx_graph_encode(&stored, graph);
    CU_ASSERT_FATAL(idx_graph_decode(&copy, br_buf_view(&stored), NULL) == 0);
    br_buf_dispose(&stored);
    idx_graph_dispose(graph);
    return copy;
}

static idx_graph first_format(void) {
    br_buf stored = {0};
    idx_graph graph = {0};
    CU_ASSERT_FATAL(br_file_read(&stored, "testdata/classes/edited/stored/format-1.index", NULL) == 0);
    CU_ASSERT_FATAL(idx_graph_decode(&graph, br_buf_view(&stored), NULL) == 0);
    br_buf_dispose(&stored);
    return graph;
}

static uint64_t print_of_sizes(const idx_graph *graph) {
    uint32_t link = idx_graph_find(graph, IDX_LINK, BR_S("Sample.SIZES:[I"));
    CU_ASSERT_FATAL(link != BR_NONE);
    return graph->nodes.items[link].print;
}

UNIT_TEST(format_1_holds_before_and_after_its_migration) {
    idx_graph graph = first_format();
    uint32_t count = graph.nodes.len;
    uint64_t old_print = print_of_sizes(&graph);
    graph = stored_again(&graph);
    CU_ASSERT(graph.has_whole_initialisers);
    CU_ASSERT_EQUAL(check_against(&graph, "stored"), 0);
    graph = stored_again(&graph);
    CU_ASSERT(!graph.has_whole_initialisers && graph.nodes.len == count && print_of_sizes(&graph) != old_print);
    graph.code = 0; /* so that every fingerprint is taken again */
    CU_ASSERT_EQUAL(check_against(&graph, "stored"), 0);
    idx_graph_dispose(&graph);
}

UNIT_TEST(format_1_still_shows_a_change) {
    idx_graph graph = first_format();
    CU_ASSERT(check_against(&graph, "before") > 0);
    idx_graph_dispose(&graph);
}
