/* A table from 64-bit keys to 64-bit values, on uthash, that survives running out of memory. The caller locks. */
#ifndef AG_TABLE_H
#define AG_TABLE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    struct ag_table_entry *entries;
} ag_table;

bool ag_table_get(uint64_t *value, const ag_table *table, uint64_t key);
bool ag_table_put(ag_table *table, uint64_t key, uint64_t value);

#endif
