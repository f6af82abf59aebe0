/* Copies a class, writing anew the Code attribute of each patched method. rewriter.h has the layout. */
#include "classfile/rewriter.h"

enum { FIRST_MAJOR_WITH_FRAMES = 50, ROOM_FOR_CONSTANTS = 128 };

static const char MALFORMED_CODE[] = "its code is malformed";

static uint32_t old_length(const cf_rewriter *r) {
    return (uint32_t)r->code.instructions.len;
}

static void put_snippet(cf_rewriter *r, const cf_snippet *snippet) {
    br_buf_put(r->out, snippet->bytes, snippet->len);
}

/* A count or a length comes before what it measures, so it is written as 0 and filled in afterwards. */
static size_t begin_count(br_buf *out) {
    br_buf_u2(out, 0);
    return out->len;
}

static void end_count(br_buf *out, size_t start, size_t count) {
    if (!out->failed) cf_store_u2((uint8_t *)out->data + start - 2, (uint32_t)count);
}

static size_t begin_length(br_buf *out) {
    br_buf_u4(out, 0);
    return out->len;
}

static void end_length(br_buf *out, size_t start) {
    if (!out->failed) cf_store_u4((uint8_t *)out->data + start - 4, (uint32_t)(out->len - start));
}

static bool is_return(uint8_t opcode) {
    return opcode >= CF_OP_IRETURN && opcode <= CF_OP_RETURN;
}

static void find_returns(cf_rewriter *r) {
    cf_instruction at = {0};
    while (cf_instruction_next(&at, &r->code))
        if (is_return(at.opcode)) br_buf_u2(&r->returns, at.pc);
    if (at.pc != old_length(r)) cf_refuse(r, MALFORMED_CODE);
}

static void move_jumps(cf_rewriter *r, const cf_instruction *at, uint8_t *copy) {
    for (uint32_t number = 0, count = cf_instruction_jump_count(at); number < count; number++) {
        cf_jump jump = cf_instruction_jump(at, number);
        if (jump.target < 0 || jump.target >= old_length(r)) {
            cf_refuse(r, MALFORMED_CODE);
            return;
        }
        int64_t distance = (int64_t)cf_moved(r, (uint32_t)jump.target) - cf_moved(r, at->pc);
        if (jump.width == 4)
            cf_store_u4(copy + jump.operand, (uint32_t)distance);
        else if (distance >= INT16_MIN && distance <= INT16_MAX)
            cf_store_u2(copy + jump.operand, (uint32_t)distance);
        else
            cf_refuse(r, "a branch would reach farther than 32 KB");
    }
}

static void put_instructions(cf_rewriter *r) {
    put_snippet(r, &r->entry);
    if (cf_return_count(r) == 0) {
        /* Jumps are relative, and all of the code moves together. */
        br_buf_str(r->out, r->code.instructions);
    } else {
        for (cf_instruction at = {0}; cf_instruction_next(&at, &r->code);) {
            if (is_return(at.opcode)) put_snippet(r, &r->exit);
            uint8_t *copy = cf_put_editable(r->out, (br_str){(const char *)at.bytes, at.size});
            if (copy) move_jumps(r, &at, copy);
        }
    }
    put_snippet(r, &r->unwind);
}

typedef struct {
    uint32_t start, end, target; /* old offsets */
    uint16_t type;
    bool covers_returns;
} handler;

static size_t put_handler_row(cf_rewriter *r, uint32_t start, uint32_t end, const handler *h) {
    if (start >= end) return 0;
    br_buf_u4(r->out, start << 16 | end);
    br_buf_u4(r->out, cf_moved(r, h->target) << 16 | h->type);
    return 1;
}

/* Leaves out the exit calls: were a failed cast there caught, the method would be seen to end twice. */
static size_t put_handler(cf_rewriter *r, const handler *h) {
    size_t rows = 0;
    uint32_t start = cf_moved(r, h->start);
    for (size_t i = cf_returns_before(r, h->start); i < cf_return_count(r) && cf_return_pc(r, i) < h->end; i++) {
        uint32_t exit_call = cf_moved(r, cf_return_pc(r, i));
        rows += put_handler_row(r, start, exit_call, h);
        start = exit_call + r->exit.len + !h->covers_returns;
    }
    return rows + put_handler_row(r, start, cf_moved(r, h->end), h);
}

static void put_handlers(cf_rewriter *r) {
    size_t start = begin_count(r->out), rows = 0;
    for (size_t i = 0; i < r->code.handler_count && rows <= UINT16_MAX; i++) {
        const uint8_t *row = r->code.handlers + i * CF_HANDLER_SIZE;
        handler old = {br_load_u2(row), br_load_u2(row + 2), br_load_u2(row + 4), br_load_u2(row + 6), true};
        if (old.start >= old.end || old.end > old_length(r) || old.target >= old_length(r))
            cf_refuse(r, "its exception table is malformed");
        if (cf_return_count(r)) br_buf_u2(&r->handler_numbers, (uint32_t)rows);
        rows += put_handler(r, &old);
    }
    if (r->unwind.len) rows += put_handler(r, &(handler){.end = old_length(r), .target = old_length(r)});
    if (rows > UINT16_MAX) cf_refuse(r, "its exception table would have more than 65535 rows");
    end_count(r->out, start, rows);
}

/* NULL for an attribute that the JVM does not read. */
static cf_table_mover mover_for(const cf_rewriter *r, br_str name) {
    if (br_str_is(name, "LineNumberTable")) return cf_move_lines;
    if (br_str_is(name, "LocalVariableTable") || br_str_is(name, "LocalVariableTypeTable")) return cf_move_variables;
    if (br_str_is(name, "StackMapTable")) return r->cls->major >= FIRST_MAJOR_WITH_FRAMES ? cf_move_frames : NULL;
    if (br_str_is(name, "RuntimeVisibleTypeAnnotations") || br_str_is(name, "RuntimeInvisibleTypeAnnotations"))
        return cf_move_type_annotations;
    return NULL;
}

static void put_moved_attribute(cf_rewriter *r, uint16_t name, cf_table_mover move, br_str body) {
    br_buf_u2(r->out, name);
    size_t start = begin_length(r->out);
    move(r, body);
    end_length(r->out, start);
}

static void put_attributes(cf_rewriter *r) {
    size_t start = begin_count(r->out), count = r->code.attributes.count;
    bool lacks_frames = r->unwind.len && r->cls->major >= FIRST_MAJOR_WITH_FRAMES;
    cf_attributes rest = r->code.attributes;
    for (cf_attribute attribute; cf_attribute_next(&attribute, &rest, r->cls);) {
        cf_table_mover move = mover_for(r, attribute.name);
        if (move == cf_move_frames) lacks_frames = false;
        if (move)
            put_moved_attribute(r, br_load_u2((const uint8_t *)attribute.whole.ptr), move, attribute.body);
        else
            br_buf_str(r->out, attribute.whole);
    }
    if (lacks_frames) {
        put_moved_attribute(r, cf_add_utf8(&r->pool, BR_S("StackMapTable")), cf_move_frames, BR_S("\0\0"));
        if (++count > UINT16_MAX) cf_refuse(r, "its code would have more than 65535 attributes");
    }
    end_count(r->out, start, count);
}

/* Appends the Code attribute from its length on. */
static void put_code(cf_rewriter *r, const cf_member *method, const cf_patch *patch) {
    if (!cf_code_parse(&r->code, method)) {
        cf_refuse(r, MALFORMED_CODE);
        return;
    }
    cf_snippets_make(r, method, patch);
    r->returns.len = r->handler_numbers.len = 0;
    if (r->exit.len) find_returns(r);
    uint32_t length = cf_moved(r, old_length(r)) + r->unwind.len;
    uint32_t stack = (uint32_t)r->code.max_stack + r->exit.stack;
    if (stack < r->entry.stack) stack = r->entry.stack;
    if (length > UINT16_MAX) cf_refuse(r, "its code would be longer than 64 KB");
    if (stack > UINT16_MAX) cf_refuse(r, "its operand stack would be deeper than 65535");
    if (r->refusal) return;

    size_t start = begin_length(r->out);
    br_buf_u4(r->out, stack << 16 | r->code.max_locals);
    br_buf_u4(r->out, length);
    put_instructions(r);
    put_handlers(r);
    put_attributes(r);
    end_length(r->out, start);
    if (r->pool.full) cf_refuse(r, "the constant pool is full");
}

/* The constants are known only after the methods, which move up to make room for them. */
static void insert_constants(cf_rewriter *r, size_t class_start) {
    br_buf *out = r->out;
    br_str added = br_buf_view(&r->pool.bytes);
    if (out->failed || !br_buf_reserve(out, added.len)) return;
    char *pool_end = out->data + class_start + r->cls->pool_end;
    memmove(pool_end + added.len, pool_end, (size_t)(out->data + out->len - pool_end));
    memcpy(pool_end, added.ptr, added.len);
    out->len += added.len;
    cf_store_u2((uint8_t *)out->data + class_start + CF_POOL_COUNT_OFFSET,
                (uint32_t)r->cls->pool_count + r->pool.count);
}

static int put_class(cf_rewriter *r, cf_patch_chooser choose, void *context, br_error *err) {
    const cf_class *cls = r->cls;
    size_t start = r->out->len;
    const char *uncopied = cls->bytes.ptr;
    for (const cf_member *method = cls->methods; method < cls->methods + cls->method_count; method++) {
        if (!method->code.ptr) continue;
        cf_patch patch = {.probe = BR_NONE};
        choose(&patch, cls, method, context);
        if (patch.probe == BR_NONE && !patch.entry && patch.exit == CF_EXIT_UNSEEN) continue;
        if (uncopied == cls->bytes.ptr) br_buf_reserve(r->out, cls->bytes.len * 5 / 4 + ROOM_FOR_CONSTANTS);
        br_buf_put(r->out, uncopied, (size_t)(method->code.ptr - 4 - uncopied));
        put_code(r, method, &patch);
        if (r->refusal)
            return br_fail(err, BR_EFAIL, "%.*s.%.*s%.*s: %s", BR_FMT(br_str_head(cls->name, 200)),
                           BR_FMT(br_str_head(method->name, 100)), BR_FMT(br_str_head(method->descriptor, 140)),
                           r->refusal);
        uncopied = method->code.ptr + method->code.len;
    }
    if (uncopied == cls->bytes.ptr) return 0;
    br_buf_str(r->out, br_str_from(cls->bytes, (size_t)(uncopied - cls->bytes.ptr)));
    insert_constants(r, start);
    bool starved = r->out->failed || r->pool.bytes.failed || r->pool.links.failed || r->returns.failed ||
                   r->handler_numbers.failed;
    return starved ? br_fail(err, BR_EFAIL, "%.*s: out of memory", BR_FMT(cls->name)) : 0;
}

int cf_rewrite(br_buf *out, const cf_class *cls, cf_patch_chooser choose, void *context, br_error *err) {
    cf_rewriter r = {.cls = cls, .out = out, .pool = {.first_index = cls->pool_count}};
    size_t start = out->len;
    int rc = put_class(&r, choose, context, err);
    if (rc < 0) out->len = start;
    cf_additions_dispose(&r.pool);
    br_buf_dispose(&r.returns);
    br_buf_dispose(&r.handler_numbers);
    return rc;
}
