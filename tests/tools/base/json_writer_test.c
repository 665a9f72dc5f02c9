/* What the JSON writer puts out. */
#include "base/json_writer.h"

#include "base/units.h"
#include "read/json_args.h"
#include "support/testing.h"

#include <math.h>

static struct json_writer start(struct text *text) {
    struct json_writer json = {.output = output_open_text(text)};
    json_begin_array(&json, NULL);
    return json;
}

static void finish(struct json_writer *json) {
    struct error error;
    json_end_array(json);
    assert_true(output_commit(json->output, &error));
}

static void expect(struct json_writer *json, struct text *text, const char *expected) {
    finish(json);
    assert_string_equal(text_string(text), expected);
    text_free(text);
}

TEST(commas_and_line_breaks_go_between_values) {
    struct text text = {0};
    struct json_writer json = start(&text);
    json_begin_object(&json, NULL);
    json_bool(&json, "a", true);
    json_begin_array(&json, "b");
    json_end_array(&json);
    json_key(&json, "c\0", 2);
    json_string(&json, NULL, NULL);
    json_end_object(&json);
    json_break_line(&json);
    json_uint(&json, NULL, UINT64_MAX);
    expect(&json, &text, "[{\"a\":true,\"b\":[],\"c\\u0000\":null},\n18446744073709551615]");
}

TEST(what_is_unknown_is_null_and_doubles_stay_doubles) {
    struct text text = {0};
    struct json_writer json = start(&text);
    json_int(&json, NULL, UNKNOWN);
    json_double(&json, NULL, NAN);
    json_double(&json, NULL, -INFINITY);
    json_double(&json, NULL, 2);
    json_double(&json, NULL, 0.1);
    expect(&json, &text, "[null,null,null,2.0,0.1]");
}

TEST(thousandths_are_exact) {
    static const int64_t values[] = {0, 1, -1, 1050, 2000, 1790000000000000007};
    struct text text = {0};
    struct json_writer json = start(&text);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        json_thousandths(&json, NULL, values[i]);
    }
    expect(&json, &text, "[0,0.001,-0.001,1.05,2,1790000000000000.007]");
}

TEST(text_is_safe_in_a_script_and_on_a_terminal) {
    struct text text = {0};
    struct json_writer json = start(&text);
    json_string(&json, NULL, "</script>\x1b\x7f\xc2\x9b\xe2\x80\xa8\"\\\né\xff");
    expect(&json, &text,
           "[\"\\u003c/script>\\u001b\\u007f\\u009b\\u2028\\\"\\\\\\né" UTF8_REPLACEMENT "\"]");
}

TEST(strings_of_any_length_read_back) {
    static const char *const pieces[] = {"a", "\x01", "\"", "é", "😀", "<", "\\"};
    uint64_t seed = 1;
    struct string_pool strings = {0};
    struct json_args args = {.strings = &strings};
    struct text original = {0};
    for (int round = 0; round < 400; round++) {
        text_add(&original, pieces[random_below(&seed, COUNT_OF(pieces))]);
        struct text text = {0};
        struct json_writer json = start(&text);
        json_begin_object(&json, NULL);
        const char *string = text_string(&original);
        json_string(&json, string, string);
        json_end_object(&json);
        finish(&json);
        args.list.count = 0;
        assert_true(json_args_add_text(&args, 0, text.items, text.count));
        assert_string_equal(string_text(&strings, args.list.items[2].key), original.items);
        assert_string_equal(string_text(&strings, args.list.items[2].text), original.items);
        text_free(&text);
    }
    text_free(&original);
    json_args_free(&args);
    string_pool_free(&strings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commas_and_line_breaks_go_between_values),
        cmocka_unit_test(what_is_unknown_is_null_and_doubles_stay_doubles),
        cmocka_unit_test(thousandths_are_exact),
        cmocka_unit_test(text_is_safe_in_a_script_and_on_a_terminal),
        cmocka_unit_test(strings_of_any_length_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
