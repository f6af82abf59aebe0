/* Plays a journal back, crediting each stretch of time to the innermost open span of each running test or scope. */
#include "index/fold/folding.h"

typedef struct {
    uint32_t id, activity, outer;
    uint32_t interruptions; /* how many open spans interrupt it */
    uint64_t opened;
} span;

typedef struct {
    folding *f;
    uint32_t number;
    idx_probe_counts probes;
    br_ids activities; /* by the journal's node */
    BR_VEC(span) open;
    br_ids ended;              /* the tests, in that order */
    BR_VEC(fold_pair) set_ups; /* those that ran project code: how many tests had ended, and the activity */
    br_ids current;            /* the activities that time is credited to now */
    br_ids trailing;           /* the jars that ran outside any span since the last one */
    bool in_context, is_sound, has_ended;
} replay;

static fold_activity *activity_at(const replay *r, uint32_t node) {
    return node < r->activities.len ? &r->f->activities.items[r->activities.items[node]] : NULL;
}

static idx_kind kind_of(const replay *r, uint32_t activity) {
    return fold_node_of(r->f, &r->f->activities.items[activity])->kind;
}

static bool is_scope(idx_kind kind) {
    return kind == IDX_INIT || kind == IDX_SPRING_CONTEXT;
}

static void find_current(replay *r) {
    r->current.len = 0;
    r->in_context = false;
    BR_EACH(s, r->open) {
        if (!s->interruptions) br_ids_add_new(&r->current, s->activity);
        r->in_context |= kind_of(r, s->activity) == IDX_SPRING_CONTEXT;
    }
    if (!r->current.len) BR_PUSH(r->current, FOLD_START_UP);
}

static span *find_span(const replay *r, uint32_t id) {
    BR_EACH(s, r->open)
        if (s->id == id) return s;
    return NULL;
}

static bool define(replay *r, const idx_event *event) {
    static const idx_kind KINDS[] = {[IDX_CONTAINER] = IDX_SET_UP,
                                     [IDX_TEST] = IDX_RECORD,
                                     [IDX_INITIALISER] = IDX_INIT,
                                     [IDX_CONTEXT] = IDX_SPRING_CONTEXT};
    if (event->node != r->activities.len || event->detail >= BR_COUNT(KINDS)) return false;
    idx_kind kind = KINDS[event->detail];
    uint32_t cls = event->flags - r->probes.methods;
    if (kind == IDX_INIT && (cls >= r->probes.classes || idx_class_initialiser(r->f->program, cls) == BR_NONE))
        return false;
    br_str name = kind == IDX_INIT ? r->f->program->classes.items[cls].name : event->name;
    uint32_t known = r->f->activities.len, id = fold_activity_for(r->f, fold_node(r->f, kind, name));
    fold_activity *activity = &r->f->activities.items[id];
    if (id == known && !is_scope(kind)) {
        activity->parent = event->other < r->activities.len ? r->activities.items[event->other] : FOLD_START_UP;
        activity->flags = (event->flags & (IDX_UNKNOWN_ENGINE | IDX_PINNED | IDX_WHOLE_CLASS)) |
                          (r->f->activities.items[activity->parent].flags & IDX_PINNED);
        activity->class_name = event->class_name;
        activity->method = event->method;
        activity->chain = event->chain;
    }
    if (kind == IDX_INIT) BR_PUSH(activity->probes, idx_class_initialiser(r->f->program, cls));
    BR_PUSH(r->activities, id);
    return true;
}

static void open_span(replay *r, const idx_event *event, uint32_t id) {
    fold_activity *activity = &r->f->activities.items[id];
    span *outer = find_span(r, event->detail);
    idx_kind kind = kind_of(r, id);
    BR_EACH(jar, r->trailing) BR_PUSH(r->f->activities.items[FOLD_START_UP].probes, *jar);
    r->trailing.len = 0;
    if (outer) outer->interruptions++;
    if (outer && is_scope(kind))
        BR_PUSH(r->f->activities.items[outer->activity].reads, (fold_read){activity->node, BR_NONE});
    /* With no span to interrupt, it ran on a thread that serves whatever is running. */
    if (!outer && is_scope(kind))
        BR_EACH(running, r->current)
            if (*running != FOLD_START_UP)
                BR_PUSH(r->f->activities.items[*running].reads, (fold_read){activity->node, BR_NONE});
    if (is_scope(kind) && (r->current.len > 1 || (!outer && r->open.len))) activity->had_company = true;
    if (!activity->started) {
        activity->started = true;
        activity->journal = r->number;
        if (is_scope(kind)) activity->owner = outer ? r->f->activities.items[outer->activity].owner : id;
        BR_PUSH(r->f->timeline, id);
    }
    BR_PUSH(r->open, (span){event->other, id, outer ? outer->id : BR_NONE, 0, event->time});
}

static void close_span(replay *r, const idx_event *event) {
    span *closed = find_span(r, event->other);
    if (!closed) return;
    span *outer = find_span(r, closed->outer);
    if (outer && outer->interruptions) outer->interruptions--;
    if ((!outer || outer->activity != closed->activity) && event->time > closed->opened)
        r->f->activities.items[closed->activity].micros += event->time - closed->opened;
    if (kind_of(r, closed->activity) == IDX_RECORD) BR_PUSH(r->ended, closed->activity);
    *closed = r->open.items[--r->open.len];
}

/* Discovery loads every test class, and that is no use of them. */
static void credit_start_up(replay *r, uint32_t probe, bool is_only_loaded) {
    folding *f = r->f;
    bool is_jar = probe >= idx_first_root_probe(r->probes);
    if (is_jar && is_only_loaded)
        BR_PUSH(f->loaded_at_start_up, probe);
    else if (is_jar && r->ended.len)
        BR_PUSH(r->trailing, probe);
    else if (probe < r->probes.methods ? !idx_method_is_finalizer(&f->program->methods.items[probe]) : is_jar)
        BR_PUSH(f->activities.items[FOLD_START_UP].probes, probe);
}

static void note_set_up(replay *r, uint32_t activity, br_str gaps) {
    idx_kind kind = kind_of(r, activity);
    /* Between classes, only stray threads run project code. */
    bool is_of_class = kind == IDX_SET_UP && r->f->activities.items[activity].class_name.len;
    br_cursor in = br_cursor_on(gaps);
    /* Methods have the lowest probes. */
    br_varint_below(&in, r->probes.methods);
    if (in.failed || !(is_of_class || kind == IDX_SPRING_CONTEXT)) return;
    fold_pair last = r->set_ups.len ? r->set_ups.items[r->set_ups.len - 1] : (fold_pair){BR_NONE, BR_NONE};
    if (last.from != r->ended.len || last.to != activity) BR_PUSH(r->set_ups, (fold_pair){r->ended.len, activity});
}

static bool credit_hits(replay *r, br_str gaps, bool are_loads) {
    uint32_t total = idx_probe_total(r->probes);
    BR_EACH(id, r->current) {
        fold_activity *activity = &r->f->activities.items[*id];
        br_cursor in = br_cursor_on(gaps);
        BR_RESERVE(activity->probes, gaps.len);
        if (!are_loads && *id != FOLD_START_UP) note_set_up(r, *id, gaps);
        for (uint32_t next = 0; in.left;) {
            uint32_t probe = next + br_varint_below(&in, total - next);
            if (in.failed) return false;
            next = probe + 1;
            if (*id == FOLD_START_UP)
                credit_start_up(r, probe, are_loads);
            else
                BR_PUSH(activity->probes, probe);
        }
        if (activity->probes.len > 2 * activity->probes_sorted + 4096) {
            br_ids_normalize(&activity->probes);
            activity->probes_sorted = activity->probes.len;
        }
    }
    return true;
}

static bool is_method(const replay *r, uint32_t probe) {
    return probe < r->probes.methods;
}

static bool is_root(const replay *r, uint32_t probe) {
    return probe >= idx_first_root_probe(r->probes) && probe < idx_probe_total(r->probes);
}

static void linger(replay *r, uint32_t activity, uint32_t method) {
    if (!is_method(r, method)) return;
    BR_PUSH(r->f->activities.items[activity].probes, method);
    BR_PUSH(r->f->lingering, (fold_pair){activity, method});
}

/* Threads are looked at when a test ends, so what they did may have been for the set-up or tear-down before it. */
static void credit_lingering(replay *r, const idx_event *event) {
    uint32_t first = event->other < r->ended.len ? r->ended.len - event->other : 0;
    for (uint32_t place = first; place < r->ended.len; place++) linger(r, r->ended.items[place], event->node);
    for (uint32_t i = r->set_ups.len; i-- && r->set_ups.items[i].from >= first;)
        linger(r, r->set_ups.items[i].to, event->node);
    BR_EACH(id, r->current)
        if (kind_of(r, *id) == IDX_RECORD) linger(r, *id, event->node);
}

static void credit(replay *r, const idx_event *event) {
    folding *f = r->f;
    BR_EACH(id, r->current) {
        fold_activity *activity = &f->activities.items[*id];
        if (event->type == IDX_INPUT) {
            BR_PUSH(f->inputs,
                    (fold_input){*id, r->number, (idx_input)event->detail, event->flags,
                                 is_method(r, event->node) ? event->node : BR_NONE,
                                 is_root(r, event->other) ? event->other : BR_NONE, event->name, r->in_context});
        } else if (event->type == IDX_RECEIVES && event->node < r->activities.len) {
            br_ids_add_new(&activity->scopes, r->activities.items[event->node]);
        }
    }
}

static void note_result(replay *r, const idx_event *event, fold_activity *activity) {
    if (event->type == IDX_DROPPED) activity->dropped = true;
    if (event->type == IDX_EXECUTION) activity->executions++;
    if (event->type != IDX_OUTCOME || event->detail > IDX_FAILED) return;
    if (event->detail > activity->outcome) activity->outcome = (idx_outcome)event->detail;
    r->f->any_failure |= event->detail == IDX_FAILED;
}

static void check_jdk(replay *r, br_str java_home) {
    br_buf *text = &r->f->text;
    text->len = 0;
    br_buf_str(text, java_home);
    char *real = realpath(br_buf_cstr(text), NULL);
    br_str planned = r->f->world->java_home, used = br_str_of(real);
    if (br_str_ends(used, "/jre")) used = br_str_before_last(used, '/');
    r->is_sound = br_str_eq(used, planned);
    if (!r->is_sound) fold_warn(r->f, "the tests ran on another JDK than the build announced, so they earn no claims");
    free(real);
}

static void note_jar_edge(const replay *r, uint32_t jar, uint32_t other) {
    folding *f = r->f;
    if (is_root(r, other)) {
        BR_PUSH(f->jar_edges, (fold_pair){jar, other});
        return;
    }
    uint32_t library = fold_probe_node(f, jar), cls = other - r->probes.methods;
    if (other == BR_NONE) idx_graph_link(f->graph, library, fold_node(f, IDX_STATE, BR_S(IDX_NETWORK_DEFAULTS)));
    if (cls < r->probes.classes)
        BR_EACH(ancestor, f->program->classes.items[cls].lineage)
            idx_graph_link(f->graph, library, fold_class_node(f, IDX_SHAPE + CF_FIELDS, *ancestor));
}

static bool play(replay *r, const idx_event *event) {
    folding *f = r->f;
    fold_activity *activity = activity_at(r, event->node);
    switch (event->type) {
    case IDX_START: check_jdk(r, event->name); return true;
    case IDX_DEFINE: return define(r, event);
    case IDX_HITS: return credit_hits(r, event->name, event->detail);
    case IDX_OPEN:
    case IDX_CLOSE:
        if (event->type == IDX_CLOSE) close_span(r, event);
        if (event->type == IDX_OPEN && activity) open_span(r, event, r->activities.items[event->node]);
        find_current(r);
        return true;
    case IDX_OUTCOME:
    case IDX_EXECUTION:
    case IDX_DROPPED:
        if (activity) note_result(r, event, activity);
        return activity != NULL;
    case IDX_INPUT:
    case IDX_RECEIVES: credit(r, event); return true;
    case IDX_LINGERS: credit_lingering(r, event); return true;
    case IDX_EDGE:
        if (is_method(r, event->node) && is_method(r, event->other))
            BR_PUSH(f->woven_calls, (fold_pair){event->node, event->other});
        return true;
    case IDX_JAR_EDGE:
        if (is_root(r, event->node)) note_jar_edge(r, event->node, event->other);
        return true;
    case IDX_UNTRACKED:
        if (is_method(r, event->node) || event->node >= idx_probe_total(r->probes)) return false;
        if (!f->untracked.len)
            fold_warn(f, "a class cannot be tracked, so it counts for every test: %.*s", BR_FMT(event->name));
        BR_PUSH(f->untracked, event->node);
        return true;
    case IDX_TROUBLE:
        fold_warn(f, "the tests earn no claims: %.*s", BR_FMT(event->name));
        r->is_sound = false;
        return true;
    case IDX_FAILURE: return true;
    case IDX_HARNESS: f->uses_modules |= br_str_starts(event->name, "--"); return true;
    case IDX_END: r->has_ended = true; return true;
    }
    return false;
}

void fold_replay(folding *f, br_str journal, uint32_t number) {
    replay r = {.f = f, .number = number, .probes = idx_program_probes(f->program)};
    find_current(&r);
    br_cursor in = br_cursor_on(journal);
    for (idx_event event; !r.has_ended && idx_journal_read(&event, &in) && play(&r, &event);) {
    }
    BR_EACH(s, r.open)
        if (!is_scope(kind_of(&r, s->activity))) r.has_ended = false;
    if (!r.has_ended) fold_warn(f, "a test JVM ended early, so its tests earn no claims");
    if (!r.has_ended || !r.is_sound) {
        f->all_clean = false;
        BR_EACH(id, r.activities) f->activities.items[*id].unclean = true;
    }
    /* What runs after the last test, as a server's threads do, can fail no test. It may fail the JVM, so that starts.
     */
    BR_EACH(jar, r.trailing) fold_link_to_rosters(f, *jar);
    free(r.trailing.items);
    free(r.activities.items);
    free(r.open.items);
    free(r.current.items);
    free(r.ended.items);
    free(r.set_ups.items);
}
