#include "cli/br/commands.h"
#include "cli/br/console.h"

int command_replay(br_settings *settings, char **arguments) {
    (void)settings, (void)arguments;
    return console_refuse("`br replay` is not built yet");
}
