/* Checks the JDK, the agent and the build tools by running them. */
#include "cli/br/build_line.h"
#include "cli/br/child.h"
#include "cli/br/console.h"
#include "cli/br/doctor/doctor.h"
#include "cli/br/installed.h"
#include "cli/br/paths.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, OLDEST_JAVA = 8, NEWEST_JAVA = 25 };

/* A program that is running. Each takes a JVM's start-up, so all start before any is waited for. */
typedef struct {
    const char *folder, *log;
    pid_t child;
    int cause; /* if it could not be started */
} trial;

/* A bare agent stays idle in it. */
static trial start(doctor *d, const char *const *arguments) {
    trial t = {.folder = path_make_scratch(d->arena, path_temporary(d->arena), "br")};
    t.log = br_arena_printf(d->arena, "%s/output", t.folder ? t.folder : "");
    t.child = t.folder ? fork() : -1;
    t.cause = errno;
    if (t.child != 0) return t;
    int fd = open(t.log, O_WRONLY | O_CREAT, 0600);
    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
    setenv("BR_OFF", "true", true);
    alarm(PATIENCE_SECONDS);
    /* Elsewhere it might leave files in the project. */
    if (chdir(t.folder) == 0) execvp(arguments[0], (char *const *)arguments);
    br_fd_write(fd, br_str_of(strerror(errno)));
    _exit(BR_EXIT_NOT_FOUND);
}

typedef struct {
    const char *text; /* all that it printed */
    bool has_succeeded;
} outcome;

static outcome finish(doctor *d, trial t) {
    br_buf text = {0};
    if (t.child < 0) br_buf_printf(&text, "cannot start it: %s", strerror(t.cause));
    int status = 0;
    outcome result = {.has_succeeded = t.child > 0 && waitpid(t.child, &status, 0) == t.child && status == 0};
    if (t.child > 0) br_file_read(&text, t.log, NULL);
    result.text = br_arena_str(d->arena, br_buf_view(&text)).ptr;
    br_buf_dispose(&text);
    path_remove_scratch(t.folder);
    return result;
}

/* The first line that holds `part`; else the first line. */
static br_str line_with(const char *text, const char *part) {
    for (br_str rest = br_str_of(text); rest.len;) {
        br_str line = br_str_split(&rest, '\n');
        if (br_str_has(line, part)) return line;
    }
    return br_str_before(br_str_of(text), '\n');
}

/* The digits and dots that follow `label`, or "". */
static const char *version_after(doctor *d, const char *text, const char *label) {
    const char *start = strstr(text, label);
    start = start ? start + strlen(label) : "";
    return br_arena_printf(d->arena, "%.*s", (int)strspn(start, "0123456789."), start);
}

static const char *find_java(doctor *d) {
    const char *home = getenv("JAVA_HOME");
    if (!home || !*home) return "java";
    return br_arena_printf(d->arena, "%s/bin/java",
                           path_real(d->arena, br_str_of(d->settings->working), br_str_of(home)));
}

static void check_jdk(doctor *d, const char *java, outcome run) {
    const char *text = run.text, *version = version_after(d, text, "version \"");
    long feature = strtol(br_str_starts(br_str_of(version), "1.") ? version + 2 : version, NULL, 10);
    if (!run.has_succeeded)
        doctor_note(d, CHECK_FAIL, "JDK", "%s does not run: %.*s; install a JDK, or correct JAVA_HOME", java,
                    BR_FMT(line_with(text, "rror")));
    else if (feature < OLDEST_JAVA || feature > NEWEST_JAVA || strstr(text, "OpenJ9"))
        doctor_note(d, CHECK_WARN, "JDK", "%s is %.*s; br knows HotSpot %d to %d", java,
                    BR_FMT(line_with(text, strstr(text, "OpenJ9") ? "OpenJ9" : "version")), OLDEST_JAVA, NEWEST_JAVA);
    else
        doctor_note(d, CHECK_OK, "JDK", "%s, run as %s", version, java);
}

static void check_agent(doctor *d, bool has_jdk, outcome run) {
    const char *agent = installed_library(d->arena, AGENT_LIBRARY);
    for (const char *const *name = NEEDED_LIBRARIES; *name; name++) {
        const char *path = installed_library(d->arena, *name);
        if (access(path, R_OK) == 0) continue;
        doctor_note(d, CHECK_FAIL, "agent", "%s: %s; install br again", path, strerror(errno));
        return;
    }
    if (!has_jdk)
        doctor_note(d, CHECK_WARN, "agent", "%s cannot be tried without a JDK", agent);
    else if (run.has_succeeded)
        doctor_note(d, CHECK_OK, "agent", "%s loads", agent);
    else
        doctor_note(d, CHECK_FAIL, "agent", "%s does not load: %.*s", agent, BR_FMT(line_with(run.text, "agent")));
}

typedef struct {
    const char *name, *program, *wrapper;
    const char *build_files[5];
    const char *pins, *pin_label; /* the wrapper's properties, and what precedes the version there */
    const char *label, *oldest;
    const char *launcher; /* what `br init` writes */
} tool;

static const tool TOOLS[] = {
    {"Maven",
     "mvn",
     "mvnw",
     {"pom.xml"},
     ".mvn/wrapper/maven-wrapper.properties",
     "/apache-maven-",
     "Apache Maven ",
     "3.6",
     MAVEN_LAUNCHER},
    {"Gradle",
     "gradle",
     "gradlew",
     {"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"},
     "gradle/wrapper/gradle-wrapper.properties",
     "/gradle-",
     "\nGradle ",
     "7",
     GRADLE_LAUNCHER},
};

static const char *find_above(doctor *d, const char *name) {
    return path_find_upwards(d->arena, d->settings->working, d->settings->root, name);
}

/* A wrapper is read and not run, since it might download. */
static const char *version_of_wrapper(doctor *d, const tool *t, const char *folder) {
    br_buf text = {0};
    br_file_read(&text, br_arena_printf(d->arena, "%s/%s", folder, t->pins), NULL);
    const char *url = strstr(br_buf_cstr(&text), "distributionUrl");
    const char *version = version_after(d, url ? url : "", t->pin_label);
    br_buf_dispose(&text);
    return version;
}

static void check_tool(doctor *d, const tool *t, outcome run) {
    const char *folder = find_above(d, t->wrapper);
    if (!folder && !child_exists(t->program)) {
        doctor_note(d, CHECK_FAIL, "build", "this is a %s project, but it has no %s and %s is not on the PATH", t->name,
                    t->wrapper, t->program);
        return;
    }
    const char *text = run.text;
    const char *version = folder ? version_of_wrapper(d, t, folder) : version_after(d, text, t->label);
    if (!folder && !run.has_succeeded)
        doctor_note(d, CHECK_FAIL, "build", "%s does not run: %.*s", t->program, BR_FMT(line_with(text, "JAVA_HOME")));
    else if (*version && strverscmp(version, t->oldest) < 0)
        doctor_note(d, CHECK_WARN, "build", "%s %s is older than %s, the first that br knows", t->name, version,
                    t->oldest);
    else
        doctor_note(d, CHECK_OK, "build", "%s%s%s, run as %s; %s", t->name, *version ? " " : "", version,
                    folder ? t->wrapper : t->program,
                    find_above(d, t->launcher) ? "`br init` has set it up" : "it selects with br in front");
}

static bool is_used(doctor *d, const tool *t) {
    const char *const *file = t->build_files;
    while (*file && !find_above(d, *file)) file++;
    return *file != NULL;
}

void doctor_check_tools(doctor *d) {
    trial tools[BR_COUNT(TOOLS)] = {0};
    for (size_t i = 0; i < BR_COUNT(TOOLS); i++)
        if (is_used(d, &TOOLS[i]) && !find_above(d, TOOLS[i].wrapper))
            tools[i] = start(d, BR_ANY(TOOLS[i].program, "--version"));
    const char *java = find_java(d), *option = agent_option(d->arena, "br", installed_program(d->arena));
    trial with_agent = start(d, BR_ANY(java, option, "-version"));
    outcome plain = finish(d, start(d, BR_ANY(java, "-version")));
    check_jdk(d, java, plain);
    check_agent(d, plain.has_succeeded, finish(d, with_agent));
    bool has_build = false;
    for (size_t i = 0; i < BR_COUNT(TOOLS); i++) {
        if (!is_used(d, &TOOLS[i])) continue;
        check_tool(d, &TOOLS[i], finish(d, tools[i]));
        has_build = true;
    }
    if (!has_build)
        doctor_note(d, CHECK_WARN, "build",
                    "there is no pom.xml or Gradle build here; other launchers need `br agent`");
}
