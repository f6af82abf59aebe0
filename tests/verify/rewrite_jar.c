/*
 * Rewrites the classes of a jar for JarClasses.java, which reads for each: the entry's name, a flag that says whether
 * it was rewritten, and its new bytes or else the cause of the refusal. Each text follows its length, a u4.
 */
#include "classfile/archive.h"
#include "classfile/mutate.h"
#include "common/file.h"
#include "tests/verify/patches.h"

#include <stdio.h>
#include <unistd.h>

static void put_sized(br_buf *out, br_str bytes) {
    br_buf_u4(out, (uint32_t)bytes.len);
    br_buf_str(out, bytes);
}

/* Piles mutations on each method, so that one pass of the verifier checks them all. `cls` moves to `bytes`. */
static int mutate_all(br_buf *bytes, cf_class *cls, br_error *err) {
    enum { MOST_SITES = 6 };
    int rc = 0;
    for (size_t step = 0; rc == 0 && step < (size_t)cls->method_count * CF_MUTATION_COUNT; step++) {
        size_t method = step / CF_MUTATION_COUNT;
        cf_mutation mutation = (cf_mutation)(step % CF_MUTATION_COUNT);
        br_ids sites = cf_mutation_sites(cls, &cls->methods[method], mutation);
        for (uint32_t i = 0; rc == 0 && i < sites.len; i += 1 + sites.len / MOST_SITES) {
            br_buf next = {0};
            rc = cf_mutate(&next, cls, &cls->methods[method], mutation, sites.items[i], err);
            cf_class_dispose(cls);
            br_buf_dispose(bytes);
            *bytes = next;
            if (rc == 0) rc = cf_class_parse(cls, br_buf_view(bytes), err);
        }
        free(sites.items);
    }
    return rc;
}

/* With no chooser, it mutates. */
static void put_class(br_buf *out, br_str name, br_str bytes, cf_patch_chooser choose) {
    cf_class cls;
    br_buf rewritten = {0};
    br_error err;
    int rc = cf_class_parse(&cls, bytes, &err);
    if (rc == 0) rc = choose ? cf_rewrite(&rewritten, &cls, choose, NULL, &err) : mutate_all(&rewritten, &cls, &err);
    put_sized(out, name);
    br_buf_u1(out, rc == 0);
    put_sized(out, rc < 0 ? br_str_of(err.message) : rewritten.len ? br_buf_view(&rewritten) : bytes);
    br_buf_dispose(&rewritten);
    cf_class_dispose(&cls);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: rewrite-jar probes|hooks|mutants JAR\n", stderr);
        return 2;
    }
    cf_patch_chooser choose = strcmp(argv[1], "hooks") == 0    ? choose_hooks
                              : strcmp(argv[1], "probes") == 0 ? choose_probe
                                                               : NULL;
    cf_archive *jar = NULL;
    br_buf bytes = {0}, out = {0};
    br_error err;
    int rc = cf_archive_open(&jar, argv[2], &err);
    for (uint32_t i = 0; rc == 0 && i < cf_archive_count(jar); i++) {
        br_str name = cf_archive_entry(jar, i).name;
        if (!br_str_ends(name, ".class")) continue;
        bytes.len = 0;
        rc = cf_archive_read(&bytes, jar, i, &err);
        if (rc == 0) put_class(&out, name, br_buf_view(&bytes), choose);
    }
    if (rc == 0 && (out.failed || !br_fd_write(STDOUT_FILENO, br_buf_view(&out))))
        rc = br_fail(&err, BR_EFAIL, "cannot write the classes");
    if (rc < 0) fprintf(stderr, "rewrite-jar: %s\n", err.message);
    br_buf_dispose(&bytes);
    br_buf_dispose(&out);
    cf_archive_free(jar);
    return rc < 0;
}
