#include "cli/brscan/options.h"

#include "classfile/class.h"
#include "common/host.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_JOBS = 64, OLDEST_RELEASE = 8, MAJOR_OF_RELEASE_0 = 44 };
enum { HELP, FORMAT, JOBS, RELEASE, LEVEL, ALL_REFERENCES, KINDS, DUPLICATES, CLASSPATH, IMPACT, MAX_EDGES, COUNT };

static const struct option FLAGS[COUNT + 1] = {
    {"help", no_argument, NULL, HELP},
    {"format", required_argument, NULL, FORMAT},
    {"jobs", required_argument, NULL, JOBS},
    {"release", required_argument, NULL, RELEASE},
    {"level", required_argument, NULL, LEVEL},
    {"all-references", no_argument, NULL, ALL_REFERENCES},
    {"kinds", no_argument, NULL, KINDS},
    {"duplicates", no_argument, NULL, DUPLICATES},
    {"classpath", required_argument, NULL, CLASSPATH},
    {"impact", required_argument, NULL, IMPACT},
    {"max-edges", required_argument, NULL, MAX_EDGES},
};

/* The commands that take each flag. The flags left out are for all of them. */
static const char *const TAKERS[COUNT] = {
    [LEVEL] = "edges",     [ALL_REFERENCES] = "edges", [KINDS] = "edges",         [DUPLICATES] = "classes",
    [CLASSPATH] = "tests", [IMPACT] = "diff",          [MAX_EDGES] = "path diff",
};

static int parse_choice(unsigned *out, int flag, const char *choices, br_error *err) {
    *out = 0;
    for (br_str rest = br_str_of(choices); rest.len; ++*out)
        if (br_str_compare(br_str_split(&rest, '|'), (br_str){optarg, strlen(optarg)}) == 0) return 0;
    return br_fail(err, BR_EFAIL, "--%s takes %s, not '%s'", FLAGS[flag].name, choices, optarg);
}

static int parse_number(unsigned *out, int flag, unsigned least, unsigned most, br_error *err) {
    char *end;
    long long number = strtoll(optarg, &end, 10);
    if (end == optarg || *end || number < least || number > most)
        return br_fail(err, BR_EFAIL, "--%s takes a number from %u to %u, not '%s'", FLAGS[flag].name, least, most,
                       optarg);
    *out = (unsigned)number;
    return 0;
}

static int apply(options *out, int flag, br_error *err) {
    switch (flag) {
    case FORMAT: return parse_choice(&out->format, flag, "text|tsv|json|dot", err);
    case LEVEL: return parse_choice(&out->level, flag, "method|class|package|jar", err);
    case JOBS: return parse_number(&out->jobs, flag, 1, MOST_JOBS, err);
    case RELEASE: return parse_number(&out->release, flag, OLDEST_RELEASE, 999, err);
    case MAX_EDGES: return parse_number(&out->max_edges, flag, 1, 1000000, err);
    case ALL_REFERENCES: out->all_references = true; break;
    case KINDS: out->kinds = true; break;
    case DUPLICATES: out->duplicates = true; break;
    case CLASSPATH: out->classpath = optarg; break;
    case IMPACT: out->impact = optarg; break;
    default: out->help = true;
    }
    return 0;
}

int options_parse(options *out, int argc, char **argv, br_error *err) {
    *out = (options){.format = isatty(STDOUT_FILENO) ? FORMAT_TEXT : FORMAT_TSV,
                     .jobs = br_processors() < MOST_JOBS ? br_processors() : MOST_JOBS,
                     .release = CF_NEWEST_MAJOR - MAJOR_OF_RELEASE_0,
                     .max_edges = UINT_MAX};
    const char *command = argv[0];
    for (int flag; (flag = getopt_long(argc, argv, ":h", FLAGS, NULL)) != -1;) {
        if (flag == 'h') flag = HELP;
        if (flag == ':') return br_fail(err, BR_EFAIL, "%s needs a value", argv[optind - 1]);
        if (flag == '?' && optopt >= COUNT) return br_fail(err, BR_EFAIL, "there is no option -%c", optopt);
        if (flag == '?') return br_fail(err, BR_EFAIL, "there is no option %s", argv[optind - 1]);
        if (TAKERS[flag] && !strstr(TAKERS[flag], command))
            return br_fail(err, BR_EFAIL, "%s does not take --%s", command, FLAGS[flag].name);
        if (apply(out, flag, err) < 0) return BR_EFAIL;
    }
    if (strcmp(command, "diff") == 0 && out->max_edges != UINT_MAX && !out->impact)
        return br_fail(err, BR_EFAIL, "diff takes --max-edges only with --impact");
    out->operands = (input_list){(const char *const *)argv + optind, (size_t)(argc - optind)};
    return 0;
}
