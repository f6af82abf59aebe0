/* The machine's clock and processors. Safe for the agent. */
#ifndef BR_HOST_H
#define BR_HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* For measuring: it counts from no fixed moment. */
uint64_t br_now_micros(void);
/* How many this process may use. */
uint32_t br_processors(void);

static inline bool br_time_is_later(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

#endif
