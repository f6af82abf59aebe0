/* The flags that follow a command's name. */
#include "cli/br/commands.h"
#include "cli/br/console.h"

static int take_format(size_t *format, char ***arguments, const char *const *formats, br_error *err) {
    br_str value = br_str_of(*(*arguments)++);
    bool is_joined = br_str_has(value, "=");
    br_str_split(&value, '=');
    if (!is_joined && **arguments) value = br_str_of(*(*arguments)++);
    br_buf choices = {0};
    for (*format = 0; formats[*format] && !br_str_is(value, formats[*format]); ++*format)
        br_buf_printf(&choices, "%s%s", *format == 0 ? "" : formats[*format + 1] ? ", " : " or ", formats[*format]);
    int rc = formats[*format]
                 ? 0
                 : br_fail(err, BR_EFAIL, "--format takes %s, not '%.*s'", br_buf_cstr(&choices), BR_FMT(value));
    br_buf_dispose(&choices);
    return rc;
}

bool command_parse(br_strs *words, size_t *format, br_settings *settings, char **arguments,
                   const char *const *formats) {
    br_error err;
    int rc = 0;
    while (rc == 0 && *arguments) {
        br_str argument = br_str_of(*arguments);
        if (!br_str_starts(argument, "-")) {
            BR_PUSH(*words, argument);
            arguments++;
        } else if (formats && br_str_is(br_str_before(argument, '='), "--format")) {
            rc = take_format(format, &arguments, formats, &err);
        } else if ((rc = settings_take_flag(settings, &arguments, &err)) == BR_EABSENT) {
            settings_unknown_flag(argument.ptr, &err);
        }
    }
    if (rc < 0) console_say("%s", err.message);
    return rc == 0;
}
