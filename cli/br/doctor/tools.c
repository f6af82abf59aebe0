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

/* Gives all that it prints, and sets whether it succeeded. A bare agent stays idle in it. */
static const char *output_of(doctor *d, bool *succeeded, const char *const *arguments) {
    const char *folder = path_make_scratch(d->arena, path_temporary(d->arena), "br");
    const char *log = br_arena_printf(d->arena, "%s/output", folder ? folder : "");
    pid_t child = folder ? fork() : -1;
    if (child == 0) {
        int fd = open(log, O_WRONLY | O_CREAT, 0600);
        dup2(fd, STDOUT_FILENO);
        dup2(fd, STDERR_FILENO);
        setenv("BR_OFF", "true", true);
        alarm(PATIENCE_SECONDS);
        /* Elsewhere it might leave files in the project. */
        if (chdir(folder) == 0) execvp(arguments[0], (char *const *)arguments);
        br_fd_write(fd, br_str_of(strerror(errno)));
        _exit(BR_EXIT_NOT_FOUND);
    }
    br_buf text = {0};
    if (child < 0) br_buf_printf(&text, "cannot start it: %s", strerror(errno));
    int status = 0;
    *succeeded = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    if (child > 0) br_file_read(&text, log, NULL);
    const char *result = br_arena_str(d->arena, br_buf_view(&text)).ptr;
    br_buf_dispose(&text);
    path_remove_scratch(folder);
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

/* Gives the JVM, or NULL if there is none that runs. */
static const char *check_jdk(doctor *d) {
    const char *home = getenv("JAVA_HOME");
    const char *java = home && *home
                           ? br_arena_printf(d->arena, "%s/bin/java",
                                             path_real(d->arena, br_str_of(d->settings->working), br_str_of(home)))
                           : "java";
    bool runs;
    const char *text = output_of(d, &runs, BR_ANY(java, "-version")), *version = version_after(d, text, "version \"");
    long feature = strtol(br_str_starts(br_str_of(version), "1.") ? version + 2 : version, NULL, 10);
    if (!runs)
        doctor_note(d, CHECK_FAIL, "JDK", "%s does not run: %.*s; install a JDK, or correct JAVA_HOME", java,
                    BR_FMT(line_with(text, "rror")));
    else if (feature < OLDEST_JAVA || feature > NEWEST_JAVA || strstr(text, "OpenJ9"))
        doctor_note(d, CHECK_WARN, "JDK", "%s is %.*s; br knows HotSpot %d to %d", java,
                    BR_FMT(line_with(text, strstr(text, "OpenJ9") ? "OpenJ9" : "version")), OLDEST_JAVA, NEWEST_JAVA);
    else
        doctor_note(d, CHECK_OK, "JDK", "%s, run as %s", version, java);
    return runs ? java : NULL;
}

static void check_agent(doctor *d, const char *java) {
    const char *agent = installed_library(d->arena, AGENT_LIBRARY);
    for (const char *const *name = NEEDED_LIBRARIES; *name; name++) {
        const char *path = installed_library(d->arena, *name);
        if (access(path, R_OK) == 0) continue;
        doctor_note(d, CHECK_FAIL, "agent", "%s: %s; install br again", path, strerror(errno));
        return;
    }
    if (!java) {
        doctor_note(d, CHECK_WARN, "agent", "%s cannot be tried without a JDK", agent);
        return;
    }
    bool loads;
    const char *option = agent_option(d->arena, "br", installed_program(d->arena));
    const char *text = output_of(d, &loads, BR_ANY(java, option, "-version"));
    if (loads)
        doctor_note(d, CHECK_OK, "agent", "%s loads", agent);
    else
        doctor_note(d, CHECK_FAIL, "agent", "%s does not load: %.*s", agent, BR_FMT(line_with(text, "agent")));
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

static void check_tool(doctor *d, const tool *t) {
    const char *folder = find_above(d, t->wrapper);
    if (!folder && !child_exists(t->program)) {
        doctor_note(d, CHECK_FAIL, "build", "this is a %s project, but it has no %s and %s is not on the PATH", t->name,
                    t->wrapper, t->program);
        return;
    }
    bool runs = true;
    const char *text = folder ? "" : output_of(d, &runs, BR_ANY(t->program, "--version"));
    const char *version = folder ? version_of_wrapper(d, t, folder) : version_after(d, text, t->label);
    if (!runs)
        doctor_note(d, CHECK_FAIL, "build", "%s does not run: %.*s", t->program, BR_FMT(line_with(text, "JAVA_HOME")));
    else if (*version && strverscmp(version, t->oldest) < 0)
        doctor_note(d, CHECK_WARN, "build", "%s %s is older than %s, the first that br knows", t->name, version,
                    t->oldest);
    else
        doctor_note(d, CHECK_OK, "build", "%s%s%s, run as %s; %s", t->name, *version ? " " : "", version,
                    folder ? t->wrapper : t->program,
                    find_above(d, t->launcher) ? "`br init` has set it up" : "it selects with br in front");
}

void doctor_check_tools(doctor *d) {
    check_agent(d, check_jdk(d));
    bool has_build = false;
    for (const tool *t = TOOLS; t < TOOLS + BR_COUNT(TOOLS); t++) {
        const char *const *file = t->build_files;
        while (*file && !find_above(d, *file)) file++;
        if (*file) check_tool(d, t);
        has_build |= *file != NULL;
    }
    if (!has_build)
        doctor_note(d, CHECK_WARN, "build",
                    "there is no pom.xml or Gradle build here; other launchers need `br agent`");
}
