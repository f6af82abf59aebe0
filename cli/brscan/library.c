#include "cli/brscan/library.h"

#include "cli/brscan/printable.h"
#include "cli/brscan/scan.h"

static int copy_bytes(br_buf *findings, const cf_class *cls, const options *given, br_error *err) {
    (void)given, (void)err;
    br_buf_str(findings, cls->bytes);
    return 0;
}

static void keep(br_str bytes, const container *holder, const class_source *source, void *context) {
    (void)source;
    library *loaded = context;
    uint32_t count = loaded->classes.len;
    loaded_class fresh = {.container = count ? loaded->classes.items[count - 1].container : ""};
    if (strcmp(fresh.container, holder->name) != 0)
        fresh.container = br_arena_str(&loaded->arena, br_str_of(holder->name)).ptr;
    /* These bytes have parsed once, so only memory can fail. */
    if (cf_class_parse(&fresh.cls, br_arena_str(&loaded->arena, bytes), NULL) < 0) br_out_of_memory();
    uint32_t *first = br_map_slot(&loaded->first, fresh.cls.name);
    if (*first == BR_NONE) *first = count;
    BR_PUSH(loaded->classes, fresh);
}

void library_load(library *loaded, report *out, const options *given, input_list inputs) {
    *loaded = (library){0};
    scan(out, given, inputs, &(scanner){.examine = copy_bytes, .collect = keep, .context = loaded});
}

void library_dispose(library *loaded) {
    BR_EACH(each, loaded->classes) cf_class_dispose(&each->cls);
    free(loaded->classes.items);
    br_map_dispose(&loaded->first);
    br_arena_dispose(&loaded->arena);
}

uint64_t print_declaration(cf_printer *printer, const cf_class *cls, const cf_member *member) {
    cf_member renamed = *member;
    renamed.name = cf_stable_member(printer->naming, symbol_of(cls, member));
    return cf_print_member(printer, cls, &renamed);
}
