#include "cli/br/build_line.h"
#include "cli/br/child.h"
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/help.h"
#include "cli/br/installed.h"
#include "common/version.h"

static int print_text(const char *text) {
    br_buf out = {0};
    br_buf_puts(&out, text);
    return console_finish(&out);
}

/* Not in what follows `--`, which is a build's. */
static bool asks_for_help(char **arguments) {
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
        if (br_str_is_any(br_str_of(*arguments), BR_ANY("--help", "-h"))) return true;
    return false;
}

static int command_agent(br_settings *settings, char **arguments) {
    if (*arguments) return console_refuse("`br agent` takes no arguments");
    return print_text(br_arena_printf(&settings->arena, "%s\n",
                                      agent_option(&settings->arena, "br", installed_program(&settings->arena))));
}

typedef struct {
    const char *name;
    int (*run)(br_settings *settings, char **arguments);
} command;

static const command COMMANDS[] = {
    {"select", command_select}, {"report", command_report}, {"index", command_index}, {"agent", command_agent},
    {"test", command_test},     {"replay", command_replay}, {"init", command_init},   {"doctor", command_doctor},
};

static const command *find_command(const char *name) {
    for (size_t i = 0; i < BR_COUNT(COMMANDS); i++)
        if (br_str_is(br_str_of(name), COMMANDS[i].name)) return &COMMANDS[i];
    return NULL;
}

static int print_help(const command *topic) {
    br_buf out = {0};
    help_put(&out, topic ? topic->name : NULL);
    return console_finish(&out);
}

static int run_build(br_settings *settings, char **arguments) {
    if (build_tool_of(*arguments) != TOOL_UNKNOWN || child_exists(*arguments))
        return command_build(settings, arguments);
    static const char *const OTHERS[] = {"help", "mvn", "gradle", NULL};
    const char *words[BR_COUNT(COMMANDS) + BR_COUNT(OTHERS)];
    for (size_t i = 0; i < BR_COUNT(words); i++)
        words[i] = i < BR_COUNT(COMMANDS) ? COMMANDS[i].name : OTHERS[i - BR_COUNT(COMMANDS)];
    br_buf hint = {0};
    console_put_suggestion(&hint, br_str_of(*arguments), words);
    int status = console_refuse("'%s' is neither a command nor a build tool%s", *arguments,
                                hint.len ? br_buf_cstr(&hint) : "; see `br --help`");
    br_buf_dispose(&hint);
    return status;
}

static int dispatch(br_settings *settings, char **arguments) {
    br_error err;
    while (*arguments && arguments[0][0] == '-') {
        if (strcmp(*arguments, "--") == 0)
            return *++arguments ? run_build(settings, arguments) : console_refuse("no build follows --");
        if (asks_for_help((char *[]){*arguments, NULL})) return print_help(NULL);
        int rc = settings_take_flag(settings, &arguments, &err);
        if (rc == BR_EABSENT) rc = settings_unknown_flag(*arguments, &err);
        if (rc < 0) return console_refuse("%s", err.message);
    }
    if (!*arguments) return console_refuse("name a build, as in `br mvn test`, or see `br --help`");
    const command *chosen = find_command(*arguments);
    if (!chosen) return run_build(settings, arguments);
    return asks_for_help(arguments) ? print_help(chosen) : chosen->run(settings, arguments + 1);
}

int main(int count, char **arguments) {
    br_str first = br_str_of(count > 1 ? arguments[1] : NULL);
    if (br_str_is(first, "task")) return command_task(arguments + 2);
    /* These work whatever is wrong with the settings. */
    if (br_str_is(first, "--version")) return print_text("br " BR_VERSION "\n");
    if (br_str_is_any(first, BR_ANY("help", "--help", "-h"))) return print_help(find_command(arguments[2]));
    if (find_command(first.ptr) && asks_for_help(arguments + 1)) return print_help(find_command(first.ptr));
    br_settings settings = {0};
    br_error err;
    int status = settings_load(&settings, &err) == 0 || br_str_is(first, "doctor")
                     ? dispatch(&settings, arguments + (count > 0))
                     : console_refuse("%s", err.message);
    settings_dispose(&settings);
    return status;
}
