/* The code that can be mutated, the choice of mutants, and putting one in the checkout. */
#ifndef BR_REPLAY_MUTANT_H
#define BR_REPLAY_MUTANT_H

#include "classfile/mutate.h"
#include "cli/br/replay/replay.h"

/* A class file, or an entry of a jar. */
typedef struct {
    const char *path;
    uint32_t entry; /* BR_NONE for a class file */
} mutant_place;

typedef struct {
    cf_class file;
    uint32_t first_method;
    BR_VEC(mutant_place) places; /* one module's folder may be another's jar */
} mutant_class;

typedef struct {
    uint32_t cls;
    const cf_member *member;
    br_ids callees;
} mutant_method;

typedef enum { AIM_CHANGED, AIM_STATE, AIM_RANDOM, AIM_COUNT } mutant_aim;

/* The checkout's main code. */
typedef struct {
    BR_VEC(mutant_class) classes;
    BR_VEC(mutant_method) methods;
    br_ids targets[AIM_COUNT]; /* methods; for AIM_STATE, those from which a walk along calls starts */
    const char *glob;
    br_map by_contents;
    br_arena arena;
} mutant_code;

typedef struct {
    const char *name; /* "a.b.C.m(I)V@12:condition" */
    const char *aim;
    uint32_t method, site;
    cf_mutation mutation;
} mutant;

/* The commit must be staged. `code` starts zeroed. */
int mutant_code_load(mutant_code *code, replay *r, const replay_commit *commit, br_error *err);
void mutant_code_dispose(mutant_code *code);
/* The same seed and number give the same mutant. False if none was found that `taken` lacks; it is added there. */
bool mutant_choose(mutant *out, mutant_code *code, br_map *taken, uint64_t seed, uint32_t number);
int mutant_find(mutant *out, mutant_code *code, const char *name, br_error *err);
/* Overwrites each copy of its class. Staging the commit again undoes that. */
int mutant_plant(const mutant *m, const mutant_code *code, br_error *err);

#endif
