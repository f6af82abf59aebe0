/* `br test`: runs the selected tests of each task, as its last build described it, with no build tool. */
#include "cli/br/child.h"
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/project.h"
#include "cli/br/report.h"
#include "cli/br/run/direct.h"
#include "common/file.h"

#include <sys/wait.h>
#include <unistd.h>

enum { TEXT, JSON };
enum { EXIT_TESTS_FAILED = 1 };

/* Takes each -Dname=value out of the arguments. */
static void take_properties(direct_run *run, br_arena *arena, char **arguments) {
    char **kept = arguments;
    for (; *arguments; arguments++) {
        if (strncmp(*arguments, "-D", 2) != 0)
            *kept++ = *arguments;
        else
            BR_PUSH(run->properties,
                    br_str_of(br_arena_printf(arena, strchr(*arguments, '=') ? "%s" : "%s=true", *arguments + 2)));
    }
    *kept = NULL;
}

static void sum_up(const direct_run *run, size_t format) {
    br_buf text = {0};
    summary_put(&text, run->reports, run->settings->explain ? LIST_RUNNING : LIST_NONE);
    br_fd_write(STDERR_FILENO, br_buf_view(&text));
    text.len = 0;
    if (json_array_size(run->reports) && !run->settings->off) summary_save(run->settings->root, run->reports, NULL);
    if (format == JSON) summary_put_json(&text, run->reports);
    console_finish(&text);
}

static int run_once(direct_run *run, size_t format) {
    br_arena arena = {0};
    br_strs specs = project_specs(&arena, run->settings->root);
    run->reports = json_array();
    run->matched = br_arena_alloc(&arena, run->globs.len, sizeof(bool));
    run->has_failure = run->has_trouble = false;
    BR_EACH(spec, specs)
        if (!run->interruption && !(run->has_failure && run->settings->fail_fast)) direct_run_task(run, spec->ptr);
    sum_up(run, format);
    int status = run->has_trouble ? BR_EXIT_USAGE : run->has_failure ? EXIT_TESTS_FAILED : BR_EXIT_OK;
    if (!specs.len) status = console_refuse("no build has run under br here; run one first, as in `br mvn test`");
    for (uint32_t i = 0; status == BR_EXIT_OK && i < run->globs.len; i++)
        if (!run->matched[i]) status = console_refuse("no test matches '%s'", run->globs.items[i].ptr);
    json_decref(run->reports);
    free(specs.items);
    br_arena_dispose(&arena);
    return status;
}

int command_test(br_settings *settings, char **arguments) {
    direct_run run = {.settings = settings};
    size_t format = TEXT;
    int status = BR_EXIT_USAGE;
    take_properties(&run, &settings->arena, arguments);
    for (bool goes_on = command_parse(&run.globs, &format, settings, arguments, BR_ANY("text", "json")); goes_on;) {
        run.failures_fd = format == JSON ? STDERR_FILENO : STDOUT_FILENO;
        status = run_once(&run, format);
        goes_on = run.watch.paths.len && !run.interruption;
        if (goes_on) console_say("watching for changed class files; Ctrl-C ends it");
        if (goes_on) watch_wait(&run.watch);
        watch_dispose(&run.watch);
    }
    free(run.globs.items);
    free(run.properties.items);
    return run.interruption ? child_exit_status(W_EXITCODE(0, run.interruption)) : status;
}
