#include "index/program/library_calls.h"

#include "classfile/frameworks.h"

bool idx_type_is_value(br_str class_name) {
    return br_str_is_any(class_name,
                         BR_ANY("java/lang/String", "java/lang/CharSequence", "java/lang/Class", "java/lang/Integer",
                                "java/lang/Long", "java/lang/Boolean", "java/io/File")) ||
           br_str_starts_any(class_name,
                             BR_ANY("java/math/", "java/time/", "java/util/regex/Pattern", "java/util/stream/",
                                    "java/nio/charset/Charset", "java/nio/file/Path", "org/slf4j/Logger",
                                    "org/apache/logging/log4j/Logger", "org/apache/commons/logging/Log"));
}

bool idx_type_is_final(br_str class_name) {
    return br_str_starts_any(class_name, BR_ANY("java/lang/String", "java/lang/Class", "java/lang/Integer",
                                                "java/lang/Long", "java/lang/Boolean", "java/time/Local")) &&
           !br_str_starts_any(class_name, BR_ANY("java/lang/ClassLoader", "java/lang/ClassValue"));
}

bool idx_type_is_container(br_str class_name) {
    if (br_str_starts_any(class_name,
                          BR_ANY("java/lang/ref/", "java/lang/ThreadLocal", "java/lang/InheritableThreadLocal",
                                 "java/util/concurrent/atomic/AtomicReference", "java/util/Optional")))
        return true;
    static const char *const ENDINGS[] = {"List",       "Set",   "Map",    "Queue",     "Deque",
                                          "Collection", "Stack", "Vector", "Hashtable", "Iterator"};
    for (size_t i = 0; i < BR_COUNT(ENDINGS); i++)
        if (br_str_starts(class_name, "java/util/") && br_str_ends(class_name, ENDINGS[i]) &&
            !br_str_ends(class_name, "BitSet"))
            return true;
    return false;
}

bool idx_type_holds_callbacks(br_str class_name) {
    return br_str_starts_any(class_name, BR_ANY("java/util/function/", "java/util/concurrent/", "java/util/Comparator",
                                                "java/util/Timer", "java/lang/Runnable", "java/lang/Thread",
                                                "java/lang/ClassValue", "com/sun/net/httpserver/")) &&
           !br_str_starts_any(class_name, BR_ANY("java/util/concurrent/atomic/", "java/util/concurrent/locks/"));
}

bool idx_name_is_function(br_str method_name) {
    return idx_name_is_producer(method_name) ||
           br_str_starts_any(method_name, BR_ANY("accept", "apply", "getAs", "handle")) ||
           br_str_is_any(method_name, BR_ANY("test", "compare"));
}

static bool is_mutator(br_str name) {
    return br_str_starts_any(name,
                             BR_ANY("put", "compute", "add", "set", "remove", "pop", "push", "clear", "offer", "poll",
                                    "merge", "replace", "retain", "increment", "decrement", "getAnd", "compareAnd",
                                    "accumulate", "update", "append", "insert", "delete", "register", "unregister",
                                    "reset", "sort", "take", "drain", "invalidate", "lazySet", "load", "enable",
                                    "disable", "configure", "install", "getOrCompute", "getOrPut", "apply"));
}

static bool is_helper(br_str owner) {
    return br_str_is_any(owner, BR_ANY("java/util/Collections", "java/util/Arrays")) ||
           br_str_starts(owner, "kotlin/collections/");
}

/* As `Headers.setLength(response, 3)` does, unlike `Settings.set("name", value)`. */
static bool sets_first_argument(const cf_reference *call) {
    br_str rest = call->target.descriptor, first = cf_type_class(cf_descriptor_next(&rest));
    return br_str_starts(call->target.name, "set") && first.len && !idx_type_is_value(first) &&
           cf_descriptor_next(&rest).len;
}

uint32_t idx_call_changes_operand(const cf_reference *call) {
    br_str owner = call->target.owner, name = call->target.name;
    if (call->by_handle) return call->kind == CF_CALL_VIRTUAL && is_mutator(name) ? 0 : BR_NONE;
    if (call->kind != CF_CALL_STATIC)
        return is_mutator(name) && !idx_type_is_value(owner) && !br_str_starts_any(owner, BR_ANY("java/util/function/"))
                   ? 0
                   : BR_NONE;
    if (br_str_is(name, "arraycopy")) return 2;
    bool changes = is_mutator(name) || br_str_is_any(name, BR_ANY("fill", "reverse", "shuffle", "swap"));
    return changes && (is_helper(owner) || sets_first_argument(call)) &&
                   !br_str_starts_any(name, BR_ANY("setOf", "sorted"))
               ? 0
               : BR_NONE;
}

bool idx_call_gives_view(const cf_reference *call) {
    br_str name = call->target.name;
    if (call->kind == CF_CALL_STATIC)
        return br_str_starts_any(name, BR_ANY("requireNonNull", "checkNotNull", "synchronized"));
    return !idx_type_is_value(call->target.owner) && !br_str_starts(call->target.owner, "java/util/function/") &&
           !br_str_starts_any(name, BR_ANY("clone", "copy", "to", "new", "create", "build", "with", "stream",
                                           "duplicate", "pop", "poll", "take", "remove"));
}

bool idx_call_may_hand_back(const cf_reference *call, bool is_library) {
    br_str owner = call->target.owner, name = call->target.name;
    if (cf_is_framework_class(owner)) return br_str_starts_any(name, BR_ANY("of", "arguments", "named", "put"));
    if (is_library) return !br_str_starts_any(owner, BR_ANY("kotlin/jvm/internal/", "org/assertj/"));
    if (br_str_starts(owner, "java/util/function/") || br_str_is(owner, "java/util/Comparator")) return true;
    bool holds = idx_type_is_container(owner) ||
                 br_str_starts_any(owner, BR_ANY("java/util/Collections", "java/util/stream/Stream"));
    return holds && br_str_starts_any(name, BR_ANY("of", "<init>", "singleton", "entry", "add", "put", "set", "push",
                                                   "offer", "getOrDefault"));
}

bool idx_call_fills_lazily(const cf_reference *call) {
    return br_str_ends(call->target.name, "IfAbsent") || br_str_is(call->target.name, "getOrPut");
}

static bool makes_empty_object(cf_symbol callee) {
    br_str owner = callee.owner;
    if (!br_str_is(callee.name, "<init>")) return false;
    if (br_str_is_any(owner,
                      BR_ANY("java/util/concurrent/atomic/AtomicBoolean", "java/util/concurrent/atomic/AtomicInteger",
                             "java/util/concurrent/atomic/AtomicLong")))
        return true;
    return br_str_is(callee.descriptor, "()V") &&
           (idx_type_is_container(owner) ||
            br_str_is_any(owner, BR_ANY("java/lang/Object", "java/util/concurrent/locks/ReentrantLock")));
}

bool idx_call_cannot_fail(cf_symbol callee) {
    br_str owner = callee.owner, name = callee.name, descriptor = callee.descriptor;
    if (br_str_is(owner, "java/lang/String"))
        return br_str_is(name, "toCharArray") ||
               (br_str_is(name, "getBytes") && br_str_is(descriptor, "(Ljava/nio/charset/Charset;)[B"));
    if (br_str_is(owner, "java/util/Collections"))
        return br_str_starts_any(name, BR_ANY("empty", "singleton")) ||
               br_str_is_any(name, BR_ANY("unmodifiableList", "unmodifiableSet"));
    if (br_str_is(owner, "java/util/Arrays")) return br_str_is(name, "asList");
    if (br_str_is_any(owner, BR_ANY("java/util/ArrayList", "java/util/HashSet", "java/util/LinkedHashSet")) &&
        br_str_is(name, "<init>") && br_str_is(descriptor, "(Ljava/util/Collection;)V"))
        return true;
    bool boxes = br_str_starts(owner, "java/lang/") && br_str_is(name, "valueOf") &&
                 br_str_starts(br_str_from(descriptor, 2), ")");
    return boxes || makes_empty_object(callee);
}

bool idx_call_is_harmless(cf_symbol callee) {
    br_str owner = callee.owner, name = callee.name;
    if (br_str_is(owner, "java/lang/System"))
        return br_str_is_any(name, BR_ANY("arraycopy", "getProperty", "getenv", "lineSeparator"));
    if (br_str_is(owner, "java/lang/Class"))
        return br_str_ends(name, "Name") ? br_str_starts(name, "get") : br_str_is(name, "desiredAssertionStatus");
    if (br_str_starts(owner, "[") || idx_type_is_container(owner) || idx_call_cannot_fail(callee)) return true;
    if (br_str_starts(owner, "java/") && (br_str_ends(owner, "Exception") || br_str_ends(owner, "Error"))) return true;
    return br_str_is_any(owner, BR_ANY("java/lang/Object", "java/lang/Throwable", "java/lang/Enum", "java/lang/Record",
                                       "java/lang/Math", "java/lang/Byte", "java/lang/Short", "java/lang/Integer",
                                       "java/lang/Long", "java/lang/Float", "java/lang/Double", "java/lang/Boolean",
                                       "java/lang/Appendable", "java/lang/Iterable", "java/util/Arrays",
                                       "java/util/Collections", "java/util/Objects", "java/util/BitSet",
                                       "java/util/Comparator", "java/util/Map$Entry", "java/util/StringJoiner",
                                       "java/io/Reader", "java/io/StringReader")) ||
           br_str_starts_any(owner, BR_ANY("java/lang/String", "java/lang/Char", "java/lang/invoke/LambdaMetafactory",
                                           "java/lang/invoke/StringConcatFactory", "java/math/", "java/time/",
                                           "java/text/", "java/nio/charset/", "java/util/regex/", "java/util/function/",
                                           "java/util/stream/"));
}

bool idx_call_sets_jvm_default(const cf_reference *call) {
    return call->kind == CF_CALL_STATIC && cf_is_jdk_class(call->target.owner) &&
           br_str_starts_any(call->target.name,
                             BR_ANY("setDefault", "setSecurityManager", "setURLStreamHandlerFactory", "addProvider",
                                    "insertProviderAt", "removeProvider", "registerDriver"));
}

bool idx_call_may_connect(const cf_reference *call) {
    br_str owner = call->target.owner;
    if (br_str_is(owner, "java/net/URL")) return br_str_starts_any(call->target.name, BR_ANY("open", "getContent"));
    return cf_is_call(call->kind) && cf_class_may_connect(owner);
}

bool idx_property_is_for_network(br_str name) {
    return br_str_starts_any(name, BR_ANY("http.", "https.", "jdk.http.", "jdk.https.", "jdk.httpclient.", "jdk.tls.",
                                          "javax.net.", "socksProxy", "sun.net.client.", "sun.net.http."));
}

bool idx_call_sets_property(const cf_reference *call) {
    return br_str_is(call->target.owner, "java/lang/System") &&
           br_str_is_any(call->target.name, BR_ANY("setProperty", "clearProperty", "setProperties"));
}

bool idx_call_uses_owner_state(const cf_reference *call, bool is_library) {
    br_str owner = call->target.owner;
    if (br_str_is(owner, "org/junit/jupiter/api/extension/ExtensionContext$Store")) return true;
    return call->kind == CF_CALL_STATIC && is_library && !cf_is_framework_class(owner) &&
           !br_str_starts_any(owner, BR_ANY("kotlin/", "scala/", "org/codehaus/groovy/", "org/mockito/")) &&
           !br_str_ends(owner, "Utils");
}

bool idx_call_changes_owner_state(const cf_reference *call) {
    if (call->kind != CF_CALL_STATIC) return is_mutator(call->target.name);
    /* One that gives an answer is a function of its arguments, whatever its name. */
    return idx_call_sets_jvm_default(call) ||
           (is_mutator(call->target.name) && br_str_ends(call->target.descriptor, ")V") && !sets_first_argument(call));
}

static bool may_call_back(br_str owner, bool is_library) {
    return is_library && !cf_is_framework_class(owner) && !br_str_starts(owner, "kotlin/jvm/internal/");
}

bool idx_call_may_reflect(const cf_reference *call, bool is_library) {
    br_str owner = call->target.owner;
    if (may_call_back(owner, is_library)) return true;
    if (br_str_starts_any(
            owner, BR_ANY("java/util/ServiceLoader", "java/io/ObjectInput", "java/io/ObjectOutput", "java/beans/")))
        return true;
    return br_str_starts(owner, "java/lang/") && br_str_starts_any(call->target.name, BR_ANY("invoke", "newInstance"));
}

bool idx_call_formats(const cf_reference *call) {
    return br_str_starts(call->target.owner, "java/") && br_str_has(call->target.descriptor, "Ljava/lang/Object;") &&
           br_str_starts_any(call->target.name, BR_ANY("append", "valueOf", "format", "print", "toString"));
}

bool idx_call_keeps_callback(const cf_reference *call, bool is_library) {
    br_str owner = call->target.owner;
    return may_call_back(owner, is_library) ||
           br_str_starts_any(owner, BR_ANY("java/lang/Thread", "java/lang/StableValue", "java/lang/LazyConstant",
                                           "java/util/concurrent/Future", "java/util/concurrent/Completable",
                                           "java/util/concurrent/Executor", "java/util/concurrent/Scheduled",
                                           "java/lang/reflect/Proxy"));
}

bool idx_name_is_producer(br_str method_name) {
    return br_str_is_any(method_name, BR_ANY("initialValue", "computeValue", "load", "get", "call", "run", "invoke",
                                             "apply", "create", "getObject", "initialize", "makeObject"));
}

bool idx_call_reads_lines(const cf_reference *call) {
    return br_str_is_any(call->target.owner,
                         BR_ANY("java/lang/StackTraceElement", "java/lang/StackWalker$StackFrame")) &&
           br_str_is_any(call->target.name, BR_ANY("getLineNumber", "getFileName", "toString"));
}

bool idx_call_lists_members(const cf_reference *call) {
    return br_str_is(call->target.owner, "java/lang/Class") &&
           br_str_starts_any(call->target.name, BR_ANY("getDeclared", "getMethod", "getField", "getConstructor",
                                                       "getClasses", "getAnnotat", "isAnnotationPresent"));
}
