#include "cli/brscan/discovery.h"

#include "classfile/annotations.h"
#include "classfile/frameworks.h"
#include "cli/brscan/printable.h"

/* What the annotations on a class or member say, composed ones included. */
enum {
    JUPITER_TEST = 1 << 0,
    JUPITER_FACTORY = 1 << 1,
    JUNIT4_TEST = 1 << 2,
    TESTNG_TEST = 1 << 3,
    SPOCK_FEATURE = 1 << 4,
    ARCHUNIT_TEST = 1 << 5,
    NESTED = 1 << 6,
    RUN_WITH = 1 << 7,
    SUITE = 1 << 8,
    TESTNG_SUPPORT = 1 << 9,
    FRAMEWORK = 1 << 10,
    ANY_TEST = JUPITER_TEST | JUPITER_FACTORY | JUNIT4_TEST | TESTNG_TEST | SPOCK_FEATURE,
};

static unsigned mark_of(br_str annotation) {
    static const struct {
        const char *prefix;
        unsigned mark;
    } MARKS[] = {
        {"org/junit/jupiter/api/Nested", NESTED},
        {"org/junit/runner/RunWith", RUN_WITH},
        {"org/junit/platform/suite/api/Suite", SUITE},
        {"org/spockframework/runtime/model/FeatureMetadata", SPOCK_FEATURE},
        {"com/tngtech/archunit/junit/ArchTest", ARCHUNIT_TEST},
        {"org/testng/annotations/Before", TESTNG_SUPPORT},
        {"org/testng/annotations/After", TESTNG_SUPPORT},
        {"org/testng/annotations/DataProvider", TESTNG_SUPPORT},
        {"org/testng/annotations/Factory", TESTNG_SUPPORT},
    };
    if (cf_is_test_annotation(annotation)) {
        if (br_str_starts(annotation, "org/testng/")) return TESTNG_TEST;
        if (!br_str_starts(annotation, "org/junit/jupiter/")) return JUNIT4_TEST;
        return br_str_ends(annotation, "/TestFactory") ? JUPITER_FACTORY : JUPITER_TEST;
    }
    for (size_t i = 0; i < BR_COUNT(MARKS); i++)
        if (br_str_starts(annotation, MARKS[i].prefix)) return MARKS[i].mark | FRAMEWORK;
    return cf_is_framework_class(annotation) ? FRAMEWORK : 0;
}

typedef struct {
    const program *all;
    unsigned marks, wanted;
    br_ids composed; /* the annotation types met so far */
} mark_search;

static void add_mark(cf_token token, br_str annotation, void *context) {
    mark_search *search = context;
    if (token != CF_TOKEN_ANNOTATION) return;
    search->marks |= mark_of(annotation) & search->wanted;
    uint32_t number = br_map_get(&search->all->numbers, annotation);
    if (number != BR_NONE && !cf_is_framework_class(annotation)) br_ids_add_new(&search->composed, number);
}

static unsigned marks_on(const program *all, const cf_class *cls, cf_attributes attributes) {
    mark_search search = {.all = all, .wanted = ~0U};
    cf_annotations_visit(cls, attributes, add_mark, &search);
    /* Only the JUnit Platform looks through composed annotations. */
    search.wanted = JUPITER_TEST | JUPITER_FACTORY | NESTED | SUITE | FRAMEWORK;
    for (uint32_t i = 0; i < search.composed.len; i++) {
        const cf_class *composed = all->types.items[search.composed.items[i]].cls;
        if (composed) cf_annotations_visit(composed, composed->attributes, add_mark, &search);
    }
    free(search.composed.items);
    return search.marks;
}

static unsigned marks_of(const program *all, resolved member) {
    return marks_on(all, member.owner->cls, member.member->attributes);
}

static unsigned inherited_marks(const program *all, const type *of) {
    unsigned marks = 0;
    for (uint32_t i = 0; i < of->lineage.len; i++) {
        const cf_class *cls = ancestor(all, of, i)->cls;
        if (cls && (i == 0 || !(cls->access & CF_ACC_INTERFACE))) marks |= marks_on(all, cls, cls->attributes);
    }
    return marks;
}

/* A top-level class counts as static. */
static cf_inner_class declaration_of(const cf_class *cls) {
    br_cursor in = cf_inner_classes(cls);
    for (cf_inner_class inner; cf_inner_class_next(&inner, &in, cls);)
        if (br_str_eq(inner.name, cls->name)) return inner;
    return (cf_inner_class){cls->name, cls->name, cls->access | CF_ACC_STATIC};
}

const type *enclosing_instance(const program *all, const type *inner) {
    cf_inner_class declared = declaration_of(inner->cls);
    const type *outer = declared.access & CF_ACC_STATIC ? NULL : program_find(all, declared.outer);
    return outer && outer->cls && outer->name.len < inner->name.len ? outer : NULL;
}

static bool is_concrete(const type *candidate) {
    return candidate->cls && !(candidate->cls->access & (CF_ACC_ABSTRACT | CF_ACC_INTERFACE));
}

static bool has_concrete_subtype(const program *all, const type *of) {
    for (uint32_t i = 0; i < of->subtypes.len; i++)
        if (is_concrete(&all->types.items[of->subtypes.items[i]])) return true;
    return false;
}

/* An inner class runs if it is @Nested in a class that runs, or in a superclass of one. */
static bool can_run(const program *all, const type *candidate) {
    if (!is_concrete(candidate)) return false;
    for (const type *level = candidate; level && has_concrete_subtype(all, level);
         level = enclosing_instance(all, level)) {
        cf_inner_class declared = declaration_of(level->cls);
        if (!declared.outer.len || (declared.access & CF_ACC_PRIVATE)) return false;
        if ((declared.access & CF_ACC_STATIC) || !is_concrete(level)) return true;
        if (!(inherited_marks(all, level) & NESTED)) return false;
    }
    return false;
}

typedef struct {
    const program *all;
    const type *candidate;
    bool is_public, is_inner, is_junit3;
} test_class;

static bool is_jupiter_test(const test_class *host, resolved method, unsigned marks) {
    const cf_member *m = method.member;
    if (!(marks & (br_str_ends(m->descriptor, ")V") ? JUPITER_TEST : JUPITER_FACTORY))) return false;
    /* An override hides a test unless it is annotated too. */
    return program_select(host->all, host->candidate, m->name, m->descriptor).member == m;
}

static bool is_testng_test(const test_class *host, resolved method, unsigned marks) {
    const cf_member *m = method.member;
    if (program_resolve(host->all, host->candidate, m->name, m->descriptor).member != m) return false;
    if (marks & TESTNG_TEST) return true;
    return (m->access & CF_ACC_PUBLIC) && !(m->access & CF_ACC_STATIC) && br_str_ends(m->descriptor, ")V") &&
           !(marks & TESTNG_SUPPORT) && (inherited_marks(host->all, method.owner) & TESTNG_TEST);
}

/* NULL for a method that is no test. */
static const char *framework_of(const test_class *host, resolved method) {
    const cf_member *m = method.member;
    if ((m->access & CF_ACC_SYNTHETIC) || br_str_starts(m->name, "<")) return NULL;
    unsigned marks = marks_of(host->all, method);
    if (is_jupiter_test(host, method, marks)) return "jupiter";
    if (host->is_inner) return NULL;
    if (marks & SPOCK_FEATURE) return "spock";
    if (is_testng_test(host, method, marks)) return "testng";
    if (!host->is_public || (method.owner->cls->access & CF_ACC_INTERFACE)) return NULL;
    if (!host->is_junit3) return marks & JUNIT4_TEST ? "junit4" : NULL;
    bool is_plain = (m->access & CF_ACC_PUBLIC) && br_str_is(m->descriptor, "()V");
    return is_plain && br_str_starts(m->name, "test") ? "junit3" : NULL;
}

typedef struct {
    const cf_class *cls;
    br_str after; /* the text to look for */
    bool met;
    br_str next;
} text_search;

static void match_text(cf_token token, uint16_t value, void *context) {
    text_search *search = context;
    if (token != CF_TOKEN_CONSTANT || search->next.ptr) return;
    br_str text = cf_pool_utf8(search->cls, value);
    if (search->met) search->next = text;
    if (br_str_eq(br_str_after_last(text, '#'), search->after)) search->met = true;
}

/* Looks for a text among the names and values in a method's annotations. */
static text_search find_in_annotations(resolved method, br_str text) {
    text_search search = {.cls = method.owner->cls, .after = text};
    cf_attributes rest = method.member->attributes;
    for (cf_attribute attribute; cf_attribute_next(&attribute, &rest, search.cls);)
        cf_annotations_walk(&attribute, match_text, &search);
    return search;
}

static bool has_archunit_test(const program *all, const type *candidate) {
    for (uint32_t i = 0; i < candidate->lineage.len; i++) {
        const cf_class *cls = ancestor(all, candidate, i)->cls;
        for (uint32_t j = 0; cls && j < member_count(cls); j++)
            if (marks_on(all, cls, member_at(cls, j)->attributes) & ARCHUNIT_TEST) return true;
    }
    return false;
}

static bool is_kotest_spec(const program *all, const type *candidate) {
    for (uint32_t i = 1; i < candidate->lineage.len; i++)
        if (br_str_starts(ancestor(all, candidate, i)->name, "io/kotest/core/spec/")) return true;
    return false;
}

/* For a class with no test methods. NULL if nothing runs it. */
static const char *framework_of_whole(const test_class *host, unsigned marks) {
    if (marks & SUITE) return "suite";
    if (has_archunit_test(host->all, host->candidate)) return "archunit";
    if (is_kotest_spec(host->all, host->candidate)) return "kotest";
    if (!host->is_public) return NULL;
    if (marks & RUN_WITH) return "junit4";
    resolved suite = program_resolve(host->all, host->candidate, BR_S("suite"), BR_S("()Ljunit/framework/Test;"));
    return suite.member && (suite.member->access & CF_ACC_STATIC) ? "junit3" : NULL;
}

void discover_tests(test_list *out, const program *all, const type *candidate) {
    if (!can_run(all, candidate)) return;
    unsigned marks = inherited_marks(all, candidate);
    uint16_t access = declaration_of(candidate->cls).access;
    test_class host = {all, candidate, access & CF_ACC_PUBLIC, !(access & CF_ACC_STATIC),
                       !(marks & RUN_WITH) && program_inherits(all, candidate, BR_S("junit/framework/TestCase"))};
    uint32_t before = out->len;
    for (uint32_t i = 0; i < candidate->lineage.len; i++) {
        const type *owner = ancestor(all, candidate, i);
        for (size_t j = 0; owner->cls && j < owner->cls->method_count; j++) {
            resolved method = {owner, &owner->cls->methods[j]};
            found_test test = {candidate, method, method.member->name, framework_of(&host, method)};
            if (!test.framework) continue;
            if (strcmp(test.framework, "spock") == 0) test.name = find_in_annotations(method, BR_S("name")).next;
            BR_PUSH(*out, test);
        }
    }
    const char *framework = out->len == before ? framework_of_whole(&host, marks) : NULL;
    if (framework) BR_PUSH(*out, (found_test){.test_class = candidate, .framework = framework});
}

void put_test_id(br_buf *out, const found_test *test) {
    put_class_name(out, test->test_class->name);
    if (test->name.len) br_buf_u1(out, '#');
    put_printable(out, test->name);
}

bool supports_test(const program *all, resolved method, const found_test *test) {
    static const char *const BY_NAME[] = {"<init>",  "<clinit>",  "setUp",       "tearDown", "setup",
                                          "cleanup", "setupSpec", "cleanupSpec", NULL};
    br_str name = method.member->name;
    if (!test->method.member || br_str_is_any(name, BY_NAME)) return true;
    unsigned marks = marks_of(all, method);
    if (marks & ANY_TEST) return false;
    return (marks & FRAMEWORK) || br_str_eq(name, test->name) || find_in_annotations(test->method, name).met;
}
