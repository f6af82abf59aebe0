#include "cli/br/team/test_keys.h"

#include "classfile/code.h"

#define TESTNG "testng/"
static const char *const JUNIT4_ROOTS[] = {"junit4/", "[engine:junit-vintage]/"};

void test_key_put_class(br_buf *out, br_str key) {
    if (br_str_starts(key, TESTNG)) {
        br_buf_str(out, br_str_before_last(br_str_from(key, strlen(TESTNG)), '/'));
        return;
    }
    size_t root = 0;
    while (root < BR_COUNT(JUNIT4_ROOTS) && !br_str_starts(key, JUNIT4_ROOTS[root])) root++;
    if (root < BR_COUNT(JUNIT4_ROOTS)) {
        key = br_str_before(br_str_from(key, strlen(JUNIT4_ROOTS[root])), '/');
    } else {
        br_str_split(&key, '/');
        br_str_split(&key, ':');
        key = br_str_before(key, ']');
    }
    br_buf_put_swapping(out, key, '.', '/');
}

static void put_source_type(br_buf *out, br_str type) {
    static const char CODES[] = "BCDFIJSZ";
    static const char *const PRIMITIVES[] = {"byte", "char", "double", "float", "int", "long", "short", "boolean"};
    size_t dimensions = 0;
    while (dimensions + 1 < type.len && type.ptr[dimensions] == '[') dimensions++;
    const char *code = memchr(CODES, type.ptr[dimensions], BR_COUNT(PRIMITIVES));
    br_buf_put_swapping(out, code ? br_str_of(PRIMITIVES[code - CODES]) : cf_type_class(type), '/', '.');
    while (dimensions--) br_buf_puts(out, "[]");
}

/* TestNG's keys follow Method.toString, and Jupiter's Class.getName with its brackets escaped. */
static const char *signature_of(br_arena *arena, const cf_member *method, bool is_jupiter) {
    br_buf text = {0};
    br_buf_printf(&text, "%.*s(", BR_FMT(method->name));
    size_t start = text.len;
    for (br_str rest = method->descriptor, type; (type = cf_descriptor_next(&rest)).len;) {
        if (text.len > start) br_buf_puts(&text, is_jupiter ? ", " : ",");
        if (!is_jupiter || type.ptr[0] != '[') {
            put_source_type(&text, type);
            continue;
        }
        for (; br_str_starts(type, "["); type = br_str_from(type, 1)) br_buf_puts(&text, "%5B");
        br_buf_put_swapping(&text, type, '/', '.');
    }
    const char *signature = br_arena_printf(arena, "%s)", br_buf_cstr(&text));
    br_buf_dispose(&text);
    return signature;
}

typedef struct {
    br_strs *keys;
    br_arena *arena;
    const idx_program *program;
} foresight;

static void foresee_jupiter(const foresight *f, const char *container, uint32_t cls, unsigned depth) {
    static const char *const TYPES[] = {"method", "test-template", "test-factory"};
    enum { DEEPEST_NESTING = 6 };
    BR_EACH(ancestor, f->program->classes.items[cls].lineage) {
        BR_EACH(method, idx_methods_of(f->program, *ancestor)) {
            const char *signature =
                idx_method_is_test(f->program, method) ? signature_of(f->arena, method->member, true) : NULL;
            for (size_t i = 0; signature && i < BR_COUNT(TYPES); i++)
                BR_PUSH(*f->keys, br_str_of(br_arena_printf(f->arena, "%s/[%s:%s]", container, TYPES[i], signature)));
        }
        br_ids members = depth < DEEPEST_NESTING ? idx_class_members(f->program, *ancestor) : (br_ids){0};
        BR_EACH(member, members) {
            /* A member that extends its outer class would inherit itself without end. */
            if (idx_class_extends(f->program, *member, *ancestor) && depth) continue;
            br_str name = br_str_after_last(f->program->classes.items[*member].file.name, '$');
            foresee_jupiter(f, br_arena_printf(f->arena, "%s/[nested-class:%.*s]", container, BR_FMT(name)), *member,
                            depth + 1);
        }
        free(members.items);
    }
}

void test_keys_foresee(br_strs *keys, br_arena *arena, const idx_program *program, uint32_t cls) {
    br_str name = program->classes.items[cls].file.name;
    br_buf text = {0};
    br_buf_put_swapping(&text, name, '/', '.');
    const char *dotted = br_buf_cstr(&text);
    foresee_jupiter(&(foresight){keys, arena, program},
                    br_arena_printf(arena, "[engine:junit-jupiter]/[class:%s]", dotted), cls, 0);
    BR_EACH(ancestor, program->classes.items[cls].lineage)
        BR_EACH(method, idx_methods_of(program, *ancestor)) {
            bool is_test = idx_method_is_test(program, method);
            /* TestNG's annotation on a class makes tests of its public methods. */
            if (is_test || (method->member->access & CF_ACC_PUBLIC))
                BR_PUSH(*keys, br_str_of(br_arena_printf(arena, TESTNG "%.*s/%s", BR_FMT(name),
                                                         signature_of(arena, method->member, false))));
            for (size_t i = 0; is_test && i < BR_COUNT(JUNIT4_ROOTS); i++)
                BR_PUSH(*keys, br_str_of(br_arena_printf(arena, "%s%s/%.*s(%s)", JUNIT4_ROOTS[i], dotted,
                                                         BR_FMT(method->member->name), dotted)));
        }
    br_buf_dispose(&text);
}
