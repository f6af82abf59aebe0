#include "cli/br/project.h"

#include "cli/br/paths.h"
#include "common/file.h"
#include "common/percent.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

const char *project_root(br_arena *arena, const char *working) {
    static const char *const MARKS[] = {".git", PROJECT_SETTINGS, ".blastradius"};
    for (size_t i = 0; i < BR_COUNT(MARKS); i++) {
        const char *root = path_find_upwards(arena, working, NULL, MARKS[i]);
        if (root) return root;
    }
    return working;
}

const char *project_folder(br_arena *arena, const char *root, const char *part) {
    return br_arena_printf(arena, "%s/.blastradius/%s", root, part);
}

int project_create_folders(br_arena *arena, const char *root, br_error *err) {
    int rc = path_make_folder(project_folder(arena, root, PROJECT_INDEXES), ORDINARY_FOLDER, err);
    if (rc == 0) rc = path_make_folder(project_folder(arena, root, PROJECT_LOCAL), ORDINARY_FOLDER, err);
    if (rc < 0) return rc;
    const char *ignore = project_folder(arena, root, ".gitignore");
    struct stat status;
    return stat(ignore, &status) == 0 && status.st_size ? 0 : br_file_replace(ignore, BR_S("*\n"), err);
}

int project_lock(br_arena *arena, const char *root) {
    int fd = open(project_folder(arena, root, PROJECT_INDEXES), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
    return fd;
}

const char *installed_program(br_arena *arena) {
    return path_real(arena, BR_S("/"), BR_S("/proc/self/exe"));
}

const char *installed_library(br_arena *arena, const char *name) {
    br_str prefix = br_str_before_last(br_str_before_last(br_str_of(installed_program(arena)), '/'), '/');
    return br_arena_printf(arena, "%.*s/lib/%s", BR_FMT(prefix), name);
}

const char *agent_option(br_arena *arena, const char *key, const char *path) {
    br_buf encoded = {0};
    br_percent_encode(&encoded, br_str_of(path), "/._-");
    const char *option = br_arena_printf(arena, "-agentpath:%s=%s=%s", installed_library(arena, "libblastradius.so"),
                                         key, br_buf_cstr(&encoded));
    br_buf_dispose(&encoded);
    return option;
}
