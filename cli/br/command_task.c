/* `br task`: plans one task, waits while its tests run, and folds. docs/glue.md has the conversation. */
#include "cli/br/audit.h"
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/git.h"
#include "cli/br/project.h"
#include "cli/br/spec.h"
#include "common/file.h"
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
    br_task task;
    br_report report;
    const char *run;    /* the build's folder; NULL if a bare agent started us */
    const char *folder; /* ours, for the plan and the journals */
    int alive;
    br_buf message, answer;
    br_strs offered;
    br_ids left_out; /* rosters */
    uint64_t began, own_micros;
} session;

static void say(session *s, const char *text) {
    br_buf_puts(&s->answer, "say=");
    console_put_text(&s->answer, br_str_of(text));
    br_buf_u1(&s->answer, 0);
}

static bool receive(session *s) {
    return br_message_receive(&s->message, STDIN_FILENO, s->alive, -1);
}

static void publish(session *s, json_t *report) {
    br_arena *arena = &s->settings.arena;
    if (s->run) {
        json_dump_file(
            report,
            br_arena_printf(arena, "%s/" RUN_REPORT_PREFIX "%020" PRIu64 "-%ld.json", s->run, s->began, (long)getpid()),
            JSON_COMPACT);
    } else {
        json_t *tasks = json_pack("[O]", report);
        br_buf text = {0};
        summary_put_tests(&text, report, s->settings.explain ? LIST_RUNNING : LIST_NONE, true);
        summary_put(&text, tasks);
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

static void decline(session *s, const char *why) {
    const char *name = s->task.name ? s->task.name : br_message_get(br_buf_view(&s->message), "name").ptr;
    const char *reason = br_arena_printf(&s->settings.arena, "%s, so all tests run untracked", why);
    say(s, br_arena_printf(&s->settings.arena, "%s FALLBACK: %s", name, reason));
    if (s->run) publish(s, report_untracked(name, reason));
    br_message_send(STDOUT_FILENO, &s->answer);
    if (s->run) receive(s);
}

static bool skips(const session *s) {
    return s->task.mode == MODE_SELECT && !s->task.names_tests;
}

static int write_plan(session *s, bool with_skips, br_error *err) {
    br_buf plan = {0};
    idx_plan_write(&plan, &s->task.world.program, &s->task.graph, with_skips ? &s->task.selection : NULL);
    int rc = br_file_replace(br_arena_printf(&s->settings.arena, "%s/plan", s->folder), br_buf_view(&plan), err);
    br_buf_dispose(&plan);
    return rc;
}

static int load_settings(session *s, br_error *err) {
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

static int load(session *s, br_error *err) {
    int rc = load_settings(s, err);
    if (rc < 0) return rc;
    br_str request = br_buf_view(&s->message), untracked = br_message_get(request, "untracked");
    if (untracked.len || s->settings.off)
        return br_fail(err, BR_EFAIL, "%s", untracked.len ? untracked.ptr : "br is off");
    /* First, or the project's folder would seem to have changed during the run. */
    rc = project_create_folders(&s->settings.arena, s->settings.root, err);
    if (rc < 0) return rc;
    task_init(&s->task, &s->settings);
    spec_from_request(&s->task.spec, request, &s->task.world);
    for (br_str rest = request, name; br_message_next(&name, &rest, "candidate");)
        br_message_add(&s->task.classes, "candidate", name);
    s->task.names_tests = br_message_get(request, "named").len;
    rc = task_load(&s->task, err);
    if (rc < 0) return rc;
    s->folder = path_make_scratch(&s->settings.arena, s->run ? s->run : s->task.world.temporary.ptr, "br-task");
    return s->folder ? 0 : br_fail(err, BR_EFAIL, "cannot create a temporary folder");
}

static void leave_out_settled(session *s) {
    const br_task *task = &s->task;
    const idx_selection *selection = &task->selection;
    bool leaves_out = skips(s) && task->knows_candidates && (selection->may_exclude || selection->nothing_left);
    uint32_t settled = 0;
    BR_EACH(candidate, task->question.candidates) {
        if (leaves_out && settled < selection->settled.len &&
            br_str_eq(selection->settled.items[settled], *candidate)) {
            settled++;
            BR_PUSH(s->left_out, idx_selection_roster(selection, &task->graph, *candidate));
            if (!selection->nothing_left) br_message_add(&s->answer, "exclude", *candidate);
        } else {
            BR_PUSH(s->offered, *candidate);
        }
    }
    if (leaves_out && selection->nothing_left) {
        uint32_t strays = idx_selection_roster(selection, &task->graph, BR_S(""));
        if (strays != BR_NONE) BR_PUSH(s->left_out, strays);
        br_message_add(&s->answer, "nothing", BR_S("yes"));
    }
}

static bool has_skipped_test(const br_task *task) {
    for (uint32_t id = 0; id < task->selection.count; id++)
        if (task->graph.nodes.items[id].kind == IDX_RECORD && task->selection.verdicts[id].decision == IDX_SKIP)
            return true;
    return false;
}

static int plan(session *s, br_error *err) {
    br_task *task = &s->task;
    task_select(task);
    if (task->names_tests && task->mode == MODE_SELECT) {
        task->reason.len = 0;
        br_buf_puts(&task->reason, "the command line names the tests to run");
    }
    int rc = write_plan(s, skips(s), err);
    if (rc < 0) return rc;
    say(s,
        br_arena_printf(&task->arena, "%s %s: %s", task->name, task_mode_name(task->mode), br_buf_cstr(&task->reason)));
    leave_out_settled(s);
    if (skips(s) && has_skipped_test(task)) br_message_add(&s->answer, "skipping", BR_S("yes"));
    if (s->run) br_message_add(&s->answer, "agent", br_str_of(agent_option(&task->arena, "task", s->folder)));
    return 0;
}

static void answer(session *s, uint64_t asked) {
    br_message_send(STDOUT_FILENO, &s->answer);
    s->own_micros += br_now_micros() - asked;
}

/* A bare agent first needs its probes, and asks for the selection when its JVM's properties are complete. */
static bool await_properties(session *s, uint64_t *asked, br_error *err) {
    if (write_plan(s, false, err) == 0) br_message_add(&s->answer, "folder", br_str_of(s->folder));
    answer(s, *asked);
    if (!receive(s)) s->message.len = 0;
    *asked = br_now_micros();
    spec_add_properties(&s->task.spec, br_buf_view(&s->message), &s->task.world);
    return br_message_get(br_buf_view(&s->message), "select").len;
}

static br_strs read_journals(session *s) {
    br_strs journals = path_list(&s->task.arena, s->folder, "journal-", "");
    BR_EACH(journal, journals) {
        br_buf bytes = {0};
        br_file_read(&bytes, journal->ptr, NULL);
        *journal = (br_str){bytes.data, bytes.len};
    }
    return journals;
}

/* Another run may have replaced the index since the plan. Any index is safe to build on once it is checked. */
static void catch_up(br_task *task) {
    br_buf now = {0};
    br_file_read(&now, task->index_path, NULL);
    if (!br_str_eq(br_buf_view(&now), br_buf_view(&task->stored))) {
        task_mode mode = task->mode;
        br_buf reason = task->reason;
        task->reason = (br_buf){0};
        task_select(task);
        br_buf_dispose(&task->reason);
        task->mode = mode;
        task->reason = reason;
    }
    br_buf_dispose(&now);
}

static void save(session *s) {
    br_task *task = &s->task;
    br_buf stored = {0};
    br_error err;
    idx_graph_encode(&stored, &task->graph);
    if (stored.failed) br_out_of_memory();
    if (br_file_replace(task->index_path, br_buf_view(&stored), &err) < 0) {
        /* The old index may hold a pass for a test that has just failed. */
        unlink(task->index_path);
        report_note(s->report.json, "warnings", br_str_of(err.message));
    }
    br_buf_dispose(&stored);
}

static void fold(session *s, br_str commit) {
    br_task *task = &s->task;
    br_str verdict = br_message_get(br_buf_view(&s->message), "verdict");
    idx_fold_request request = {read_journals(s),   s->offered, s->left_out.len > 0, IDX_TASK_UNKNOWN,
                                task_input_names(), commit,     task->names_tests};
    if (br_str_is_any(verdict, BR_ANY("passed", "failed")))
        request.verdict = br_str_is(verdict, "passed") ? IDX_TASK_PASSED : IDX_TASK_FAILED;
    if (!request.journals.len && s->offered.len)
        report_note(s->report.json, "warnings", BR_S("no test JVM reported to br, so nothing was recorded"));
    if (request.journals.len || task->selection.changes.len) {
        int lock = project_lock(&task->arena, s->settings.root);
        catch_up(task);
        idx_selection_apply(&task->selection, &task->graph);
        idx_fold_result result;
        idx_fold(&result, &task->graph, &task->world, &request);
        save(s);
        close(lock);
        BR_EACH(warning, result.warnings) report_note(s->report.json, "warnings", *warning);
        BR_EACH(test, result.tests)
            report_add_record(&s->report, &task->graph.nodes.items[test->record], test->ran, test->outcome);
        if (s->settings.all) audit_run(&s->report, &result);
        idx_fold_result_dispose(&result);
    }
    BR_EACH(journal, request.journals) free((void *)journal->ptr);
    free(request.journals.items);
    free(request.task_inputs.items);
}

static void report_left_out(session *s) {
    br_ids tests = {0};
    BR_EACH(roster, s->left_out)
        BR_EACH(test, s->task.graph.nodes.items[*roster].links) BR_PUSH(tests, *test);
    br_ids_normalize(&tests);
    BR_EACH(test, tests) report_add_record(&s->report, &s->task.graph.nodes.items[*test], false, IDX_NO_OUTCOME);
    free(tests.items);
}

/* After a full run the fold reads nearly every method, so that starts now and stops when the tests end. */
static void study_code_meanwhile(session *s) {
    enum { MOST_METHODS = 50000, METHODS_PER_LOOK = 256 };
    idx_program *program = &s->task.world.program;
    struct pollfd verdict = {.fd = STDIN_FILENO, .events = POLLIN};
    for (uint32_t method = 0; method < program->methods.len && method < MOST_METHODS; method++) {
        if (method % METHODS_PER_LOOK == 0 && poll(&verdict, 1, 0) != 0) break;
        idx_method_print(program, method);
        idx_method_stores(program, method);
    }
}

static void run(session *s) {
    br_task *task = &s->task;
    br_error err;
    uint64_t asked = s->began = br_now_micros();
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
    report_init(&s->report, task);
    report_left_out(s);
    bool is_idle = s->left_out.len && task->selection.nothing_left && !task->selection.changes.len;
    br_str commit = is_idle ? BR_S("") : repository_head(&task->arena, s->settings.root);
    if (task->mode != MODE_SELECT && !task->names_tests) study_code_meanwhile(s);
    if (!receive(s)) s->message.len = 0;

    asked = br_now_micros();
    fold(s, commit);
    json_object_set_new(s->report.json, "own_us", json_integer((json_int_t)(s->own_micros + br_now_micros() - asked)));
    publish(s, report_finish(&s->report));
}

int command_task(char **arguments) {
    /* When the build is interrupted we still fold, as soon as our input closes. */
    static const int IGNORED[] = {SIGINT, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < BR_COUNT(IGNORED); i++) (void)signal(IGNORED[i], SIG_IGN);
    session s = {.run = *arguments, .alive = -1};
    if (isatty(STDIN_FILENO)) return console_refuse("`br task` is for br's own glue and agent; see `br --help`");
    if (!s.run && fork() > 0) _exit(BR_EXIT_OK);
    if (s.run)
        s.alive = open(br_arena_printf(&s.settings.arena, "%s/" RUN_ALIVE, s.run), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (s.alive >= 0) flock(s.alive, LOCK_SH);
    if (receive(&s)) run(&s);
    path_remove_scratch(s.folder);
    br_message_send(STDOUT_FILENO, &s.answer);
    close(s.alive);
    task_dispose(&s.task);
    settings_dispose(&s.settings);
    br_buf_dispose(&s.message);
    br_buf_dispose(&s.answer);
    free(s.offered.items);
    free(s.left_out.items);
    return BR_EXIT_OK;
}
