#include "cli/brscan/report.h"

#include "cli/brscan/printable.h"
#include "common/host.h"
#include "common/memory.h"

#include <errno.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { PROGRESS_DELAY = 500000, PROGRESS_INTERVAL = 100000, LONGEST_PROGRESS_NAME = 48, OUTPUT_BUFFER = 1 << 16 };

static const table ERRORS = {"errors", {"message"}, NULL};

void report_init(report *out, output_format format) {
    static char buffer[OUTPUT_BUFFER];
    const char *terminal = getenv("TERM");
    *out = (report){.format = format,
                    .shows_progress = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0,
                    .next_progress = br_now_micros() + PROGRESS_DELAY};
    if (!isatty(STDOUT_FILENO)) setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
}

static void clear_progress(report *out) {
    if (out->progress_on_screen) fputs("\r\033[K", stderr);
    out->progress_on_screen = false;
}

/* Progress and results can share one terminal. */
static void make_way(report *out) {
    if (out->progress_on_screen && isatty(STDOUT_FILENO)) clear_progress(out);
}

void report_progress(report *out, size_t classes, const char *container) {
    if (!out->shows_progress || br_now_micros() < out->next_progress) return;
    br_buf name = {0};
    put_printable(&name, br_str_head(br_str_after_last(br_str_of(container), '/'), LONGEST_PROGRESS_NAME));
    fprintf(stderr, "\r%zu classes read; now in %s\033[K", classes, br_buf_cstr(&name));
    br_buf_dispose(&name);
    out->progress_on_screen = true;
    out->next_progress = br_now_micros() + PROGRESS_INTERVAL;
}

void report_table(report *out, const table *next) {
    make_way(out);
    /* JSON is written a row at a time, since a jar's edges would take gigabytes as one tree. */
    if (out->format == FORMAT_JSON) printf("%s\"%s\": [", out->current ? "\n], " : "{", next->name);
    if (out->format == FORMAT_DOT) printf("digraph %s {\n", next->name);
    out->current = next;
    out->row_count = 0;
}

static json_t *json_field(br_str field, bool is_number) {
    if (!field.len) return json_null();
    return is_number ? json_loadb(field.ptr, field.len, JSON_DECODE_ANY, NULL) : json_stringn(field.ptr, field.len);
}

static void print_json(const report *out, const br_str *fields) {
    json_t *row = json_object();
    for (size_t i = 0; i < MOST_COLUMNS && out->current->columns[i]; i++) {
        const char *column = out->current->columns[i];
        bool is_number = column[0] == '#';
        if (json_object_set_new(row, column + is_number, json_field(fields[i], is_number)) != 0) br_out_of_memory();
    }
    char *text = json_dumps(row, 0);
    if (!text) br_out_of_memory();
    printf("%s\n  %s", out->row_count ? "," : "", text);
    free(text);
    json_decref(row);
}

static void print_dot_string(const char *before, br_str text) {
    printf("%s\"", before);
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '"' || text.ptr[i] == '\\') putchar_unlocked('\\');
        putchar_unlocked(text.ptr[i]);
    }
    putchar_unlocked('"');
}

/* For a table of from, to and perhaps a label. */
static void print_dot(const br_str *fields) {
    print_dot_string("  ", fields[0]);
    print_dot_string(" -> ", fields[1]);
    if (fields[2].len) print_dot_string(" [label=", fields[2]);
    puts(fields[2].len ? "];" : ";");
}

static void print_row(report *out, br_str row) {
    br_str fields[MOST_COLUMNS];
    for (size_t i = 0; i < MOST_COLUMNS; i++) fields[i] = br_str_split(&row, '\t');
    if (out->format == FORMAT_JSON) print_json(out, fields);
    if (out->format == FORMAT_DOT) print_dot(fields);
    if (out->format == FORMAT_TEXT) out->current->show(out, fields);
    out->row_count++;
}

void report_rows(report *out, br_str rows) {
    if (!rows.len) return;
    make_way(out);
    if (out->format == FORMAT_TSV)
        fwrite(rows.ptr, 1, rows.len, stdout);
    else
        while (rows.len) print_row(out, br_str_split(&rows, '\n'));
}

void report_flush(report *out, br_buf *rows) {
    if (rows->failed) br_out_of_memory();
    report_rows(out, br_buf_view(rows));
    rows->len = 0;
}

void report_heading(report *out, br_str text) {
    if (br_str_eq(text, br_buf_view(&out->heading))) return;
    printf("%.*s\n", BR_FMT(text));
    out->heading.len = 0;
    br_buf_str(&out->heading, text);
}

void report_summary(report *out, const char *format, ...) {
    if (out->format != FORMAT_TEXT) return;
    make_way(out);
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
}

void report_error(report *out, const char *format, ...) {
    br_buf message = {0};
    va_list args;
    va_start(args, format);
    br_buf_vprintf(&message, format, args);
    va_end(args);
    size_t start = out->errors.len;
    put_printable(&out->errors, br_buf_view(&message));
    br_buf_u1(&out->errors, '\n');
    if (message.failed || out->errors.failed) br_out_of_memory();
    br_buf_dispose(&message);
    clear_progress(out);
    fprintf(stderr, "brscan: %s", br_buf_cstr(&out->errors) + start);
}

bool report_finish(report *out) {
    clear_progress(out);
    if (out->current && out->format == FORMAT_JSON) {
        report_table(out, &ERRORS);
        report_rows(out, br_buf_view(&out->errors));
        puts("\n]}");
    }
    if (out->current && out->format == FORMAT_DOT) puts("}");
    if (fflush(stdout) != 0 || ferror(stdout)) report_error(out, "cannot write the results: %s", strerror(errno));
    bool went_well = out->errors.len == 0;
    br_buf_dispose(&out->errors);
    br_buf_dispose(&out->heading);
    return went_well;
}
