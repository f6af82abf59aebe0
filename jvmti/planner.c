#include "jvmti/planner.h"

#include "common/file.h"
#include "common/message.h"
#include "common/percent.h"
#include "jvmti/bare_request.h"
#include "jvmti/recorder.h"
#include "jvmti/table.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 120 * 1000, MOST_ANCESTORS = 8 };

static int planner = -1;
static idx_plan skips;
static bool has_skips;
static ag_table initialisers; /* by class probe: whether it threw, in any class loader */
static pthread_mutex_t skips_lock = PTHREAD_MUTEX_INITIALIZER;

static long parent_of(long pid) {
    br_buf path = {0}, status = {0};
    br_buf_printf(&path, "/proc/%ld/stat", pid);
    br_file_read(&status, br_buf_cstr(&path), NULL);
    br_str fields = br_str_after_last(br_str_of(br_buf_cstr(&status)), ')'); /* " S ppid ..." */
    long parent = fields.len > 3 ? strtol(fields.ptr + 3, NULL, 10) : 0;
    br_buf_dispose(&path);
    br_buf_dispose(&status);
    return parent;
}

/* A test may start a JVM with its own JVM's options. That JVM runs none of the task's tests. */
static bool descends_from_test_jvm(void) {
    br_buf path = {0};
    bool found = false;
    long pid = getppid();
    for (int i = 0; i < MOST_ANCESTORS && pid > 1 && !found; i++, pid = parent_of(pid)) {
        path.len = 0;
        br_buf_printf(&path, "%s/pid-%ld", br_buf_cstr(&ag.folder), pid);
        found = access(br_buf_cstr(&path), F_OK) == 0;
    }
    br_buf_dispose(&path);
    return found;
}

static void find_br(br_buf *path) {
    Dl_info library;
    char *real = dladdr(&planner, &library) ? realpath(library.dli_fname, NULL) : NULL;
    br_path_resolve(path, br_str_of(real), BR_S("../../bin/br"));
    free(real);
}

/* `br task` detaches itself, so the JVM has no child that its tests could see. */
static bool spawn_planner(const char *br) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    char *arguments[] = {(char *)br, "task", NULL};
    bool started = posix_spawn_file_actions_init(&actions) == 0;
    if (started) {
        started = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO) == 0 &&
                  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                  posix_spawn(&child, br, &actions, NULL, arguments, environ) == 0;
        posix_spawn_file_actions_destroy(&actions);
    }
    close(ends[1]);
    if (started) waitpid(child, NULL, 0);
    if (started)
        planner = ends[0];
    else
        close(ends[0]);
    return started;
}

bool ag_planner_start(br_str options) {
    br_buf br = {0};
    while (options.len) {
        br_str value = br_str_split(&options, ','), key = br_str_split(&value, '=');
        if (br_str_is(key, "task")) br_percent_decode(&ag.folder, value);
        if (br_str_is(key, "br")) br_percent_decode(&br, value);
    }
    if (!ag.folder.len && !br.len) find_br(&br);
    bool is_wanted = ag.folder.len ? !descends_from_test_jvm() : spawn_planner(br_buf_cstr(&br));
    if (!is_wanted && !ag.folder.len) ag_say(BR_S("the agent could not start br, so all tests run untracked"));
    br_buf_dispose(&br);
    return is_wanted;
}

/* The JVM ignores SIGPIPE by now, so a planner that died is only a failed write. */
static bool exchange(br_buf *message) {
    bool answered =
        planner >= 0 && br_message_send(planner, message) && br_message_receive(message, planner, -1, PATIENCE_MS);
    if (!answered) message->len = 0;
    for (br_str rest = br_buf_view(message), line; br_message_next(&line, &rest, "say");) ag_say(line);
    return answered;
}

static bool map_plan(idx_plan *plan) {
    br_buf path = {0};
    br_buf_printf(&path, "%s/plan", br_buf_cstr(&ag.folder));
    int fd = open(br_buf_cstr(&path), O_RDONLY | O_CLOEXEC);
    br_buf_dispose(&path);
    if (fd < 0) return false;
    struct stat status;
    void *bytes =
        fstat(fd, &status) == 0 ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    return bytes != MAP_FAILED && idx_plan_open(plan, bytes, (size_t)status.st_size);
}

bool ag_planner_load(void) {
    if (planner >= 0) {
        br_buf message = {0};
        ag_describe_jvm(&message);
        if (!exchange(&message)) ag_say(BR_S("br gave the agent no plan, so all tests run untracked"));
        br_buf_str(&ag.folder, br_message_get(br_buf_view(&message), "folder"));
        br_buf_dispose(&message);
    }
    if (!ag.folder.len || !map_plan(&ag.plan)) return false;
    ag.probes = ag.plan.head.probes;
    skips = ag.plan;
    has_skips = planner < 0;
    return true;
}

void ag_planner_note_initialiser(uint32_t class_probe, bool threw) {
    uint64_t threw_before = false;
    ag_lock();
    ag_table_get(&threw_before, &initialisers, class_probe);
    if (!ag_table_put(&initialisers, class_probe, threw || threw_before)) ag_trouble("the agent ran out of memory");
    ag_unlock();
}

static bool has_waited_enough(br_str test_key) {
    uint32_t count = 0;
    uint64_t threw = false;
    ag_lock();
    for (uint32_t probe; !threw && (probe = idx_plan_get(&skips, idx_plan_await_key(test_key, count))) != BR_NONE;
         count++)
        if (!ag_table_get(&threw, &initialisers, probe)) threw = true;
    ag_unlock();
    return count && !threw;
}

bool ag_planner_awaits(void) {
    pthread_mutex_lock(&skips_lock);
    bool awaits = idx_plan_get(&skips, idx_plan_await_key(BR_S(""), 0)) != BR_NONE;
    pthread_mutex_unlock(&skips_lock);
    return awaits;
}

bool ag_planner_skips(JNIEnv *env, br_str test_key) {
    pthread_mutex_lock(&skips_lock);
    if (!has_skips) {
        /* Launchers set the build's properties after the JVM starts, so selection waits for the first test. */
        br_buf message = {0};
        ag_describe_properties(&message, env);
        idx_plan selected;
        if (exchange(&message) && map_plan(&selected)) skips = selected;
        br_buf_dispose(&message);
        has_skips = true;
    }
    pthread_mutex_unlock(&skips_lock);
    return !ag.in_trouble &&
           (idx_plan_get(&skips, idx_plan_skip_key(test_key)) != BR_NONE || has_waited_enough(test_key));
}

void ag_planner_finish(void) {
    br_buf message = {0};
    br_message_add(&message, "verdict", BR_S("unknown"));
    exchange(&message);
    br_buf_dispose(&message);
}
