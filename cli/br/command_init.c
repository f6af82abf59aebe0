/* `br init`: makes a plain `mvn` or `gradle` load the `br` that is on the PATH. docs/ci.md says how. */
#include "cli/br/build_line.h"
#include "cli/br/commands.h"
#include "cli/br/console.h"
#include "cli/br/init/edits.h"
#include "cli/br/paths.h"

#include <unistd.h>

static const char *path_in(init_plan *plan, const char *folder, const char *name) {
    return br_arena_printf(plan->arena, "%s/%s", folder, name);
}

/* The nearest folder that holds one of the names, which end in NULL. */
static const char *nearest(init_plan *plan, const char *start, const char *const *names) {
    const char *best = NULL;
    for (; *names; names++) {
        const char *folder = path_find_upwards(plan->arena, start, plan->root, *names);
        if (folder && (!best || strlen(folder) > strlen(best))) best = folder;
    }
    return best;
}

/* The top of the reactor: the folder with `.mvn`, or else the highest with a POM. */
static const char *maven_folder(init_plan *plan, const char *working) {
    const char *top = nearest(plan, working, BR_ANY("pom.xml"));
    while (top && strcmp(top, plan->root) != 0 && access(path_in(plan, top, ".mvn"), F_OK) != 0) {
        const char *parent = br_arena_str(plan->arena, br_str_before_last(br_str_of(top), '/')).ptr;
        const char *higher = nearest(plan, parent, BR_ANY("pom.xml"));
        if (!higher) break;
        top = higher;
    }
    return top;
}

/* Values of the property never merge, so we join the project's own. Gives false if the file has none. */
static bool join_extensions(init_plan *plan, const char *path) {
    br_str text = init_read(plan, path), value = build_line_extensions_in(text);
    if (!value.len || br_str_is(value, MAVEN_LAUNCHER)) return false;
    init_insertion(plan, path, (size_t)(value.ptr - text.ptr), MAVEN_LAUNCHER ":");
    return true;
}

static void plan_maven(init_plan *plan, const char *folder) {
    const char *jvm_config = path_in(plan, folder, ".mvn/jvm.config");
    init_copy(plan, path_in(plan, folder, MAVEN_LAUNCHER), "blastradius-launcher.jar");
    init_line(plan, path_in(plan, folder, ".mvn/.gitignore"), "!blastradius.jar", true);
    /* Every other source of the property beats jvm.config, so we never displace an extension that CI or an IDE adds. */
    bool has_joined = join_extensions(plan, path_in(plan, folder, ".mvn/maven.config"));
    if (!has_joined || plan->undoes) has_joined = join_extensions(plan, jvm_config);
    if (!has_joined) init_line(plan, jvm_config, "-D" MAVEN_EXTENSIONS MAVEN_LAUNCHER, false);
}

static void plan_gradle(init_plan *plan, const char *folder) {
    bool is_kotlin = access(path_in(plan, folder, "settings.gradle"), F_OK) != 0 &&
                     (access(path_in(plan, folder, "settings.gradle.kts"), F_OK) == 0 ||
                      access(path_in(plan, folder, "build.gradle.kts"), F_OK) == 0);
    init_copy(plan, path_in(plan, folder, GRADLE_LAUNCHER), "blastradius-launcher.gradle");
    init_line(plan, path_in(plan, folder, is_kotlin ? "settings.gradle.kts" : "settings.gradle"),
              is_kotlin ? "apply(from = \"" GRADLE_LAUNCHER "\")" : "apply from: '" GRADLE_LAUNCHER "'", true);
}

/* Shows the plan, and carries it out. */
static int finish(const init_plan *plan, bool is_dry) {
    br_buf out = {0};
    br_error err;
    BR_EACH(edit, plan->edits) br_buf_printf(&out, "%s\n", edit->summary);
    int status = console_finish(&out);
    if (status != BR_EXIT_OK) return status;
    if (!plan->edits.len)
        console_say(plan->undoes ? "there is nothing to undo" : "this project is set up already");
    else if (is_dry)
        console_say("nothing was written");
    else if (init_apply(plan, &err) < 0)
        return console_refuse("%s", err.message);
    else
        console_say(plan->undoes ? "undone; a plain build runs every test again"
                                 : "commit these files, and a plain build selects wherever br is on the PATH; "
                                   "`br init --undo` takes them out");
    return BR_EXIT_OK;
}

int command_init(br_settings *settings, char **arguments) {
    init_plan plan = {.arena = &settings->arena, .root = settings->root};
    bool is_dry = false;
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "--undo") == 0)
            plan.undoes = true;
        else if (strcmp(*arguments, "--dry-run") == 0)
            is_dry = true;
        else
            return console_refuse("`br init` takes --dry-run and --undo, not '%s'", *arguments);
    }
    const char *maven = maven_folder(&plan, settings->working);
    const char *gradle = nearest(&plan, settings->working, BR_ANY("settings.gradle", "settings.gradle.kts"));
    if (!gradle) gradle = nearest(&plan, settings->working, BR_ANY("build.gradle", "build.gradle.kts"));
    if (!maven && !gradle) return console_refuse("there is no pom.xml or Gradle build in %s", settings->working);
    if (maven) plan_maven(&plan, maven);
    if (gradle) plan_gradle(&plan, gradle);
    int status = plan.rc < 0 ? console_refuse("%s", plan.err.message) : finish(&plan, is_dry);
    free(plan.edits.items);
    return status;
}
