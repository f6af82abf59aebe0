#include "jvmti/load_hook.h"

#include "classfile/frameworks.h"
#include "classfile/references.h"
#include "jvmti/hooks.h"
#include "jvmti/java.h"
#include "jvmti/probes.h"
#include "jvmti/recorder.h"
#include "jvmti/table.h"

typedef struct {
    uint64_t key;
    uint32_t probe; /* the class's or its jar's; BR_NONE if it gets no probes */
    ag_hook_range hooks;
    uint64_t attached; /* a bit for each of those */
} target;

static target target_of(br_str name, bool is_boot) {
    target t = {.key = idx_plan_class_key(name), .hooks = ag_hooks_of(name)};
    t.probe = idx_plan_get(&ag.plan, t.key);
    if (!ag_is_project(t.probe) && (is_boot || cf_is_framework_class(name) || cf_is_build_tool_class(name)))
        t.probe = BR_NONE;
    return t;
}

/* With any code in it, the JVM would start to queue every instance for finalization. */
static bool is_empty_finalizer(const cf_member *method) {
    cf_code code;
    return br_str_is(method->name, "finalize") && cf_code_parse(&code, method) && code.instructions.len == 1;
}

static void choose(cf_patch *patch, const cf_class *cls, const cf_member *method, void *context) {
    (void)cls;
    target *t = context;
    if (is_empty_finalizer(method)) return;
    patch->probe = t->probe;
    if (ag_is_project(t->probe)) {
        patch->probe = idx_plan_get(&ag.plan, idx_plan_method_key(t->key, method->name, method->descriptor));
        /* A probe would fire before the scope opens, so the fold adds an initialiser to its own scope. */
        if (patch->probe != BR_NONE && br_str_is(method->name, "<clinit>"))
            *patch = (cf_patch){
                .probe = BR_NONE, .entry = "enter", .hook = ag_initialiser_hook(t->probe), .exit = CF_EXIT_SEEN};
    }
    for (uint32_t i = 0; i < t->hooks.count; i++) {
        const ag_hook *row = ag_hook_row(t->hooks.first + i);
        if (!br_str_is(method->name, row->method) || !br_str_starts(method->descriptor, row->descriptor) ||
            (method->access & CF_ACC_BRIDGE))
            continue;
        cf_exit exit = row->replaces_result ? CF_EXIT_REPLACED : row->leave ? CF_EXIT_SEEN : CF_EXIT_UNSEEN;
        *patch = (cf_patch){
            patch->probe, row->gate ? row->gate : "enter", t->hooks.first + i, row->first, row->second, row->number,
            exit};
        t->attached |= (uint64_t)1 << i;
        break;
    }
}

static void journal_edge(const cf_reference *reference, void *context) {
    cf_symbol callee = reference->target;
    uint32_t probe =
        idx_plan_get(&ag.plan, idx_plan_method_key(idx_plan_class_key(callee.owner), callee.name, callee.descriptor));
    if (cf_is_call(reference->kind) && probe != BR_NONE)
        ag_journal((idx_event){.type = IDX_EDGE, .node = *(uint32_t *)context, .other = probe});
}

/* The fold reads edges from the files on disk. Another agent or a loader may have woven in more. */
static void journal_woven_edges(const cf_class *cls, const target *t) {
    if (idx_plan_get(&ag.plan, idx_plan_bytes_key(cls->bytes)) != BR_NONE) return;
    for (size_t i = 0; i < cls->method_count; i++) {
        uint32_t caller =
            idx_plan_get(&ag.plan, idx_plan_method_key(t->key, cls->methods[i].name, cls->methods[i].descriptor));
        if (caller != BR_NONE) cf_references_visit(cls, &cls->methods[i], journal_edge, &caller);
    }
}

static void journal_jar_edge(uint32_t jar, uint32_t other) {
    static ag_table journaled;
    uint64_t pair = (uint64_t)jar << 32 | other, seen;
    ag_lock();
    if (!ag_table_get(&seen, &journaled, pair)) {
        ag_table_put(&journaled, pair, 1);
        ag_journal_add((idx_event){.type = IDX_JAR_EDGE, .node = jar, .other = other});
    }
    ag_unlock();
}

static void journal_jar_edges(const cf_class *cls, uint32_t jar) {
    for (size_t index = 1; index < cls->pool_count; index++) {
        if (cf_pool_tag(cls, index) == CF_FIELDREF) {
            br_str owner = cf_pool_symbol(cls, index).owner;
            uint32_t holder = br_str_eq(owner, cls->name) ? BR_NONE : ag_class_probe(owner);
            if (ag_is_project(holder)) journal_jar_edge(jar, holder);
        }
        br_str name = cf_pool_text(cls, index, CF_CLASS);
        /* Meta-annotations are named by descriptors alone. */
        if ((cls->access & CF_ACC_ANNOTATION) && br_str_starts(cf_pool_utf8(cls, index), "L"))
            name = cf_type_class(cf_pool_utf8(cls, index));
        if (!name.len) continue;
        uint32_t other = br_str_starts(name, "java/") ? BR_NONE : ag_class_probe(name);
        if (other == BR_NONE ? cf_class_may_connect(name) : other != jar && !ag_is_project(other))
            journal_jar_edge(jar, other);
    }
}

static void report_untracked(br_str name, const target *t, const char *why) {
    br_error text;
    br_fail(&text, BR_EFAIL, t->hooks.count ? "%.*s could not be hooked: %s" : "%.*s: %s", BR_FMT(name), why);
    if (t->hooks.count)
        ag_trouble(text.message);
    else
        ag_journal((idx_event){.type = IDX_UNTRACKED, .node = t->probe, .name = br_str_of(text.message)});
}

static int check_attached(const target *t, br_error *err) {
    for (uint32_t i = 0; i < t->hooks.count; i++) {
        const ag_hook *row = ag_hook_row(t->hooks.first + i);
        if (!row->is_optional && !(t->attached >> i & 1))
            return br_fail(err, BR_EFAIL, "it has no method %s", row->method);
    }
    return 0;
}

static bool has_our_calls(const cf_class *cls) {
    for (size_t index = 1; index < cls->pool_count; index++)
        if (cf_pool_tag(cls, index) == CF_CLASS && br_str_is(cf_pool_text(cls, index, CF_CLASS), CF_PROBE_CLASS))
            return true;
    return false;
}

static int rewrite(const cf_class *cls, target *t, jint *new_len, unsigned char **new_bytes, br_error *err) {
    br_buf out = {0};
    unsigned char *copy = NULL;
    int rc = cf_rewrite(&out, cls, choose, t, err);
    if (rc == 0) rc = check_attached(t, err);
    if (rc == 0 && out.len && !AG_JVMTI(Allocate, (jlong)out.len, &copy)) rc = br_fail(err, BR_EFAIL, "out of memory");
    if (copy) {
        *new_bytes = memcpy(copy, out.data, out.len);
        *new_len = (jint)out.len;
    }
    br_buf_dispose(&out);
    return rc;
}

void JNICALL ag_on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader, const char *name,
                              jobject domain, jint len, const unsigned char *bytes, jint *new_len,
                              unsigned char **new_bytes) {
    (void)jvmti, (void)env, (void)domain;
    br_str class_name = br_str_of(name);
    target t = target_of(class_name, !loader);
    if (!ag.is_recording || (name && t.probe == BR_NONE && !t.hooks.count)) return;
    cf_class cls;
    br_error err;
    int rc = cf_class_parse(&cls, (br_str){(const char *)bytes, (size_t)len}, &err);
    if (!name) t = target_of(class_name = cls.name, !loader);
    if (t.probe != BR_NONE && !redefined) ag_probes_mark(t.probe, AG_LOADED);
    if ((t.probe != BR_NONE || t.hooks.count) && !(rc == 0 && redefined && has_our_calls(&cls))) {
        if (rc == 0 && ag_is_project(t.probe))
            journal_woven_edges(&cls, &t);
        else if (rc == 0 && t.probe != BR_NONE)
            journal_jar_edges(&cls, t.probe);
        if (rc == 0) rc = rewrite(&cls, &t, new_len, new_bytes, &err);
        if (rc < 0) report_untracked(class_name, &t, err.message);
    }
    cf_class_dispose(&cls);
}

void ag_rewrite_loaded_classes(JNIEnv *env) {
    jint count = 0, wanted = 0;
    jclass *classes = NULL;
    if (!AG_JVMTI(GetLoadedClasses, &count, &classes)) ag_trouble("the JVM would not list its classes");
    (*env)->EnsureLocalCapacity(env, count + 1); /* only for -Xcheck:jni, which counts them */
    ag_forget_exception(env);
    br_buf name = {0};
    for (jint i = 0; i < count; i++) {
        name.len = 0;
        target t = target_of(ag_class_name(&name, classes[i]), false);
        if (ag_is_project(t.probe))
            report_untracked(br_buf_view(&name), &t, "another agent loaded it before ours started");
        if (t.hooks.count || t.probe != BR_NONE)
            classes[wanted++] = classes[i];
        else
            (*env)->DeleteLocalRef(env, classes[i]);
    }
    if (wanted && !AG_JVMTI(RetransformClasses, wanted, classes)) ag_trouble("the JDK's classes could not be hooked");
    br_buf_dispose(&name);
    ag_release(classes);
}
