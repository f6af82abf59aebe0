/*
 * A launch says how to start a task's JVM. It is the glue's request (docs/glue.md), plus what only a running JVM can
 * tell: `framework`, and a `harness` field for each jar or module option that the build tool adds by itself.
 */
#ifndef BR_LAUNCH_H
#define BR_LAUNCH_H

#include "cli/br/task.h"

#define FRAMEWORK_PLATFORM "platform"
#define FRAMEWORK_JUNIT4 "junit4"
#define FRAMEWORK_TESTNG "testng"

/* The framework that a node of the journal or a record with this key belongs to. */
const char *launch_framework_of(br_str key);
/* Appends those fields. False if no journal got as far as a test. */
bool launch_add_harness(br_buf *launch, br_strs journals);
/* For TestNG, appends the classes that may hold set-up for the ones that run. */
void launch_add_neighbours(br_buf *launch, const br_task *task);
/* Appends a field that names a class as Java does. */
void launch_add_class(br_buf *message, const char *key, br_str class_name);
/* The value of a `setting` field, or "". */
br_str launch_setting(br_str launch, const char *name);
/* Whether the build gives each class a JVM of its own. */
bool launch_isolates(br_str launch);
/* How many test JVMs the build runs at once. */
uint32_t launch_forks(br_str launch);
/* A filter of the build's that the forks cannot apply, or "". */
br_str launch_unknown_filter(br_str launch);
/* Puts candidates, which are in the order of the build's scan, in the order in which it runs them. */
void launch_sort_classes(br_strs *classes, br_str launch);

/* remembered.c. Launches hold the values of properties, so they live in the user's cache folder, not the project. */
void launch_remember(br_task *task, br_str request, br_strs journals);
/* The file that belongs with a task's spec. */
const char *launch_path(br_arena *arena, const char *spec_path);

#endif
