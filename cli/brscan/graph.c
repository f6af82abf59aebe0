#include "cli/brscan/graph.h"

#include "cli/brscan/printable.h"
#include "common/hash.h"

uint32_t graph_node_of(const graph *calls, const type *owner, const cf_member *member) {
    uint32_t class_node = calls->class_nodes[owner - calls->all->types.items];
    if (!member) return class_node;
    const cf_class *cls = owner->cls;
    bool is_field = member >= cls->fields && member < cls->fields + cls->field_count;
    return class_node + 1 + (uint32_t)(is_field ? member - cls->fields : member - cls->methods + cls->field_count);
}

static void add_link(graph *calls, uint32_t from, resolved to, link_kind kind) {
    if (to.member) BR_PUSH(calls->links, (graph_link){from, graph_node_of(calls, to.owner, to.member), kind});
}

static void link_initialiser(graph *calls, uint32_t from, const type *owner) {
    add_link(calls, from, program_resolve(calls->all, owner, BR_S("<clinit>"), BR_S("()V")), LINK_INITIALISER);
}

static void link_overrides(graph *calls, uint32_t site, const type *owner, const cf_member *declared) {
    cf_symbol called = calls->nodes.items[site].symbol;
    const cf_member *last = NULL;
    for (uint32_t i = 0; i < owner->subtypes.len; i++) {
        const type *receiver = &calls->all->types.items[owner->subtypes.items[i]];
        resolved selected = program_select(calls->all, receiver, called.name, called.descriptor);
        if (selected.member != declared && selected.member != last) add_link(calls, site, selected, LINK_OVERRIDE);
        last = selected.member;
    }
}

static void link_site(graph *calls, uint32_t site, const cf_reference *reference) {
    cf_symbol target = reference->target;
    const type *owner = program_find(calls->all, target.owner);
    if (!owner) return;
    if (reference->kind == CF_USE_TYPE) {
        if (owner->cls) BR_PUSH(calls->links, (graph_link){site, graph_node_of(calls, owner, NULL), LINK_CALL});
        return;
    }
    resolved declared = program_resolve(calls->all, owner, target.name, target.descriptor);
    add_link(calls, site, declared, LINK_CALL);
    bool is_fixed = declared.member && (declared.member->access & (CF_ACC_PRIVATE | CF_ACC_FINAL));
    if (reference->kind == CF_CALL_VIRTUAL && !is_fixed) link_overrides(calls, site, owner, declared.member);
    if (declared.member && (reference->kind == CF_GET_STATIC || reference->kind == CF_PUT_STATIC))
        link_initialiser(calls, site, declared.owner);
}

static uint32_t site_for(graph *calls, const cf_reference *reference) {
    cf_symbol target = reference->target;
    uint64_t key = br_hash(br_hash(br_hash(reference->kind, target.owner), target.name), target.descriptor);
    uint32_t *site = br_map_slot(&calls->sites, BR_KEY(key));
    if (*site == BR_NONE) {
        *site = calls->nodes.len;
        BR_PUSH(calls->nodes, (graph_node){.symbol = target});
        link_site(calls, *site, reference);
    }
    return *site;
}

/* A call of the method that a lambda implements, on its interface or on one above that, can run its body. */
static void link_implementation(graph *calls, uint32_t body, cf_symbol method) {
    const type *interface = program_find(calls->all, method.owner);
    for (uint32_t i = 0; i < (interface ? interface->lineage.len : 1); i++) {
        if (interface) method.owner = ancestor(calls->all, interface, i)->name;
        if (br_str_is(method.owner, "java/lang/Object")) continue;
        uint32_t call = site_for(calls, &(cf_reference){.kind = CF_CALL_VIRTUAL, .target = method});
        BR_PUSH(calls->links, (graph_link){call, body, LINK_LAMBDA});
    }
}

typedef struct {
    graph *calls;
    uint32_t method;
} method_walk;

static void link_reference(const cf_reference *reference, void *context) {
    const method_walk *w = context;
    uint32_t site = site_for(w->calls, reference);
    BR_PUSH(w->calls->links, (graph_link){w->method, site, reference->by_handle ? LINK_LAMBDA : LINK_CALL});
    if (reference->lambda.name.len) link_implementation(w->calls, site, reference->lambda);
}

/* We cannot see what a supertype outside the inputs declares, so any method that could override one of its counts. */
static void link_callbacks(graph *calls, uint32_t from, const type *owner) {
    bool has_unseen_methods = program_unseen_ancestor(calls->all, owner);
    for (size_t i = 0; i < owner->cls->method_count; i++) {
        const cf_member *method = &owner->cls->methods[i];
        if (!(method->access & (CF_ACC_PUBLIC | CF_ACC_PROTECTED)) || (method->access & CF_ACC_STATIC)) continue;
        if (br_str_is(method->name, "<init>")) continue;
        if (has_unseen_methods || is_method_of_object(method->name, method->descriptor))
            add_link(calls, from, (resolved){owner, method}, LINK_CALLBACK);
    }
}

static void link_class(graph *calls, const type *owner, bool with_callbacks) {
    const cf_class *cls = owner->cls;
    resolved initialisers[] = {
        program_resolve(calls->all, owner, BR_S("<clinit>"), BR_S("()V")),
        program_resolve(calls->all, program_find(calls->all, cls->super_name), BR_S("<clinit>"), BR_S("()V"))};
    /* One site stands between the constructors and the callbacks, lest each be linked to each. */
    uint32_t instance = calls->nodes.len;
    if (with_callbacks) {
        BR_PUSH(calls->nodes, (graph_node){.symbol.owner = cls->name});
        link_callbacks(calls, instance, owner);
    }
    for (const cf_member *method = cls->methods; method < cls->methods + cls->method_count; method++) {
        method_walk w = {calls, graph_node_of(calls, owner, method)};
        cf_references_visit(cls, method, link_reference, &w);
        bool is_constructor = br_str_is(method->name, "<init>");
        if (is_constructor && with_callbacks) BR_PUSH(calls->links, (graph_link){w.method, instance, LINK_CALLBACK});
        for (size_t i = 0; i < BR_COUNT(initialisers) && (is_constructor || (method->access & CF_ACC_STATIC)); i++)
            add_link(calls, w.method, initialisers[i], LINK_INITIALISER);
    }
}

void graph_build(graph *calls, const program *all, bool with_callbacks) {
    *calls = (graph){.all = all, .class_nodes = br_alloc(all->types.len, sizeof *calls->class_nodes)};
    for (uint32_t number = 0; number < all->types.len; number++) {
        const type *owner = &all->types.items[number];
        calls->class_nodes[number] = calls->nodes.len;
        for (uint32_t i = 0; owner->cls && i <= member_count(owner->cls); i++) {
            const cf_member *member = i ? member_at(owner->cls, i - 1) : NULL;
            BR_PUSH(calls->nodes, (graph_node){symbol_of(owner->cls, member), owner, member});
        }
    }
    for (uint32_t number = 0; number < all->types.len; number++)
        if (all->types.items[number].cls) link_class(calls, &all->types.items[number], with_callbacks);
}

void graph_dispose(graph *calls) {
    free(calls->nodes.items);
    free(calls->links.items);
    free(calls->class_nodes);
    br_map_dispose(&calls->sites);
}

typedef struct {
    const graph *calls;
    bool backwards;
    uint32_t *first_link, *next_link; /* a chain of links for each node */
    graph_visit *visits;
    br_ids members, sites; /* still to be followed */
} search;

static void chain_links(search *s) {
    const graph *calls = s->calls;
    s->first_link = br_alloc(calls->nodes.len, sizeof *s->first_link);
    s->next_link = br_alloc(calls->links.len, sizeof *s->next_link);
    memset(s->first_link, 0xff, calls->nodes.len * sizeof *s->first_link);
    for (uint32_t number = calls->links.len; number--;) {
        const graph_link *each = &calls->links.items[number];
        uint32_t *first = &s->first_link[s->backwards ? each->to : each->from];
        s->next_link[number] = *first;
        *first = number;
    }
}

static void follow(search *s, uint32_t node, uint32_t distance) {
    for (uint32_t number = s->first_link[node]; number != BR_NONE; number = s->next_link[number]) {
        const graph_link *each = &s->calls->links.items[number];
        uint32_t next = s->backwards ? each->from : each->to;
        if (s->visits[next].distance != BR_NONE) continue;
        s->visits[next] = (graph_visit){distance, number, s->visits[node].start};
        br_ids *waiting = s->calls->nodes.items[next].owner ? &s->members : &s->sites;
        BR_PUSH(*waiting, next);
    }
}

graph_visit *graph_search(const graph *calls, br_ids starts, bool backwards, uint32_t most_steps) {
    search s = {.calls = calls, .backwards = backwards, .visits = br_alloc(calls->nodes.len, sizeof *s.visits)};
    memset(s.visits, 0xff, calls->nodes.len * sizeof *s.visits);
    chain_links(&s);
    BR_EACH(start, starts) {
        s.visits[*start] = (graph_visit){0, BR_NONE, *start};
        BR_PUSH(s.members, *start);
    }
    for (uint32_t i = 0; i < s.members.len && s.visits[s.members.items[i]].distance < most_steps; i++) {
        uint32_t distance = s.visits[s.members.items[i]].distance + 1;
        follow(&s, s.members.items[i], distance);
        /* Passing through a site is part of the same step. */
        for (uint32_t j = 0; j < s.sites.len; j++) follow(&s, s.sites.items[j], distance);
        s.sites.len = 0;
    }
    free(s.first_link);
    free(s.next_link);
    free(s.members.items);
    free(s.sites.items);
    return s.visits;
}
