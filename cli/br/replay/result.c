#include "cli/br/replay/result.h"

#include "cli/br/report.h"

enum { KEPT_INPUTS = 100 };

static void put_word(br_buf *line, const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    bool is_plain = *word && strspn(word, PLAIN) == strlen(word);
    br_buf_puts(line, is_plain ? " " : " '");
    for (; *word; word++) br_buf_str(line, *word == '\'' ? BR_S("'\\''") : (br_str){word, 1});
    br_buf_puts(line, is_plain ? "" : "'");
}

static void put_flag(br_buf *line, const char *flag, const char *value) {
    put_word(line, flag);
    put_word(line, value);
}

static void put_settings(br_buf *line, const br_settings *settings) {
    const idx_settings *rules = &settings->rules;
    if (rules->fallback != IDX_FALLBACK_SHARED)
        put_flag(line, "--invocation-fallback", REPLAY_LANE_NAMES[rules->fallback]);
    BR_EACH(glob, rules->always) put_flag(line, "--always", glob->ptr);
    BR_EACH(glob, rules->ignored) put_flag(line, "--ignore", glob->ptr);
    BR_EACH(glob, rules->independent) put_flag(line, "--independent", glob->ptr);
    BR_EACH(input, rules->declared)
        if (strcmp(input->tests, "*") == 0) put_flag(line, "--input", input->files);
    if (settings->forks) br_buf_printf(line, " --forks %u", settings->forks);
    if (settings->timeout_seconds) br_buf_printf(line, " --timeout %u", settings->timeout_seconds);
}

/* It starts from the same base, since the index that was carried may be part of the cause. */
static json_t *reproduction(replay *r, const json_t *miss) {
    br_buf line = {0};
    br_buf_puts(&line, "br replay");
    put_settings(&line, r->settings);
    if (r->options.folder) put_flag(&line, "--dir", r->folder);
    if (r->options.is_fresh) put_word(&line, "--fresh");
    if (json_object_get(miss, "mutant")) put_flag(&line, "--mutant", report_text(miss, "mutant"));
    br_buf_printf(&line, " " REPLAY_SHORT ".." REPLAY_SHORT " --", r->commits.items[0].id, report_text(miss, "commit"));
    for (char **word = r->options.build; *word; word++) put_word(&line, *word);
    json_t *text = report_string(br_buf_view(&line));
    br_buf_dispose(&line);
    return text;
}

static int by_cost(const void *first, const void *second) {
    const json_t *a = *(json_t *const *)first, *b = *(json_t *const *)second;
    json_int_t difference = report_number(b, "selected") - report_number(a, "selected");
    return difference ? (difference > 0) - (difference < 0) : strcmp(report_text(a, "name"), report_text(b, "name"));
}

static json_t *costliest(json_t *parts, size_t most) {
    json_t **rows = br_alloc(json_object_size(parts), sizeof *rows), *part, *list = json_array();
    size_t count = 0;
    const char *name;
    json_object_foreach(parts, name, part) {
        rows[count] = json_pack("{s:s}", "name", name);
        json_object_update(rows[count++], part);
    }
    qsort(rows, count, sizeof *rows, by_cost);
    for (size_t i = 0; i < count; i++) {
        if (i < most) json_array_append(list, rows[i]);
        json_decref(rows[i]);
    }
    free(rows);
    return list;
}

static json_t *counts(const json_t *tally, const char *const *keys) {
    json_t *copy = json_object();
    for (; *keys; keys++) report_increase(copy, *keys, report_number(tally, *keys));
    return copy;
}

json_t *result_new(replay *r, json_t *sum) {
    static const char *const LISTS[] = {"misses",   "flaky",    "spurious", "unbuilt",
                                        "warnings", "unjudged", "commits",  "mutant_runs"};
    json_t *result = counts(sum, BR_ANY("pairs", "executions", "test_us", "new_failures", "mutants", "mutants_killed",
                                        "killers", "runs_by_build"));
    json_t *compared = json_object(), *miss;
    for (size_t i = 0; i <= REPLAY_LANES; i++) {
        const char *name = i < REPLAY_LANES ? REPLAY_LANE_NAMES[i] : REPLAY_CLASS_RULE;
        json_object_set_new(compared, name,
                            counts(json_object_get(json_object_get(sum, "compared"), name),
                                   BR_ANY("selected", "selected_us", "would_miss", "killers_selected")));
    }
    const char *chosen = REPLAY_LANE_NAMES[r->settings->rules.fallback];
    json_object_update(result, json_object_get(compared, chosen));
    json_object_set_new(result, "invocation_fallback", json_string(chosen));
    json_object_set_new(result, "compared", compared);
    json_object_set_new(result, "rules", costliest(json_object_get(sum, "rules"), SIZE_MAX));
    json_object_set_new(result, "inputs", costliest(json_object_get(sum, "inputs"), KEPT_INPUTS));
    for (size_t i = 0; i < BR_COUNT(LISTS); i++) {
        json_t *list = json_object_get(sum, LISTS[i]);
        json_object_set_new(result, LISTS[i], list ? json_incref(list) : json_array());
    }
    size_t i;
    json_array_foreach(json_object_get(result, "misses"), i, miss)
        json_object_set_new(miss, "reproduce", reproduction(r, miss));
    return result;
}
