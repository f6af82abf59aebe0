/* `br index merge`: joins other `.blastradius` folders into this project's. */
#ifndef BR_JOIN_H
#define BR_JOIN_H

#include "cli/br/settings.h"

/* Each is such a folder, its `index` folder, or the project that holds it. Gives the exit status. */
int join_folders(br_settings *settings, const br_strs *folders);

#endif
