/* Whole files and descriptors. Safe for the agent: nothing here exits. */
#ifndef BR_FILE_H
#define BR_FILE_H

#include "common/buf.h"
#include "common/error.h"

/* Appends the file to `out`. BR_EABSENT if there is none. */
int br_file_read(br_buf *out, const char *path, br_error *err);
/* Writes through a temporary file and a rename, so that readers see all of it or none. */
int br_file_replace(const char *path, br_str contents, br_error *err);
bool br_fd_write(int fd, br_str bytes);
/* Appends `path` to `out`, resolved against `base` if it is relative, with no ".", ".." or empty parts. */
void br_path_resolve(br_buf *out, br_str base, br_str path);
/* Whether `path` is `folder` or lies below it. If so, `rest` (unless NULL) is what follows the folder's slash. */
bool br_path_within(br_str *rest, br_str path, br_str folder);

#endif
