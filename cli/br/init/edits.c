#include "cli/br/init/edits.h"

#include "cli/br/installed.h"
#include "cli/br/paths.h"
#include "common/file.h"

#include <errno.h>
#include <unistd.h>

br_str init_read(init_plan *plan, const char *path) {
    br_buf text = {0};
    br_error err;
    int rc = br_file_read(&text, path, &err);
    if (rc == BR_EFAIL) plan->rc = br_fail(&plan->err, rc, "%s", err.message);
    br_str contents = rc == 0 ? br_arena_str(plan->arena, br_buf_view(&text)) : (br_str){0};
    br_buf_dispose(&text);
    return contents;
}

static void add_edit(init_plan *plan, const char *path, br_str before, br_str after, const char *text) {
    br_str name = br_str_of(path);
    br_path_within(&name, name, br_str_of(plan->root));
    /* The file itself may not exist yet, and then only its folder can be a link. */
    const char *real =
        path_real(plan->arena, BR_S("/"), before.ptr ? br_str_of(path) : br_str_before_last(br_str_of(path), '/'));
    if (!br_path_within(NULL, br_str_of(real), br_str_of(plan->root)))
        plan->rc = br_fail(&plan->err, BR_EFAIL, "%s leads out of the project, to %s", path, real);
    const char *verb = !after.ptr ? "remove" : before.ptr ? "change" : "create";
    const char *summary = br_arena_printf(plan->arena, "%s %.*s%s%s", verb, BR_FMT(name),
                                          !text          ? ""
                                          : plan->undoes ? "\n  - "
                                                         : "\n  + ",
                                          text ? text : "");
    BR_PUSH(plan->edits, (init_edit){path, after, summary});
}

static br_str spliced(init_plan *plan, br_str text, size_t place, size_t dropped, const char *inserted) {
    br_buf joined = {0};
    if (!text.ptr) text = BR_S("");
    br_buf_str(&joined, br_str_head(text, place));
    br_buf_puts(&joined, inserted);
    br_buf_str(&joined, br_str_from(text, place + dropped));
    if (joined.failed) br_out_of_memory();
    br_str result = br_arena_str(plan->arena, br_buf_view(&joined));
    br_buf_dispose(&joined);
    return result;
}

void init_copy(init_plan *plan, const char *path, const char *library) {
    const char *source = installed_library(plan->arena, library);
    br_str before = init_read(plan, path), after = plan->undoes ? (br_str){0} : init_read(plan, source);
    if (!plan->undoes && !after.ptr && plan->rc == 0)
        plan->rc = br_fail(&plan->err, BR_EFAIL, "%s is missing, so br's installation is incomplete", source);
    if (!before.ptr != !after.ptr || !br_str_eq(before, after)) add_edit(plan, path, before, after, NULL);
}

/* Gives the line with its ending, or an empty string. */
static br_str find_line(br_str text, const char *wanted) {
    for (br_str rest = text; rest.len;) {
        br_str line = br_str_split(&rest, '\n');
        if (br_str_is(br_str_before(line, '\r'), wanted))
            return br_str_head(br_str_from(text, (size_t)(line.ptr - text.ptr)), line.len + 1);
    }
    return BR_S("");
}

/* Where the file's last line has no ending, the ending goes before ours. So only a file that we made is one line. */
void init_line(init_plan *plan, const char *path, const char *line, bool keeps_crlf) {
    br_str before = init_read(plan, path), found = find_line(before, line);
    if (plan->undoes != (found.len > 0)) return;
    if (plan->undoes) {
        br_str head = br_str_head(before, (size_t)(found.ptr - before.ptr));
        size_t ending = br_str_ends(found, "\n") ? 0 : br_str_ends(head, "\r\n") ? 2 : head.len > 0;
        br_str after = spliced(plan, before, head.len - ending, found.len + ending, "");
        add_edit(plan, path, before, found.len == before.len ? (br_str){0} : after, line);
    } else {
        const char *ending = keeps_crlf && br_str_has(before, "\r\n") ? "\r\n" : "\n";
        bool is_closed = !before.ptr || br_str_ends(before, "\n");
        const char *added = br_arena_printf(plan->arena, "%s%s", is_closed ? line : ending, is_closed ? ending : line);
        add_edit(plan, path, before, spliced(plan, before, before.len, 0, added), line);
    }
}

void init_insertion(init_plan *plan, const char *path, size_t place, const char *inserted) {
    br_str before = init_read(plan, path);
    if (plan->undoes != br_str_starts(br_str_from(before, place), inserted)) return;
    br_str after =
        plan->undoes ? spliced(plan, before, place, strlen(inserted), "") : spliced(plan, before, place, 0, inserted);
    add_edit(plan, path, before, after, inserted);
}

static int apply(br_arena *arena, const init_edit *edit, br_error *err) {
    const char *folder = br_arena_str(arena, br_str_before_last(br_str_of(edit->path), '/')).ptr;
    if (!edit->contents.ptr) {
        if (unlink(edit->path) != 0) return br_fail(err, BR_EFAIL, "cannot remove %s: %s", edit->path, strerror(errno));
        (void)rmdir(folder); /* if that was its last file */
        return 0;
    }
    (void)mkdir(folder, 0777);
    /* A link stays a link, and a file keeps its mode. */
    const char *path = path_real(arena, BR_S("/"), br_str_of(edit->path));
    struct stat old;
    bool existed = stat(path, &old) == 0;
    int rc = br_file_replace(path, edit->contents, err);
    if (rc == 0 && existed) (void)chmod(path, old.st_mode & 0777);
    return rc;
}

int init_apply(const init_plan *plan, br_error *err) {
    /* What is loaded comes before what loads it, and goes after it. So the build works wherever we fail. */
    int rc = 0;
    for (uint32_t i = 0; rc == 0 && i < plan->edits.len; i++)
        rc = apply(plan->arena, &plan->edits.items[plan->undoes ? plan->edits.len - 1 - i : i], err);
    return rc;
}
