#include "classfile/archive.h"

#include "classfile/archive_file.h"
#include "common/memory.h"

#include <libdeflate.h>
#include <pthread.h>
#include <strings.h>

/* Deflate adds a few bytes a block to what it cannot shrink; nothing sound comes near this. */
enum { LARGEST_PACKED_ENTRY = CF_LARGEST_ENTRY + (CF_LARGEST_ENTRY >> 4) };

struct cf_archive {
    zip_t *zip;
    pthread_mutex_t reading; /* libzip has one file position and one error for the whole archive */
    char path[];
};

/* Takes over `source`, which is NULL if `cause` says why there is none. */
static int open_source(cf_archive **out, zip_source_t *source, zip_error_t *cause, const char *path, br_error *err) {
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, cause) : NULL;
    if (!zip) {
        int code = zip_error_code_zip(cause);
        int rc =
            br_fail(err, code == ZIP_ER_NOENT ? BR_EABSENT : BR_EFAIL, "%s: %s", path,
                    code == ZIP_ER_NOZIP ? "not a zip archive, or one that is cut short" : zip_error_strerror(cause));
        zip_error_fini(cause);
        zip_source_free(source);
        return rc;
    }
    size_t size = strlen(path) + 1;
    *out = br_alloc(1, sizeof **out + size);
    (*out)->zip = zip;
    pthread_mutex_init(&(*out)->reading, NULL);
    memcpy((*out)->path, path, size);
    return 0;
}

int cf_archive_open(cf_archive **out, const char *path, br_error *err) {
    zip_error_t cause;
    zip_error_init(&cause);
    return open_source(out, cf_archive_file(path, &cause), &cause, path, err);
}

int cf_archive_open_bytes(cf_archive **out, br_buf *bytes, const char *name, br_error *err) {
    zip_error_t cause;
    zip_error_init_with_code(&cause, ZIP_ER_NOZIP);
    zip_source_t *source = bytes->len ? zip_source_buffer_create(bytes->data, bytes->len, true, &cause) : NULL;
    if (source) bytes->data = NULL;
    br_buf_dispose(bytes);
    return open_source(out, source, &cause, name, err);
}

void cf_archive_free(cf_archive *archive) {
    if (!archive) return;
    zip_discard(archive->zip);
    pthread_mutex_destroy(&archive->reading);
    free(archive);
}

uint32_t cf_archive_count(const cf_archive *archive) {
    return (uint32_t)zip_get_num_entries(archive->zip, 0);
}

cf_entry cf_archive_entry(const cf_archive *archive, uint32_t number) {
    zip_stat_t status;
    if (zip_stat_index(archive->zip, number, ZIP_FL_ENC_RAW, &status) != 0) return (cf_entry){.name = BR_S("")};
    return (cf_entry){br_str_of(status.name), status.size, status.crc, status.comp_size};
}

uint32_t cf_archive_find(const cf_archive *archive, const char *name) {
    zip_int64_t number = zip_name_locate(archive->zip, name, 0);
    return number < 0 ? BR_NONE : (uint32_t)number;
}

static int check_readable(const zip_stat_t *entry, br_error *err) {
    if (entry->encryption_method != ZIP_EM_NONE) return br_fail(err, BR_EFAIL, "it is encrypted");
    if (entry->comp_method != ZIP_CM_STORE && entry->comp_method != ZIP_CM_DEFLATE)
        return br_fail(err, BR_EFAIL, "it is packed by method %u, which Java cannot read", entry->comp_method);
    if (entry->size > CF_LARGEST_ENTRY || entry->comp_size > LARGEST_PACKED_ENTRY)
        return br_fail(err, BR_EFAIL, "larger than %d MiB", CF_LARGEST_ENTRY >> 20);
    if (entry->comp_method == ZIP_CM_STORE && entry->size != entry->comp_size)
        return br_fail(err, BR_EFAIL, "its size is not the one declared");
    return 0;
}

static int read_packed(char *out, cf_archive *archive, const zip_stat_t *entry, br_error *err) {
    int rc = 0;
    pthread_mutex_lock(&archive->reading);
    zip_file_t *file = zip_fopen_index(archive->zip, entry->index, ZIP_FL_COMPRESSED);
    zip_int64_t got = file ? zip_fread(file, out, entry->comp_size) : -1;
    if (got < 0)
        rc = br_fail(err, BR_EFAIL, "%s", file ? zip_file_strerror(file) : zip_strerror(archive->zip));
    else if ((zip_uint64_t)got != entry->comp_size)
        rc = br_fail(err, BR_EFAIL, "it is cut short");
    if (file) zip_fclose(file);
    pthread_mutex_unlock(&archive->reading);
    return rc;
}

static int read_deflated(char *out, cf_archive *archive, const zip_stat_t *entry, br_error *err) {
    char *packed = malloc(entry->comp_size + 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    int rc = packed && inflater ? read_packed(packed, archive, entry, err) : br_fail(err, BR_EFAIL, "out of memory");
    if (rc == 0) {
        enum libdeflate_result result =
            libdeflate_deflate_decompress(inflater, packed, entry->comp_size, out, entry->size, NULL);
        if (result != LIBDEFLATE_SUCCESS)
            rc = br_fail(err, BR_EFAIL, "%s",
                         result == LIBDEFLATE_BAD_DATA ? "its packed data is corrupt"
                                                       : "its size is not the one declared");
    }
    libdeflate_free_decompressor(inflater);
    free(packed);
    return rc;
}

static int read_entry(br_buf *out, cf_archive *archive, const zip_stat_t *entry, br_error *err) {
    int rc = check_readable(entry, err);
    if (rc < 0) return rc;
    if (!br_buf_reserve(out, entry->size)) return br_fail(err, BR_EFAIL, "out of memory");
    char *contents = out->data + out->len;
    rc = (entry->comp_method == ZIP_CM_STORE ? read_packed : read_deflated)(contents, archive, entry, err);
    if (rc < 0) return rc;
    if (libdeflate_crc32(0, contents, entry->size) != entry->crc)
        return br_fail(err, BR_EFAIL, "its checksum is wrong");
    out->len += entry->size;
    return 0;
}

int cf_archive_read(br_buf *out, cf_archive *archive, uint32_t number, br_error *err) {
    zip_stat_t entry;
    if (zip_stat_index(archive->zip, number, ZIP_FL_ENC_RAW, &entry) != 0)
        return br_fail(err, BR_EFAIL, "%s: there is no entry %u", archive->path, number);
    br_error cause;
    if (read_entry(out, archive, &entry, &cause) == 0) return 0;
    return br_fail(err, BR_EFAIL, "%.250s: %.180s: %s", archive->path, entry.name, cause.message);
}

static br_str next_line(br_str *rest) {
    br_str line = br_str_split(rest, '\n');
    return br_str_ends(line, "\r") ? br_str_head(line, line.len - 1) : line;
}

bool cf_archive_manifest_value(br_buf *out, cf_archive *archive, const char *attribute) {
    br_buf manifest = {0};
    uint32_t number = cf_archive_find(archive, "META-INF/MANIFEST.MF");
    bool found = false;
    if (number != BR_NONE && cf_archive_read(&manifest, archive, number, NULL) == 0) {
        size_t len = strlen(attribute);
        br_str rest = br_buf_view(&manifest);
        for (br_str line; !found && (line = next_line(&rest)).len;) {
            found = line.len > len && line.ptr[len] == ':' && strncasecmp(line.ptr, attribute, len) == 0;
            if (found) br_buf_str(out, br_str_from(line, len + 2));
        }
        while (found && br_str_starts(rest, " ")) br_buf_str(out, br_str_from(next_line(&rest), 1));
    }
    br_buf_dispose(&manifest);
    return found;
}

unsigned cf_entry_release(br_str *name) {
    static const char VERSIONS[] = "META-INF/versions/";
    if (!br_str_starts(*name, VERSIONS)) return 0;
    br_str rest = br_str_from(*name, sizeof VERSIONS - 1);
    br_str digits = br_str_split(&rest, '/');
    unsigned release = 0;
    for (size_t i = 0; i < digits.len; i++) {
        if (digits.ptr[i] < '0' || digits.ptr[i] > '9' || i > 3) return 0;
        release = release * 10 + (unsigned)(digits.ptr[i] - '0');
    }
    if (release) *name = rest;
    return release;
}
