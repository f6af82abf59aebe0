#include "cli/br/team/shard.h"

#include "cli/br/team/lineage.h"
#include "cli/br/team/test_keys.h"
#include "common/hash.h"
#include "common/message.h"

/* An outermost class with those nested in it. Units that must run together form a tree, whose root has their weight. */
typedef struct {
    br_str name;
    uint32_t parent, tests;
    uint64_t selected, whole; /* weights: of the tests that changed code selects, and of all */
    uint32_t shard;
} unit;

typedef struct {
    br_task *task;
    BR_VEC(unit) units;
    br_map by_name;
} splitter;

static br_str outermost(br_str class_name) {
    return br_str_before(class_name, '$');
}

static void add_class(splitter *s, br_str name) {
    const idx_program *program = &s->task->world.program;
    uint32_t *slot = br_map_slot(&s->by_name, outermost(name)), cls = idx_class_find(program, name);
    if (*slot == BR_NONE) {
        *slot = s->units.len;
        BR_PUSH(s->units, (unit){.name = br_map_key(slot), .parent = *slot});
    }
    if (cls == BR_NONE) return;
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor))
            s->units.items[*slot].tests += idx_method_is_test(program, method);
}

static void list_units(splitter *s) {
    const br_task *task = s->task;
    const idx_program *program = &task->world.program;
    if (task->knows_candidates)
        BR_EACH(candidate, task->question.candidates) add_class(s, *candidate);
    for (uint32_t id = 0; !task->knows_candidates && id < program->classes.len; id++) {
        const cf_class *file = &program->classes.items[id].file;
        if (!(file->access & CF_ACC_ABSTRACT) && idx_class_is_test_code(program, id)) add_class(s, file->name);
    }
}

static uint32_t look_up_test(const br_map *by_class, br_str key, uint64_t *hash) {
    br_buf name = {0};
    test_key_put_class(&name, key);
    uint32_t found = br_map_get(by_class, outermost(br_buf_view(&name)));
    if (hash) *hash = br_hash(0, outermost(br_buf_view(&name)));
    br_buf_dispose(&name);
    return found;
}

static uint32_t root_of(const splitter *s, uint32_t id) {
    unit *units = s->units.items;
    while (units[id].parent != id) id = units[id].parent = units[units[id].parent].parent;
    return id;
}

static void join(const splitter *s, uint32_t a, uint32_t b) {
    if (a != BR_NONE && b != BR_NONE) s->units.items[root_of(s, a)].parent = root_of(s, b);
}

/* `owners` has each record's unit, and gains for each piece of state a unit that relies on it. */
static void join_companions(const splitter *s, const idx_graph *graph, const bool *runs, uint32_t *owners) {
    for (uint32_t id = 0; id < graph->nodes.len; id++)
        for (uint32_t i = 0; runs[id] && i < graph->nodes.items[id].links.len; i++) {
            uint32_t link = graph->nodes.items[id].links.items[i];
            if (owners[link] == BR_NONE && graph->nodes.items[link].kind != IDX_RECORD) owners[link] = owners[id];
            join(s, owners[id], owners[link]);
        }
    for (uint32_t id = 0; id < graph->nodes.len; id++)
        BR_EACH(state, graph->nodes.items[id].provides) join(s, owners[id], owners[*state]);
}

/* Only the code is sure to be the same in every shard, so no other change may move a class. */
static void weigh_by_time(splitter *s, const idx_graph *graph) {
    enum { LONGEST_MICROS = 1U << 30 };
    unit *units = s->units.items;
    idx_selection selection;
    idx_question question = {.candidates = s->task->question.candidates, .is_of_code_alone = true};
    idx_select(&selection, graph, &s->task->world, &question);
    uint32_t *owners = br_alloc(graph->nodes.len, sizeof *owners);
    bool *runs = br_alloc(graph->nodes.len, sizeof *runs);
    uint64_t total = 0, timed = 0;
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        const idx_node *node = &graph->nodes.items[id];
        owners[id] = node->kind == IDX_RECORD ? look_up_test(&s->by_name, node->name, NULL) : BR_NONE;
        if (owners[id] == BR_NONE || !node->id.len) continue;
        uint64_t micros = 1 + (node->micros < LONGEST_MICROS ? node->micros : LONGEST_MICROS);
        runs[id] = s->task->settings->all || selection.verdicts[id].decision != IDX_SKIP;
        units[owners[id]].whole += micros;
        units[owners[id]].selected += runs[id] ? micros : 0;
        total += micros;
        timed++;
    }
    BR_EACH(u, s->units)
        if (!u->whole && timed) u->whole = u->selected = u->tests * (total / timed);
    join_companions(s, graph, runs, owners);
    free(owners);
    free(runs);
    idx_selection_dispose(&selection);
}

static int heaviest_first(const void *left, const void *right) {
    const unit *a = *(unit *const *)left, *b = *(unit *const *)right;
    if (a->selected != b->selected) return a->selected > b->selected ? -1 : 1;
    if (a->whole != b->whole) return a->whole > b->whole ? -1 : 1;
    return br_str_compare(a->name, b->name);
}

/* Each group goes to the shard with the least so far. Tasks start at different shards, so small ones spread too. */
static void deal(splitter *s) {
    uint32_t shards = s->task->settings->shards;
    BR_VEC(unit *) groups = {0};
    BR_EACH(u, s->units)
        if (!u->whole) u->whole = 1 + 4 * (uint64_t)u->tests;
    for (uint32_t id = 0; id < s->units.len; id++) {
        unit *u = &s->units.items[id], *root = &s->units.items[root_of(s, id)];
        if (u == root) BR_PUSH(groups, u);
        if (u != root) root->whole += u->whole, root->selected += u->selected;
    }
    if (groups.len) qsort(groups.items, groups.len, sizeof *groups.items, heaviest_first);
    uint32_t places = groups.len < shards ? groups.len : shards;
    unit *loads = br_alloc(places, sizeof *loads);
    BR_EACH(group, groups) {
        uint32_t least = 0;
        for (uint32_t i = 1; i < places; i++)
            if ((*group)->selected ? loads[i].selected < loads[least].selected : loads[i].whole < loads[least].whole)
                least = i;
        loads[least].selected += (*group)->selected;
        loads[least].whole += (*group)->whole;
        (*group)->shard = (s->task->split.first + least) % shards;
    }
    for (uint32_t id = 0; id < s->units.len; id++)
        *br_map_slot(&s->task->split.owners, s->units.items[id].name) = s->units.items[root_of(s, id)].shard;
    free(loads);
    free(groups.items);
}

static void split_classes(br_task *task) {
    splitter s = {.task = task};
    idx_graph times = {0};
    if (task->settings->shard_index && !lineage_read_pinned(&times, task)) {
        task->split.note = "this shard does not have the index that --shard names, so it runs every shard's tests";
        task->split.kind = SPLIT_NONE;
        return;
    }
    list_units(&s);
    if (times.nodes.len && s.units.items) weigh_by_time(&s, &times);
    deal(&s);
    idx_graph_dispose(&times);
    br_map_dispose(&s.by_name);
    free(s.units.items);
}

static bool is_elsewhere(br_str key, const void *task) {
    return shard_leaves_test(task, key);
}

void shard_split(br_task *task) {
    br_split *split = &task->split;
    if (task->settings->shards < 2 || task->settings->off || split->kind != SPLIT_NONE || split->note) return;
    if (br_message_get(br_buf_view(&task->spec), "full").len) {
        split->note = "a task that must run in full cannot be split, so it runs in every shard";
        return;
    }
    bool is_testng = task_uses_testng(task);
    split->first = (uint32_t)(br_hash(0, br_str_of(task->name)) % task->settings->shards);
    split->kind = task->knows_candidates && !is_testng ? SPLIT_IN_BUILD : SPLIT_IN_JVM;
    if (is_testng && task_mentions(task, "dependsOnGroups")) {
        split->note = "TestNG tests depend on groups, so one shard runs all of the task";
        split->kind = SPLIT_WHOLE;
    } else {
        split_classes(task);
    }
    if (split->kind == SPLIT_NONE) return;
    task->question.is_elsewhere = is_elsewhere;
    task->question.context = task;
    task->question.runs_all = task->settings->all || task->names_tests;
}

/* Where the build leaves classes out, a test that we cannot place belongs to whichever shard finds it. */
static bool is_foreign(const br_task *task, uint32_t owner, uint64_t hash) {
    if (task->split.kind == SPLIT_WHOLE) owner = task->split.first;
    if (owner == BR_NONE && task->split.kind == SPLIT_IN_JVM) owner = (uint32_t)(hash % task->settings->shards);
    return owner != BR_NONE && owner != task->settings->shard - 1;
}

bool shard_leaves_class(const br_task *task, br_str class_name) {
    br_str name = outermost(class_name);
    return task->split.kind != SPLIT_NONE && is_foreign(task, br_map_get(&task->split.owners, name), br_hash(0, name));
}

bool shard_leaves_test(const br_task *task, br_str key) {
    if (task->split.kind == SPLIT_NONE) return false;
    uint64_t hash;
    uint32_t owner = look_up_test(&task->split.owners, key, &hash);
    return is_foreign(task, owner, hash);
}

void shard_find_borrowed(br_map *classes, const br_task *task) {
    br_buf name = {0};
    for (uint32_t id = 0; id < task->selection.count; id++) {
        if (!task->selection.verdicts[id].is_borrowed) continue;
        name.len = 0;
        test_key_put_class(&name, task->graph.nodes.items[id].name);
        br_map_add(classes, outermost(br_buf_view(&name)));
    }
    br_buf_dispose(&name);
}

bool shard_needs_class(const br_task *task, const br_map *borrowed, br_str class_name) {
    return !shard_leaves_class(task, class_name) || br_map_get(borrowed, outermost(class_name)) != BR_NONE;
}
