#include "cli/br/replay/tally.h"

#include "cli/br/report.h"
#include "common/file.h"

json_t *tally_part(json_t *tally, const char *key) {
    if (!json_is_object(json_object_get(tally, key))) json_object_set_new(tally, key, json_object());
    return json_object_get(tally, key);
}

json_t *tally_list(json_t *tally, const char *list, const replay_commit *commit) {
    if (!json_is_array(json_object_get(tally, list))) json_object_set_new(tally, list, json_array());
    json_t *entry = json_pack("{s:s, s:o}", "commit", commit->id, "subject", report_string(br_str_of(commit->subject)));
    json_array_append_new(json_object_get(tally, list), entry);
    return entry;
}

json_t *tally_list_tests(json_t *tally, const char *list, const replay_commit *commit, json_t *tests) {
    if (!json_object_size(tests)) return NULL;
    json_t *entry = tally_list(tally, list, commit), *ids = json_array();
    const char *key;
    const json_t *test;
    json_object_foreach(tests, key, test) json_array_append_new(ids, json_stringn(key, strcspn(key, "\t")));
    json_object_set_new(entry, "tests", ids);
    return entry;
}

void tally_cost(json_t *tally, json_t *tests, const json_t *full) {
    json_int_t executions = 0, micros = 0;
    const char *key;
    const json_t *test;
    json_object_foreach(tests, key, test) {
        executions += report_number(json_object_get(full, key), "executions");
        micros += report_number(json_object_get(full, key), "micros");
    }
    report_increase(tally, "selected", executions);
    report_increase(tally, "selected_us", micros);
}

void tally_add(json_t *sum, json_t *more) {
    const char *key;
    json_t *value;
    json_object_foreach(more, key, value) {
        json_t *known = json_object_get(sum, key);
        if (!known)
            json_object_set_new(sum, key, json_deep_copy(value));
        else if (json_is_integer(known))
            report_increase(sum, key, json_integer_value(value));
        else if (json_is_array(known))
            json_array_extend(known, value);
        else if (json_is_object(known))
            tally_add(known, json_incref(value));
    }
    json_decref(more);
}

json_t *tally_load(const char *path) {
    return json_load_file(path, 0, NULL);
}

int tally_save(const char *path, const json_t *json, br_error *err) {
    char *text = json_dumps(json, JSON_COMPACT);
    if (!text) br_out_of_memory();
    int rc = br_file_replace(path, br_str_of(text), err);
    free(text);
    return rc;
}
