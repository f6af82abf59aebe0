#include "classfile/archive_file.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Threads read different parts of the file by turns, and each keeps to a window of its own while it can. */
enum { WINDOW_SIZE = 16 << 10, WINDOW_COUNT = 4 };

typedef struct {
    uint64_t start, last_use;
    size_t len;
    char bytes[WINDOW_SIZE];
} window;

typedef struct {
    int fd;
    uint64_t size, position, uses;
    zip_error_t error;
    window windows[WINDOW_COUNT];
} file_source;

static zip_int64_t read_file(file_source *file, void *out, size_t len) {
    ssize_t got = TEMP_FAILURE_RETRY(pread(file->fd, out, len, (off_t)file->position));
    if (got < 0) zip_error_set(&file->error, ZIP_ER_READ, errno);
    return got;
}

static zip_int64_t read_through_window(file_source *file, void *out, size_t len) {
    window *chosen = file->windows;
    bool holds_it = false;
    for (window *each = file->windows; each < file->windows + WINDOW_COUNT && !holds_it; each++) {
        holds_it = file->position >= each->start && file->position + len <= each->start + each->len;
        if (holds_it || each->last_use < chosen->last_use) chosen = each;
    }
    if (!holds_it) {
        chosen->len = 0;
        zip_int64_t got = read_file(file, chosen->bytes, WINDOW_SIZE);
        if (got < 0) return got;
        chosen->start = file->position;
        chosen->len = (size_t)got;
    }
    chosen->last_use = ++file->uses;
    br_str found = br_str_head(br_str_from((br_str){chosen->bytes, chosen->len}, file->position - chosen->start), len);
    memcpy(out, found.ptr, found.len);
    return (zip_int64_t)found.len;
}

static zip_int64_t obey(void *state, void *data, zip_uint64_t len, zip_source_cmd_t command) {
    file_source *file = state;
    zip_int64_t result = 0;
    switch (command) {
    case ZIP_SOURCE_READ:
        result = len < WINDOW_SIZE ? read_through_window(file, data, len) : read_file(file, data, len);
        if (result > 0) file->position += (uint64_t)result;
        return result;
    case ZIP_SOURCE_SEEK:
        result = zip_source_seek_compute_offset(file->position, file->size, data, len, &file->error);
        if (result < 0) return result;
        file->position = (uint64_t)result;
        return 0;
    case ZIP_SOURCE_TELL: return (zip_int64_t)file->position;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = file->size;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&file->error, data, len);
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN: file->position = 0; return 0;
    case ZIP_SOURCE_FREE:
        close(file->fd);
        free(file);
        return 0;
    default: return 0;
    }
}

zip_source_t *cf_archive_file(const char *path, zip_error_t *error) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        zip_error_set(error, errno == ENOENT || errno == ENOTDIR ? ZIP_ER_NOENT : ZIP_ER_OPEN, errno);
        return NULL;
    }
    /* libzip takes no bytes at all for an archive with no entries. */
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        zip_error_set(error, ZIP_ER_NOZIP, 0);
        close(fd);
        return NULL;
    }
    file_source *file = br_alloc(1, sizeof *file);
    file->fd = fd;
    file->size = (uint64_t)status.st_size;
    zip_source_t *source = zip_source_function_create(obey, file, error);
    if (!source) br_out_of_memory();
    return source;
}
