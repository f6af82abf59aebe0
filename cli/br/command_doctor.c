#include "cli/br/commands.h"
#include "cli/br/console.h"

int command_doctor(br_settings *settings, char **arguments) {
    (void)settings, (void)arguments;
    return console_refuse("`br doctor` is not built yet");
}
