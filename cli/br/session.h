/* One run of one task, from its plan to its fold. The glue's `br task` and the runner both go through these steps. */
#ifndef BR_SESSION_H
#define BR_SESSION_H

#include "cli/br/report.h"
#include "index/fold/fold.h"
#include "index/select/planning.h"

typedef struct {
    br_task task;
    br_report report;
    const char *folder; /* private, for the plan and the journals */

    /* The plan, for whoever starts the tests. */
    br_strs offered, excluded; /* the candidates, in two parts */
    idx_skips skips;
    bool has_nothing_to_run;
    bool skips_tests; /* so finding none is no failure */

    br_ids left_out; /* rosters */
    br_str commit;
    bool is_clean; /* the tree is as that commit has it */
} br_session;

/* Reads the class path of a request (docs/glue.md). `s` starts zeroed, and must not move afterwards. */
int session_load(br_session *s, const br_settings *settings, br_str request, const char *scratch, br_error *err);
/* After the plan: what can wait until the tests have started. */
void session_begin(br_session *s);
/* The contents of the journals so far, oldest first. */
br_strs session_read_journals(br_session *s);
void session_free_journals(br_strs *journals);
/* Replaces the index and completes the report, which report_finish then gives up. */
void session_fold(br_session *s, br_strs journals, idx_task_verdict verdict);
/* After the fold: from now on the tests with these keys are selected together. */
void session_pair(br_session *s, br_str test, br_str needed);
void session_remove_folder(br_session *s);
void session_dispose(br_session *s);

/* session_plan.c. Before session_plan, the plan has the probes and skips nothing. */
int session_write_plan(br_session *s, br_error *err);
/* Selects, and writes the plan. */
int session_plan(br_session *s, br_error *err);
/* "NAME MODE: reason" */
const char *session_headline(br_session *s);

#endif
