/* JNI for hooks. A NULL object, a missing member or an exception gives NULL or 0, so calls can be chained. */
#ifndef AG_JAVA_H
#define AG_JAVA_H

#include "jvmti/agent.h"

#define AG_OBJECT "Ljava/lang/Object;"
#define AG_STRING "Ljava/lang/String;"

/* A call site, which remembers the first method that it finds. */
typedef struct {
    const char *name, *descriptor;
    _Atomic(struct ag_binding *) binding;
} ag_site;

/* `result` is the first letter of the method's result type. */
jvalue ag_call(JNIEnv *env, ag_site *site, char result, jobject target, const jvalue *arguments);

#define AG_SITE(method, signature)                                                                                     \
    __extension__({                                                                                                    \
        static ag_site site_ = {.name = (method), .descriptor = (signature)};                                          \
        &site_;                                                                                                        \
    })
#define AG_CALL(env, target, method, signature, result, ...)                                                           \
    ag_call(env, AG_SITE(method, signature), result, target, (const jvalue[]){__VA_ARGS__})
/* Calls a getter whose result is a reference. */
#define AG_GET(env, target, method, type) (AG_CALL(env, target, method, "()" type, 'L', {0}).l)
#define AG_ASK(env, target, method) (AG_CALL(env, target, method, "()Z", 'Z', {0}).z)

bool ag_forget_exception(JNIEnv *env);
jclass ag_find_class(JNIEnv *env, const char *name);
jfieldID ag_field_id(JNIEnv *env, jobject target, const char *name, const char *type);
jobject ag_field(JNIEnv *env, jobject target, const char *name, const char *type);
jobject ag_unwrap_optional(JNIEnv *env, jobject optional);
jobjectArray ag_to_array(JNIEnv *env, jobject collection);
jsize ag_length(JNIEnv *env, jarray array);

/* These append, and give all that `out` then holds. */
br_str ag_text(br_buf *out, JNIEnv *env, jstring string);
/* A binary class name, "a.b.C", as "a/b/C". */
br_str ag_class_text(br_buf *out, JNIEnv *env, jstring name);
br_str ag_class_name(br_buf *out, jclass type);

/* Each turn has a frame of its own for local references. The body may not leave by `break` or `return`. */
#define AG_EACH_ELEMENT(element, env, array)                                                                           \
    for (jsize place_ = 0, length_ = ag_length(env, array); place_ < length_ && ag_push_frame(env);                    \
         (*(env))->PopLocalFrame(env, NULL), place_++)                                                                 \
        for (jobject element = (*(env))->GetObjectArrayElement(env, array, place_); element; element = NULL)

bool ag_push_frame(JNIEnv *env);

#endif
