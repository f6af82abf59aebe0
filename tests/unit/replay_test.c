#include "cli/br/paths.h"
#include "cli/br/replay/snapshot.h"
#include "cli/br/replay/tally.h"
#include "common/file.h"
#include "tests/unit/unit.h"

#include <unistd.h>

UNIT_TEST(tallies_add_numbers_join_lists_and_keep_the_first_text) {
    json_t *sum = json_loads("{\"n\": 1, \"list\": [1], \"part\": {\"n\": 2, \"text\": \"first\"}}", 0, NULL);
    json_t *expected =
        json_loads("{\"n\": 4, \"list\": [1, 2], \"part\": {\"n\": 7, \"text\": \"first\"}, \"new\": 1}", 0, NULL);
    tally_add(sum,
              json_loads("{\"n\": 3, \"list\": [2], \"part\": {\"n\": 5, \"text\": \"next\"}, \"new\": 1}", 0, NULL));
    CU_ASSERT(json_equal(sum, expected));
    json_decref(sum);
    json_decref(expected);
}

/* A replay whose folder holds the snapshot "list" of a script, a link to it and an empty folder. */
static replay with_snapshot(void) {
    replay r = {0};
    r.folder = path_make_scratch(&r.arena, path_temporary(&r.arena), "br-replay-test");
    const char *script = replay_path(&r, r.folder, "from/a/script");
    CU_ASSERT_FATAL(path_make_folder(replay_path(&r, r.folder, "from/a/empty"), PRIVATE_FOLDER, NULL) == 0);
    CU_ASSERT(br_file_replace(script, BR_S("text"), NULL) == 0 && chmod(script, 0750) == 0);
    CU_ASSERT(symlink("a/script", replay_path(&r, r.folder, "from/link")) == 0);
    CU_ASSERT(snapshot_save(&r, replay_path(&r, r.folder, "list"), replay_path(&r, r.folder, "from"),
                            (struct timespec){0}, NULL) == 0);
    return r;
}

static int restore(replay *r) {
    return snapshot_restore(r, replay_path(r, r->folder, "list"), replay_path(r, r->folder, "to"), true, NULL);
}

static void dispose(replay *r) {
    path_remove_scratch(r->folder);
    br_arena_dispose(&r->arena);
}

UNIT_TEST(snapshot_restores_contents_modes_times_links_and_empty_folders) {
    replay r = with_snapshot();
    CU_ASSERT_EQUAL(restore(&r), 0);
    struct stat original = {0}, copy = {0};
    CU_ASSERT(stat(replay_path(&r, r.folder, "from/a/script"), &original) == 0);
    CU_ASSERT(stat(replay_path(&r, r.folder, "to/a/script"), &copy) == 0);
    CU_ASSERT(copy.st_mode == original.st_mode && copy.st_mtim.tv_nsec == original.st_mtim.tv_nsec);
    CU_ASSERT(lstat(replay_path(&r, r.folder, "to/link"), &copy) == 0 && S_ISLNK(copy.st_mode));
    CU_ASSERT(stat(replay_path(&r, r.folder, "to/a/empty"), &copy) == 0 && S_ISDIR(copy.st_mode));
    br_buf text = {0};
    CU_ASSERT(br_file_read(&text, replay_path(&r, r.folder, "to/link"), NULL) == 0);
    CU_ASSERT_STRING_EQUAL(br_buf_cstr(&text), "text");
    br_buf_dispose(&text);
    dispose(&r);
}

UNIT_TEST(snapshot_cut_at_any_length_is_refused) {
    replay r = with_snapshot();
    br_buf list = {0};
    const char *path = replay_path(&r, r.folder, "list");
    CU_ASSERT(br_file_read(&list, path, NULL) == 0);
    for (size_t len = 0; len < list.len; len++) {
        br_file_replace(path, br_str_head(br_buf_view(&list), len), NULL);
        CU_ASSERT(restore(&r) < 0);
    }
    br_buf_dispose(&list);
    dispose(&r);
}

UNIT_TEST(snapshot_with_changed_contents_is_refused) {
    replay r = with_snapshot();
    br_strs objects = path_list(&r.arena, replay_path(&r, r.folder, "objects"), "", "");
    BR_EACH(object, objects)
        if (!br_str_ends(*object, ".")) br_file_replace(object->ptr, BR_S("test"), NULL);
    CU_ASSERT(restore(&r) < 0);
    free(objects.items);
    dispose(&r);
}
