/* One HTTP request, signed for AWS if it has credentials. */
#ifndef STORE_HTTP_H
#define STORE_HTTP_H

#include "common/buf.h"
#include "common/error.h"

typedef struct {
    const char *key, *secret, *token; /* NULL where there is none */
} aws_credentials;

typedef struct {
    const char *method; /* NULL for GET */
    const char *url;
    const char *header; /* one more, or NULL */
    br_str body;
    size_t largest_answer; /* 0 for a small one */
    bool is_local;         /* a role's endpoint, which no proxy may see */
    bool may_be_absent;    /* so that we wait little for a connection */
    aws_credentials credentials;
    const char *region, *service;
} http_request;

/* Replaces `answer`. Only a status of 200 is a success. No message repeats what was sent, or the server's own words. */
int http_send(br_buf *answer, const http_request *request, br_error *err);

#endif
