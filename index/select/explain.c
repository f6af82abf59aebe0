#include "index/select/explain.h"

#include "index/journal.h"

typedef enum { VERBATIM, CODE, UNNAMED } name_style;

typedef struct {
    const char *verb; /* what its user does with it */
    const char *before;
    name_style style;
    const char *after;
} wording;

static const wording WORDING[IDX_KIND_COUNT] = {
    [IDX_METHOD] = {"ran", "", CODE, ""},
    [IDX_BODY] = {"depends on", "", CODE, ""},
    [IDX_LINK] = {"refers to", "the declaration of ", CODE, ""},
    [IDX_CLASS] = {"uses", "class ", CODE, ""},
    [IDX_OVERRIDES] = {"depends on", "the set of overrides in ", CODE, ""},
    [IDX_INIT] = {"needs", "the static initialiser of ", CODE, ""},
    [IDX_OWN_CLASS] = {"depends on", "the shape of test class ", CODE, ""},
    [IDX_TEST_METHOD] = {"depends on", "the declaration of test ", CODE, ""},
    [IDX_SHAPE + CF_FIELDS] = {"reflects on", "the list of fields of ", CODE, ""},
    [IDX_SHAPE + CF_METHODS] = {"reflects on", "the list of methods of ", CODE, ""},
    [IDX_SHAPE + CF_CONSTRUCTORS] = {"reflects on", "the list of constructors of ", CODE, ""},
    [IDX_SHAPE + CF_CLASS_DETAILS] = {"reflects on", "the set of annotations and member classes of ", CODE, ""},
    [IDX_LINES] = {"can read", "the line numbering of ", CODE, ""},
    [IDX_SUITE_SET_UP] = {"depends on", "the list of TestNG's suite and group set-up", UNNAMED, ""},
    [IDX_JAR] = {"uses", "the library ", VERBATIM, ""},
    [IDX_RESOURCE] = {"read", "the resource ", VERBATIM, ""},
    [IDX_BUNDLE] = {"read", "the resource bundle ", VERBATIM, ""},
    [IDX_SCAN] = {"scanned", "the package '", CODE, "'"},
    [IDX_CLASS_PATH] = {"depends on", "the whole class path", UNNAMED, ""},
    [IDX_FILE] = {"read", "the path ", VERBATIM, ""},
    [IDX_FILE_SIZE] = {"looked at", "the path ", VERBATIM, ""},
    [IDX_FILE_KIND] = {"looked for", "the path ", VERBATIM, ""},
    [IDX_PROPERTY] = {"read", "the property ", VERBATIM, ""},
    [IDX_VARIABLE] = {"read", "the variable ", VERBATIM, ""},
    [IDX_OPAQUE] = {"depends on", IDX_SAYS_OPAQUE " the ", VERBATIM, " may see it"},
    [IDX_DECLARED] = {"depends on", "the declared input ", VERBATIM, ""},
    [IDX_TASK] = {"depends on", "the ", VERBATIM, ""},
    [IDX_FILTER] = {"depends on", "the build's test filter", UNNAMED, ""},
    [IDX_START_UP] = {"needs", "the start-up of the test JVM", UNNAMED, ""},
    [IDX_SET_UP] = {"needs", "the set-up and tear-down around it", UNNAMED, ""},
    [IDX_DISCOVERY] = {"needs", "the discovery of ", CODE, ""},
    [IDX_SPRING_CONTEXT] = {"receives", "the Spring context started for ", CODE, ""},
    [IDX_LIBRARY] = {"uses", "the library ", VERBATIM, ""},
    [IDX_STATE] = {"uses", "the shared state ", CODE, ""},
    [IDX_SETTERS] = {"reads", "the shared field ", CODE, ""},
    [IDX_OBJECTS] = {"uses", "an earlier instance of ", CODE, ""},
    [IDX_THREAD] = {"relies on", "a thread inside ", CODE, ""},
    [IDX_NEAR] = {"has", "the invocation edge ", CODE, ""},
    [IDX_CHAIN] = {"belongs to", "the ordered tests of ", CODE, ""},
    [IDX_RECORD] = {"needs", "the test ", VERBATIM, ""},
    [IDX_VALUE] = {"uses", "the initial value of ", CODE, ""},
    [IDX_ROSTER] = {"needs", "the list of tests of ", CODE, ""},
};

/* Source form: dots, no descriptor, and of a stable name only the method that it was named after. */
static void put_code_name(br_buf *out, br_str name) {
    bool in_stable_part = false, muted = false;
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (c == '(' || (c == ':' && !in_stable_part)) break;
        if (c == '<') in_stable_part = true;
        if (c == '>' && muted) in_stable_part = false;
        muted = in_stable_part && (muted || c == ':');
        if (c == '>' && i + 1 < name.len && name.ptr[i + 1] != ':') in_stable_part = false;
        if (!muted) br_buf_u1(out, c == '/' ? '.' : (uint8_t)c);
    }
}

void idx_describe(br_buf *out, const idx_node *node) {
    const wording *words = &WORDING[node->kind];
    if (node->kind != IDX_JAR || !br_str_is(node->name, IDX_FRAMEWORKS)) br_buf_puts(out, words->before);
    if (words->style == VERBATIM || (node->kind == IDX_STATE && br_str_starts(node->name, "file ")))
        br_buf_str(out, node->kind == IDX_RECORD ? node->id : node->name);
    else if (words->style == CODE)
        put_code_name(out, node->name);
    if (node->kind == IDX_NEAR) {
        br_buf_puts(out, " -> ");
        put_code_name(out, br_str_after_last(node->name, '\n'));
    }
    br_buf_puts(out, words->after);
}

static const char *verb_between(idx_kind from, idx_kind to) {
    if (from == IDX_CLASS && to >= IDX_SHAPE && to < IDX_LINES) return "was reflected on for";
    if (to != IDX_METHOD && to != IDX_BODY) return WORDING[to].verb;
    switch (from) {
    case IDX_STATE: return "was filled by";
    case IDX_SETTERS: return "was set by";
    case IDX_OBJECTS: return "was built by";
    case IDX_NEAR: return "reaches";
    default: return WORDING[to].verb;
    }
}

static void put_ending(br_buf *out, const idx_verdict *verdict, idx_program *program) {
    static const char *const ENDINGS[] = {
        [IDX_CHANGED] = "changed",
        [IDX_GONE] = "is gone",
        [IDX_APPEARED] = "appeared",
        [IDX_UNCOMPILED] = "is edited but not compiled",
        [IDX_NEW_WRITER] = "may be written by the new or changed ",
    };
    br_buf_puts(out, ENDINGS[verdict->change]);
    if (verdict->change == IDX_NEW_WRITER)
        put_code_name(out, idx_member_name(program, &program->methods.items[verdict->writer]));
}

void idx_explain_change(br_buf *out, const idx_graph *graph, const idx_selection *selection, idx_program *program,
                        uint32_t change) {
    idx_describe(out, &graph->nodes.items[change]);
    br_buf_u1(out, ' ');
    put_ending(out, &selection->verdicts[change], program);
}

uint32_t idx_origin_of(const idx_selection *selection, uint32_t node) {
    while (selection->verdicts[node].change == IDX_AFFECTED) node = selection->verdicts[node].cause;
    return node;
}

static uint32_t put_path(br_buf *out, const idx_graph *graph, const idx_selection *selection, idx_program *program,
                         uint32_t id) {
    idx_kind from = IDX_RECORD;
    while (selection->verdicts[id].change == IDX_AFFECTED) {
        id = selection->verdicts[id].cause;
        const idx_node *node = &graph->nodes.items[id];
        bool is_last = selection->verdicts[id].change != IDX_AFFECTED;
        bool is_own_jar =
            node->kind == IDX_LIBRARY && !is_last && graph->nodes.items[selection->verdicts[id].cause].kind == IDX_JAR;
        if (!is_last && (node->kind == IDX_LINK || is_own_jar || (node->kind == IDX_SET_UP && from == IDX_SET_UP)))
            continue;
        br_buf_printf(out, "%s ", verb_between(from, node->kind));
        idx_describe(out, node);
        br_buf_puts(out, ", which ");
        from = node->kind;
    }
    put_ending(out, &selection->verdicts[id], program);
    return id;
}

static void put_companion(br_buf *out, const idx_graph *graph, const idx_selection *selection, uint32_t record) {
    enum { MOST_SHOWN = 2 };
    uint32_t cause = selection->verdicts[record].cause;
    bool is_direct = graph->nodes.items[cause].kind == IDX_RECORD;
    const br_ids *states = is_direct ? &graph->nodes.items[record].provides : &(br_ids){&cause, 1, 1};
    br_buf_puts(out, graph->nodes.items[cause].kind == IDX_CHAIN ? "is one of " : "sets up ");
    for (uint32_t i = 0; i < states->len && i < MOST_SHOWN; i++) {
        if (i) br_buf_puts(out, " and ");
        idx_describe(out, &graph->nodes.items[states->items[i]]);
    }
    if (states->len == 0 || states->len > MOST_SHOWN) br_buf_puts(out, states->len ? " and more" : "state");
    uint32_t user = is_direct                                        ? cause
                    : selection->verdicts[cause].change == IDX_HOLDS ? selection->verdicts[cause].cause
                                                                     : BR_NONE;
    br_buf_printf(out, ", needed by %s", user == BR_NONE ? "a test that runs" : graph->nodes.items[user].id.ptr);
}

static void put_claim(br_buf *out, const idx_graph *graph, const idx_node *record) {
    const idx_run *run = &graph->runs.items[record->run];
    char when[32];
    struct tm parts = {0};
    gmtime_r(&(time_t){(time_t)run->time}, &parts);
    br_buf_printf(out, "nothing that it used has changed since it passed at %s",
                  strftime(when, sizeof when, "%Y-%m-%d %H:%M:%S UTC", &parts) ? when : "an unknown time");
    if (run->commit.len) br_buf_printf(out, ", on commit %.*s", BR_FMT(br_str_head(run->commit, 10)));
}

uint32_t idx_explain(br_buf *out, const idx_graph *graph, const idx_selection *selection, idx_program *program,
                     uint32_t record) {
    const idx_node *node = &graph->nodes.items[record];
    const idx_verdict *verdict = &selection->verdicts[record];
    switch (verdict->decision) {
    case IDX_RUN_CHANGED: return put_path(out, graph, selection, program, record);
    case IDX_RUN_AWAITING:
        br_buf_puts(out, "is affected only if ");
        idx_describe(out, &graph->nodes.items[selection->awaited.items[__builtin_ctzll(verdict->awaits)]]);
        br_buf_puts(out, " now throws, and is dropped once that has ended well");
        break;
    case IDX_SKIP: put_claim(out, graph, node); break;
    case IDX_RUN_COMPANION: put_companion(out, graph, selection, record); break;
    case IDX_RUN_FAILED: br_buf_puts(out, "failed when it last ran"); break;
    case IDX_RUN_ALWAYS: br_buf_puts(out, IDX_SAYS_ALWAYS ", by the setting `always`"); break;
    case IDX_RUN_UNCLAIMED:
        br_buf_puts(out, node->flags & IDX_UNKNOWN_ENGINE ? IDX_SAYS_UNKNOWN_ENGINE " that br does not know"
                                                          : "has no clean pass on record");
        break;
    }
    return BR_NONE;
}
