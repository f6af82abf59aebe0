/* Adds our glue to a build tool's command line. */
#ifndef BR_BUILD_LINE_H
#define BR_BUILD_LINE_H

#include "common/memory.h"

typedef enum { TOOL_UNKNOWN, TOOL_MAVEN, TOOL_GRADLE, TOOL_STAND_IN } build_tool;

#define MAVEN_EXTENSIONS "maven.ext.class.path="
/* What `br init` copies into a project. */
#define MAVEN_LAUNCHER ".mvn/blastradius.jar"
#define GRADLE_LAUNCHER "gradle/blastradius.gradle"
/* What `br` runs in place of a build that is running already, after `br init`. */
#define STAND_IN "blastradius-stand-in"

build_tool build_tool_of(const char *program);
/* The value of MAVEN_EXTENSIONS within the text of a file in `.mvn`. `ptr` is NULL if there is none. */
br_str build_line_extensions_in(br_str file);
/* `glue` is the extension's jar or the init script. The result ends in NULL. */
char **build_line(br_arena *arena, build_tool tool, char **arguments, const char *glue);

#endif
