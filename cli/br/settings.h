/* Settings. A flag beats a BR_* variable, which beats .blastradius.conf, which beats the default. */
#ifndef BR_SETTINGS_H
#define BR_SETTINGS_H

#include "index/world.h"

typedef struct {
    const char *root, *working;
    bool all, off, explain;
    /* For the runner. 0 leaves the choice to it. */
    uint32_t retries, forks, timeout_seconds;
    bool fail_fast, watch;
    /* For teams. A text that is not set is NULL, and without a shard `shards` is 0. */
    const char *base, *store, *store_region, *store_endpoint, *shard_index;
    uint32_t shard, shards, store_timeout_seconds;
    bool push;
    const char *shared_lineage; /* the file through which a build tells its tasks; see lineage.h */
    idx_settings rules;
    br_buf accepted; /* every setting so far, as message fields */
    br_arena arena;
} br_settings;

/* The values of `invocation-fallback`, by idx_fallback. */
enum { SETTINGS_FALLBACKS = 3 };
extern const char *const SETTINGS_FALLBACK_NAMES[SETTINGS_FALLBACKS];

/* Finds the project from the working folder, and reads its file and the environment. `settings` starts zeroed. */
int settings_load(br_settings *settings, br_error *err);
/* Takes one flag, and its value, off the front of `*arguments`. BR_EABSENT if it is not a setting's. */
int settings_take_flag(br_settings *settings, char ***arguments, br_error *err);
/* For another process: the settings as a message, and back. */
void settings_export(br_buf *out, const br_settings *settings);
int settings_import(br_settings *settings, br_str message, br_error *err);
/* The error for a flag that nothing takes. */
int settings_unknown_flag(const char *flag, br_error *err);
void settings_dispose(br_settings *settings);

/* What any flag that takes a number accepts, and that in words. */
bool settings_read_number(uint32_t *number, br_str text);
#define SETTINGS_NUMBER "a whole number below a million"

#endif
