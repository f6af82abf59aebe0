#include "cli/br/filter.h"

#include "cli/br/team/shard.h"

#include <ctype.h>

static bool is_plain(br_str name, const char *also) {
    for (size_t i = 0; i < name.len; i++)
        if (!isalnum((uint8_t)name.ptr[i]) && !(name.ptr[i] & 0x80) && (!name.ptr[i] || !strchr(also, name.ptr[i])))
            return false;
    return name.len > 0;
}

static void add_pattern(br_filter *filter, br_str name) {
    br_buf dotted = {0};
    br_buf_put_swapping(&dotted, name, '/', '.');
    uint32_t *slot = br_map_slot(&filter->patterns, br_buf_view(&dotted));
    if (*slot == BR_NONE) BR_PUSH(filter->list, br_map_key(slot));
    *slot = 0;
    /* Any other character is syntax to the build tool or the shell. */
    if (!is_plain(br_buf_view(&dotted), "._$#")) filter->is_everything = true;
    br_buf_dispose(&dotted);
}

/* Once any pattern names a method, Surefire drops the nested tests of a class that is only named itself. */
void filter_add_class(br_filter *filter, const idx_program *program, br_str name) {
    add_pattern(filter, name);
    uint32_t cls = idx_class_find(program, name);
    br_ids members = cls == BR_NONE ? (br_ids){0} : idx_class_members(program, cls);
    BR_EACH(member, members)
        if (idx_class_holds_tests(program, *member))
            filter_add_class(filter, program, program->classes.items[*member].file.name);
    free(members.items);
}

/* Whether every provider finds exactly this test by its method's name. */
static bool has_exact_name(const idx_node *record, br_str candidate) {
    br_str method = record->id, cls = br_str_split(&method, '#');
    bool is_row = br_str_has(record->name, "junit4/") || br_str_has(record->name, "junit-vintage")
                      ? br_str_ends(record->name, "]")
                      : false;
    return is_plain(method, "_") && cls.len == candidate.len && !br_str_has(cls, "$") && !is_row &&
           !br_str_has(record->name, "testng/") &&
           br_str_eq(br_str_after_last(cls, '.'), br_str_after_last(candidate, '/'));
}

static void add_candidate(br_filter *filter, const br_task *task, br_str candidate) {
    uint32_t roster = idx_selection_roster(&task->selection, &task->graph, candidate);
    bool is_whole = roster == BR_NONE;
    br_ids running = {0};
    if (roster != BR_NONE)
        BR_EACH(test, task->graph.nodes.items[roster].links) {
            if (task->selection.verdicts[*test].decision == IDX_SKIP) continue;
            BR_PUSH(running, *test);
            is_whole |= !has_exact_name(&task->graph.nodes.items[*test], candidate);
        }
    if (is_whole) filter_add_class(filter, &task->world.program, candidate);
    BR_EACH(test, running)
        if (!is_whole) add_pattern(filter, task->graph.nodes.items[*test].id);
    free(running.items);
}

void filter_add(br_filter *filter, const br_task *task) {
    /* Nothing can be left out where classes hold set-up for each other, or tests belong to no class. */
    bool selects = task->mode == MODE_SELECT && (task->selection.may_exclude || task->selection.nothing_left);
    if (!selects && task->split.kind != SPLIT_IN_BUILD) filter->is_everything = true;
    br_map borrowed = {0};
    shard_find_borrowed(&borrowed, task);
    BR_EACH(candidate, task->question.candidates) {
        if (filter->is_everything || !shard_needs_class(task, &borrowed, *candidate)) continue;
        if (selects)
            add_candidate(filter, task, *candidate);
        else
            filter_add_class(filter, &task->world.program, *candidate);
    }
    br_map_dispose(&borrowed);
}

void filter_put(br_buf *out, const br_filter *filter, bool for_gradle) {
    const br_strs everything = {(br_str[]){BR_S("*")}, 1, 1};
    const br_strs *list = filter->is_everything ? &everything : &filter->list;
    BR_EACH(pattern, *list) {
        if (pattern != list->items) br_buf_u1(out, for_gradle ? ' ' : ',');
        if (for_gradle) br_buf_puts(out, "--tests=");
        br_buf_put_swapping(out, *pattern, '#', for_gradle ? '.' : '#');
    }
    if (list->len) br_buf_u1(out, '\n');
}

void filter_dispose(br_filter *filter) {
    br_map_dispose(&filter->patterns);
    free(filter->list.items);
}
