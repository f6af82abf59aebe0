#include "cli/br/build_line.h"

#include "cli/br/paths.h"
#include "common/file.h"

build_tool build_tool_of(const char *program) {
    br_str name = br_str_after_last(br_str_of(program), '/');
    if (br_str_is(name, STAND_IN)) return TOOL_STAND_IN;
    if (br_str_starts(name, "mvn")) return TOOL_MAVEN;
    return br_str_starts(name, "gradle") ? TOOL_GRADLE : TOOL_UNKNOWN;
}

/* The last value in a list of options. An option that fills its line may hold spaces, as in Maven 3.9's files. */
static br_str value_in_text(br_str text, bool is_file) {
    br_str value = {0};
    while (text.len) {
        br_str line = br_str_before(br_str_split(&text, '\n'), '\r');
        for (const char *at; !br_str_starts(line, "#") && line.len &&
                             (at = memmem(line.ptr, line.len, MAVEN_EXTENSIONS, strlen(MAVEN_EXTENSIONS)));) {
            br_str before = br_str_head(line, (size_t)(at - line.ptr));
            line = br_str_from(line, before.len + strlen(MAVEN_EXTENSIONS));
            char quote = br_str_starts(line, "'") || br_str_ends(before, "'-D") ? '\'' : '"';
            bool opens_quote = br_str_starts_any(line, BR_ANY("\"", "'"));
            if (opens_quote || br_str_ends(before, "\"-D") || br_str_ends(before, "'-D"))
                value = br_str_before(br_str_from(line, opens_quote), quote);
            else
                value = is_file && br_str_is(before, "-D") && !br_str_has(line, " -") ? line : br_str_before(line, ' ');
        }
    }
    return value;
}

br_str build_line_extensions_in(br_str file) {
    return value_in_text(file, true);
}

static br_str value_in_file(br_arena *arena, const char *project, const char *name) {
    br_buf text = {0};
    if (project) br_file_read(&text, br_arena_printf(arena, "%s/.mvn/%s", project, name), NULL);
    br_str value = build_line_extensions_in(br_buf_view(&text));
    if (value.ptr) value = br_arena_str(arena, value);
    br_buf_dispose(&text);
    return value;
}

/* Values of this property never merge, so we find the one that Maven would use, in its order of precedence. */
static br_str users_extensions(br_arena *arena, char **arguments) {
    br_str given = {0};
    const char *start = path_working(arena);
    for (char **argument = arguments + 1; *argument; argument++) {
        br_str word = br_str_of(*argument);
        if (br_str_starts_any(word, BR_ANY("-D" MAVEN_EXTENSIONS, "--define=" MAVEN_EXTENSIONS, MAVEN_EXTENSIONS)))
            given = br_str_of(strstr(word.ptr, MAVEN_EXTENSIONS) + strlen(MAVEN_EXTENSIONS));
        if (br_str_is_any(word, BR_ANY("-f", "--file")) && argument[1])
            start = path_real(arena, BR_S("."), br_str_of(argument[1]));
    }
    const char *project = path_find_upwards(arena, start, NULL, ".mvn");
    const br_str values[] = {
        given, value_in_text(br_str_of(getenv("MAVEN_ARGS")), false), value_in_file(arena, project, "maven.config"),
        value_in_text(br_str_of(getenv("MAVEN_OPTS")), false), value_in_file(arena, project, "jvm.config")};
    for (size_t i = 0; i < BR_COUNT(values); i++)
        if (values[i].ptr) return values[i];
    return BR_S("");
}

char **build_line(br_arena *arena, build_tool tool, char **arguments, const char *glue) {
    if (tool == TOOL_STAND_IN) return arguments;
    size_t count = 0, place = 1;
    while (arguments[count]) count++;
    char **line = br_arena_alloc(arena, count + 3, sizeof *line);
    /* Maven takes the last definition. Gradle would take a late option for a task's own. */
    while (tool == TOOL_MAVEN && place < count && strcmp(arguments[place], "--") != 0) place++;
    char **next = mempcpy(line, arguments, place * sizeof *line);
    if (tool == TOOL_MAVEN) {
        br_str theirs = users_extensions(arena, arguments);
        *next++ = br_arena_printf(arena, "-D" MAVEN_EXTENSIONS "%.*s%s%s", BR_FMT(theirs), theirs.len ? ":" : "", glue);
    } else {
        *next++ = "-I";
        *next++ = (char *)glue;
    }
    memcpy(next, arguments + place, (count - place) * sizeof *line);
    return line;
}
