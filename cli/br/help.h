/* The one list of commands and options. Shell completion reads what this prints, and a test holds the man page to it.
 */
#ifndef BR_HELP_H
#define BR_HELP_H

#include "common/buf.h"

/* One command's help, or with NULL the screen that names everything. */
void help_put(br_buf *out, const char *command);

#endif
