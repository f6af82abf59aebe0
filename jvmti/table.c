#include "jvmti/table.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct ag_table_entry {
    uint64_t key, value;
    UT_hash_handle hh;
};

static struct ag_table_entry *find(const ag_table *table, uint64_t key) {
    struct ag_table_entry *entry = NULL;
    HASH_FIND(hh, table->entries, &key, sizeof key, entry);
    return entry;
}

bool ag_table_get(uint64_t *value, const ag_table *table, uint64_t key) {
    const struct ag_table_entry *entry = find(table, key);
    if (entry) *value = entry->value;
    return entry != NULL;
}

bool ag_table_put(ag_table *table, uint64_t key, uint64_t value) {
    struct ag_table_entry *entry = find(table, key);
    if (!entry) {
        entry = calloc(1, sizeof *entry);
        if (!entry) return false;
        entry->key = key;
        HASH_ADD(hh, table->entries, key, sizeof key, entry);
        if (!entry->hh.tbl) {
            free(entry);
            return false;
        }
    }
    entry->value = value;
    return true;
}
