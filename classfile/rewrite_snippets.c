/* The instructions that a patch inserts. None of them branches or stores to a local, so the old frames stay true. */
#include "classfile/rewriter.h"

static void put(cf_snippet *snippet, uint8_t byte) {
    snippet->bytes[snippet->len++] = byte;
}

static void put_with_operand(cf_snippet *snippet, uint8_t opcode, uint32_t operand) {
    put(snippet, opcode);
    cf_store_u2(snippet->bytes + snippet->len, operand);
    snippet->len += 2;
}

static void pad(cf_snippet *snippet) {
    while (snippet->len % 4) put(snippet, CF_OP_NOP);
}

static void push_id(cf_snippet *snippet, cf_rewriter *r, uint32_t id) {
    if (id <= INT16_MAX)
        put_with_operand(snippet, CF_OP_SIPUSH, id);
    else
        put_with_operand(snippet, CF_OP_LDC_W, cf_add_integer(&r->pool, id));
}

static uint16_t probe_method(cf_rewriter *r, const char *name, const char *descriptor) {
    return cf_add_method(&r->pool, (cf_symbol){BR_S(CF_PROBE_CLASS), br_str_of(name), br_str_of(descriptor)});
}

static bool is_reference(br_str type) {
    return br_str_starts(type, "L") || br_str_starts(type, "[");
}

static bool fits_an_int(br_str type) {
    return br_str_is_any(type, (const char *const[]){"I", "Z", "B", "C", "S", NULL});
}

static bool is_constructor(const cf_member *method) {
    return br_str_is(method->name, "<init>");
}

/* The type of a hook's argument, or nothing if the method has no such thing. At most 254 slots precede it. */
static br_str find_argument(uint8_t *slot, const cf_member *method, int8_t source) {
    bool has_this = !(method->access & CF_ACC_STATIC);
    *slot = 0;
    if (source < 0) return source == CF_THIS && has_this ? BR_S("Ljava/lang/Object;") : BR_S("");
    unsigned slots = has_this;
    br_str rest = method->descriptor;
    for (int8_t number = 1; number < source; number++) slots += cf_type_slots(cf_descriptor_next(&rest));
    *slot = (uint8_t)slots;
    return cf_descriptor_next(&rest);
}

static void load_argument(cf_rewriter *r, const cf_member *method, int8_t source, uint8_t opcode) {
    bool wants_reference = opcode == CF_OP_ALOAD;
    if (source == CF_NO_ARGUMENT) {
        put(&r->entry, wants_reference ? CF_OP_ACONST_NULL : CF_OP_ICONST_0);
        return;
    }
    uint8_t slot;
    br_str type = find_argument(&slot, method, source);
    if (!type.len) cf_refuse(r, "the hook asks for an argument that the method lacks");
    if (!(wants_reference ? is_reference(type) : fits_an_int(type)))
        cf_refuse(r, "the hook asks for an argument of the wrong type");
    if (source == CF_THIS && is_constructor(method)) cf_refuse(r, "a constructor cannot pass `this` at its entry");
    put(&r->entry, opcode);
    put(&r->entry, slot);
}

static void make_entry(cf_rewriter *r, const cf_member *method, const cf_patch *patch) {
    cf_snippet *entry = &r->entry;
    if (patch->probe != BR_NONE) {
        if (!r->hit) r->hit = probe_method(r, "hit", "(I)V");
        push_id(entry, r, patch->probe);
        put_with_operand(entry, CF_OP_INVOKESTATIC, r->hit);
        entry->stack = 1;
    }
    if (patch->entry) {
        push_id(entry, r, patch->hook);
        load_argument(r, method, patch->first, CF_OP_ALOAD);
        load_argument(r, method, patch->second, CF_OP_ALOAD);
        load_argument(r, method, patch->number, CF_OP_ILOAD);
        put_with_operand(entry, CF_OP_INVOKESTATIC,
                         probe_method(r, patch->entry, "(ILjava/lang/Object;Ljava/lang/Object;I)V"));
        entry->stack = 4;
    }
    pad(entry);
}

static void make_exit(cf_rewriter *r, const cf_member *method, const cf_patch *patch) {
    cf_snippet *leave = &r->exit;
    br_str result = cf_descriptor_result(method->descriptor);
    bool replaced = patch->exit == CF_EXIT_REPLACED && is_reference(result);
    if (!replaced) put(leave, is_reference(result) ? CF_OP_DUP : CF_OP_ACONST_NULL);
    push_id(leave, r, patch->hook);
    put_with_operand(leave, CF_OP_INVOKESTATIC, probe_method(r, "leave", "(Ljava/lang/Object;I)Ljava/lang/Object;"));
    if (replaced) {
        /* JVMS 4.4.1: the name of an array class is its descriptor. */
        br_str name = br_str_starts(result, "[") ? result : cf_type_class(result);
        put_with_operand(leave, CF_OP_CHECKCAST, cf_add_class(&r->pool, name));
    } else {
        put(leave, CF_OP_POP);
    }
    leave->stack = 2;
    pad(leave);
}

/* Not padded: nothing follows it. It needs the exception and an id on the stack, which is no more than an exit. */
static void make_unwind(cf_rewriter *r, const cf_patch *patch) {
    push_id(&r->unwind, r, patch->hook);
    put_with_operand(&r->unwind, CF_OP_INVOKESTATIC, probe_method(r, "unwind", "(I)V"));
    put(&r->unwind, CF_OP_ATHROW);
}

static void make_false_result(cf_rewriter *r, const cf_member *method) {
    br_str result = cf_descriptor_result(method->descriptor);
    if (!cf_type_slots(result)) cf_refuse(r, "it returns nothing");
    /* Flipping the lowest bit keeps a boolean, a byte, a char and a short in range. */
    const char *instructions = is_reference(result)     ? "\x57\x01"  /* pop, aconst_null */
                               : br_str_is(result, "J") ? "\x0a\x83"  /* lconst_1, lxor */
                               : br_str_is(result, "F") ? "\x0c\x62"  /* fconst_1, fadd */
                               : br_str_is(result, "D") ? "\x0f\x63"  /* dconst_1, dadd */
                                                        : "\x04\x82"; /* iconst_1, ixor */
    while (*instructions) put(&r->exit, (uint8_t)*instructions++);
    r->exit.stack = 2;
    pad(&r->exit);
}

void cf_snippets_make(cf_rewriter *r, const cf_member *method, const cf_patch *patch) {
    r->entry = r->exit = r->unwind = (cf_snippet){0};
    make_entry(r, method, patch);
    if (patch->exit == CF_EXIT_FALSIFIED) make_false_result(r, method);
    if (patch->exit == CF_EXIT_UNSEEN || patch->exit == CF_EXIT_FALSIFIED) return;
    /* JVMS 4.10.1.4: no one frame suits the code both before and after `this` is initialised. */
    if (is_constructor(method)) cf_refuse(r, "the exits of a constructor cannot be hooked");
    make_exit(r, method, patch);
    make_unwind(r, patch);
}
