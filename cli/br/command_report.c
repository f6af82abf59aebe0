/* `br report`: the last run. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/page/digest.h"

#include <unistd.h>

enum { TEXT, JSON, MARKDOWN, HTML };

static void put_report(br_buf *out, json_t *tasks, size_t format, const br_settings *settings) {
    report_listing listing = settings->explain ? LIST_ALL : LIST_RUNNING;
    if (format == JSON) {
        summary_put_json(out, tasks);
    } else if (format == TEXT) {
        summary_put(out, tasks, listing);
    } else {
        digest d;
        digest_init(&d, tasks);
        if (format == MARKDOWN) page_put_markdown(out, &d, listing);
        if (format == HTML) page_put_html(out, &d, br_str_after_last(br_str_of(settings->root), '/'));
        digest_dispose(&d);
    }
}

int command_report(br_settings *settings, char **arguments) {
    br_strs words = {0};
    size_t format = TEXT;
    bool is_usable = command_parse(&words, &format, settings, arguments, BR_ANY("text", "json", "markdown", "html"));
    free(words.items);
    if (!is_usable) return BR_EXIT_USAGE;
    if (words.len) return console_refuse("`br report` takes only options");
    const char *path = summary_path(&settings->arena, settings->root);
    if (access(path, F_OK) != 0) return console_refuse("no build has run tests under br here; try `br mvn test`");
    json_t *report = json_load_file(path, 0, NULL), *tasks = json_object_get(report, "tasks");
    br_buf out = {0};
    if (json_is_array(tasks)) put_report(&out, tasks, format, settings);
    int status =
        json_is_array(tasks) ? console_finish(&out) : console_refuse("%s is damaged; the next build replaces it", path);
    json_decref(report);
    return status;
}
