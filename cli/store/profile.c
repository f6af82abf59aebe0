#include "cli/store/profile.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>

const char *aws_variable(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value) return value;
    }
    return NULL;
}

const char *aws_profile_name(void) {
    const char *name = aws_variable(BR_ANY("AWS_PROFILE", "AWS_DEFAULT_PROFILE"));
    return name ? name : "default";
}

typedef struct {
    br_arena *arena;
    const char *profile, *key, *found;
    FILE *file;
    char *line, *value; /* the line that inih is reading, and what follows its '=' */
    size_t room;
} search;

/* inih takes short lines only, and a session token is long. So it sees a line up to its '=', and we keep the rest. */
static char *next_line(char *line, int size, void *context) {
    search *s = context;
    if (getline(&s->line, &s->room, s->file) < 0) return NULL;
    char *start = s->line + strspn(s->line, " \t");
    size_t len = strcspn(start, "=");
    s->value = start + len + (start[len] == '=');
    (void)snprintf(line, (size_t)size, "%.*s", (int)(s->value - start), start);
    return line;
}

static int take_pair(void *context, const char *section, const char *name, const char *unused) {
    (void)unused;
    search *s = context;
    if (br_str_starts(br_str_of(section), "profile ")) section += strlen("profile ");
    br_str value = br_str_of(s->value + strspn(s->value, " \t"));
    while (value.len && isspace((uint8_t)value.ptr[value.len - 1])) value.len--;
    if (value.len && strcmp(section + strspn(section, " "), s->profile) == 0 && strcasecmp(name, s->key) == 0)
        s->found = br_arena_str(s->arena, value).ptr;
    return true;
}

const char *aws_profile_value(br_arena *arena, const char *profile, const char *key) {
    static const char *const FILES[][2] = {{"AWS_SHARED_CREDENTIALS_FILE", "credentials"},
                                           {"AWS_CONFIG_FILE", "config"}};
    search s = {.arena = arena, .profile = profile, .key = key};
    const char *home = aws_variable(BR_ANY("HOME"));
    for (size_t i = 0; i < BR_COUNT(FILES) && !s.found; i++) {
        const char *path = aws_variable(BR_ANY(FILES[i][0]));
        if (!path && home) path = br_arena_printf(arena, "%s/.aws/%s", home, FILES[i][1]);
        if (!path || !(s.file = fopen(path, "re"))) continue;
        ini_parse_stream(next_line, &s, take_pair, &s);
        (void)fclose(s.file);
    }
    free(s.line);
    return s.found;
}
