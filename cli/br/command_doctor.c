/* `br doctor`: checks the set-up, and says why so little is skipped. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/doctor/doctor.h"
#include "cli/br/git.h"
#include "cli/br/project.h"

#include <stdarg.h>
#include <stdio.h>

enum { EXIT_CHECK_FAILED = 1 };

void doctor_note(doctor *d, check_result result, const char *subject, const char *format, ...) {
    static const char *const RESULTS[] = {[CHECK_OK] = "ok", [CHECK_WARN] = "warn", [CHECK_FAIL] = "FAIL"};
    char finding[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(finding, sizeof finding, format, args);
    va_end(args);
    br_buf_printf(&d->out, "%-5s %-9s ", RESULTS[result], subject);
    console_put_text(&d->out, br_str_of(finding));
    br_buf_u1(&d->out, '\n');
    d->has_failed |= result == CHECK_FAIL;
}

static void check_git(doctor *d) {
    br_str head = repository_head(d->arena, d->settings->root);
    if (head.len)
        doctor_note(d, CHECK_OK, "git", "%s is at %.10s", d->settings->root, head.ptr);
    else
        doctor_note(d, CHECK_WARN, "git", "%s has no commit; selection works, but explanations have no line numbers",
                    d->settings->root);
}

/* Other commands stop at bad settings. This one is given those before the fault, and reads them again to name it. */
static void check_settings(doctor *d) {
    br_settings fresh = {0};
    br_error err;
    const br_settings *used = d->settings;
    const char *folder = path_find_upwards(d->arena, used->working, used->root, PROJECT_SETTINGS);
    if (settings_load(&fresh, &err) < 0)
        doctor_note(d, CHECK_FAIL, "settings", "%s", err.message);
    else if (used->off || used->all)
        doctor_note(d, CHECK_WARN, "settings", "`%s` is set, so no test is skipped", used->off ? "off" : "all");
    else if (folder)
        doctor_note(d, CHECK_OK, "settings", "%s/" PROJECT_SETTINGS, folder);
    else
        doctor_note(d, CHECK_OK, "settings", "there is no " PROJECT_SETTINGS);
    settings_dispose(&fresh);
}

int command_doctor(br_settings *settings, char **arguments) {
    br_strs words = {0};
    bool is_usable = command_parse(&words, NULL, settings, arguments, NULL);
    free(words.items);
    if (!is_usable) return BR_EXIT_USAGE;
    if (words.len) return console_refuse("`br doctor` takes only options");
    doctor d = {.settings = settings, .arena = &settings->arena};
    doctor_check_tools(&d);
    check_git(&d);
    check_settings(&d);
    doctor_explain_costs(&d);
    int status = console_finish(&d.out);
    return status == BR_EXIT_OK && d.has_failed ? EXIT_CHECK_FAILED : status;
}
