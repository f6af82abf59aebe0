/*
 * Jars: libzip reads the directory and the packed bytes, and libdeflate inflates them. Several threads may list and
 * read the entries of one archive at once; the other calls are for one thread at a time.
 */
#ifndef CF_ARCHIVE_H
#define CF_ARCHIVE_H

#include "common/buf.h"
#include "common/error.h"

/* The most that an entry may inflate to. */
enum { CF_LARGEST_ENTRY = 256 << 20 };

typedef struct cf_archive cf_archive;

typedef struct {
    br_str name; /* raw bytes, followed by a NUL; valid until the archive is freed */
    uint64_t size;
    uint32_t crc;
    uint64_t packed_size;
} cf_entry;

/* BR_EABSENT if there is no such file. */
int cf_archive_open(cf_archive **out, const char *path, br_error *err);
/* For a jar inside another. Takes over `bytes` whatever the result. `name` is for messages. */
int cf_archive_open_bytes(cf_archive **out, br_buf *bytes, const char *name, br_error *err);
void cf_archive_free(cf_archive *archive);
uint32_t cf_archive_count(const cf_archive *archive);
cf_entry cf_archive_entry(const cf_archive *archive, uint32_t number);
/* BR_NONE if no entry has this name. */
uint32_t cf_archive_find(const cf_archive *archive, const char *name);
/* Appends the entry's contents to `out`. */
int cf_archive_read(br_buf *out, cf_archive *archive, uint32_t number, br_error *err);
/* Appends the value of a main attribute of the manifest to `out`, and says whether there is one. */
bool cf_archive_manifest_value(br_buf *out, cf_archive *archive, const char *attribute);
/* The Java release that an entry of a multi-release jar is for, or 0. Takes its folder off `name`. */
unsigned cf_entry_release(br_str *name);

#endif
