/* libFuzzer target: the input is an index's body, framed so that it is read. What decodes must merge, and be stored
 * again. */
#include "common/hash.h"
#include "index/merge.h"

#include <zstd.h>

enum { MAGIC_AND_VERSION = 12 };

static br_buf framed(const uint8_t *body, size_t size) {
    br_buf stored = {0};
    idx_graph_encode(&stored, &(idx_graph){0});
    stored.len = MAGIC_AND_VERSION;
    size_t room = ZSTD_compressBound(size);
    char *frame = br_alloc(room, 1);
    size_t len = ZSTD_compress(frame, room, body, size, 1);
    br_buf_u8(&stored, br_hash(0, (br_str){frame, len}));
    br_buf_put(&stored, frame, len);
    free(frame);
    return stored;
}

static bool decodes(idx_graph *graph, br_buf stored) {
    int rc = idx_graph_decode(graph, br_buf_view(&stored), NULL);
    if (rc < 0 && graph->nodes.len) abort();
    br_buf_dispose(&stored);
    return rc == 0;
}

/* The body of an empty graph must get through, or the frame is wrong and nothing is being tested. */
int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    (void)count, (void)arguments;
    idx_graph graph = {0};
    if (!decodes(&graph, framed((const uint8_t[]){0, 0, 0, 0, 0}, 5))) abort();
    idx_graph_dispose(&graph);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    idx_graph graph = {0}, again = {0};
    if (decodes(&graph, framed(data, size))) {
        br_buf stored = {0};
        idx_graph_encode(&stored, &graph);
        if (!decodes(&again, stored) || again.nodes.len > graph.nodes.len) abort();
        /* Every other fingerprint then differs. */
        for (uint32_t id = 0; id < again.nodes.len; id += 2) again.nodes.items[id].print++;
        idx_graph_merge(&graph, &again);
        stored = (br_buf){0};
        idx_graph_encode(&stored, &graph);
        if (!decodes(&again, stored)) abort();
    }
    idx_graph_dispose(&graph);
    idx_graph_dispose(&again);
    return 0;
}
