/*
 * What happened in one test JVM, in order. Each event is its type, its numbers as varints (plus one, so that BR_NONE
 * is a single byte) and its counted texts. A journal with no IDX_END is from a JVM that was killed. Safe for the agent.
 *
 * A node is a test, a container of tests or a scope. A span is one stretch of time in which a node is running.
 */
#ifndef IDX_JOURNAL_H
#define IDX_JOURNAL_H

#include "common/buf.h"
#include "common/cursor.h"

typedef enum {
    IDX_START = 1, /* name: java.home */
    IDX_DEFINE,    /* node; other: its parent; detail: idx_role; flags; name: its key; class_name; method; chain */
    IDX_OPEN,      /* node; other: the new span; detail: the span that it interrupts; time */
    IDX_CLOSE,     /* other: the span; time */
    IDX_OUTCOME,   /* node; detail: idx_outcome */
    IDX_EXECUTION, /* node: one more execution of this test */
    IDX_DROPPED,   /* node: skipped, as the plan asks */
    IDX_HITS,      /* name: the probes newly hit, as ascending varint gaps; detail: by loads alone */
    IDX_INPUT,     /* detail: idx_input; name; flags; node: the nearest project method; other: the reading jar */
    IDX_RECEIVES,  /* node: a cached context, handed to whatever is running */
    IDX_LINGERS,   /* node: a project method that another thread is inside; other: for how many earlier tests too */
    IDX_EDGE,      /* node: a method as loaded, where that differs from the disk; other: a method that it calls */
    IDX_JAR_EDGE,  /* node: a jar; other: a jar or project class that it refers to; BR_NONE if it can connect */
    IDX_UNTRACKED, /* node: a class or jar that could not be probed; name: why */
    IDX_FAILURE,   /* node; name: the address of the execution that failed (docs/runner.md); method: its label */
    IDX_HARNESS,   /* name: a jar of the JUnit Platform that was opened, or one of the JVM's module options */
    IDX_TROUBLE,   /* name: why nothing in this journal supports a claim */
    IDX_END,       /* detail: whether the JVM was told to exit with a failure */
} idx_event_type;

/* An initialiser has its class's probe in place of flags, and no name that means anything. */
typedef enum { IDX_CONTAINER, IDX_TEST, IDX_INITIALISER, IDX_CONTEXT } idx_role;

enum {
    IDX_UNKNOWN_ENGINE = 1, /* it never earns a claim */
    IDX_PINNED = 2,         /* its class may hold set-up for others, so the build may not leave the class out */
    IDX_WHOLE_CLASS = 4,    /* it stands for all the tests of its class */
    IDX_PAIRED = 8,         /* only in the index: a rerun showed that it and a companion belong together */
};

/* The later ones outrank the earlier. */
typedef enum { IDX_NO_OUTCOME, IDX_DISABLED, IDX_PASSED, IDX_ABORTED, IDX_FAILED } idx_outcome;

const char *idx_outcome_name(idx_outcome outcome);
/* IDX_NO_OUTCOME for any other word. */
idx_outcome idx_outcome_named(br_str name);
/* Appends pkg.Class#method, less whichever part is empty. */
void idx_put_test_id(br_buf *out, br_str class_name, br_str method);
/* Appends the class of such an id, as a/b/C. */
void idx_put_test_class(br_buf *out, br_str id);

typedef enum {
    IDX_READ_FILE, /* contents, or a folder's listing */
    IDX_FILE_STATUS,
    IDX_FILE_PRESENCE,
    IDX_CREATED_FILE, /* it did not exist before */
    IDX_REPLACED_FILE,
    IDX_READ_ARCHIVE,
    IDX_READ_RESOURCE,
    IDX_READ_BUNDLE,
    IDX_FIND_CLASS,
    IDX_REFLECT, /* plus a cf_facet, so four values */
    IDX_READ_PROPERTY = IDX_REFLECT + 4,
    IDX_WRITE_PROPERTY,
    IDX_READ_VARIABLE,
    IDX_START_PROCESS,
    IDX_CONNECT,
    IDX_LOAD_NATIVE,
} idx_input;

/* Who asked for an input. */
enum {
    IDX_BY_LOADER = 1,
    IDX_BY_SCANNER = 2,  /* Spring's class path scan */
    IDX_KEPT_BY_JDK = 4, /* the JDK, which may keep it for later tests */
    IDX_BY_PROJECT = 8,  /* project code, with no library and no work of the JDK's in between */
};

typedef struct {
    idx_event_type type;
    uint32_t node, other, detail, flags;
    uint64_t time; /* microseconds */
    br_str name, class_name, method, chain;
} idx_event;

void idx_journal_write(br_buf *out, const idx_event *event);
/* False at the end, and at an event that is cut short or unknown. The texts borrow from the journal. */
bool idx_journal_read(idx_event *event, br_cursor *in);

#endif
