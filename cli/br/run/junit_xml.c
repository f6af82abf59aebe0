#include "cli/br/run/junit_xml.h"

#include "cli/br/paths.h"
#include "common/file.h"
#include "common/map.h"
#include "common/percent.h"
#include "common/utf8.h"

#include <sys/stat.h>

/* The length of the character at the front of `text`, or 0 if XML 1.0 does not allow it. */
static size_t character_length(br_str text) {
    if ((uint8_t)text.ptr[0] < ' ') return text.ptr[0] == '\t' || text.ptr[0] == '\n' || text.ptr[0] == '\r';
    return br_str_starts_any(text, BR_ANY("\uFFFE", "\uFFFF")) ? 0 : br_utf8_length(text);
}

static void put_text(br_buf *out, br_str text) {
    while (text.len) {
        size_t len = character_length(text);
        if (!len)
            br_buf_u1(out, '?');
        else if (strchr("<>&\"", text.ptr[0]))
            br_buf_printf(out, "&#%d;", text.ptr[0]);
        else
            br_buf_put(out, text.ptr, len);
        text = br_str_from(text, len ? len : 1);
    }
}

void xml_put_attribute(br_buf *out, const char *name, br_str value) {
    br_buf_printf(out, " %s=\"", name);
    put_text(out, value);
    br_buf_u1(out, '"');
}

static void put_time(br_buf *out, uint64_t micros) {
    br_buf_printf(out, " time=\"%.3f\"", (double)micros / 1e6);
}

void xml_put_testcase(br_buf *out, const run_result *result) {
    br_buf_puts(out, "  <testcase");
    xml_put_attribute(out, "name", result->label);
    xml_put_attribute(out, "classname", result->class_name.len ? result->class_name : result->address);
    put_time(out, result->micros);
    if (result->outcome != IDX_FAILED) {
        br_buf_puts(out, result->outcome == IDX_PASSED ? "/>\n" : "><skipped/></testcase>\n");
        return;
    }
    const char *tag = result->is_assertion ? "failure" : "error";
    br_buf_printf(out, ">\n    <%s", tag);
    xml_put_attribute(out, "message", result->message);
    xml_put_attribute(out, "type", result->type);
    br_buf_u1(out, '>');
    put_text(out, result->trace);
    br_buf_printf(out, "</%s>\n    <system-out>", tag);
    put_text(out, result->output);
    br_buf_puts(out, "</system-out>\n  </testcase>\n");
}

typedef struct {
    br_str name;
    br_buf cases;
    uint32_t tests, failures, errors, skipped;
    uint64_t micros;
} suite;

static int write_suite(const char *folder, const suite *s, br_error *err) {
    enum { LONGEST_NAME = 200 };
    br_buf path = {0}, text = {0};
    br_buf_printf(&path, "%s/TEST-", folder);
    size_t stem = path.len;
    br_percent_encode(&path, s->name, "._-");
    if (path.len > stem + LONGEST_NAME) path.len = stem + LONGEST_NAME;
    br_buf_puts(&path, ".xml");
    br_buf_puts(&text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite");
    xml_put_attribute(&text, "name", s->name);
    put_time(&text, s->micros);
    br_buf_printf(&text, " tests=\"%u\" errors=\"%u\" skipped=\"%u\" failures=\"%u\">\n", s->tests, s->errors,
                  s->skipped, s->failures);
    br_buf_str(&text, br_buf_view(&s->cases));
    br_buf_puts(&text, "</testsuite>\n");
    int rc = br_file_replace(br_buf_cstr(&path), br_buf_view(&text), err);
    br_buf_dispose(&path);
    br_buf_dispose(&text);
    return rc;
}

int xml_write_reports(const char *folder, const run_results *results, br_error *err) {
    br_map places = {0};
    BR_VEC(suite) suites = {0};
    BR_RESERVE(suites, 1);
    BR_EACH(result, *results) {
        br_str name = result->class_name.len ? br_str_before(result->class_name, '$') : result->address;
        uint32_t *place = br_map_slot(&places, name);
        if (*place == BR_NONE) {
            *place = suites.len;
            BR_PUSH(suites, (suite){.name = name});
        }
        suite *s = &suites.items[*place];
        xml_put_testcase(&s->cases, result);
        s->tests++;
        s->micros += result->micros;
        if (result->outcome == IDX_FAILED) ++*(result->is_assertion ? &s->failures : &s->errors);
        s->skipped += result->outcome == IDX_DISABLED || result->outcome == IDX_ABORTED;
    }
    int rc = suites.len ? path_make_folder(folder, ORDINARY_FOLDER, err) : 0;
    BR_EACH(s, suites) {
        if (rc == 0) rc = write_suite(folder, s, err);
        br_buf_dispose(&s->cases);
    }
    free(suites.items);
    br_map_dispose(&places);
    return rc;
}
