/* The AWS credential chain: the environment, a profile, a web identity, the container's role, the instance's. */
#ifndef STORE_CREDENTIALS_H
#define STORE_CREDENTIALS_H

#include "cli/store/http.h"
#include "common/memory.h"

/* With no source set up it succeeds and leaves `found` empty, for a public bucket. A source that fails is an error. */
int aws_find_credentials(aws_credentials *found, br_arena *arena, const char *region, br_error *err);
/* The address of a service in one of AWS's own regions. */
const char *aws_host(br_arena *arena, const char *service, const char *region);

#endif
