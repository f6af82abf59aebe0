/* Prints the bytes a second at which the classes of some jars, held in memory, are parsed and given entry probes. */
#include "classfile/archive.h"
#include "common/host.h"
#include "common/memory.h"
#include "tests/verify/patches.h"

#include <stdio.h>

enum { ROUNDS = 10 };

static int load(br_strs *classes, br_arena *arena, const char *path, br_error *err) {
    cf_archive *jar = NULL;
    br_buf bytes = {0};
    int rc = cf_archive_open(&jar, path, err);
    for (uint32_t i = 0; rc == 0 && i < cf_archive_count(jar); i++) {
        if (!br_str_ends(cf_archive_entry(jar, i).name, ".class")) continue;
        bytes.len = 0;
        rc = cf_archive_read(&bytes, jar, i, err);
        BR_PUSH(*classes, br_arena_str(arena, br_buf_view(&bytes)));
    }
    br_buf_dispose(&bytes);
    cf_archive_free(jar);
    return rc;
}

/* Each class gets a buffer of its own, as it does from ASM. A refused class counts for nothing. */
static double measure(br_strs classes) {
    size_t done = 0;
    uint64_t start = br_now_micros();
    BR_EACH(bytes, classes) {
        cf_class cls;
        br_buf out = {0};
        if (cf_class_parse(&cls, *bytes, NULL) == 0 && cf_rewrite(&out, &cls, choose_probe, NULL, NULL) == 0)
            done += bytes->len;
        br_buf_dispose(&out);
        cf_class_dispose(&cls);
    }
    return (double)done * 1e6 / (double)(br_now_micros() - start + 1);
}

int main(int argc, char **argv) {
    br_strs classes = {0};
    br_arena arena = {0};
    br_error err;
    int rc = 0;
    for (int i = 1; rc == 0 && i < argc; i++) rc = load(&classes, &arena, argv[i], &err);
    double best = 0;
    for (int round = 0; rc == 0 && round < ROUNDS; round++) {
        double speed = measure(classes);
        if (speed > best) best = speed;
    }
    if (rc == 0)
        printf("%.0f\n", best);
    else
        fprintf(stderr, "rewrite-bench: %s\n", err.message);
    free(classes.items);
    br_arena_dispose(&arena);
    return rc < 0;
}
