/*
 * A task's spec is the glue's request made fit to keep: a message with paths as the index names them, and digests in
 * place of the values of options, properties and variables. `br select` works from the last one.
 */
#ifndef BR_SPEC_H
#define BR_SPEC_H

#include "index/world.h"

/* The IDX_TASK inputs that a spec holds, each under its name as a key. */
#define SPEC_OPTIONS "set of JVM options"
#define SPEC_SETTINGS "test plugin's configuration"
/* What each build file held when the build ran. A request that is not a build's brings these with it. */
#define SPEC_BUILD_FILE "build-file-print"

/* Of `world`, these use the root and the home folder. */
void spec_from_request(br_buf *spec, br_str request, const idx_world *world);
/* Appends the `property` fields of a request. */
void spec_add_properties(br_buf *spec, br_str request, const idx_world *world);
/* Whether a JVM option attaches a debugger or our own agent, and so is no part of what the tests run with. */
bool spec_is_onlooker(br_str option);
/* Whether a property's or a variable's name looks like a credential's. */
bool spec_is_credential(br_str name);
/* Never IDX_ABSENT. For a name that looks like a credential's, the value plays no part. */
uint64_t spec_digest(const idx_world *world, br_str name, br_str value);
/* The sum of the digests under a key: of all, or of those with this name. Says whether there was any. */
bool spec_sum(uint64_t *sum, br_str spec, const char *key, br_str name);

#endif
