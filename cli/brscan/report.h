/*
 * All that brscan prints. A command hands over rows, which are lines of printable fields with tabs between them, and
 * the report writes them in the chosen format.
 */
#ifndef BRSCAN_REPORT_H
#define BRSCAN_REPORT_H

#include "cli/brscan/options.h"
#include "common/buf.h"

enum { MOST_COLUMNS = 6 };

typedef struct report report;

typedef struct {
    const char *name;                                /* its key in JSON */
    const char *columns[MOST_COLUMNS];               /* a leading '#' marks a number */
    void (*show)(report *out, const br_str *fields); /* a row, for people */
} table;

struct report {
    output_format format;
    const table *current;
    size_t row_count; /* of the current table */
    br_buf heading;   /* the last one shown */
    br_buf errors;    /* as rows */
    bool shows_progress, progress_on_screen;
    uint64_t next_progress; /* in microseconds */
};

void report_init(report *out, output_format format);
/* Ends the output, and says whether all went well: no error was reported, and everything could be written. */
bool report_finish(report *out);

void report_table(report *out, const table *next);
/* Prints the rows in `rows` and empties it. */
void report_flush(report *out, br_buf *rows);
void report_rows(report *out, br_str rows);
/* For a table's `show`: prints `text` on a line of its own unless it was the last heading too. */
void report_heading(report *out, br_str text);
/* A closing line, for people only. */
void report_summary(report *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* To standard error, made printable. JSON lists these too. */
void report_error(report *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Redraws a line on a terminal, once the scan has proved long. */
void report_progress(report *out, size_t classes, const char *container);

#endif
