/*
 * The stat family, which glibc exports only from 2.33 on. With these and cli/release/old-glibc-names, an agent that is
 * built on a new glibc loads on 2.28.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Where this call exists, the kernel's struct is glibc's. */
#if defined(SYS_newfstatat) && __GLIBC__ == 2 && __GLIBC_MINOR__ >= 33
int stat(const char *file, struct stat *buf) {
    return (int)syscall(SYS_newfstatat, AT_FDCWD, file, buf, 0);
}

int lstat(const char *file, struct stat *buf) {
    return (int)syscall(SYS_newfstatat, AT_FDCWD, file, buf, AT_SYMLINK_NOFOLLOW);
}

int fstat(int fd, struct stat *buf) {
    return (int)syscall(SYS_newfstatat, fd, "", buf, AT_EMPTY_PATH);
}
#endif
