/* brscan's command line. */
#ifndef BRSCAN_OPTIONS_H
#define BRSCAN_OPTIONS_H

#include "common/error.h"
#include "common/str.h"

typedef enum { FORMAT_TEXT, FORMAT_TSV, FORMAT_JSON, FORMAT_DOT } output_format;
typedef enum { LEVEL_METHOD, LEVEL_CLASS, LEVEL_PACKAGE, LEVEL_JAR } edge_level;

/* Files, folders or class path lists, as they were typed. */
typedef struct {
    const char *const *items;
    size_t len;
} input_list;

typedef struct {
    output_format format;
    edge_level level;
    bool help, all_references, kinds, duplicates;
    unsigned jobs, release, max_edges; /* max_edges is UINT_MAX unless given */
    const char *impact, *classpath;
    input_list operands;
} options;

/* `argv` starts at the command. The result borrows from it. */
int options_parse(options *out, int argc, char **argv, br_error *err);

static inline input_list inputs_from(input_list list, size_t start) {
    return (input_list){list.items + start, list.len - start};
}

#endif
