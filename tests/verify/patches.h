/* The choosers that the rewriter's tests, fuzzer and benchmark share. */
#ifndef TESTS_PATCHES_H
#define TESTS_PATCHES_H

#include "classfile/code.h"
#include "classfile/rewrite.h"

static inline void choose_probe(cf_patch *patch, const cf_class *cls, const cf_member *method, void *context) {
    (void)context;
    patch->probe = (uint32_t)(method - cls->methods);
}

/* Java's String.hashCode, so that a test in Java can tell which method a hook is in. */
static inline uint32_t hook_id(br_str name) {
    uint32_t id = 0;
    for (size_t i = 0; i < name.len; i++) id = id * 31 + (uint8_t)name.ptr[i];
    return id;
}

/* A probe and all the hooks that a method can take, passing `this`, its last reference and its last int. */
static inline void choose_hooks(cf_patch *patch, const cf_class *cls, const cf_member *method, void *context) {
    choose_probe(patch, cls, method, context);
    patch->entry = "enter";
    patch->hook = hook_id(method->name);
    br_str rest = method->descriptor, type;
    for (int8_t number = 1; number < INT8_MAX && (type = cf_descriptor_next(&rest)).len; number++) {
        if (type.ptr[0] == 'L' || type.ptr[0] == '[') patch->second = number;
        if (br_str_is_any(type, (const char *const[]){"I", "Z", "B", "C", "S", NULL})) patch->number = number;
    }
    if (br_str_is(method->name, "<init>")) return;
    if (!(method->access & CF_ACC_STATIC)) patch->first = CF_THIS;
    patch->exit = method->name.len % 2 ? CF_EXIT_SEEN : CF_EXIT_REPLACED;
}

#endif
