/* The class file parser (JVMS chapter 4). A cf_class borrows the bytes that it was parsed from. */
#ifndef CF_CLASS_H
#define CF_CLASS_H

#include "common/cursor.h"
#include "common/error.h"

enum { CF_NEWEST_MAJOR = 69 /* Java 25 */ };

typedef enum {
    CF_UTF8 = 1,
    CF_INTEGER = 3,
    CF_FLOAT,
    CF_LONG,
    CF_DOUBLE,
    CF_CLASS,
    CF_STRING,
    CF_FIELDREF,
    CF_METHODREF,
    CF_INTERFACE_METHODREF,
    CF_NAME_AND_TYPE,
    CF_METHOD_HANDLE = 15,
    CF_METHOD_TYPE,
    CF_DYNAMIC,
    CF_INVOKE_DYNAMIC,
    CF_MODULE,
    CF_PACKAGE,
} cf_tag;

enum {
    CF_ACC_PUBLIC = 0x0001,
    CF_ACC_PRIVATE = 0x0002,
    CF_ACC_PROTECTED = 0x0004,
    CF_ACC_STATIC = 0x0008,
    CF_ACC_FINAL = 0x0010,
    CF_ACC_BRIDGE = 0x0040,
    CF_ACC_NATIVE = 0x0100,
    CF_ACC_INTERFACE = 0x0200,
    CF_ACC_ABSTRACT = 0x0400,
    CF_ACC_SYNTHETIC = 0x1000,
    CF_ACC_ANNOTATION = 0x2000,
    CF_ACC_ENUM = 0x4000,
};

/* An attribute table, without its count. Its lengths have been checked. */
typedef struct {
    uint16_t count;
    br_str bytes;
} cf_attributes;

typedef struct {
    br_str name, body;
    br_str whole; /* with the six-byte head */
} cf_attribute;

typedef struct {
    uint16_t access;
    br_str name, descriptor;
    cf_attributes attributes;
    br_str code;  /* the body of its Code attribute, or empty */
    br_str whole; /* the field_info or method_info */
} cf_member;

typedef struct {
    br_str bytes;
    uint16_t minor, major;
    uint16_t pool_count;
    uint32_t *pool; /* the offset of each entry's tag; 0 for an unusable index */
    size_t pool_end;
    uint16_t access;
    br_str name, super_name; /* super_name is empty for Object and modules */
    uint16_t interface_count, field_count, method_count;
    const uint8_t *interfaces;
    cf_member *fields, *methods;
    cf_attributes attributes;
    uint16_t bootstrap_count;
    uint32_t *bootstraps; /* the offset of each BootstrapMethods entry */
} cf_class;

/* BR_ENEWER for a version above CF_NEWEST_MAJOR. Dispose of `cls` whatever the result. */
int cf_class_parse(cf_class *cls, br_str bytes, br_error *err);
void cf_class_dispose(cf_class *cls);
br_str cf_class_interface(const cf_class *cls, size_t number);

/* The pool accessors take any index, and give 0 or empty text for an entry of another kind. */
static inline uint8_t cf_pool_tag(const cf_class *cls, size_t index) {
    return index < cls->pool_count && cls->pool[index] ? (uint8_t)cls->bytes.ptr[cls->pool[index]] : 0;
}

/* The bytes after the tag, for an index whose tag is not 0. */
static inline const uint8_t *cf_pool_body(const cf_class *cls, size_t index) {
    return (const uint8_t *)cls->bytes.ptr + cls->pool[index] + 1;
}

static inline br_str cf_pool_utf8(const cf_class *cls, size_t index) {
    if (cf_pool_tag(cls, index) != CF_UTF8) return BR_S("");
    const uint8_t *body = cf_pool_body(cls, index);
    return (br_str){(const char *)body + 2, br_load_u2(body)};
}

/* The text of a Class, String, MethodType, Module or Package entry that has this tag. */
br_str cf_pool_text(const cf_class *cls, size_t index, cf_tag tag);

typedef struct {
    br_str owner, name, descriptor;
} cf_symbol;

/* A field or method reference, a method handle's target, or, with no owner, a dynamic entry or NameAndType. */
cf_symbol cf_pool_symbol(const cf_class *cls, size_t index);

typedef struct {
    uint16_t handle; /* 0 if the entry names no bootstrap method */
    uint16_t argument_count;
    const uint8_t *arguments; /* a u2 pool index each */
} cf_bootstrap;

/* The bootstrap method of a Dynamic or InvokeDynamic entry. */
cf_bootstrap cf_pool_bootstrap(const cf_class *cls, size_t index);

/* Reads a count and the table after it. */
cf_attributes cf_attributes_read(br_cursor *in);
/* Takes the next attribute off the front of `rest`. */
bool cf_attribute_next(cf_attribute *out, cf_attributes *rest, const cf_class *cls);
/* The body of the first attribute of this name; its `ptr` is NULL if there is none. */
br_str cf_attribute_find(const cf_class *cls, cf_attributes attributes, const char *name);

#endif
