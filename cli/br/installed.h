/* Where `br`'s own files are. */
#ifndef BR_INSTALLED_H
#define BR_INSTALLED_H

#include "common/memory.h"

#define AGENT_LIBRARY "libblastradius.so"
#define GLUE_JAR "blastradius-glue.jar"
#define GLUE_SCRIPT "blastradius.gradle"
/* The libraries without which no build can be tracked, ending in NULL. */
#define NEEDED_LIBRARIES BR_ANY(AGENT_LIBRARY, GLUE_JAR, GLUE_SCRIPT)

const char *installed_program(br_arena *arena);
const char *installed_library(br_arena *arena, const char *name);
/* The -agentpath option, with one option of the agent's own. */
const char *agent_option(br_arena *arena, const char *key, const char *path);

#endif
