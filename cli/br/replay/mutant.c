#include "cli/br/replay/mutant.h"

#include "common/file.h"
#include "common/hash.h"

#include <zip.h>

/* What fills a cache is mostly some calls below the method that stores it. */
enum { LONGEST_WALK = 4, TRIES = 2000 };

static const cf_class *file_of(const mutant_code *code, uint32_t method) {
    return &code->classes.items[code->methods.items[method].cls].file;
}

/* "a.b.C.m(I)V" */
static br_str method_name(br_buf *text, const mutant_code *code, uint32_t method) {
    const cf_member *member = code->methods.items[method].member;
    text->len = 0;
    br_buf_put_swapping(text, file_of(code, method)->name, '/', '.');
    br_buf_printf(text, ".%.*s%.*s", BR_FMT(member->name), BR_FMT(member->descriptor));
    return br_buf_view(text);
}

static const char *name_of(mutant_code *code, const mutant *m) {
    br_buf text = {0};
    br_str method = method_name(&text, code, m->method);
    const char *name =
        br_arena_printf(&code->arena, "%.*s@%u:%s", BR_FMT(method), m->site, cf_mutation_name(m->mutation));
    br_buf_dispose(&text);
    return name;
}

static bool is_wanted(const mutant_code *code, uint32_t method) {
    if (!code->glob) return true;
    br_buf id = {0};
    br_buf_put_swapping(&id, file_of(code, method)->name, '/', '.');
    br_buf_printf(&id, "#%.*s", BR_FMT(code->methods.items[method].member->name));
    bool matches = idx_test_matches(code->glob, br_buf_view(&id));
    br_buf_dispose(&id);
    return matches;
}

static uint32_t draw(uint64_t *state, uint32_t limit) {
    *state = br_hash_number(*state, limit);
    return (uint32_t)(*state % limit);
}

static int put_mutant(br_buf *out, const mutant *m, const mutant_code *code, br_error *err) {
    return cf_mutate(out, file_of(code, m->method), code->methods.items[m->method].member, m->mutation, m->site, err);
}

static bool draw_mutant(mutant *m, const mutant_code *code, const br_ids *targets, bool walks, uint64_t *state) {
    m->method = targets->items[draw(state, targets->len)];
    for (uint32_t steps = walks ? draw(state, LONGEST_WALK + 1) : 0; steps; steps--) {
        const br_ids *callees = &code->methods.items[m->method].callees;
        if (callees->len) m->method = callees->items[draw(state, callees->len)];
    }
    m->mutation = (cf_mutation)draw(state, CF_MUTATION_COUNT);
    br_ids sites = cf_mutation_sites(file_of(code, m->method), code->methods.items[m->method].member, m->mutation);
    if (sites.len) m->site = sites.items[draw(state, sites.len)];
    free(sites.items);
    br_buf bytes = {0};
    bool is_made = sites.len && is_wanted(code, m->method) && put_mutant(&bytes, m, code, NULL) == 0;
    br_buf_dispose(&bytes);
    return is_made;
}

static bool choose_by_aim(mutant *out, mutant_code *code, br_map *taken, mutant_aim aim, uint64_t state) {
    static const char *const AIMS[] = {[AIM_CHANGED] = "changed", [AIM_STATE] = "state", [AIM_RANDOM] = "random"};
    br_ids targets = {0};
    BR_EACH(method, code->targets[aim])
        if (aim == AIM_STATE || is_wanted(code, *method)) BR_PUSH(targets, *method);
    bool found = false;
    for (unsigned tries = 0; !found && targets.len && tries < TRIES; tries++) {
        if (!draw_mutant(out, code, &targets, aim == AIM_STATE, &state)) continue;
        out->name = name_of(code, out);
        out->aim = AIMS[aim];
        found = br_map_add(taken, br_str_of(out->name));
    }
    free(targets.items);
    return found;
}

/* The aims take turns, and one with nothing left passes its turn on. */
bool mutant_choose(mutant *out, mutant_code *code, br_map *taken, uint64_t seed, uint32_t number) {
    for (uint32_t turn = number; turn < number + AIM_COUNT; turn++)
        if (choose_by_aim(out, code, taken, (mutant_aim)(turn % AIM_COUNT), br_hash_number(seed, number))) return true;
    return false;
}

int mutant_find(mutant *out, mutant_code *code, const char *name, br_error *err) {
    br_str whole = br_str_of(name), method = br_str_before_last(whole, '@');
    *out =
        (mutant){.name = name, .aim = "named", .site = (uint32_t)strtoul(br_str_after_last(whole, '@').ptr, NULL, 10)};
    while (out->mutation < CF_MUTATION_COUNT &&
           !br_str_is(br_str_after_last(whole, ':'), cf_mutation_name(out->mutation)))
        out->mutation++;
    br_buf text = {0};
    while (out->method < code->methods.len && !br_str_eq(method_name(&text, code, out->method), method)) out->method++;
    int rc = out->mutation < CF_MUTATION_COUNT && out->method < code->methods.len
                 ? put_mutant(&text, out, code, err)
                 : br_fail(err, BR_EFAIL, "the range's last commit has no mutant named '%s'", name);
    br_buf_dispose(&text);
    return rc;
}

static int replace_entry(const mutant_place *place, br_str bytes, br_error *err) {
    zip_t *jar = zip_open(place->path, 0, NULL);
    if (!jar) return br_fail(err, BR_EFAIL, "cannot open %s to put a mutant in it", place->path);
    zip_source_t *source = zip_source_buffer(jar, bytes.ptr, bytes.len, 0);
    bool is_replaced = source && zip_file_replace(jar, place->entry, source, 0) == 0;
    if (!is_replaced) zip_source_free(source);
    if (is_replaced && zip_close(jar) == 0) return 0;
    br_fail(err, BR_EFAIL, "cannot put a mutant in %s: %s", place->path, zip_strerror(jar));
    zip_discard(jar);
    return BR_EFAIL;
}

int mutant_plant(const mutant *m, const mutant_code *code, br_error *err) {
    br_buf bytes = {0};
    int rc = put_mutant(&bytes, m, code, err);
    BR_EACH(place, code->classes.items[code->methods.items[m->method].cls].places)
        if (rc == 0)
            rc = place->entry == BR_NONE ? br_file_replace(place->path, br_buf_view(&bytes), err)
                                         : replace_entry(place, br_buf_view(&bytes), err);
    br_buf_dispose(&bytes);
    return rc;
}
