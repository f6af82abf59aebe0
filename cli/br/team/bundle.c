#include "cli/br/team/bundle.h"

#include "cli/br/team/shelf.h"
#include "common/hash.h"

#include <inttypes.h>
#include <time.h>

enum { DIGITS = 16 };

void bundle_name_put(br_buf *out, br_str commit, bool has_failures, br_str contents) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    br_buf_printf(out, BUNDLE_PREFIX "%016" PRIx64 "-%.*s-%s-%016" PRIx64,
                  ~((uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000), BR_FMT(commit),
                  has_failures ? "red" : "green", br_hash(0, contents));
}

static bool is_number(br_str text) {
    return text.len == DIGITS && strspn(text.ptr, "0123456789abcdef") == DIGITS;
}

bool bundle_name_read(bundle_name *name, br_str text) {
    br_str rest = br_str_from(text, strlen(BUNDLE_PREFIX)), age = br_str_split(&rest, '-');
    br_str commit = br_str_split(&rest, '-'), colour = br_str_split(&rest, '-');
    if (!br_str_starts(text, BUNDLE_PREFIX) || !is_number(age) || !shelf_is_commit(commit) ||
        !br_str_is_any(colour, BR_ANY("green", "red")) || !is_number(rest))
        return false;
    *name = (bundle_name){text, commit, br_str_is(colour, "red"), strtoull(rest.ptr, NULL, 16)};
    return true;
}

void bundle_add(br_buf *bundle, br_str name, br_str stored) {
    br_buf_counted(bundle, name);
    br_buf_counted(bundle, stored);
}

bool bundle_next(br_str *name, br_str *stored, br_cursor *in) {
    if (!in->left) return false;
    *name = br_counted(in);
    *stored = br_counted(in);
    if (!shelf_is_index_name(*name)) br_cursor_fail(in);
    return !in->failed;
}
