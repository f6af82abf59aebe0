/* A run's reports, regrouped for people: the Markdown and the HTML page both show this. */
#ifndef BR_DIGEST_H
#define BR_DIGEST_H

#include "cli/br/report.h"

typedef struct {
    const json_t *task, *row;
} digest_test;

/* Tests that have one thing in common. */
typedef struct {
    br_str name;
    BR_VEC(digest_test) tests;
    uint64_t executions;
} digest_group;

typedef struct {
    digest_group *items;
    uint32_t len, capacity;
    br_map places;
} digest_groups;

typedef struct {
    const json_t *tasks;
    uint64_t total, selected, failed;
    double saved_ms, own_ms;   /* the first is after the second, and may be negative */
    digest_groups changes;     /* each change with the tests that it selects, the widest first */
    digest_groups always;      /* by the reason that no edit of theirs will make them stop running */
    digest_groups notes;       /* warnings and audit findings, without tests */
    BR_VEC(digest_test) tests; /* failed, selected by a change, run for another reason, skipped */
    BR_VEC(digest_test) retries;
} digest;

void digest_init(digest *d, const json_t *tasks);
void digest_dispose(digest *d);
/* Splits a group by test class, the largest first. */
void digest_by_class(digest_groups *out, const digest_group *group);
void digest_groups_dispose(digest_groups *groups);
/* "failed", "skipped", or how a test that ran ended. */
const char *digest_status(const digest_test *test);
br_str digest_text(const json_t *object, const char *key);
uint64_t digest_count(const json_t *object, const char *key);
/* "2 of 8 tests ran, 1 failed" */
void digest_put_headline(br_buf *out, const digest *d);
/* "1 test", "2 tests" */
void digest_put_tests(br_buf *out, uint64_t count);

void page_put_html(br_buf *out, const digest *d, br_str project);
void page_put_markdown(br_buf *out, const digest *d, report_listing listing);

#endif
