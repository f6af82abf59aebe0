/* Classes for the tests of classfile/: the compiled sample, and ones built here that no compiler would write. */
#ifndef BR_CLASS_BUILDER_H
#define BR_CLASS_BUILDER_H

#include "classfile/archive.h"
#include "classfile/code.h"
#include "common/memory.h"
#include "tests/unit/unit.h"

/* `make check` builds the jar from testdata/classes and names it. */
static inline const char *sample_jar(void) {
    const char *path = getenv("SAMPLE_JAR");
    return path ? path : "build/tests/verify/sample.jar";
}

static inline br_buf sample_class(void) {
    br_buf bytes = {0};
    cf_archive *jar = NULL;
    CU_ASSERT_FATAL(cf_archive_open(&jar, sample_jar(), NULL) == 0);
    CU_ASSERT_FATAL(cf_archive_read(&bytes, jar, cf_archive_find(jar, "sample/Subject.class"), NULL) == 0);
    cf_archive_free(jar);
    return bytes;
}

/* The last of that name. */
static inline const cf_member *method_named(const cf_class *cls, const char *name) {
    size_t count = cls->method_count;
    while (count && !br_str_is(cls->methods[count - 1].name, name)) count--;
    CU_ASSERT_FATAL(count > 0);
    return &cls->methods[count - 1];
}

/* A block of exactly this size, so that a sanitizer sees any read past its end. Free its `ptr`. */
static inline br_str exact_copy(br_str bytes) {
    return (br_str){memcpy(br_alloc(bytes.len, 1), bytes.ptr, bytes.len), bytes.len};
}

/* xorshift: the same numbers for a seed on every machine. The seed must not be 0. */
static inline uint32_t next_below(uint32_t *seed, size_t limit) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 17;
    *seed ^= *seed << 5;
    return (uint32_t)((uint64_t)*seed * limit >> 32);
}

/* A class "Built" whose methods are all alike. What is left zeroed gets a plain value. */
typedef struct {
    uint16_t major, access, max_stack, method_count, pool_count;
    const char *name, *descriptor;
    br_str instructions, handlers;
    const char *attribute; /* the name of one attribute of the code */
    br_str attribute_body;
} class_plan;

enum { BUILT_NAME = 1, BUILT_METHOD, BUILT_DESCRIPTOR, BUILT_CODE, BUILT_ATTRIBUTE, BUILT_CLASS, BUILT_POOL_COUNT };

static inline void build_pool(br_buf *out, const class_plan *plan) {
    const char *texts[] = {"Built", plan->name ? plan->name : "run", plan->descriptor ? plan->descriptor : "()V",
                           "Code", plan->attribute};
    br_buf_u2(out, plan->pool_count ? plan->pool_count : BUILT_POOL_COUNT);
    for (size_t i = 0; i < BR_COUNT(texts); i++) {
        br_buf_u1(out, CF_UTF8);
        br_buf_u2(out, (uint32_t)br_str_of(texts[i]).len);
        br_buf_str(out, br_str_of(texts[i]));
    }
    for (size_t index = BUILT_CLASS; index == BUILT_CLASS || index < plan->pool_count; index++) {
        br_buf_u1(out, CF_CLASS);
        br_buf_u2(out, BUILT_NAME);
    }
}

static inline void build_method(br_buf *out, const class_plan *plan) {
    br_buf_u2(out, plan->access);
    br_buf_u4(out, BUILT_METHOD << 16 | BUILT_DESCRIPTOR);
    br_buf_u2(out, plan->instructions.len > 0);
    if (!plan->instructions.len) return;
    size_t attribute_size = plan->attribute ? 6 + plan->attribute_body.len : 0;
    br_buf_u2(out, BUILT_CODE);
    br_buf_u4(out, (uint32_t)(12 + plan->instructions.len + plan->handlers.len + attribute_size));
    br_buf_u4(out, (uint32_t)plan->max_stack << 16 | 8);
    br_buf_u4(out, (uint32_t)plan->instructions.len);
    br_buf_str(out, plan->instructions);
    br_buf_u2(out, (uint32_t)plan->handlers.len / CF_HANDLER_SIZE);
    br_buf_str(out, plan->handlers);
    br_buf_u2(out, plan->attribute != NULL);
    if (!plan->attribute) return;
    br_buf_u2(out, BUILT_ATTRIBUTE);
    br_buf_u4(out, (uint32_t)plan->attribute_body.len);
    br_buf_str(out, plan->attribute_body);
}

static inline br_buf build_class(class_plan plan) {
    br_buf out = {0};
    br_buf_u4(&out, 0xCAFEBABE);
    br_buf_u4(&out, plan.major ? plan.major : 52);
    build_pool(&out, &plan);
    br_buf_u4(&out, CF_ACC_PUBLIC << 16 | BUILT_CLASS);
    br_buf_put(&out, "\0\0\0\0\0\0", 6); /* no superclass, interfaces or fields */
    uint16_t methods = plan.method_count ? plan.method_count : 1;
    br_buf_u2(&out, methods);
    while (methods--) build_method(&out, &plan);
    br_buf_u2(&out, 0);
    return out;
}

#endif
