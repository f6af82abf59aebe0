/*
 * A store's objects, through the program in cli/store/. It is a process of its own so that only those who use a store
 * wait for libcurl to load, and so that we can give up on it, whatever it hangs in.
 */
#ifndef BR_STORE_H
#define BR_STORE_H

#include "cli/br/settings.h"

#include <sys/types.h>

typedef struct {
    br_arena *arena;
    const char *name;    /* for messages */
    const char *scratch; /* objects pass through a file in here */
    pid_t process;
    int socket;
    uint32_t seconds;
    uint64_t deadline;
    br_buf message;
} br_store;

enum { STORE_READ_SECONDS = 5, STORE_WRITE_SECONDS = 60 };

/* All that follows must be done within `seconds`, or the settings' timeout. Close the store even if this fails. */
int store_open(br_store *store, br_arena *arena, const br_settings *settings, uint32_t seconds, br_error *err);
/* Adds the next page of names with this prefix, in order. `*page` starts empty, and is empty again after the last. */
int store_list(br_store *store, br_strs *names, const char *prefix, br_str *page, br_error *err);
/* Replaces `contents`. */
int store_get(br_store *store, br_buf *contents, br_str name, br_error *err);
int store_put(br_store *store, br_str name, br_str contents, br_error *err);
void store_close(br_store *store);

#endif
