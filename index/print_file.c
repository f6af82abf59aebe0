/* Fingerprints of files and folders. Times and owners are left out: they differ between checkouts. */
#include "common/hash.h"
#include "index/world.h"

#include <dirent.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum { UNREADABLE = 1, CHUNK = 64 * 1024 };

static uint64_t print_listing(uint64_t print, const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return UNREADABLE;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".blastradius") != 0) print += br_hash(0, br_str_of(entry->d_name));
    closedir(folder);
    return print;
}

static uint64_t print_contents(uint64_t print, const char *path) {
    /* An index may name any path, and some of the kernel's files never end. */
    struct statfs system;
    bool is_kernels =
        statfs(path, &system) == 0 && (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
                                       system.f_type == TRACEFS_MAGIC || system.f_type == DEBUGFS_MAGIC);
    FILE *file = is_kernels ? NULL : fopen(path, "rbe");
    if (!file) return UNREADABLE;
    char chunk[CHUNK];
    for (size_t len; (len = fread(chunk, 1, sizeof chunk, file));) print = br_hash(print, (br_str){chunk, len});
    (void)fclose(file);
    return print;
}

uint64_t idx_print_path(idx_kind kind, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return IDX_ABSENT;
    bool is_link = S_ISLNK(status.st_mode);
    if (is_link && stat(path, &status) != 0) return UNREADABLE;
    uint64_t print = br_hash_number(is_link, status.st_mode & (S_IFMT | S_IRWXU));
    if (kind == IDX_FILE && S_ISDIR(status.st_mode)) return print_listing(print, path);
    if (kind == IDX_FILE_KIND || !S_ISREG(status.st_mode)) return print;
    return kind == IDX_FILE ? print_contents(print, path) : br_hash_number(print, (uint64_t)status.st_size);
}
