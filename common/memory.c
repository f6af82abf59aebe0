#include "common/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { BLOCK_SIZE = 256 * 1024, EXIT_TROUBLE = 2 };

struct br_arena_block {
    struct br_arena_block *previous;
    alignas(8) char bytes[];
};

_Noreturn void br_out_of_memory(void) {
    (void)fputs("br: out of memory\n", stderr);
    _exit(EXIT_TROUBLE);
}

void *br_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) br_out_of_memory();
    return memory;
}

static char *add_block(br_arena *arena, size_t size) {
    struct br_arena_block *block = br_alloc(1, sizeof *block + size);
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *br_arena_alloc(br_arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2) br_out_of_memory();
    total = (total + 7) & ~(size_t)7;
    if (total > BLOCK_SIZE / 4) return add_block(arena, total);
    if (total >= arena->left) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->left = BLOCK_SIZE;
    }
    arena->next += total;
    arena->left -= total;
    return arena->next - total;
}

void *br_arena_copy(br_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = br_arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

br_str br_arena_str(br_arena *arena, br_str text) {
    char *copy = br_arena_alloc(arena, text.len + 1, 1);
    if (text.len) memcpy(copy, text.ptr, text.len);
    return (br_str){copy, text.len};
}

char *br_arena_printf(br_arena *arena, const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0) br_out_of_memory();
    char *copy = br_arena_copy(arena, text, (size_t)len + 1, 1);
    free(text);
    return copy;
}

void br_arena_dispose(br_arena *arena) {
    while (arena->blocks) {
        struct br_arena_block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    *arena = (br_arena){0};
}

void *br_grow(void *items, uint32_t *capacity, size_t needed, size_t size) {
    if (needed >= UINT32_MAX / 2) br_out_of_memory();
    *capacity = *capacity ? *capacity * 2 : 4;
    if (*capacity < needed) *capacity = (uint32_t)needed;
    void *grown = realloc(items, *capacity * size);
    if (!grown) br_out_of_memory();
    return grown;
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Ids are dense, so a pass through a bitmap beats comparing them. */
static void sort_through_bitmap(br_ids *ids, size_t word_count) {
    uint64_t *words = br_alloc(word_count, sizeof *words);
    BR_EACH(id, *ids) words[*id / 64] |= (uint64_t)1 << (*id % 64);
    ids->len = 0;
    for (uint32_t word = 0; word < word_count; word++)
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            ids->items[ids->len++] = word * 64 + (uint32_t)__builtin_ctzll(bits);
    free(words);
}

void br_ids_normalize(br_ids *ids) {
    uint32_t largest = 0;
    bool ascending = true;
    for (uint32_t i = 0; i < ids->len; i++) {
        if (i && ids->items[i] <= largest) ascending = false;
        if (ids->items[i] > largest) largest = ids->items[i];
    }
    if (ascending) return;
    if (largest / 64 < (size_t)ids->len * 32) {
        sort_through_bitmap(ids, largest / 64 + 1);
        return;
    }
    qsort(ids->items, ids->len, sizeof *ids->items, compare_ids);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < ids->len; i++)
        if (ids->items[i] != ids->items[kept - 1]) ids->items[kept++] = ids->items[i];
    ids->len = kept;
}

bool br_ids_contain(const br_ids *ids, uint32_t id) {
    return ids->len && bsearch(&id, ids->items, ids->len, sizeof id, compare_ids);
}

bool br_ids_add_new(br_ids *ids, uint32_t id) {
    BR_EACH(known, *ids)
        if (*known == id) return false;
    BR_PUSH(*ids, id);
    return true;
}

static int compare_strs(const void *left, const void *right) {
    return br_str_compare(*(const br_str *)left, *(const br_str *)right);
}

void br_strs_sort(br_strs *strs) {
    if (strs->len) qsort(strs->items, strs->len, sizeof *strs->items, compare_strs);
}
