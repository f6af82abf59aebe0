/* Marks the failures that passed on a rerun in the build's own XML reports, as Surefire marks its own. */
#ifndef BR_FLAKY_XML_H
#define BR_FLAKY_XML_H

#include "cli/br/retry/inquest.h"

typedef BR_VEC(inquest) inquest_list;

/*
 * Rewrites the reports in `folder` that were written after `since`. Gives how many failures are left in them, counting
 * a report that cannot be read or written as one, with the reason in `err`.
 */
uint32_t flaky_xml_merge(const char *folder, struct timespec since, const inquest_list *inquests, br_error *err);

#endif
