/* The report as GitHub-flavoured Markdown, short enough for a pull request's comment. */
#include "cli/br/console.h"
#include "cli/br/page/digest.h"

#include <ctype.h>
#include <inttypes.h>

/* GitHub refuses a comment of more than 65,536 characters. One more item, of six texts, fits after ROOM. */
enum { ROOM = 50000, LONGEST_TEXT = 400, SHOWN_GROUPS = 15, SHOWN_TASKS = 30, SHOWN_NAMES = 3 };

static bool holds_only(br_str text, const char *marks) {
    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)text.ptr[i] < 0x80 && !isalnum((uint8_t)text.ptr[i]) && !strchr(marks, text.ptr[i])) return false;
    return true;
}

/* As code, where nothing becomes markup, a link or a mention. */
static void put_code(br_buf *out, br_str whole) {
    br_str text = br_str_head(whole, LONGEST_TEXT);
    while (text.len && text.len < whole.len && ((uint8_t)whole.ptr[text.len] & 0xC0) == 0x80) text.len--;
    bool is_plain = text.len && holds_only(text, " .,:;/#$@_-=+*'(){}");
    br_buf_puts(out, is_plain ? "`" : "<code>");
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = (uint8_t)text.ptr[i];
        if (is_plain || holds_only((br_str){text.ptr + i, 1}, " .,#()-"))
            br_buf_u1(out, c);
        else
            br_buf_printf(out, "&#%d;", iscntrl(c) ? '?' : c);
    }
    br_buf_printf(out, "%s%s", text.len < whole.len ? "..." : "", is_plain ? "`" : "</code>");
}

/* Whether a sentence could start a list, a link, or a reference such as #12. */
static bool has_second_meaning(br_str text) {
    size_t digits = 0;
    while (digits < text.len && isdigit((uint8_t)text.ptr[digits])) digits++;
    bool has_reference = false;
    for (size_t i = 1; i < text.len; i++) has_reference |= text.ptr[i - 1] == '#' && isdigit((uint8_t)text.ptr[i]);
    return !isalnum((uint8_t)text.ptr[0]) || br_str_starts_any(br_str_from(text, digits), BR_ANY(".", ")")) ||
           has_reference || br_str_has(text, "//") || br_str_has(text, "www.");
}

static void put_prose(br_buf *out, br_str text) {
    if (text.len && text.len <= LONGEST_TEXT && holds_only(text, " .,:;/-=#'()") && !has_second_meaning(text))
        br_buf_str(out, text);
    else
        put_code(out, text);
}

/* Whether a list may go on. If not, this closes it. */
static bool has_room(br_buf *out, size_t shown, size_t count, size_t most) {
    if (shown < most && out->len < ROOM) return true;
    br_buf_printf(out, "\n... and %zu more, which `br report --format json` lists.\n", count - shown);
    return false;
}

static void put_tasks(br_buf *out, const digest *d) {
    br_buf_puts(out, "\n| Task | Mode | Ran | Why |\n|---|---|--:|---|\n");
    size_t i;
    const json_t *task;
    json_array_foreach(d->tasks, i, task) {
        if (!has_room(out, i, json_array_size(d->tasks), SHOWN_TASKS)) break;
        br_buf_puts(out, "| ");
        put_code(out, digest_text(task, "name"));
        br_buf_puts(out, " | ");
        put_prose(out, digest_text(task, "mode"));
        if (json_object_get(task, "untracked"))
            br_buf_puts(out, " | all | ");
        else
            br_buf_printf(out, " | %" PRIu64 " of %" PRIu64 " | ", digest_count(task, "selected"),
                          digest_count(task, "total"));
        put_prose(out, digest_text(task, "reason"));
        br_buf_puts(out, " |\n");
    }
}

static void put_members(br_buf *out, const digest_group *group) {
    digest_groups classes;
    digest_by_class(&classes, group);
    br_buf_puts(out, ": **");
    digest_put_tests(out, group->executions);
    br_buf_puts(out, "**");
    bool names_tests = group->tests.len <= SHOWN_NAMES;
    for (uint32_t i = 0; i < (names_tests ? group->tests.len : classes.len) && i < SHOWN_NAMES; i++) {
        br_buf_puts(out, i || names_tests ? ", " : " in ");
        put_code(out, names_tests ? digest_text(group->tests.items[i].row, "id") : classes.items[i].name);
    }
    if (classes.len > SHOWN_NAMES) br_buf_printf(out, " and %u more", classes.len - SHOWN_NAMES);
    digest_groups_dispose(&classes);
}

static void put_groups(br_buf *out, const char *heading, const digest_groups *groups) {
    if (groups->len) br_buf_printf(out, "\n### %s\n\n", heading);
    for (uint32_t i = 0; i < groups->len && has_room(out, i, groups->len, SHOWN_GROUPS); i++) {
        br_buf_puts(out, "- ");
        put_prose(out, groups->items[i].name);
        if (groups->items[i].tests.len) put_members(out, &groups->items[i]);
        br_buf_u1(out, '\n');
    }
}

static void put_retry(br_buf *out, const json_t *retry) {
    static const char *const PARTS[][2] = {{"other", "Other test"}, {"state", "State"}, {"command", "Reproduce with"}};
    br_buf_puts(out, "- ");
    put_code(out, digest_text(retry, "id"));
    br_buf_puts(out, ": **");
    put_prose(out, digest_text(retry, "verdict"));
    br_buf_printf(out, "**, %s on retry. ", json_is_true(json_object_get(retry, "passed")) ? "passed" : "failed");
    put_prose(out, digest_text(retry, "text"));
    br_buf_u1(out, '\n');
    for (size_t i = 0; i < BR_COUNT(PARTS); i++) {
        if (!digest_text(retry, PARTS[i][0]).len) continue;
        br_buf_printf(out, "  - %s: ", PARTS[i][1]);
        put_code(out, digest_text(retry, PARTS[i][0]));
        br_buf_u1(out, '\n');
    }
}

static void put_retries(br_buf *out, const digest *d) {
    if (d->retries.len) br_buf_puts(out, "\n### Retried\n\n");
    for (uint32_t i = 0; i < d->retries.len && has_room(out, i, d->retries.len, SHOWN_GROUPS); i++)
        put_retry(out, d->retries.items[i].row);
}

static void put_tests(br_buf *out, const digest *d, report_listing listing) {
    uint32_t count = d->tests.len;
    while (count && listing < LIST_ALL && strcmp(digest_status(&d->tests.items[count - 1]), "skipped") == 0) count--;
    if (!count) return;
    br_buf_printf(out, "\n<details><summary>%s</summary>\n\n| Result | Test | Why |\n|---|---|---|\n",
                  listing == LIST_ALL ? "Each test, and why it ran or not" : "The tests that ran, and why");
    for (uint32_t i = 0; i < count && has_room(out, i, count, SIZE_MAX); i++) {
        const digest_test *test = &d->tests.items[i];
        const char *status = digest_status(test);
        br_buf_printf(out, "| %s | ", strcmp(status, "failed") == 0 ? "**failed**" : status);
        put_code(out, digest_text(test->row, "id"));
        br_buf_puts(out, " | ");
        put_prose(out, digest_text(test->row, "reason"));
        br_buf_puts(out, " |\n");
    }
    br_buf_puts(out, "\n</details>\n");
}

void page_put_markdown(br_buf *out, const digest *d, report_listing listing) {
    br_buf_puts(out, "## br: ");
    digest_put_headline(out, d);
    br_buf_printf(out, "\n\n%" PRIu64 " skipped; saved %s", d->total - d->selected,
                  d->saved_ms > 0 ? "about " : "no time");
    if (d->saved_ms > 0) console_put_duration(out, d->saved_ms);
    br_buf_puts(out, " after br's own ");
    console_put_duration(out, d->own_ms);
    br_buf_puts(out, ".\n");
    put_tasks(out, d);
    put_groups(out, "Warnings", &d->notes);
    put_retries(out, d);
    put_groups(out, "Changes, and the tests that they select", &d->changes);
    put_groups(out, "Tests that always run", &d->always);
    put_tests(out, d, listing);
}
