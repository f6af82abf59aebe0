/* `br BUILD...`: runs the build with our glue in it, waits for its tasks to fold, and sums up. */
#include "cli/br/build_line.h"
#include "cli/br/child.h"
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/installed.h"
#include "cli/br/paths.h"
#include "cli/br/report.h"
#include "cli/br/team/lineage.h"
#include "cli/br/team/transfer.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    br_settings *settings;
    br_arena *arena;
    const char *folder;
    int alive;
    pid_t lineage;
} run;

static const char *path_of(const run *r, const char *name) {
    return br_arena_printf(r->arena, "%s/%s", r->folder, name);
}

static int prepare(run *r, br_error *err) {
    for (const char *const *name = NEEDED_LIBRARIES; *name; name++) {
        const char *path = installed_library(r->arena, *name);
        /* The JVM ends an agent's path at the first '=', and does not start if it cannot load the agent. */
        if (strchr(path, '='))
            return br_fail(err, BR_EFAIL, "a JVM cannot load an agent from a path with '=': %s", path);
        if (access(path, R_OK) != 0) return br_fail(err, BR_EFAIL, "%s: %s", path, strerror(errno));
    }
    r->folder = path_make_scratch(r->arena, path_temporary(r->arena), "br");
    /* Before the FIFO is open, so that the new process does not keep it so. */
    if (r->folder) r->lineage = lineage_share(r->settings, r->folder);
    if (!r->folder || symlink(installed_program(r->arena), path_of(r, "br")) != 0 ||
        symlink(installed_library(r->arena, GLUE_JAR), path_of(r, "glue.jar")) != 0 ||
        mkfifo(path_of(r, RUN_ALIVE), 0600) != 0 || (r->alive = open(path_of(r, RUN_ALIVE), O_RDWR | O_CLOEXEC)) < 0)
        return br_fail(err, BR_EFAIL, "cannot set up a temporary folder: %s", strerror(errno));
    br_buf settings = {0};
    settings_export(&settings, r->settings);
    int rc = br_file_replace(path_of(r, RUN_SETTINGS), br_buf_view(&settings), err);
    br_buf_dispose(&settings);
    return rc < 0 ? rc : setenv("BR_RUN", r->folder, true);
}

static void wait_for_tasks(run *r) {
    int watcher = open(path_of(r, RUN_ALIVE), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    close(r->alive);
    TEMP_FAILURE_RETRY(flock(watcher, LOCK_EX));
    close(watcher);
}

static void sum_up(const run *r, build_tool tool, bool succeeded) {
    json_t *tasks = json_array();
    br_strs files = path_list(r->arena, r->folder, RUN_REPORT_PREFIX, ".json");
    BR_EACH(file, files) json_array_append_new(tasks, json_load_file(file->ptr, 0, NULL));
    free(files.items);
    br_buf text = {0};
    summary_put(&text, tasks, r->settings->explain ? LIST_RUNNING : LIST_NONE);
    br_fd_write(STDERR_FILENO, br_buf_view(&text));
    br_buf_dispose(&text);
    if (json_array_size(tasks))
        summary_save(r->settings->root, tasks, NULL); /* a task has already said so if the folder cannot be written */
    else if (access(path_of(r, "reached"), F_OK) == 0 && succeeded)
        console_say("the build ran no test task");
    else if (access(path_of(r, "reached"), F_OK) != 0)
        console_say("the build never reached br's %s, so any tests ran in full, untracked",
                    tool == TOOL_MAVEN ? "Maven extension" : "Gradle init script");
    json_decref(tasks);
}

/* The build's verdict stands whatever becomes of this. */
static void push(const run *r) {
    br_buf said = {0};
    br_error err;
    if (transfer_push(r->arena, r->settings, &said, &err) < 0)
        console_say("warning: nothing was pushed: %s", err.message);
    else
        console_say("%s", br_buf_cstr(&said));
    br_buf_dispose(&said);
}

int command_build(br_settings *settings, char **arguments) {
    build_tool tool = build_tool_of(*arguments);
    if (settings->push && !settings->store) return console_refuse("--push needs a --store");
    run r = {.settings = settings, .arena = &settings->arena, .alive = -1};
    br_error err;
    unsetenv("BR_RUN");
    int rc = tool == TOOL_UNKNOWN ? br_fail(&err, BR_EFAIL, "%s is neither Maven nor Gradle", *arguments)
             : settings->off      ? 0
                                  : prepare(&r, &err);
    if (rc < 0 && !settings->off) console_say("%s, so any tests run in full, untracked", err.message);
    int status;
    if (rc < 0 || settings->off) {
        setenv("BR_OFF", "true", true); /* for an agent that the build attaches, or a br that it starts, by itself */
        status = child_run(arguments);
    } else {
        const char *glue = installed_library(r.arena, tool == TOOL_MAVEN ? GLUE_JAR : GLUE_SCRIPT);
        status = child_run(build_line(r.arena, tool, arguments,
                                      tool == TOOL_MAVEN && strchr(glue, ':') ? path_of(&r, "glue.jar") : glue));
        (void)signal(SIGPIPE, SIG_IGN); /* the build's verdict stands even if nobody reads ours */
        wait_for_tasks(&r);
        bool never_started = WIFEXITED(status) &&
                             (WEXITSTATUS(status) == BR_EXIT_NOT_FOUND || WEXITSTATUS(status) == BR_EXIT_CANNOT_RUN);
        if (!never_started) sum_up(&r, tool, status == 0);
        if (!never_started && settings->push && !WIFSIGNALED(status)) push(&r);
    }
    lineage_stop(r.lineage);
    path_remove_scratch(r.folder);
    return child_exit_status(status);
}
