#include "common/file.h"
#include "common/hash.h"
#include "common/map.h"
#include "common/message.h"
#include "common/percent.h"
#include "tests/unit/class_builder.h"

#include <unistd.h>

UNIT_TEST(varints_come_back_and_cut_ones_fail) {
    for (unsigned bits = 0; bits < 64; bits++) {
        const uint64_t values[] = {(uint64_t)1 << bits, UINT64_MAX >> bits, ((uint64_t)1 << bits) - 1};
        for (size_t i = 0; i < BR_COUNT(values); i++) {
            br_buf bytes = {0};
            br_buf_varint(&bytes, values[i]);
            br_cursor in = br_cursor_on(br_buf_view(&bytes));
            CU_ASSERT(br_varint(&in) == values[i] && !in.failed && !in.left);
            in = br_cursor_on((br_str){bytes.data, bytes.len - 1});
            br_varint(&in);
            CU_ASSERT(in.failed);
            br_buf_dispose(&bytes);
        }
    }
}

UNIT_TEST(near_seeds_and_near_texts_do_not_collide) {
    br_map seen = {0};
    unsigned collisions = 0;
    for (size_t len = 1; len <= 8; len++)
        for (uint64_t seed = 0; seed < 1024; seed += 8)
            for (unsigned letter = 0; letter < 64; letter++) {
                char text[] = "([?)J...";
                text[letter % 2 ? len - 1 : len / 2] = (char)('0' + letter);
                uint64_t hash = br_hash(seed + (len << 20), (br_str){text, len});
                uint32_t *slot = br_map_slot(&seen, BR_KEY(hash));
                collisions += *slot != BR_NONE && *slot != seed;
                *slot = (uint32_t)seed;
            }
    CU_ASSERT_EQUAL(collisions, 0);
    br_map_dispose(&seen);
}

UNIT_TEST(map_and_sorted_ids_agree_with_a_table) {
    enum { KEYS = 500 };
    uint32_t table[KEYS], seed = 1, distinct = 0;
    memset(table, 0xff, sizeof table);
    br_map map = {0};
    br_ids ids = {0};
    for (uint32_t step = 0; step < KEYS; step++) {
        uint32_t key = next_below(&seed, KEYS), *slot = br_map_slot(&map, BR_KEY(key));
        CU_ASSERT(*slot == table[key] && br_str_eq(br_map_key(slot), BR_KEY(key)));
        distinct += *slot == BR_NONE;
        *slot = table[key] = step;
        BR_PUSH(ids, key);
    }
    br_ids_normalize(&ids);
    CU_ASSERT_EQUAL(ids.len, distinct);
    for (uint32_t key = 0; key < KEYS; key++) {
        CU_ASSERT_EQUAL(br_map_get(&map, BR_KEY(key)), table[key]);
        CU_ASSERT_EQUAL(br_ids_contain(&ids, key), table[key] != BR_NONE);
    }
    free(ids.items);
    br_map_dispose(&map);
}

UNIT_TEST(any_bytes_survive_percent_encoding) {
    uint32_t seed = 2;
    for (size_t round = 0; round < 500; round++) {
        br_buf text = {0}, encoded = {0}, decoded = {0};
        for (size_t left = round % 12; left; left--) br_buf_u1(&text, next_below(&seed, round % 2 ? 256 : 64));
        br_percent_encode(&encoded, br_buf_view(&text), "/");
        CU_ASSERT_EQUAL(strcspn(br_buf_cstr(&encoded), " ,=\"'\n"), encoded.len);
        br_percent_decode(&decoded, br_buf_view(&encoded));
        CU_ASSERT(br_str_eq(br_buf_view(&decoded), br_buf_view(&text)));
        br_buf_dispose(&text);
        br_buf_dispose(&encoded);
        br_buf_dispose(&decoded);
    }
}

UNIT_TEST(paths_resolve_without_dots) {
    static const char *const ROWS[][2] = {{"c", "/a/b/c"},   {"./c//d/", "/a/b/c/d"}, {"../c", "/a/c"},   {"", "/a/b"},
                                          {"../../..", "/"}, {"/x/../y", "/y"},       {"...", "/a/b/..."}};
    for (size_t i = 0; i < BR_COUNT(ROWS); i++) {
        br_buf path = {0};
        br_buf_puts(&path, "/kept");
        br_path_resolve(&path, BR_S("/a/b"), br_str_of(ROWS[i][0]));
        CU_ASSERT_STRING_EQUAL(br_buf_cstr(&path) + strlen("/kept"), ROWS[i][1]);
        br_buf_dispose(&path);
    }
}

UNIT_TEST(path_lies_within_whole_folder_names_only) {
    br_str rest;
    CU_ASSERT(br_path_within(&rest, BR_S("/a/b/c"), BR_S("/a")) && br_str_is(rest, "b/c"));
    CU_ASSERT(br_path_within(&rest, BR_S("/a"), BR_S("/a")) && !rest.len);
    CU_ASSERT(br_path_within(&rest, BR_S("/a"), BR_S("/")) && br_str_is(rest, "a"));
    CU_ASSERT(!br_path_within(NULL, BR_S("/ab"), BR_S("/a")) && !br_path_within(NULL, BR_S("/a"), BR_S("")));
}

UNIT_TEST(replaced_file_is_read_back_and_absent_one_is_named) {
    char path[] = "/tmp/br-unit-XXXXXX";
    CU_ASSERT_FATAL(close(mkstemp(path)) == 0);
    br_buf bytes = {0};
    br_error err;
    CU_ASSERT(br_file_replace(path, BR_S("a\0b"), &err) == 0 && br_file_read(&bytes, path, &err) == 0);
    CU_ASSERT(br_str_eq(br_buf_view(&bytes), BR_S("a\0b")));
    unlink(path);
    CU_ASSERT(br_file_read(&bytes, path, &err) == BR_EABSENT && strstr(err.message, path));
    br_buf_dispose(&bytes);
}

UNIT_TEST(message_crosses_a_pipe_and_a_cut_one_does_not) {
    int ends[2];
    CU_ASSERT_FATAL(pipe(ends) == 0);
    br_buf message = {0};
    br_message_add(&message, "names", BR_S("other"));
    br_message_add(&message, "name", BR_S("a=b\n"));
    br_message_add(&message, "name", BR_S(""));
    CU_ASSERT(br_message_send(ends[1], &message) && br_message_receive(&message, ends[0], -1, -1));
    br_str rest = br_buf_view(&message), value;
    CU_ASSERT(br_message_next(&value, &rest, "name") && br_str_is(value, "a=b\n"));
    CU_ASSERT(br_message_next(&value, &rest, "name") && !value.len && !br_message_next(&value, &rest, "name"));
    CU_ASSERT(br_fd_write(ends[1], BR_S("name=a\0")) && close(ends[1]) == 0);
    CU_ASSERT(!br_message_receive(&message, ends[0], -1, -1));
    close(ends[0]);
    br_buf_dispose(&message);
}

UNIT_TEST(vector_takes_a_value_from_its_own_items) {
    br_ids ids = {0};
    BR_PUSH(ids, 7);
    for (uint32_t i = 0; i < 100000; i++) {
        const uint32_t *first = ids.items;
        BR_PUSH(ids, *first);
    }
    CU_ASSERT_EQUAL(ids.items[ids.len - 1], 7);
    free(ids.items);
}
