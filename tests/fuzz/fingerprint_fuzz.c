/* libFuzzer target: no class that parses may upset naming, fingerprints, flow or slices, and fingerprints must repeat.
 */
#include "classfile/fingerprint.h"
#include "classfile/flow.h"
#include "index/program/statements.h"

static uint64_t print_all(cf_printer *printer, const cf_class *cls) {
    uint64_t sum = cf_print_header(printer, cls) + cf_print_annotations(printer, cls) + cf_print_lines(cls);
    for (cf_facet facet = 0; facet < CF_FACET_COUNT; facet++) sum += cf_print_facet(printer, cls, facet);
    for (size_t i = 0; i < cls->method_count; i++) sum += cf_print_code(printer, cls, &cls->methods[i]);
    return sum;
}

static void slice(br_str bytes) {
    idx_program program = {0};
    idx_class cls = {0};
    if (cf_class_parse(&cls.file, bytes, NULL) == 0) BR_PUSH(program.classes, cls);
    idx_program_number(&program);
    BR_EACH(field, program.fields) idx_statement_of(&program, (uint32_t)(field - program.fields.items));
    idx_program_dispose(&program);
}

static void examine(const cf_class *cls) {
    cf_naming naming = {0};
    cf_naming_init(&naming, &cls, 1);
    cf_printer printer = {.naming = &naming};
    uint64_t first = print_all(&printer, cls);
    if (print_all(&printer, cls) != first) abort();
    br_arena arena = {0};
    for (size_t i = 0; i < cls->method_count; i++) {
        cf_flow flow;
        cf_flow_init(&flow, &arena, cls, &cls->methods[i]);
        cf_flow_trace(&flow, &arena, cls, &cls->methods[i]);
    }
    br_arena_dispose(&arena);
    slice(cls->bytes);
    cf_printer_dispose(&printer);
    cf_naming_dispose(&naming);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cf_class cls;
    if (cf_class_parse(&cls, (br_str){(const char *)data, size}, NULL) == 0) examine(&cls);
    cf_class_dispose(&cls);
    return 0;
}
