/*
 * What the parts of `br replay` share. Each slow step keeps its result in a file of the replay's folder and looks
 * there first, which is all there is to resuming:
 *
 *     checkout/            the scratch checkout
 *     objects/             the contents of all snapshots
 *     builds/KEY/          by build command and commit: its output, and the outcomes of full runs
 *     trials/KEY/          by br, its settings and the commits so far: the indexes, and what they selected
 */
#ifndef BR_REPLAY_H
#define BR_REPLAY_H

#include "cli/br/settings.h"

#include <jansson.h>

/* A lane is one setting of the invocation fallback, with an index of its own. It is numbered as idx_fallback. */
enum { REPLAY_LANES = SETTINGS_FALLBACKS };
#define REPLAY_LANE_NAMES SETTINGS_FALLBACK_NAMES
#define REPLAY_CLASS_RULE "class-level"
/* For printing a commit's id. */
#define REPLAY_SHORT "%.10s"

typedef struct {
    const char *range, *folder;
    char **build; /* ends in NULL */
    uint32_t mutants, seed;
    const char *mutate; /* a glob of the classes to mutate, or NULL */
    const char *mutant; /* the only mutant to make, at the last commit; or NULL */
    bool is_fresh;
} replay_options;

typedef struct replay_commit {
    const char *id, *subject;
    const char *built, *trial;          /* its two folders */
    const struct replay_commit *before; /* the nearest earlier one that could be replayed, or NULL */
} replay_commit;

typedef struct {
    replay_options options;
    br_settings *settings; /* the user's */
    const char *folder, *checkout;
    const char *working;               /* in the checkout, where the user's working folder is in theirs */
    struct git_repository *repository; /* the checkout's */
    BR_VEC(replay_commit) commits;     /* oldest first */
    br_arena arena;
} replay;

static inline const char *replay_path(replay *r, const char *folder, const char *name) {
    return br_arena_printf(&r->arena, "%s/%s", folder, name);
}

/* A test's key in the JSON objects that hold one entry for each: its id, a tab, and its task. */
static inline const char *replay_test_key(br_arena *arena, const char *id, const char *task) {
    return br_arena_printf(arena, "%s\t%s", id, task);
}

#endif
