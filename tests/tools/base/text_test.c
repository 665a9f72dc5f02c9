/* Text from a trace stays text, and warnings are counted by kind. */
#include "base/csv.h"
#include "base/text.h"
#include "base/warnings.h"
#include "support/testing.h"

#include <string.h>

static void expect_written(void (*add)(struct text *, const char *, size_t), const char *given,
                           const char *expected) {
    struct text text = {0};
    add(&text, given, strlen(given));
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

TEST(only_the_shortest_form_of_a_character_is_utf8) {
    static const char *const invalid[] = {"\x80",         "\xc0\xaf",         "\xe0\x9f\xbf",
                                          "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"};
    uint32_t code_point;
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        assert_int_equal(utf8_decode(invalid[i], strlen(invalid[i]), &code_point), 0);
    }
    assert_int_equal(utf8_decode("😀!", 5, &code_point), 4);
    assert_int_equal(code_point, 0x1f600);
}

TEST(controls_are_made_visible) {
    expect_written(text_add_printable, "é\x1b[2J\n\xff", "é\\x1b[2J\\n\\xff");
    expect_written(text_add_printable, "\xc2\x9b", "\\u009b");
}

TEST(a_cell_is_quoted_and_is_never_a_formula) {
    expect_written(csv_add_text, "plain", "plain");
    expect_written(csv_add_text, "a,\"b\"", "\"a,\"\"b\"\"\"");
    expect_written(csv_add_text, " =1+1", "' =1+1");
    expect_written(csv_add_text, "a;=1", "\"a;=1\"");
}

TEST(formatting_may_outgrow_the_text) {
    struct text text = {0};
    for (int width = 1; width <= 100; width++) {
        text_format(&text, "%*d", width, 7);
    }
    assert_int_equal(strlen(text_string(&text)), 5050);
    text_free(&text);
}

TEST(a_kind_of_warning_keeps_its_first_message) {
    struct warnings warnings = {0};
    warnings_note(&warnings, "cut", "at %d", 1);
    warnings_add(&warnings, "cut", 9, "nine");
    warnings_note(&warnings, "cut", "at %d", 2);
    assert_int_equal(warnings.list.count, 2);
    assert_int_equal(warnings.list.items[0].count, 2);
    assert_string_equal(warnings.list.items[0].message, "at 1");
    warnings_free(&warnings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_shortest_form_of_a_character_is_utf8),
        cmocka_unit_test(controls_are_made_visible),
        cmocka_unit_test(a_cell_is_quoted_and_is_never_a_formula),
        cmocka_unit_test(formatting_may_outgrow_the_text),
        cmocka_unit_test(a_kind_of_warning_keeps_its_first_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
