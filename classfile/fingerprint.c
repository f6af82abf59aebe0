#include "classfile/fingerprint.h"

#include "classfile/annotations.h"
#include "classfile/code.h"
#include "common/hash.h"

enum { DEEPEST_CONSTANT = 16, ACC_SUPER = 0x0020, ACC_VARARGS = 0x0080 };

void cf_printer_dispose(cf_printer *printer) {
    free(printer->cached);
    free(printer->places.items);
    br_buf_dispose(&printer->text);
    br_buf_dispose(&printer->stream);
    *printer = (cf_printer){.naming = printer->naming};
}

static void turn_to(cf_printer *printer, const cf_class *cls) {
    if (printer->cached_class == cls) return;
    free(printer->cached);
    printer->cached = br_alloc(cls->pool_count, sizeof *printer->cached);
    printer->cached_class = cls;
}

static uint64_t hash_buffer(uint64_t seed, const br_buf *buf) {
    if (buf->failed) br_out_of_memory();
    return br_hash(seed, br_buf_view(buf));
}

static uint64_t print_descriptor(cf_printer *printer, uint64_t seed, br_str descriptor) {
    printer->text.len = 0;
    cf_stable_descriptor(&printer->text, printer->naming, descriptor);
    return hash_buffer(seed, &printer->text);
}

static uint64_t print_class_name(cf_printer *printer, uint64_t seed, br_str name) {
    if (br_str_starts(name, "[")) return print_descriptor(printer, seed, name);
    return br_hash(seed, cf_stable_class(printer->naming, name));
}

static uint64_t print_symbol(cf_printer *printer, uint64_t seed, cf_symbol symbol) {
    seed = br_hash(print_class_name(printer, seed, symbol.owner), cf_stable_member(printer->naming, symbol));
    return print_descriptor(printer, seed, symbol.descriptor);
}

static uint64_t print_constant(cf_printer *printer, uint16_t index, unsigned depth);

static uint64_t resolve_constant(cf_printer *printer, uint16_t index, unsigned depth) {
    const cf_class *cls = printer->cached_class;
    uint8_t tag = cf_pool_tag(cls, index);
    const char *body = (const char *)cf_pool_body(cls, index);
    switch (tag) {
    case CF_UTF8: return br_hash(tag, cf_pool_utf8(cls, index));
    case CF_INTEGER:
    case CF_FLOAT: return br_hash(tag, (br_str){body, 4});
    case CF_LONG:
    case CF_DOUBLE: return br_hash(tag, (br_str){body, 8});
    case CF_CLASS: return print_class_name(printer, tag, cf_pool_text(cls, index, CF_CLASS));
    case CF_METHOD_TYPE: return print_descriptor(printer, tag, cf_pool_text(cls, index, CF_METHOD_TYPE));
    case CF_STRING:
    case CF_MODULE:
    case CF_PACKAGE: return br_hash(tag, cf_pool_text(cls, index, (cf_tag)tag));
    case CF_METHOD_HANDLE: return print_symbol(printer, 256U + (uint8_t)body[0], cf_pool_symbol(cls, index));
    default: break;
    }
    uint64_t print = print_symbol(printer, tag, cf_pool_symbol(cls, index));
    cf_bootstrap bootstrap = cf_pool_bootstrap(cls, index);
    if (bootstrap.handle) print = br_hash_number(print, print_constant(printer, bootstrap.handle, depth + 1));
    for (size_t i = 0; i < bootstrap.argument_count; i++)
        print = br_hash_number(print, print_constant(printer, br_load_u2(bootstrap.arguments + 2 * i), depth + 1));
    return print;
}

static uint64_t print_constant(cf_printer *printer, uint16_t index, unsigned depth) {
    if (!cf_pool_tag(printer->cached_class, index)) return 0;
    /* Too deep to resolve: any change to the class then counts. */
    if (depth > DEEPEST_CONSTANT && !printer->cached[index])
        printer->cached[index] = br_hash(0, printer->cached_class->bytes);
    if (!printer->cached[index]) printer->cached[index] = resolve_constant(printer, index, depth);
    return printer->cached[index];
}

static bool is_within(cf_ranges *rest, uint32_t pc) {
    for (; rest->len && rest->items->end <= pc; rest->len--) rest->items++;
    return rest->len && rest->items->start <= pc;
}

/* Jumps are written as instruction numbers, since offsets move when a grown pool turns an ldc into an ldc_w. */
static bool number_instructions(br_ids *places, const cf_code *code, cf_ranges ranges) {
    places->len = 0;
    cf_instruction at = {0};
    uint32_t number = 0;
    for (; cf_instruction_next(&at, code); number += is_within(&ranges, at.pc))
        for (uint32_t i = 0; i < at.size; i++) BR_PUSH(*places, number);
    BR_PUSH(*places, number);
    return at.pc == code->instructions.len;
}

static void put_place(cf_printer *printer, int64_t pc) {
    br_buf_u4(&printer->stream, pc >= 0 && pc < printer->places.len ? printer->places.items[pc] : BR_NONE);
}

static void put_instruction(cf_printer *printer, const cf_instruction *at) {
    br_buf *stream = &printer->stream;
    uint16_t constant = cf_instruction_constant(at);
    uint32_t jumps = cf_instruction_jump_count(at);
    br_buf_u1(stream, at->opcode == CF_OP_LDC_W ? CF_OP_LDC : at->opcode);
    if (constant) {
        br_buf_u8(stream, print_constant(printer, constant, 0));
        if (at->opcode == CF_OP_MULTIANEWARRAY) br_buf_u1(stream, at->bytes[3]);
    } else if (!jumps) {
        br_buf_put(stream, at->bytes + 1, at->size - 1);
    }
    for (uint32_t i = 0, done = 0; i < jumps; i++) {
        cf_jump jump = cf_instruction_jump(at, i);
        if (i) br_buf_put(stream, at->bytes + done, jump.operand - done); /* a switch's keys */
        put_place(printer, jump.target);
        done = jump.operand + jump.width;
    }
}

uint64_t cf_print_code(cf_printer *printer, const cf_class *cls, const cf_member *method) {
    return cf_print_ranges(printer, cls, method, (cf_ranges){&(cf_range){0, UINT32_MAX}, 1, 1});
}

uint64_t cf_print_ranges(cf_printer *printer, const cf_class *cls, const cf_member *method, cf_ranges ranges) {
    uint64_t modifiers = method->access & ~(unsigned)ACC_VARARGS;
    if (!method->code.ptr) return br_hash_number(0, modifiers);
    cf_code code;
    if (!cf_code_parse(&code, method) || !number_instructions(&printer->places, &code, ranges))
        return br_hash(modifiers, cls->bytes);
    turn_to(printer, cls);
    printer->stream.len = 0;
    for (cf_instruction at = {0}; cf_instruction_next(&at, &code);)
        if (is_within(&ranges, at.pc)) put_instruction(printer, &at);
    for (size_t i = 0; i < code.handler_count; i++) {
        const uint8_t *handler = code.handlers + i * CF_HANDLER_SIZE;
        for (size_t field = 0; field < 6; field += 2) put_place(printer, br_load_u2(handler + field));
        br_buf_u8(&printer->stream, print_constant(printer, br_load_u2(handler + 6), 0));
    }
    return hash_buffer(modifiers, &printer->stream);
}

typedef struct {
    cf_printer *printer;
    uint64_t print;
    bool without_kotlin, muted;
} token_sum;

static void add_token(cf_token token, uint16_t value, void *context) {
    token_sum *sum = context;
    if (token == CF_TOKEN_ANNOTATION)
        sum->muted =
            sum->without_kotlin && br_str_is(cf_pool_utf8(sum->printer->cached_class, value), "Lkotlin/Metadata;");
    if (!sum->muted)
        sum->print =
            br_hash_number(sum->print, token == CF_TOKEN_NUMBER ? value : print_constant(sum->printer, value, 0));
}

/* The hash of a series of pool indexes, each followed by `plain` bytes that stand for themselves. */
static uint64_t print_indexes(cf_printer *printer, uint64_t print, br_str list, size_t plain) {
    for (br_cursor in = br_cursor_on(list); in.left;) {
        print = br_hash_number(print, print_constant(printer, br_u2(&in), 0));
        print = br_hash(print, br_take(&in, plain));
    }
    return print;
}

static uint64_t print_attribute(cf_printer *printer, const cf_attribute *attribute, bool without_kotlin) {
    token_sum sum = {printer, br_hash(0, attribute->name), without_kotlin, false};
    if (br_str_starts(attribute->name, "RuntimeInvisible")) return 0;
    if (cf_annotations_walk(attribute, add_token, &sum)) return sum.print;
    if (br_str_is(attribute->name, "Signature") || br_str_is(attribute->name, "ConstantValue") ||
        br_str_is(attribute->name, "NestHost"))
        return print_indexes(printer, sum.print, attribute->body, 0);
    if (br_str_is(attribute->name, "Exceptions") || br_str_is(attribute->name, "PermittedSubclasses"))
        return print_indexes(printer, sum.print, br_str_from(attribute->body, 2), 0);
    if (br_str_is(attribute->name, "MethodParameters"))
        return print_indexes(printer, sum.print, br_str_from(attribute->body, 1), 2);
    return 0;
}

/* A sum, because the order of attributes means nothing. */
static uint64_t print_attributes(cf_printer *printer, cf_attributes attributes, const char *prefix,
                                 bool without_kotlin) {
    uint64_t sum = 0;
    for (cf_attribute attribute; cf_attribute_next(&attribute, &attributes, printer->cached_class);)
        if (br_str_starts(attribute.name, prefix)) sum += print_attribute(printer, &attribute, without_kotlin);
    return sum;
}

uint64_t cf_print_member(cf_printer *printer, const cf_class *cls, const cf_member *member) {
    turn_to(printer, cls);
    uint64_t print = print_descriptor(printer, br_hash(member->access, member->name), member->descriptor);
    return br_hash_number(print, print_attributes(printer, member->attributes, "", false));
}

br_cursor cf_inner_classes(const cf_class *cls) {
    return br_cursor_on(br_str_from(cf_attribute_find(cls, cls->attributes, "InnerClasses"), 2));
}

bool cf_inner_class_next(cf_inner_class *out, br_cursor *in, const cf_class *cls) {
    out->name = cf_pool_text(cls, br_u2(in), CF_CLASS);
    out->outer = cf_pool_text(cls, br_u2(in), CF_CLASS);
    br_u2(in);
    out->access = br_u2(in);
    return !in->failed;
}

uint64_t cf_print_header(cf_printer *printer, const cf_class *cls) {
    static const char *const PARTS[] = {"Signature", "NestHost", "PermittedSubclasses"};
    turn_to(printer, cls);
    uint64_t print = print_class_name(printer, cls->access & ~(unsigned)ACC_SUPER, cls->super_name);
    print = print_indexes(printer, print, (br_str){(const char *)cls->interfaces, cls->interface_count * (size_t)2}, 0);
    for (size_t i = 0; i < BR_COUNT(PARTS); i++)
        print = br_hash_number(print, print_attributes(printer, cls->attributes, PARTS[i], false));
    br_cursor in = cf_inner_classes(cls);
    for (cf_inner_class inner; cf_inner_class_next(&inner, &in, cls);)
        if (br_str_eq(inner.name, cls->name)) print = br_hash_number(print, inner.access);
    return print;
}

uint64_t cf_print_annotations(cf_printer *printer, const cf_class *cls) {
    turn_to(printer, cls);
    return print_attributes(printer, cls->attributes, "Runtime", true);
}

uint64_t cf_print_lines(const cf_class *cls) {
    br_cursor source = br_cursor_on(cf_attribute_find(cls, cls->attributes, "SourceFile"));
    uint64_t print = br_hash(0, cf_pool_utf8(cls, br_u2(&source)));
    for (size_t i = 0; i < cls->method_count; i++) {
        cf_code code;
        if (cf_code_parse(&code, &cls->methods[i]))
            print = br_hash(print, cf_attribute_find(cls, code.attributes, "LineNumberTable"));
    }
    return print;
}

static uint64_t print_class_details(cf_printer *printer, const cf_class *cls) {
    turn_to(printer, cls);
    uint64_t print = print_attributes(printer, cls->attributes, "Runtime", false);
    br_cursor in = cf_inner_classes(cls);
    for (cf_inner_class inner; cf_inner_class_next(&inner, &in, cls);)
        if (br_str_eq(inner.outer, cls->name)) print += br_hash(inner.access, inner.name);
    in = br_cursor_on(cf_attribute_find(cls, cls->attributes, "Record"));
    for (uint16_t left = br_u2(&in); left && !in.failed; left--) {
        print = print_indexes(printer, print, br_take(&in, 4), 0);
        print += print_attributes(printer, cf_attributes_read(&in), "", false);
    }
    return print;
}

uint64_t cf_print_facet(cf_printer *printer, const cf_class *cls, cf_facet facet) {
    if (facet == CF_CLASS_DETAILS) return print_class_details(printer, cls);
    const cf_member *members = facet == CF_FIELDS ? cls->fields : cls->methods;
    uint64_t print = 0;
    for (size_t i = 0; i < (facet == CF_FIELDS ? cls->field_count : cls->method_count); i++) {
        const cf_member *member = &members[i];
        if ((member->access & CF_ACC_SYNTHETIC) || br_str_is(member->name, "<clinit>")) continue;
        if (br_str_is(member->name, "<init>") != (facet == CF_CONSTRUCTORS)) continue;
        /* Reflection lists fields and constructors as declared, but methods in no set order. */
        uint64_t one = cf_print_member(printer, cls, member);
        print = facet == CF_METHODS ? print + one : br_hash_number(print, one);
    }
    return print;
}
