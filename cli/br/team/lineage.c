#include "cli/br/team/lineage.h"

#include "cli/br/console.h"
#include "cli/br/git.h"
#include "cli/br/team/shelf.h"
#include "cli/br/team/transfer.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

/* The snapshots on the line of history, the nearest first; with none of them, the newest. */
static br_strs find_bases(br_arena *arena, const char *root, const repository_line *line) {
    br_strs present = shelf_commits(arena, shelf_folder(arena, root, BR_S(""))), bases = {0};
    BR_EACH(ancestor, line->shared)
        BR_EACH(commit, present)
            if (br_str_eq(*commit, *ancestor)) BR_PUSH(bases, *commit);
    free(bases.len ? present.items : bases.items);
    return bases.len ? bases : present;
}

br_strs lineage_bases(br_arena *arena, const br_settings *settings) {
    repository_line line = repository_trace(arena, settings->root, settings->base);
    return find_bases(arena, settings->root, &line);
}

uint32_t lineage_prune(br_arena *arena, const br_settings *settings, uint32_t most) {
    br_strs spared = lineage_bases(arena, settings);
    if (spared.len) spared.len = 1;
    BR_PUSH(spared, repository_head(arena, settings->root));
    uint32_t removed = shelf_prune(arena, settings->root, most, &spared);
    free(spared.items);
    return removed;
}

static const char *digest_of(br_arena *arena, br_str name, br_str stored) {
    return br_arena_printf(arena, "%016" PRIx64, br_hash(br_hash(0, name), stored));
}

/* Adds a `pinned` field for each task's nearest index, and gives a name for them all. */
static const char *pin_indexes(br_buf *answer, br_arena *arena, const char *root, br_strs *bases) {
    br_map seen = {0};
    br_buf stored = {0};
    uint64_t sum = 0;
    BR_PUSH(*bases, BR_S(""));
    BR_EACH(commit, *bases) {
        br_strs paths = shelf_indexes(arena, shelf_folder(arena, root, *commit));
        BR_EACH(path, paths) {
            br_str name = br_str_after_last(*path, '/');
            if (!br_map_add(&seen, name)) continue;
            shelf_read(&stored, path->ptr, NULL);
            br_str digest = br_str_of(digest_of(arena, name, br_buf_view(&stored)));
            br_message_add(answer, "pinned", digest);
            sum += br_hash(0, digest);
        }
        free(paths.items);
    }
    br_map_dispose(&seen);
    br_buf_dispose(&stored);
    return br_arena_printf(arena, "%016" PRIx64, sum);
}

const char *lineage_index_id(br_arena *arena, const br_settings *settings) {
    br_strs bases = lineage_bases(arena, settings);
    br_buf unused = {0};
    const char *id = pin_indexes(&unused, arena, settings->root, &bases);
    br_buf_dispose(&unused);
    free(bases.items);
    return id;
}

static void answer_head(br_buf *answer, br_arena *arena, const br_settings *settings) {
    br_message_add(answer, "head", repository_head(arena, settings->root));
}

static void answer_bases(br_buf *answer, br_arena *arena, const br_settings *settings) {
    static bool has_asked_before; /* one process may plan many tasks */
    br_strs present = shelf_commits(arena, shelf_folder(arena, settings->root, BR_S("")));
    bool needs_history = present.len || settings->store || settings->base;
    free(present.items);
    repository_line line =
        needs_history ? repository_trace(arena, settings->root, settings->base) : (repository_line){0};
    if (settings->base && !line.has_base && !has_asked_before)
        console_say("git does not know the base '%s' here, so br takes the nearest or newest index", settings->base);
    br_error err;
    if (settings->store && !has_asked_before && transfer_pull(arena, settings, &line.shared, NULL, &err) < 0)
        console_say("%s; going on without the store", err.message);
    has_asked_before = true;
    br_strs bases = find_bases(arena, settings->root, &line);
    BR_EACH(commit, bases) br_message_add(answer, "base", *commit);
    BR_EACH(commit, line.own) br_message_add(answer, "own", *commit);
    if (settings->shard_index)
        br_message_add(answer, "id", br_str_of(pin_indexes(answer, arena, settings->root, &bases)));
    free(bases.items);
}

static void answer_clean(br_buf *answer, br_arena *arena, const br_settings *settings) {
    (void)arena;
    if (repository_is_clean(settings->root)) br_message_add(answer, "clean", BR_S("yes"));
}

/* In the order in which a task needs them. Each answer is a message. */
typedef enum { ASK_HEAD, ASK_BASES, ASK_CLEAN } question;
static void (*const ANSWERS[])(br_buf *answer, br_arena *arena, const br_settings *settings) = {
    [ASK_HEAD] = answer_head, [ASK_BASES] = answer_bases, [ASK_CLEAN] = answer_clean};
_Static_assert(BR_COUNT(ANSWERS) == BR_COUNT(((br_task *)0)->lineage), "a task keeps each answer");

static void work_out(br_buf *answer, br_arena *arena, const br_settings *settings, question asked) {
    answer->len = 0;
    ANSWERS[asked](answer, arena, settings);
    br_message_add(answer, "whole", BR_S("yes"));
}

static const char *file_of(br_arena *arena, const br_settings *settings, question asked) {
    return br_arena_printf(arena, "%s-%u", settings->shared_lineage, asked);
}

/* Each file is locked until its answer is in it. */
pid_t lineage_share(br_settings *settings, const char *folder) {
    br_arena *arena = &settings->arena;
    settings->shared_lineage = br_arena_printf(arena, "%s/lineage", folder);
    int files[BR_COUNT(ANSWERS)];
    for (question asked = 0; asked < BR_COUNT(ANSWERS); asked++) {
        files[asked] = open(file_of(arena, settings, asked), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        flock(files[asked], LOCK_EX);
    }
    (void)signal(SIGCHLD, SIG_DFL); /* if ignored, the id could be another process's by the time we stop it */
    pid_t process = fork();
    br_buf answer = {0};
    for (question asked = 0; asked < BR_COUNT(ANSWERS); asked++) {
        if (process == 0) work_out(&answer, arena, settings, asked);
        if (process == 0) br_fd_write(files[asked], br_buf_view(&answer));
        close(files[asked]);
    }
    if (process == 0) _exit(BR_EXIT_OK);
    return process;
}

void lineage_stop(pid_t process) {
    if (process <= 0) return;
    kill(process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process, NULL, 0));
}

static br_str ask(br_task *task, question asked) {
    /* The tasks of one run must agree, although the earlier ones change the indexes. */
    static br_buf of_this_run[BR_COUNT(ANSWERS)];
    br_buf *answer = task->is_preview || task->settings->watch ? &task->lineage[asked] : &of_this_run[asked];
    if (!answer->len && task->settings->shared_lineage) {
        const char *path = file_of(&task->arena, task->settings, asked);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        TEMP_FAILURE_RETRY(flock(fd, LOCK_SH));
        br_file_read(answer, path, NULL);
        close(fd);
    }
    if (!br_str_is(br_message_get(br_buf_view(answer), "whole"), "yes"))
        work_out(answer, &task->arena, task->settings, asked);
    return br_buf_view(answer);
}

br_str lineage_head(br_task *task) {
    return br_message_get(ask(task, ASK_HEAD), "head");
}

bool lineage_is_clean(br_task *task) {
    return br_message_get(ask(task, ASK_CLEAN), "clean").len;
}

bool lineage_is_own(br_task *task, br_str commit) {
    return br_message_has(ask(task, ASK_BASES), "own", commit);
}

const char *lineage_base_index(br_task *task) {
    br_str name = br_str_after_last(br_str_of(task->index_path), '/');
    for (br_str rest = ask(task, ASK_BASES), commit; br_message_next(&commit, &rest, "base");) {
        const char *path = br_arena_printf(&task->arena, "%s/%.*s",
                                           shelf_folder(&task->arena, task->settings->root, commit), BR_FMT(name));
        if (access(path, F_OK) == 0) return path;
    }
    return NULL;
}

bool lineage_read_pinned(idx_graph *graph, br_task *task) {
    br_str answer = ask(task, ASK_BASES), name = br_str_after_last(br_str_of(task->index_path), '/');
    if (!br_str_is(br_message_get(answer, "id"), task->settings->shard_index)) return false;
    const char *base = lineage_base_index(task);
    br_buf stored = {0};
    /* Another run may have replaced the file since the build began. */
    bool is_pinned = shelf_read(&stored, base ? base : task->index_path, NULL) == BR_EABSENT ||
                     br_message_has(answer, "pinned", br_str_of(digest_of(&task->arena, name, br_buf_view(&stored))));
    if (is_pinned) idx_graph_decode(graph, br_buf_view(&stored), NULL);
    br_buf_dispose(&stored);
    return is_pinned;
}
