#include "cli/store/credentials.h"

#include "cli/store/profile.h"
#include "cli/store/xml.h"
#include "common/file.h"
#include "common/percent.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <jansson.h>

#define CONTAINER_HOST "169.254.170.2"
#define INSTANCE_HOST "169.254.169.254"

/* Each source gives BR_EABSENT if it is not set up. */
typedef struct {
    br_arena *arena;
    const char *region;
    aws_credentials found;
    br_buf answer;
    br_error *err;
} chain;

const char *aws_host(br_arena *arena, const char *service, const char *region) {
    return br_arena_printf(arena, "%s.%s.amazonaws.com%s", service, region,
                           br_str_starts(br_str_of(region), "cn-") ? ".cn" : "");
}

static int take(chain *c, const char *source, aws_credentials given) {
    if (!given.key || !given.secret) return br_fail(c->err, BR_EFAIL, "%s has no access key or no secret", source);
    c->found = given;
    return 0;
}

static int blame(const chain *c, const char *source) {
    return br_fail(c->err, BR_EFAIL, "%s: %s", source, c->err->message);
}

static const char *answer_line(chain *c) {
    br_str text = br_buf_view(&c->answer);
    while (text.len && isspace((uint8_t)text.ptr[text.len - 1])) text.len--;
    return br_arena_str(c->arena, text).ptr;
}

static const char *read_token(chain *c, const char *path) {
    c->answer.len = 0;
    return br_file_read(&c->answer, path, c->err) == 0 ? answer_line(c) : NULL;
}

static int from_environment(chain *c) {
    aws_credentials given = {aws_variable(BR_ANY("AWS_ACCESS_KEY_ID")), aws_variable(BR_ANY("AWS_SECRET_ACCESS_KEY")),
                             aws_variable(BR_ANY("AWS_SESSION_TOKEN"))};
    return given.key ? take(c, "the environment", given) : BR_EABSENT;
}

static void add_parameter(br_buf *form, const char *name, const char *value) {
    if (!value) return;
    br_buf_printf(form, "&%s=", name);
    br_percent_encode(form, br_str_of(value), "-._~");
}

/* With a web identity's token, or else with the credentials found so far. */
static int assume_role(chain *c, const char *role, const char *session, const char *token_file, const char *external) {
    const char *token = token_file ? read_token(c, token_file) : NULL;
    if (token_file && !token) return blame(c, "the web identity");
    br_buf form = {0};
    br_buf_printf(&form, "Action=AssumeRole%s&Version=2011-06-15", token ? "WithWebIdentity" : "");
    add_parameter(&form, "RoleArn", role);
    add_parameter(&form, "RoleSessionName", session ? session : "blastradius");
    add_parameter(&form, "WebIdentityToken", token);
    add_parameter(&form, "ExternalId", external);
    const char *endpoint = aws_variable(BR_ANY("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"));
    http_request request = {
        .method = "POST",
        .url = endpoint ? endpoint : br_arena_printf(c->arena, "https://%s/", aws_host(c->arena, "sts", c->region)),
        .header = "Content-Type: application/x-www-form-urlencoded",
        .body = br_buf_view(&form),
        .credentials = c->found,
        .region = c->region,
        .service = "sts"};
    int rc = http_send(&c->answer, &request, c->err);
    br_buf_dispose(&form);
    if (rc < 0) return blame(c, "STS");
    br_str xml = br_buf_view(&c->answer);
    return take(c, "STS's answer",
                (aws_credentials){xml_first(c->arena, xml, "AccessKeyId"), xml_first(c->arena, xml, "SecretAccessKey"),
                                  xml_first(c->arena, xml, "SessionToken")});
}

static int from_named_profile(chain *c, const char *name, bool may_assume, unsigned depth) {
    enum { DEEPEST = 5 };
    const char *role = may_assume ? aws_profile_value(c->arena, name, "role_arn") : NULL;
    const char *source = aws_profile_value(c->arena, name, "source_profile");
    const char *token_file = aws_profile_value(c->arena, name, "web_identity_token_file");
    if (role && (source || token_file)) {
        if (depth == DEEPEST) return br_fail(c->err, BR_EFAIL, "the profiles take their roles from each other");
        int rc = token_file ? 0 : from_named_profile(c, source, strcmp(source, name) != 0, depth + 1);
        if (rc == BR_EABSENT) return br_fail(c->err, BR_EFAIL, "the profile '%s' has no credentials", source);
        return rc < 0 ? rc
                      : assume_role(c, role, aws_profile_value(c->arena, name, "role_session_name"), token_file,
                                    aws_profile_value(c->arena, name, "external_id"));
    }
    aws_credentials given = {aws_profile_value(c->arena, name, "aws_access_key_id"),
                             aws_profile_value(c->arena, name, "aws_secret_access_key"),
                             aws_profile_value(c->arena, name, "aws_session_token")};
    if (given.key) return take(c, "the profile", given);
    static const char *const UNSUPPORTED[] = {"credential_process", "credential_source", "sso_session",
                                              "sso_start_url"};
    for (size_t i = 0; i < BR_COUNT(UNSUPPORTED); i++)
        if (aws_profile_value(c->arena, name, UNSUPPORTED[i]))
            return br_fail(c->err, BR_EFAIL,
                           "br cannot use the %s of the profile '%s'; set the variables that "
                           "`aws configure export-credentials --format env` prints",
                           UNSUPPORTED[i], name);
    return BR_EABSENT;
}

static int from_profile(chain *c) {
    return from_named_profile(c, aws_profile_name(), true, 0);
}

static int from_web_identity(chain *c) {
    const char *role = aws_variable(BR_ANY("AWS_ROLE_ARN")),
               *file = aws_variable(BR_ANY("AWS_WEB_IDENTITY_TOKEN_FILE"));
    return role && file ? assume_role(c, role, aws_variable(BR_ANY("AWS_ROLE_SESSION_NAME")), file, NULL) : BR_EABSENT;
}

static int ask_locally(chain *c, const char *method, const char *url, const char *header) {
    return http_send(&c->answer,
                     &(http_request){.method = method,
                                     .url = url,
                                     .header = header,
                                     .is_local = true,
                                     .may_be_absent = strstr(url, INSTANCE_HOST)},
                     c->err);
}

static const char *text_in(const chain *c, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? br_arena_str(c->arena, br_str_of(text)).ptr : NULL;
}

static int take_role(chain *c, const char *source, const char *url, const char *header) {
    if (ask_locally(c, NULL, url, header) < 0) return blame(c, source);
    json_t *role = json_loadb(br_buf_cstr(&c->answer), c->answer.len, 0, NULL);
    aws_credentials given = {text_in(c, role, "AccessKeyId"), text_in(c, role, "SecretAccessKey"),
                             text_in(c, role, "Token")};
    json_decref(role);
    return take(c, source, given);
}

/* As in AWS's own tools, the container's token goes in the clear only to this machine or to its agent. */
static bool may_hold_token(const char *url) {
    enum { LOOPBACK = 127 };
    CURLU *parts = curl_url();
    char *host = NULL;
    uint8_t address[4];
    bool is_allowed = parts && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                      curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                      (br_str_starts(br_str_of(url), "https://") ||
                       (inet_pton(AF_INET, host, address) == 1 && address[0] == LOOPBACK) ||
                       br_str_is_any(br_str_of(host),
                                     BR_ANY("localhost", "[::1]", CONTAINER_HOST, "169.254.170.23", "[fd00:ec2::23]")));
    curl_free(host);
    curl_url_cleanup(parts);
    return is_allowed;
}

static int from_container(chain *c) {
    const char *path = aws_variable(BR_ANY("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"));
    const char *url = path ? br_arena_printf(c->arena, "http://" CONTAINER_HOST "%s", path)
                           : aws_variable(BR_ANY("AWS_CONTAINER_CREDENTIALS_FULL_URI"));
    if (!url) return BR_EABSENT;
    if (!may_hold_token(url))
        return br_fail(c->err, BR_EFAIL, "the container's credentials must come over HTTPS or from this machine");
    const char *file = aws_variable(BR_ANY("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"));
    const char *token = file ? read_token(c, file) : aws_variable(BR_ANY("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
    if (file && !token) return blame(c, "the container's role");
    return take_role(c, "the container's role", url,
                     token ? br_arena_printf(c->arena, "Authorization: %s", token) : NULL);
}

/* IMDSv2. */
static int from_instance(chain *c) {
    const char *disabled = aws_variable(BR_ANY("AWS_EC2_METADATA_DISABLED"));
    if (disabled && strcasecmp(disabled, "true") == 0) return BR_EABSENT;
    const char *chosen = aws_variable(BR_ANY("AWS_EC2_METADATA_SERVICE_ENDPOINT"));
    br_str endpoint = br_str_of(chosen ? chosen : "http://" INSTANCE_HOST);
    if (br_str_ends(endpoint, "/")) endpoint.len--;
    if (ask_locally(c, "PUT", br_arena_printf(c->arena, "%.*s/latest/api/token", BR_FMT(endpoint)),
                    "X-aws-ec2-metadata-token-ttl-seconds: 300") < 0)
        return BR_EABSENT;
    const char *header = br_arena_printf(c->arena, "X-aws-ec2-metadata-token: %s", answer_line(c));
    const char *roles = br_arena_printf(c->arena, "%.*s/latest/meta-data/iam/security-credentials/", BR_FMT(endpoint));
    if (ask_locally(c, NULL, roles, header) < 0) return BR_EABSENT;
    return take_role(c, "the instance's role", br_arena_printf(c->arena, "%s%s", roles, answer_line(c)), header);
}

int aws_find_credentials(aws_credentials *found, br_arena *arena, const char *region, br_error *err) {
    static int (*const SOURCES[])(chain *) = {from_environment, from_profile, from_web_identity, from_container,
                                              from_instance};
    chain c = {.arena = arena, .region = region, .err = err};
    int rc = BR_EABSENT;
    for (size_t i = 0; rc == BR_EABSENT && i < BR_COUNT(SOURCES); i++) rc = SOURCES[i](&c);
    *found = c.found;
    br_buf_dispose(&c.answer);
    return rc == BR_EABSENT ? 0 : rc;
}
