/* What a task's journals say of each JVM's tests: their order, what each ran, and which failed. */
#ifndef BR_TRACE_H
#define BR_TRACE_H

#include "common/map.h"
#include "index/journal.h"

/* A test or a container, in one JVM. Its texts borrow from the journal. */
typedef struct {
    uint32_t journal, parent;
    idx_role role;
    br_str key, class_name, method;
    idx_outcome outcome;
    uint32_t executions, unplaced_failures;
    bool started, dropped;
    bool reaches_outside; /* it wrote a file, started a process or connected to a server */
    uint32_t start;       /* its first span: those of one JVM are numbered in order */
    uint64_t micros;
    br_ids probes;
    br_ids reads, writes; /* places in `properties` */
} trace_node;

typedef struct {
    uint32_t node;
    br_str address, label; /* empty where all of the node is meant */
    uint32_t count;        /* how often it was reported */
    bool ended_jvm;
} trace_failure;

typedef struct {
    BR_VEC(trace_node) nodes;
    br_ids timeline; /* the tests, as they started */
    BR_VEC(trace_failure) failures;
    br_strs properties;
    br_map property_places;
    bool has_crash, has_trouble;
    bool has_idle_crash; /* a JVM died while no test or set-up was running */
} run_trace;

/* `trace` starts zeroed. Probes, reads and writes are left out unless `in_detail`. */
void trace_read(run_trace *trace, br_strs journals, bool in_detail);
void trace_dispose(run_trace *trace);

#endif
