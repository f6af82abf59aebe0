#include "cli/br/team/store.h"

#include "cli/br/installed.h"
#include "cli/br/paths.h"
#include "common/file.h"
#include "common/host.h"
#include "common/message.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *location_of(br_arena *arena, const br_settings *settings) {
    br_str given = br_str_of(settings->store);
    if (strncasecmp(given.ptr, "s3://", strlen("s3://")) == 0)
        return br_arena_printf(arena, "s3%s", given.ptr + strlen("s3"));
    if (strncasecmp(given.ptr, "file://", strlen("file://")) == 0) given = br_str_from(given, strlen("file://"));
    if (br_str_starts(given, "~/")) return path_real(arena, br_str_of(getenv("HOME")), br_str_from(given, 2));
    /* Not the real path, which a hung mount would keep us waiting for. */
    return br_str_starts(given, "/") ? given.ptr : br_arena_printf(arena, "%s/%s", settings->working, given.ptr);
}

int store_open(br_store *store, br_arena *arena, const br_settings *settings, uint32_t seconds, br_error *err) {
    if (settings->store_timeout_seconds) seconds = settings->store_timeout_seconds;
    *store = (br_store){.arena = arena,
                        .name = location_of(arena, settings),
                        .scratch = path_make_scratch(arena, path_temporary(arena), "br-store"),
                        .socket = -1,
                        .seconds = seconds,
                        .deadline = br_now_micros() + seconds * UINT64_C(1000000)};
    int ends[2];
    if (!store->scratch || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return br_fail(err, BR_EFAIL, "cannot set up a temporary folder: %s", strerror(errno));
    store->socket = ends[0];
    const char *arguments[] = {installed_library(arena, "blastradius-store"), store->name,
                               settings->store_region ? settings->store_region : "",
                               settings->store_endpoint ? settings->store_endpoint : "", NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0)
        br_out_of_memory();
    int failure = posix_spawn(&store->process, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return failure ? br_fail(err, BR_EFAIL, "cannot run %s: %s", arguments[0], strerror(failure)) : 0;
}

static const char *file_of(const br_store *store) {
    return br_arena_printf(store->arena, "%s/object", store->scratch);
}

static int exchange(br_store *store, const char *verb, br_str name, br_str page, br_error *err) {
    br_buf *message = &store->message;
    message->len = 0;
    br_message_add(message, "do", br_str_of(verb));
    br_message_add(message, "name", name);
    br_message_add(message, "page", page);
    br_message_add(message, "file", br_str_of(file_of(store)));
    br_buf_u1(message, 0);
    uint64_t now = br_now_micros();
    bool is_answered = now < store->deadline &&
                       send(store->socket, message->data, message->len, MSG_NOSIGNAL) == (ssize_t)message->len &&
                       br_message_receive(message, store->socket, -1, (int)((store->deadline - now) / 1000 + 1));
    if (!is_answered && br_now_micros() >= store->deadline)
        return br_fail(err, BR_EFAIL, "%s took longer than %u s (?timeout=SECONDS after its address allows more)",
                       store->name, store->seconds);
    br_str problem = is_answered ? br_message_get(br_buf_view(message), "error") : BR_S("its program ended early");
    return problem.len ? br_fail(err, BR_EFAIL, "%s: %s", store->name, problem.ptr) : 0;
}

int store_list(br_store *store, br_strs *names, const char *prefix, br_str *page, br_error *err) {
    int rc = exchange(store, "list", br_str_of(prefix), *page, err);
    if (rc < 0) return rc;
    for (br_str rest = br_buf_view(&store->message), name; br_message_next(&name, &rest, "name");)
        BR_PUSH(*names, br_arena_str(store->arena, name));
    *page = br_arena_str(store->arena, br_message_get(br_buf_view(&store->message), "page"));
    return 0;
}

int store_get(br_store *store, br_buf *contents, br_str name, br_error *err) {
    contents->len = 0;
    int rc = exchange(store, "get", name, BR_S(""), err);
    return rc < 0 ? rc : br_file_read(contents, file_of(store), err);
}

int store_put(br_store *store, br_str name, br_str contents, br_error *err) {
    int rc = br_file_replace(file_of(store), contents, err);
    return rc < 0 ? rc : exchange(store, "put", name, BR_S(""), err);
}

void store_close(br_store *store) {
    close(store->socket);
    /* One that a dead mount holds may never end, so we do not wait for it. */
    if (store->process > 0 && waitpid(store->process, NULL, WNOHANG) == 0) kill(store->process, SIGKILL);
    path_remove_scratch(store->scratch);
    br_buf_dispose(&store->message);
}
