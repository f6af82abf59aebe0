#include "cli/br/spec.h"

#include "cli/br/paths.h"
#include "common/cursor.h"
#include "common/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <sha2.h>

enum { DIGEST_DIGITS = 16 };

/* Words end at punctuation and where lower case turns to upper. */
static br_str next_word(br_buf *word, br_str *rest) {
    word->len = 0;
    while (rest->len && !isalpha((uint8_t)rest->ptr[0])) *rest = br_str_from(*rest, 1);
    for (bool was_lower = false; rest->len && isalpha((uint8_t)rest->ptr[0]); *rest = br_str_from(*rest, 1)) {
        uint8_t c = (uint8_t)rest->ptr[0];
        if (was_lower && isupper(c)) break;
        was_lower = islower(c);
        br_buf_u1(word, (uint32_t)tolower(c));
    }
    return br_buf_view(word);
}

bool spec_is_credential(br_str name) {
    br_buf scratch = {0};
    bool found = false, follows_kind_of_key = false;
    for (br_str word; (word = next_word(&scratch, &name)).len;) {
        /* The last word says what the value is: `token.ttl` and `password.length` are no secrets. */
        found = br_str_ends(word, "password") || br_str_ends(word, "secret") || br_str_ends(word, "token") ||
                br_str_is_any(word, BR_ANY("passwd", "passphrase", "pass", "credential", "credentials", "apikey",
                                           "auth", "authorization")) ||
                (follows_kind_of_key && br_str_is_any(word, BR_ANY("key", "pwd")));
        follows_kind_of_key = br_str_is_any(word, BR_ANY("api", "access", "private", "secret", "signing", "ssh",
                                                         "encryption", "license", "db", "mysql"));
    }
    br_buf_dispose(&scratch);
    return found;
}

static void digest_text(SHA2_CTX *sha, br_str text) {
    SHA256Update(sha, (const uint8_t *)text.ptr, text.len);
}

/* A value may name the project or the home folder, which differ between checkouts. */
static void digest_portably(SHA2_CTX *sha, br_str value, const br_str *folders, size_t count) {
    for (const char *at;
         count && folders->len > 1 && value.len && (at = memmem(value.ptr, value.len, folders->ptr, folders->len));) {
        size_t before = (size_t)(at - value.ptr);
        digest_portably(sha, br_str_head(value, before), folders + 1, count - 1);
        digest_text(sha, (br_str){"\0\0", count});
        value = br_str_from(value, before + folders->len);
    }
    if (count)
        digest_portably(sha, value, folders + 1, count - 1);
    else
        digest_text(sha, value);
}

/* SHA-256, salted with the name, because a fingerprint's hash can be run backwards for a short value. */
uint64_t spec_digest(const idx_world *world, br_str name, br_str value) {
    SHA2_CTX sha;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&sha);
    digest_text(&sha, BR_S("blastradius\0"));
    digest_text(&sha, name);
    digest_text(&sha, BR_S("\0"));
    if (!spec_is_credential(name)) digest_portably(&sha, value, (const br_str[]){world->root, world->home}, 2);
    SHA256Final(digest, &sha);
    br_cursor in = br_cursor_on((br_str){(const char *)digest, sizeof digest});
    return br_u8(&in) | 1;
}

static void add_digest(br_buf *spec, const char *key, br_str name, uint64_t digest) {
    br_buf_printf(spec, "%s=%016" PRIx64 "%.*s%c", key, digest, BR_FMT(name), '\0');
}

bool spec_sum(uint64_t *sum, br_str spec, const char *key, br_str name) {
    bool found = false;
    *sum = IDX_ABSENT;
    for (br_str value; br_message_next(&value, &spec, key);) {
        char digits[DIGEST_DIGITS + 1] = {0};
        if (value.len < DIGEST_DIGITS || (name.len && !br_str_eq(br_str_from(value, DIGEST_DIGITS), name))) continue;
        memcpy(digits, value.ptr, DIGEST_DIGITS);
        *sum = *sum * 31 + strtoull(digits, NULL, 16);
        found = true;
    }
    return found;
}

/* These hold the paths of a launcher's temporary files, or of the machine. */
static bool is_volatile(br_str name) {
    return br_str_is_any(name, BR_ANY("java.class.path", "sun.java.command", "java.io.tmpdir", "user.dir", "user.home",
                                      "user.name", "java.vm.compressedOopsMode", "maven.ext.class.path"));
}

/* The JVM reads these as it starts, before any hook can see it. */
static bool is_read_by_jvm(br_str name) {
    return br_str_starts_any(
        name, BR_ANY("java.", "jdk.", "sun.", "user.", "file.", "native.", "line.", "stdout.", "stderr.", "os."));
}

typedef struct {
    br_buf *spec;
    const idx_world *world;
    uint64_t options, jvm_properties;
} conversion;

static void add_property(conversion *c, br_str pair) {
    br_str name = br_str_split(&pair, '=');
    if (is_volatile(name) || !name.len) return;
    uint64_t digest = spec_digest(c->world, name, pair);
    add_digest(c->spec, "property", name, digest);
    if (is_read_by_jvm(name)) c->jvm_properties += digest;
}

void spec_add_properties(br_buf *spec, br_str request, const idx_world *world) {
    conversion c = {.spec = spec, .world = world};
    for (br_str pair; br_message_next(&pair, &request, "property");) add_property(&c, pair);
}

bool spec_is_onlooker(br_str option) {
    return br_str_has(option, "libblastradius") ||
           br_str_starts_any(option, BR_ANY("-agentlib:jdwp", "-Xrunjdwp", "-Xdebug"));
}

static void add_option(conversion *c, br_str option) {
    if (br_str_starts(option, "-D")) {
        add_property(c, br_str_from(option, 2));
        return;
    }
    if (!option.len || spec_is_onlooker(option)) return;
    /* An agent is known by its file's name: its folder is a cache's. */
    br_str file = br_str_before(option, '=');
    if (br_str_starts(option, "-javaagent:")) option = br_str_from(option, br_str_before_last(file, '/').len);
    c->options = c->options * 31 + spec_digest(c->world, BR_S("option"), option);
}

/* What the test JVM will see of a variable. */
static bool variable_of(br_str *value, br_str request, const char *name) {
    static const char *const KEYS[] = {"env", "inherited"};
    for (size_t i = 0; i < BR_COUNT(KEYS); i++)
        for (br_str rest = request, pair; br_message_next(&pair, &rest, KEYS[i]);) {
            *value = pair;
            if (br_str_is(br_str_split(value, '='), name)) return br_str_has(pair, "=");
        }
    return false;
}

static void add_environment(conversion *c, br_str request) {
    static const char *const OPTION_LISTS[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    static const char *const KEYS[] = {"env", "inherited"};
    br_str value;
    for (size_t i = 0; i < BR_COUNT(OPTION_LISTS); i++)
        if (variable_of(&value, request, OPTION_LISTS[i]))
            while (value.len) add_option(c, br_str_split(&value, ' '));
    for (size_t i = 0; i < BR_COUNT(KEYS); i++)
        for (br_str rest = request, pair; br_message_next(&pair, &rest, KEYS[i]);) {
            value = pair;
            br_str name = br_str_split(&value, '=');
            add_digest(c->spec, KEYS[i], name, name.len < pair.len ? spec_digest(c->world, name, value) : IDX_ABSENT);
        }
}

static void add_sum(conversion *c, const char *spec_key, br_str request, const char *key) {
    uint64_t sum = 1;
    for (br_str pair; br_message_next(&pair, &request, key);) {
        br_str name = br_str_split(&pair, '=');
        sum += spec_digest(c->world, name, pair);
    }
    add_digest(c->spec, spec_key, BR_S(""), sum);
}

static void add_path(conversion *c, br_arena *arena, const char *key, br_str directory, br_str path) {
    br_buf_printf(c->spec, "%s=", key);
    idx_file_name(c->spec, c->world, br_str_of(path_real(arena, directory, path)));
    br_buf_u1(c->spec, 0);
}

/* An entry of a module path may be a folder of modules. */
static void add_module_path(conversion *c, br_arena *arena, br_str request, br_str directory) {
    for (br_str path; br_message_next(&path, &request, "module-path");) {
        br_strs jars = path_list(arena, path_real(arena, directory, path), "", ".jar");
        BR_EACH(jar, jars) add_path(c, arena, "classpath", directory, *jar);
        if (!jars.len) add_path(c, arena, "classpath", directory, path);
        free(jars.items);
    }
}

static void add_build_files(conversion *c, br_arena *arena, br_str request, br_str directory) {
    br_buf name = {0};
    for (br_str path; br_message_next(&path, &request, "build-file"); name.len = 0) {
        const char *real = path_real(arena, directory, path);
        idx_file_name(&name, c->world, br_str_of(real));
        add_digest(c->spec, SPEC_BUILD_FILE, br_buf_view(&name), idx_print_path(IDX_FILE, real));
    }
    br_buf_dispose(&name);
}

void spec_from_request(br_buf *spec, br_str request, const idx_world *world) {
    static const char *const COPIED[] = {"tool", "name", "candidates", "full", SPEC_BUILD_FILE};
    static const char *const PATHS[] = {"directory", "java", "classpath", "built", "sources", "build-file"};
    conversion c = {spec, world, 1, 0};
    br_arena arena = {0};
    br_str directory = br_message_get(request, "directory"), value;
    for (size_t i = 0; i < BR_COUNT(COPIED); i++) br_message_copy(spec, request, COPIED[i]);
    for (size_t i = 0; i < BR_COUNT(PATHS); i++)
        for (br_str rest = request; br_message_next(&value, &rest, PATHS[i]);)
            add_path(&c, &arena, PATHS[i], directory, value);
    add_module_path(&c, &arena, request, directory);
    if (!br_message_get(request, SPEC_BUILD_FILE).len) add_build_files(&c, &arena, request, directory);
    add_environment(&c, request);
    for (br_str rest = request; br_message_next(&value, &rest, "jvm-option");) add_option(&c, value);
    for (br_str rest = request; br_message_next(&value, &rest, "property");) add_property(&c, value);
    add_digest(spec, SPEC_OPTIONS, BR_S(""), c.options + c.jvm_properties);
    add_sum(&c, SPEC_SETTINGS, request, "setting");
    add_sum(&c, "filter", request, "filter");
    br_arena_dispose(&arena);
}
