/* What the indexes and the last run say: whether they can be used, and why more is not skipped. */
#include "cli/br/console.h"
#include "cli/br/doctor/costs.h"
#include "cli/br/doctor/doctor.h"
#include "cli/br/page/digest.h"
#include "cli/br/project.h"
#include "cli/br/team/shelf.h"
#include "index/select/explain.h"

#include <unistd.h>

enum { SHOWN_COSTS = 5, SHOWN_TASKS = 5 };

typedef struct {
    costs costs;
    digest last_run;
    br_map places; /* from a task's name and a test's id, to `times` */
    BR_VEC(uint64_t) times;
} history;

static uint32_t *place_of(history *h, br_str task, br_str id) {
    br_buf key = {0};
    br_buf_printf(&key, "%.*s\n%.*s", BR_FMT(task), BR_FMT(id));
    uint32_t *place = br_map_slot(&h->places, br_buf_view(&key));
    br_buf_dispose(&key);
    if (*place == BR_NONE) {
        *place = h->times.len;
        BR_PUSH(h->times, 0);
    }
    return place;
}

/* Gives its number of tests, or -1. */
static long add_index(doctor *d, history *h, const char *path) {
    br_buf stored = {0};
    idx_graph graph = {0};
    br_error err;
    long tests = 0;
    if (shelf_load(&graph, &stored, path, &err) < 0) {
        doctor_note(d, CHECK_WARN, "index", "%s: %s; its task will run in full once", path, err.message);
        tests = -1;
    }
    costs_add_index(&h->costs, &graph, &d->settings->rules);
    BR_EACH(node, graph.nodes) {
        if (node->kind != IDX_RECORD) continue;
        uint32_t place = *place_of(h, graph.task, node->id);
        h->times.items[place] += node->micros;
        tests += node->executions;
    }
    idx_graph_dispose(&graph);
    br_buf_dispose(&stored);
    return tests;
}

static void check_indexes(doctor *d, history *h) {
    const char *root = d->settings->root, *folder = project_folder(d->arena, root, PROJECT_INDEXES);
    const char *written = access(folder, F_OK) == 0 ? folder : root;
    if (access(written, W_OK) != 0)
        doctor_note(d, CHECK_FAIL, "index", "%s cannot be written, so nothing is recorded", written);
    br_strs paths = shelf_indexes(d->arena, folder);
    unsigned long tasks = 0, tests = 0;
    BR_EACH(path, paths) {
        long count = add_index(d, h, path->ptr);
        tasks += count >= 0;
        tests += count > 0 ? (unsigned long)count : 0;
    }
    if (!paths.len)
        doctor_note(d, CHECK_WARN, "index", "there is none yet; `br mvn test` or `br gradle test` records one");
    if (tasks)
        doctor_note(d, CHECK_OK, "index", "%lu %s in %lu %s", tests, tests == 1 ? "test" : "tests", tasks,
                    tasks == 1 ? "task" : "tasks");
    free(paths.items);
}

static void check_last_run(doctor *d, history *h) {
    size_t i, shown = 0;
    const json_t *task;
    br_buf headline = {0};
    digest_put_headline(&headline, &h->last_run);
    doctor_note(d, CHECK_OK, "last run", "%s", br_buf_cstr(&headline));
    br_buf_dispose(&headline);
    json_array_foreach(h->last_run.tasks, i, task)
        if (strcmp(report_text(task, "mode"), "FALLBACK") == 0 && shown++ < SHOWN_TASKS)
            doctor_note(d, CHECK_WARN, "last run", "%s ran in full: %s", report_text(task, "name"),
                        report_text(task, "reason"));
    for (i = 0; i < h->last_run.notes.len && i < SHOWN_TASKS; i++)
        doctor_note(d, CHECK_WARN, "last run", "%s", h->last_run.notes.items[i].name.ptr);
    BR_EACH(change, h->last_run.changes)
        BR_EACH(test, change->tests) {
            if (br_str_starts(change->name, IDX_SAYS_OPAQUE)) break; /* opaque tests have a section of their own */
            idx_node record = {.id = digest_text(test->row, "id")};
            uint32_t place = *place_of(h, digest_text(test->task, "name"), record.id);
            record.micros = h->times.items[place];
            costs_add(
                &h->costs, COST_CHANGE, change->name,
                BR_S("if the build itself rewrites a file or value each time, make it stable or add it to `ignore`"),
                &record, (double)record.micros);
        }
}

/* Advice is given once for a row of costs that share it. */
static void put_cost(br_buf *out, const cost *item, bool with_advice, double total) {
    br_buf time = {0};
    console_put_duration(&time, item->micros / 1000);
    br_buf_printf(out, "  %10s %3.0f%%  ", br_buf_cstr(&time), total > 0 ? 100 * item->micros / total : 0);
    br_buf_dispose(&time);
    console_put_text(out, item->what);
    if (item->methods) br_buf_printf(out, ", with %u %s", item->methods, item->methods == 1 ? "method" : "methods");
    br_buf_puts(out, "; slowest test ");
    console_put_text(out, item->slowest);
    br_buf_u1(out, '\n');
    if (with_advice) br_buf_printf(out, "%19s-> %s\n", "", item->advice.ptr);
}

static void put_costs(br_buf *out, costs *c) {
    static const char *const HEADINGS[COST_SECTIONS] = {
        [COST_CHANGE] = "Changes that selected the most in the last run",
        [COST_EVERY_RUN] = "Tests that run every time",
        [COST_OPAQUE] = "Opaque tests, which any change selects, by what they use",
        [COST_INPUT] = "Inputs with the most behind them",
        [COST_SCOPE] = "Scopes, where a change to any method selects every user",
    };
    costs_sort(c);
    br_buf_puts(out, "\nWhat keeps tests from being skipped, by their share of the recorded ");
    console_put_duration(out, c->micros / 1000);
    br_buf_puts(out, c->all.len ? ":\n" : ": only the code that they run.\n");
    for (uint32_t i = 0, shown = 0; i < c->all.len; i++) {
        const cost *item = &c->all.items[i];
        if (i == 0 || item[-1].section != item->section) {
            br_buf_printf(out, "\n%s\n", HEADINGS[item->section]);
            shown = 0;
        }
        if (shown++ >= SHOWN_COSTS) continue;
        bool ends_row = shown == SHOWN_COSTS || i + 1 == c->all.len || item[1].section != item->section ||
                        !br_str_eq(item[1].advice, item->advice);
        put_cost(out, item, ends_row, c->micros);
    }
}

void doctor_explain_costs(doctor *d) {
    history h = {0};
    check_indexes(d, &h);
    json_t *report = json_load_file(summary_path(d->arena, d->settings->root), 0, NULL);
    digest_init(&h.last_run, json_object_get(report, "tasks"));
    if (report) check_last_run(d, &h);
    if (h.times.len) put_costs(&d->out, &h.costs);
    digest_dispose(&h.last_run);
    json_decref(report);
    costs_dispose(&h.costs);
    br_map_dispose(&h.places);
    free(h.times.items);
}
