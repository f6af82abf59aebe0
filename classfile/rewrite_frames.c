/*
 * Moves a StackMapTable (JVMS 4.7.4). A frame's offset is a distance from the one before, so most frames keep their
 * bytes: those are copied in runs, between the few that change.
 */
#include "classfile/rewriter.h"

enum {
    SAME_LOCALS_1_STACK_ITEM = 64,
    FIRST_RESERVED = 128,
    SAME_LOCALS_1_STACK_ITEM_EXTENDED = 247,
    SAME_FRAME_EXTENDED = 251,
    FULL_FRAME = 255,
    COMPACT_DELTAS = 64,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

typedef struct {
    cf_rewriter *r;
    br_cursor in;
    const uint8_t *uncopied;
    uint32_t old_base, new_base; /* what the next delta counts from: one past the last frame's offset */
} frames;

/* Copies the run that ends at `end`, and drops what has been read since. */
static inline void cut(frames *f, const uint8_t *end) {
    br_buf_put(f->r->out, f->uncopied, (size_t)(end - f->uncopied));
    f->uncopied = f->in.at;
}

static inline void move_types(frames *f, unsigned count) {
    for (; count && !f->in.failed; count--) {
        uint8_t tag = br_u1(&f->in);
        if (tag < ITEM_OBJECT) continue;
        const uint8_t *operand = f->in.at;
        uint16_t value = br_u2(&f->in);
        if (tag == ITEM_OBJECT) continue;
        if (tag != ITEM_UNINITIALIZED) br_cursor_fail(&f->in);
        cut(f, operand);
        br_buf_u2(f->r->out, cf_moved(f->r, value));
    }
}

static void put_head(br_buf *out, uint8_t kind, uint32_t delta) {
    if (kind < FIRST_RESERVED) {
        bool has_stack = kind >= SAME_LOCALS_1_STACK_ITEM;
        if (delta < COMPACT_DELTAS) {
            br_buf_u1(out, has_stack ? SAME_LOCALS_1_STACK_ITEM + delta : delta);
            return;
        }
        kind = has_stack ? SAME_LOCALS_1_STACK_ITEM_EXTENDED : SAME_FRAME_EXTENDED;
    }
    br_buf_u1(out, kind);
    br_buf_u2(out, delta);
}

static inline void move_frame(frames *f) {
    const uint8_t *head = f->in.at;
    uint8_t kind = br_u1(&f->in);
    uint32_t delta = kind < FIRST_RESERVED ? kind % COMPACT_DELTAS : br_u2(&f->in);
    uint32_t pc = f->old_base + delta, moved = cf_moved(f->r, pc);
    if (pc >= f->r->code.instructions.len || (kind >= FIRST_RESERVED && kind < SAME_LOCALS_1_STACK_ITEM_EXTENDED))
        br_cursor_fail(&f->in);
    if (moved - f->new_base != delta) {
        cut(f, head);
        put_head(f->r->out, kind, moved - f->new_base);
    }
    f->old_base = pc + 1;
    f->new_base = moved + 1;
    if (kind == FULL_FRAME) {
        move_types(f, br_u2(&f->in));
        move_types(f, br_u2(&f->in));
    } else if (kind > SAME_FRAME_EXTENDED) {
        move_types(f, kind - (unsigned)SAME_FRAME_EXTENDED);
    } else if (kind >= SAME_LOCALS_1_STACK_ITEM && kind <= SAME_LOCALS_1_STACK_ITEM_EXTENDED) {
        move_types(f, 1);
    }
}

/* With no locals, so that it suits every instruction that the handler covers. */
static void put_unwind_frame(cf_rewriter *r, uint32_t base) {
    put_head(r->out, FULL_FRAME, cf_moved(r, (uint32_t)r->code.instructions.len) - base);
    br_buf_u2(r->out, 0);
    br_buf_u2(r->out, 1);
    br_buf_u1(r->out, ITEM_OBJECT);
    br_buf_u2(r->out, cf_add_class(&r->pool, BR_S("java/lang/Throwable")));
}

void cf_move_frames(cf_rewriter *r, br_str body) {
    frames f = {.r = r, .in = br_cursor_on(body)};
    uint16_t count = br_u2(&f.in);
    f.uncopied = f.in.at;
    br_buf_u2(r->out, count + (r->unwind.len ? 1U : 0U));
    for (; count && !f.in.failed; count--) move_frame(&f);
    cut(&f, f.in.at);
    if (f.in.failed || f.in.left) cf_refuse(r, "its StackMapTable is malformed");
    if (r->unwind.len) put_unwind_frame(r, f.new_base);
}
