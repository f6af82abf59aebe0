#include "cli/br/settings.h"
#include "cli/br/spec.h"
#include "common/message.h"
#include "tests/unit/unit.h"

UNIT_TEST(flags_reach_another_process_through_a_message) {
    char *words[] = {"--all",         "--always", "A, ./b", "--invocation-fallback=WIDE",
                     "--input=*.sql", "--all=no", "mvn",    0};
    char **rest = words;
    br_settings given = {.root = "/app"}, received = {0};
    br_error err;
    while (settings_take_flag(&given, &rest, &err) == 0) {
    }
    CU_ASSERT_STRING_EQUAL(*rest, "mvn");
    br_buf message = {0};
    settings_export(&message, &given);
    CU_ASSERT_FATAL(settings_import(&received, br_buf_view(&message), &err) == 0);
    const idx_settings *rules = &received.rules;
    CU_ASSERT(strcmp(received.root, "/app") == 0 && !received.all && rules->fallback == IDX_FALLBACK_WIDE);
    CU_ASSERT(rules->always.len == 2 && br_str_is(rules->always.items[0], "A") &&
              br_str_is(rules->always.items[1], "b"));
    CU_ASSERT(rules->declared.len == 1 && strcmp(rules->declared.items[0].files, "*.sql") == 0);
    br_buf_dispose(&message);
    settings_dispose(&given);
    settings_dispose(&received);
}

static uint64_t digest_at(const char *root, const char *name, const char *value) {
    idx_world world = {.root = br_str_of(root), .home = BR_S("/home/me")};
    return spec_digest(&world, br_str_of(name), br_str_of(value));
}

UNIT_TEST(digest_follows_name_and_value_but_not_the_project_path) {
    CU_ASSERT(digest_at("/app", "a", "1") != digest_at("/app", "a", "2"));
    CU_ASSERT(digest_at("/app", "a", "1") != digest_at("/app", "b", "1"));
    CU_ASSERT(digest_at("/app", "a", "b1") != digest_at("/app", "ab", "1"));
    CU_ASSERT(digest_at("/app", "a", "x:/app/data") == digest_at("/copy", "a", "x:/copy/data"));
    CU_ASSERT(digest_at("/app", "a", "/app/data") != digest_at("/copy", "a", "/app/data"));
}

UNIT_TEST(value_of_a_credential_plays_no_part_in_its_digest) {
    static const char *const SECRET[] = {"db.password", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "apiKey"};
    static const char *const PLAIN[] = {"token.ttl", "password.length", "sort.key", "PWD"};
    for (size_t i = 0; i < BR_COUNT(SECRET); i++)
        CU_ASSERT(digest_at("/app", SECRET[i], "1") == digest_at("/app", SECRET[i], "2"));
    for (size_t i = 0; i < BR_COUNT(PLAIN); i++)
        CU_ASSERT(digest_at("/app", PLAIN[i], "1") != digest_at("/app", PLAIN[i], "2"));
}

UNIT_TEST(spec_keeps_digests_in_place_of_values) {
    idx_world world = {.root = BR_S("/app")};
    br_buf request = {0}, spec = {0};
    static const char *const FIELDS[][2] = {{"property", "region=quince"}, {"jvm-option", "-Dsize=quince"},
                                            {"env", "A=quince"},           {"inherited", "B=quince"},
                                            {"setting", "mode=quince"},    {"jvm-option", "-javaagent:a.jar=quince"}};
    for (size_t i = 0; i < BR_COUNT(FIELDS); i++) br_message_add(&request, FIELDS[i][0], br_str_of(FIELDS[i][1]));
    spec_from_request(&spec, br_buf_view(&request), &world);
    uint64_t sum;
    CU_ASSERT(!br_str_has(br_buf_view(&spec), "quince"));
    CU_ASSERT(spec_sum(&sum, br_buf_view(&spec), "property", BR_S("region")) &&
              sum == digest_at("/app", "region", "quince"));
    CU_ASSERT(!spec_sum(&sum, br_buf_view(&spec), "property", BR_S("regio")));
    br_buf_dispose(&request);
    br_buf_dispose(&spec);
}
