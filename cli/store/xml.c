#include "cli/store/xml.h"

#include "common/buf.h"

#include <expat.h>

typedef struct {
    br_arena *arena;
    const char *element;
    br_buf text;
    br_strs found;
} reader;

static void on_start(void *context, const char *name, const char **attributes) {
    (void)name, (void)attributes;
    ((reader *)context)->text.len = 0;
}

static void on_text(void *context, const char *text, int len) {
    br_buf_put(&((reader *)context)->text, text, (size_t)len);
}

static void on_end(void *context, const char *name) {
    reader *r = context;
    if (strcmp(name, r->element) == 0) BR_PUSH(r->found, br_arena_str(r->arena, br_buf_view(&r->text)));
    r->text.len = 0;
}

br_strs xml_texts(br_arena *arena, br_str xml, const char *element) {
    reader r = {.arena = arena, .element = element};
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser) br_out_of_memory();
    XML_SetUserData(parser, &r);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    if (XML_Parse(parser, xml.ptr, (int)xml.len, true) != XML_STATUS_OK) r.found.len = 0;
    XML_ParserFree(parser);
    br_buf_dispose(&r.text);
    return r.found;
}

const char *xml_first(br_arena *arena, br_str xml, const char *element) {
    br_strs texts = xml_texts(arena, xml, element);
    const char *first = texts.len ? texts.items[0].ptr : NULL;
    free(texts.items);
    return first;
}
