#include "index/world.h"

#include "common/file.h"
#include "common/host.h"

#include <fnmatch.h>
#include <sys/stat.h>

void idx_world_dispose(idx_world *world) {
    idx_program_dispose(&world->program);
    br_map_dispose(&world->sums);
    free(world->sum_values.items);
}

static bool is_file(idx_kind kind) {
    return kind >= IDX_FILE && kind <= IDX_FILE_KIND;
}

uint64_t idx_world_print(idx_world *world, idx_kind kind, br_str name) {
    if (kind < IDX_JAR) return idx_print_code(&world->program, kind, name);
    if (kind < IDX_FILE) return idx_print_class_path(world, kind, name);
    if (!is_file(kind)) return idx_is_input(kind) ? world->print_outside(kind, name, world->context) : 0;
    br_buf path = {0};
    idx_file_path(&path, world, name);
    uint64_t print = idx_print_path(kind, br_buf_cstr(&path));
    br_buf_dispose(&path);
    return print;
}

bool idx_path_touched(const idx_world *world, const char *path, bool if_absent) {
    struct stat status;
    if (stat(path, &status) != 0) return if_absent;
    struct timespec changed = status.st_ctim, started = world->started;
    return br_time_is_later(changed, started);
}

bool idx_path_is_folder(br_str path) {
    br_buf copy = {0};
    struct stat status;
    br_buf_str(&copy, path);
    bool is_folder = stat(br_buf_cstr(&copy), &status) == 0 && S_ISDIR(status.st_mode);
    br_buf_dispose(&copy);
    return is_folder;
}

bool idx_root_touched(const idx_world *world, const cf_resource *resource) {
    const cf_root *root = &world->program.classpath.roots.items[resource->root];
    if (!root->is_folder) return idx_path_touched(world, root->path, true);
    br_buf path = {0};
    cf_resource_path(&path, &world->program.classpath, resource);
    bool touched = idx_path_touched(world, br_buf_cstr(&path), true);
    br_buf_dispose(&path);
    return touched;
}

bool idx_world_touched(idx_world *world, idx_kind kind, br_str name) {
    const cf_classpath *classpath = &world->program.classpath;
    if (kind == IDX_RESOURCE)
        for (const cf_resource *r = cf_classpath_find(classpath, name); r; r = cf_classpath_next(classpath, r))
            if (!r->is_folder && idx_root_touched(world, r)) return true;
    if (kind != IDX_FILE && kind != IDX_FILE_SIZE) return false;
    br_buf path = {0};
    idx_file_path(&path, world, name);
    /* A folder's size is no part of its fingerprint. */
    bool is_exempt = kind == IDX_FILE_SIZE && idx_path_is_folder(br_buf_view(&path));
    bool touched = !is_exempt && idx_path_touched(world, br_buf_cstr(&path), false);
    br_buf_dispose(&path);
    return touched;
}

br_str idx_jar_name(const cf_root *root) {
    br_str name = br_str_after_last(br_str_of(root->path), '/');
    for (size_t i = 1; i + 1 < name.len; i++)
        if (name.ptr[i] == '-' && name.ptr[i + 1] >= '0' && name.ptr[i + 1] <= '9') return br_str_head(name, i);
    return name;
}

void idx_file_name(br_buf *out, const idx_world *world, br_str path) {
    br_str rest;
    if (br_path_within(&rest, path, world->root)) {
        if (!rest.len || br_str_starts(rest, "~")) br_buf_puts(out, rest.len ? "./" : ".");
        br_buf_str(out, rest);
    } else if (br_path_within(&rest, path, world->home)) {
        br_buf_printf(out, "~/%.*s", BR_FMT(rest));
    } else {
        br_buf_str(out, path);
    }
}

void idx_file_path(br_buf *out, const idx_world *world, br_str name) {
    if (br_str_starts(name, "~/"))
        br_path_resolve(out, world->home, br_str_from(name, 2));
    else
        br_path_resolve(out, world->root, name);
}

bool idx_glob_matches(const char *glob, br_str text) {
    br_buf copy = {0}, pattern = {0};
    br_buf_str(&copy, text);
    /* A star matches slashes too, so a double one before a slash only has to match no folder as well. */
    for (br_str rest = br_str_of(glob); rest.len;) {
        bool is_any_depth = br_str_starts(rest, "**/");
        br_buf_str(&pattern, is_any_depth ? BR_S("?(*/)") : br_str_head(rest, 1));
        rest = br_str_from(rest, is_any_depth ? 3 : 1);
    }
    bool found = fnmatch(br_buf_cstr(&pattern), br_buf_cstr(&copy), FNM_EXTMATCH) == 0;
    br_buf_dispose(&copy);
    br_buf_dispose(&pattern);
    return found;
}

bool idx_matches(const br_strs *globs, br_str text) {
    BR_EACH(glob, *globs)
        if (idx_glob_matches(glob->ptr, text)) return true;
    return false;
}

bool idx_test_matches(const char *glob, br_str id) {
    br_str cls = br_str_before(id, '#');
    size_t package = cls.len - br_str_after_last(cls, '.').len;
    const size_t ends[] = {id.len, cls.len, br_str_before(cls, '$').len};
    for (size_t i = 0; i < BR_COUNT(ends); i++) {
        br_str whole = br_str_head(id, ends[i]);
        if (idx_glob_matches(glob, whole) || idx_glob_matches(glob, br_str_from(whole, package))) return true;
    }
    return false;
}
