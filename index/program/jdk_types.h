/* The methods of the JDK's most often extended types. Of any other type outside the project we know none. */
#ifndef IDX_JDK_TYPES_H
#define IDX_JDK_TYPES_H

#include "common/str.h"

/* A set of those types. Object is in every set. */
typedef uint64_t idx_jdk_types;

/* Adds a type, and says whether we know it. */
bool idx_jdk_types_add(idx_jdk_types *types, br_str class_name);
bool idx_jdk_types_declare(idx_jdk_types types, br_str method_name);

#endif
