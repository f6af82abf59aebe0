#include "cli/br/replay/spawn.h"

#include "cli/br/build_line.h"
#include "cli/br/console.h"
#include "cli/br/installed.h"
#include "cli/br/report.h"
#include "common/file.h"
#include "common/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_SECONDS = 10, MICROS = 1000000 };

static sigset_t awaited; /* while a child runs */

static bool redirect(int fd, const char *path, int flags) {
    int opened = open(path, flags | O_CLOEXEC, 0666);
    return opened >= 0 && dup2(opened, fd) >= 0;
}

static _Noreturn void become_child(const replay *r, char **line, const char *output, const char *log) {
    enum { WRITING = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND };
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (redirect(STDERR_FILENO, log, WRITING) && redirect(STDOUT_FILENO, output, WRITING) &&
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY) && chdir(r->working) == 0 && setenv("PWD", r->working, true) == 0)
        execv(line[0], line);
    console_say("cannot run br in %s: %s", r->working, strerror(errno));
    _exit(BR_EXIT_CANNOT_RUN);
}

/* 0 once the child has ended, -1 when the time is up, or else the signal that came. */
static int await(int *status, pid_t child, uint32_t seconds) {
    uint64_t deadline = br_now_micros() + (uint64_t)seconds * MICROS;
    while (waitpid(child, status, WNOHANG) == 0) {
        if (seconds && br_now_micros() >= deadline) return -1;
        int number = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_sec = 1});
        if (number > 0 && number != SIGCHLD) return number;
    }
    return 0;
}

static void stop(int *status, pid_t child) {
    kill(-child, SIGTERM);
    bool has_ended = await(status, child, GRACE_SECONDS) == 0;
    kill(-child, SIGKILL);
    if (!has_ended) waitpid(child, status, 0);
}

static void end_by_signal(int number) {
    br_fd_write(STDERR_FILENO, BR_S("br: interrupted; the same command resumes the replay\n"));
    (void)raise(number);
}

void spawn_catch_signals(void) {
    static const int ENDING[] = {SIGINT, SIGTERM, SIGHUP};
    (void)signal(SIGCHLD, SIG_DFL); /* if ignored, it would take the exit status with it */
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < BR_COUNT(ENDING); i++) {
        struct sigaction now;
        /* Under nohup, a hang-up is no reason to stop. */
        if (sigaction(ENDING[i], NULL, &now) != 0 || now.sa_handler == SIG_IGN) continue;
        sigaddset(&awaited, ENDING[i]);
        sigaction(ENDING[i], &(struct sigaction){.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND}, NULL);
    }
}

static spawn_result run(replay *r, const char *const *words, const br_strs *more, const char *output, const char *log,
                        uint32_t seconds) {
    BR_VEC(char *) line = {0};
    BR_PUSH(line, (char *)installed_program(&r->arena));
    for (; *words; words++) BR_PUSH(line, (char *)*words);
    BR_EACH(word, *more) BR_PUSH(line, (char *)word->ptr);
    BR_PUSH(line, NULL);
    sigset_t before;
    sigprocmask(SIG_BLOCK, &awaited, &before);
    uint64_t began = br_now_micros();
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become_child(r, line.items, output, log);
    }
    free(line.items);
    int status = W_EXITCODE(BR_EXIT_CANNOT_RUN, 0), event = 0;
    if (child > 0) {
        setpgid(child, child);
        event = await(&status, child, seconds);
        if (event) stop(&status, child);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (event > 0) (void)raise(event);
    return (spawn_result){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                          .timed_out = event < 0,
                          .micros = br_now_micros() - began};
}

static void read_report(spawn_result *result, const char *path, bool is_preview) {
    json_t *report = json_load_file(path, 0, NULL), *task, *row;
    br_arena arena = {0};
    size_t i, k;
    result->tests = json_object();
    result->listed = json_object();
    result->warnings = json_array();
    json_array_foreach(json_object_get(report, "tasks"), i, task) {
        const char *name = report_text(task, "name");
        if (json_object_get(task, "untracked"))
            json_array_append_new(result->warnings, json_sprintf("%s: %s", name, report_text(task, "reason")));
        json_array_foreach(json_object_get(task, "warnings"), k, row)
            json_array_append_new(result->warnings, json_sprintf("%s: %s", name, json_string_value(row)));
        json_array_foreach(json_object_get(task, "tests"), k, row) {
            const char *key = replay_test_key(&arena, report_text(row, "id"), name);
            json_object_set_new(result->listed, key, json_true());
            if (!json_is_true(json_object_get(row, "run")) || !(is_preview || json_object_get(row, "outcome")))
                continue;
            const json_t *known = json_object_get(result->tests, key);
            /* A build may run one task twice. */
            if (strcmp(report_text(known, "outcome"), "failed") == 0) continue;
            json_object_set_new(result->tests, key,
                                json_pack("{s:I, s:s}", "executions", report_number(row, "executions"), "outcome",
                                          report_text(row, "outcome")));
        }
    }
    br_arena_dispose(&arena);
    json_decref(report);
}

spawn_result spawn_select(replay *r, idx_fallback lane, const char *log) {
    const char *output = replay_path(r, r->folder, "output.json");
    spawn_result result = run(r, BR_ANY("select", "--format", "json", "--invocation-fallback", REPLAY_LANE_NAMES[lane]),
                              &(br_strs){0}, output, log, 0);
    read_report(&result, output, true);
    return result;
}

/* An id with a character that globs treat specially gets a '?' in its place. */
static br_str glob_for(br_arena *arena, const char *key) {
    char *glob = (char *)br_arena_str(arena, br_str_before(br_str_of(key), '\t')).ptr;
    for (char *c = glob; *c; c++)
        if (strchr("*[]()\\", *c) || (c == glob && *c == '-')) *c = '?';
    return br_str_of(glob);
}

spawn_result spawn_runner(replay *r, const char *const *words, json_t *named, const char *log, uint32_t seconds) {
    br_arena arena = {0};
    br_strs more = {0};
    for (; *words; words++) BR_PUSH(more, br_str_of(*words));
    const char *key, *output = replay_path(r, r->folder, "output.json");
    const json_t *test;
    json_object_foreach(named, key, test) BR_PUSH(more, glob_for(&arena, key));
    if (r->settings->forks) BR_PUSH(more, br_str_of(br_arena_printf(&arena, "--forks=%u", r->settings->forks)));
    spawn_result result = run(r, BR_ANY("test", "--format", "json"), &more, output, log, seconds);
    read_report(&result, output, false);
    free(more.items);
    br_arena_dispose(&arena);
    return result;
}

spawn_result spawn_build(replay *r, idx_fallback lane, const char *log) {
    char **build = r->options.build;
    br_strs line = {0};
    BR_PUSH(line, br_str_of(*build));
    BR_PUSH(line, build_tool_of(*build) == TOOL_MAVEN ? BR_S("-Dmaven.test.failure.ignore=true") : BR_S("--continue"));
    /* Or old commits would replace the user's own snapshots. A reactor finds its modules without. */
    if (build_tool_of(*build) == TOOL_MAVEN) BR_PUSH(line, BR_S("-Dmaven.install.skip=true"));
    while (*++build) BR_PUSH(line, br_str_of(*build));
    const char *report = summary_path(&r->arena, r->checkout);
    unlink(report);
    spawn_result result = run(r, BR_ANY("--invocation-fallback", REPLAY_LANE_NAMES[lane], "--"), &line, log, log, 0);
    free(line.items);
    read_report(&result, report, false);
    return result;
}

bool spawn_gave_verdict(const spawn_result *result) {
    json_t *failed = tests_with_outcome(result->tests, "failed");
    bool has_failure = json_object_size(failed);
    json_decref(failed);
    return json_object_size(result->listed) && (result->status == 0 || (result->status == 1 && has_failure));
}

void spawn_dispose(spawn_result *result) {
    json_decref(result->tests);
    json_decref(result->listed);
    json_decref(result->warnings);
    *result = (spawn_result){0};
}

json_t *tests_with_outcome(json_t *tests, const char *outcome) {
    json_t *found = json_object(), *test;
    const char *key;
    json_object_foreach(tests, key, test)
        if (strcmp(report_text(test, "outcome"), outcome) == 0) json_object_set(found, key, test);
    return found;
}

static json_t *sift(json_t *tests, const json_t *others, bool keeps_shared) {
    const char *key;
    json_t *test;
    void *next;
    json_object_foreach_safe(tests, next, key, test)
        if ((json_object_get(others, key) != NULL) != keeps_shared) json_object_del(tests, key);
    return tests;
}

json_t *tests_among(json_t *tests, const json_t *others) {
    return sift(tests, others, true);
}

json_t *tests_except(json_t *tests, const json_t *others) {
    return sift(tests, others, false);
}
