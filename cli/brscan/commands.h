/* brscan's commands. Each says whether its answer is the unremarkable one, as a script's `if` would want it. */
#ifndef BRSCAN_COMMANDS_H
#define BRSCAN_COMMANDS_H

#include "cli/brscan/report.h"

bool run_classes(report *out, const options *given);
bool run_edges(report *out, const options *given);
bool run_tests(report *out, const options *given);
/* False if the two differ. */
bool run_diff(report *out, const options *given);
/* False if there is no path. */
bool run_path(report *out, const options *given);
/* False if the agent could not track some class. */
bool run_verify(report *out, const options *given);

#endif
