/* A class path as the JVM searches it: folders and jars in order, and every name that they hold. */
#ifndef CF_CLASSPATH_H
#define CF_CLASSPATH_H

#include "classfile/archive.h"
#include "common/map.h"

typedef struct {
    const char *path;
    bool is_folder;
    bool is_project;     /* a folder, or a jar that the project built */
    cf_archive *archive; /* kept open for the project's jars only */
} cf_root;

typedef struct {
    br_str name; /* with no slash at either end, and no META-INF/versions/N for a multi-release jar's entry */
    uint32_t root;
    uint32_t next; /* the same name in a later root, or BR_NONE */
    bool is_first, is_folder;
    uint16_t release;
    uint32_t entry, crc; /* in a jar */
    uint64_t size;
} cf_resource;

typedef struct {
    unsigned release; /* the Java release, which picks among a multi-release jar's entries */
    BR_VEC(cf_root) roots;
    BR_VEC(cf_resource) resources;
    br_map by_name, by_path;
} cf_classpath;

/*
 * Adds an absolute path, and then what a jar's manifest adds. A path that does not exist adds nothing, as in the JVM.
 * `is_project` is asked about each jar.
 */
int cf_classpath_add(cf_classpath *classpath, const char *path,
                     bool (*is_project)(const char *path, const void *context), const void *context, br_error *err);
void cf_classpath_dispose(cf_classpath *classpath);

/* The first resource of this name, or NULL. */
const cf_resource *cf_classpath_find(const cf_classpath *classpath, br_str name);
const cf_resource *cf_classpath_next(const cf_classpath *classpath, const cf_resource *resource);
/* The root that is or holds `path`, or BR_NONE. `rest` is the name within it. */
uint32_t cf_classpath_locate(br_str *rest, const cf_classpath *classpath, br_str path);
/* For a resource in a folder, appends its path. */
void cf_resource_path(br_buf *out, const cf_classpath *classpath, const cf_resource *resource);
/* Appends the contents of one of the project's resources. */
int cf_resource_read(br_buf *out, const cf_classpath *classpath, const cf_resource *resource, br_error *err);
/* The class that the JVM would load from this resource, or nothing. */
br_str cf_resource_class(const cf_resource *resource);

#endif
