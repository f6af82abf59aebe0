#include "classfile/class.h"

#include <stdlib.h>

static const uint32_t MAGIC = 0xCAFEBABE;
enum { OLDEST_MAJOR = 45, SMALLEST_MEMBER = 8 };

/* JVMS 4.4: the bytes after each tag. For Utf8 they are the length of what follows. */
static const uint8_t ENTRY_SIZES[] = {
    [CF_UTF8] = 2,        [CF_INTEGER] = 4,       [CF_FLOAT] = 4,          [CF_LONG] = 8,
    [CF_DOUBLE] = 8,      [CF_CLASS] = 2,         [CF_STRING] = 2,         [CF_FIELDREF] = 4,
    [CF_METHODREF] = 4,   [CF_NAME_AND_TYPE] = 4, [CF_METHOD_HANDLE] = 3,  [CF_INTERFACE_METHODREF] = 4,
    [CF_METHOD_TYPE] = 2, [CF_DYNAMIC] = 4,       [CF_INVOKE_DYNAMIC] = 4, [CF_MODULE] = 2,
    [CF_PACKAGE] = 2,
};

static uint32_t offset_of(const cf_class *cls, const br_cursor *in) {
    return (uint32_t)((const char *)in->at - cls->bytes.ptr);
}

static int cut_short(br_error *err) {
    return br_fail(err, BR_EFAIL, "the class file is cut short");
}

static int no_memory(br_error *err) {
    return br_fail(err, BR_EFAIL, "out of memory");
}

static int parse_pool(cf_class *cls, br_cursor *in, br_error *err) {
    uint16_t count = br_u2(in);
    if (count > in->left) return cut_short(err);
    cls->pool = calloc((size_t)count + 1, sizeof *cls->pool);
    if (!cls->pool) return no_memory(err);
    for (size_t index = 1; index < count; index++) {
        cls->pool[index] = offset_of(cls, in);
        uint8_t tag = br_u1(in);
        if (in->failed) break;
        if (tag >= BR_COUNT(ENTRY_SIZES) || !ENTRY_SIZES[tag])
            return br_fail(err, BR_EFAIL, "constant %zu has the unknown tag %u", index, tag);
        br_take(in, tag == CF_UTF8 ? br_u2(in) : ENTRY_SIZES[tag]);
        if ((tag == CF_LONG || tag == CF_DOUBLE) && ++index == count)
            return br_fail(err, BR_EFAIL, "constant %zu takes two places, and the pool has one left", index - 1);
    }
    if (in->failed) return cut_short(err);
    cls->pool_count = count;
    cls->pool_end = offset_of(cls, in);
    return 0;
}

static int parse_members(cf_member **out, uint16_t *out_count, const cf_class *cls, br_cursor *in, br_error *err) {
    uint16_t count = br_u2(in);
    if (count > in->left / SMALLEST_MEMBER) return cut_short(err);
    *out = malloc(((size_t)count + 1) * sizeof **out);
    if (!*out) return no_memory(err);
    for (size_t i = 0; i < count; i++) {
        cf_member *member = &(*out)[i];
        const uint8_t *start = in->at;
        member->access = br_u2(in);
        member->name = cf_pool_utf8(cls, br_u2(in));
        member->descriptor = cf_pool_utf8(cls, br_u2(in));
        member->attributes = cf_attributes_read(in);
        if (in->failed) return cut_short(err);
        if (!member->name.len || !member->descriptor.len)
            return br_fail(err, BR_EFAIL, "member %zu has no name or no descriptor", i);
        member->whole = (br_str){(const char *)start, (size_t)(in->at - start)};
        member->code = cf_attribute_find(cls, member->attributes, "Code");
    }
    *out_count = count;
    return 0;
}

static int parse_bootstraps(cf_class *cls, br_error *err) {
    br_str body = cf_attribute_find(cls, cls->attributes, "BootstrapMethods");
    if (!body.ptr) return 0;
    br_cursor in = br_cursor_on(body);
    uint16_t count = br_u2(&in);
    cls->bootstraps = malloc(((size_t)count + 1) * sizeof *cls->bootstraps);
    if (!cls->bootstraps) return no_memory(err);
    for (size_t i = 0; i < count && !in.failed; i++) {
        cls->bootstraps[i] = offset_of(cls, &in);
        br_u2(&in);
        br_take(&in, (size_t)br_u2(&in) * 2);
    }
    if (in.failed) return br_fail(err, BR_EFAIL, "the BootstrapMethods attribute is cut short");
    cls->bootstrap_count = count;
    return 0;
}

static int parse_version(cf_class *cls, br_cursor *in, br_error *err) {
    uint32_t magic = br_u4(in);
    cls->minor = br_u2(in);
    cls->major = br_u2(in);
    if (magic != MAGIC || cls->bytes.len > INT32_MAX) return br_fail(err, BR_EFAIL, "not a class file");
    if (in->failed) return cut_short(err);
    if (cls->major < OLDEST_MAJOR) return br_fail(err, BR_EFAIL, "there is no class file version %u", cls->major);
    if (cls->major > CF_NEWEST_MAJOR)
        return br_fail(err, BR_ENEWER, "class file version %u is newer than Java 25's", cls->major);
    return 0;
}

int cf_class_parse(cf_class *cls, br_str bytes, br_error *err) {
    *cls = (cf_class){.bytes = bytes};
    br_cursor in = br_cursor_on(bytes);
    int rc = parse_version(cls, &in, err);
    if (rc == 0) rc = parse_pool(cls, &in, err);
    if (rc < 0) return rc;
    cls->access = br_u2(&in);
    cls->name = cf_pool_text(cls, br_u2(&in), CF_CLASS);
    cls->super_name = cf_pool_text(cls, br_u2(&in), CF_CLASS);
    uint16_t interface_count = br_u2(&in);
    cls->interfaces = (const uint8_t *)br_take(&in, (size_t)interface_count * 2).ptr;
    if (in.failed) return cut_short(err);
    cls->interface_count = interface_count;
    if (!cls->name.len) return br_fail(err, BR_EFAIL, "the class has no name");
    rc = parse_members(&cls->fields, &cls->field_count, cls, &in, err);
    if (rc == 0) rc = parse_members(&cls->methods, &cls->method_count, cls, &in, err);
    if (rc < 0) return rc;
    cls->attributes = cf_attributes_read(&in);
    if (in.failed) return cut_short(err);
    if (in.left) return br_fail(err, BR_EFAIL, "%zu stray bytes follow the class", in.left);
    return parse_bootstraps(cls, err);
}

void cf_class_dispose(cf_class *cls) {
    free(cls->pool);
    free(cls->fields);
    free(cls->methods);
    free(cls->bootstraps);
    *cls = (cf_class){0};
}

br_str cf_class_interface(const cf_class *cls, size_t number) {
    return cf_pool_text(cls, br_load_u2(cls->interfaces + number * 2), CF_CLASS);
}

br_str cf_pool_text(const cf_class *cls, size_t index, cf_tag tag) {
    return cf_pool_tag(cls, index) == tag ? cf_pool_utf8(cls, br_load_u2(cf_pool_body(cls, index))) : BR_S("");
}

cf_symbol cf_pool_symbol(const cf_class *cls, size_t index) {
    cf_symbol symbol = {BR_S(""), BR_S(""), BR_S("")};
    if (cf_pool_tag(cls, index) == CF_METHOD_HANDLE) index = br_load_u2(cf_pool_body(cls, index) + 1);
    uint8_t tag = cf_pool_tag(cls, index);
    bool has_owner = tag >= CF_FIELDREF && tag <= CF_INTERFACE_METHODREF;
    if (has_owner) symbol.owner = cf_pool_text(cls, br_load_u2(cf_pool_body(cls, index)), CF_CLASS);
    if (has_owner || tag == CF_DYNAMIC || tag == CF_INVOKE_DYNAMIC) index = br_load_u2(cf_pool_body(cls, index) + 2);
    if (cf_pool_tag(cls, index) == CF_NAME_AND_TYPE) {
        symbol.name = cf_pool_utf8(cls, br_load_u2(cf_pool_body(cls, index)));
        symbol.descriptor = cf_pool_utf8(cls, br_load_u2(cf_pool_body(cls, index) + 2));
    }
    return symbol;
}

cf_bootstrap cf_pool_bootstrap(const cf_class *cls, size_t index) {
    uint8_t tag = cf_pool_tag(cls, index);
    if (tag != CF_DYNAMIC && tag != CF_INVOKE_DYNAMIC) return (cf_bootstrap){0};
    uint16_t number = br_load_u2(cf_pool_body(cls, index));
    if (number >= cls->bootstrap_count) return (cf_bootstrap){0};
    const uint8_t *entry = (const uint8_t *)cls->bytes.ptr + cls->bootstraps[number];
    return (cf_bootstrap){br_load_u2(entry), br_load_u2(entry + 2), entry + 4};
}

cf_attributes cf_attributes_read(br_cursor *in) {
    uint16_t count = br_u2(in);
    const uint8_t *start = in->at;
    for (size_t i = 0; i < count && !in->failed; i++) {
        br_u2(in);
        br_take(in, br_u4(in));
    }
    if (in->failed) return (cf_attributes){0, BR_S("")};
    return (cf_attributes){count, {(const char *)start, (size_t)(in->at - start)}};
}

bool cf_attribute_next(cf_attribute *out, cf_attributes *rest, const cf_class *cls) {
    if (rest->count == 0) return false;
    const uint8_t *head = (const uint8_t *)rest->bytes.ptr;
    out->name = cf_pool_utf8(cls, br_load_u2(head));
    out->body = (br_str){rest->bytes.ptr + 6, br_load_u4(head + 2)};
    out->whole = (br_str){rest->bytes.ptr, out->body.len + 6};
    rest->bytes = br_str_from(rest->bytes, out->whole.len);
    rest->count--;
    return true;
}

br_str cf_attribute_find(const cf_class *cls, cf_attributes attributes, const char *name) {
    br_str wanted = br_str_of(name);
    for (cf_attribute attribute; cf_attribute_next(&attribute, &attributes, cls);)
        if (br_str_eq(attribute.name, wanted)) return attribute.body;
    return (br_str){NULL, 0};
}
