/* One task: its class path as it is now, its index, and what the one selects from the other. */
#ifndef BR_TASK_H
#define BR_TASK_H

#include "cli/br/settings.h"
#include "index/select/select.h"

#define TESTNG_ANNOTATIONS "org/testng/annotations/"

typedef enum { MODE_TRACK, MODE_SELECT, MODE_FALLBACK } task_mode;

/* How a shard leaves classes to the others; see team/shard.h. */
typedef struct {
    enum { SPLIT_NONE, SPLIT_IN_BUILD, SPLIT_IN_JVM, SPLIT_WHOLE } kind;
    br_map owners;    /* by outermost class: its shard, counted from 0 */
    uint32_t first;   /* the shard that the split starts at */
    const char *note; /* for people, where the split is not the usual one */
} br_split;

typedef struct {
    const br_settings *settings;
    br_buf spec;
    br_buf classes;  /* a message of `candidate` fields, and `passed-over` ones for the other test classes */
    bool is_preview; /* no build is asking, so variables come from our own environment */
    const char *name;
    const char *index_path, *spec_path;
    idx_world world;
    idx_question question;
    bool knows_candidates; /* else they are the classes that we find tests in */
    bool names_tests;      /* the command line does, so all that it names run */

    br_split split;
    br_buf lineage[3]; /* the answers so far; see team/lineage.h */

    br_buf stored;          /* the index's file */
    uint64_t latest_digest; /* of the file at `index_path`, when it was read */
    const char *snapshot;   /* the index's path, if it is not the latest one */
    bool is_ahead;          /* the graph holds what the latest index does not, so it is to be saved */
    idx_graph graph;
    idx_selection selection;
    task_mode mode;
    br_buf reason;

    uint64_t files_print; /* of all that an opaque test may see, once it is asked for */
    br_arena arena;
} br_task;

/* Sets the paths that spec_from_request needs. `task` must not move afterwards. */
void task_init(br_task *task, const br_settings *settings);
void task_save_spec(br_task *task);
int task_read_spec(br_task *task, const char *path, br_error *err);
/* Reads the class path that `task->spec` names. */
int task_load(br_task *task, br_error *err);
void task_dispose(br_task *task);
const char *task_mode_name(task_mode mode);
/* The path of one of the spec's names. */
const char *task_path(br_task *task, br_str name);
/* Whether any class of the project holds this text. */
bool task_mentions(const br_task *task, const char *text);
bool task_uses_testng(const br_task *task);

/* task_select.c. Finds an index and selects, setting the mode and its reason. */
void task_select(br_task *task);
/* If another run has replaced the latest index since then, selects from that one. The mode stays. */
void task_catch_up(br_task *task);

/* outside.c: fingerprints what lies outside the class path, for idx_world. */
uint64_t task_print_outside(idx_kind kind, br_str name, void *context);
/* The names of the IDX_TASK inputs. Free `items`. */
br_strs task_input_names(void);

#endif
