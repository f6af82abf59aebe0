/* The report as one HTML page that loads nothing. It is complete without its script, which adds the search. */
#include "cli/br/console.h"
#include "cli/br/page/digest.h"

#include <inttypes.h>

#define EMBED(symbol, path)                                                                                            \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                         \
    extern const char symbol[] __attribute__((visibility("hidden")))
EMBED(PAGE_STYLE, "cli/br/page/page.css");
EMBED(PAGE_SCRIPT, "cli/br/page/page.js");

/* ROW is the height of a `.reached li` in page.css. */
enum { SHOWN_CHANGES = 25, SHOWN_CLASSES = 6, SHOWN_METHODS = 8, ROW = 28, WIDEST_RIBBON = 18, FAN = 100 };

static void put_escaped(br_buf *out, br_str text) {
    for (size_t i = 0; i < text.len; i++) {
        switch (text.ptr[i]) {
        case '<': br_buf_puts(out, "&lt;"); break;
        case '>': br_buf_puts(out, "&gt;"); break;
        case '&': br_buf_puts(out, "&amp;"); break;
        case '"': br_buf_puts(out, "&quot;"); break;
        default: br_buf_put(out, text.ptr + i, 1);
        }
    }
}

/* Writes `markup`, with each "%" replaced by the next of `texts`, escaped. Nothing else writes a report's text. */
static void put_filled(br_buf *out, br_str markup, const br_str *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        br_buf_str(out, br_str_split(&markup, '%'));
        put_escaped(out, texts[i]);
    }
    br_buf_str(out, markup);
}
#define PUT(out, markup, ...)                                                                                          \
    put_filled(out, br_str_of(markup), (const br_str[]){__VA_ARGS__}, BR_COUNT(((const br_str[]){__VA_ARGS__})))

static double percent_of(uint64_t part, uint64_t whole) {
    return part >= whole ? (part ? 100 : 0) : 100 * (double)part / (double)whole;
}

static void put_figures(br_buf *out, const digest *d) {
    br_buf_puts(out, "<dl class=\"figures\"><div class=\"saved\"><dt>Time saved</dt><dd>");
    if (d->saved_ms > 0)
        console_put_duration(out, d->saved_ms);
    else
        br_buf_puts(out, "none");
    br_buf_puts(out, "<small>after br's own ");
    console_put_duration(out, d->own_ms);
    br_buf_printf(out,
                  "</small></dd></div><div><dt>Ran</dt><dd>%" PRIu64 "<small>%.1f%% of the tests</small></dd></div>"
                  "<div><dt>Skipped</dt><dd>%" PRIu64 "<small>unaffected since they passed</small></dd></div>"
                  "<div%s><dt>Failed</dt><dd>%" PRIu64 "</dd></div></dl>\n",
                  d->selected, percent_of(d->selected, d->total), d->total - d->selected,
                  d->failed ? " class=\"failed\"" : "", d->failed);
}

static void put_notes(br_buf *out, const digest *d) {
    if (!d->notes.len) return;
    br_buf_puts(out, "<section id=\"warnings\"><h2>Warnings</h2><ul class=\"card\">\n");
    BR_EACH(note, d->notes) PUT(out, "<li>%</li>\n", note->name);
    br_buf_puts(out, "</ul></section>\n");
}

static void put_retries(br_buf *out, const digest *d) {
    if (!d->retries.len) return;
    br_buf_puts(out, "<section id=\"retries\"><h2>Retried</h2><ul class=\"card\">\n");
    BR_EACH(retry, d->retries) {
        const json_t *row = retry->row;
        br_str ending = json_is_true(json_object_get(row, "passed")) ? BR_S("passed") : BR_S("failed");
        PUT(out, "<li><span class=\"tag %\">%</span> <code>%</code> <small>% on retry</small><p>%</p>", ending,
            digest_text(row, "verdict"), digest_text(row, "id"), ending, digest_text(row, "text"));
        if (digest_text(row, "other").len) PUT(out, "<p>Other test: <code>%</code></p>", digest_text(row, "other"));
        if (digest_text(row, "state").len) PUT(out, "<p>State: <code>%</code></p>", digest_text(row, "state"));
        if (digest_text(row, "command").len) PUT(out, "<pre>%</pre>", digest_text(row, "command"));
        br_buf_puts(out, "</li>\n");
    }
    br_buf_puts(out, "</ul></section>\n");
}

/* The last row that is shown stands for all the classes from there on. */
static uint64_t executions_in_row(const digest_groups *classes, uint32_t row) {
    uint64_t sum = 0;
    for (uint32_t i = row; i < classes->len && (i == row || row == SHOWN_CLASSES - 1); i++)
        sum += classes->items[i].executions;
    return sum;
}

/* A ribbon from the change to each row, as wide as that row's share of `widest`. */
static void put_fan(br_buf *out, const digest_groups *classes, uint32_t rows, uint64_t widest) {
    double widths[SHOWN_CLASSES] = {0}, start = (double)rows * ROW / 2;
    for (uint32_t row = 0; row < rows; row++) {
        widths[row] = 2 + (WIDEST_RIBBON - 2) * percent_of(executions_in_row(classes, row), widest) / 100;
        start -= widths[row] / 2;
    }
    br_buf_printf(out, "<svg width=\"%d\" height=\"%u\" aria-hidden=\"true\">", FAN, rows * ROW);
    for (uint32_t row = 0; row < rows; row++) {
        double from = start + widths[row] / 2, to = (row + 0.5) * ROW;
        start += widths[row];
        br_buf_printf(out, "<path d=\"M0 %.1fC%d %.1f %d %.1f %d %.1f\" stroke-width=\"%.1f\"/>", from, FAN / 2, from,
                      FAN / 2, to, FAN, to, widths[row]);
    }
    br_buf_puts(out, "</svg>");
}

static void put_reached_class(br_buf *out, const digest_group *tests) {
    bool has_failed = false;
    BR_EACH(test, tests->tests) has_failed |= strcmp(digest_status(test), "failed") == 0;
    br_buf_printf(out, "<li%s><b>%" PRIu64 "</b>", has_failed ? " class=\"failed\"" : "", tests->executions);
    PUT(out, "<code title=\"%\">%</code> <small>", tests->name, br_str_after_last(tests->name, '.'));
    for (uint32_t i = 0; i < tests->tests.len && i <= SHOWN_METHODS; i++)
        PUT(out, i ? ", %" : "%",
            i < SHOWN_METHODS ? br_str_from(digest_text(tests->tests.items[i].row, "id"), tests->name.len + 1)
                              : BR_S("..."));
    br_buf_puts(out, "</small></li>");
}

static void put_change(br_buf *out, const digest *d, uint32_t place) {
    const digest_group *change = &d->changes.items[place];
    const char *bracket = br_str_ends(change->name, ")") ? strstr(change->name.ptr, " (") : NULL;
    br_str what = bracket ? br_str_head(change->name, (size_t)(bracket - change->name.ptr)) : change->name;
    br_str where = br_str_from(change->name, what.len + 2);
    br_buf_printf(out, "<div class=\"radius\"><a class=\"change\" href=\"#tests\" data-change=\"%u\">", place);
    PUT(out, "<strong>%</strong><small>%</small><span>", what, br_str_head(where, where.len - 1));
    digest_put_tests(out, change->executions);
    br_buf_printf(out, "<meter max=\"100\" value=\"%.2f\" title=\"Its share of all tests\"></meter></span></a>",
                  percent_of(change->executions, d->total));
    digest_groups classes;
    digest_by_class(&classes, change);
    uint32_t rows = classes.len < SHOWN_CLASSES ? classes.len : SHOWN_CLASSES;
    put_fan(out, &classes, rows, d->changes.items[0].executions / 2 + 1);
    br_buf_puts(out, "<ul class=\"reached\">");
    for (uint32_t row = 0; row < rows; row++) {
        if (row + 1 < rows || rows == classes.len)
            put_reached_class(out, &classes.items[row]);
        else
            br_buf_printf(out, "<li><b>%" PRIu64 "</b><small>in %u more classes</small></li>",
                          executions_in_row(&classes, row), classes.len - row);
    }
    br_buf_puts(out, "</ul></div>\n");
    digest_groups_dispose(&classes);
}

static void put_changes(br_buf *out, const digest *d) {
    br_buf_printf(out, "<section id=\"changes\"><h2>Blast radius</h2><p>%s</p>\n",
                  d->changes.len ? "Each change, and the tests that it selects. A test that several changes reach "
                                   "stands under one of them."
                                 : "No change selected a test. The tasks below say why.");
    uint32_t place = 0;
    while (place < d->changes.len && place < SHOWN_CHANGES && d->changes.items[place].tests.len)
        put_change(out, d, place++);
    uint64_t reached = 0;
    BR_EACH(change, d->changes) reached += change->executions;
    if (reached && reached < d->selected) {
        br_buf_puts(out, "<p class=\"others\">");
        digest_put_tests(out, d->selected - reached);
        br_buf_puts(out, " ran for other reasons, which the table gives.</p>\n");
    }
    if (place < d->changes.len) {
        br_buf_printf(out, "<details><summary>Changes that are not drawn: %u</summary><ul class=\"card\">\n",
                      d->changes.len - place);
        for (; place < d->changes.len; place++) {
            PUT(out, "<li>% <small>adds ", d->changes.items[place].name);
            digest_put_tests(out, d->changes.items[place].executions);
            br_buf_puts(out, "</small></li>\n");
        }
        br_buf_puts(out, "</ul></details>");
    }
    br_buf_puts(out, "</section>\n");
}

static void put_always(br_buf *out, const digest *d) {
    br_buf_printf(out, "<section id=\"always\"><h2>Tests that always run</h2>%s\n",
                  d->always.len ? "<ul class=\"card\">" : "<p>This run showed none.</p>");
    BR_EACH(group, d->always) {
        br_buf_printf(out, "<li><details%s><summary><b>", group->tests.len <= SHOWN_METHODS ? " open" : "");
        digest_put_tests(out, group->executions);
        PUT(out, ":</b> %</summary>", group->name);
        BR_EACH(test, group->tests) PUT(out, "<p><code>%</code></p>", digest_text(test->row, "id"));
        br_buf_puts(out, "</details></li>\n");
    }
    br_buf_printf(out, "%s</section>\n", d->always.len ? "</ul>" : "");
}

static void put_tasks(br_buf *out, const digest *d) {
    br_buf_puts(out, "<section id=\"tasks\"><h2>Tasks</h2><table><thead><tr><th>Mode<th>Task<th>Why</thead><tbody>\n");
    size_t i;
    const json_t *task;
    json_array_foreach(d->tasks, i, task) {
        PUT(out, "<tr><td><span class=\"tag\">%</span><td><code>%</code><td>%", digest_text(task, "mode"),
            digest_text(task, "name"), digest_text(task, "reason"));
        if (!json_object_get(task, "untracked"))
            br_buf_printf(out, " <small>%" PRIu64 " of %" PRIu64 " ran</small>", digest_count(task, "selected"),
                          digest_count(task, "total"));
        br_buf_puts(out, "</tr>\n");
    }
    br_buf_puts(out, "</tbody></table></section>\n");
}

static void put_tests(br_buf *out, const digest *d) {
    br_buf_puts(out,
                "<section id=\"tests\"><h2>Reasons</h2><div class=\"controls\">"
                "<input id=\"search\" type=\"search\" placeholder=\"Search tests and reasons\" aria-label=\"Search\">"
                "<select id=\"status\" aria-label=\"Result\"><option value=\"\">All tests<option value=\"ran\">Ran"
                "<option value=\"failed\">Failed<option value=\"skipped\">Skipped</select>"
                "<button id=\"chosen\" title=\"Show all changes\" hidden></button><output id=\"count\"></output></div>"
                "<table><thead><tr><th>Result<th>Test<th>Why</thead><tbody>\n");
    br_map drawn = {0};
    for (uint32_t i = 0; i < d->changes.len && i < SHOWN_CHANGES; i++)
        *br_map_slot(&drawn, d->changes.items[i].name) = i;
    BR_EACH(test, d->tests) {
        br_str status = br_str_of(digest_status(test));
        uint32_t change = br_map_get(&drawn, digest_text(test->row, "change"));
        br_buf_puts(out, "<tr");
        if (change != BR_NONE) br_buf_printf(out, " data-change=\"%u\"", change);
        PUT(out, "><td><span class=\"tag %\">%</span> <td><code>%</code> ", status, status,
            digest_text(test->row, "id"));
        uint64_t executions = digest_count(test->row, "executions");
        if (executions > 1) br_buf_printf(out, "<small>&times;%" PRIu64 "</small> ", executions);
        if (json_array_size(d->tasks) > 1) PUT(out, "<small>%</small> ", digest_text(test->task, "name"));
        PUT(out, "<td>%</tr>\n", digest_text(test->row, "reason"));
    }
    br_map_dispose(&drawn);
    br_buf_puts(out, "</tbody></table><button id=\"more\" hidden>Show more</button></section>\n");
}

void page_put_html(br_buf *out, const digest *d, br_str project) {
    br_buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<link rel=\"icon\" href=\"data:,\"><title>br: ");
    digest_put_headline(out, d);
    br_buf_printf(out, "</title>\n<style>\n%s</style>\n<script>\n%s</script></head><body>\n", PAGE_STYLE, PAGE_SCRIPT);
    PUT(out, "<header><p>br report &middot; %</p><h1>", project);
    digest_put_headline(out, d);
    br_buf_puts(out, "</h1></header><main>\n");
    put_figures(out, d);
    put_notes(out, d);
    put_retries(out, d);
    put_changes(out, d);
    put_always(out, d);
    put_tests(out, d);
    put_tasks(out, d);
    br_buf_puts(out, "</main></body></html>\n");
}
