/* Functions return 0 or a negative code, and describe a failure in the caller's br_error. */
#ifndef BR_ERROR_H
#define BR_ERROR_H

enum {
    BR_EFAIL = -1,
    BR_EABSENT = -2, /* the file or entry does not exist */
    BR_ENEWER = -3,  /* a format version that we do not know */
};

typedef struct {
    char message[512];
} br_error;

/* Sets the message, unless `err` is NULL, and returns `code`. */
int br_fail(br_error *err, int code, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
