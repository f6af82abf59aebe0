/*
 * The stored index:
 *
 *   file = "BRINDEX\0", u4 version, u8 XXH3 of the frame, one zstd frame holding the body
 *   body = task name, code, serial, count, run*, count, node*
 *   run  = time, commit
 *   node = u1 kind, name, [u8 fingerprint, for an input], needs, [record, for a test or a roster]
 *   record = u1 standing, flags, id, executions, run, microseconds, serial, links, provides
 *
 * Fixed-width numbers are big-endian, others are varints, and texts are counted. A list of nodes is a count and then
 * ascending gaps. Version 1 differs only in fingerprinting each static initialiser as a whole; see
 * program/statements.h.
 */
#include "common/cursor.h"
#include "common/hash.h"
#include "index/graph.h"

#include <zstd.h>

static const char MAGIC[8] = "BRINDEX";
enum { FIRST_VERSION = 1, VERSION = 2, LEVEL = 1, SMALLEST_NODE = 3 };
/* Bytes of memory that an index may take, by its size; and what its parts take, once selected from and reported on. */
enum { LEAST_ALLOWANCE = 64 << 20, ALLOWANCE_PER_BYTE = 1000, MOST_ALLOWANCE = 1 << 30 };
enum { BODY_COST = 3, ID_COST = 8, NODE_COST = 256, RECORD_COST = 4096 };
#define LATEST_SERIAL (UINT64_MAX / 2)

static bool is_record(idx_kind kind) {
    return kind == IDX_RECORD || kind == IDX_ROSTER;
}

static void reach(uint32_t *numbers, br_ids *pending, const br_ids *ids) {
    BR_EACH(id, *ids) {
        if (numbers[*id]) continue;
        numbers[*id] = 1;
        BR_PUSH(*pending, *id);
    }
}

/* Gives each node that is kept its stored number plus one, and the others 0. The order stays. */
static uint32_t *number_nodes(uint32_t *count, const idx_graph *graph) {
    uint32_t *numbers = br_alloc(graph->nodes.len, sizeof *numbers);
    br_ids pending = {0};
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        const idx_node *node = &graph->nodes.items[id];
        if (node->standing != IDX_NO_CLAIM || node->kind == IDX_START_UP)
            reach(numbers, &pending, &(br_ids){&id, 1, 1});
    }
    while (pending.len) {
        const idx_node *node = &graph->nodes.items[pending.items[--pending.len]];
        reach(numbers, &pending, &node->needs);
        reach(numbers, &pending, &node->links);
        reach(numbers, &pending, &node->provides);
    }
    free(pending.items);
    *count = 0;
    for (uint32_t id = 0; id < graph->nodes.len; id++)
        if (numbers[id]) numbers[id] = ++*count;
    return numbers;
}

static void put_ids(br_buf *out, br_ids *ids, const uint32_t *numbers) {
    br_ids_normalize(ids);
    br_buf_varint(out, ids->len);
    uint32_t previous = 0;
    BR_EACH(id, *ids) {
        br_buf_varint(out, numbers[*id] - previous - 1);
        previous = numbers[*id];
    }
}

/* Keeps the newest run and those that a claim rests on. Gives their stored numbers. */
static uint32_t *put_runs(br_buf *out, const idx_graph *graph) {
    uint32_t *numbers = br_alloc(graph->runs.len, sizeof *numbers), count = 0;
    BR_EACH(node, graph->nodes)
        if (node->kind == IDX_RECORD && node->standing != IDX_NO_CLAIM && node->run < graph->runs.len)
            numbers[node->run] = 1;
    if (graph->runs.len) numbers[graph->runs.len - 1] = 1;
    for (uint32_t i = 0; i < graph->runs.len; i++) count += numbers[i];
    br_buf_varint(out, count);
    for (uint32_t i = 0, kept = 0; i < graph->runs.len; i++) {
        if (!numbers[i]) continue;
        br_buf_varint(out, graph->runs.items[i].time);
        br_buf_counted(out, graph->runs.items[i].commit);
        numbers[i] = kept++;
    }
    return numbers;
}

static void put_body(br_buf *out, idx_graph *graph) {
    uint32_t count, *run_numbers = put_runs(out, graph), *numbers = number_nodes(&count, graph);
    br_buf_varint(out, count);
    for (uint32_t id = 0; id < graph->nodes.len; id++) {
        idx_node *node = &graph->nodes.items[id];
        if (!numbers[id]) continue;
        br_buf_u1(out, node->kind);
        br_buf_counted(out, node->name);
        if (idx_is_input(node->kind)) br_buf_u8(out, node->print);
        put_ids(out, &node->needs, numbers);
        if (!is_record(node->kind)) continue;
        br_buf_u1(out, node->standing);
        br_buf_varint(out, node->flags);
        br_buf_counted(out, node->id);
        br_buf_varint(out, node->executions);
        br_buf_varint(out, node->run < graph->runs.len ? run_numbers[node->run] : 0);
        br_buf_varint(out, node->micros);
        br_buf_varint(out, node->serial);
        put_ids(out, &node->links, numbers);
        put_ids(out, &node->provides, numbers);
    }
    free(numbers);
    free(run_numbers);
}

void idx_graph_encode(br_buf *out, idx_graph *graph) {
    br_buf body = {0};
    br_buf_counted(&body, graph->task);
    br_buf_varint(&body, graph->code);
    br_buf_varint(&body, graph->serial);
    put_body(&body, graph);
    size_t room = ZSTD_compressBound(body.len);
    char *frame = br_alloc(room, 1);
    size_t len = ZSTD_compress(frame, room, body.data, body.len, LEVEL);
    if (body.failed || ZSTD_isError(len)) br_out_of_memory();
    br_buf_put(out, MAGIC, sizeof MAGIC);
    br_buf_u4(out, graph->has_whole_initialisers ? FIRST_VERSION : VERSION);
    br_buf_u8(out, br_hash(0, (br_str){frame, len}));
    br_buf_put(out, frame, len);
    free(frame);
    br_buf_dispose(&body);
}

typedef struct {
    br_cursor in;
    uint32_t node_count;
    uint64_t allowance;
    bool is_too_large;
} reader;

static bool afford(reader *r, uint64_t count, uint64_t cost) {
    if (count > r->allowance / cost) {
        r->is_too_large = true;
        br_cursor_fail(&r->in);
        return false;
    }
    r->allowance -= count * cost;
    return true;
}

static br_ids read_ids(reader *r) {
    br_cursor *in = &r->in;
    uint32_t count = br_varint_below(in, in->left + 1);
    if (!count || !afford(r, count, ID_COST)) return (br_ids){0};
    br_ids ids = {br_alloc(count, sizeof(uint32_t)), count, count};
    for (uint32_t i = 0, next = 0; i < count && !in->failed; i++) {
        ids.items[i] = next + br_varint_below(in, r->node_count - next);
        next = ids.items[i] + 1;
    }
    return ids;
}

static void read_node(idx_graph *graph, reader *r) {
    br_cursor *in = &r->in;
    idx_kind kind = (idx_kind)br_varint_below(in, IDX_KIND_COUNT);
    uint32_t expected = graph->nodes.len;
    if (idx_graph_node(graph, kind, br_counted(in)) != expected) {
        br_cursor_fail(in);
        return;
    }
    idx_node *node = &graph->nodes.items[expected];
    if (idx_is_input(kind)) node->print = br_u8(in);
    node->needs = read_ids(r);
    if (!is_record(kind) || !afford(r, 1, RECORD_COST)) return;
    node->standing = (idx_standing)br_varint_below(in, IDX_TOMBSTONE + 1);
    node->flags = br_varint_below(in, UINT32_MAX);
    node->id = br_arena_str(&graph->arena, br_counted(in));
    node->executions = br_varint_below(in, INT32_MAX);
    node->run = br_varint_below(in, graph->runs.len);
    node->micros = br_varint(in);
    node->serial = br_varint(in);
    if (node->serial > graph->serial) br_cursor_fail(in);
    node->links = read_ids(r);
    node->provides = read_ids(r);
}

/* A commit goes to git, which would read any other text as an expression. */
static void read_run(idx_graph *graph, br_cursor *in) {
    uint64_t time = br_varint(in);
    br_str commit = br_arena_str(&graph->arena, br_counted(in));
    if (strspn(commit.ptr, "0123456789abcdef") != commit.len) br_cursor_fail(in);
    BR_PUSH(graph->runs, (idx_run){time, commit});
}

static void read_body(idx_graph *graph, reader *r) {
    br_cursor *in = &r->in;
    graph->task = br_arena_str(&graph->arena, br_counted(in));
    graph->code = br_varint(in);
    graph->serial = br_varint(in);
    if (graph->serial > LATEST_SERIAL) br_cursor_fail(in);
    for (uint32_t left = br_varint_below(in, in->left); left && !in->failed && afford(r, 1, NODE_COST); left--)
        read_run(graph, in);
    r->node_count = br_varint_below(in, in->left / SMALLEST_NODE + 1);
    if (afford(r, r->node_count, NODE_COST)) BR_RESERVE(graph->nodes, r->node_count);
    while (graph->nodes.len < r->node_count && !in->failed) read_node(graph, r);
}

int idx_graph_decode(idx_graph *graph, br_str stored, br_error *err) {
    br_cursor in = br_cursor_on(stored);
    if (!br_str_eq(br_take(&in, sizeof MAGIC), (br_str){MAGIC, sizeof MAGIC}))
        return br_fail(err, BR_EFAIL, "the file is not an index");
    uint32_t version = br_u4(&in);
    if (version > VERSION) return br_fail(err, BR_ENEWER, "the index is from a newer br (format %u)", version);
    uint64_t checksum = br_u8(&in);
    br_str frame = br_take(&in, in.left);
    unsigned long long size = ZSTD_getFrameContentSize(frame.ptr, frame.len);
    if (in.failed || version < FIRST_VERSION || checksum != br_hash(0, frame) || size >= ZSTD_CONTENTSIZE_ERROR)
        return br_fail(err, BR_EFAIL, "the index is damaged");
    uint64_t allowance = LEAST_ALLOWANCE + (uint64_t)stored.len * ALLOWANCE_PER_BYTE;
    reader r = {.in.failed = true, .allowance = allowance < MOST_ALLOWANCE ? allowance : MOST_ALLOWANCE};
    char *body = afford(&r, size, BODY_COST) ? br_alloc((size_t)size, 1) : NULL;
    if (body && ZSTD_decompress(body, (size_t)size, frame.ptr, frame.len) == size) {
        r.in = br_cursor_on((br_str){body, (size_t)size});
        read_body(graph, &r);
        graph->has_whole_initialisers = version == FIRST_VERSION;
    }
    free(body);
    if (!r.in.failed && !r.in.left) return 0;
    idx_graph_dispose(graph);
    return br_fail(err, BR_EFAIL, "the index %s", r.is_too_large ? "would take too much memory" : "is damaged");
}
