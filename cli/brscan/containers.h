/* Turns inputs into containers of classes: folders, archives, the archives inside them, and lone class files. */
#ifndef BRSCAN_CONTAINERS_H
#define BRSCAN_CONTAINERS_H

#include "classfile/archive.h"
#include "cli/brscan/report.h"
#include "common/memory.h"

typedef struct {
    const char *name; /* an archive's entry, or a file's path */
    uint32_t entry;
    uint64_t size;
} class_source;

typedef struct {
    const char *name;    /* a path, with "!/" before each entry that is a nested archive */
    cf_archive *archive; /* NULL if the classes are files */
    BR_VEC(class_source) classes;
    size_t weight; /* the bytes that it keeps in memory */
    unsigned holders;
    br_arena arena;
} container;

/* These two are for the thread that walks the inputs. */
void container_hold(container *held);
void container_release(container *held);
/* For any thread. The message names the container and the class. */
int container_read(br_buf *out, const container *holder, const class_source *source, br_error *err);

typedef struct {
    report *out;      /* hears of each input that cannot be read */
    unsigned release; /* picks among the classes of a multi-release jar; 0 keeps them all, and module-info too */
    void (*visit)(container *found, void *context);
    void *context;
} container_walk;

/* Visits in the order of a class path, each container before those inside it. */
void containers_visit(const container_walk *walk, input_list inputs);

#endif
