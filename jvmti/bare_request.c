#include "jvmti/bare_request.h"

#include "common/file.h"
#include "common/message.h"
#include "jvmti/inputs.h"
#include "jvmti/java.h"

#include <stdio.h>

/* A value of --patch-module starts with the module's name. */
static bool add_path(br_buf *message, const char *property, const char *key, bool has_module) {
    char *value = NULL;
    if (!AG_JVMTI(GetSystemProperty, property, &value)) return false;
    br_str rest = br_str_of(value);
    if (has_module) br_str_split(&rest, '=');
    while (rest.len) br_message_add(message, key, br_str_split(&rest, ':'));
    ag_release(value);
    return true;
}

static void add_options(br_buf *message) {
    br_buf line = {0};
    br_file_read(&line, "/proc/self/cmdline", NULL);
    br_str rest = br_buf_view(&line);
    br_str_split(&rest, '\0');
    while (rest.len) {
        br_str option = br_str_split(&rest, '\0');
        if (br_str_starts(option, "@")) continue;
        if (!br_str_starts(option, "-") || br_str_is_any(option, BR_ANY("-jar", "-m", "--module"))) break;
        if (br_str_is_any(option,
                          BR_ANY("-cp", "-classpath", "--class-path", "-p", "--module-path", "--patch-module"))) {
            br_str_split(&rest, '\0');
            continue;
        }
        br_message_add(message, "jvm-option", option);
        if (br_str_starts_any(option, BR_ANY("--add-", "--limit-", "--enable-native", "--upgrade-")) &&
            !br_str_has(option, "="))
            br_message_add(message, "jvm-option", br_str_split(&rest, '\0'));
    }
    br_buf_dispose(&line);
}

void ag_describe_jvm(br_buf *message) {
    br_message_add(message, "tool", BR_S("agent"));
    br_message_add(message, "directory", br_buf_view(&ag.directory));
    char *home = NULL;
    if (AG_JVMTI(GetSystemProperty, "java.home", &home)) br_buf_printf(message, "java=%s/bin/java%c", home, '\0');
    ag_release(home);
    char patch[32];
    for (unsigned i = 0;
         snprintf(patch, sizeof patch, "jdk.module.patch.%u", i) > 0 && add_path(message, patch, "classpath", true);
         i++) {
    }
    add_path(message, "jdk.module.path", "module-path", false);
    add_path(message, "java.class.path", "classpath", false);
    add_options(message);
}

void ag_describe_properties(br_buf *message, JNIEnv *env) {
    ag_inputs_mute();
    jclass system = ag_find_class(env, "java/lang/System");
    jmethodID getter =
        system ? (*env)->GetStaticMethodID(env, system, "getProperties", "()Ljava/util/Properties;") : NULL;
    jobject properties = getter ? (*env)->CallStaticObjectMethod(env, system, getter) : NULL;
    ag_forget_exception(env);
    jobjectArray entries = ag_to_array(env, AG_GET(env, properties, "entrySet", "Ljava/util/Set;"));
    br_buf text = {0};
    AG_EACH_ELEMENT(entry, env, entries) {
        text.len = 0;
        br_message_add(message, "property", ag_text(&text, env, AG_GET(env, entry, "toString", AG_STRING)));
    }
    br_message_add(message, "select", BR_S("yes"));
    br_buf_dispose(&text);
    ag_inputs_unmute();
}
