/* Looking into nested values. */
#include "model/types/args.h"
#include "read/json_args.h"
#include "support/testing.h"

static void expect_found(const char *json, const char *path, const char *expected) {
    struct string_pool strings = {0};
    struct json_args args = {.strings = &strings};
    struct text text = {0};
    assert_true(json_args_add_text(&args, 0, json, strlen(json)));
    assert_int_equal(arg_extent(args.list.items), args.list.count);
    const struct arg *arg = args_find_path(arg_members(args.list.items), &strings, path);
    if (arg) {
        arg_describe(arg, &strings, &text);
    }
    assert_string_equal(arg ? text_string(&text) : "absent", expected);
    text_free(&text);
    json_args_free(&args);
    string_pool_free(&strings);
}

TEST(a_path_goes_into_objects) {
    const char *json = "{\"list\":[{\"id\":1}],\"user\":{\"id\":7,\"tags\":[\"a\",null]}}";
    expect_found(json, "user.id", "7");
    expect_found(json, "user.tags", "[\"a\",null]");
    expect_found(json, "id", "absent");
    expect_found(json, "use", "absent");
    expect_found(json, "user.id.more", "absent");
}

TEST(a_key_may_hold_a_dot) {
    expect_found("{\"http\":{},\"http.route\":\"/a\"}", "http.route", "/a");
}

TEST(numbers_keep_their_extremes) {
    expect_found("{\"a\":[-9223372036854775808,18446744073709551615,0.1]}", "a",
                 "[-9223372036854775808,18446744073709551615,0.1]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_goes_into_objects),
        cmocka_unit_test(a_key_may_hold_a_dot),
        cmocka_unit_test(numbers_keep_their_extremes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
