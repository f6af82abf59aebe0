#include "cli/brscan/containers.h"

#include "common/file.h"
#include "common/map.h"

#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <strings.h>
#include <sys/stat.h>

/* The limits that docs/brscan.md states. Real jars inflate less than tenfold, and an ear nests two deep. */
enum { LARGEST_CLASS = 32 << 20, DEEPEST_NESTING = 3, LARGEST_RATIO = 100, RATIO_GRACE = 1 << 20 };
static const uint64_t LARGEST_TOTAL = (uint64_t)4 << 30;

typedef BR_VEC(class_source) source_list;

void container_hold(container *held) {
    held->holders++;
}

void container_release(container *held) {
    if (--held->holders) return;
    cf_archive_free(held->archive);
    free(held->classes.items);
    br_arena_dispose(&held->arena);
    free(held);
}

int container_read(br_buf *out, const container *holder, const class_source *source, br_error *err) {
    if (source->size > LARGEST_CLASS)
        return br_fail(err, BR_EFAIL, "%.250s%s%.180s: a class may not be larger than %d MiB",
                       holder->archive ? holder->name : "", holder->archive ? ": " : "", source->name,
                       LARGEST_CLASS >> 20);
    return holder->archive ? cf_archive_read(out, holder->archive, source->entry, err)
                           : br_file_read(out, source->name, err);
}

static container *container_new(const char *name) {
    size_t size = strlen(name) + 1;
    container *fresh = br_alloc(1, sizeof *fresh + size);
    fresh->name = memcpy(fresh + 1, name, size);
    fresh->holders = 1;
    return fresh;
}

static bool names_an_archive(br_str name) {
    return br_str_ends(name, ".jar") || br_str_ends(name, ".war") || br_str_ends(name, ".ear");
}

static bool names_a_class(const container_walk *walk, br_str name) {
    if (!br_str_ends(name, ".class")) return false;
    return !walk->release || !br_str_ends(name, "module-info.class");
}

static bool is_multi_release(cf_archive *archive) {
    br_buf flag = {0};
    bool is_set =
        cf_archive_manifest_value(&flag, archive, "Multi-Release") && strcasecmp(br_buf_cstr(&flag), "true") == 0;
    br_buf_dispose(&flag);
    return is_set;
}

/* Keeps the version of each class that a JVM of this release would load. */
static void pick_versions(container *jar, unsigned release) {
    br_map newest = {0};
    for (uint32_t i = 0; i < jar->classes.len; i++) {
        br_str name = br_str_of(jar->classes.items[i].name);
        unsigned version = cf_entry_release(&name);
        if (!version || version > release) continue;
        uint32_t *best = br_map_slot(&newest, name);
        if (*best == BR_NONE || version > *best) *best = version;
    }
    if (newest.entries && !is_multi_release(jar->archive)) br_map_dispose(&newest);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < jar->classes.len; i++) {
        br_str name = br_str_of(jar->classes.items[i].name);
        unsigned version = cf_entry_release(&name);
        if (br_map_get(&newest, name) == (version ? version : BR_NONE))
            jar->classes.items[kept++] = jar->classes.items[i];
    }
    jar->classes.len = kept;
    br_map_dispose(&newest);
}

/* Gives the bytes that reading it all would cost. Entries can share their packed bytes, so those count too. */
static uint64_t list_entries(source_list *archives, container *jar, const container_walk *walk) {
    uint64_t cost = 0;
    for (uint32_t i = 0, count = cf_archive_count(jar->archive); i < count; i++) {
        cf_entry entry = cf_archive_entry(jar->archive, i);
        class_source source = {entry.name.ptr, i, entry.size};
        if (names_a_class(walk, entry.name))
            BR_PUSH(jar->classes, source);
        else if (names_an_archive(entry.name))
            BR_PUSH(*archives, source);
        else if (!br_str_is(entry.name, "META-INF/MANIFEST.MF"))
            continue;
        uint64_t size = entry.size > entry.packed_size ? entry.size : entry.packed_size;
        cost += size < LARGEST_TOTAL ? size : LARGEST_TOTAL + 1;
    }
    return cost;
}

/* What one file on disk, with all the archives inside it, may still inflate to. */
typedef struct {
    uint64_t left;
    bool by_ratio;
} allowance;

static void visit_archive(const container_walk *walk, container *jar, allowance *budget, unsigned depth);

static void visit_nested(const container_walk *walk, container *outer, const class_source *source, allowance *budget,
                         unsigned depth) {
    container *inner = container_new(br_arena_printf(&outer->arena, "%s!/%.500s", outer->name, source->name));
    br_buf bytes = {0};
    br_error err;
    inner->weight = source->size;
    if (depth > DEEPEST_NESTING)
        report_error(walk->out, "%s: refused: archives are nested more than %d deep", inner->name, DEEPEST_NESTING);
    else if (cf_archive_read(&bytes, outer->archive, source->entry, &err) < 0 ||
             cf_archive_open_bytes(&inner->archive, &bytes, inner->name, &err) < 0)
        report_error(walk->out, "%s", err.message);
    else
        visit_archive(walk, inner, budget, depth);
    br_buf_dispose(&bytes);
    container_release(inner);
}

static void visit_archive(const container_walk *walk, container *jar, allowance *budget, unsigned depth) {
    source_list archives = {0};
    uint64_t cost = list_entries(&archives, jar, walk);
    if (cost <= budget->left) {
        budget->left -= cost;
        if (walk->release) pick_versions(jar, walk->release);
        walk->visit(jar, walk->context);
        BR_EACH(source, archives) visit_nested(walk, jar, source, budget, depth + 1);
    } else if (budget->by_ratio) {
        report_error(walk->out, "%s: refused: the file would inflate to more than %d times its size", jar->name,
                     LARGEST_RATIO);
    } else {
        report_error(walk->out, "%s: refused: the file would inflate to more than %d GiB", jar->name,
                     (int)(LARGEST_TOTAL >> 30));
    }
    free(archives.items);
}

static void visit_file(const container_walk *walk, const char *path, uint64_t size) {
    container *found = container_new(path);
    br_error err;
    if (br_str_ends(br_str_of(path), ".class")) {
        BR_PUSH(found->classes, (class_source){found->name, 0, size});
        walk->visit(found, walk->context);
    } else if (cf_archive_open(&found->archive, path, &err) < 0) {
        report_error(walk->out, "%s", err.message);
    } else {
        bool by_ratio = size < (LARGEST_TOTAL - RATIO_GRACE) / LARGEST_RATIO;
        allowance budget = {by_ratio ? size * LARGEST_RATIO + RATIO_GRACE : LARGEST_TOTAL, by_ratio};
        visit_archive(walk, found, &budget, 0);
    }
    container_release(found);
}

static int compare_names(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void list_file(source_list *archives, container *folder, const FTSENT *file, const container_walk *walk) {
    br_str path = br_str_of(file->fts_path);
    class_source source = {br_arena_str(&folder->arena, path).ptr, 0, (uint64_t)file->fts_statp->st_size};
    /* Only a jar can be multi-release. */
    if (names_a_class(walk, path) &&
        !(walk->release && br_str_has(br_str_from(path, strlen(folder->name) - 1), "/META-INF/versions/")))
        BR_PUSH(folder->classes, source);
    if (names_an_archive(path)) BR_PUSH(*archives, source);
}

static void visit_folder(const container_walk *walk, const char *path) {
    container *folder = container_new(path);
    source_list archives = {0};
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, compare_names);
    if (!tree) report_error(walk->out, "%s: %s", path, strerror(errno));
    for (FTSENT *file; tree && (file = fts_read(tree));) {
        if (file->fts_info == FTS_F) list_file(&archives, folder, file, walk);
        if (file->fts_info == FTS_DNR || file->fts_info == FTS_ERR || file->fts_info == FTS_NS)
            report_error(walk->out, "%s: %s", file->fts_path, strerror(file->fts_errno));
    }
    if (tree) fts_close(tree);
    walk->visit(folder, walk->context);
    BR_EACH(archive, archives) visit_file(walk, archive->name, archive->size);
    free(archives.items);
    container_release(folder);
}

static void visit_path(const container_walk *walk, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        report_error(walk->out, "%s: %s", path, strerror(errno));
    else if (S_ISDIR(status.st_mode))
        visit_folder(walk, path);
    else if (S_ISREG(status.st_mode))
        visit_file(walk, path, (uint64_t)status.st_size);
    else
        report_error(walk->out, "%s: neither a file nor a folder", path);
}

/* As in a class path, a last part of "*" means the folder's jars. */
static void visit_wildcard(const container_walk *walk, br_str folder) {
    br_buf pattern = {0};
    for (size_t i = 0; i < folder.len; i++)
        br_buf_printf(&pattern, folder.ptr[i] == '/' ? "%c" : "\\%c", folder.ptr[i]);
    br_buf_puts(&pattern, "*.[jJ][aA][rR]");
    glob_t jars;
    int rc = glob(br_buf_cstr(&pattern), 0, NULL, &jars);
    if (rc != 0) report_error(walk->out, "%.*s*: no jar is there", BR_FMT(folder));
    for (size_t i = 0; rc == 0 && i < jars.gl_pathc; i++) visit_path(walk, jars.gl_pathv[i]);
    globfree(&jars);
    br_buf_dispose(&pattern);
}

static void visit_list(const container_walk *walk, br_str list) {
    br_buf path = {0};
    while (list.len) {
        br_str item = br_str_split(&list, ':');
        path.len = 0;
        br_buf_str(&path, item);
        if (br_str_is(br_str_after_last(item, '/'), "*"))
            visit_wildcard(walk, br_str_head(item, item.len - 1));
        else if (item.len)
            visit_path(walk, br_buf_cstr(&path));
    }
    br_buf_dispose(&path);
}

static void visit_list_file(const container_walk *walk, const char *path) {
    br_buf text = {0};
    br_error err;
    if (br_file_read(&text, path, &err) < 0) report_error(walk->out, "%s", err.message);
    for (br_str rest = br_buf_view(&text); rest.len;) visit_list(walk, br_str_before(br_str_split(&rest, '\n'), '\r'));
    br_buf_dispose(&text);
}

void containers_visit(const container_walk *walk, input_list inputs) {
    for (size_t i = 0; i < inputs.len; i++) {
        const char *input = inputs.items[i];
        struct stat status;
        if (!input[0] || stat(input, &status) == 0)
            visit_path(walk, input);
        else if (input[0] == '@')
            visit_list_file(walk, input + 1);
        else
            visit_list(walk, br_str_of(input));
    }
}
