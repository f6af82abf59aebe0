/* brscan verify: does to each class what the agent would, and lists those where that fails. */
#include "classfile/references.h"
#include "classfile/rewrite.h"
#include "cli/brscan/commands.h"
#include "cli/brscan/printable.h"
#include "cli/brscan/scan.h"

#include <stdio.h>

static void show(report *out, const br_str *fields) {
    report_heading(out, fields[2]);
    printf("  %.*s\n", BR_FMT(fields[1]));
}

static const table UNTRACKABLE = {"untrackable", {"class", "cause", "container"}, show};

/* The dearest case: each method has an id of its own, so large that it needs a constant. */
static void choose_probe(cf_patch *patch, const cf_class *cls, const cf_member *method, void *context) {
    (void)context;
    patch->probe = (uint32_t)(UINT16_MAX + (method - cls->methods));
}

static void ignore(const cf_reference *reference, void *context) {
    (void)reference, (void)context;
}

static int track(const cf_class *cls, br_error *err) {
    for (const cf_member *method = cls->methods; method < cls->methods + cls->method_count; method++)
        if (!cf_references_visit(cls, method, ignore, NULL))
            return br_fail(err, BR_EFAIL, "%.*s.%.*s: its code is malformed", BR_FMT(cls->name), BR_FMT(method->name));
    br_buf rewritten = {0};
    cf_class again = {0};
    int rc = cf_rewrite(&rewritten, cls, choose_probe, NULL, err);
    if (rewritten.len) rc = cf_class_parse(&again, br_buf_view(&rewritten), err);
    cf_class_dispose(&again);
    br_buf_dispose(&rewritten);
    return rc;
}

static int examine(br_buf *findings, const cf_class *cls, const options *given, br_error *err) {
    (void)given;
    if (track(cls, err) == 0) return 0;
    put_class_name(findings, cls->name);
    br_buf_u1(findings, '\t');
    put_printable(findings, br_str_of(err->message));
    return 0;
}

typedef struct {
    report *out;
    br_buf row;
    size_t untrackable;
} tally;

static void collect(br_str findings, const container *holder, const class_source *source, void *context) {
    (void)source;
    tally *sum = context;
    if (!findings.len) return;
    br_buf_printf(&sum->row, "%.*s\t", BR_FMT(findings));
    put_printable(&sum->row, br_str_of(holder->name));
    br_buf_u1(&sum->row, '\n');
    report_flush(sum->out, &sum->row);
    sum->untrackable++;
}

bool run_verify(report *out, const options *given) {
    tally sum = {.out = out};
    report_table(out, &UNTRACKABLE);
    size_t classes = scan(out, given, given->operands, &(scanner){examine, collect, &sum, .every_version = true});
    report_summary(out, "Classes: %zu read, %zu of which the agent could not track", classes, sum.untrackable);
    br_buf_dispose(&sum.row);
    return sum.untrackable == 0;
}
