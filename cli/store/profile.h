/* AWS's settings: its variables, and the profiles in its two files. */
#ifndef STORE_PROFILE_H
#define STORE_PROFILE_H

#include "common/memory.h"

/* The first of these variables that is set and not empty, or NULL. The list ends in NULL. */
const char *aws_variable(const char *const *names);
const char *aws_profile_name(void);
/* From the credentials file, else from the config file; or NULL. */
const char *aws_profile_value(br_arena *arena, const char *profile, const char *key);

#endif
