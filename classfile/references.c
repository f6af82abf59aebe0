#include "classfile/references.h"

/* Dynamic constants may nest, or in a damaged class refer to each other. */
enum { DEEPEST_CONSTANT = 8, MOST_ARGUMENTS = 1 << 20 };

typedef struct {
    const cf_class *cls;
    cf_reference_visitor visit;
    void *context;
    uint16_t constant;
    size_t arguments_left;
} walk;

/* JVMS 5.4.3.5, by reference kind. */
static const cf_reference_kind HANDLE_KINDS[] = {
    CF_USE_TYPE,     CF_GET_FIELD,   CF_GET_STATIC,   CF_PUT_FIELD,    CF_PUT_STATIC,
    CF_CALL_VIRTUAL, CF_CALL_STATIC, CF_CALL_SPECIAL, CF_CALL_SPECIAL, CF_CALL_VIRTUAL,
};

/* By opcode, from getstatic to invokeinterface. */
static const cf_reference_kind OPCODE_KINDS[] = {
    CF_GET_STATIC,   CF_PUT_STATIC,   CF_GET_FIELD,   CF_PUT_FIELD,
    CF_CALL_VIRTUAL, CF_CALL_SPECIAL, CF_CALL_STATIC, CF_CALL_VIRTUAL,
};

static void visit_type(const walk *w, br_str name) {
    if (br_str_starts(name, "[")) name = cf_type_class(name);
    cf_reference reference = {.kind = CF_USE_TYPE, .target = {name, BR_S(""), BR_S("")}, .constant = w->constant};
    if (name.len) w->visit(&reference, w->context);
}

static void visit_handle(const walk *w, uint16_t index, cf_symbol lambda) {
    uint8_t kind = cf_pool_body(w->cls, index)[0];
    if (kind == 0 || kind >= BR_COUNT(HANDLE_KINDS)) return;
    cf_reference reference = {HANDLE_KINDS[kind], cf_pool_symbol(w->cls, index), w->constant, true, lambda};
    w->visit(&reference, w->context);
}

static void visit_constant(walk *w, uint16_t index, cf_symbol lambda, unsigned depth);

static void visit_dynamic(walk *w, uint16_t index, unsigned depth) {
    cf_bootstrap bootstrap = cf_pool_bootstrap(w->cls, index);
    cf_symbol lambda = {0};
    if (br_str_is(cf_pool_symbol(w->cls, bootstrap.handle).owner, "java/lang/invoke/LambdaMetafactory") &&
        bootstrap.argument_count) {
        cf_symbol site = cf_pool_symbol(w->cls, index);
        lambda = (cf_symbol){cf_type_class(cf_descriptor_result(site.descriptor)), site.name,
                             cf_pool_text(w->cls, br_load_u2(bootstrap.arguments), CF_METHOD_TYPE)};
        visit_type(w, lambda.owner);
    } else {
        visit_constant(w, bootstrap.handle, lambda, depth + 1);
    }
    for (size_t i = 0; i < bootstrap.argument_count && w->arguments_left; i++) {
        w->arguments_left--;
        visit_constant(w, br_load_u2(bootstrap.arguments + 2 * i), lambda, depth + 1);
    }
}

static void visit_constant(walk *w, uint16_t index, cf_symbol lambda, unsigned depth) {
    uint8_t tag = cf_pool_tag(w->cls, index);
    if (tag == CF_CLASS) visit_type(w, cf_pool_text(w->cls, index, CF_CLASS));
    if (tag == CF_METHOD_HANDLE) visit_handle(w, index, lambda);
    if ((tag == CF_DYNAMIC || tag == CF_INVOKE_DYNAMIC) && depth < DEEPEST_CONSTANT) visit_dynamic(w, index, depth);
}

bool cf_references_visit(const cf_class *cls, const cf_member *method, cf_reference_visitor visit, void *context) {
    cf_code code;
    if (!cf_code_parse(&code, method)) return method->code.ptr == NULL;
    walk w = {cls, visit, context, 0, MOST_ARGUMENTS};
    cf_instruction at = {0};
    while (cf_instruction_next(&at, &code)) {
        w.constant = cf_instruction_constant(&at);
        if (at.opcode >= CF_OP_GETSTATIC && at.opcode <= CF_OP_INVOKEINTERFACE) {
            cf_reference reference = {.kind = OPCODE_KINDS[at.opcode - CF_OP_GETSTATIC],
                                      .target = cf_pool_symbol(cls, w.constant),
                                      .constant = w.constant};
            visit(&reference, context);
        } else if (w.constant) {
            visit_constant(&w, w.constant, (cf_symbol){0}, 0);
        }
    }
    for (size_t i = 0; i < code.handler_count; i++) {
        w.constant = br_load_u2(code.handlers + i * CF_HANDLER_SIZE + 6);
        visit_type(&w, cf_pool_text(cls, w.constant, CF_CLASS));
    }
    return at.pc == code.instructions.len && w.arguments_left;
}
