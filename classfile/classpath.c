#include "classfile/classpath.h"

#include "common/file.h"
#include "common/percent.h"

#include <errno.h>
#include <fts.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEEPEST_MANIFEST_CHAIN = 32 };

static void add_resource(cf_classpath *classpath, cf_resource resource) {
    uint32_t *link = br_map_slot(&classpath->by_name, resource.name);
    resource.name = br_map_key(link);
    resource.next = BR_NONE;
    resource.is_first = true;
    for (; *link != BR_NONE; link = &classpath->resources.items[*link].next) {
        cf_resource *earlier = &classpath->resources.items[*link];
        if (earlier->root == resource.root) {
            if (resource.release > earlier->release) *earlier = resource;
            return;
        }
        /* Hundreds of roots hold META-INF; one folder of a name is enough. */
        if (earlier->is_folder && resource.is_folder) return;
        resource.is_first = false;
    }
    *link = classpath->resources.len;
    BR_PUSH(classpath->resources, resource);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int add_folder(cf_classpath *classpath, uint32_t root, br_error *err) {
    char *starts[] = {(char *)classpath->roots.items[root].path, NULL};
    FTS *tree = fts_open(starts, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree) return br_fail(err, BR_EFAIL, "%s: %s", starts[0], strerror(errno));
    size_t prefix = strlen(starts[0]) + 1;
    int rc = 0;
    for (const FTSENT *entry; rc == 0 && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            rc = br_fail(err, BR_EFAIL, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_level > 0 && (entry->fts_info == FTS_F || entry->fts_info == FTS_D))
            add_resource(classpath, (cf_resource){.name = br_str_from(br_str_of(entry->fts_path), prefix),
                                                  .root = root,
                                                  .is_folder = entry->fts_info == FTS_D});
    }
    fts_close(tree);
    return rc;
}

static void add_entries(cf_classpath *classpath, uint32_t root, cf_archive *archive) {
    br_buf flag = {0};
    bool multi_release = classpath->release > 8 && cf_archive_manifest_value(&flag, archive, "Multi-Release") &&
                         strcasecmp(br_buf_cstr(&flag), "true") == 0;
    br_buf_dispose(&flag);
    for (uint32_t i = 0, count = cf_archive_count(archive); i < count; i++) {
        cf_entry entry = cf_archive_entry(archive, i);
        unsigned release = multi_release ? cf_entry_release(&entry.name) : 0;
        bool is_folder = br_str_ends(entry.name, "/");
        if (release > classpath->release || entry.name.len == 0) continue;
        add_resource(classpath, (cf_resource){.name = br_str_head(entry.name, entry.name.len - is_folder),
                                              .root = root,
                                              .is_folder = is_folder,
                                              .release = (uint16_t)release,
                                              .entry = i,
                                              .crc = entry.crc,
                                              .size = entry.size});
    }
}

typedef struct {
    cf_classpath *classpath;
    bool (*is_project)(const char *path, const void *context);
    const void *context;
    br_error *err;
} adding;

static int add_root(const adding *job, const char *path, unsigned depth);

/* Class-Path holds URLs, separated by spaces, that are relative to the jar. */
static int add_linked_roots(const adding *job, br_str urls, const char *jar, unsigned depth) {
    int rc = 0;
    while (rc == 0 && urls.len && depth < DEEPEST_MANIFEST_CHAIN) {
        br_str url = br_str_split(&urls, ' ');
        br_buf decoded = {0}, path = {0};
        br_percent_decode(&decoded, br_str_starts(url, "file:") ? br_str_from(url, strlen("file:")) : url);
        br_path_resolve(&path, br_str_before_last(br_str_of(jar), '/'), br_buf_view(&decoded));
        if (url.len) rc = add_root(job, br_buf_cstr(&path), depth + 1);
        br_buf_dispose(&decoded);
        br_buf_dispose(&path);
    }
    return rc;
}

static int add_root(const adding *job, const char *path, unsigned depth) {
    cf_classpath *classpath = job->classpath;
    struct stat status;
    if (stat(path, &status) != 0 || br_map_get(&classpath->by_path, br_str_of(path)) != BR_NONE) return 0;
    cf_archive *archive = NULL;
    bool is_folder = S_ISDIR(status.st_mode);
    if (!is_folder && (!S_ISREG(status.st_mode) || cf_archive_open(&archive, path, job->err) < 0))
        /* Builds list POMs and native libraries too, and the JVM passes over them. */
        return br_str_ends(br_str_of(path), ".jar") && S_ISREG(status.st_mode) && status.st_size ? BR_EFAIL : 0;
    uint32_t *slot = br_map_slot(&classpath->by_path, br_str_of(path));
    *slot = classpath->roots.len;
    cf_root root = {br_map_key(slot).ptr, is_folder, is_folder || job->is_project(path, job->context), NULL};
    if (root.is_project) root.archive = archive;
    BR_PUSH(classpath->roots, root);
    if (is_folder) return add_folder(classpath, *slot, job->err);

    add_entries(classpath, *slot, archive);
    br_buf urls = {0};
    cf_archive_manifest_value(&urls, archive, "Class-Path");
    if (!root.is_project) cf_archive_free(archive);
    int rc = add_linked_roots(job, br_buf_view(&urls), path, depth);
    br_buf_dispose(&urls);
    return rc;
}

int cf_classpath_add(cf_classpath *classpath, const char *path,
                     bool (*is_project)(const char *path, const void *context), const void *context, br_error *err) {
    return add_root(&(adding){classpath, is_project, context, err}, path, 0);
}

void cf_classpath_dispose(cf_classpath *classpath) {
    BR_EACH(root, classpath->roots) cf_archive_free(root->archive);
    free(classpath->roots.items);
    free(classpath->resources.items);
    br_map_dispose(&classpath->by_name);
    br_map_dispose(&classpath->by_path);
    *classpath = (cf_classpath){0};
}

static const cf_resource *resource_at(const cf_classpath *classpath, uint32_t place) {
    return place == BR_NONE ? NULL : &classpath->resources.items[place];
}

const cf_resource *cf_classpath_find(const cf_classpath *classpath, br_str name) {
    return resource_at(classpath, br_map_get(&classpath->by_name, name));
}

const cf_resource *cf_classpath_next(const cf_classpath *classpath, const cf_resource *resource) {
    return resource_at(classpath, resource->next);
}

uint32_t cf_classpath_locate(br_str *rest, const cf_classpath *classpath, br_str path) {
    for (br_str folder = path; folder.len; folder = br_str_before_last(folder, '/')) {
        uint32_t root = br_map_get(&classpath->by_path, folder);
        if (root == BR_NONE) continue;
        *rest = br_str_from(path, folder.len + 1);
        return root;
    }
    return BR_NONE;
}

void cf_resource_path(br_buf *out, const cf_classpath *classpath, const cf_resource *resource) {
    br_buf_printf(out, "%s/%s", classpath->roots.items[resource->root].path, resource->name.ptr);
}

int cf_resource_read(br_buf *out, const cf_classpath *classpath, const cf_resource *resource, br_error *err) {
    const cf_root *root = &classpath->roots.items[resource->root];
    if (root->archive) return cf_archive_read(out, root->archive, resource->entry, err);
    br_buf path = {0};
    cf_resource_path(&path, classpath, resource);
    int rc = br_file_read(out, br_buf_cstr(&path), err);
    br_buf_dispose(&path);
    return rc;
}

br_str cf_resource_class(const cf_resource *resource) {
    br_str name = resource->name;
    if (!resource->is_first || resource->is_folder || !br_str_ends(name, ".class") ||
        br_str_starts(name, "META-INF/") || br_str_is(name, "module-info.class"))
        return BR_S("");
    return br_str_head(name, name.len - strlen(".class"));
}
