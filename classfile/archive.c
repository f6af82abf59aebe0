#include "classfile/archive.h"

#include "common/memory.h"

#include <strings.h>
#include <zip.h>

struct cf_archive {
    zip_t *zip;
    char path[];
};

int cf_archive_open(cf_archive **out, const char *path, br_error *err) {
    int code = 0;
    zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
    if (!zip) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        int rc = br_fail(err, code == ZIP_ER_NOENT ? BR_EABSENT : BR_EFAIL, "%s: %s", path, zip_error_strerror(&cause));
        zip_error_fini(&cause);
        return rc;
    }
    size_t size = strlen(path) + 1;
    *out = br_alloc(1, sizeof **out + size);
    (*out)->zip = zip;
    memcpy((*out)->path, path, size);
    return 0;
}

void cf_archive_free(cf_archive *archive) {
    if (archive) zip_discard(archive->zip);
    free(archive);
}

uint32_t cf_archive_count(const cf_archive *archive) {
    return (uint32_t)zip_get_num_entries(archive->zip, 0);
}

cf_entry cf_archive_entry(const cf_archive *archive, uint32_t number) {
    zip_stat_t status;
    if (zip_stat_index(archive->zip, number, ZIP_FL_ENC_RAW, &status) != 0) return (cf_entry){BR_S(""), 0, 0};
    return (cf_entry){br_str_of(status.name), status.size, status.crc};
}

uint32_t cf_archive_find(const cf_archive *archive, const char *name) {
    zip_int64_t number = zip_name_locate(archive->zip, name, 0);
    return number < 0 ? BR_NONE : (uint32_t)number;
}

int cf_archive_read(br_buf *out, cf_archive *archive, uint32_t number, br_error *err) {
    cf_entry entry = cf_archive_entry(archive, number);
    if (entry.size > CF_LARGEST_ENTRY)
        return br_fail(err, BR_EFAIL, "%s: %s: larger than %d MiB", archive->path, entry.name.ptr,
                       CF_LARGEST_ENTRY >> 20);
    if (!br_buf_reserve(out, entry.size + 1)) br_out_of_memory();
    zip_file_t *file = zip_fopen_index(archive->zip, number, 0);
    if (!file) return br_fail(err, BR_EFAIL, "%s: %s: %s", archive->path, entry.name.ptr, zip_strerror(archive->zip));
    /* libzip checks the CRC only when a read meets the end. */
    zip_int64_t got = zip_fread(file, out->data + out->len, entry.size + 1);
    char beyond;
    if (got == (zip_int64_t)entry.size && zip_fread(file, &beyond, 1) != 0) got = -1;
    int rc = 0;
    if (got == (zip_int64_t)entry.size)
        out->len += entry.size;
    else
        rc = br_fail(err, BR_EFAIL, "%s: %s: %s", archive->path, entry.name.ptr,
                     got < 0 ? zip_file_strerror(file) : "its size is not the one declared");
    zip_fclose(file);
    return rc;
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
