/* libFuzzer target: no bytes may upset the parser, the reference walk or the rewriter, whose output must parse. */
#include "classfile/references.h"
#include "tests/verify/patches.h"

#include <stdlib.h>

static void read_names(const cf_reference *reference, void *context) {
    br_buf *names = context;
    names->len = 0;
    br_buf_str(names, reference->target.owner);
    br_buf_str(names, reference->target.name);
    br_buf_str(names, reference->target.descriptor);
    br_buf_str(names, reference->lambda.descriptor);
}

static void rewrite(const cf_class *cls, cf_patch_chooser choose) {
    br_buf out = {0};
    if (cf_rewrite(&out, cls, choose, NULL, NULL) < 0 && out.len) abort();
    if (out.len) {
        cf_class again;
        if (cf_class_parse(&again, br_buf_view(&out), NULL) < 0 || again.method_count != cls->method_count) abort();
        for (size_t i = 0; i < cls->method_count; i++) {
            cf_code code;
            if (cls->methods[i].code.ptr && !cf_code_parse(&code, &again.methods[i])) abort();
        }
        cf_class_dispose(&again);
    }
    br_buf_dispose(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cf_class cls;
    if (cf_class_parse(&cls, (br_str){(const char *)data, size}, NULL) == 0) {
        br_buf names = {0};
        for (size_t i = 0; i < cls.method_count; i++) {
            cf_references_visit(&cls, &cls.methods[i], read_names, &names);
            cf_method_lines(&cls, &cls.methods[i]);
        }
        br_buf_dispose(&names);
        rewrite(&cls, choose_probe);
        rewrite(&cls, choose_hooks);
    }
    cf_class_dispose(&cls);
    return 0;
}
