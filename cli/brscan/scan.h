/* Reads, inflates and parses the classes of the inputs on all cores, and hands them back in the inputs' order. */
#ifndef BRSCAN_SCAN_H
#define BRSCAN_SCAN_H

#include "classfile/class.h"
#include "cli/brscan/containers.h"

typedef struct {
    /* On any thread. Appends what `collect` should know of the class. A failure is reported, and nothing collected. */
    int (*examine)(br_buf *findings, const cf_class *cls, const options *given, br_error *err);
    /* On the caller's thread. */
    void (*collect)(br_str findings, const container *holder, const class_source *source, void *context);
    void *context;
    bool every_version; /* of a multi-release jar's classes */
} scanner;

/* Gives the number of classes collected. What cannot be read is reported, and the scan goes on. */
size_t scan(report *out, const options *given, input_list inputs, const scanner *work);

#endif
