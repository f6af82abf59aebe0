/* One task: its class path as it is now, its index, and what the one selects from the other. */
#ifndef BR_TASK_H
#define BR_TASK_H

#include "cli/br/settings.h"
#include "index/select/select.h"

typedef enum { MODE_TRACK, MODE_SELECT, MODE_FALLBACK } task_mode;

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

    br_buf stored; /* the index's file */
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
/* Reads the index and selects, setting the mode and its reason. */
void task_select(br_task *task);
void task_dispose(br_task *task);
const char *task_mode_name(task_mode mode);
/* The path of one of the spec's names. */
const char *task_path(br_task *task, br_str name);

/* outside.c: fingerprints what lies outside the class path, for idx_world. */
uint64_t task_print_outside(idx_kind kind, br_str name, void *context);
/* The names of the IDX_TASK inputs. Free `items`. */
br_strs task_input_names(void);

#endif
