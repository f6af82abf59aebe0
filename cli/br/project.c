#include "cli/br/project.h"

#include "cli/br/paths.h"
#include "common/file.h"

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

br_strs project_specs(br_arena *arena, const char *root) {
    return path_list(arena, project_folder(arena, root, PROJECT_LOCAL), "", PROJECT_SPEC_SUFFIX);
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
