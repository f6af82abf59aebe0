#include "cli/br/child.h"

#include "cli/br/console.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const int PASSED_ON[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static volatile sig_atomic_t child;

bool child_exists(const char *program) {
    bool found = strchr(program, '/');
    br_buf path = {0};
    for (br_str rest = br_str_of(getenv("PATH")); !found && rest.len; path.len = 0) {
        br_str folder = br_str_split(&rest, ':');
        br_buf_printf(&path, "%.*s/%s", BR_FMT(folder), program);
        found = access(br_buf_cstr(&path), X_OK) == 0;
    }
    br_buf_dispose(&path);
    return found;
}

/* The terminal signals the child by itself. Only what another process sends us is passed on. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved = errno;
    if (child > 0 && (info->si_code <= 0 || number == SIGHUP)) kill(child, number);
    errno = saved;
}

int child_run(char **arguments) {
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < BR_COUNT(PASSED_ON); i++) sigaddset(&held, PASSED_ON[i]);
    sigprocmask(SIG_BLOCK, &held, &before);
    (void)signal(SIGCHLD, SIG_DFL); /* if ignored, it would take the exit status with it */
    pid_t started = fork();
    if (started == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(arguments[0], arguments);
    }
    if (started <= 0) {
        int status = errno == ENOENT ? BR_EXIT_NOT_FOUND : BR_EXIT_CANNOT_RUN;
        console_say("cannot run %s: %s", arguments[0], strerror(errno));
        if (started == 0) _exit(status);
        return W_EXITCODE(status, 0);
    }
    child = started;
    struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART}, old[BR_COUNT(PASSED_ON)];
    for (size_t i = 0; i < BR_COUNT(PASSED_ON); i++) sigaction(PASSED_ON[i], &passing, &old[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    int status = W_EXITCODE(BR_EXIT_CANNOT_RUN, 0);
    TEMP_FAILURE_RETRY(waitpid(started, &status, 0));
    child = 0;
    for (size_t i = 0; i < BR_COUNT(PASSED_ON); i++) sigaction(PASSED_ON[i], &old[i], NULL);
    return status;
}

int child_exit_status(int wait_status) {
    if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
    (void)signal(WTERMSIG(wait_status), SIG_DFL);
    (void)raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}
