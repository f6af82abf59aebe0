/* `br --all` checks selection against a full run. */
#ifndef BR_AUDIT_H
#define BR_AUDIT_H

#include "cli/br/report.h"
#include "index/fold/fold.h"

/* After the fold: notes each failure that the task's selection would have skipped, and each input that it lacked. */
void audit_run(br_report *report, const idx_fold_result *result);

#endif
