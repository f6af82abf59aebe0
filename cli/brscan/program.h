/* Classes as one class loader would see them: their hierarchy, and how a reference to a member resolves. */
#ifndef BRSCAN_PROGRAM_H
#define BRSCAN_PROGRAM_H

#include "cli/brscan/library.h"

typedef struct {
    br_str name;
    const cf_class *cls; /* NULL for a supertype outside the inputs, such as the JDK's */
    br_ids lineage;      /* itself, its superclasses up to Object, and then its interfaces */
    br_ids subtypes;     /* at any depth, itself included */
} type;

/* A zeroed program is empty. Add its classes and link it; the libraries must outlive it. */
typedef struct {
    BR_VEC(type) types;
    br_map numbers;
} program;

/* The first class of a name wins. What `hidden`, unless NULL, holds is left out. */
void program_add(program *all, const library *classes, const library *hidden);
void program_link(program *all);
void program_dispose(program *all);

/* NULL if no class has this name or names it as a supertype. */
const type *program_find(const program *all, br_str name);

/* The type at one place in another's lineage. */
static inline const type *ancestor(const program *all, const type *of, uint32_t place) {
    return &all->types.items[of->lineage.items[place]];
}

bool program_inherits(const program *all, const type *of, br_str supertype);
/* The nearest supertype outside the inputs that may have members, other than Object. NULL if there is none. */
const type *program_unseen_ancestor(const program *all, const type *of);
bool is_method_of_object(br_str name, br_str descriptor);

typedef struct {
    const type *owner;
    const cf_member *member; /* NULL if none was found */
} resolved;

const cf_member *declared_member(const cf_class *cls, br_str name, br_str descriptor);
/* JVMS 5.4.3.2 to 5.4.3.4: the declaration that a reference names. `owner` may be NULL. */
resolved program_resolve(const program *all, const type *owner, br_str name, br_str descriptor);
/* JVMS 5.4.6: the method that a virtual call finds in an instance of `receiver`. */
resolved program_select(const program *all, const type *receiver, br_str name, br_str descriptor);

#endif
