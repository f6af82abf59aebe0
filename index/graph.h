/*
 * An index is a graph. An input is a node with a fingerprint; a scope, a test and a roster are nodes without one.
 * A node holds while its fingerprint is unchanged and all that it needs holds, and a test is skipped only while its
 * node holds. Nodes are shared by name, so a later run can add to a scope but never take from it.
 */
#ifndef IDX_GRAPH_H
#define IDX_GRAPH_H

#include "common/buf.h"
#include "common/error.h"
#include "common/map.h"

/* These numbers are stored. Names of classes and members are stable ones: "a/b/C", "a/b/C.m(I)V", "a/b/C.f:I". */
typedef enum {
    /* Code */
    IDX_METHOD,      /* its code, or an initialiser's core; it needs what that code refers to */
    IDX_BODY,        /* a method's code alone */
    IDX_LINK,        /* where a reference to a member resolves */
    IDX_CLASS,       /* its header, or that it is absent */
    IDX_OVERRIDES,   /* which methods an instance of the class overrides */
    IDX_INIT,        /* the outline of the class's static initialiser; it needs all that ran in there */
    IDX_OWN_CLASS,   /* a test class's shape, less its tests and plain helpers */
    IDX_TEST_METHOD, /* the shapes of a test class's methods of one name: "a/b/C.m" */
    IDX_SHAPE,       /* plus a cf_facet, so four kinds */
    IDX_LINES = IDX_SHAPE + 4,
    IDX_SUITE_SET_UP, /* which methods TestNG runs around whole suites and groups */
    /* Inputs that are not code */
    IDX_JAR, /* by the file's name without its version */
    IDX_RESOURCE,
    IDX_BUNDLE,
    IDX_SCAN, /* what Spring's scan sees of a package, or of all: "**" */
    IDX_CLASS_PATH,
    IDX_FILE, /* from the project's root, or from "~/", or absolute */
    IDX_FILE_SIZE,
    IDX_FILE_KIND,
    /* Inputs that only the caller can fingerprint */
    IDX_PROPERTY,
    IDX_VARIABLE,
    IDX_OPAQUE,
    IDX_DECLARED, /* a glob from the settings */
    IDX_TASK,
    IDX_FILTER,
    /* Scopes */
    IDX_START_UP,
    IDX_SET_UP,
    IDX_DISCOVERY, /* by class; "" is what the frameworks read to find tests, which counts for rosters only */
    IDX_SPRING_CONTEXT,
    IDX_LIBRARY, /* a jar, with what its code read and may have kept; named as IDX_JAR */
    IDX_STATE,   /* what filled a field; for an instance field, "<field> in <the scope that built the object>" */
    IDX_SETTERS, /* what assigned a field of a shared object outright; named as IDX_STATE */
    IDX_OBJECTS, /* what built a class's instances */
    IDX_THREAD,
    IDX_NEAR, /* the invocation fallback: a caller and a callee, a line each */
    IDX_CHAIN,
    /* Records */
    IDX_RECORD, /* by the framework's key for the test */
    IDX_ROSTER, /* by class; "" has the tests that belong to no candidate */
    /* Since format 2 */
    IDX_VALUE, /* a scope, by field: what ran in its statement. The class's IDX_INIT needs only that it did not throw */
    IDX_KIND_COUNT,
} idx_kind;

static inline bool idx_is_input(idx_kind kind) {
    return kind < IDX_START_UP;
}

typedef enum { IDX_NO_CLAIM, IDX_CLAIM, IDX_TOMBSTONE } idx_standing;

typedef struct {
    idx_kind kind;
    br_str name;
    uint64_t print;
    br_ids needs;

    /* For records and rosters only. A roster has a claim once it is recorded. */
    idx_standing standing;
    uint32_t flags; /* as in the journal */
    br_str id;      /* pkg.Class#method */
    uint32_t executions, run;
    uint64_t micros;
    uint64_t serial; /* of the run that gave it its standing */
    br_ids links;    /* the tests that a test relies on, and state whose providers it does; a roster's tests */
    br_ids provides; /* the state that a test sets up */
} idx_node;

typedef struct {
    uint64_t time; /* seconds since 1970 */
    br_str commit; /* empty without git */
} idx_run;

/* A zeroed graph is empty. */
typedef struct {
    br_str task;
    uint64_t code;   /* a fingerprint of the project's classes, when the graph was last checked against them */
    uint64_t serial; /* the last run's; see idx_graph_stamp */
    bool has_whole_initialisers; /* its fingerprints are those of format 1, until the next fold */
    BR_VEC(idx_node) nodes;
    BR_VEC(idx_run) runs; /* oldest first */
    br_map by_name[IDX_KIND_COUNT];
    br_arena arena;
} idx_graph;

uint32_t idx_graph_find(const idx_graph *graph, idx_kind kind, br_str name);
/* Finds or adds. Adding moves the nodes. */
uint32_t idx_graph_node(idx_graph *graph, idx_kind kind, br_str name);
void idx_graph_link(idx_graph *graph, uint32_t from, uint32_t needed);
void idx_graph_dispose(idx_graph *graph);
/* Starts a run's serial: microseconds since 1970, but later than all that the graph has seen, whatever the clock. */
void idx_graph_stamp(idx_graph *graph, uint64_t code, uint64_t now);
/* A word for `br index show`. */
const char *idx_kind_name(idx_kind kind);

/* Appends the stored form of the records and rosters, and all that they reach. */
void idx_graph_encode(br_buf *out, idx_graph *graph);
/* No stored index is larger. */
enum { IDX_LARGEST_FILE = 256 << 20 };
/*
 * Fills an empty graph, and leaves it empty on failure. BR_ENEWER for a later format. The input is not trusted: one
 * that would take far more memory than its size suggests is refused.
 */
int idx_graph_decode(idx_graph *graph, br_str stored, br_error *err);

#endif
