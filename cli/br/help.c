#include "cli/br/help.h"

typedef struct {
    const char *pages; /* the commands whose help has this text, "br" for the main screen, or "*" for all */
    const char *text;
} passage;

/* clang-format off */
static const passage PASSAGES[] = {
    {"br", "br runs only the JVM tests that a change can affect.\n\n"},
    {"*", "Usage:\n"},
    {"br",
     "  br [OPTIONS] BUILD...         run mvn, mvnw, mvnd, gradle or gradlew with selection\n"},
    {"br test",
     "  br test [TEST...]             run the selected tests without the build tool\n"},
    {"br",
     "      --forks N  --fail-fast  --timeout SECONDS  --watch\n"},
    {"test",
     "      --format text|json\n"
     "      -Dname=value              a system property for the tests\n"},
    {"br select",
     "  br select [TEST...]           what would run now; with --explain, why\n"
     "      --format text|json|surefire|gradle\n"},
    {"br report",
     "  br report                     the last run, with its reasons\n"
     "      --format text|json|markdown|html\n"},
    {"br replay",
     "  br replay RANGE -- BUILD...   what selection would have saved and missed on past commits\n"},
    {"br",
     "      --mutants N  --format text|json\n"},
    {"replay",
     "      --format text|json\n"
     "\nOptions:\n"
     "  --mutants N                   also try up to N faults at each commit\n"
     "  --mutate GLOB                 only in these classes or methods\n"
     "  --seed N                      pick other mutants\n"
     "  --mutant NAME                 try only this one, at the last commit\n"
     "  --fresh                       select from a full recording of the commit before\n"
     "  --dir FOLDER                  where to work; default: below ~/.cache/blastradius\n"},
    {"br index",
     "  br index show [TEST...]       what is recorded; with --all, every input\n"
     "  br index merge FOLDER...      join the .blastradius folders of shards into this one\n"
     "  br index prune|push|pull      drop old indexes; write to the store; read from it\n"},
    {"index",
     "  br index id                   name the indexes that a run would use, for a shard's ID\n"},
    {"br init",
     "  br init [--dry-run] [--undo]  make a plain mvn or gradle select wherever br is installed\n"},
    {"br doctor",
     "  br doctor                     check the set-up, and show why so little is skipped\n"},
    {"br agent",
     "  br agent                      the -agentpath option, for any other launcher\n"},

    {"br test select report index doctor", "\nOptions (also BR_* variables, and keys in .blastradius.conf):\n"},
    {"br test",
     "  --all                         run everything, and audit what selection would have skipped\n"
     "  --off                         run the tests as if br were not there\n"},
    {"br test select",
     "  --explain                     say why each test runs\n"},
    {"report",
     "  --explain                     list the skipped tests too, in text and Markdown\n"},
    {"br test",
     "  --retry N                     rerun failures, and say which are flaky, polluted or broken\n"},
    {"test replay",
     "  --forks N                     how many JVMs run at once\n"
     "  --timeout SECONDS             fail a test that takes longer\n"},
    {"test",
     "  --fail-fast                   stop at the first failure\n"
     "  --watch                       run again after each change\n"},
    {"br test select",
     "  --shard I/N                   run the Ith of N parts; I/N@ID balances them by recorded time\n"},
    {"br test select index doctor",
     "  --base REF                    use the index nearest to the merge base with REF\n"
     "  --store URL                   share indexes through a folder or s3://bucket/prefix\n"
     "      --store-region REGION  --store-endpoint URL\n"},
    {"br",
     "  --push                        write to the store after the build\n"},
    {"br test select replay",
     "  --always GLOB                 tests that always run\n"
     "  --input GLOB                  files that count for every test\n"
     "  --ignore GLOB                 files, resources, properties and variables that count for none\n"
     "  --independent GLOB            programs and servers that do not depend on the project\n"
     "  --invocation-fallback shared|wide|off\n"},

    {"test select index", "\nTEST is a glob for pkg.Class#method, pkg.Class or Class.\n"},
    {"test", "It exits with 1 if a test fails.\n"},
    {"replay", "\nRANGE is A..B, along first parents. It exits with 1 if selection missed a failure.\n"},
    {"init",
     "\nIt lists the files that it writes, for you to commit. With --dry-run it only lists them.\n"
     "--undo takes them out again.\n"},
    {"doctor", "\nIt exits with 1 if a check fails.\n"},
    {"br",
     "\nExamples:  br mvn verify    br --explain ./gradlew test    br select --explain CartTest\n"
     "br exits as the build does, or with 2 for bad usage. See also br COMMAND --help, br --version.\n"},
};
/* clang-format on */

void help_put(br_buf *out, const char *command) {
    for (size_t i = 0; i < BR_COUNT(PASSAGES); i++)
        for (br_str pages = br_str_of(PASSAGES[i].pages); pages.len;)
            if (br_str_is_any(br_str_split(&pages, ' '), BR_ANY("*", command ? command : "br")))
                br_buf_puts(out, PASSAGES[i].text);
}
