#include "cli/br/run/watch.h"

#include "cli/br/paths.h"
#include "common/hash.h"

#include <poll.h>

enum { LOOK_EVERY_MS = 250 };

static walk_step add_print(const char *path, const struct stat *status, void *sum) {
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    if (!S_ISDIR(status->st_mode)) *(uint64_t *)sum += br_hash(br_hash(0, br_str_of(path)), BR_KEY(facts));
    return WALK_ON;
}

void watch_add(run_watch *watch, const char *path) {
    BR_EACH(known, watch->paths)
        if (br_str_is(*known, path)) return;
    BR_PUSH(watch->paths, br_arena_str(&watch->arena, br_str_of(path)));
    path_walk(path, add_print, &watch->print);
}

void watch_add_classes(run_watch *watch, const br_task *task) {
    BR_EACH(root, task->world.program.classpath.roots)
        if (root->is_project) watch_add(watch, root->path);
}

void watch_wait(const run_watch *watch) {
    for (uint64_t last = watch->print, now;; last = now) {
        poll(NULL, 0, LOOK_EVERY_MS);
        now = 0;
        BR_EACH(path, watch->paths) path_walk(path->ptr, add_print, &now);
        if (now == last && now != watch->print) return;
    }
}

void watch_dispose(run_watch *watch) {
    free(watch->paths.items);
    br_arena_dispose(&watch->arena);
    *watch = (run_watch){0};
}
