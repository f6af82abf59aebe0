/*
 * Inserts calls to static methods of CF_PROBE_CLASS at the entry and the exits of methods. The class gains
 * constants and nothing else, so the result is also fit for RetransformClasses. Safe for the agent.
 */
#ifndef CF_REWRITE_H
#define CF_REWRITE_H

#include "classfile/class.h"
#include "common/buf.h"

#define CF_PROBE_CLASS "java/lang/BlastRadius"

/* Where a hook's argument comes from. 1 and up are the method's parameters, counted as in its source. */
enum { CF_NO_ARGUMENT = 0, CF_THIS = -1 };

typedef enum {
    CF_EXIT_UNSEEN,
    /*
     * Before each return: `Object leave(Object result, int hook)`, with null for a void or primitive result.
     * Its answer is dropped. When the method ends by an exception: `void unwind(int hook)`, then the rethrow.
     * Refused for constructors.
     */
    CF_EXIT_SEEN,
    /* As CF_EXIT_SEEN, but a method that returns a reference returns the answer instead, cast to its type. */
    CF_EXIT_REPLACED,
    /* For mutants. No call: each return gives another number than it would have, or null. Refused for void. */
    CF_EXIT_FALSIFIED,
} cf_exit;

typedef struct {
    /* Unless BR_NONE, the method starts with `void hit(int probe)`. */
    uint32_t probe;
    /* Unless NULL, a call comes next of `void <entry>(int hook, Object first, Object second, int number)`. */
    const char *entry;
    uint32_t hook;
    /* `first` and `second` name references, `number` an int or narrower. CF_NO_ARGUMENT passes null or 0. */
    int8_t first, second, number;
    cf_exit exit;
} cf_patch;

/* Asked once for each method that has code. `patch` arrives asking for nothing. */
typedef void (*cf_patch_chooser)(cf_patch *patch, const cf_class *cls, const cf_member *method, void *context);

/*
 * Appends the rewritten class to `out`, or nothing if no method was patched. Fails, naming the method and the
 * cause, if any patch cannot be made: the caller gets a whole class or none.
 */
int cf_rewrite(br_buf *out, const cf_class *cls, cf_patch_chooser choose, void *context, br_error *err);

#endif
