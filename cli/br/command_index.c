/* `br index show`: the indexes as text. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/project.h"
#include "common/file.h"

#include <inttypes.h>

static const char *const STANDINGS[] = {
    [IDX_NO_CLAIM] = "no claim", [IDX_CLAIM] = "claim", [IDX_TOMBSTONE] = "tombstone"};

static void put_node(br_buf *out, const char *indent, const idx_node *node) {
    br_buf_printf(out, "%s%s\t", indent, idx_kind_name(node->kind));
    br_buf name = {0};
    br_buf_put_swapping(&name, node->kind == IDX_RECORD ? node->id : node->name, '\n', ' ');
    console_put_text(out, br_buf_view(&name));
    br_buf_dispose(&name);
    if (idx_is_input(node->kind)) br_buf_printf(out, "\t%016" PRIx64, node->print);
    if (node->kind == IDX_RECORD) br_buf_printf(out, "\t%s", STANDINGS[node->standing]);
    br_buf_u1(out, '\n');
}

static void put_edges(br_buf *out, const idx_graph *graph, const idx_node *node) {
    BR_EACH(id, node->needs) put_node(out, "\tneeds\t", &graph->nodes.items[*id]);
    BR_EACH(id, node->links)
        put_node(out, node->kind == IDX_ROSTER ? "\tlists\t" : "\trelies on\t", &graph->nodes.items[*id]);
    BR_EACH(id, node->provides) put_node(out, "\tsets up\t", &graph->nodes.items[*id]);
}

static void put_overview(br_buf *out, const idx_graph *graph, size_t bytes) {
    uint32_t kinds[IDX_KIND_COUNT] = {0}, standings[BR_COUNT(STANDINGS)] = {0};
    BR_EACH(node, graph->nodes) {
        kinds[node->kind]++;
        if (node->kind == IDX_RECORD) standings[node->standing]++;
    }
    br_buf_puts(out, "task\t");
    console_put_text(out, graph->task);
    br_buf_printf(out, "\t%zu bytes\ntests\t%u claims\t%u tombstones\t%u without a claim\nnodes", bytes,
                  standings[IDX_CLAIM], standings[IDX_TOMBSTONE], standings[IDX_NO_CLAIM]);
    for (idx_kind kind = 0; kind < IDX_RECORD; kind++)
        if (kinds[kind]) br_buf_printf(out, "\t%u %s", kinds[kind], idx_kind_name(kind));
    br_buf_u1(out, '\n');
}

static int show(br_buf *out, const char *path, const br_strs *tests, bool shows_all) {
    br_buf stored = {0};
    idx_graph graph = {0};
    br_error err;
    int rc = br_file_read(&stored, path, &err);
    if (rc == 0 && (rc = idx_graph_decode(&graph, br_buf_view(&stored), &err)) < 0)
        br_fail(&err, rc, "%s: %s", path, err.message);
    if (rc == 0) put_overview(out, &graph, stored.len);
    BR_EACH(node, graph.nodes) {
        bool is_named = false;
        BR_EACH(glob, *tests) is_named |= node->kind == IDX_RECORD && idx_test_matches(glob->ptr, node->id);
        if (is_named || shows_all || (node->kind == IDX_RECORD && !tests->len)) put_node(out, "", node);
        if (is_named || shows_all) put_edges(out, &graph, node);
    }
    if (rc < 0) console_say("%s", err.message);
    idx_graph_dispose(&graph);
    br_buf_dispose(&stored);
    return rc;
}

int command_index(br_settings *settings, char **arguments) {
    if (!*arguments || strcmp(*arguments, "show") != 0) return console_refuse("usage: br index show [--all] [TEST...]");
    br_strs tests = {0};
    int status = BR_EXIT_USAGE;
    settings->all = false;
    if (command_parse(&tests, NULL, settings, arguments + 1, NULL)) {
        br_strs paths = path_list(&settings->arena, project_folder(&settings->arena, settings->root, PROJECT_INDEXES),
                                  "", ".index");
        br_buf out = {0};
        bool all_read = true;
        BR_EACH(path, paths) all_read &= show(&out, path->ptr, &tests, settings->all) == 0;
        if (!paths.len) console_say("there is no index yet; `br mvn test` records one");
        status = console_finish(&out);
        if (!all_read) status = BR_EXIT_USAGE;
        free(paths.items);
    }
    free(tests.items);
    return status;
}
