/* What we assume, from its name, of a call that leaves the project. */
#ifndef IDX_LIBRARY_CALLS_H
#define IDX_LIBRARY_CALLS_H

#include "classfile/references.h"

/* Whether objects of this class never change. */
bool idx_type_is_value(br_str class_name);
/* Whether the project cannot have a subclass of it. */
bool idx_type_is_final(br_str class_name);
/* Whether they hold only objects of their type arguments. */
bool idx_type_is_container(br_str class_name);
/* For a type of the JDK: whether it is a function, or keeps some to call. */
bool idx_type_holds_callbacks(br_str class_name);
/* Whether a method of this name makes its class a function. */
bool idx_name_is_function(br_str method_name);
/* The operand that it changes, the receiver being the first; or BR_NONE. */
uint32_t idx_call_changes_operand(const cf_reference *call);
/* Whether its result may be its first operand, or a part or a view of it. What is taken out is no longer a part. */
bool idx_call_gives_view(const cf_reference *call);
/* Whether an object that it is given may come back to the project later, out of a container or a wrapper. */
bool idx_call_may_hand_back(const cf_reference *call, bool is_library);
/* Whether it stores only what is missing. */
bool idx_call_fills_lazily(const cf_reference *call);
/* Whether a method of the JDK only builds a value, and throws nothing for any arguments but null. */
bool idx_call_cannot_fail(cf_symbol callee);
/* Whether a method of the JDK changes nothing but its operands. */
bool idx_call_is_harmless(cf_symbol callee);
/* Whether the JDK reads it only for connections. */
bool idx_property_is_for_network(br_str name);

bool idx_call_sets_jvm_default(const cf_reference *call);
/* Whether it goes into a part of the JDK that may open a connection, or tell how one would be opened. */
bool idx_call_may_connect(const cf_reference *call);
bool idx_call_sets_property(const cf_reference *call);
/* Whether it uses state that its class keeps for all callers, as a library's static methods and JUnit's stores do. */
bool idx_call_uses_owner_state(const cf_reference *call, bool is_library);
bool idx_call_changes_owner_state(const cf_reference *call);

/* Whether it may call project methods that nothing names, through reflection. */
bool idx_call_may_reflect(const cf_reference *call, bool is_library);
/* Whether it calls toString on an operand. */
bool idx_call_formats(const cf_reference *call);
/* Whether it may keep a function that it is given, to call it later and remember the answer. */
bool idx_call_keeps_callback(const cf_reference *call, bool is_library);
/* Whether a library would call a method of this name to produce something that it then keeps. */
bool idx_name_is_producer(br_str method_name);
bool idx_call_reads_lines(const cf_reference *call);
/* Whether it asks a class for its members or annotations. */
bool idx_call_lists_members(const cf_reference *call);

#endif
