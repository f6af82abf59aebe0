/*
 * blastradius-store LOCATION REGION ENDPOINT. Answers each message on its input: `do` is list, get or put, `name` the
 * object or a prefix, `page` where a listing goes on, and `file` holds the object. A failure is an `error` field.
 */
#include "cli/store/backend.h"
#include "common/file.h"
#include "common/message.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static int serve(br_buf *answer, const store_place *place, br_str request, br_error *err) {
    const store_backend *store = br_str_starts(br_str_of(place->location), "s3://") ? &STORE_S3 : &STORE_FOLDER;
    br_str verb = br_message_get(request, "do"), name = br_message_get(request, "name");
    const char *file = br_message_get(request, "file").ptr;
    if (br_str_is(verb, "list")) return store->list(place, answer, name, br_message_get(request, "page"), err);
    br_buf contents = {0};
    bool is_get = br_str_is(verb, "get");
    int rc = is_get ? store->get(place, &contents, name, err) : br_file_read(&contents, file, err);
    if (rc == 0)
        rc = is_get ? br_file_replace(file, br_buf_view(&contents), err)
                    : store->put(place, name, br_buf_view(&contents), err);
    br_buf_dispose(&contents);
    return rc;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("blastradius-store is for br's own use\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    br_arena arena = {0};
    store_place place = {arguments[1], arguments[2], arguments[3], &arena};
    br_buf request = {0}, answer = {0};
    br_error err;
    while (br_message_receive(&request, STDIN_FILENO, -1, -1)) {
        if (serve(&answer, &place, br_buf_view(&request), &err) < 0)
            br_message_add(&answer, "error", br_str_of(err.message));
        br_message_send(STDOUT_FILENO, &answer);
    }
    br_buf_dispose(&request);
    br_buf_dispose(&answer);
    br_arena_dispose(&arena);
    return 0;
}
