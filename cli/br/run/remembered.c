/* Keeps each task's last launch for `br test`, where only this user can read it, and without credentials. */
#include "cli/br/paths.h"
#include "cli/br/run/launch.h"
#include "cli/br/spec.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/message.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { KEPT_SECONDS = 60 * 24 * 3600 };

static const char *launch_folder(br_arena *arena) {
    const char *folder = path_cached(arena, "launches");
    return folder ? folder : "/dev/null"; /* nothing can be kept below that */
}

const char *launch_path(br_arena *arena, const char *spec_path) {
    return br_arena_printf(arena, "%s/%016" PRIx64, launch_folder(arena), br_hash(0, br_str_of(spec_path)));
}

static void forget_old_launches(br_arena *arena) {
    br_strs files = path_list(arena, launch_folder(arena), "", "");
    struct stat status;
    BR_EACH(file, files)
        if (stat(file->ptr, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtime < time(NULL) - KEPT_SECONDS)
            unlink(file->ptr);
    free(files.items);
}

/* As in "-Ddb.password=x", "jdbc:h2:mem;PASSWORD=x" or "https://user:x@host". */
static bool embeds_credential(br_str text) {
    for (br_str rest = text; br_str_has(rest, "=");) {
        br_str name = br_str_split(&rest, '=');
        if (rest.len && !strchr(" ;&,", rest.ptr[0]) && spec_is_credential(name)) return true;
    }
    for (br_str rest = text; br_str_has(rest, "@");) {
        br_str before = br_str_split(&rest, '@');
        if (br_str_ends(br_str_before_last(before, '/'), ":/") && br_str_has(br_str_after_last(before, '/'), ":"))
            return true;
    }
    return false;
}

/* The name of a property, variable or setting that holds a credential, or "". */
static br_str credential_in(br_str key, br_str value) {
    if (br_str_is(key, "jvm-option") && br_str_starts(value, "-D"))
        value = br_str_from(value, 2);
    else if (!br_str_is_any(key, BR_ANY("property", "env", "setting")))
        return BR_S("");
    br_str name = br_str_split(&value, '=');
    return value.len && (spec_is_credential(name) || embeds_credential(value)) ? name : BR_S("");
}

static void add_request(br_buf *launch, br_str request, bool is_narrowed) {
    for (br_str field; (field = br_str_split(&request, '\0')).len;) {
        br_str value = field, key = br_str_split(&value, '='), credential = credential_in(key, value);
        bool names_tests =
            br_str_is_any(key, BR_ANY("named", "candidate", "candidates")) ||
            br_str_starts_any(field, BR_ANY("filter=test=", "filter=tests=", "property=test=", "property=it.test="));
        if (br_str_is_any(key, BR_ANY("inherited", "full")) || (is_narrowed && names_tests)) continue;
        if (credential.len)
            br_message_add(launch, "withheld", credential);
        else
            br_buf_printf(launch, "%.*s%c", BR_FMT(field), '\0');
    }
}

void launch_remember(br_task *task, br_str request, br_strs journals) {
    const char *path = launch_path(&task->arena, task->spec_path);
    br_buf old = {0}, launch = {0};
    if (br_file_read(&old, path, NULL) < 0) {
        path_make_folder(launch_folder(&task->arena), PRIVATE_FOLDER, NULL);
        forget_old_launches(&task->arena);
    }
    if (task->names_tests && old.len) {
        br_buf_dispose(&old);
        return;
    }
    add_request(&launch, request, task->names_tests);
    br_message_copy(&launch, br_buf_view(&task->spec), SPEC_BUILD_FILE);
    br_message_copy(&launch, br_buf_view(&task->classes), "passed-over");
    if (!launch_add_harness(&launch, journals)) {
        br_message_copy(&launch, br_buf_view(&old), "harness");
        br_message_copy(&launch, br_buf_view(&old), "framework");
    }
    if (br_str_eq(br_buf_view(&launch), br_buf_view(&old)))
        utimensat(AT_FDCWD, path, NULL, 0);
    else if (!launch.failed)
        br_file_replace(path, br_buf_view(&launch), NULL);
    br_buf_dispose(&old);
    br_buf_dispose(&launch);
}
