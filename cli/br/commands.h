/* The commands. Each takes its own arguments, which end in NULL, and gives the exit status. */
#ifndef BR_COMMANDS_H
#define BR_COMMANDS_H

#include "cli/br/settings.h"

/* In the folder that `br BUILD...` shares with its tasks; docs/glue.md has those that the glue uses. */
#define RUN_SETTINGS "settings"
#define RUN_ALIVE "alive" /* a FIFO that hangs up when the build ends; each task holds a shared lock on it */
#define RUN_REPORT_PREFIX "report-"

int command_build(br_settings *settings, char **arguments);
int command_select(br_settings *settings, char **arguments);
int command_report(br_settings *settings, char **arguments);
int command_index(br_settings *settings, char **arguments);
int command_test(br_settings *settings, char **arguments);
int command_replay(br_settings *settings, char **arguments);
int command_init(br_settings *settings, char **arguments);
int command_doctor(br_settings *settings, char **arguments);
/* What the glue and the agent start. */
int command_task(char **arguments);

/*
 * Reads a command's flags: the settings, and --format if `formats`, which ends in NULL, is not NULL. Adds the other
 * words to `words`. On bad usage it says why and gives false.
 */
bool command_parse(br_strs *words, size_t *format, br_settings *settings, char **arguments, const char *const *formats);

#endif
