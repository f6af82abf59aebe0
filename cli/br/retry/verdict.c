/* Puts a verdict into words. */
#include "cli/br/report.h"
#include "cli/br/retry/inquest.h"

enum { MOST_NAMED_TESTS = 20 };

static void put_argument(br_buf *out, br_str id) {
    br_buf_puts(out, " '");
    for (size_t i = 0; i < id.len; i++) br_buf_printf(out, id.ptr[i] == '\'' ? "'\\''" : "%c", id.ptr[i]);
    br_buf_u1(out, '\'');
}

static void put_command(br_buf *out, const inquest *i) {
    suspect_list line = {0};
    if (i->verdict == POLLUTED)
        line = inquest_culprit(i) && !i->needs_company ? inquest_line_up(i, i->enough - 1, 1)
                                                       : inquest_line_up(i, 0, i->enough);
    if (i->verdict != FLAKY && !i->never_ran && line.len <= MOST_NAMED_TESTS) {
        br_buf_puts(out, line.len ? "br test --forks 1" : "br test");
        BR_EACH(s, line)
            if (!br_str_eq(s->test.id, i->test.id)) put_argument(out, s->test.id);
        put_argument(out, i->test.id);
    }
    free(line.items);
}

static void put_culprit(br_buf *out, const inquest *i) {
    const suspect *culprit = inquest_culprit(i);
    if (!culprit)
        br_buf_printf(out, "%u other tests, which there was no time to narrow down", i->enough);
    else if (br_str_eq(culprit->test.id, i->test.id))
        br_buf_puts(out, "its own earlier invocations");
    else
        br_buf_str(out, culprit->test.id);
    if (culprit && culprit->state) br_buf_printf(out, ", which writes the %s", culprit->state);
    if (i->needs_company) br_buf_printf(out, ", together with %u more", i->enough - 1);
}

static void put_finding(br_buf *out, const inquest *i) {
    br_str method = br_str_after_last(i->test.id, '#'),
           row = i->failure->label.len ? i->failure->label : i->failure->address;
    br_buf_str(out, i->test.id);
    if (!br_str_eq(i->test.exact, i->test.address) && !br_str_eq(i->failure->label, method))
        br_buf_printf(out, " %.*s",
                      BR_FMT(br_str_eq(br_str_head(row, method.len), method) ? br_str_from(row, method.len) : row));
    if (i->verdict == BROKEN) {
        br_buf_puts(out,
                    i->never_ran ? " is broken, and cannot be run alone" : " is broken: it does not pass alone either");
    } else if (i->verdict == POLLUTED) {
        br_buf_puts(out, " is polluted: it passes alone, and fails again after ");
        put_culprit(out, i);
    } else if (i->verdict == NEEDS) {
        br_buf_puts(out, " needs another test first: it fails alone, and passes after ");
        put_culprit(out, i);
        if (i->has_passed) br_buf_puts(out, ". Selection had left that out, and now takes the two together");
    } else if (!i->has_passed) {
        br_buf_puts(out, " is flaky: it failed each rerun that --retry allows, and passed later");
    } else if (i->attempts > 1) {
        br_buf_printf(out, " is flaky: alone, it passed at rerun %u", i->attempts);
    } else {
        br_buf_puts(out, " is flaky: it passes alone, and no order explains the failure");
        if (i->too_few < i->suspects.len && i->on_trial <= i->too_few)
            br_buf_printf(out, ", but there was no time to try %u earlier tests", i->suspects.len - i->too_few);
    }
}

json_t *inquest_report(const inquest *i) {
    static const char *const VERDICTS[] = {
        [BROKEN] = "broken", [POLLUTED] = "polluted", [NEEDS] = "needs", [FLAKY] = "flaky"};
    br_buf text = {0}, command = {0};
    put_finding(&text, i);
    put_command(&command, i);
    const suspect *culprit = inquest_culprit(i);
    json_t *entry =
        json_pack("{s:o, s:s, s:b, s:i, s:o, s:o*, s:o*, s:o*}", "id", report_string(i->test.id), "verdict",
                  VERDICTS[i->verdict], "passed", i->has_passed, "jvms", (int)i->jvms, "text",
                  report_string(br_buf_view(&text)), "other", culprit ? report_string(culprit->test.id) : NULL, "state",
                  culprit && culprit->state ? report_string(br_str_of(culprit->state)) : NULL, "command",
                  command.len ? report_string(br_buf_view(&command)) : NULL);
    br_buf_dispose(&text);
    br_buf_dispose(&command);
    return entry;
}
