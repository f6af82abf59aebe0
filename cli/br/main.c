#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/project.h"

static const char HELP[] =
    "br runs only the JVM tests that a change can affect.\n"
    "\n"
    "Usage:\n"
    "  br [OPTIONS] BUILD...         run mvn, mvnw, mvnd, gradle or gradlew with selection\n"
    "  br select [TEST...]           what would run now; with --explain, why\n"
    "      --format text|json|surefire|gradle\n"
    "  br report                     the last run, with its reasons\n"
    "      --format text|json\n"
    "  br index show [TEST...]       what is recorded; with --all, every input\n"
    "  br agent                      the -agentpath option, for any other launcher\n"
    "\n"
    "Options (also BR_* variables, and keys in .blastradius.conf):\n"
    "  --all                         run everything, and audit what selection would have skipped\n"
    "  --off                         run the build as if br were not there\n"
    "  --explain                     say why each test runs\n"
    "  --invocation-fallback MODE    shared (default), wide or off\n"
    "  --always GLOB                 tests that always run\n"
    "  --input GLOB                  files that count for every test\n"
    "  --ignore GLOB                 files, resources, properties and variables that count for none\n"
    "  --independent GLOB            programs and servers that do not depend on the project\n"
    "\n"
    "Examples:\n"
    "  br mvn verify\n"
    "  br --explain ./gradlew test\n"
    "  br select --explain CartTest\n"
    "\n"
    "br exits as the build does, or with 2 for bad usage.\n";

static int print_text(const char *text) {
    br_buf out = {0};
    br_buf_puts(&out, text);
    return console_finish(&out);
}

static bool asks_for_help(char **arguments) {
    for (; *arguments; arguments++)
        if (br_str_is_any(br_str_of(*arguments), BR_ANY("--help", "-h"))) return true;
    return false;
}

static int command_agent(br_settings *settings, char **arguments) {
    if (*arguments) return console_refuse("`br agent` takes no arguments");
    return print_text(br_arena_printf(&settings->arena, "%s\n",
                                      agent_option(&settings->arena, "br", installed_program(&settings->arena))));
}

static const struct {
    const char *name;
    int (*run)(br_settings *settings, char **arguments);
} COMMANDS[] = {
    {"select", command_select}, {"report", command_report}, {"index", command_index}, {"agent", command_agent},
    {"test", command_test},     {"replay", command_replay}, {"init", command_init},   {"doctor", command_doctor},
};

static int dispatch(br_settings *settings, char **arguments) {
    br_error err;
    while (*arguments && arguments[0][0] == '-') {
        if (strcmp(*arguments, "--") == 0)
            return *++arguments ? command_build(settings, arguments) : console_refuse("no build follows --");
        if (asks_for_help((char *[]){*arguments, NULL})) return print_text(HELP);
        int rc = settings_take_flag(settings, &arguments, &err);
        if (rc == BR_EABSENT) rc = settings_unknown_flag(*arguments, &err);
        if (rc < 0) return console_refuse("%s", err.message);
    }
    if (!*arguments) return console_refuse("name a build, as in `br mvn test`, or see `br --help`");
    for (size_t i = 0; i < BR_COUNT(COMMANDS); i++)
        if (strcmp(*arguments, COMMANDS[i].name) == 0)
            return asks_for_help(arguments) ? print_text(HELP) : COMMANDS[i].run(settings, arguments + 1);
    return command_build(settings, arguments);
}

int main(int count, char **arguments) {
    br_str first = br_str_of(count > 1 ? arguments[1] : NULL);
    if (br_str_is(first, "task")) return command_task(arguments + 2);
    if (br_str_is_any(first, BR_ANY("help", "--help", "-h"))) return print_text(HELP);
    br_settings settings = {0};
    br_error err;
    int status = settings_load(&settings, &err) < 0 ? console_refuse("%s", err.message)
                                                    : dispatch(&settings, arguments + (count > 0));
    settings_dispose(&settings);
    return status;
}
