/* brscan: answers from compiled code alone. docs/brscan.md is its manual. */
#include "cli/brscan/commands.h"
#include "common/version.h"

#include <stdio.h>
#include <stdlib.h>

/* As diff(1) has them. */
enum { EXIT_REMARKABLE = 1, EXIT_TROUBLE = 2 };

static const char HELP[] =
    "brscan answers questions about compiled JVM code, with no JVM.\n"
    "\n"
    "  brscan classes [--duplicates] INPUT...   classes and members, with fingerprints\n"
    "  brscan edges [OPTIONS] INPUT...          who calls what\n"
    "      --level method|class|package|jar     default: method\n"
    "      --all-references                     also fields, types, signatures and annotations\n"
    "      --kinds                              say what kind of use each edge is\n"
    "  brscan tests [--classpath CP] INPUT...   test methods; CP holds their base classes\n"
    "  brscan diff [OPTIONS] OLD NEW            what really changed\n"
    "      --impact CP [--max-edges N]          the callers, tests and broken links in CP\n"
    "  brscan path [--max-edges N] FROM TO INPUT...   the shortest chain of calls\n"
    "  brscan verify INPUT...                   classes that the agent could not track\n"
    "\n"
    "  --format text|tsv|json|dot   default: text on a terminal, else tsv; dot is for edges and path\n"
    "  --release N                  the Java release for multi-release jars; default: 25\n"
    "  --jobs N                     default: one for each core\n"
    "  --version\n"
    "\n"
    "An INPUT is a class file, a folder, a jar or war, a class path, or @FILE that lists some.\n"
    "Exit status: 0; 1 for a difference, no path or an untrackable class; 2 for bad usage or input.\n"
    "\n"
    "  brscan diff --impact target/classes:target/test-classes lib-1.0.jar lib-1.1.jar\n"
    "  brscan path shop.CartTest java.lang.System#exit target 'lib/*'\n";

typedef struct {
    const char *name;
    bool (*run)(report *out, const options *given);
    const char *operands;
    size_t fewest, most;
    bool is_graph;
} command;

static const command COMMANDS[] = {
    {"classes", run_classes, "at least one input", 1, SIZE_MAX, false},
    {"edges", run_edges, "at least one input", 1, SIZE_MAX, true},
    {"tests", run_tests, "at least one input", 1, SIZE_MAX, false},
    {"diff", run_diff, "two inputs, OLD and NEW", 2, 2, false},
    {"path", run_path, "FROM, TO and at least one input", 3, SIZE_MAX, true},
    {"verify", run_verify, "at least one input", 1, SIZE_MAX, false},
};

static int find_command(const command **out, const char *name, br_error *err) {
    const command *similar = NULL;
    for (*out = COMMANDS; *out < COMMANDS + BR_COUNT(COMMANDS); ++*out) {
        if (strcmp((*out)->name, name) == 0) return 0;
        if ((*out)->name[0] == name[0]) similar = *out;
    }
    if (similar) return br_fail(err, BR_EFAIL, "there is no command '%s'; did you mean '%s'?", name, similar->name);
    return br_fail(err, BR_EFAIL, name[0] == '-' ? "a command must come before %s" : "there is no command '%s'", name);
}

static int parse(const command **chosen, options *given, int argc, char **argv, br_error *err) {
    given->help = br_str_is_any(br_str_of(argv[0]), (const char *[]){"help", "--help", "-h", NULL});
    if (given->help) return 0;
    if (find_command(chosen, argv[0], err) < 0 || options_parse(given, argc, argv, err) < 0) return BR_EFAIL;
    if (given->help) return 0;
    const command *c = *chosen;
    if (given->operands.len < c->fewest || given->operands.len > c->most)
        return br_fail(err, BR_EFAIL, "%s takes %s", c->name, c->operands);
    if (given->format == FORMAT_DOT && !c->is_graph)
        return br_fail(err, BR_EFAIL, "%s gives no graph, so it has no DOT format", c->name);
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs(HELP, stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--version") == 0) return puts("brscan " BR_VERSION) < 0 ? EXIT_TROUBLE : EXIT_SUCCESS;
    /* libzip calls mktime for every entry, and without TZ each call looks at /etc/localtime. No time is shown. */
    setenv("TZ", "UTC0", 1);
    const command *chosen = NULL;
    options given = {0};
    br_error err;
    int rc = parse(&chosen, &given, argc - 1, argv + 1, &err);
    report out;
    report_init(&out, given.format);
    bool unremarkable = true;
    if (rc < 0)
        report_error(&out, "%s (see brscan --help)", err.message);
    else if (given.help)
        fputs(HELP, stdout);
    else
        unremarkable = chosen->run(&out, &given);
    if (!report_finish(&out)) return EXIT_TROUBLE;
    return unremarkable ? EXIT_SUCCESS : EXIT_REMARKABLE;
}
