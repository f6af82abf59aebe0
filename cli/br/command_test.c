#include "cli/br/commands.h"
#include "cli/br/console.h"

int command_test(br_settings *settings, char **arguments) {
    (void)settings, (void)arguments;
    return console_refuse("`br test` is not built yet");
}
