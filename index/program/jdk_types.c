#include "index/program/jdk_types.h"

#define THROWABLE                                                                                                      \
    "getMessage getLocalizedMessage getCause initCause fillInStackTrace printStackTrace getStackTrace setStackTrace"

/* Each type with the names of the methods that a subtype can override, its own supertypes' included. */
static const struct {
    const char *type, *methods;
} TYPES[] = {
    {"java/lang/Object", "equals hashCode toString clone finalize"},
    {"java/lang/Enum", ""},
    {"java/lang/Record", ""},
    {"java/lang/Cloneable", ""},
    {"java/io/Serializable", "readResolve writeReplace"},
    {"java/util/RandomAccess", ""},
    {"java/lang/annotation/Annotation", "annotationType"},
    {"java/lang/AutoCloseable", "close"},
    {"java/io/Closeable", "close"},
    {"java/io/Flushable", "flush"},
    {"java/lang/Comparable", "compareTo"},
    {"java/lang/Runnable", "run"},
    {"java/util/concurrent/Callable", "call"},
    {"java/lang/Appendable", "append"},
    {"java/lang/Iterable", "iterator forEach spliterator"},
    {"java/util/Iterator", "hasNext next remove forEachRemaining"},
    {"java/util/Map$Entry", "getKey getValue setValue"},
    {"java/util/function/Supplier", "get"},
    {"java/util/function/Consumer", "accept andThen"},
    {"java/util/function/BiConsumer", "accept andThen"},
    {"java/util/function/Function", "apply andThen compose"},
    {"java/util/function/BiFunction", "apply andThen"},
    {"java/util/function/Predicate", "test and or negate"},
    {"java/lang/Throwable", THROWABLE},
    {"java/lang/Error", THROWABLE},
    {"java/lang/Exception", THROWABLE},
    {"java/lang/RuntimeException", THROWABLE},
    {"java/lang/IllegalArgumentException", THROWABLE},
    {"java/lang/IllegalStateException", THROWABLE},
    {"java/io/IOException", THROWABLE},
};

_Static_assert(BR_COUNT(TYPES) <= 64, "a bit for each type");

bool idx_jdk_types_add(idx_jdk_types *types, br_str class_name) {
    for (size_t i = 0; i < BR_COUNT(TYPES); i++) {
        if (!br_str_is(class_name, TYPES[i].type)) continue;
        *types |= (idx_jdk_types)1 << i;
        return true;
    }
    return class_name.len == 0;
}

bool idx_jdk_types_declare(idx_jdk_types types, br_str method_name) {
    for (types |= 1; types; types &= types - 1)
        for (br_str rest = br_str_of(TYPES[__builtin_ctzll(types)].methods); rest.len;)
            if (br_str_eq(br_str_split(&rest, ' '), method_name)) return true;
    return false;
}
