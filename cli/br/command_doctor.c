/* `br doctor`: checks the set-up, and says why so little is skipped. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/doctor/doctor.h"
#include "cli/br/git.h"
#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "cli/br/team/bundle.h"
#include "cli/br/team/store.h"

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
    const char *root = d->settings->root, *base = d->settings->base;
    br_str head = repository_head(d->arena, root);
    repository_line line = repository_trace(d->arena, root, base);
    if (!head.len)
        doctor_note(d, CHECK_WARN, "git", "%s has no commit; br still selects, from the latest index", root);
    else if (line.has_base && line.shared.len)
        doctor_note(d, CHECK_OK, "git", "%s is at %.10s, with the merge base %.10s", root, head.ptr,
                    line.shared.items[0].ptr);
    else
        doctor_note(d, base ? CHECK_WARN : CHECK_OK, "git",
                    "%s is at %.10s; it has no %s, so br takes the nearest or newest index", root, head.ptr,
                    base ? base : "main branch");
}

/* It only lists, so it cannot tell whether a push would be allowed. */
static void check_store(doctor *d) {
    if (!d->settings->store) {
        doctor_note(d, d->settings->push ? CHECK_FAIL : CHECK_OK, "store", "none is set%s",
                    d->settings->push ? ", but `push` needs one" : "");
        return;
    }
    br_store store;
    br_error err;
    br_strs names = {0};
    br_str page = {0};
    if (store_open(&store, d->arena, d->settings, STORE_READ_SECONDS, &err) < 0 ||
        store_list(&store, &names, BUNDLE_PREFIX, &page, &err) < 0)
        doctor_note(d, CHECK_FAIL, "store", "%s", err.message);
    else if (!names.len)
        doctor_note(d, CHECK_WARN, "store", "%s is empty; `br index push` on the main branch fills it", store.name);
    else
        doctor_note(d, CHECK_OK, "store", "%s holds %u%s %s", store.name, names.len, page.len ? " or more" : "",
                    names.len == 1 ? "push" : "pushes");
    store_close(&store);
    free(names.items);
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
    check_store(&d);
    doctor_explain_costs(&d);
    int status = console_finish(&d.out);
    return status == BR_EXIT_OK && d.has_failed ? EXIT_CHECK_FAILED : status;
}
