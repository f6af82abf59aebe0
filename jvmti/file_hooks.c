/* Files and folders, through java.io, java.nio and zip. */
#include "common/file.h"
#include "common/percent.h"
#include "jvmti/hooks.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"
#include "jvmti/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A row's `detail` is an idx_input or one of these. */
enum { WRITE = 100, MAKE, DELETE, UPDATE };

/* JNI writes a character above U+FFFF as two three-byte halves. The file system wants four bytes. */
static void join_surrogates(br_buf *text) {
    uint8_t *bytes = (uint8_t *)text->data;
    size_t kept = 0;
    for (size_t i = 0; i < text->len; i++) {
        if (bytes[i] != 0xED || i + 5 >= text->len || bytes[i + 1] < 0xA0 || bytes[i + 3] != 0xED) {
            bytes[kept++] = bytes[i];
            continue;
        }
        uint32_t code = 0x10000 + ((bytes[i + 1] & 0xFU) << 16 | (bytes[i + 2] & 0x3FU) << 10 |
                                   (bytes[i + 4] & 0xFU) << 6 | (bytes[i + 5] & 0x3FU));
        bytes[kept++] = (uint8_t)(0xF0 | code >> 18);
        for (int shift = 12; shift >= 0; shift -= 6) bytes[kept++] = (uint8_t)(0x80 | (code >> shift & 0x3F));
        i += 5;
    }
    text->len = kept;
}

static br_str path_of_string(ag_hook_call *call, jstring path) {
    call->text.len = 0;
    ag_text(&call->text, call->env, path);
    join_surrogates(&call->text);
    return br_buf_view(&call->text);
}

/* From the field, since a subclass or a mock may override the getter. */
static br_str path_of_file(ag_hook_call *call, jobject file) {
    static _Atomic(jfieldID) field;
    if (!field)
        field = (*call->env)->GetFieldID(call->env, ag_find_class(call->env, "java/io/File"), "path", AG_STRING);
    return path_of_string(call, file && field ? (*call->env)->GetObjectField(call->env, file, field) : NULL);
}

static br_str path_of_bytes(ag_hook_call *call, jbyteArray bytes) {
    jsize len = ag_length(call->env, bytes);
    call->text.len = 0;
    if (len && br_buf_reserve(&call->text, (size_t)len)) {
        (*call->env)->GetByteArrayRegion(call->env, bytes, 0, len, (jbyte *)call->text.data);
        call->text.len = (size_t)len;
    }
    return br_buf_view(&call->text);
}

static br_str path_of_path(ag_hook_call *call, jobject path) {
    return path_of_bytes(call, AG_GET(call->env, path, "getByteArrayForSysCalls", "[B"));
}

static void note_within(ag_hook_call *call, uint32_t use, br_str folder, br_str relative) {
    if (!relative.len) return;
    call->more_text.len = 0;
    br_path_resolve(&call->more_text, folder, relative);
    br_str path = br_str_of(br_buf_cstr(&call->more_text));
    if (use < WRITE) {
        ag_input(call->env, (idx_input)use, path);
        return;
    }
    struct stat status;
    if (lstat(path.ptr, &status) != 0) {
        if (use != DELETE) ag_input(call->env, IDX_CREATED_FILE, path);
    } else if (use != MAKE) {
        if (use == UPDATE) ag_input(call->env, IDX_READ_FILE, path);
        ag_input(call->env, IDX_REPLACED_FILE, path);
    }
}

static void note(ag_hook_call *call, uint32_t use, br_str path) {
    note_within(call, use, br_buf_view(&ag.directory), path);
}

static void on_name(ag_hook_call *call) {
    note(call, call->row->detail, path_of_string(call, call->first));
}

static void on_random_access(ag_hook_call *call) {
    enum { READ_WRITE = 2 };
    note(call, call->number & READ_WRITE ? UPDATE : IDX_READ_FILE, path_of_string(call, call->first));
}

static void on_file(ag_hook_call *call) {
    note(call, call->row->detail, path_of_file(call, call->first));
    if (call->second) note(call, WRITE, path_of_file(call, call->second));
}

/* Build tools bring the launcher, and sometimes the engine, themselves. The runner needs the same ones. */
static void on_archive(ag_hook_call *call) {
    on_file(call);
    br_str path = br_buf_view(&call->text);
    if (br_str_starts_any(br_str_after_last(path, '/'),
                          BR_ANY("junit-platform-", "junit-jupiter-engine", "junit-vintage-engine", "testng-engine",
                                 "opentest4j", "apiguardian")) &&
        !ag_any_test_is_open())
        ag_journal((idx_event){.type = IDX_HARNESS, .name = path});
}

static void on_temporary_file(ag_hook_call *call) {
    note(call, IDX_CREATED_FILE, path_of_file(call, call->result));
}

static void on_path(ag_hook_call *call) {
    note(call, call->row->detail, path_of_path(call, call->first));
    if (call->second) note(call, WRITE, path_of_path(call, call->second));
}

static void on_open(ag_hook_call *call) {
    uint32_t use = IDX_READ_FILE;
    if (call->number & (O_WRONLY | O_RDWR)) use = (call->number & O_RDWR) && !(call->number & O_TRUNC) ? UPDATE : WRITE;
    note(call, use, path_of_path(call, call->first));
}

/* A read through the new link will look like a read of the test's own file, so its target counts now. */
static void on_symbolic_link(ag_hook_call *call) {
    br_buf link = {0};
    br_path_resolve(&link, br_buf_view(&ag.directory), path_of_path(call, call->second));
    note(call, MAKE, br_buf_view(&link));
    note_within(call, IDX_READ_FILE, br_str_before_last(br_buf_view(&link), '/'), path_of_bytes(call, call->first));
    br_buf_dispose(&link);
}

/* A SecureDirectoryStream names files by an open folder. */
static void on_name_in_folder(ag_hook_call *call) {
    char link[64], folder[PATH_MAX];
    ssize_t len =
        snprintf(link, sizeof link, "/proc/self/fd/%d", call->number) > 0 ? readlink(link, folder, sizeof folder) : 0;
    if (len > 0) note_within(call, call->row->detail, (br_str){folder, (size_t)len}, path_of_bytes(call, call->first));
}

static void on_archive_listing(ag_hook_call *call) {
    note(call, IDX_READ_ARCHIVE, path_of_string(call, AG_GET(call->env, call->first, "getName", AG_STRING)));
}

/* The JDK keeps such jars open, so only this hook sees the later reads. */
static void on_jar_url(ag_hook_call *call) {
    ag_input(call->env, IDX_READ_RESOURCE,
             path_of_string(call, AG_GET(call->env, call->first, "getEntryName", AG_STRING)));
    jobject url = AG_GET(call->env, call->first, "getJarFileURL", "Ljava/net/URL;");
    br_buf path = {0};
    br_percent_decode(&path, path_of_string(call, AG_GET(call->env, url, "getPath", AG_STRING)));
    note(call, IDX_READ_FILE, br_buf_view(&path));
    br_buf_dispose(&path);
}

#define FILE_ROW(method, use)                                                                                          \
    { "java/io/File", method, "(", on_file, CF_THIS, .detail = (use) }
#define NIO "sun/nio/fs/UnixNativeDispatcher"
#define PATH "Lsun/nio/fs/UnixPath;"
#define PATH_ROW(method, use)                                                                                          \
    { NIO, method, "(" PATH, on_path, 1, .detail = (use), .is_optional = true }

const ag_hook AG_FILE_HOOKS[] = {
    {"java/io/FileInputStream", "open", "(" AG_STRING, on_name, 1, .detail = IDX_READ_FILE},
    {"java/io/FileOutputStream", "open", "(" AG_STRING, on_name, 1, .detail = WRITE},
    {"java/io/RandomAccessFile", "open", "(" AG_STRING "I", on_random_access, 1, .number = 2},
    FILE_ROW("exists", IDX_FILE_PRESENCE),
    FILE_ROW("isFile", IDX_FILE_PRESENCE),
    FILE_ROW("isDirectory", IDX_FILE_PRESENCE),
    FILE_ROW("canRead", IDX_FILE_PRESENCE),
    FILE_ROW("canWrite", IDX_FILE_PRESENCE),
    FILE_ROW("canExecute", IDX_FILE_PRESENCE),
    FILE_ROW("length", IDX_FILE_STATUS),
    FILE_ROW("lastModified", IDX_FILE_STATUS),
    FILE_ROW("list", IDX_READ_FILE),
    FILE_ROW("listFiles", IDX_READ_FILE),
    FILE_ROW("mkdir", MAKE),
    FILE_ROW("createNewFile", MAKE),
    FILE_ROW("delete", DELETE),
    {"java/io/File", "renameTo", "(", on_file, CF_THIS, 1, .detail = UPDATE},
    {"java/io/File", "createTempFile", "(" AG_STRING AG_STRING "Ljava/io/File;", .leave = on_temporary_file},
    {NIO, "open", "(" PATH "I", on_open, 1, .number = 2},
    PATH_ROW("opendir", IDX_READ_FILE),
    PATH_ROW("stat", IDX_FILE_STATUS),
    PATH_ROW("stat2", IDX_FILE_STATUS),
    PATH_ROW("lstat", IDX_FILE_STATUS),
    PATH_ROW("access", IDX_FILE_PRESENCE),
    PATH_ROW("exists", IDX_FILE_PRESENCE),
    PATH_ROW("realpath", IDX_FILE_PRESENCE),
    PATH_ROW("readlink", IDX_FILE_PRESENCE),
    PATH_ROW("mkdir", MAKE),
    PATH_ROW("unlink", DELETE),
    PATH_ROW("rmdir", DELETE),
    {NIO, "rename", "(" PATH PATH, on_path, 1, 2, .detail = UPDATE},
    {NIO, "link", "(" PATH PATH, on_path, 1, 2, .detail = IDX_READ_FILE},
    {NIO, "symlink", "([B" PATH, on_symbolic_link, 1, .second = 2},
    {NIO, "openat", "(I[B", on_name_in_folder, 2, .number = 1, .detail = IDX_READ_FILE},
    {NIO, "fstatat", "(I[B", on_name_in_folder, 2, .number = 1, .detail = IDX_FILE_STATUS},
    {"java/util/zip/ZipFile", "<init>", "(Ljava/io/File;ILjava/nio/charset/Charset;)", on_archive, 1,
     .detail = IDX_READ_FILE, .hears_loaders = true},
    {"java/util/zip/ZipFile", "entries", "()", on_archive_listing, .first = CF_THIS},
    {"java/util/zip/ZipFile", "stream", "()", on_archive_listing, .first = CF_THIS},
    {"java/util/jar/JarFile", "entries", "()", on_archive_listing, .first = CF_THIS},
    {"java/util/jar/JarFile", "stream", "()", on_archive_listing, .first = CF_THIS},
    {"sun/net/www/protocol/jar/JarURLConnection", "getInputStream", "()", on_jar_url, .first = CF_THIS},
    {0},
};
