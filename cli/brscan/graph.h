/*
 * The call graph of a program. Its nodes are the classes, their members, and sites: one for each distinct reference
 * in the code. A method points at its sites, and a site at all that it can mean. So a call with a thousand
 * overrides costs a thousand links once, not once for each caller.
 */
#ifndef BRSCAN_GRAPH_H
#define BRSCAN_GRAPH_H

#include "classfile/references.h"
#include "cli/brscan/program.h"

/* In rising order of interest: a step through a site is named after the later of its links. */
typedef enum {
    LINK_CALL,
    LINK_OVERRIDE,
    LINK_LAMBDA,
    LINK_INITIALISER,
    LINK_CALLBACK, /* from a constructor to a method that code outside the inputs may call on the instance */
} link_kind;

typedef struct {
    uint32_t from, to;
    link_kind kind;
} graph_link;

typedef struct {
    cf_symbol symbol;
    const type *owner;       /* NULL for a site */
    const cf_member *member; /* NULL for a class or a site */
} graph_node;

typedef struct {
    const program *all;
    BR_VEC(graph_node) nodes;
    BR_VEC(graph_link) links;
    uint32_t *class_nodes; /* by type; the nodes of a class's members follow its own */
    br_map sites;
} graph;

void graph_build(graph *calls, const program *all, bool with_callbacks);
void graph_dispose(graph *calls);
/* The node of a member, or with NULL of its class. */
uint32_t graph_node_of(const graph *calls, const type *owner, const cf_member *member);

/* How a search came to one node. */
typedef struct {
    uint32_t distance; /* in steps from member to member; BR_NONE if it never came */
    uint32_t link;     /* BR_NONE for a start */
    uint32_t start;
} graph_visit;

/* Breadth first, for at most `most_steps`. Gives a visit for each node; free it. */
graph_visit *graph_search(const graph *calls, br_ids starts, bool backwards, uint32_t most_steps);

#endif
