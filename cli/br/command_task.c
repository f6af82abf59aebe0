/* `br task`: plans one task, waits while its tests run, and folds. docs/glue.md has the conversation. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/installed.h"
#include "cli/br/retry/retry.h"
#include "cli/br/run/launch.h"
#include "cli/br/session.h"
#include "cli/br/spec.h"
#include "common/file.h"
#include "common/host.h"
#include "common/message.h"
#include "index/program/effects.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    br_settings settings;
    br_session session;
    const char *run; /* the build's folder; NULL if a bare agent started us */
    int alive;
    br_buf request, message, answer;
    uint64_t began, own_micros;
} conversation;

static void say(conversation *s, const char *text) {
    br_buf_puts(&s->answer, "say=");
    console_put_text(&s->answer, br_str_of(text));
    br_buf_u1(&s->answer, 0);
}

static bool receive(conversation *s) {
    return br_message_receive(&s->message, STDIN_FILENO, s->alive, -1);
}

static void publish(conversation *s, json_t *report) {
    br_arena *arena = &s->settings.arena;
    if (s->run) {
        json_dump_file(
            report,
            br_arena_printf(arena, "%s/" RUN_REPORT_PREFIX "%020" PRIu64 "-%ld.json", s->run, s->began, (long)getpid()),
            JSON_COMPACT);
    } else {
        json_t *tasks = json_pack("[O]", report);
        br_buf text = {0};
        summary_put(&text, tasks, s->settings.explain ? LIST_RUNNING : LIST_NONE);
        for (br_str rest = br_buf_view(&text); rest.len;) {
            br_str line = br_str_split(&rest, '\n');
            br_message_add(&s->answer, "say", br_str_starts(line, "br: ") ? br_str_from(line, strlen("br: ")) : line);
        }
        summary_save(s->settings.root, tasks, NULL);
        br_buf_dispose(&text);
        json_decref(tasks);
    }
    json_decref(report);
}

static void decline(conversation *s, const char *why) {
    const char *name =
        s->session.task.name ? s->session.task.name : br_message_get(br_buf_view(&s->message), "name").ptr;
    const char *reason = br_arena_printf(&s->settings.arena, "%s, so all tests run untracked%s", why,
                                         s->settings.retries ? ", and none is rerun" : "");
    say(s, br_arena_printf(&s->settings.arena, "%s FALLBACK: %s", name, reason));
    if (s->run) publish(s, report_untracked(name, reason));
    br_message_send(STDOUT_FILENO, &s->answer);
    if (s->run) receive(s);
}

static int load_settings(conversation *s, br_error *err) {
    if (!s->run) {
        for (char **variable = environ; *variable; variable++)
            br_message_add(&s->message, "inherited", br_str_of(*variable));
        return settings_load(&s->settings, err);
    }
    br_buf text = {0};
    int rc = br_file_read(&text, br_arena_printf(&s->settings.arena, "%s/" RUN_SETTINGS, s->run), err);
    if (rc == 0) rc = settings_import(&s->settings, br_buf_view(&text), err);
    br_buf_dispose(&text);
    return rc;
}

static int load(conversation *s, br_error *err) {
    int rc = load_settings(s, err);
    if (rc < 0) return rc;
    br_str request = br_buf_view(&s->message), untracked = br_message_get(request, "untracked");
    if (untracked.len || s->settings.off)
        return br_fail(err, BR_EFAIL, "%s", untracked.len ? untracked.ptr : "br is off");
    return session_load(&s->session, &s->settings, request, s->run, err);
}

static bool retries(const conversation *s) {
    return s->run && s->settings.retries && !s->session.has_nothing_to_run;
}

static int plan(conversation *s, br_error *err) {
    br_session *session = &s->session;
    int rc = session_plan(session, err);
    if (rc < 0) return rc;
    say(s, session_headline(session));
    BR_EACH(candidate, session->excluded) br_message_add(&s->answer, "exclude", *candidate);
    if (session->has_nothing_to_run) br_message_add(&s->answer, "nothing", BR_S("yes"));
    if (session->skips_tests) br_message_add(&s->answer, "skipping", BR_S("yes"));
    if (retries(s)) br_message_add(&s->answer, "retrying", BR_S("yes"));
    if (s->run)
        br_message_add(&s->answer, "agent", br_str_of(agent_option(&s->settings.arena, "task", session->folder)));
    return 0;
}

static idx_task_verdict verdict_of(br_str message) {
    br_str verdict = br_message_get(message, "verdict");
    return br_str_is(verdict, "passed")   ? IDX_TASK_PASSED
           : br_str_is(verdict, "failed") ? IDX_TASK_FAILED
                                          : IDX_TASK_UNKNOWN;
}

static void answer(conversation *s, uint64_t asked) {
    br_message_send(STDOUT_FILENO, &s->answer);
    s->own_micros += br_now_micros() - asked;
}

/* A bare agent first needs its probes, and asks for the selection when its JVM's properties are complete. */
static bool await_properties(conversation *s, uint64_t *asked, br_error *err) {
    if (session_write_plan(&s->session, err) == 0) br_message_add(&s->answer, "folder", br_str_of(s->session.folder));
    answer(s, *asked);
    if (!receive(s)) s->message.len = 0;
    *asked = br_now_micros();
    spec_add_properties(&s->session.task.spec, br_buf_view(&s->message), &s->session.task.world);
    return br_message_get(br_buf_view(&s->message), "select").len;
}

/* After a full run the fold reads nearly every method, so that starts now and stops when the tests end. */
static void study_code_meanwhile(conversation *s) {
    enum { MOST_METHODS = 50000, METHODS_PER_LOOK = 256 };
    idx_program *program = &s->session.task.world.program;
    struct pollfd verdict = {.fd = STDIN_FILENO, .events = POLLIN};
    for (uint32_t method = 0; method < program->methods.len && method < MOST_METHODS; method++) {
        if (method % METHODS_PER_LOOK == 0 && poll(&verdict, 1, 0) != 0) break;
        idx_method_print(program, method);
        idx_method_stores(program, method);
    }
}

/* False if no JVM got as far as a test. */
static bool prepare_retry(conversation *s, retry *again, br_buf *launch) {
    br_strs journals = session_read_journals(&s->session);
    br_buf_str(launch, br_buf_view(&s->request));
    bool has_harness = launch_add_harness(launch, journals);
    session_free_journals(&journals);
    launch_add_neighbours(launch, &s->session.task);
    again->fork_failed = br_message_get(br_buf_view(&s->message), "fork-failed").len;
    again->pool->recipe = (fork_recipe){.launch = br_buf_view(launch),
                                        .folder = s->session.folder,
                                        .agent = agent_option(&s->settings.arena, "task", s->session.folder)};
    again->pool->timeout_seconds = s->settings.timeout_seconds;
    if (!s->settings.timeout_seconds)
        again->pool->timeout_seconds =
            (uint32_t)strtoul(launch_setting(br_buf_view(launch), "forkedProcessTimeoutInSeconds").ptr, NULL, 10);
    return has_harness;
}

static void run(conversation *s) {
    br_task *task = &s->session.task;
    br_error err;
    uint64_t asked = s->began = br_now_micros();
    br_buf_str(&s->request, br_str_head(br_buf_view(&s->message), s->message.len - 1));
    int rc = load(s, &err);
    if (rc == 0 && !s->run && !await_properties(s, &asked, &err)) return; /* that JVM ran no framework that we know */
    if (rc == 0) rc = plan(s, &err);
    if (rc < 0) {
        decline(s, err.message);
        return;
    }
    answer(s, asked);

    /* While the tests run. */
    if (!task->names_tests || access(task->spec_path, F_OK) != 0) task_save_spec(task);
    session_begin(&s->session);
    if (task->mode != MODE_SELECT && !task->names_tests) study_code_meanwhile(s);
    if (!receive(s)) s->message.len = 0;

    run_pool pool = {.cancel = STDIN_FILENO};
    retry again = {.session = &s->session, .pool = &pool, .is_for_build = true};
    br_buf launch = {0};
    idx_task_verdict verdict = verdict_of(br_buf_view(&s->message));
    bool is_retried = retries(s) && s->message.len && verdict != IDX_TASK_PASSED && prepare_retry(s, &again, &launch);
    if (is_retried) retry_run(&again);
    if (again.is_healed)
        br_message_add(&s->answer, "healed", br_str_of(br_arena_printf(&task->arena, "%u", again.inquests.len)));

    asked = br_now_micros();
    br_strs journals = session_read_journals(&s->session);
    session_fold(&s->session, journals, verdict);
    if (s->run) launch_remember(task, br_buf_view(&s->request), journals);
    session_free_journals(&journals);
    if (is_retried) retry_record(&again);
    retry_dispose(&again);
    br_arena_dispose(&pool.arena);
    br_buf_dispose(&launch);
    json_object_set_new(s->session.report.json, "own_us",
                        json_integer((json_int_t)(s->own_micros + br_now_micros() - asked)));
    publish(s, report_finish(&s->session.report));
}

int command_task(char **arguments) {
    /* When the build is interrupted we still fold, as soon as our input closes. */
    static const int IGNORED[] = {SIGINT, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < BR_COUNT(IGNORED); i++) (void)signal(IGNORED[i], SIG_IGN);
    conversation s = {.run = *arguments, .alive = -1};
    if (isatty(STDIN_FILENO)) return console_refuse("`br task` is for br's own glue and agent; see `br --help`");
    if (!s.run && fork() > 0) _exit(BR_EXIT_OK);
    if (s.run)
        s.alive = open(br_arena_printf(&s.settings.arena, "%s/" RUN_ALIVE, s.run), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (s.alive >= 0) flock(s.alive, LOCK_SH);
    if (receive(&s)) run(&s);
    session_remove_folder(&s.session); /* before the answer, since the build may then end */
    br_message_send(STDOUT_FILENO, &s.answer);
    close(s.alive);
    session_dispose(&s.session);
    settings_dispose(&s.settings);
    br_buf_dispose(&s.request);
    br_buf_dispose(&s.message);
    br_buf_dispose(&s.answer);
    return BR_EXIT_OK;
}
