#include "cli/br/run/fork.h"

#include "cli/br/console.h"
#include "cli/br/installed.h"
#include "cli/br/run/launch.h"
#include "cli/br/spec.h"
#include "common/file.h"
#include "common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel takes no longer argument than 128 KiB. */
enum { LONGEST_CLASS_PATH = 120 << 10, MOST_KEPT_OUTPUT = 64 << 10, FIRST_FREE_FD = 10 };

/* Below this, the JVM's optimising compiler takes more time than it saves. */
enum { SHORT_RUN_MICROS = 5 * 1000 * 1000 };

typedef struct {
    const fork_recipe *recipe;
    uint32_t number;
    br_arena arena;
    BR_VEC(char *) arguments, variables;
    br_buf class_path;
} builder;

/* Surefire lets a build keep its forks apart by their number. */
static char *numbered(builder *b, br_str text) {
    static const char MARK[] = "${surefire.forkNumber}";
    const char *at = text.len ? memmem(text.ptr, text.len, MARK, strlen(MARK)) : NULL;
    if (!at) return (char *)br_arena_str(&b->arena, text).ptr;
    size_t before = (size_t)(at - text.ptr);
    return br_arena_printf(&b->arena, "%.*s%u%s", BR_FMT(br_str_head(text, before)), b->number,
                           numbered(b, br_str_from(text, before + strlen(MARK))));
}

static void add_variables(builder *b) {
    static const char *const KEYS[] = {"env", "inherited"};
    br_map seen = {0};
    br_map_add(&seen, BR_S("BR_RUN"));
    for (size_t i = 0; i < BR_COUNT(KEYS); i++)
        for (br_str rest = b->recipe->launch, pair; br_message_next(&pair, &rest, KEYS[i]);) {
            if (br_map_add(&seen, br_str_before(pair, '=')) && br_str_has(pair, "="))
                BR_PUSH(b->variables, numbered(b, pair));
        }
    BR_PUSH(b->variables, NULL);
    br_map_dispose(&seen);
}

static void add_options(builder *b) {
    br_str launch = b->recipe->launch, option;
    if (b->recipe->agent) BR_PUSH(b->arguments, (char *)b->recipe->agent);
    if (br_str_is(launch_setting(launch, "enableAssertions"), "true")) BR_PUSH(b->arguments, "-ea");
    for (br_str rest = launch; br_message_next(&option, &rest, "jvm-option");)
        /* A debugger would make the JVM wait, and `true` is Surefire's word for one. */
        if (!spec_is_onlooker(option) && !br_str_is(option, "true") && !br_str_starts_any(option, BR_ANY("@{", "${")))
            BR_PUSH(b->arguments, numbered(b, option));
    for (br_str rest = launch; br_message_next(&option, &rest, "harness");)
        if (br_str_starts(option, "--")) BR_PUSH(b->arguments, (char *)option.ptr);
}

static int add_class_path(builder *b, br_error *err) {
    br_str path;
    for (br_str rest = b->recipe->launch; br_message_next(&path, &rest, "classpath");)
        br_buf_printf(&b->class_path, "%s%s", b->class_path.len ? ":" : "", path.ptr);
    br_buf whole = {0};
    br_buf_str(&whole, br_buf_view(&b->class_path));
    for (br_str rest = b->recipe->launch; br_message_next(&path, &rest, "harness");)
        if (!br_str_starts(path, "--") && !br_str_has(br_buf_view(&whole), path.ptr))
            br_buf_printf(&whole, ":%s", path.ptr);
    br_buf_printf(&whole, ":%s", installed_library(&b->arena, "blastradius-boot.jar"));
    int rc = 0;
    BR_PUSH(b->arguments, "-cp");
    if (whole.len <= LONGEST_CLASS_PATH) {
        BR_PUSH(b->arguments, (char *)br_arena_str(&b->arena, br_buf_view(&whole)).ptr);
    } else {
        br_buf quoted = {0};
        br_buf_u1(&quoted, '"');
        for (size_t i = 0; i < whole.len; i++)
            br_buf_printf(&quoted, strchr("\"\\", whole.data[i]) ? "\\%c" : "%c", whole.data[i]);
        br_buf_u1(&quoted, '"');
        char *reference = br_arena_printf(&b->arena, "@%s/class-path", b->recipe->folder);
        rc = br_file_replace(reference + 1, br_buf_view(&quoted), err);
        BR_PUSH(b->arguments, reference);
        br_buf_dispose(&quoted);
    }
    br_buf_dispose(&whole);
    return rc;
}

static void send_set_up(builder *b, int orders) {
    static const char *const KEYS[] = {"property", "setting", "filter", "suite", "neighbour"};
    br_buf message = {0};
    br_buf_printf(&message, "property=java.class.path=%s%c", br_buf_cstr(&b->class_path), '\0');
    if (br_str_is(br_message_get(b->recipe->launch, "tool"), "gradle"))
        br_buf_printf(&message, "property=org.gradle.test.worker=%u%c", b->number, '\0');
    else
        br_buf_printf(&message, "property=surefire.test.class.path=%s%c", br_buf_cstr(&b->class_path), '\0');
    br_str value;
    for (br_str rest = b->recipe->launch; br_message_next(&value, &rest, "tool-property");)
        br_message_add(&message, "property", value);
    for (size_t i = 0; i < BR_COUNT(KEYS); i++)
        for (br_str rest = b->recipe->launch; br_message_next(&value, &rest, KEYS[i]);)
            br_message_add(&message, KEYS[i], br_str_of(numbered(b, value)));
    br_message_send(orders, &message);
    br_buf_dispose(&message);
}

/* `fds` become 0 to 4. */
static _Noreturn void become_jvm(const builder *b, const char *directory, int fds[5], pid_t parent) {
    setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(BR_EXIT_CANNOT_RUN);
    for (int number = 1; number < SIGSYS; number++) (void)signal(number, SIG_DFL);
    for (int i = 0; i < 5; i++) fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, FIRST_FREE_FD);
    for (int i = 0; i < 5; i++) dup2(fds[i], i);
    mkdir(directory, 0777);
    if (chdir(directory) == 0) execve(b->arguments.items[0], b->arguments.items, b->variables.items);
    console_say("cannot run %s in %s: %s", b->arguments.items[0], directory, strerror(errno));
    _exit(BR_EXIT_CANNOT_RUN);
}

static int spawn(run_fork *started, builder *b, br_error *err) {
    int orders[2] = {-1, -1}, events[2] = {-1, -1}, nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    char *output = br_arena_printf(&b->arena, "%s/output-XXXXXX", b->recipe->folder);
    const char *directory = numbered(b, br_message_get(b->recipe->launch, "directory"));
    started->output = mkostemp(output, O_APPEND | O_CLOEXEC);
    pid_t parent = getpid();
    started->pid = started->output < 0 || pipe2(orders, O_CLOEXEC) != 0 || pipe2(events, O_CLOEXEC) != 0 ? -1 : fork();
    if (started->pid == 0)
        become_jvm(b, directory, (int[]){nothing, started->output, started->output, orders[0], events[1]}, parent);
    int rc = started->pid < 0 ? br_fail(err, BR_EFAIL, "cannot start a test JVM: %s", strerror(errno)) : 0;
    unlink(output);
    close(nothing);
    close(orders[0]);
    close(events[1]);
    started->orders = orders[1];
    started->events = events[0];
    if (rc < 0) fork_dispose(started);
    if (rc == 0) setpgid(started->pid, started->pid); /* whichever of us comes first */
    return rc;
}

int fork_start(run_fork *started, const fork_recipe *recipe, uint32_t number, uint64_t micros, br_error *err) {
    builder b = {.recipe = recipe, .number = number};
    BR_PUSH(b.arguments, (char *)br_message_get(recipe->launch, "java").ptr);
    if (micros < SHORT_RUN_MICROS) BR_PUSH(b.arguments, "-XX:TieredStopAtLevel=1");
    add_options(&b);
    int rc = add_class_path(&b, err);
    BR_PUSH(b.arguments, "blastradius.Boot");
    BR_PUSH(b.arguments, (char *)installed_library(&b.arena, "blastradius-runner.jar"));
    BR_PUSH(b.arguments, NULL);
    add_variables(&b);
    if (rc == 0) rc = spawn(started, &b, err);
    if (rc == 0) send_set_up(&b, started->orders);
    free(b.arguments.items);
    free(b.variables.items);
    br_buf_dispose(&b.class_path);
    br_arena_dispose(&b.arena);
    return rc;
}

bool fork_has_exited(const run_fork *running) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)running->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

uint64_t fork_output_size(const run_fork *running) {
    struct stat status;
    return fstat(running->output, &status) == 0 ? (uint64_t)status.st_size : 0;
}

br_str fork_read_output(br_arena *arena, const run_fork *running, uint64_t from, uint64_t to) {
    size_t wanted = to < from ? 0 : to - from < MOST_KEPT_OUTPUT ? to - from : MOST_KEPT_OUTPUT;
    char *text = br_arena_alloc(arena, wanted + 1, 1);
    ssize_t got = pread(running->output, text, wanted, (off_t)(to - wanted));
    return (br_str){text, got > 0 ? (size_t)got : 0};
}

int fork_end(run_fork *running) {
    int status = 0;
    kill(-running->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(running->pid, &status, 0));
    return status;
}

void fork_dispose(run_fork *ended) {
    close(ended->orders);
    close(ended->events);
    close(ended->output);
    *ended = (run_fork){0};
}
