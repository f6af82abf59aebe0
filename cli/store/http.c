#include "cli/store/http.h"

#include "cli/store/xml.h"

#include <curl/curl.h>
#include <sha2.h>
#include <unistd.h>

enum { SMALL_ANSWER = 4 << 20, CONNECT_MS = 3000, PROBE_MS = 1000, STALLED_SECONDS = 10, TRIES = 3, PAUSE_US = 100000 };

typedef struct {
    br_buf *answer;
    size_t largest;
} receiver;

static size_t receive(const char *bytes, size_t size, size_t count, void *context) {
    const receiver *to = context;
    if (size * count > to->largest - to->answer->len) return 0;
    br_buf_put(to->answer, bytes, size * count);
    return to->answer->failed ? 0 : size * count;
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *header) {
    struct curl_slist *longer = curl_slist_append(headers, header);
    if (!longer) br_out_of_memory();
    return longer;
}

static struct curl_slist *sign(CURL *curl, struct curl_slist *headers, const http_request *request, br_arena *arena) {
    char digest[SHA256_DIGEST_STRING_LENGTH];
    SHA256Data((const uint8_t *)request->body.ptr, request->body.len, digest);
    headers = add_header(headers, br_arena_printf(arena, "x-amz-content-sha256: %s", digest));
    if (request->credentials.token)
        headers = add_header(headers, br_arena_printf(arena, "x-amz-security-token: %s", request->credentials.token));
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4,
                     br_arena_printf(arena, "aws:amz:%s:%s", request->region, request->service));
    curl_easy_setopt(curl, CURLOPT_USERNAME, request->credentials.key);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, request->credentials.secret);
    return headers;
}

static bool breaks_line(const char *text) {
    return text && strpbrk(text, "\r\n");
}

/* An error's code is one word. The rest of its text may quote our credentials. */
static int refusal(long status, br_str answer, br_arena *arena, br_error *err) {
    enum { LONGEST_CODE = 40 };
    const char *code = xml_first(arena, answer, "Code");
    bool is_word = code && strlen(code) <= LONGEST_CODE && strpbrk(code, "aeiou") &&
                   strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") == strlen(code);
    return br_fail(err, BR_EFAIL, "HTTP status %ld%s%s", status, is_word ? ", " : "", is_word ? code : "");
}

int http_send(br_buf *answer, const http_request *request, br_error *err) {
    static CURL *curl; /* kept, with its connection */
    if (!curl && !(curl = curl_easy_init())) return br_fail(err, BR_EFAIL, "libcurl cannot start");
    if (breaks_line(request->header) || breaks_line(request->credentials.key) ||
        breaks_line(request->credentials.token))
        return br_fail(err, BR_EFAIL, "a credential holds a line break");
    br_arena arena = {0};
    receiver to = {answer, request->largest_answer ? request->largest_answer : SMALL_ANSWER};
    struct curl_slist *headers = NULL;
    curl_easy_reset(curl);
    if (request->header) headers = add_header(headers, request->header);
    if (request->credentials.key) headers = sign(curl, headers, request, &arena);
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &to);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)(request->may_be_absent ? PROBE_MS : CONNECT_MS));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALLED_SECONDS);
    if (request->is_local) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    const char *authorities = getenv("AWS_CA_BUNDLE");
    if (authorities && *authorities) curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    if (request->method) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.len ? request->body.ptr : "");
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    }
    CURLcode result = CURLE_OK;
    long status = 0;
    /* S3 asks for a retry with a status of 500 or 503. */
    for (unsigned tries = 0; tries == 0 || (tries < TRIES && result == CURLE_OK && status >= 500); tries++) {
        usleep(tries * PAUSE_US);
        answer->len = 0;
        result = curl_easy_perform(curl);
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    }
    int rc = result == CURLE_WRITE_ERROR ? br_fail(err, BR_EFAIL, "the answer is too large")
             : result != CURLE_OK        ? br_fail(err, BR_EFAIL, "%s", curl_easy_strerror(result))
             : status != 200             ? refusal(status, br_buf_view(answer), &arena, err)
                                         : 0;
    curl_slist_free_all(headers);
    br_arena_dispose(&arena);
    return rc;
}
