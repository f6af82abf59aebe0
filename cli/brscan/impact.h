/* What a change to a library means for the code that uses it. */
#ifndef BRSCAN_IMPACT_H
#define BRSCAN_IMPACT_H

#include "cli/brscan/program.h"

/* One version of the library. */
typedef struct {
    library classes;
    BR_VEC(cf_symbol) changed; /* what the other version lacks or has otherwise; with no name, a whole class */
    program with_users;
} version;

/* Prints the methods and tests of `users` that can reach a change in either version. */
void report_reach(report *out, const version versions[2], const library *users, uint32_t most_edges);
/* Prints what the classes that both programs share refer to, and that links against `before` and not against `after`.
 */
void report_broken_links(report *out, const program *before, const program *after);

#endif
