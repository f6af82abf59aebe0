#include "common/message.h"

#include "common/file.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { LARGEST_MESSAGE = 256 << 20, CHUNK = 64 << 10 };

void br_message_add(br_buf *message, const char *key, br_str value) {
    br_buf_printf(message, "%s=", key);
    br_buf_put_swapping(message, value, '\0', ' ');
    br_buf_u1(message, 0);
}

bool br_message_send(int fd, br_buf *message) {
    br_buf_u1(message, 0);
    bool sent = !message->failed && br_fd_write(fd, br_buf_view(message));
    message->len = 0;
    return sent;
}

static bool is_whole(const br_buf *message) {
    return message->len && !message->data[message->len - 1] && (message->len == 1 || !message->data[message->len - 2]);
}

bool br_message_receive(br_buf *message, int fd, int cancel, int timeout_ms) {
    message->len = 0;
    while (!is_whole(message)) {
        struct pollfd watched[] = {{.fd = fd, .events = POLLIN}, {.fd = cancel, .events = POLLIN}};
        int ready = poll(watched, BR_COUNT(watched), timeout_ms);
        if (ready < 0 && errno == EINTR) continue;
        if (!watched[0].revents || message->len > LARGEST_MESSAGE || !br_buf_reserve(message, CHUNK)) return false;
        ssize_t got = read(fd, message->data + message->len, CHUNK);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) message->len += (size_t)got;
    }
    return true;
}

bool br_message_next(br_str *value, br_str *rest, const char *key) {
    while (rest->len) {
        br_str field = br_str_split(rest, '\0');
        if (!br_str_is(br_str_split(&field, '='), key)) continue;
        *value = field;
        return true;
    }
    return false;
}

br_str br_message_get(br_str message, const char *key) {
    br_str value = BR_S("");
    br_message_next(&value, &message, key);
    return value;
}

bool br_message_has(br_str message, const char *key, br_str value) {
    for (br_str found; br_message_next(&found, &message, key);)
        if (br_str_eq(found, value)) return true;
    return false;
}

void br_message_copy(br_buf *message, br_str from, const char *key) {
    for (br_str value; br_message_next(&value, &from, key);) br_message_add(message, key, value);
}
