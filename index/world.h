/* Everything that a task's inputs are fingerprinted against. */
#ifndef IDX_WORLD_H
#define IDX_WORLD_H

#include "index/graph.h"
#include "index/program/program.h"

#include <time.h>

typedef enum { IDX_FALLBACK_SHARED, IDX_FALLBACK_WIDE, IDX_FALLBACK_OFF } idx_fallback;

/* Files that count for tests although no hook sees them read. */
typedef struct {
    const char *tests, *files; /* globs */
} idx_declared_input;

typedef struct {
    idx_fallback fallback;
    br_strs always;      /* globs of tests that always run */
    br_strs ignored;     /* globs of files, resources, properties and variables that count for no test */
    br_strs independent; /* globs of programs, servers and native libraries that do not depend on the project */
    BR_VEC(idx_declared_input) declared;
} idx_settings;

/* The IDX_JAR that stands for all the classes of JUnit and TestNG. */
#define IDX_FRAMEWORKS "the test framework"

/* The IDX_RESOURCE that stands for whether the project has a module descriptor, whatever that holds. */
#define IDX_ANY_MODULE "module-info.*"

/* The fingerprint of an input that does not exist. */
enum { IDX_ABSENT = 0 };
/* In an IDX_INIT's fingerprint these say whether there is a core. The others stand for the statements that may throw.
 */
enum { IDX_CORE_BITS = 3 };

typedef struct {
    idx_program program;
    const idx_settings *settings;
    br_str root, home, java_home, temporary; /* real paths */
    struct timespec started;                 /* by the clock that stamps files */
    /* For the kinds from IDX_PROPERTY to IDX_FILTER. */
    uint64_t (*print_outside)(idx_kind kind, br_str name, void *context);
    void *context;

    /* Worked out on first use. */
    br_map sums;
    BR_VEC(uint64_t) sum_values;
    bool has_jar_sums, has_scan_sums;
} idx_world;

void idx_world_dispose(idx_world *world);
uint64_t idx_world_print(idx_world *world, idx_kind kind, br_str name);
/* Whether a file or resource was changed on disk after `started`. */
bool idx_world_touched(idx_world *world, idx_kind kind, br_str name);
bool idx_path_is_folder(br_str path);
bool idx_path_touched(const idx_world *world, const char *path, bool if_absent);
bool idx_root_touched(const idx_world *world, const cf_resource *resource);

/* The name of an IDX_JAR. */
br_str idx_jar_name(const cf_root *root);
/* An absolute path to the name of an IDX_FILE, and back. Both append. */
void idx_file_name(br_buf *out, const idx_world *world, br_str path);
void idx_file_path(br_buf *out, const idx_world *world, br_str name);
bool idx_glob_matches(const char *glob, br_str text);
/* Whether `text` matches one of the globs. */
bool idx_matches(const br_strs *globs, br_str text);
/* Whether a glob matches a test's id, or its class. */
bool idx_test_matches(const char *glob, br_str id);

/* Of the bytes of all the project's classes. Never 0. */
uint64_t idx_print_classes(const idx_program *program);

/* Whether a member's fingerprint differs only by modifiers that allow more, which only reflection can tell. */
bool idx_is_only_loosened(idx_program *program, const idx_node *node);

/* The parts of idx_world_print. */
uint64_t idx_print_code(idx_program *program, idx_kind kind, br_str name);
uint64_t idx_print_class_path(idx_world *world, idx_kind kind, br_str name);
uint64_t idx_print_path(idx_kind kind, const char *path);

#endif
