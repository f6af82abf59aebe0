/* JUnit XML, as Surefire and Gradle write it. */
#ifndef BR_JUNIT_XML_H
#define BR_JUNIT_XML_H

#include "cli/br/run/events.h"
#include "common/error.h"

/* Appends a blank and the attribute. What XML cannot hold becomes a question mark. */
void xml_put_attribute(br_buf *out, const char *name, br_str value);
void xml_put_testcase(br_buf *out, const run_result *result);
/* Writes TEST-pkg.Class.xml into `folder` for each top-level class among the results. */
int xml_write_reports(const char *folder, const run_results *results, br_error *err);

#endif
