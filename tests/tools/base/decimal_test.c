/* Exact decimals. */
#include "base/decimal.h"

#include "base/memory.h"
#include "support/testing.h"

#include <string.h>

TEST(scaling_is_exact_and_rounds_half_away_from_zero) {
    static const struct {
        const char *text;
        int64_t thousandths;
    } cases[] = {
        {"1790000000000000.001", 1790000000000000001},
        {"0.0005", 1},
        {"-0.0005", -1},
        {"0.00049999999999999999999", 0},
        {"1.9995", 2000},
        {"1e3", 1000000},
        {"1.5E-3", 2},
        {"5e-4", 1},
        {"5e-5", 0},
        {"+.5", 500},
        {"12.", 12000},
        {"0e999999999999999999999", 0},
        {"1e-999999999999999999999", 0},
        {"0.00000000000000000000000001e26", 1000},
        {"9223372036854775.807", INT64_MAX},
        {"9223372036854775.8079", INT64_MAX},
        {"-1e400", -INT64_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value;
        assert_true(decimal_to_scaled(cases[i].text, strlen(cases[i].text), 3, &value));
        assert_int_equal(value, cases[i].thousandths);
    }
}

TEST(other_text_is_no_number) {
    static const char *const texts[] = {"", "-", ".", "1e", "1,5", "0x10", "1 ", "--1", "e5"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        int64_t value;
        double real;
        assert_false(decimal_to_scaled(texts[i], strlen(texts[i]), 3, &value));
        assert_false(decimal_to_integer(texts[i], strlen(texts[i]), &value));
        assert_false(decimal_to_double(texts[i], strlen(texts[i]), &real));
    }
}

TEST(integers_read_back_up_to_their_limits) {
    static const int64_t values[] = {0, -1, 10, INT64_MAX, INT64_MIN};
    char text[DECIMAL_MAX_BYTES];
    int64_t integer;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        size_t length = (size_t)(decimal_put_integer(text, values[i]) - text);
        assert_true(decimal_to_integer(text, length, &integer));
        assert_int_equal(integer, values[i]);
    }
    uint64_t natural;
    assert_true(decimal_to_natural("18446744073709551615", 20, &natural));
    assert_int_equal(natural, UINT64_MAX);
    assert_false(decimal_to_natural("18446744073709551616", 20, &natural));
    assert_false(decimal_to_integer("9223372036854775808", 19, &integer));
}

TEST(doubles_are_correctly_rounded) {
    double value;
    assert_true(decimal_to_double("-0.1", 4, &value));
    assert_true(value == -0.1);
    assert_true(decimal_to_double("1.7976931348623157e308", 22, &value));
    assert_true(value == 1.7976931348623157e308);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaling_is_exact_and_rounds_half_away_from_zero),
        cmocka_unit_test(other_text_is_no_number),
        cmocka_unit_test(integers_read_back_up_to_their_limits),
        cmocka_unit_test(doubles_are_correctly_rounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
