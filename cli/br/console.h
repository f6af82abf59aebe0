/* What `br` prints for people, and how it exits. */
#ifndef BR_CONSOLE_H
#define BR_CONSOLE_H

#include "common/buf.h"

/* Otherwise `br BUILD...` exits as the build does. */
enum { BR_EXIT_OK = 0, BR_EXIT_USAGE = 2, BR_EXIT_CANNOT_RUN = 126, BR_EXIT_NOT_FOUND = 127 };

/* One line on stderr, after "br: ". */
void console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and gives BR_EXIT_USAGE. */
int console_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Appends text from tests or files, with control codes and all that is not UTF-8 made harmless. */
void console_put_text(br_buf *out, br_str text);
/* Appends "; did you mean 'x'?" if one of `words`, which ends in NULL, is close to `given`. */
void console_put_suggestion(br_buf *out, br_str given, const char *const *words);
void console_put_duration(br_buf *out, double milliseconds);
/* Writes and disposes of `text`. Gives the exit status for a command whose result it is. */
int console_finish(br_buf *text);

#endif
