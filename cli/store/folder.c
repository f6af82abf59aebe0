/* A store that is a shared folder. */
#include "cli/store/backend.h"
#include "common/file.h"
#include "common/message.h"
#include "index/graph.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

static int list(const store_place *place, br_buf *answer, br_str prefix, br_str page, br_error *err) {
    (void)page;
    DIR *folder = opendir(place->location);
    if (!folder) return errno == ENOENT ? 0 : br_fail(err, BR_EFAIL, "%s", strerror(errno));
    br_strs names = {0};
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, prefix.ptr, prefix.len) == 0)
            BR_PUSH(names, br_arena_str(place->arena, br_str_of(entry->d_name)));
    closedir(folder);
    br_strs_sort(&names);
    BR_EACH(name, names) br_message_add(answer, "name", *name);
    free(names.items);
    return 0;
}

static const char *path_of(const store_place *place, br_str name) {
    return br_arena_printf(place->arena, "%s/%.*s", place->location, BR_FMT(name));
}

static int get(const store_place *place, br_buf *contents, br_str name, br_error *err) {
    struct stat status;
    if (lstat(path_of(place, name), &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > IDX_LARGEST_FILE))
        return br_fail(err, BR_EFAIL, "%.*s is too large, or not a plain file", BR_FMT(name));
    return br_file_read(contents, path_of(place, name), err);
}

static void make_folders(br_arena *arena, br_str path) {
    if (!path.len) return;
    make_folders(arena, br_str_before_last(path, '/'));
    mkdir(br_arena_str(arena, path).ptr, 0777); /* the write that follows reports any failure */
}

static int put(const store_place *place, br_str name, br_str contents, br_error *err) {
    make_folders(place->arena, br_str_of(place->location));
    return br_file_replace(path_of(place, name), contents, err);
}

const store_backend STORE_FOLDER = {list, get, put};
