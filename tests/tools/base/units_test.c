/* Durations, sizes and counts as people write and read them. */
#include "base/memory.h"
#include "base/units.h"
#include "support/testing.h"

#include <math.h>

/* A label's text lasts only to the end of the expression that made it. */
static void expect_label(struct label label, const char *text) {
    assert_string_equal(label.text, text);
}

TEST(amounts_have_three_digits_in_a_unit_that_fits) {
    expect_label(format_duration(0), "0 ns");
    expect_label(format_duration(999), "999 ns");
    expect_label(format_duration(1920000), "1.92 ms");
    expect_label(format_duration(999600), "1.00 ms");
    expect_label(format_duration(9996), "10.0 µs");
    expect_label(format_duration(-31400000), "-31.4 ms");
    expect_label(format_duration(7200000000000), "7200 s");
    expect_label(format_duration(UNKNOWN), "-");
    expect_label(format_bytes(63 << 19), "31.5 MiB");
}

TEST(counts_are_grouped_by_thousands) {
    expect_label(format_count(999), "999");
    expect_label(format_count(-123456), "-123,456");
    expect_label(format_count(INT64_MAX), "9,223,372,036,854,775,807");
}

TEST(a_share_shows_that_it_is_not_quite_nothing_or_all) {
    expect_label(format_share(0), "0%");
    expect_label(format_share(0.0001), "<0.1%");
    expect_label(format_share(0.024), "2.4%");
    expect_label(format_share(0.88), "88%");
    expect_label(format_share(0.997), "99.7%");
    expect_label(format_share(NAN), "-");
}

TEST(a_double_is_as_short_as_reads_back) {
    expect_label(format_double(0.1), "0.1");
    expect_label(format_double(0.1 + 0.2), "0.30000000000000004");
}

TEST(durations_are_read_exactly) {
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {{"0", 0},      {"1.5s", 1500000000},  {"250 ms", 250000000}, {".5us", 500},
                 {"2µs", 2000}, {"1h", 3600000000000}, {"0.0000000019s", 1}};
    int64_t ns;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(parse_duration(cases[i].text, &ns));
        assert_int_equal(ns, cases[i].ns);
    }
    struct label exact = format_exact_time(1790000000000000990);
    assert_true(parse_duration(exact.text, &ns));
    assert_int_equal(ns, 1790000000000000990);
}

TEST(other_text_is_no_duration) {
    static const char *const texts[] = {"", "5", "s", "-1s", "1.2.3s", "1e3s", "9999999h", "1s "};
    int64_t ns;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(parse_duration(texts[i], &ns));
    }
}

TEST(sizes_are_in_powers_of_1024) {
    uint64_t bytes;
    assert_true(parse_bytes("1.5K", &bytes));
    assert_int_equal(bytes, 1536);
    assert_true(parse_bytes("4GiB", &bytes));
    assert_int_equal(bytes, (uint64_t)4 << 30);
    assert_false(parse_bytes("4X", &bytes));
}

TEST(a_sum_saturates_and_never_becomes_unknown) {
    assert_int_equal(add_saturating(INT64_MAX, 1), INT64_MAX);
    assert_int_equal(add_saturating(-INT64_MAX, -5), -INT64_MAX);
    assert_int_equal(add_saturating(-INT64_MAX, -1), -INT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_have_three_digits_in_a_unit_that_fits),
        cmocka_unit_test(counts_are_grouped_by_thousands),
        cmocka_unit_test(a_share_shows_that_it_is_not_quite_nothing_or_all),
        cmocka_unit_test(a_double_is_as_short_as_reads_back),
        cmocka_unit_test(durations_are_read_exactly),
        cmocka_unit_test(other_text_is_no_duration),
        cmocka_unit_test(sizes_are_in_powers_of_1024),
        cmocka_unit_test(a_sum_saturates_and_never_becomes_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
