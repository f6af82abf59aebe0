#include "cli/br/project.h"
#include "cli/br/team/bundle.h"
#include "cli/br/team/shelf.h"
#include "cli/br/team/store.h"
#include "cli/br/team/transfer.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/host.h"

#include <unistd.h>

enum { MOST_LISTED = 5000, MOST_FETCHED = 64 };

typedef struct {
    br_arena *arena;
    const char *root;
    br_store store;
    BR_VEC(bundle_name) bundles; /* the newest first */
    br_str commit;
    uint32_t taken;
} pull;

/* Pages go back in time, so the first that holds an ancestor is the last that we need. */
static int list(pull *p, const br_strs *ancestors, br_error *err) {
    br_map distances = {0};
    for (uint32_t i = 0; i < ancestors->len; i++) *br_map_slot(&distances, ancestors->items[i]) = i;
    uint32_t nearest = BR_NONE, listed = 0;
    br_strs names = {0};
    br_str page = BR_S("");
    int rc;
    do {
        names.len = 0;
        rc = store_list(&p->store, &names, BUNDLE_PREFIX, &page, err);
        listed += names.len + 1;
        bundle_name bundle;
        BR_EACH(name, names) {
            if (!bundle_name_read(&bundle, *name)) continue;
            BR_PUSH(p->bundles, bundle);
            if (br_map_get(&distances, bundle.commit) < nearest) nearest = br_map_get(&distances, bundle.commit);
        }
    } while (rc == 0 && page.len && listed < MOST_LISTED && nearest == BR_NONE && (ancestors->len || !p->bundles.len));
    if (nearest < ancestors->len) p->commit = ancestors->items[nearest];
    free(names.items);
    br_map_dispose(&distances);
    return rc;
}

static br_str newest_commit(const pull *p) {
    BR_EACH(bundle, p->bundles)
        if (!br_str_is(bundle->commit, SHELF_NO_COMMIT)) return bundle->commit;
    return p->bundles.len ? BR_S(SHELF_NO_COMMIT) : BR_S("");
}

static int unpack(const pull *p, const bundle_name *bundle, br_str contents, const char *receipt, br_error *err) {
    br_cursor in = br_cursor_on(contents);
    br_str name, stored;
    while (bundle_next(&name, &stored, &in)) {
    }
    if (in.failed || br_hash(0, contents) != bundle->digest)
        return br_fail(err, BR_EFAIL, "%s: %.*s is damaged", p->store.name, BR_FMT(bundle->whole));
    int rc = project_create_folders(p->arena, p->root, err), lock = project_lock(p->arena, p->root);
    const char *folder = rc < 0 ? NULL : shelf_open_snapshot(p->arena, p->root, p->commit, err);
    if (!folder) rc = BR_EFAIL;
    for (in = br_cursor_on(contents); rc >= 0 && bundle_next(&name, &stored, &in);) {
        rc = shelf_merge(br_arena_printf(p->arena, "%s/%.*s", folder, BR_FMT(name)), stored,
                         !br_str_eq(bundle->commit, p->commit), err);
        if (rc >= 0 && br_now_micros() > p->store.deadline + p->store.seconds * UINT64_C(1000000))
            rc = br_fail(err, BR_EFAIL, "it takes too long to unpack");
        if (rc < 0) br_fail(err, rc, "%s: %.*s: %s", p->store.name, BR_FMT(bundle->whole), err->message);
    }
    if (rc >= 0) br_file_replace(receipt, BR_S(""), NULL);
    close(lock);
    return rc;
}

/* One damaged bundle does not keep the others out. Of another commit's, only the failures count. */
static int fetch(pull *p, br_str commit, br_error *err) {
    br_buf contents = {0};
    uint32_t count = 0;
    int result = 0;
    BR_EACH(bundle, p->bundles) {
        bool is_own = br_str_eq(commit, p->commit);
        if (!br_str_eq(bundle->commit, commit) || !(is_own || bundle->has_failures) || count++ >= MOST_FETCHED)
            continue;
        const char *receipt = br_arena_printf(p->arena, "%s/%016llx.pulled", shelf_folder(p->arena, p->root, p->commit),
                                              (unsigned long long)bundle->digest);
        int rc = 0;
        if (access(receipt, F_OK) != 0 && (rc = store_get(&p->store, &contents, bundle->whole, err)) == 0)
            rc = unpack(p, bundle, br_buf_view(&contents), receipt, err);
        if (rc < 0) result = rc;
        p->taken += rc >= 0 && is_own;
    }
    br_buf_dispose(&contents);
    return result;
}

int transfer_pull(br_arena *arena, const br_settings *settings, const br_strs *ancestors, br_buf *said, br_error *err) {
    pull p = {.arena = arena, .root = settings->root};
    int rc = store_open(&p.store, arena, settings, STORE_READ_SECONDS, err);
    if (rc == 0) rc = list(&p, ancestors, err);
    br_str newest = newest_commit(&p);
    bool is_near = p.commit.len;
    if (!is_near) p.commit = newest;
    if (rc == 0) rc = fetch(&p, p.commit, err);
    /* A failure overrides an older pass. */
    if (p.taken && !br_str_eq(newest, p.commit) && fetch(&p, newest, err) < 0) rc = BR_EFAIL;
    if (p.taken) shelf_open_snapshot(arena, p.root, p.commit, NULL);
    if (said && p.taken)
        br_buf_printf(said, "pulled the %s indexes (%.11s) from %s", is_near ? "nearest" : "newest",
                      br_arena_str(arena, p.commit).ptr, p.store.name);
    else if (said && rc == 0)
        br_buf_printf(said, "%s holds no index yet", p.store.name);
    store_close(&p.store);
    free(p.bundles.items);
    return rc;
}
