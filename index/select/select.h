/* Selection: which fingerprints changed, and which records hold them. */
#ifndef IDX_SELECT_H
#define IDX_SELECT_H

#include "index/world.h"

enum { IDX_MOST_AWAITED = 16 };

typedef enum {
    IDX_HOLDS,
    IDX_CHANGED,
    IDX_GONE,
    IDX_APPEARED,
    IDX_UNCOMPILED,
    IDX_NEW_WRITER, /* state that changed code may now write */
    IDX_AFFECTED,   /* something that it needs does not hold */
} idx_change;

typedef enum {
    IDX_SKIP,
    IDX_RUN_CHANGED,
    IDX_RUN_UNCLAIMED,
    IDX_RUN_FAILED,
    IDX_RUN_ALWAYS,
    IDX_RUN_COMPANION,
    IDX_RUN_AWAITING, /* the agent drops it once the initialisers that it awaits have ended well */
} idx_decision;

typedef struct {
    idx_change change;
    idx_decision decision; /* for a record */
    /* If affected, the next node towards the change. For a companion, the record or the state that needs it. For that
     * state, the record that relies on it, or BR_NONE if that is new code. */
    uint32_t cause;
    uint32_t writer; /* for IDX_NEW_WRITER, the program's changed method */
    bool is_wanted;  /* state that a test which runs relies on */
    /* A record that is left to another shard, and so is skipped here; and one that a test of ours needs after all. */
    bool is_elsewhere, is_borrowed;
    uint64_t print;    /* an input's, now */
    bool is_reprinted; /* that differs from the stored one in nothing that matters */
    uint64_t awaits;   /* a bit for each of the selection's `awaited` that it needs */
} idx_verdict;

typedef struct {
    br_strs candidates;    /* the classes that the build would offer to the framework */
    br_strs uncompiled;    /* classes and resources whose sources are newer */
    bool is_of_code_alone; /* other inputs are taken to hold */

    /* For a shard. */
    bool (*is_elsewhere)(br_str test_key, const void *context);
    const void *context;
    bool runs_all; /* of its own tests, whatever the selection */
} idx_question;

typedef struct {
    idx_verdict *verdicts; /* by node, for those that the graph had */
    uint32_t count;
    br_ids changes; /* the nodes where a change starts */
    br_ids awaited; /* the IDX_INIT nodes that hold, unless a changed statement now throws */
    uint32_t most_awaited;
    br_strs settled;  /* the candidates that have nothing left to run */
    bool may_exclude; /* whether the build may leave those out while it runs others */
    bool nothing_left;
} idx_selection;

void idx_select(idx_selection *selection, const idx_graph *graph, idx_world *world, const idx_question *question);
void idx_selection_dispose(idx_selection *selection);
/* Empties what does not hold, so that the graph is ready for a fold. */
void idx_selection_apply(const idx_selection *selection, idx_graph *graph);
/* The records that are IDX_RUN_AWAITING. Free `items`. */
br_ids idx_selection_awaiting(const idx_selection *selection);
/* The candidate's roster if it holds, else BR_NONE. */
uint32_t idx_selection_roster(const idx_selection *selection, const idx_graph *graph, br_str candidate);

/* Marks state that changed or new code may write, and state that new tests may rely on. */
void idx_find_new_writers(idx_selection *selection, const idx_graph *graph, idx_world *world,
                          const idx_question *question);

/* Marks an awaited initialiser as changed if what is new in its statements may have a side effect. */
void idx_vet_awaited(idx_selection *selection, const idx_graph *graph, idx_program *program, uint32_t initialiser);

/* Marks all that needs one of `selection->changes`. The other verdicts start zeroed. */
void idx_selection_spread(idx_selection *selection, const idx_graph *graph);

#endif
