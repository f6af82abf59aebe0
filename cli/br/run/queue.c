#include "cli/br/run/queue.h"

#include "cli/br/run/launch.h"
#include "common/message.h"

/* A job is long if it is more than this part of one fork's share. Long jobs start first, so that the forks end
 * together. */
enum { LONG_PART = 8 };

static bool is_integration_test(br_str class_name) {
    br_str simple = br_str_after_last(class_name, '/');
    return br_str_starts(simple, "IT") || br_str_ends(simple, "IT") || br_str_ends(simple, "ITCase");
}

void queue_update_candidates(br_task *task, br_str launch) {
    const idx_program *program = &task->world.program;
    br_strs *candidates = &task->question.candidates;
    br_ids roots = {0};
    uint32_t kept = 0;
    BR_EACH(candidate, *candidates) {
        uint32_t cls = idx_class_find(program, *candidate);
        if (cls != BR_NONE) br_ids_add_new(&roots, program->classes.items[cls].resource->root);
        if (cls != BR_NONE || idx_library_of(program, *candidate) != BR_NONE) candidates->items[kept++] = *candidate;
    }
    candidates->len = kept;
    br_map passed_over = {0};
    br_str name;
    for (br_str rest = launch; br_message_next(&name, &rest, "passed-over");) br_map_add(&passed_over, name);
    for (br_str rest = br_buf_view(&task->classes); br_message_next(&name, &rest, "passed-over");) {
        uint32_t root = program->classes.items[idx_class_find(program, name)].resource->root;
        br_ids_normalize(&roots);
        if (br_map_get(&passed_over, name) == BR_NONE && br_ids_contain(&roots, root)) BR_PUSH(*candidates, name);
    }
    /* Surefire and Failsafe share a folder, and by default tell their classes apart by name. */
    bool sorts_by_name = br_str_is(br_message_get(launch, "tool"), "maven");
    for (uint32_t i = task->knows_candidates ? kept : (kept = 0); i < candidates->len; i++)
        if (!sorts_by_name || is_integration_test(candidates->items[i]) == (strstr(task->name, ":failsafe:") != NULL))
            candidates->items[kept++] = candidates->items[i];
    candidates->len = kept;
    br_map_dispose(&passed_over);
    free(roots.items);
}

/* One order for all is how the build runs them, and lets a framework keep what it shares among classes. */
static br_buf *add_class(run_jobs *jobs, const run_pool *pool, const char *framework, br_str class_name,
                         uint64_t micros, bool follows_last) {
    bool shares_set_up = br_message_get(pool->recipe.launch, "neighbour").len;
    bool is_one_run = pool->isolation == SHARE_JVMS && (pool->forks == 1 || shares_set_up);
    run_job *job = jobs->len && (follows_last || is_one_run) ? &jobs->items[jobs->len - 1] : jobs_add(jobs);
    job->micros += micros;
    br_buf *order = job_order(job, framework, pool->isolation == SHARE_JVMS);
    launch_add_class(order, "select", class_name);
    return order;
}

/* Appends an `only` field for the class if the glob names it, or else for each of its tests that it names. */
static void match_class(br_buf *fields, const idx_program *program, uint32_t cls, const char *glob) {
    const idx_class *owner = &program->classes.items[cls];
    br_buf id = {0};
    idx_put_test_id(&id, owner->file.name, BR_S(""));
    bool is_whole = idx_test_matches(glob, br_buf_view(&id));
    if (is_whole) br_message_add(fields, "only", br_buf_view(&id));
    BR_EACH(ancestor, owner->lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor)) {
            if (is_whole || !(idx_method_is_test(program, method) || br_str_starts(method->member->name, "test")))
                continue;
            id.len = 0;
            idx_put_test_id(&id, owner->file.name, method->member->name);
            if (idx_test_matches(glob, br_buf_view(&id))) br_message_add(fields, "only", br_buf_view(&id));
        }
    br_ids members = is_whole ? (br_ids){0} : idx_class_members(program, cls);
    BR_EACH(member, members) match_class(fields, program, *member, glob);
    free(members.items);
    br_buf_dispose(&id);
}

/* Unlike its engine, TestNG itself runs the set-up that a named test needs from other classes. */
static const char *framework_for_named(const idx_program *program, br_str class_name, br_str launch) {
    BR_EACH(ancestor, program->classes.items[idx_class_find(program, class_name)].lineage)
        if (br_str_has(program->classes.items[*ancestor].file.bytes, TESTNG_ANNOTATIONS) &&
            br_message_get(launch, "neighbour").len)
            return FRAMEWORK_TESTNG;
    return br_message_get(launch, "framework").ptr;
}

void queue_named(run_jobs *jobs, bool *matched, br_task *task, const run_pool *pool, br_strs globs) {
    br_strs *candidates = &task->question.candidates;
    launch_sort_classes(candidates, pool->recipe.launch);
    br_buf *fields = br_alloc(candidates->len, sizeof *fields);
    br_ids named = {0};
    for (uint32_t g = 0; g < globs.len; g++)
        for (uint32_t i = 0; i < candidates->len; i++) {
            uint32_t cls = idx_class_find(&task->world.program, candidates->items[i]);
            size_t before = fields[i].len;
            if (cls != BR_NONE) match_class(&fields[i], &task->world.program, cls, globs.items[g].ptr);
            matched[g] |= fields[i].len > before;
            if (fields[i].len && !before) BR_PUSH(named, i);
        }
    BR_EACH(i, named) {
        br_str name = candidates->items[*i];
        const char *framework = framework_for_named(&task->world.program, name, pool->recipe.launch);
        br_buf_str(add_class(jobs, pool, framework, name, JOB_LONG_MICROS, false), br_buf_view(&fields[*i]));
        br_buf_dispose(&fields[*i]);
    }
    free(fields);
    free(named.items);
}

typedef struct {
    uint32_t place, leader; /* in the build's order: its own, and that of the first class of its job */
    /* For a leader, these cover its whole job. */
    uint32_t distance; /* from the nearest change; 0 after a failure */
    uint64_t micros;
    bool is_long;
} entry;

static uint32_t leader_of(entry *entries, uint32_t place) {
    while (entries[place].leader != place) place = entries[place].leader = entries[entries[place].leader].leader;
    return place;
}

static void join(entry *entries, uint32_t a, uint32_t b) {
    if (a == BR_NONE || b == BR_NONE) return;
    a = leader_of(entries, a);
    b = leader_of(entries, b);
    entries[a > b ? a : b].leader = a > b ? b : a;
}

static uint32_t distance_of(const idx_selection *selection, uint32_t record) {
    enum { FAR = 1000 };
    idx_decision decision = selection->verdicts[record].decision;
    if (decision != IDX_RUN_CHANGED) return decision == IDX_RUN_FAILED ? 0 : decision == IDX_RUN_UNCLAIMED ? 1 : FAR;
    uint32_t distance = 1;
    for (uint32_t id = record; selection->verdicts[id].change == IDX_AFFECTED; id = selection->verdicts[id].cause)
        distance++;
    return distance;
}

/* Gives each record, and each piece of state that a record sets up, the place of a class that it belongs with. */
static uint32_t *weigh_classes(entry *entries, const br_task *task, br_strs classes) {
    const idx_graph *graph = &task->graph;
    uint32_t *places = br_alloc(graph->nodes.len, sizeof *places);
    memset(places, 0xFF, graph->nodes.len * sizeof *places);
    for (uint32_t place = 0; place < classes.len; place++) {
        uint32_t roster = idx_graph_find(graph, IDX_ROSTER, classes.items[place]);
        entries[place] = (entry){place, place, roster < task->selection.count ? BR_NONE : 1, 0, false};
        if (roster >= task->selection.count) continue;
        BR_EACH(test, graph->nodes.items[roster].links) {
            if (task->mode == MODE_SELECT && task->selection.verdicts[*test].decision == IDX_SKIP) continue;
            uint32_t distance = distance_of(&task->selection, *test);
            if (distance < entries[place].distance) entries[place].distance = distance;
            entries[place].micros += graph->nodes.items[*test].micros;
            places[*test] = place;
        }
    }
    return places;
}

/* A test stays with, and behind, those whose state it relies on. */
static void join_companions(entry *entries, const idx_graph *graph, uint32_t *places) {
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        if (graph->nodes.items[id].kind != IDX_RECORD || places[id] == BR_NONE) continue;
        BR_EACH(link, graph->nodes.items[id].links) {
            if (graph->nodes.items[*link].kind != IDX_RECORD && places[*link] == BR_NONE) places[*link] = places[id];
            join(entries, places[id], places[*link]);
        }
    }
    for (uint32_t id = 0; id < graph->nodes.len; id++)
        BR_EACH(state, graph->nodes.items[id].provides) join(entries, places[id], places[*state]);
}

/* In any other order a new polluter could pass unseen, and its victim earn a claim that the build would not give. */
static bool needs_build_order(const br_task *task) {
    BR_EACH(change, task->selection.changes)
        if (task->selection.verdicts[*change].change == IDX_NEW_WRITER) return true;
    return false;
}

static int sooner_first(const void *a, const void *b, void *context) {
    const entry *entries = context, *p = a, *q = b, *x = &entries[p->leader], *y = &entries[q->leader];
    const uint64_t keys[][2] = {{x->distance != 0, y->distance != 0},
                                {y->is_long ? y->micros : 0, x->is_long ? x->micros : 0},
                                {x->distance, y->distance},
                                {x->place, y->place},
                                {p->place, q->place}};
    for (size_t i = 0; i < BR_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void sum_up_jobs(entry *entries, uint32_t count, uint32_t forks) {
    uint64_t total = 0;
    for (uint32_t place = 0; place < count; place++) {
        entry *e = &entries[place], *leader = &entries[e->leader = leader_of(entries, place)];
        total += e->micros;
        if (leader == e) continue;
        leader->micros += e->micros;
        if (e->distance < leader->distance) leader->distance = e->distance;
    }
    for (uint32_t place = 0; place < count; place++)
        entries[place].is_long = forks > 1 && entries[place].micros > total / forks / LONG_PART;
}

void queue_offered(run_jobs *jobs, const br_session *session, const run_pool *pool) {
    const br_task *task = &session->task;
    br_strs classes = {0};
    BR_EACH(candidate, session->offered) BR_PUSH(classes, *candidate);
    launch_sort_classes(&classes, pool->recipe.launch);
    entry *entries = br_alloc(classes.len, sizeof *entries), *sorted = br_alloc(classes.len, sizeof *sorted);
    uint32_t *places = weigh_classes(entries, task, classes);
    join_companions(entries, &task->graph, places);
    bool is_one_job = pool->isolation == SHARE_JVMS && needs_build_order(task);
    for (uint32_t place = 1; is_one_job && place < classes.len; place++) join(entries, 0, place);
    sum_up_jobs(entries, classes.len, pool->forks);
    memcpy(sorted, entries, classes.len * sizeof *sorted);
    qsort_r(sorted, classes.len, sizeof *sorted, sooner_first, entries);
    const char *framework = br_message_get(pool->recipe.launch, "framework").ptr;
    for (uint32_t i = 0; i < classes.len; i++)
        add_class(jobs, pool, framework, classes.items[sorted[i].place],
                  sorted[i].place == sorted[i].leader ? sorted[i].micros : 0, sorted[i].place != sorted[i].leader);
    free(places);
    free(entries);
    free(sorted);
    free(classes.items);
}
