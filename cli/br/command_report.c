/* `br report`: the last run. */
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/report.h"

#include <unistd.h>

enum { TEXT, JSON };

int command_report(br_settings *settings, char **arguments) {
    br_strs words = {0};
    size_t format = TEXT;
    bool is_usable = command_parse(&words, &format, settings, arguments, BR_ANY("text", "json"));
    free(words.items);
    if (!is_usable) return BR_EXIT_USAGE;
    if (words.len) return console_refuse("`br report` takes only options");
    const char *path = summary_path(&settings->arena, settings->root);
    if (access(path, F_OK) != 0) return console_refuse("no build has run tests under br here; try `br mvn test`");
    json_t *report = json_load_file(path, 0, NULL), *tasks = json_object_get(report, "tasks"), *task;
    br_buf out = {0};
    size_t i;
    if (format == JSON) summary_put_json(&out, tasks);
    if (format == TEXT) {
        json_array_foreach(tasks, i, task)
            summary_put_tests(&out, task, settings->explain ? LIST_ALL : LIST_RUNNING, true);
        summary_put(&out, tasks);
    }
    int status =
        json_is_array(tasks) ? console_finish(&out) : console_refuse("%s is damaged; the next build replaces it", path);
    br_buf_dispose(&out);
    json_decref(report);
    return status;
}
