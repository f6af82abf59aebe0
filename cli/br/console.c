#include "cli/br/console.h"

#include "common/file.h"
#include "common/utf8.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_WORD = 32, MOST_TYPOS = 2 };

static void say(const char *format, va_list args) {
    char message[2048];
    (void)vsnprintf(message, sizeof message, format, args);
    br_buf line = {0};
    br_buf_puts(&line, "br: ");
    console_put_text(&line, br_str_of(message));
    br_buf_u1(&line, '\n');
    br_fd_write(STDERR_FILENO, br_buf_view(&line));
    br_buf_dispose(&line);
}

void console_say(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
}

int console_refuse(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    return BR_EXIT_USAGE;
}

void console_put_text(br_buf *out, br_str text) {
    size_t start = out->len;
    br_buf_str(out, text);
    for (size_t i = start, len; i < out->len; i += len ? len : 1) {
        uint8_t c = (uint8_t)out->data[i];
        len = br_utf8_length(br_str_from(br_buf_view(out), i));
        if (c < ' ' || c == 0x7F || (c == 0xC2 && len && (uint8_t)out->data[i + 1] < 0xA0)) len = 0;
        if (!len) out->data[i] = '?';
    }
}

static size_t edit_distance(br_str a, br_str b) {
    size_t row[LONGEST_WORD + 1];
    if (b.len > LONGEST_WORD) return SIZE_MAX;
    for (size_t k = 0; k <= LONGEST_WORD; k++) row[k] = k;
    for (size_t i = 0; i < a.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t k = 0; k < b.len; k++) {
            size_t best = diagonal + (a.ptr[i] != b.ptr[k]);
            diagonal = row[k + 1];
            if (row[k] + 1 < best) best = row[k] + 1;
            row[k + 1] = diagonal + 1 < best ? diagonal + 1 : best;
        }
    }
    return row[b.len];
}

void console_put_suggestion(br_buf *out, br_str given, const char *const *words) {
    const char *best = NULL;
    for (size_t nearest = MOST_TYPOS + 1; *words; words++) {
        size_t distance = edit_distance(given, br_str_of(*words));
        if (distance >= nearest) continue;
        nearest = distance;
        best = *words;
    }
    if (best) br_buf_printf(out, "; did you mean '%s'?", best);
}

void console_put_duration(br_buf *out, double milliseconds) {
    long seconds = (long)(milliseconds / 1000 + 0.5);
    if (milliseconds < 999.5)
        br_buf_printf(out, "%.0f ms", milliseconds);
    else if (seconds < 100)
        br_buf_printf(out, "%.1f s", milliseconds / 1000);
    else
        br_buf_printf(out, "%ld min %ld s", seconds / 60, seconds % 60);
}

int console_finish(br_buf *text) {
    bool written = !text->failed && br_fd_write(STDOUT_FILENO, br_buf_view(text));
    int status = written ? BR_EXIT_OK : console_refuse("cannot write the result: %s", strerror(errno));
    br_buf_dispose(text);
    return status;
}
