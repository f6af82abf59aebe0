/* The methods of the JDK's most often extended types. Of any other type outside the project we know none. */
#ifndef IDX_JDK_TYPES_H
#define IDX_JDK_TYPES_H

#include "common/str.h"

/* A set of those types. Object is in every set. */
typedef uint64_t idx_jdk_types;

/* Its methods, and then also that only a call on such a type leads to them. */
typedef enum { IDX_NOTHING_KNOWN, IDX_METHODS_KNOWN, IDX_CALLS_KNOWN } idx_jdk_knowledge;

/* Adds a type, and says what we know of it. */
idx_jdk_knowledge idx_jdk_types_add(idx_jdk_types *types, br_str class_name);
bool idx_jdk_types_declare(idx_jdk_types types, br_str method_name);

#endif
