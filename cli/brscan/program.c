#include "cli/brscan/program.h"

/* Real lineages stay below a few hundred. The limit keeps a made-up chain of classes from costing its square. */
enum { LONGEST_LINEAGE = 1024 };

static uint32_t number_of(program *all, br_str name) {
    uint32_t *number = br_map_slot(&all->numbers, name);
    if (*number == BR_NONE) {
        *number = all->types.len;
        BR_PUSH(all->types, (type){.name = br_map_key(number)});
    }
    return *number;
}

void program_add(program *all, const library *classes, const library *hidden) {
    for (uint32_t i = 0; i < classes->classes.len; i++) {
        const cf_class *cls = &classes->classes.items[i].cls;
        if (hidden && library_has(hidden, cls->name)) continue;
        uint32_t number = number_of(all, cls->name);
        if (!all->types.items[number].cls) all->types.items[number].cls = cls;
    }
}

static void add_ancestor(br_ids *lineage, program *all, br_str name) {
    if (name.len && lineage->len < LONGEST_LINEAGE) br_ids_add_new(lineage, number_of(all, name));
}

static br_ids trace_lineage(program *all, uint32_t number) {
    br_ids lineage = {0};
    BR_PUSH(lineage, number);
    for (uint32_t i = 0; i < lineage.len; i++) {
        const cf_class *cls = all->types.items[lineage.items[i]].cls;
        add_ancestor(&lineage, all, cls ? cls->super_name : BR_S("java/lang/Object"));
    }
    for (uint32_t i = 0; i < lineage.len; i++) {
        const cf_class *cls = all->types.items[lineage.items[i]].cls;
        for (size_t j = 0; cls && j < cls->interface_count; j++)
            add_ancestor(&lineage, all, cf_class_interface(cls, j));
    }
    return lineage;
}

void program_link(program *all) {
    for (uint32_t number = 0; number < all->types.len; number++) {
        br_ids lineage = trace_lineage(all, number);
        all->types.items[number].lineage = lineage;
        BR_EACH(supertype, lineage) BR_PUSH(all->types.items[*supertype].subtypes, number);
    }
}

void program_dispose(program *all) {
    BR_EACH(each, all->types) {
        free(each->lineage.items);
        free(each->subtypes.items);
    }
    free(all->types.items);
    br_map_dispose(&all->numbers);
}

const type *program_find(const program *all, br_str name) {
    uint32_t number = br_map_get(&all->numbers, name);
    return number == BR_NONE ? NULL : &all->types.items[number];
}

bool program_inherits(const program *all, const type *of, br_str supertype) {
    for (uint32_t i = 0; i < of->lineage.len; i++)
        if (br_str_eq(ancestor(all, of, i)->name, supertype)) return true;
    return false;
}

const type *program_unseen_ancestor(const program *all, const type *of) {
    static const char *const BARE[] = {"java/lang/Object",     "java/lang/Record",       "java/lang/Cloneable",
                                       "java/io/Serializable", "java/util/RandomAccess", NULL};
    for (uint32_t i = 0; i < of->lineage.len; i++) {
        const type *supertype = ancestor(all, of, i);
        if (!supertype->cls && !br_str_is_any(supertype->name, BARE)) return supertype;
    }
    return NULL;
}

bool is_method_of_object(br_str name, br_str descriptor) {
    static const char *const OVERRIDABLE[][2] = {{"equals", "(Ljava/lang/Object;)Z"},
                                                 {"hashCode", "()I"},
                                                 {"toString", "()Ljava/lang/String;"},
                                                 {"clone", "()Ljava/lang/Object;"},
                                                 {"finalize", "()V"}};
    for (size_t i = 0; i < BR_COUNT(OVERRIDABLE); i++)
        if (br_str_is(name, OVERRIDABLE[i][0]) && br_str_is(descriptor, OVERRIDABLE[i][1])) return true;
    return false;
}

const cf_member *declared_member(const cf_class *cls, br_str name, br_str descriptor) {
    if (!cls) return NULL;
    const cf_member *members = is_method(descriptor) ? cls->methods : cls->fields;
    for (size_t i = 0, count = is_method(descriptor) ? cls->method_count : cls->field_count; i < count; i++)
        if (br_str_eq(members[i].name, name) && br_str_eq(members[i].descriptor, descriptor)) return &members[i];
    return NULL;
}

/* Among interfaces, the more specific wins, and of two unrelated ones the one with a body. */
static bool is_better(const program *all, resolved candidate, resolved best) {
    if (!best.member || program_inherits(all, candidate.owner, best.owner->name)) return true;
    return (best.member->access & CF_ACC_ABSTRACT) && !program_inherits(all, best.owner, candidate.owner->name);
}

static resolved search(const program *all, const type *start, cf_symbol wanted, uint16_t unwanted_access) {
    resolved best = {0};
    for (uint32_t i = 0; i < start->lineage.len; i++) {
        resolved found = {ancestor(all, start, i), NULL};
        found.member = declared_member(found.owner->cls, wanted.name, wanted.descriptor);
        if (!found.member || (found.member->access & unwanted_access)) continue;
        if (i == 0 || !(found.owner->cls->access & CF_ACC_INTERFACE) || !is_method(wanted.descriptor)) return found;
        if (!(found.member->access & (CF_ACC_STATIC | CF_ACC_PRIVATE)) && is_better(all, found, best)) best = found;
    }
    return best;
}

resolved program_resolve(const program *all, const type *owner, br_str name, br_str descriptor) {
    if (!owner) return (resolved){0};
    if (br_str_starts(name, "<")) return (resolved){owner, declared_member(owner->cls, name, descriptor)};
    return search(all, owner, (cf_symbol){.name = name, .descriptor = descriptor}, 0);
}

resolved program_select(const program *all, const type *receiver, br_str name, br_str descriptor) {
    return search(all, receiver, (cf_symbol){.name = name, .descriptor = descriptor}, CF_ACC_STATIC | CF_ACC_PRIVATE);
}
