/* Runs the build as if the shell had: same input and output, same signals, same exit status. */
#ifndef BR_CHILD_H
#define BR_CHILD_H

#include <stdbool.h>

bool child_exists(const char *program);
/* Gives its wait status. If it cannot be started, says so and gives that of a shell which could not. */
int child_run(char **arguments);
/* The exit status to end with. If a signal ended the child, it ends us now. */
int child_exit_status(int wait_status);

#endif
