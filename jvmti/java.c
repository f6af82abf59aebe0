#include "jvmti/java.h"

#include <stdlib.h>

enum { LOCAL_REFERENCES = 128 };

struct ag_binding {
    jweak declaring;
    jmethodID method;
};

bool ag_forget_exception(JNIEnv *env) {
    bool was_thrown = (*env)->ExceptionCheck(env);
    if (was_thrown) (*env)->ExceptionClear(env);
    return was_thrown;
}

bool ag_push_frame(JNIEnv *env) {
    return (*env)->PushLocalFrame(env, LOCAL_REFERENCES) == 0 || !ag_forget_exception(env);
}

static void remember(JNIEnv *env, ag_site *site, jmethodID method) {
    struct ag_binding *binding = malloc(sizeof *binding), *none = NULL;
    jclass declaring = NULL;
    if (binding && AG_JVMTI(GetMethodDeclaringClass, method, &declaring)) {
        *binding = (struct ag_binding){(*env)->NewWeakGlobalRef(env, declaring), method};
        (*env)->DeleteLocalRef(env, declaring);
        if (binding->declaring && atomic_compare_exchange_strong(&site->binding, &none, binding)) return;
    }
    ag_forget_exception(env);
    free(binding);
}

static jmethodID bind_site(JNIEnv *env, ag_site *site, jobject target) {
    const struct ag_binding *known = site->binding;
    jclass type = known ? (*env)->NewLocalRef(env, known->declaring) : NULL;
    jmethodID method = type && (*env)->IsInstanceOf(env, target, type) ? known->method : NULL;
    if (type) (*env)->DeleteLocalRef(env, type);
    if (method) return method;
    type = (*env)->GetObjectClass(env, target);
    method = (*env)->GetMethodID(env, type, site->name, site->descriptor);
    (*env)->DeleteLocalRef(env, type);
    if (ag_forget_exception(env)) return NULL;
    if (!known) remember(env, site, method);
    return method;
}

jvalue ag_call(JNIEnv *env, ag_site *site, char result, jobject target, const jvalue *arguments) {
    jvalue value = {.j = 0};
    jmethodID method = target ? bind_site(env, site, target) : NULL;
    if (!method) return value;
    switch (result) {
    case 'V': (*env)->CallVoidMethodA(env, target, method, arguments); break;
    case 'Z': value.z = (*env)->CallBooleanMethodA(env, target, method, arguments); break;
    case 'I': value.i = (*env)->CallIntMethodA(env, target, method, arguments); break;
    default: value.l = (*env)->CallObjectMethodA(env, target, method, arguments);
    }
    return ag_forget_exception(env) ? (jvalue){.j = 0} : value;
}

jclass ag_find_class(JNIEnv *env, const char *name) {
    jclass type = (*env)->FindClass(env, name);
    return ag_forget_exception(env) ? NULL : type;
}

jfieldID ag_field_id(JNIEnv *env, jobject target, const char *name, const char *type) {
    if (!target) return NULL;
    jclass owner = (*env)->GetObjectClass(env, target);
    jfieldID field = (*env)->GetFieldID(env, owner, name, type);
    (*env)->DeleteLocalRef(env, owner);
    return ag_forget_exception(env) ? NULL : field;
}

jobject ag_field(JNIEnv *env, jobject target, const char *name, const char *type) {
    jfieldID field = ag_field_id(env, target, name, type);
    return field ? (*env)->GetObjectField(env, target, field) : NULL;
}

jobject ag_unwrap_optional(JNIEnv *env, jobject optional) {
    return AG_CALL(env, optional, "orElse", "(" AG_OBJECT ")" AG_OBJECT, 'L', {.l = NULL}).l;
}

jobjectArray ag_to_array(JNIEnv *env, jobject collection) {
    return AG_GET(env, collection, "toArray", "[" AG_OBJECT);
}

jsize ag_length(JNIEnv *env, jarray array) {
    return array ? (*env)->GetArrayLength(env, array) : 0;
}

br_str ag_text(br_buf *out, JNIEnv *env, jstring string) {
    size_t len = string ? (size_t)(*env)->GetStringUTFLength(env, string) : 0;
    if (len && br_buf_reserve(out, len)) {
        (*env)->GetStringUTFRegion(env, string, 0, (*env)->GetStringLength(env, string), out->data + out->len);
        if (!ag_forget_exception(env)) out->len += len;
    }
    return br_buf_view(out);
}

br_str ag_class_text(br_buf *out, JNIEnv *env, jstring name) {
    size_t start = out->len;
    ag_text(out, env, name);
    for (size_t i = start; i < out->len; i++)
        if (out->data[i] == '.') out->data[i] = '/';
    return br_buf_view(out);
}

br_str ag_class_name(br_buf *out, jclass type) {
    char *signature = NULL;
    if (type && AG_JVMTI(GetClassSignature, type, &signature, NULL) && signature[0] == 'L')
        br_buf_put(out, signature + 1, strlen(signature) - 2);
    ag_release(signature);
    return br_buf_view(out);
}
