/*
 * A file as a source for libzip. Its own source goes through stdio, whose seeks cost three system calls an entry: half
 * as much time as inflating.
 */
#ifndef CF_ARCHIVE_FILE_H
#define CF_ARCHIVE_FILE_H

#include <zip.h>

/* NULL if the file cannot be opened. */
zip_source_t *cf_archive_file(const char *path, zip_error_t *error);

#endif
