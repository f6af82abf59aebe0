/* The edits of `br init`, planned in memory so that they can be shown first. Each is undone to the byte. */
#ifndef BR_INIT_EDITS_H
#define BR_INIT_EDITS_H

#include "common/error.h"
#include "common/memory.h"

typedef struct {
    const char *path;
    br_str contents;     /* `ptr` is NULL if the file is to go */
    const char *summary; /* "create PATH", with the lines that change */
} init_edit;

typedef struct {
    br_arena *arena;
    const char *root;
    bool undoes;
    BR_VEC(init_edit) edits;
    int rc; /* negative if the plan cannot be carried out, as `err` says */
    br_error err;
} init_plan;

/* `ptr` is NULL if there is no such file. */
br_str init_read(init_plan *plan, const char *path);
/* The file is a copy of one that is installed with `br`. */
void init_copy(init_plan *plan, const char *path, const char *library);
/* The file ends in this line. With `keeps_crlf`, the line ends as the file's others do. */
void init_line(init_plan *plan, const char *path, const char *line, bool keeps_crlf);
/* The file holds `inserted` at `place`, which is an offset in what init_read gives. */
void init_insertion(init_plan *plan, const char *path, size_t place, const char *inserted);
int init_apply(const init_plan *plan, br_error *err);

#endif
