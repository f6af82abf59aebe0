#include "common/file.h"
#include "tests/unit/class_builder.h"

#define SUBJECT "sample/Subject.class"

enum { CENTRAL_FLAGS = 8, CENTRAL_METHOD = 10, CENTRAL_CRC = 16, CENTRAL_SIZE = 24, CENTRAL_NAME = 46 };

static br_buf jar_bytes(void) {
    br_buf bytes = {0};
    CU_ASSERT_FATAL(br_file_read(&bytes, sample_jar(), NULL) == 0);
    return bytes;
}

static int read_subject(br_buf *out, br_buf *jar_file, br_error *err) {
    cf_archive *jar = NULL;
    int rc = cf_archive_open_bytes(&jar, jar_file, "some.jar", err);
    if (rc == 0) rc = cf_archive_read(out, jar, cf_archive_find(jar, SUBJECT), err);
    cf_archive_free(jar);
    return rc;
}

/* Flips bits in the subject's record in the central directory, which holds the last copy of its name. */
static void expect_error_after_flipping(size_t offset, uint8_t bits, const char *message) {
    br_buf bytes = jar_bytes(), out = {0};
    size_t name = bytes.len - sizeof SUBJECT;
    while (memcmp(bytes.data + name, SUBJECT, sizeof SUBJECT - 1) != 0) name--;
    ((uint8_t *)bytes.data)[name - CENTRAL_NAME + offset] ^= bits;
    br_error err = {""};
    CU_ASSERT(read_subject(&out, &bytes, &err) == BR_EFAIL && out.len == 0);
    CU_ASSERT(br_str_starts(br_str_of(err.message), "some.jar: " SUBJECT ": ") && strstr(err.message, message));
    br_buf_dispose(&out);
}

UNIT_TEST(jar_gives_its_entries_and_manifest) {
    cf_archive *jar = NULL;
    CU_ASSERT_FATAL(cf_archive_open(&jar, sample_jar(), NULL) == 0);
    cf_entry entry = cf_archive_entry(jar, cf_archive_find(jar, SUBJECT));
    br_buf bytes = sample_class(), value = {0};
    CU_ASSERT(br_str_is(entry.name, SUBJECT) && entry.size == bytes.len && entry.packed_size < entry.size);
    CU_ASSERT_EQUAL(cf_archive_find(jar, "Absent.class"), BR_NONE);
    CU_ASSERT(cf_archive_manifest_value(&value, jar, "manifest-version") && br_str_is(br_buf_view(&value), "1.0"));
    CU_ASSERT_FALSE(cf_archive_manifest_value(&value, jar, "Manifest"));
    cf_archive_free(jar);
    br_buf_dispose(&bytes);
    br_buf_dispose(&value);
}

UNIT_TEST(absent_jar_is_told_from_a_broken_one) {
    cf_archive *jar = NULL;
    CU_ASSERT_EQUAL(cf_archive_open(&jar, "testdata/absent.jar", NULL), BR_EABSENT);
    CU_ASSERT_EQUAL(cf_archive_open(&jar, __FILE__, NULL), BR_EFAIL);
}

UNIT_TEST(jar_cut_at_any_length_is_an_error) {
    br_buf whole = jar_bytes(), out = {0};
    size_t accepted = 0;
    for (size_t len = 0; len < whole.len; len++) {
        br_buf cut = {0};
        br_buf_put(&cut, whole.data, len);
        accepted += read_subject(&out, &cut, NULL) == 0;
    }
    CU_ASSERT_EQUAL(accepted, 0);
    CU_ASSERT(read_subject(&out, &whole, NULL) == 0 && br_str_starts(br_buf_view(&out), "\xca\xfe\xba\xbe"));
    br_buf_dispose(&out);
}

UNIT_TEST(unreadable_entry_is_named_with_its_cause) {
    expect_error_after_flipping(CENTRAL_FLAGS, 1, "encrypted");
    expect_error_after_flipping(CENTRAL_METHOD, 4, "method 12");
    expect_error_after_flipping(CENTRAL_CRC, 1, "checksum is wrong");
    expect_error_after_flipping(CENTRAL_SIZE, 1, "not the one declared");
    expect_error_after_flipping(CENTRAL_SIZE + 3, 0x40, "larger than 256 MiB");
}

UNIT_TEST(damaged_jar_never_gives_wrong_bytes) {
    br_buf whole = jar_bytes(), expected = sample_class();
    size_t refused = 0, wrong = 0;
    for (uint32_t round = 0, seed = 11; round < 2000; round++) {
        br_buf damaged = {0}, out = {0};
        size_t place = next_below(&seed, whole.len);
        br_buf_str(&damaged, br_str_head(br_buf_view(&whole), place));
        br_buf_u1(&damaged, next_below(&seed, 256));
        br_buf_str(&damaged, br_str_from(br_buf_view(&whole), place + 1));
        if (read_subject(&out, &damaged, NULL) < 0)
            refused++;
        else
            wrong += !br_str_eq(br_buf_view(&out), br_buf_view(&expected));
        br_buf_dispose(&out);
    }
    CU_ASSERT(refused > 500 && wrong == 0);
    br_buf_dispose(&whole);
    br_buf_dispose(&expected);
}

UNIT_TEST(versioned_entry_gives_its_release) {
    br_str name = BR_S("META-INF/versions/17/a/B.class"), other = BR_S("META-INF/versions/x/a/B.class");
    CU_ASSERT(cf_entry_release(&name) == 17 && br_str_is(name, "a/B.class"));
    CU_ASSERT(cf_entry_release(&other) == 0 && br_str_starts(other, "META-INF"));
}
