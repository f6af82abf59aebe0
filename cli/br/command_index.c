/* `br index`: looks after `.blastradius`. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/git.h"
#include "cli/br/project.h"
#include "cli/br/team/join.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/shelf.h"
#include "cli/br/team/transfer.h"

#include <inttypes.h>
#include <unistd.h>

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
    for (idx_kind kind = 0; kind < IDX_KIND_COUNT; kind++)
        if (kinds[kind] && kind != IDX_RECORD && kind != IDX_ROSTER)
            br_buf_printf(out, "\t%u %s", kinds[kind], idx_kind_name(kind));
    br_buf_u1(out, '\n');
}

static int show(br_buf *out, const char *path, const br_strs *tests, bool shows_all) {
    br_buf stored = {0};
    idx_graph graph = {0};
    br_error err;
    int rc = shelf_load(&graph, &stored, path, &err);
    if (rc == 0) put_overview(out, &graph, stored.len);
    BR_EACH(node, graph.nodes) {
        bool is_named = false;
        BR_EACH(glob, *tests) is_named |= node->kind == IDX_RECORD && idx_test_matches(glob->ptr, node->id);
        if (is_named || shows_all || (node->kind == IDX_RECORD && !tests->len)) put_node(out, "", node);
        if (is_named || shows_all) put_edges(out, &graph, node);
    }
    if (rc < 0) console_say("%s: %s", path, err.message);
    idx_graph_dispose(&graph);
    br_buf_dispose(&stored);
    return rc;
}

static int index_show(br_settings *settings, const br_strs *tests) {
    br_arena *arena = &settings->arena;
    br_strs paths = shelf_indexes(arena, shelf_folder(arena, settings->root, BR_S("")));
    br_strs bases = paths.len ? (br_strs){0} : lineage_bases(arena, settings);
    if (bases.len) {
        free(paths.items);
        paths = shelf_indexes(arena, shelf_folder(arena, settings->root, bases.items[0]));
    }
    br_buf out = {0};
    bool all_read = true;
    BR_EACH(path, paths) all_read &= show(&out, path->ptr, tests, settings->all) == 0;
    if (!paths.len) console_say("there is no index yet; `br mvn test` records one");
    int status = console_finish(&out);
    free(paths.items);
    free(bases.items);
    return all_read ? status : BR_EXIT_USAGE;
}

static int index_prune(br_settings *settings, const br_strs *words) {
    (void)words;
    int lock = project_lock(&settings->arena, settings->root);
    uint32_t removed = lineage_prune(&settings->arena, settings, 0);
    close(lock);
    console_say("removed the indexes of %u %s", removed, removed == 1 ? "commit" : "commits");
    return BR_EXIT_OK;
}

static int tell(int rc, br_buf *said, const br_error *err) {
    if (said->len) console_say("%s", br_buf_cstr(said));
    if (rc < 0) console_say("%s", err->message);
    br_buf_dispose(said);
    return rc < 0 ? EXIT_FAILURE : BR_EXIT_OK;
}

static int index_push(br_settings *settings, const br_strs *words) {
    (void)words;
    br_buf said = {0};
    br_error err;
    return tell(transfer_push(&settings->arena, settings, &said, &err), &said, &err);
}

/* A miss is no failure: the build that follows runs everything. */
static int index_pull(br_settings *settings, const br_strs *words) {
    (void)words;
    br_buf said = {0};
    br_error err;
    repository_line line = repository_trace(&settings->arena, settings->root, settings->base);
    tell(transfer_pull(&settings->arena, settings, &line.shared, &said, &err), &said, &err);
    return BR_EXIT_OK;
}

static int index_id(br_settings *settings, const br_strs *words) {
    if (settings->store) index_pull(settings, words);
    br_buf out = {0};
    br_buf_printf(&out, "%s\n", lineage_index_id(&settings->arena, settings));
    return console_finish(&out);
}

static const struct {
    const char *name;
    int (*run)(br_settings *settings, const br_strs *words);
    bool takes_words, needs_store;
} ACTIONS[] = {
    {"show", index_show, true, false}, {"merge", join_folders, true, false}, {"prune", index_prune, false, false},
    {"push", index_push, false, true}, {"pull", index_pull, false, true},    {"id", index_id, false, false},
};

int command_index(br_settings *settings, char **arguments) {
    size_t action = 0;
    while (action < BR_COUNT(ACTIONS) && !br_str_is(br_str_of(*arguments), ACTIONS[action].name)) action++;
    if (action == BR_COUNT(ACTIONS))
        return console_refuse("usage: br index show [--all] [TEST...] | merge FOLDER... | prune | push | pull | id");
    br_strs words = {0};
    int status;
    settings->all = false;
    if (!command_parse(&words, NULL, settings, arguments + 1, NULL))
        status = BR_EXIT_USAGE;
    else if (words.len && !ACTIONS[action].takes_words)
        status = console_refuse("`br index %s` takes only options", *arguments);
    else if (ACTIONS[action].needs_store && !settings->store)
        status = console_refuse("`br index %s` needs a --store", *arguments);
    else
        status = ACTIONS[action].run(settings, &words);
    free(words.items);
    return status;
}
