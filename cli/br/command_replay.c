/* `br replay`: what selection would have done on a range of commits. */
#include "cli/br/build_line.h"
#include "cli/br/child.h"
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/replay/result.h"
#include "cli/br/replay/walk.h"
#include "cli/br/report.h"

#define EXAMPLE "`br replay HEAD~20..HEAD -- mvn test`"

enum { TEXT, JSON };
enum { EXIT_MISS = 1 };

static int take_number(uint32_t *number, const char *flag, const char *value, br_error *err) {
    if (settings_read_number(number, br_str_of(value))) return 0;
    return br_fail(err, BR_EFAIL, "%s takes " SETTINGS_NUMBER ", not '%s'", flag, value);
}

/* As settings_take_flag, for replay's own. */
static int take_flag(replay_options *options, char ***arguments, br_error *err) {
    const struct {
        const char *name, **text;
        uint32_t *number;
    } flags[] = {{"--mutants", NULL, &options->mutants},
                 {"--seed", NULL, &options->seed},
                 {"--mutate", &options->mutate, NULL},
                 {"--mutant", &options->mutant, NULL},
                 {"--dir", &options->folder, NULL}};
    const char *word = **arguments, *joined = strchr(word, '=');
    if (strcmp(word, "--fresh") == 0) {
        options->is_fresh = true;
        ++*arguments;
        return 0;
    }
    for (size_t i = 0; i < BR_COUNT(flags); i++) {
        if (!br_str_is(br_str_before(br_str_of(word), '='), flags[i].name)) continue;
        const char *value = joined ? joined + 1 : *++*arguments;
        if (!value || !*value || strcmp(value, "--") == 0)
            return br_fail(err, BR_EFAIL, "%s needs a value", flags[i].name);
        ++*arguments;
        if (flags[i].number) return take_number(flags[i].number, flags[i].name, value, err);
        *flags[i].text = value;
        return 0;
    }
    return BR_EABSENT;
}

/* Gives the word that names a project by an absolute path, which the scratch checkout would not stand in for. */
static const char *find_absolute_project(char **build) {
    for (char **word = build + 1; *word; word++) {
        br_str value = br_str_of(*word), flag = br_str_split(&value, '=');
        if (br_str_starts(flag, "-f/") || br_str_starts(flag, "-p/")) return *word;
        if (!br_str_is_any(flag, BR_ANY("-f", "--file", "-p", "--project-dir", "-b", "--build-file"))) continue;
        if (!value.len) value = br_str_of(word[1]);
        if (br_str_starts(value, "/")) return value.ptr;
    }
    return NULL;
}

static int check_build(char **build, br_error *err) {
    if (!build || !*build) return br_fail(err, BR_EFAIL, "name a range and a build, as in " EXAMPLE);
    if (build_tool_of(*build) == TOOL_UNKNOWN) return br_fail(err, BR_EFAIL, "%s is neither Maven nor Gradle", *build);
    if (!child_exists(*build)) return br_fail(err, BR_EFAIL, "%s is not on the PATH", *build);
    if (find_absolute_project(build))
        return br_fail(err, BR_EFAIL, "%s would build your own checkout; give a relative path",
                       find_absolute_project(build));
    /* Old commits must not be released, least of all with failing tests ignored. */
    for (char **word = build + 1; *word; word++) {
        br_str goal = br_str_after_last(br_str_of(*word), ':');
        bool is_value = **word == '-' || br_str_is_any(br_str_of(word[-1]), BR_ANY("-pl", "--projects", "-P", "-x"));
        if (!is_value && (br_str_is_any(goal, BR_ANY("deploy", "site-deploy")) || br_str_starts(goal, "publish") ||
                          br_str_starts(br_str_of(*word), "release:")))
            return br_fail(err, BR_EFAIL, "'%s' would publish old commits; replay a build that only tests", *word);
    }
    return 0;
}

static int check_options(const replay_options *options, const br_settings *settings, br_error *err) {
    if (!options->range) return br_fail(err, BR_EFAIL, "name one range before --, as in " EXAMPLE);
    if (options->mutant && options->mutants) return br_fail(err, BR_EFAIL, "give --mutant or --mutants, not both");
    if (options->mutate && !options->mutants) return br_fail(err, BR_EFAIL, "--mutate needs --mutants");
    if (settings->all || settings->off)
        return br_fail(err, BR_EFAIL, "`%s` is set, which leaves no selection to replay",
                       settings->all ? "all" : "off");
    return 0;
}

static bool parse(replay_options *options, size_t *format, br_settings *settings, char **arguments) {
    BR_VEC(char *) others = {0};
    br_strs words = {0};
    br_error err;
    int rc = 0;
    while (rc == 0 && *arguments && strcmp(*arguments, "--") != 0) {
        if ((rc = take_flag(options, &arguments, &err)) != BR_EABSENT) continue;
        BR_PUSH(others, *arguments++);
        rc = 0;
    }
    BR_PUSH(others, NULL);
    if (rc == 0) options->build = *arguments ? arguments + 1 : NULL;
    if (rc == 0) rc = check_build(options->build, &err);
    bool is_usable = rc == 0 && command_parse(&words, format, settings, others.items, BR_ANY("text", "json"));
    if (words.len == 1) options->range = words.items[0].ptr;
    if (is_usable) rc = check_options(options, settings, &err);
    if (rc < 0) console_say("%s", err.message);
    free(others.items);
    free(words.items);
    return is_usable && rc == 0;
}

static int print(json_t *result, size_t format) {
    br_buf out = {0};
    char *json = format == JSON ? json_dumps(result, JSON_COMPACT) : NULL;
    if (json) br_buf_printf(&out, "%s\n", json);
    if (format == TEXT) result_put_text(&out, result);
    free(json);
    return console_finish(&out);
}

static int conclude(replay *r, const json_t *result) {
    const json_t *misses = json_object_get(result, "misses");
    br_error err;
    if (json_array_size(misses)) {
        if (walk_stage_miss(r, json_array_get(misses, json_array_size(misses) - 1), &err) == 0)
            console_say("%s holds the last miss: try `br select --explain TEST` there", r->working);
        return EXIT_MISS;
    }
    if (!report_number(result, "pairs")) return console_refuse("no two commits of the range could be built");
    if ((r->options.mutants || r->options.mutant) && !report_number(result, "mutants"))
        return console_refuse(json_array_size(json_object_get(result, "unjudged")) ? "no mutant could be run"
                                                                                   : "found no code to mutate");
    return BR_EXIT_OK;
}

int command_replay(br_settings *settings, char **arguments) {
    replay r = {.settings = settings};
    size_t format = TEXT;
    if (!parse(&r.options, &format, settings, arguments)) return BR_EXIT_USAGE;
    json_t *sum = json_object();
    br_error err;
    int status = walk_history(sum, &r, &err) < 0 ? console_refuse("%s", err.message) : BR_EXIT_OK;
    if (status == BR_EXIT_OK) {
        json_t *result = result_new(&r, sum);
        status = print(result, format);
        if (status == BR_EXIT_OK) status = conclude(&r, result);
        json_decref(result);
    }
    json_decref(sum);
    walk_dispose(&r);
    return status;
}
