#include "cli/br/retry/flaky_xml.h"

#include "cli/br/paths.h"
#include "cli/br/run/junit_xml.h"
#include "common/file.h"
#include "common/host.h"

#include <expat.h>

/* Reports name a test by its method, its invocation or its display name, and some name its class without a package. */
typedef enum { BY_NOTHING, BY_CLASS, BY_METHOD, BY_INVOCATION } resemblance;

typedef struct {
    const inquest_list *inquests;
    uint32_t unused; /* how many reported failures the reruns can still account for */
    uint32_t left;

    /* One file. All that has no handler's attention is copied as it is. */
    XML_Parser parser;
    br_buf head, body, added;
    br_strs suite_attributes;
    br_buf class_name, name;
    const char *open_tag;
    uint32_t depth, failures, errors, tests;
    br_arena arena;
} merger;

static bool is_same_class(br_str reported, br_str class_name) {
    reported = br_str_before(reported, '$');
    class_name = br_str_before(class_name, '$');
    return br_str_eq(reported, class_name) || br_str_eq(reported, br_str_after_last(class_name, '.'));
}

static resemblance compare(const inquest *i, br_str class_name, br_str name) {
    br_str method = i->test.id, own_class = br_str_split(&method, '#');
    if (!is_same_class(class_name, own_class) && !is_same_class(class_name, i->test.root)) return BY_NOTHING;
    if (!method.len) return BY_METHOD;
    bool names_method = br_str_eq(br_str_head(name, method.len), method) &&
                        (name.len == method.len || strchr("([{", name.ptr[method.len]));
    br_str number = br_str_after_last(i->test.exact, '#');
    bool is_numbered = br_str_ends(i->test.exact, "]") && br_str_starts(i->test.exact, "[") && br_str_ends(name, "]");
    if (br_str_eq(name, i->failure->label) ||
        (names_method && is_numbered && br_str_eq(br_str_after_last(name, '['), number)))
        return BY_INVOCATION;
    return names_method ? BY_METHOD : BY_CLASS;
}

/* The closest inquest, if it and all that are as close have passed. */
static const inquest *healer_of(merger *m) {
    const inquest *closest = NULL;
    resemblance best = BY_NOTHING;
    bool all_passed = true;
    BR_EACH(i, *m->inquests) {
        resemblance next = compare(i, br_buf_view(&m->class_name), br_buf_view(&m->name));
        if (next < best) continue;
        all_passed = (all_passed || next > best) && i->has_passed;
        best = next;
        closest = i;
    }
    if (!closest || !all_passed) return NULL;
    /* A class that failed as a whole may be reported once for each of its tests. */
    if (best == BY_METHOD && !br_str_has(closest->test.id, "#")) return closest;
    if (!m->unused) return NULL;
    m->unused--;
    return closest;
}

static br_str attribute(const XML_Char **attributes, const char *name) {
    while (*attributes && strcmp(*attributes, name) != 0) attributes += 2;
    return br_str_of(*attributes ? attributes[1] : "");
}

static void start_flaky(merger *m, const inquest *healer, bool is_error, const XML_Char **attributes) {
    m->open_tag = is_error ? "flakyError" : "flakyFailure";
    ++*(is_error ? &m->errors : &m->failures);
    br_buf_printf(&m->body, "<%s", m->open_tag);
    for (; *attributes; attributes += 2) xml_put_attribute(&m->body, *attributes, br_str_of(attributes[1]));
    br_buf_puts(&m->body, "><stackTrace>");
    /* When a set-up failed, the report has none of the tests that have now run. */
    if (!healer->is_set_up || m->added.len) return;
    BR_EACH(result, healer->results) xml_put_testcase(&m->added, result);
    m->tests += healer->results.len;
}

static void XMLCALL on_start(void *context, const XML_Char *tag, const XML_Char **attributes) {
    merger *m = context;
    bool is_error = strcmp(tag, "error") == 0;
    if (m->depth++ == 0 && strcmp(tag, "testsuite") == 0) {
        m->head = m->body;
        m->body = (br_buf){0};
        for (; *attributes; attributes++) BR_PUSH(m->suite_attributes, br_arena_str(&m->arena, br_str_of(*attributes)));
        return;
    }
    if (strcmp(tag, "testcase") == 0) {
        m->class_name.len = m->name.len = 0;
        br_buf_str(&m->class_name, attribute(attributes, "classname"));
        br_buf_str(&m->name, attribute(attributes, "name"));
    } else if (is_error || strcmp(tag, "failure") == 0) {
        const inquest *healer = m->suite_attributes.len ? healer_of(m) : NULL;
        m->left += !healer;
        if (healer) {
            start_flaky(m, healer, is_error, attributes);
            return;
        }
    }
    XML_DefaultCurrent(m->parser);
}

static void XMLCALL on_end(void *context, const XML_Char *tag) {
    merger *m = context;
    if (--m->depth == 0) br_buf_str(&m->body, br_buf_view(&m->added));
    if (m->open_tag && br_str_is_any(br_str_of(tag), BR_ANY("failure", "error"))) {
        br_buf_printf(&m->body, "</stackTrace></%s>", m->open_tag);
        m->open_tag = NULL;
    } else if (XML_GetCurrentByteCount(m->parser)) { /* else it was an empty element, copied whole at its start */
        XML_DefaultCurrent(m->parser);
    }
}

static void XMLCALL on_other(void *context, const XML_Char *text, int len) {
    br_buf_put(&((merger *)context)->body, text, (size_t)len);
}

static void put_suite(merger *m) {
    long flakes = (long)m->failures + m->errors;
    br_buf_puts(&m->head, "<testsuite");
    for (const br_str *pair = m->suite_attributes.items; pair < m->suite_attributes.items + m->suite_attributes.len;
         pair += 2) {
        long count = strtol(pair[1].ptr, NULL, 10);
        if (br_str_is(*pair, "flakes")) {
            flakes += count;
        } else if (br_str_is_any(*pair, BR_ANY("failures", "errors", "tests"))) {
            count += br_str_is(*pair, "tests") ? (long)m->tests
                                               : -(long)(br_str_is(*pair, "errors") ? m->errors : m->failures);
            br_buf_printf(&m->head, " %s=\"%ld\"", pair->ptr, count > 0 ? count : 0);
        } else {
            xml_put_attribute(&m->head, pair->ptr, pair[1]);
        }
    }
    br_buf_printf(&m->head, " flakes=\"%ld\">", flakes);
    br_buf_str(&m->head, br_buf_view(&m->body));
}

static int merge_file(merger *m, const char *path, br_error *err) {
    br_buf text = {0};
    int rc = br_file_read(&text, path, err);
    m->parser = XML_ParserCreate(NULL);
    if (!m->parser) br_out_of_memory();
    XML_SetUserData(m->parser, m);
    XML_SetElementHandler(m->parser, on_start, on_end);
    XML_SetDefaultHandler(m->parser, on_other);
    if (rc == 0 && (text.len > INT32_MAX || XML_Parse(m->parser, text.data, (int)text.len, true) != XML_STATUS_OK))
        rc = br_fail(err, BR_EFAIL, "%s:%lu: %s", path, XML_GetCurrentLineNumber(m->parser),
                     text.len > INT32_MAX ? "larger than 2 GiB" : XML_ErrorString(XML_GetErrorCode(m->parser)));
    if (rc == 0 && m->failures + m->errors) {
        put_suite(m);
        if (m->head.failed || m->body.failed) br_out_of_memory();
        rc = br_file_replace(path, br_buf_view(&m->head), err);
    }
    XML_ParserFree(m->parser);
    br_buf *buffers[] = {&text, &m->head, &m->body, &m->added, &m->class_name, &m->name};
    for (size_t i = 0; i < BR_COUNT(buffers); i++) br_buf_dispose(buffers[i]);
    free(m->suite_attributes.items);
    br_arena_dispose(&m->arena);
    *m = (merger){.inquests = m->inquests, .unused = m->unused, .left = m->left};
    return rc;
}

static uint32_t merge_folder(const char *folder, struct timespec since, const inquest_list *inquests, br_error *err) {
    merger m = {.inquests = inquests};
    BR_EACH(i, *inquests) m.unused += i->has_passed ? i->failure->count : 0;
    br_arena arena = {0};
    br_strs files = path_list(&arena, folder, "TEST-", ".xml");
    BR_EACH(file, files) {
        struct stat status;
        bool is_stale = stat(file->ptr, &status) == 0 && br_time_is_later(since, status.st_mtim);
        if (!is_stale && merge_file(&m, file->ptr, err) < 0) m.left++;
    }
    free(files.items);
    br_arena_dispose(&arena);
    return m.left;
}

uint32_t flaky_xml_merge(const char *folder, struct timespec since, const inquest_list *inquests, br_error *err) {
    /* TestNG writes a second set, which no build judges by. */
    br_buf copies = {0};
    br_buf_printf(&copies, "%s/junitreports", folder);
    merge_folder(br_buf_cstr(&copies), since, inquests, NULL);
    br_buf_dispose(&copies);
    return merge_folder(folder, since, inquests, err);
}
