/* The versions of testdata/classes/edited, which `make check` compiles, each loaded as a program. */
#ifndef BR_EDITED_CLASSES_H
#define BR_EDITED_CLASSES_H

#include "index/program/program.h"
#include "tests/unit/class_builder.h"

static inline bool no_jar_is_ours(const char *path, const void *context) {
    (void)path, (void)context;
    return false;
}

static inline void add_root(cf_classpath *classpath, const char *path) {
    char *real = realpath(path, NULL);
    CU_ASSERT_FATAL(real && cf_classpath_add(classpath, real, no_jar_is_ours, NULL, NULL) == 0);
    free(real);
}

static inline void add_version(cf_classpath *classpath, const char *version) {
    const char *folder = getenv("EDITED_CLASSES");
    br_buf path = {0};
    br_buf_printf(&path, "%s/%s", folder ? folder : "build/tests/edited", version);
    add_root(classpath, br_buf_cstr(&path));
    br_buf_dispose(&path);
}

/* Gives the class Sample of "before", "after" or "stored". */
static inline const cf_class *load_version(idx_program *program, const char *version) {
    *program = (idx_program){0};
    add_version(&program->classpath, version);
    idx_program_load(program);
    uint32_t sample = idx_class_find(program, BR_S("Sample"));
    CU_ASSERT_FATAL(sample != BR_NONE);
    return &program->classes.items[sample].file;
}

#endif
