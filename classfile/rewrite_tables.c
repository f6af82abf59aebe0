/* Moves the offsets in the debug tables and type annotations of a method's code (JVMS 4.7.12 to 4.7.14, 4.7.20). */
#include "classfile/rewriter.h"

enum { LINE_SIZE = 4, VARIABLE_SIZE = 10, ANNOTATED_RANGE_SIZE = 6, DEEPEST_VALUE = 64 };

/* JVMS table 4.7.20-B: the kinds of target that occur in code. */
enum {
    LOCAL_VARIABLE = 0x40,
    RESOURCE_VARIABLE = 0x41,
    EXCEPTION_PARAMETER = 0x42,
    FIRST_OFFSET_TARGET = 0x43,
    FIRST_TYPE_ARGUMENT_TARGET = 0x47,
    LAST_TARGET = 0x4b,
};

/* The rows that follow a count. */
static br_str take_rows(br_cursor *in, size_t row_size) {
    return br_take(in, br_u2(in) * row_size);
}

static inline void move_offset(const cf_rewriter *r, uint8_t *offset) {
    cf_store_u2(offset, cf_moved(r, br_load_u2(offset)));
}

/* Each row opens with a start and a length. A parameter's starts at 0, and so takes in the entry calls. */
static void move_ranges(const cf_rewriter *r, uint8_t *rows, size_t len, size_t row_size) {
    for (uint8_t *row = rows; row < rows + len; row += row_size) {
        uint32_t start = br_load_u2(row), end = cf_moved(r, start + br_load_u2(row + 2));
        if (start) start = cf_moved(r, start);
        cf_store_u2(row, start);
        cf_store_u2(row + 2, end - start);
    }
}

/*
 * The entry calls get a row of their own. Stretching the old row over them would change stack traces, since of
 * several rows for one offset HotSpot takes the first at that offset and the last beyond it.
 */
void cf_move_lines(cf_rewriter *r, br_str body) {
    br_cursor in = br_cursor_on(body);
    br_str rows = take_rows(&in, LINE_SIZE);
    if (in.failed || in.left) cf_refuse(r, "its LineNumberTable is malformed");
    uint32_t count = (uint32_t)(rows.len / LINE_SIZE);
    br_str opening = rows;
    while (opening.len && br_load_u2((const uint8_t *)opening.ptr)) opening = br_str_from(opening, LINE_SIZE);
    bool adds_row = opening.len && r->entry.len && count < UINT16_MAX;
    br_buf_u2(r->out, count + adds_row);
    if (adds_row) br_buf_put(r->out, opening.ptr, LINE_SIZE);
    uint8_t *copy = cf_put_editable(r->out, rows);
    for (size_t at = 0; copy && at < rows.len; at += LINE_SIZE) move_offset(r, copy + at);
}

void cf_move_variables(cf_rewriter *r, br_str body) {
    br_cursor in = br_cursor_on(body);
    br_str rows = take_rows(&in, VARIABLE_SIZE);
    uint8_t *copy = cf_put_editable(r->out, body);
    if (in.failed || in.left)
        cf_refuse(r, "its table of local variables is malformed");
    else if (copy)
        move_ranges(r, copy + 2, rows.len, VARIABLE_SIZE);
}

static void skip_annotation(br_cursor *in, unsigned depth);

static void skip_value(br_cursor *in, unsigned depth) {
    uint8_t tag = br_u1(in);
    if (depth > DEEPEST_VALUE)
        br_cursor_fail(in);
    else if (tag == '@')
        skip_annotation(in, depth + 1);
    else if (tag == '[')
        for (uint16_t left = br_u2(in); left && !in->failed; left--) skip_value(in, depth + 1);
    else
        br_take(in, tag == 'e' ? 4 : 2);
}

static void skip_annotation(br_cursor *in, unsigned depth) {
    br_u2(in);
    for (uint16_t left = br_u2(in); left && !in->failed; left--) {
        br_u2(in);
        skip_value(in, depth);
    }
}

static void renumber_handler(const cf_rewriter *r, uint8_t *number) {
    size_t at = (size_t)br_load_u2(number) * 2;
    if (at < r->handler_numbers.len) memcpy(number, r->handler_numbers.data + at, 2);
}

/* Reads a target from `in`, and edits its copy, which starts at `target`. */
static void move_target(const cf_rewriter *r, br_cursor *in, uint8_t *target) {
    uint8_t kind = br_u1(in);
    if (kind == LOCAL_VARIABLE || kind == RESOURCE_VARIABLE) {
        br_str rows = take_rows(in, ANNOTATED_RANGE_SIZE);
        if (!in->failed) move_ranges(r, target + 3, rows.len, ANNOTATED_RANGE_SIZE);
    } else if (kind == EXCEPTION_PARAMETER) {
        if (br_take(in, 2).len) renumber_handler(r, target + 1);
    } else if (kind >= FIRST_OFFSET_TARGET && kind <= LAST_TARGET) {
        if (br_take(in, kind >= FIRST_TYPE_ARGUMENT_TARGET ? 3 : 2).len) move_offset(r, target + 1);
    } else {
        /* Some releases of javac misplace a declaration's annotations here. Those hold no offsets. */
        static const uint8_t SIZES[] = {1, 1, [0x10] = 2, 2, 2, 0, 0, 0, 1, 2};
        if (kind >= sizeof SIZES) br_cursor_fail(in);
        br_take(in, in->failed ? 0 : SIZES[kind]);
    }
}

void cf_move_type_annotations(cf_rewriter *r, br_str body) {
    uint8_t *copy = cf_put_editable(r->out, body);
    if (!copy) return;
    br_cursor in = br_cursor_on(body);
    for (uint16_t left = br_u2(&in); left && !in.failed; left--) {
        move_target(r, &in, copy + (body.len - in.left));
        br_take(&in, (size_t)br_u1(&in) * 2); /* the type path */
        skip_annotation(&in, 0);
    }
    if (in.failed) cf_refuse(r, "its type annotations are malformed");
}
