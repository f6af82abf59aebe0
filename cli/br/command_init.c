#include "cli/br/commands.h"
#include "cli/br/console.h"

int command_init(br_settings *settings, char **arguments) {
    (void)settings, (void)arguments;
    return console_refuse("`br init` is not built yet");
}
