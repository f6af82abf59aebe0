#include "cli/br/git.h"
#include "cli/br/project.h"
#include "cli/br/team/bundle.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/shelf.h"
#include "cli/br/team/store.h"
#include "cli/br/team/transfer.h"
#include "index/merge.h"

#include <unistd.h>

typedef struct {
    br_arena *arena;
    const char *latest; /* the folder */
    br_buf bundle;
    br_map names;
    uint32_t count;
    bool has_failures;
} parcel;

/* A snapshot goes with the failures that have been seen here since it was taken. */
static void add_index(parcel *p, br_str path) {
    br_str name = br_str_after_last(path, '/');
    br_buf stored = {0}, newer = {0};
    idx_graph graph = {0}, latest = {0};
    if (br_map_get(&p->names, name) == BR_NONE && shelf_load(&graph, &stored, path.ptr, NULL) == 0) {
        if (shelf_read(&newer, br_arena_printf(p->arena, "%s/%s", p->latest, name.ptr), NULL) == 0 &&
            !br_str_eq(br_buf_view(&newer), br_buf_view(&stored)) &&
            idx_graph_decode(&latest, br_buf_view(&newer), NULL) == 0) {
            idx_graph_adopt_failures(&graph, &latest, IDX_UNLESS_PASSED);
            stored.len = 0;
            idx_graph_encode(&stored, &graph);
        }
        BR_EACH(node, graph.nodes) p->has_failures |= node->standing == IDX_TOMBSTONE;
        bundle_add(&p->bundle, name, br_buf_view(&stored));
        *br_map_slot(&p->names, name) = p->count++;
    }
    idx_graph_dispose(&graph);
    idx_graph_dispose(&latest);
    br_buf_dispose(&stored);
    br_buf_dispose(&newer);
}

static void add_folder(parcel *p, const char *folder) {
    br_strs paths = shelf_indexes(p->arena, folder);
    BR_EACH(path, paths) add_index(p, *path);
    free(paths.items);
}

/* Gives the commit that the indexes may be published under, or sets `why_not`. */
static br_str pack(parcel *p, const br_settings *settings, const char **why_not) {
    br_str commit = repository_head(p->arena, settings->root);
    *why_not = commit.len ? "the tree has uncommitted changes" : "git knows no commit here";
    if (commit.len && repository_is_clean(settings->root)) {
        *why_not = "no run has seen this commit with a clean tree";
        add_folder(p, shelf_folder(p->arena, settings->root, commit));
    }
    if (p->count) {
        *why_not = NULL;
    } else {
        commit = BR_S(SHELF_NO_COMMIT);
        add_folder(p, p->latest);
    }
    /* A task that did not run this time keeps the index that it had. */
    br_strs bases = p->count ? lineage_bases(p->arena, settings) : (br_strs){0};
    BR_EACH(base, bases)
        if (!br_str_is(*base, SHELF_NO_COMMIT)) add_folder(p, shelf_folder(p->arena, settings->root, *base));
    free(bases.items);
    return commit;
}

int transfer_push(br_arena *arena, const br_settings *settings, br_buf *said, br_error *err) {
    if (!settings->store) return br_fail(err, BR_EFAIL, "name a store to push to with --store");
    parcel p = {.arena = arena, .latest = shelf_folder(arena, settings->root, BR_S(""))};
    const char *why_not;
    int lock = project_lock(arena, settings->root), rc = 0;
    br_str commit = pack(&p, settings, &why_not);
    close(lock);
    if (!p.count) rc = br_fail(err, BR_EABSENT, "there is no index to push; `br mvn test` records one");
    if (p.bundle.failed || p.bundle.len > IDX_LARGEST_FILE)
        rc = br_fail(err, BR_EFAIL, "the indexes are too large to push: the limit is %d MB", IDX_LARGEST_FILE >> 20);
    if (rc == 0) {
        br_buf name = {0};
        br_store store;
        bundle_name_put(&name, commit, p.has_failures, br_buf_view(&p.bundle));
        rc = store_open(&store, arena, settings, STORE_WRITE_SECONDS, err);
        if (rc == 0) rc = store_put(&store, br_buf_view(&name), br_buf_view(&p.bundle), err);
        if (rc == 0 && said)
            br_buf_printf(said, "pushed %u %s to %s %s %s", p.count, p.count == 1 ? "index" : "indexes", store.name,
                          why_not ? "under no commit's name, since" : "for commit",
                          why_not ? why_not : br_arena_str(arena, br_str_head(commit, 11)).ptr);
        store_close(&store);
        br_buf_dispose(&name);
    }
    br_buf_dispose(&p.bundle);
    br_map_dispose(&p.names);
    return rc;
}
