/* A store in an S3-compatible bucket. */
#include "cli/store/backend.h"
#include "cli/store/credentials.h"
#include "cli/store/profile.h"
#include "cli/store/xml.h"
#include "common/message.h"
#include "common/percent.h"
#include "index/graph.h"

#define UNRESERVED "-._~"

/* Worked out on first use. */
static struct {
    const char *url;    /* with no slash at its end */
    const char *prefix; /* empty, or with one */
    http_request request;
} bucket;

static const char *choose(const store_place *place, const char *given, const char *const *variables, const char *key) {
    const char *value = *given ? given : aws_variable(variables);
    return value ? value : aws_profile_value(place->arena, aws_profile_name(), key);
}

static bool is_plain_name(br_str name) {
    return name.len &&
           strspn(name.ptr, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._") >= name.len;
}

static int find_bucket(const store_place *place, br_error *err) {
    if (bucket.url) return 0;
    br_arena *arena = place->arena;
    br_str path = br_str_of(place->location + strlen("s3://")), name = br_str_split(&path, '/');
    const char *region = choose(place, place->region, BR_ANY("AWS_REGION", "AWS_DEFAULT_REGION"), "region");
    br_str endpoint =
        br_str_of(choose(place, place->endpoint, BR_ANY("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), "endpoint_url"));
    if (!region) region = "us-east-1";
    if (!is_plain_name(name) || !is_plain_name(br_str_of(region)))
        return br_fail(err, BR_EFAIL, "a bucket's and a region's names hold only letters, digits, '-', '.' and '_'");
    bucket.request = (http_request){.region = region, .service = "s3"};
    int rc = aws_find_credentials(&bucket.request.credentials, arena, region, err);
    if (rc < 0) return rc;
    bucket.prefix = "";
    while (path.len) {
        br_str part = br_str_split(&path, '/');
        if (part.len) bucket.prefix = br_arena_printf(arena, "%s%.*s/", bucket.prefix, BR_FMT(part));
    }
    while (br_str_ends(endpoint, "/")) endpoint.len--;
    /* AWS's certificate does not cover a host made of a name with dots. */
    if (endpoint.len)
        bucket.url = br_arena_printf(arena, "%.*s/%.*s", BR_FMT(endpoint), BR_FMT(name));
    else if (br_str_has(name, "."))
        bucket.url = br_arena_printf(arena, "https://%s/%.*s", aws_host(arena, "s3", region), BR_FMT(name));
    else
        bucket.url = br_arena_printf(arena, "https://%.*s.%s", BR_FMT(name), aws_host(arena, "s3", region));
    return 0;
}

static int send_to(br_buf *answer, http_request request, br_buf *url, br_error *err) {
    request.url = br_buf_cstr(url);
    int rc = http_send(answer, &request, err);
    if (rc < 0 && !request.credentials.key) br_fail(err, rc, "%s (no AWS credentials were found)", err->message);
    br_buf_dispose(url);
    return rc;
}

static int list(const store_place *place, br_buf *answer, br_str prefix, br_str page, br_error *err) {
    /* Most runners need only the newest few. */
    enum { FIRST_PAGE = 100, LATER_PAGES = 1000 };
    int rc = find_bucket(place, err);
    if (rc < 0) return rc;
    br_buf url = {0}, xml = {0};
    /* libcurl signs the query as it is, so it must be in order and encoded as AWS does it. */
    br_buf_printf(&url, "%s/?%s", bucket.url, page.len ? "continuation-token=" : "");
    br_percent_encode(&url, page, UNRESERVED);
    br_buf_printf(&url, "%slist-type=2&max-keys=%d&prefix=", page.len ? "&" : "", page.len ? LATER_PAGES : FIRST_PAGE);
    br_percent_encode(&url, br_str_of(bucket.prefix), UNRESERVED);
    br_percent_encode(&url, prefix, UNRESERVED);
    rc = send_to(&xml, bucket.request, &url, err);
    if (rc == 0 && !xml_first(place->arena, br_buf_view(&xml), "ListBucketResult"))
        rc = br_fail(err, BR_EFAIL, "the answer is not a bucket's listing");
    br_strs keys = xml_texts(place->arena, br_buf_view(&xml), "Key");
    BR_EACH(key, keys) br_message_add(answer, "name", br_str_from(*key, strlen(bucket.prefix)));
    br_message_add(answer, "page", br_str_of(xml_first(place->arena, br_buf_view(&xml), "NextContinuationToken")));
    free(keys.items);
    br_buf_dispose(&xml);
    return rc;
}

static br_buf url_of(br_str name) {
    br_buf url = {0};
    br_buf_printf(&url, "%s/", bucket.url);
    br_percent_encode(&url, br_str_of(bucket.prefix), UNRESERVED "/");
    br_percent_encode(&url, name, UNRESERVED);
    return url;
}

static int get(const store_place *place, br_buf *contents, br_str name, br_error *err) {
    int rc = find_bucket(place, err);
    if (rc < 0) return rc;
    br_buf url = url_of(name);
    http_request request = bucket.request;
    request.largest_answer = IDX_LARGEST_FILE;
    return send_to(contents, request, &url, err);
}

static int put(const store_place *place, br_str name, br_str contents, br_error *err) {
    int rc = find_bucket(place, err);
    if (rc < 0) return rc;
    br_buf url = url_of(name), answer = {0};
    http_request request = bucket.request;
    request.method = "PUT";
    request.header = "Content-Type: application/octet-stream";
    request.body = contents;
    rc = send_to(&answer, request, &url, err);
    br_buf_dispose(&answer);
    return rc;
}

const store_backend STORE_S3 = {list, get, put};
