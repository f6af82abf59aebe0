/*
 * libFuzzer target: no journal may upset the fold, whose index must decode and be fit to select from. The program is
 * the class folder that FUZZ_CLASSES names. Texts come from a table, so that no input names a file outside it.
 */
#include "index/fold/fold.h"
#include "index/select/select.h"

static const char *const TEXTS[] = {"",
                                    "a",
                                    "b",
                                    "junit4/a",
                                    "sample/Subject",
                                    "sample.Subject",
                                    "switches",
                                    "sample/Subject.class",
                                    "sample",
                                    "sample/Subject$Shape",
                                    "Sample",
                                    "same"};
static const idx_settings SETTINGS;
static idx_world world;

static uint64_t print_outside(idx_kind kind, br_str name, void *context) {
    (void)context;
    return kind + name.len;
}

static bool is_project(const char *path, const void *context) {
    (void)path, (void)context;
    return true;
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    (void)count, (void)arguments;
    br_str folder = br_str_of(realpath(getenv("FUZZ_CLASSES"), NULL));
    world = (idx_world){.settings = &SETTINGS, .root = folder, .java_home = folder, .print_outside = print_outside};
    clock_gettime(CLOCK_REALTIME, &world.started);
    if (!folder.len || cf_classpath_add(&world.program.classpath, folder.ptr, is_project, NULL, NULL) < 0) abort();
    idx_program_load(&world.program);
    if (!world.program.classes.len) abort();
    return 0;
}

static br_str next_text(br_cursor *in) {
    return br_str_of(TEXTS[br_u1(in) % BR_COUNT(TEXTS)]);
}

static void write_event(br_buf *journal, br_cursor *in, uint32_t *defined) {
    idx_event event = {.type = (idx_event_type)(IDX_START + br_u1(in) % IDX_END), .time = journal->len};
    uint32_t *numbers[] = {&event.node, &event.other, &event.detail, &event.flags};
    for (size_t i = 0; i < BR_COUNT(numbers); i++) *numbers[i] = (uint32_t)br_u1(in) - 1;
    event.name = event.type == IDX_HITS ? br_take(in, br_u1(in) % 8) : next_text(in);
    if (event.type == IDX_DEFINE) {
        event.node = (*defined)++;
        event.detail %= IDX_CONTEXT + 1;
        event.class_name = next_text(in);
        event.method = next_text(in);
        event.chain = next_text(in);
    }
    br_buf path = {0};
    br_buf_printf(&path, "%.*s/%.*s", BR_FMT(world.root), BR_FMT(event.name));
    if (event.type == IDX_INPUT && event.detail <= IDX_READ_ARCHIVE) event.name = br_buf_view(&path);
    idx_journal_write(journal, &event);
    br_buf_dispose(&path);
}

/* One run: selects from the graph, folds a journal into it, and stores and loads it. */
static void run(idx_graph *graph, br_str input) {
    br_buf journal = {0}, stored = {0};
    idx_journal_write(&journal, &(idx_event){.type = IDX_START, .name = world.java_home});
    uint32_t defined = 0;
    for (br_cursor in = br_cursor_on(input); in.left && !in.failed;) write_event(&journal, &in, &defined);
    idx_journal_write(&journal, &(idx_event){.type = IDX_END});

    br_str contents = br_buf_view(&journal), candidate = BR_S("sample/Subject");
    idx_selection selection = {0};
    idx_select(&selection, graph, &world, &(idx_question){.candidates = {&candidate, 1, 1}});
    idx_selection_apply(&selection, graph);
    idx_fold_result result;
    idx_fold(&result, graph, &world,
             &(idx_fold_request){.journals = {&contents, 1, 1}, .offered = {&candidate, 1, 1}, .commit = BR_S("")});
    idx_graph_encode(&stored, graph);
    idx_fold_result_dispose(&result);
    idx_selection_dispose(&selection);
    idx_graph_dispose(graph);
    if (idx_graph_decode(graph, br_buf_view(&stored), NULL) < 0) abort();
    br_buf_dispose(&journal);
    br_buf_dispose(&stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    br_str input = {(const char *)data, size};
    idx_graph graph = {0};
    run(&graph, input);
    run(&graph, br_str_head(input, size / 2));
    idx_graph_dispose(&graph);
    return 0;
}
