#include "index/program/jdk_types.h"

#define THROWABLE                                                                                                      \
    "getMessage getLocalizedMessage getCause initCause fillInStackTrace printStackTrace getStackTrace setStackTrace"
#define STREAM                                                                                                         \
    "append available close flush mark markSupported read readAllAsString readAllBytes readAllLines readNBytes ready " \
    "reset skip skipNBytes transferTo write"

/* Each type with the names of the methods that a subtype can override, its own supertypes' included. */
static const struct {
    const char *type, *methods;
    bool is_wrapped; /* by library objects, so a call on any type may lead to it */
} TYPES[] = {
    {"java/lang/Object", "equals hashCode toString clone finalize", false},
    {"java/lang/Enum", "", false},
    {"java/lang/Record", "", false},
    {"java/lang/Cloneable", "", false},
    {"java/io/Serializable", "readResolve writeReplace", false},
    {"java/util/RandomAccess", "", false},
    {"java/lang/annotation/Annotation", "annotationType", false},
    {"java/lang/AutoCloseable", "close", false},
    {"java/io/Closeable", "close", false},
    {"java/io/Flushable", "flush", false},
    {"java/lang/Comparable", "compareTo", false},
    {"java/lang/Runnable", "run", false},
    {"java/util/concurrent/Callable", "call", false},
    {"java/lang/Appendable", "append", false},
    {"java/lang/Iterable", "iterator forEach spliterator", false},
    {"java/util/Iterator", "hasNext next remove forEachRemaining", false},
    {"java/util/Map$Entry", "getKey getValue setValue", false},
    {"java/util/function/Supplier", "get", false},
    {"java/util/function/Consumer", "accept andThen", false},
    {"java/util/function/BiConsumer", "accept andThen", false},
    {"java/util/function/Function", "apply andThen compose", false},
    {"java/util/function/BiFunction", "apply andThen", false},
    {"java/util/function/Predicate", "test and or negate", false},
    {"java/lang/Throwable", THROWABLE, false},
    {"java/lang/Error", THROWABLE, false},
    {"java/lang/Exception", THROWABLE, false},
    {"java/lang/RuntimeException", THROWABLE, false},
    {"java/lang/IllegalArgumentException", THROWABLE, false},
    {"java/lang/IllegalStateException", THROWABLE, false},
    {"java/io/IOException", THROWABLE, false},
    {"java/io/InputStream", STREAM, true},
    {"java/io/FilterInputStream", STREAM, true},
    {"java/io/OutputStream", STREAM, true},
    {"java/io/FilterOutputStream", STREAM, true},
    {"java/io/Reader", STREAM, true},
    {"java/io/FilterReader", STREAM, true},
    {"java/io/Writer", STREAM, true},
    {"java/io/FilterWriter", STREAM, true},
};

_Static_assert(BR_COUNT(TYPES) <= 64, "a bit for each type");

idx_jdk_knowledge idx_jdk_types_add(idx_jdk_types *types, br_str class_name) {
    for (size_t i = 0; i < BR_COUNT(TYPES); i++) {
        if (!br_str_is(class_name, TYPES[i].type)) continue;
        *types |= (idx_jdk_types)1 << i;
        return TYPES[i].is_wrapped ? IDX_METHODS_KNOWN : IDX_CALLS_KNOWN;
    }
    return class_name.len ? IDX_NOTHING_KNOWN : IDX_CALLS_KNOWN;
}

bool idx_jdk_types_declare(idx_jdk_types types, br_str method_name) {
    for (types |= 1; types; types &= types - 1)
        for (br_str rest = br_str_of(TYPES[__builtin_ctzll(types)].methods); rest.len;)
            if (br_str_eq(br_str_split(&rest, ' '), method_name)) return true;
    return false;
}
