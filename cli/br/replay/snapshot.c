/* A list has a row for each entry: its name, mode, time and contents' hash. A link's contents are its target. */
#include "cli/br/replay/snapshot.h"

#include "cli/br/paths.h"
#include "common/cursor.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/host.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

static const char *object_path(br_arena *arena, const replay *r, uint64_t hash) {
    return br_arena_printf(arena, "%s/objects/%016" PRIx64, r->folder, hash);
}

typedef struct {
    const replay *r;
    size_t prefix;
    struct timespec since;
    br_buf list, contents;
    br_arena arena;
    br_error *err;
    int rc;
} saving;

static bool read_entry(br_buf *out, const char *path, mode_t mode) {
    if (!S_ISLNK(mode)) return S_ISDIR(mode) || br_file_read(out, path, NULL) == 0;
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof target);
    if (len > 0) br_buf_put(out, target, (size_t)len);
    return len > 0;
}

static walk_step save_entry(const char *path, const struct stat *status, void *context) {
    saving *s = context;
    if (s->rc < 0 || br_time_is_later(s->since, status->st_ctim)) return WALK_ON;
    s->contents.len = 0;
    if (!read_entry(&s->contents, path, status->st_mode)) return WALK_ON; /* a test may leave such a file behind */
    uint64_t hash = br_hash(0, br_buf_view(&s->contents));
    const char *object = object_path(&s->arena, s->r, hash);
    struct stat kept;
    if (stat(object, &kept) != 0 || (size_t)kept.st_size != s->contents.len)
        s->rc = br_file_replace(object, br_buf_view(&s->contents), s->err);
    br_buf_counted(&s->list, br_str_from(br_str_of(path), s->prefix));
    br_buf_u4(&s->list, status->st_mode);
    br_buf_u8(&s->list, (uint64_t)status->st_mtim.tv_sec);
    br_buf_u4(&s->list, (uint32_t)status->st_mtim.tv_nsec);
    br_buf_u8(&s->list, hash);
    return WALK_ON;
}

int snapshot_save(replay *r, const char *list, const char *folder, struct timespec since, br_error *err) {
    saving s = {.r = r, .prefix = strlen(folder), .since = since, .err = err};
    s.rc = path_make_folder(replay_path(r, r->folder, "objects"), PRIVATE_FOLDER, err);
    path_walk(folder, save_entry, &s);
    br_buf_u8(&s.list, br_hash(0, br_buf_view(&s.list)));
    if (s.list.failed || s.contents.failed) br_out_of_memory();
    if (s.rc == 0) s.rc = br_file_replace(list, br_buf_view(&s.list), err);
    br_buf_dispose(&s.list);
    br_buf_dispose(&s.contents);
    br_arena_dispose(&s.arena);
    return s.rc;
}

static int restore_folder(const char *path, mode_t mode, br_error *err) {
    int rc = path_make_folder(path, PRIVATE_FOLDER, err);
    chmod(path, (mode & ALLPERMS) | S_IRWXU);
    return rc;
}

static int restore_file(const char *path, mode_t mode, const char *object, uint64_t hash, br_error *err) {
    br_buf contents = {0};
    int rc = br_file_read(&contents, object, err);
    if (rc == 0 && br_hash(0, br_buf_view(&contents)) != hash) {
        unlink(object); /* so that the next snapshot stores it again */
        rc = br_fail(err, BR_EFAIL, "%s is damaged", object);
    }
    unlink(path);
    if (rc == 0 && !S_ISLNK(mode)) rc = br_file_replace(path, br_buf_view(&contents), err);
    if (rc == 0 && (S_ISLNK(mode) ? symlink(br_buf_cstr(&contents), path) : chmod(path, mode & ALLPERMS)) != 0)
        rc = br_fail(err, BR_EFAIL, "cannot restore %s: %s", path, strerror(errno));
    br_buf_dispose(&contents);
    return rc;
}

int snapshot_restore(replay *r, const char *list, const char *folder, bool keeps_times, br_error *err) {
    br_buf file = {0};
    br_arena arena = {0};
    int rc = br_file_read(&file, list, err);
    br_cursor whole = br_cursor_on(br_buf_view(&file));
    br_str rows = br_take(&whole, file.len - sizeof(uint64_t));
    if (rc == 0 && (br_u8(&whole) != br_hash(0, rows) || whole.failed))
        rc = br_fail(err, BR_EFAIL, "%s is damaged", list);
    if (rc == 0) rc = path_make_folder(folder, PRIVATE_FOLDER, err);
    for (br_cursor in = br_cursor_on(rows); rc == 0 && in.left;) {
        br_str name = br_counted(&in);
        const char *path = br_arena_printf(&arena, "%s%.*s", folder, BR_FMT(name));
        mode_t mode = br_u4(&in);
        struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = (time_t)br_u8(&in)}};
        times[1].tv_nsec = br_u4(&in);
        uint64_t hash = br_u8(&in);
        rc = S_ISDIR(mode) ? restore_folder(path, mode, err)
                           : restore_file(path, mode, object_path(&arena, r, hash), hash, err);
        if (keeps_times) utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
    }
    br_buf_dispose(&file);
    br_arena_dispose(&arena);
    return rc;
}
