/* libFuzzer target: no bytes may upset the mutator, whose output must parse and differ from its input. */
#include "classfile/mutate.h"

static void mutate(const cf_class *cls, const cf_member *method, cf_mutation mutation, uint32_t site) {
    br_buf out = {0};
    cf_class again = {0};
    int rc = cf_mutate(&out, cls, method, mutation, site, NULL);
    /* Only the rewriter, which changes results, may refuse a site that was offered. */
    if (rc < 0 && (out.len || mutation != CF_MUTATE_RETURN)) abort();
    if (rc == 0 && (br_str_eq(br_buf_view(&out), cls->bytes) || cf_class_parse(&again, br_buf_view(&out), NULL) < 0))
        abort();
    cf_class_dispose(&again);
    br_buf_dispose(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cf_class cls;
    size_t methods = cf_class_parse(&cls, (br_str){(const char *)data, size}, NULL) == 0 ? cls.method_count : 0;
    for (size_t i = 0; i < methods; i++)
        for (cf_mutation mutation = 0; mutation < CF_MUTATION_COUNT; mutation++) {
            br_ids sites = cf_mutation_sites(&cls, &cls.methods[i], mutation);
            if (sites.len) mutate(&cls, &cls.methods[i], mutation, sites.items[size % sites.len]);
            free(sites.items);
        }
    cf_class_dispose(&cls);
    return 0;
}
