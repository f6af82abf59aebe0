/* Linked into a test build of the agent: the allocations numbered STARVE_FROM to STARVE_TO fail. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long allocations;

static bool starves(void) {
    const char *from = getenv("STARVE_FROM"), *to = getenv("STARVE_TO");
    long number = ++allocations;
    if (!from || !to || number < strtol(from, NULL, 10) || number > strtol(to, NULL, 10)) return false;
    if (number == strtol(from, NULL, 10)) (void)fputs("starved\n", stderr);
    return true;
}

void *starving_malloc(size_t size) {
    return starves() ? NULL : malloc(size);
}

void *starving_calloc(size_t count, size_t size) {
    return starves() ? NULL : calloc(count, size);
}

void *starving_realloc(void *memory, size_t size) {
    return starves() ? NULL : realloc(memory, size);
}
