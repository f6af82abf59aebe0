#include "cli/br/settings.h"

#include "cli/br/console.h"
#include "cli/br/paths.h"
#include "cli/br/project.h"
#include "common/file.h"
#include "common/message.h"

#include <ctype.h>
#include <ini.h>

const char *const SETTINGS_FALLBACK_NAMES[SETTINGS_FALLBACKS] = {
    [IDX_FALLBACK_SHARED] = "shared", [IDX_FALLBACK_WIDE] = "wide", [IDX_FALLBACK_OFF] = "off"};

/* One value on its way into the settings. */
typedef struct {
    br_settings *settings;
    const char *name;
    void *field;
    br_str value, tests; /* as given; `tests` is the heading that it stands under */
    br_str text, word;   /* the value trimmed, and that folded */
} assignment;

typedef struct {
    const char *name;
    int (*set)(const assignment *a, br_error *err);
    size_t offset;
} setting;

static br_str trimmed(br_str text) {
    while (text.len && isspace((uint8_t)text.ptr[0])) text = br_str_from(text, 1);
    while (text.len && isspace((uint8_t)text.ptr[text.len - 1])) text.len--;
    bool is_quoted =
        text.len > 1 && (text.ptr[0] == '"' || text.ptr[0] == '\'') && text.ptr[text.len - 1] == text.ptr[0];
    return is_quoted && !memchr(text.ptr + 1, text.ptr[0], text.len - 2) ? (br_str){text.ptr + 1, text.len - 2} : text;
}

/* Lower case, with hyphens for underscores. */
static br_str folded(br_settings *settings, br_str word) {
    char *text = (char *)br_arena_str(&settings->arena, word).ptr;
    for (char *c = text; *c; c++) *c = (char)(*c == '_' ? '-' : tolower((uint8_t)*c));
    return br_str_of(text);
}

static int refuse(const assignment *a, const char *wanted, br_error *err) {
    return br_fail(err, BR_EFAIL, "'%s' takes %s, not '%.*s'", a->name, wanted, BR_FMT(a->value));
}

static int set_switch(const assignment *a, br_error *err) {
    bool is_on = br_str_is_any(a->word, BR_ANY("1", "true", "yes", "on"));
    if (!is_on && !br_str_is_any(a->word, BR_ANY("0", "false", "no", "off", "")))
        return refuse(a, "true or false", err);
    *(bool *)a->field = is_on;
    return 0;
}

bool settings_read_number(uint32_t *number, br_str text) {
    enum { MOST_DIGITS = 6 };
    *number = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (i == MOST_DIGITS || !isdigit((uint8_t)text.ptr[i])) return false;
        *number = *number * 10 + (uint32_t)(text.ptr[i] - '0');
    }
    return text.len > 0;
}

static int set_number(const assignment *a, br_error *err) {
    return settings_read_number(a->field, a->word) ? 0 : refuse(a, SETTINGS_NUMBER, err);
}

static int set_shard(const assignment *a, br_error *err) {
    br_settings *settings = a->settings;
    br_str index = a->word, count = br_str_split(&index, '@'), number = br_str_split(&count, '/');
    settings->shard_index = br_str_has(a->word, "@") ? br_arena_str(&settings->arena, trimmed(index)).ptr : NULL;
    if (settings_read_number(&settings->shard, trimmed(number)) &&
        settings_read_number(&settings->shards, trimmed(count)) && settings->shard >= 1 &&
        settings->shard <= settings->shards)
        return 0;
    return br_fail(err, BR_EFAIL, "'shard' takes I/N with I from 1 to N, as in 2/4, not '%.*s'", BR_FMT(a->word));
}

static int set_fallback(const assignment *a, br_error *err) {
    for (size_t choice = 0; choice < SETTINGS_FALLBACKS; choice++) {
        if (!br_str_is(a->word, SETTINGS_FALLBACK_NAMES[choice])) continue;
        a->settings->rules.fallback = (idx_fallback)choice;
        return 0;
    }
    return refuse(a, "shared, wide or off", err);
}

static void keep_text(const assignment *a, br_str text) {
    *(const char **)a->field = text.len ? br_arena_str(&a->settings->arena, text).ptr : NULL;
}

static int set_text(const assignment *a, br_error *err) {
    (void)err;
    keep_text(a, a->text);
    return 0;
}

typedef struct {
    br_str scheme, host; /* the scheme is empty if there is none */
} address;

/* An address may hold a password by mistake, so no message repeats it. */
static int read_address(address *out, const assignment *a, br_error *err) {
    out->scheme = br_str_has(a->text, "://") ? folded(a->settings, br_str_before(a->text, ':')) : BR_S("");
    out->host = br_str_from(a->text, out->scheme.len + strlen("://"));
    if (br_str_is_any(out->scheme, BR_ANY("", "file")) || !br_str_has(out->host, "@")) return 0;
    return br_fail(err, BR_EFAIL, "'%s' takes no credentials; they come from the AWS chain", a->name);
}

/* Takes "?timeout=SECONDS" off a store's address. */
static int take_timeout(br_settings *settings, br_str *text, br_error *err) {
    br_str query = br_str_after_last(*text, '?');
    settings->store_timeout_seconds = 0;
    if (query.len == text->len || !br_str_is(br_str_split(&query, '='), "timeout")) return 0;
    *text = br_str_before_last(*text, '?');
    return settings_read_number(&settings->store_timeout_seconds, query)
               ? 0
               : br_fail(err, BR_EFAIL, "a store's ?timeout= takes a whole number of seconds");
}

static int set_store(const assignment *a, br_error *err) {
    address store;
    if (read_address(&store, a, err) < 0) return BR_EFAIL;
    bool is_bucket = br_str_is(store.scheme, "s3") && br_str_before(store.host, '/').len;
    if (!is_bucket && !br_str_is_any(store.scheme, BR_ANY("", "file")))
        return br_fail(err, BR_EFAIL, "'store' takes a folder or s3://bucket/prefix");
    br_str text = a->text;
    if (take_timeout(a->settings, &text, err) < 0) return BR_EFAIL;
    keep_text(a, text);
    return 0;
}

static int set_region(const assignment *a, br_error *err) {
    return read_address(&(address){0}, a, err) < 0 ? BR_EFAIL : set_text(a, err);
}

static int set_endpoint(const assignment *a, br_error *err) {
    address endpoint;
    if (read_address(&endpoint, a, err) < 0) return BR_EFAIL;
    if (a->text.len && !br_str_is_any(endpoint.scheme, BR_ANY("http", "https")))
        return br_fail(err, BR_EFAIL, "'store-endpoint' takes an address that starts with https:// or http://");
    return set_text(a, err);
}

/* Takes the next glob off the front of `list`. Empty at its end. */
static br_str next_glob(br_settings *settings, br_str *list) {
    br_str glob = BR_S("");
    while (list->len && !glob.len) {
        glob = trimmed(br_str_split(list, ','));
        if (br_str_starts(glob, "./")) glob = br_str_from(glob, 2);
    }
    return br_arena_str(&settings->arena, glob);
}

static int add_globs(const assignment *a, br_error *err) {
    (void)err;
    for (br_str list = a->text, glob; (glob = next_glob(a->settings, &list)).len;) BR_PUSH(*(br_strs *)a->field, glob);
    return 0;
}

static int add_inputs(const assignment *a, br_error *err) {
    (void)err;
    const char *tests = a->tests.len ? br_arena_str(&a->settings->arena, a->tests).ptr : "*";
    for (br_str list = a->text, glob; (glob = next_glob(a->settings, &list)).len;)
        BR_PUSH(a->settings->rules.declared, (idx_declared_input){tests, glob.ptr});
    return 0;
}

static const setting SETTINGS[] = {
    {"all", set_switch, offsetof(br_settings, all)},
    {"off", set_switch, offsetof(br_settings, off)},
    {"explain", set_switch, offsetof(br_settings, explain)},
    {"retry", set_number, offsetof(br_settings, retries)},
    {"forks", set_number, offsetof(br_settings, forks)},
    {"timeout", set_number, offsetof(br_settings, timeout_seconds)},
    {"fail-fast", set_switch, offsetof(br_settings, fail_fast)},
    {"watch", set_switch, offsetof(br_settings, watch)},
    {"base", set_text, offsetof(br_settings, base)},
    {"store", set_store, offsetof(br_settings, store)},
    {"store-region", set_region, offsetof(br_settings, store_region)},
    {"store-endpoint", set_endpoint, offsetof(br_settings, store_endpoint)},
    {"push", set_switch, offsetof(br_settings, push)},
    {"shard", set_shard, 0},
    {"invocation-fallback", set_fallback, 0},
    {"always", add_globs, offsetof(br_settings, rules.always)},
    {"ignore", add_globs, offsetof(br_settings, rules.ignored)},
    {"independent", add_globs, offsetof(br_settings, rules.independent)},
    {"input", add_inputs, 0},
};

static const setting *find(br_str name) {
    for (size_t i = 0; i < BR_COUNT(SETTINGS); i++)
        if (br_str_is(name, SETTINGS[i].name)) return &SETTINGS[i];
    return NULL;
}

static int unknown(const char *what, const char *dashes, br_str name, br_error *err) {
    const char *names[BR_COUNT(SETTINGS) + 1] = {0};
    for (size_t i = 0; i < BR_COUNT(SETTINGS); i++) names[i] = SETTINGS[i].name;
    br_buf hint = {0};
    console_put_suggestion(&hint, name, names);
    br_fail(err, BR_EFAIL, "unknown %s '%s%.*s'%s", what, dashes, BR_FMT(name), br_buf_cstr(&hint));
    br_buf_dispose(&hint);
    return BR_EFAIL;
}

int settings_unknown_flag(const char *flag, br_error *err) {
    size_t dashes = strspn(flag, "-");
    return unknown("option", dashes > 1 ? "--" : "-", br_str_before(br_str_of(flag + dashes), '='), err);
}

static int apply(br_settings *settings, const setting *row, br_str value, br_str tests, br_error *err) {
    if (tests.len && row->set != add_inputs)
        return br_fail(err, BR_EFAIL, "only 'input' may stand under a [tests] heading, not '%s'", row->name);
    br_str text = trimmed(value);
    assignment a = {settings, row->name, (char *)settings + row->offset, value, tests, text, folded(settings, text)};
    if (row->set(&a, err) < 0) return BR_EFAIL;
    br_buf_printf(&settings->accepted, "setting=%s\n%.*s\n%.*s%c", row->name, BR_FMT(tests), BR_FMT(value), '\0');
    return 0;
}

typedef struct {
    br_settings *settings;
    br_str rest;
    br_str heading; /* inih cuts its own copy at 49 bytes, less than many a class's name */
    int line, bad_line;
    br_error *err;
} file_reader;

/* Feeds inih a line at a time, to know its number, and without indentation, which inih reads as a continuation. */
static char *next_line(char *line, int size, void *context) {
    file_reader *reader = context;
    if (!reader->rest.len || reader->bad_line) return NULL;
    br_str text = br_str_split(&reader->rest, '\n');
    reader->line++;
    while (text.len && isspace((uint8_t)text.ptr[0])) text = br_str_from(text, 1);
    if (br_str_starts(text, "#")) text.len = 0;
    if (br_str_starts_any(text, BR_ANY("[", "\xEF\xBB\xBF[")))
        reader->heading = br_str_before(br_str_from(text, br_str_before(text, '[').len + 1), ']');
    if (text.len >= (size_t)size || memchr(text.ptr, '\0', text.len)) {
        reader->bad_line = reader->line;
        br_fail(reader->err, BR_EFAIL,
                text.len >= (size_t)size ? "the line is longer than %d bytes; a key may be repeated"
                                         : "the file is not UTF-8 text",
                size - 1);
        return NULL;
    }
    *(char *)mempcpy(line, text.ptr, text.len) = '\0';
    return line;
}

static int take_pair(void *context, const char *section, const char *name, const char *value) {
    (void)section;
    file_reader *reader = context;
    const setting *row = find(folded(reader->settings, br_str_of(name)));
    const char *comment = strstr(value, " #");
    br_str text = comment ? (br_str){value, (size_t)(comment - value)} : br_str_of(value);
    int rc = row ? apply(reader->settings, row, text, trimmed(reader->heading), reader->err)
                 : unknown("key", "", br_str_of(name), reader->err);
    if (rc < 0) reader->bad_line = reader->line;
    return rc == 0;
}

static int read_file(br_settings *settings, br_error *err) {
    const char *folder = path_find_upwards(&settings->arena, settings->working, settings->root, PROJECT_SETTINGS);
    if (!folder) return 0;
    const char *path = br_arena_printf(&settings->arena, "%s/" PROJECT_SETTINGS, folder);
    br_buf text = {0};
    int rc = br_file_read(&text, path, err);
    file_reader reader = {settings, br_buf_view(&text), BR_S(""), 0, 0, err};
    int line = rc == 0 ? ini_parse_stream(next_line, &reader, take_pair, &reader) : 0;
    /* The file means the same from whichever folder br is started in. */
    if (settings->store && !strstr(settings->store, "://") && settings->store[0] != '~')
        settings->store = path_real(&settings->arena, br_str_of(folder), br_str_of(settings->store));
    if (line && line != reader.bad_line)
        rc = br_fail(err, BR_EFAIL, "%s:%d: expected 'key = value'", path, line);
    else if (reader.bad_line)
        rc = br_fail(err, BR_EFAIL, "%s:%d: %s", path, reader.bad_line, err->message);
    br_buf_dispose(&text);
    return rc;
}

int settings_load(br_settings *settings, br_error *err) {
    settings->working = path_working(&settings->arena);
    settings->root = project_root(&settings->arena, settings->working);
    int rc = read_file(settings, err);
    for (size_t i = 0; rc == 0 && i < BR_COUNT(SETTINGS); i++) {
        char *name = br_arena_printf(&settings->arena, "BR_%s", SETTINGS[i].name);
        for (char *c = name; *c; c++) *c = (char)(*c == '-' ? '_' : toupper((uint8_t)*c));
        br_str value = br_str_of(getenv(name));
        if (value.len && apply(settings, &SETTINGS[i], value, BR_S(""), err) < 0)
            rc = br_fail(err, BR_EFAIL, "%s: %s", name, err->message);
    }
    return rc;
}

int settings_take_flag(br_settings *settings, char ***arguments, br_error *err) {
    br_str flag = br_str_of(**arguments), value = br_str_from(flag, 2);
    const setting *row = br_str_starts(flag, "--") ? find(br_str_split(&value, '=')) : NULL;
    if (!row) return BR_EABSENT;
    ++*arguments;
    if (!br_str_has(flag, "=")) {
        if (row->set != set_switch && !**arguments) return br_fail(err, BR_EFAIL, "--%s needs a value", row->name);
        value = row->set == set_switch ? BR_S("true") : br_str_of(*(*arguments)++);
    }
    return apply(settings, row, value, BR_S(""), err);
}

void settings_export(br_buf *out, const br_settings *settings) {
    br_message_add(out, "root", br_str_of(settings->root));
    if (settings->shared_lineage) br_message_add(out, "lineage", br_str_of(settings->shared_lineage));
    br_buf_str(out, br_buf_view(&settings->accepted));
}

int settings_import(br_settings *settings, br_str message, br_error *err) {
    settings->working = settings->root = br_arena_str(&settings->arena, br_message_get(message, "root")).ptr;
    br_str lineage = br_message_get(message, "lineage");
    if (lineage.len) settings->shared_lineage = br_arena_str(&settings->arena, lineage).ptr;
    int rc = 0;
    for (br_str value; rc == 0 && br_message_next(&value, &message, "setting");) {
        br_str name = br_str_split(&value, '\n'), tests = br_str_split(&value, '\n');
        rc = find(name) ? apply(settings, find(name), value, tests, err) : unknown("key", "", name, err);
    }
    return rc;
}

void settings_dispose(br_settings *settings) {
    free(settings->rules.always.items);
    free(settings->rules.ignored.items);
    free(settings->rules.independent.items);
    free(settings->rules.declared.items);
    br_buf_dispose(&settings->accepted);
    br_arena_dispose(&settings->arena);
}
