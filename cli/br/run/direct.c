#include "cli/br/run/direct.h"

#include "cli/br/console.h"
#include "cli/br/installed.h"
#include "cli/br/retry/retry.h"
#include "cli/br/run/junit_xml.h"
#include "cli/br/run/launch.h"
#include "cli/br/run/progress.h"
#include "cli/br/run/queue.h"
#include "cli/br/sources.h"
#include "common/file.h"
#include "common/host.h"
#include "common/message.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    direct_run *run;
    br_buf launch;
    struct timespec built;
    br_session session;
    run_pool pool;
    run_jobs jobs;
    run_results results;
    bool is_complete;
} task_run;

static int read_launch(task_run *t, const char *spec_path, br_error *err) {
    const char *path = launch_path(&t->pool.arena, spec_path);
    struct stat status;
    if (t->run->settings->watch) watch_add(&t->run->watch, path);
    if (stat(path, &status) != 0)
        return br_fail(
            err, BR_EFAIL,
            "a task has not been built under br in this place and by this user; run the build once, as in `br mvn test`");
    t->built = status.st_mtim;
    int rc = br_file_read(&t->launch, path, err);
    BR_EACH(pair, t->run->properties) br_message_add(&t->launch, "property", *pair);
    for (char **variable = environ; *variable; variable++)
        br_message_add(&t->launch, "inherited", br_str_of(*variable));
    return rc;
}

static void mention_withheld(const task_run *t) {
    for (br_str rest = br_buf_view(&t->launch), name; br_message_next(&name, &rest, "withheld");) {
        bool is_given = getenv(name.ptr);
        BR_EACH(pair, t->run->properties) is_given |= br_str_eq(br_str_before(*pair, '='), name);
        if (!is_given)
            console_say(
                "%s looks like a credential, so br has not kept it; if tests need it, export it or pass -D%s=...",
                name.ptr, name.ptr);
    }
}

static int check_fitness(task_run *t, br_error *err) {
    br_task *task = &t->session.task;
    br_str launch = br_buf_view(&t->launch), filter = launch_unknown_filter(launch);
    if (!task->world.program.classes.len) return br_fail(err, BR_EFAIL, "its classes are not compiled");
    const char *stale = sources_find_uncompiled(task, t->built);
    if (stale)
        return br_fail(err, BR_EFAIL, "%s is newer than the last build, so no test was run; %s", stale,
                       task->question.uncompiled.len ? "compile it first" : "run the build under br first");
    if (filter.len) return br_fail(err, BR_EFAIL, "only the build tool can apply the filter %s", filter.ptr);
    if (!br_message_get(launch, "framework").len)
        return br_fail(err, BR_EFAIL, "no build has started its test JVM here; run one with `br --all`");
    return 0;
}

static void set_up_pool(task_run *t) {
    const br_settings *settings = t->run->settings;
    launch_add_neighbours(&t->launch, &t->session.task);
    br_str launch = br_buf_view(&t->launch);
    t->pool.recipe = (fork_recipe){.launch = launch, .folder = t->session.folder};
    if (!settings->off) t->pool.recipe.agent = agent_option(&t->pool.arena, "task", t->session.folder);
    t->pool.forks = settings->forks ? settings->forks : launch_forks(launch);
    t->pool.timeout_seconds = settings->timeout_seconds;
    t->pool.isolation = launch_isolates(launch) ? JVM_PER_ORDER : SHARE_JVMS;
    t->pool.resumes = true;
    t->pool.fails_fast = settings->fail_fast;
    t->pool.cancel = -1;
}

static int plan(task_run *t, br_error *err) {
    br_session *session = &t->session;
    session->task.names_tests = t->run->globs.len;
    /* Only part of a named class may run, which says nothing of its roster. */
    if (session->task.names_tests) session->task.question.candidates.len = 0;
    int rc = session_plan(session, err);
    if (rc < 0) return rc;
    console_say("%s", session_headline(session));
    if (!session->task.names_tests && !session->has_nothing_to_run) queue_offered(&t->jobs, session, &t->pool);
    session_begin(session);
    return 0;
}

static int run_tests(task_run *t, br_error *err) {
    if (t->jobs.len) mention_withheld(t);
    run_progress progress = progress_start(t->run->failures_fd);
    t->pool.on_result = progress_show;
    t->pool.context = &progress;
    int rc = pool_run(&t->pool, &t->jobs, err);
    t->pool.on_result = NULL;
    t->pool.context = NULL;
    progress_end(&progress);
    t->is_complete = true;
    BR_EACH(job, t->jobs) {
        t->is_complete &= job->is_complete;
        BR_EACH(result, job->results) BR_PUSH(t->results, *result);
    }
    if (rc == 0 && !t->is_complete && !t->pool.fails_fast)
        console_say("after a fork's death, some tests could not be run");
    br_error unwritten;
    if (xml_write_reports(br_message_get(t->pool.recipe.launch, "reports").ptr, &t->results, &unwritten) < 0)
        console_say("%s", unwritten.message);
    return rc;
}

/* That our forks found no test in a class does not show that the build would find none. */
static void offer_only_seen(br_session *session, br_strs journals) {
    run_trace trace = {0};
    br_map seen = {0};
    trace_read(&trace, journals, false);
    BR_EACH(node, trace.nodes) br_map_add(&seen, node->class_name);
    uint32_t kept = 0;
    BR_EACH(candidate, session->offered)
        if (br_map_get(&seen, *candidate) != BR_NONE) session->offered.items[kept++] = *candidate;
    session->offered.len = kept;
    br_map_dispose(&seen);
    trace_dispose(&trace);
}

static void conclude(task_run *t, uint64_t own_micros) {
    const br_settings *settings = t->run->settings;
    bool has_failure = !t->is_complete;
    BR_EACH(result, t->results) has_failure |= result->outcome == IDX_FAILED;
    retry again = {.session = &t->session, .pool = &t->pool};
    bool retries = has_failure && t->is_complete && settings->retries && !settings->off;
    if (retries) retry_run(&again);
    uint64_t began = br_now_micros();
    json_t *report = t->session.report.json;
    if (settings->off) {
        json_array_clear(json_object_get(report, "changes"));
    } else {
        br_strs journals = session_read_journals(&t->session);
        offer_only_seen(&t->session, journals);
        session_fold(&t->session, journals, has_failure ? IDX_TASK_FAILED : IDX_TASK_PASSED);
        session_free_journals(&journals);
    }
    progress_complete_report(report, &t->results);
    if (retries) retry_record(&again);
    json_object_set_new(report, "own_us", json_integer((json_int_t)(own_micros + br_now_micros() - began)));
    json_array_append_new(t->run->reports, report_finish(&t->session.report));
    t->run->has_failure |= has_failure && !again.is_healed;
    retry_dispose(&again);
}

static int load_and_run(task_run *t, const char *spec_path, br_error *err) {
    uint64_t began = br_now_micros();
    br_task *task = &t->session.task;
    int rc = read_launch(t, spec_path, err);
    if (rc < 0) return rc;
    br_str name = br_message_get(br_buf_view(&t->launch), "name");
    if (br_str_has(name, ":failsafe:") && !t->run->globs.len) {
        console_say("%s may need what its build starts, so its tests run only when they are named", name.ptr);
        return 0;
    }
    rc = session_load(&t->session, t->run->settings, br_buf_view(&t->launch), NULL, err);
    if (t->run->settings->watch) watch_add_classes(&t->run->watch, task);
    if (rc < 0) return rc;
    queue_update_candidates(task, br_buf_view(&t->launch));
    set_up_pool(t);
    queue_named(&t->jobs, t->run->matched, task, &t->pool, t->run->globs);
    if (t->run->globs.len && !t->jobs.len && task->world.program.classes.len) return 0;
    if ((rc = check_fitness(t, err)) < 0 || (rc = plan(t, err)) < 0) return rc;
    uint64_t own_micros = br_now_micros() - began;
    rc = run_tests(t, err);
    conclude(t, own_micros);
    return rc;
}

void direct_run_task(direct_run *run, const char *spec_path) {
    task_run t = {.run = run};
    br_error err;
    if (load_and_run(&t, spec_path, &err) < 0) {
        console_say("%s%s%s", t.session.task.name ? t.session.task.name : "", t.session.task.name ? ": " : "",
                    err.message);
        run->has_trouble = true;
    }
    run->interruption = t.pool.interruption;
    session_dispose(&t.session);
    jobs_dispose(&t.jobs);
    free(t.results.items);
    br_arena_dispose(&t.pool.arena);
    br_buf_dispose(&t.launch);
}
