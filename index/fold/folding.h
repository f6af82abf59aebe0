/* What the stages of a fold share. fold.c calls them in order. */
#ifndef IDX_FOLDING_H
#define IDX_FOLDING_H

#include "index/fold/fold.h"
#include "index/program/effects.h"
#include "index/program/statements.h"

/* An input, with the project method nearest to its read. */
typedef struct {
    uint32_t node, reader;
} fold_read;

/* All that ran on behalf of one test, container or scope, in all its spans and JVMs. */
typedef struct {
    uint32_t node;
    uint32_t parent; /* the container around it */
    uint32_t owner;  /* the test or container in which a scope first ran; else itself */
    uint32_t journal;
    uint32_t flags;
    br_str class_name, method, chain;
    br_ids probes;
    uint32_t probes_sorted; /* their number after the last sort */
    BR_VEC(fold_read) reads;
    br_ids scopes;        /* the contexts and discoveries that it receives, as activities */
    br_ids uses, sets_up; /* state, as nodes */
    idx_outcome outcome;
    uint32_t executions;
    uint64_t micros;
    bool started, dropped;
    bool had_company; /* for a scope: other threads were running tests, or serving them */
    bool unclean;     /* its JVM did not end well */
} fold_activity;

/* The activity for all that runs outside any span. */
enum { FOLD_START_UP = 0 };

/* An IDX_INPUT event, once for each activity that it counts for. */
typedef struct {
    uint32_t activity, journal;
    idx_input kind;
    uint32_t flags, reader, library;
    br_str name;
    bool in_context;
} fold_input;

/* A method that filled some state in one activity, as a hook saw. */
typedef struct {
    uint32_t state, activity, method;
} fold_write;

typedef struct {
    uint32_t from, to;
} fold_pair;

typedef struct {
    uint32_t method; /* the other end */
    uint32_t use;    /* among the caller's uses, or BR_NONE if no instruction makes this call */
} fold_call;

typedef struct {
    BR_VEC(fold_call) callees, callers;
    br_ids callbacks;   /* what it hands to something that may call it in a later test and keep the answer */
    uint32_t body_node; /* one more than its IDX_BODY, once it has one */
    bool ran, may_reflect, is_entry;
} fold_method;

typedef struct {
    idx_graph *graph;
    idx_world *world;
    idx_program *program;
    const idx_fold_request *request;
    idx_fold_result *result;

    BR_VEC(fold_activity) activities;
    br_map activity_of; /* by node */
    br_ids timeline;    /* the activities that started, in that order */
    BR_VEC(fold_input) inputs;
    BR_VEC(fold_write) writes;
    BR_VEC(fold_pair) lingering, woven_calls, jar_edges; /* activity to method; method to method; root to root */
    br_ids untracked;                                    /* probes of classes and jars */
    br_ids loaded_at_start_up;                           /* probes of jars */
    bool all_clean, any_failure, uses_modules;

    fold_method *methods;
    uint32_t *probe_nodes; /* by probe: one more than its node, once it has one */
    uint32_t *class_nodes; /* likewise, by class and by kind up to IDX_LINES */
    uint32_t *link_nodes;  /* likewise, by method and then by field */
    br_ids is_linked;      /* by node */
    br_buf text;
} folding;

void fold_warn(folding *f, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Finds or adds. Adding moves the activities. */
uint32_t fold_activity_for(folding *f, uint32_t node);

static inline idx_node *fold_node_of(const folding *f, const fold_activity *activity) {
    return &f->graph->nodes.items[activity->node];
}

static inline bool fold_has_run(const folding *f, uint32_t node) {
    uint32_t activity = br_map_get(&f->activity_of, BR_KEY(node));
    return activity != BR_NONE && f->activities.items[activity].started;
}

/* link.c: these give a node its fingerprint and all that its code needs. They give BR_NONE for what is not tracked. */
uint32_t fold_node(folding *f, idx_kind kind, br_str name);
uint32_t fold_class_node(folding *f, idx_kind kind, uint32_t cls);
uint32_t fold_probe_node(folding *f, uint32_t probe);
uint32_t fold_jar_node(folding *f, uint32_t root);
uint32_t fold_body_node(folding *f, uint32_t method);
/* A class by its real name: the project's own, a library's jar, or a class that is missing. */
uint32_t fold_named_class(folding *f, br_str name);
/* What one of a method's uses refers to. */
uint32_t fold_use_node(folding *f, const idx_effects *effects, uint32_t use);
uint32_t fold_value_node(folding *f, uint32_t field);
/* Makes `node` need what one slice of an initialiser refers to, or all of it for NULL. */
void fold_link_slice(folding *f, uint32_t node, uint32_t initialiser, const idx_slice *slice);
/* Makes `node` need what a probe stands for. */
void fold_link_probe(folding *f, uint32_t node, uint32_t probe);
/* A change to this jar then selects no test, but makes the framework list them all again. */
void fold_link_to_rosters(folding *f, uint32_t jar_probe);
uint32_t fold_test_method_node(folding *f, br_str class_name, br_str method);
void fold_void(folding *f, uint32_t node);

/* calls.c */
typedef struct {
    br_map places;
    BR_VEC(br_ids) lists;
} fold_method_table;

void fold_table_add(fold_method_table *table, uint64_t signature, uint32_t method);
br_ids fold_table_get(const fold_method_table *table, uint64_t signature);
void fold_table_dispose(fold_method_table *table);
/* Does nothing unless both ran. */
void fold_add_call(folding *f, uint32_t caller, uint32_t use, uint32_t callee);
void fold_lambda_calls(folding *f);

/* The stages. */
void fold_replay(folding *f, br_str journal, uint32_t number);
void fold_inputs(folding *f);
void fold_calls(folding *f);
void fold_discoveries(folding *f);
void fold_initialisers(folding *f);
void fold_state(folding *f);
void fold_companions(folding *f);
void fold_claims(folding *f);
void fold_rosters(folding *f);

#endif
