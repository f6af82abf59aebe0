/* What keeps tests from being skipped, with the recorded time of the tests that each thing holds back. */
#ifndef BR_COSTS_H
#define BR_COSTS_H

#include "index/world.h"

typedef enum { COST_CHANGE, COST_EVERY_RUN, COST_OPAQUE, COST_INPUT, COST_SCOPE, COST_SECTIONS } cost_section;

typedef struct {
    cost_section section;
    br_str what, advice;
    double micros;
    uint32_t methods; /* for a scope: how many of the project's ran in it */
    br_str slowest;   /* the id of one test that it holds back */
    double slowest_micros;
} cost;

/* A zeroed one is empty. */
typedef struct {
    BR_VEC(cost) all;
    double micros; /* of all tests */
    br_map places;
    br_arena arena;
} costs;

/* Adds a test's time to a cost, which is known by `what` across tasks. */
cost *costs_add(costs *c, cost_section section, br_str what, br_str advice, const idx_node *record, double micros);
void costs_add_index(costs *c, const idx_graph *graph, const idx_settings *rules);
/* By section, and then the worst first. */
void costs_sort(costs *c);
void costs_dispose(costs *c);

#endif
