/* The parts of `br doctor`. */
#ifndef BR_DOCTOR_H
#define BR_DOCTOR_H

#include "cli/br/settings.h"

typedef struct {
    br_settings *settings;
    br_arena *arena;
    br_buf out;
    bool has_failed;
} doctor;

typedef enum { CHECK_OK, CHECK_WARN, CHECK_FAIL } check_result;

/* Adds one line of findings. */
void doctor_note(doctor *d, check_result result, const char *subject, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* The JDK, the agent and the build tools. */
void doctor_check_tools(doctor *d);
/* Checks the indexes and the last run, and then lists what keeps tests from being skipped. */
void doctor_explain_costs(doctor *d);

#endif
