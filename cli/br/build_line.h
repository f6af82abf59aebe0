/* Adds our glue to a build tool's command line. */
#ifndef BR_BUILD_LINE_H
#define BR_BUILD_LINE_H

#include "common/memory.h"

typedef enum { TOOL_UNKNOWN, TOOL_MAVEN, TOOL_GRADLE } build_tool;

#define GLUE_JAR "blastradius-glue.jar"
#define GLUE_SCRIPT "blastradius.gradle"

build_tool build_tool_of(const char *program);
/* `glue` is the extension's jar or the init script. The result ends in NULL. */
char **build_line(br_arena *arena, build_tool tool, char **arguments, const char *glue);

#endif
