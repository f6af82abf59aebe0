#include "cli/br/run/trace.h"

typedef struct {
    uint32_t id, node;
    uint64_t opened;
} span;

typedef struct {
    run_trace *trace;
    uint32_t journal, first_node;
    BR_VEC(span) open; /* of tests and containers: a scope's work counts for whoever waits for it */
    br_ids current;
} reader;

static trace_node *node_at(const reader *r, uint32_t number) {
    return number < r->trace->nodes.len - r->first_node ? &r->trace->nodes.items[r->first_node + number] : NULL;
}

/* The running tests, or else the innermost container. */
static void find_current(reader *r) {
    r->current.len = 0;
    BR_EACH(s, r->open)
        if (r->trace->nodes.items[s->node].role == IDX_TEST) br_ids_add_new(&r->current, s->node);
    if (!r->current.len && r->open.len) BR_PUSH(r->current, r->open.items[r->open.len - 1].node);
}

static void open_span(reader *r, const idx_event *event, trace_node *node) {
    if (node->role > IDX_TEST) return;
    if (node->role == IDX_TEST && !node->started) BR_PUSH(r->trace->timeline, r->first_node + event->node);
    if (!node->started) node->start = event->other;
    node->started = true;
    BR_PUSH(r->open, (span){event->other, r->first_node + event->node, event->time});
    find_current(r);
}

static void close_span(reader *r, const idx_event *event) {
    uint32_t kept = 0;
    BR_EACH(s, r->open) {
        if (s->id != event->other)
            r->open.items[kept++] = *s;
        else if (event->time > s->opened)
            r->trace->nodes.items[s->node].micros += event->time - s->opened;
    }
    r->open.len = kept;
    find_current(r);
}

static void add_failure(run_trace *trace, trace_failure failure) {
    /* A second report of one execution follows the first closely. */
    enum { LOOK_BACK = 16 };
    for (uint32_t back = 1; back <= LOOK_BACK && back <= trace->failures.len; back++) {
        trace_failure *known = &trace->failures.items[trace->failures.len - back];
        if (known->node != failure.node || !br_str_eq(known->address, failure.address)) continue;
        known->count++;
        known->ended_jvm |= failure.ended_jvm;
        return;
    }
    BR_PUSH(trace->failures, failure);
}

static void note_result(reader *r, const idx_event *event, trace_node *node) {
    uint32_t id = r->first_node + event->node;
    node->dropped |= event->type == IDX_DROPPED;
    node->executions += event->type == IDX_EXECUTION;
    if (event->type == IDX_FAILURE) {
        add_failure(r->trace, (trace_failure){id, event->name, event->method, 1, false});
        node->unplaced_failures++;
    }
    if (event->type != IDX_OUTCOME || event->detail > IDX_FAILED) return;
    if (event->detail > node->outcome) node->outcome = (idx_outcome)event->detail;
    if (event->detail == IDX_FAILED && node->unplaced_failures)
        node->unplaced_failures--;
    else if (event->detail == IDX_FAILED)
        add_failure(r->trace, (trace_failure){id, BR_S(""), BR_S(""), 1, false});
}

static void note_hits(const reader *r, br_str gaps) {
    BR_EACH(id, r->current) {
        br_cursor in = br_cursor_on(gaps);
        for (uint32_t next = 0; in.left && !in.failed; next++) {
            next += (uint32_t)br_varint(&in);
            BR_PUSH(r->trace->nodes.items[*id].probes, next);
        }
    }
}

static uint32_t property_place(run_trace *trace, br_str name) {
    uint32_t *place = br_map_slot(&trace->property_places, name);
    if (*place == BR_NONE) {
        *place = trace->properties.len;
        BR_PUSH(trace->properties, br_map_key(place));
    }
    return *place;
}

static void note_input(const reader *r, const idx_event *event) {
    BR_EACH(id, r->current) {
        trace_node *node = &r->trace->nodes.items[*id];
        br_ids *properties = event->detail == IDX_READ_PROPERTY ? &node->reads : &node->writes;
        if (event->detail == IDX_READ_PROPERTY || event->detail == IDX_WRITE_PROPERTY)
            BR_PUSH(*properties, property_place(r->trace, event->name));
        node->reaches_outside |= event->detail == IDX_CREATED_FILE || event->detail == IDX_REPLACED_FILE ||
                                 event->detail == IDX_START_PROCESS || event->detail == IDX_CONNECT;
    }
}

static void define(reader *r, const idx_event *event) {
    bool has_parent = event->other < r->trace->nodes.len - r->first_node;
    BR_PUSH(r->trace->nodes, (trace_node){.journal = r->journal,
                                          .parent = has_parent ? r->first_node + event->other : BR_NONE,
                                          .role = (idx_role)event->detail,
                                          .key = event->name,
                                          .class_name = event->class_name,
                                          .method = event->method});
}

static void read_journal(reader *r, br_str journal, bool in_detail) {
    br_cursor in = br_cursor_on(journal);
    bool has_ended = false, ended_well = false;
    for (idx_event event; !has_ended && idx_journal_read(&event, &in);) {
        trace_node *node = event.type == IDX_DEFINE ? NULL : node_at(r, event.node);
        if (event.type == IDX_DEFINE)
            define(r, &event);
        else if (event.type == IDX_OPEN && node)
            open_span(r, &event, node);
        else if (event.type == IDX_CLOSE)
            close_span(r, &event);
        else if (event.type == IDX_HITS && in_detail)
            note_hits(r, event.name);
        else if (event.type == IDX_INPUT && in_detail)
            note_input(r, &event);
        else if (node)
            note_result(r, &event, node);
        r->trace->has_trouble |= event.type == IDX_TROUBLE;
        has_ended = event.type == IDX_END;
        ended_well = has_ended && !event.detail;
    }
    r->trace->has_crash |= !has_ended || r->open.len;
    r->trace->has_idle_crash |= !ended_well && !r->open.len;
    BR_EACH(id, r->current) add_failure(r->trace, (trace_failure){*id, BR_S(""), BR_S(""), 1, true});
}

void trace_read(run_trace *trace, br_strs journals, bool in_detail) {
    for (uint32_t i = 0; i < journals.len; i++) {
        reader r = {.trace = trace, .journal = i, .first_node = trace->nodes.len};
        read_journal(&r, journals.items[i], in_detail);
        free(r.open.items);
        free(r.current.items);
    }
    BR_EACH(node, trace->nodes) {
        br_ids_normalize(&node->probes);
        br_ids_normalize(&node->reads);
        br_ids_normalize(&node->writes);
    }
}

void trace_dispose(run_trace *trace) {
    BR_EACH(node, trace->nodes) {
        free(node->probes.items);
        free(node->reads.items);
        free(node->writes.items);
    }
    free(trace->nodes.items);
    free(trace->timeline.items);
    free(trace->failures.items);
    free(trace->properties.items);
    br_map_dispose(&trace->property_places);
    *trace = (run_trace){0};
}
