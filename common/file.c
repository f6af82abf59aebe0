#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int br_file_read(br_buf *out, const char *path, br_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        int code = errno == ENOENT || errno == ENOTDIR ? BR_EABSENT : BR_EFAIL;
        return br_fail(err, code, "%s: %s", path, strerror(errno));
    }
    struct stat status;
    size_t room = fstat(fd, &status) == 0 && status.st_size > 0 ? (size_t)status.st_size + 1 : 4096;
    ssize_t got = -1;
    for (; br_buf_reserve(out, room); room = 1) {
        got = read(fd, out->data + out->len, out->capacity - out->len - 1);
        if (got > 0) out->len += (size_t)got;
        if (got == 0 || (got < 0 && errno != EINTR)) break;
    }
    int rc = got == 0 ? 0 : br_fail(err, BR_EFAIL, "%s: %s", path, strerror(out->failed ? ENOMEM : errno));
    close(fd);
    return rc;
}

bool br_fd_write(int fd, br_str bytes) {
    while (bytes.len) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes = br_str_from(bytes, (size_t)written);
    }
    return true;
}

int br_file_replace(const char *path, br_str contents, br_error *err) {
    br_buf name = {0};
    br_buf_printf(&name, "%s.%ld.tmp", path, (long)getpid());
    const char *temporary = br_buf_cstr(&name);
    int fd = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    bool written = fd >= 0 && br_fd_write(fd, contents);
    if (fd >= 0 && close(fd) != 0) written = false;
    int rc = 0;
    if (!written || rename(temporary, path) != 0) {
        rc = br_fail(err, BR_EFAIL, "cannot write %s: %s", path, strerror(errno));
        unlink(temporary);
    }
    br_buf_dispose(&name);
    return rc;
}

static void append_parts(br_buf *out, size_t start, br_str path) {
    while (path.len) {
        br_str part = br_str_split(&path, '/');
        if (br_str_is(part, "..")) {
            out->len = start + br_str_before_last(br_str_from(br_buf_view(out), start), '/').len;
        } else if (part.len && !br_str_is(part, ".")) {
            br_buf_u1(out, '/');
            br_buf_str(out, part);
        }
    }
}

void br_path_resolve(br_buf *out, br_str base, br_str path) {
    size_t start = out->len;
    if (!br_str_starts(path, "/")) append_parts(out, start, base);
    append_parts(out, start, path);
    if (out->len == start) br_buf_u1(out, '/');
}

bool br_path_within(br_str *rest, br_str path, br_str folder) {
    if (folder.len == 0) return false;
    if (br_str_is(folder, "/")) folder.len = 0;
    if (!br_str_eq(br_str_head(path, folder.len), folder)) return false;
    if (path.len > folder.len && path.ptr[folder.len] != '/') return false;
    if (rest) *rest = br_str_from(path, folder.len + 1);
    return true;
}
