/* How begins find their ends, on a thread and by id. */
#include "model/types/args.h"
#include "read/json_args.h"
#include "support/scene.h"
#include "support/testing.h"
#include "support/traces.h"

TEST(begins_and_ends_pair_by_stack_in_time_order) {
    scene_start(NULL);
    scene_add(EVENT_END, "", 10);
    scene_add(EVENT_BEGIN, "inner", 2);
    scene_add(EVENT_BEGIN, "outer", 0);
    scene_add(EVENT_END, "", 5);
    assert_string_equal(scene_outline(), "outer:10(inner:3)");
    assert_int_equal(scene.warnings.list.count, 0);
}

TEST(ties_keep_the_order_of_the_source) {
    scene_start(NULL);
    scene_add(EVENT_BEGIN, "first", 0);
    scene_add(EVENT_BEGIN, "empty", 5);
    scene_add(EVENT_END, "", 5);
    scene_add(EVENT_END, "", 5);
    scene_add(EVENT_BEGIN, "between", 5);
    scene_add(EVENT_END, "", 5);
    scene_add(EVENT_BEGIN, "second", 5);
    scene_add(EVENT_END, "", 9);
    assert_string_equal(scene_outline(), "first:5(empty:0) between:0 second:4");
}

TEST(an_instant_stays_between_the_begins_and_ends_of_its_time) {
    scene_start(NULL);
    scene_add(EVENT_BEGIN, "first", 0);
    scene_add(EVENT_INSTANT, "last", 5);
    scene_add(EVENT_END, "", 5);
    scene_add(EVENT_INSTANT, "between", 5);
    scene_add(EVENT_BEGIN, "second", 5);
    scene_add(EVENT_INSTANT, "early", 5);
    scene_add(EVENT_END, "", 9);
    assert_string_equal(scene_outline(), "first:5(last!) between! second:4(early!)");
}

TEST(an_end_with_nothing_open_is_stray) {
    scene_start(NULL);
    scene_add(EVENT_END, "early", 0);
    scene_add(EVENT_BEGIN, "open", 1);
    assert_string_equal(scene_outline(), "open:?");
    assert_int_equal(warnings_of_kind(&scene.warnings, "stray_end"), 1);
    assert_true(scene.trace->spans.flags[0] & SPAN_OPEN_AT_END);
}

TEST(an_unknown_name_is_stray_only_if_ends_are_too_many) {
    scene_start(NULL);
    scene_add(EVENT_BEGIN, "work", 0);
    scene_add(EVENT_END, "other", 3);
    assert_string_equal(scene_outline(), "work:3");

    scene_start(NULL);
    scene_add(EVENT_BEGIN, "work", 0);
    scene_add(EVENT_END, "other", 3);
    scene_add(EVENT_END, "work", 7);
    assert_string_equal(scene_outline(), "work:7");
    assert_int_equal(warnings_of_kind(&scene.warnings, "stray_end"), 1);
}

TEST(an_end_adds_its_values_and_its_cpu_clock) {
    scene_start(NULL);
    struct arg before[] = {{scene_string("kept"), ARG_INT, .integer = 1},
                           {scene_string("changed"), ARG_INT, .integer = 2}};
    struct arg after = {scene_string("changed"), ARG_INT, .integer = 3};
    struct event event = scene_event(EVENT_BEGIN, "work", 0);
    event.args = (struct arg_list){before, COUNT_OF(before)};
    event.cpu_ns = 100;
    builder_add(scene.builder, &event);
    event = scene_event(EVENT_END, "", 9);
    event.args = (struct arg_list){&after, 1};
    event.cpu_ns = 104;
    builder_add(scene.builder, &event);
    scene_finish();

    struct arg_list args = trace_span_args(scene.trace, 0);
    assert_int_equal(args.count, 2);
    assert_int_equal(args_find(args, scene_string("kept"))->integer, 1);
    assert_int_equal(args_find(args, scene_string("changed"))->integer, 3);
    assert_int_equal(scene.trace->spans.cpu_ns[0], 4);
}

static struct arg_list parse_values(struct json_args *values, const char *json) {
    values->list.count = 0;
    assert_true(json_args_add_text(values, 0, json, strlen(json)));
    return arg_members(values->list.items);
}

TEST(objects_with_one_key_are_joined) {
    scene_start(NULL);
    struct string_pool *strings = &scene.trace->catalog.strings;
    struct json_args values = {.strings = strings};
    struct event event = scene_event(EVENT_BEGIN, "load", 0);
    event.args = parse_values(&values, "{\"data\":{\"url\":1,\"sub\":{\"a\":1},\"list\":[1]}}");
    builder_add(scene.builder, &event);
    event = scene_event(EVENT_END, "", 9);
    event.args = parse_values(&values, "{\"data\":{\"sub\":{\"b\":2},\"list\":[2]}}");
    builder_add(scene.builder, &event);
    json_args_free(&values);
    scene_finish();

    struct arg_list args = trace_span_args(scene.trace, 0);
    assert_int_equal(arg_extent(args.items), args.count);
    arg_describe(args.items, strings, &scene.text);
    assert_string_equal(text_string(&scene.text),
                        "{\"url\":1,\"sub\":{\"a\":1,\"b\":2},\"list\":[2]}");
}

TEST(a_begin_does_not_pair_with_an_end_of_the_next_source) {
    scene_start(NULL);
    scene_add(EVENT_BEGIN, "work", 0);
    builder_end_source(scene.builder);
    builder_begin_source(scene.builder, "next", "scene");
    scene_add(EVENT_END, "work", 5);
    assert_string_equal(scene_outline(), "work:?");
}

TEST(a_refused_source_leaves_no_span) {
    scene_start(NULL);
    scene_add_span("refused", 0, 1);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "refused", 0, 1);
    builder_drop_source(scene.builder);
    builder_begin_source(scene.builder, "next", "scene");
    scene_add_span("kept", 5, 1);
    assert_string_equal(scene_outline(), "kept:1");
    assert_int_equal(scene.trace->catalog.sources.count, 1);
}

TEST(async_spans_pair_by_id_and_then_by_name) {
    scene_start(NULL);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "request", 0, 1);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "request", 1, 2);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "query", 2, 1);
    scene_add_with_id(EVENT_ASYNC_INSTANT, "row", 3, 1);
    scene.thread = scene_thread(1, 2);
    scene_add_with_id(EVENT_ASYNC_END, "", 4, 1);
    scene_add_with_id(EVENT_ASYNC_END, "request", 6, 1);
    scene_add_with_id(EVENT_ASYNC_END, "request", 9, 2);
    assert_string_equal(scene_outline(), "request:6(query:2(row!)) | request:8");
    const struct async_origin *origin = trace_async_origin(scene.trace, 0);
    assert_int_equal(origin->begin_thread, scene_thread(1, 1));
    assert_int_equal(origin->end_thread, scene_thread(1, 2));
}

TEST(a_local_id_does_not_pair_across_processes) {
    scene_start(NULL);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "request", 0, 1);
    scene.thread = scene_thread(2, 1);
    scene_add_with_id(EVENT_ASYNC_END, "request", 5, 1);
    assert_string_equal(scene_outline(), "request:?");
    assert_int_equal(warnings_of_kind(&scene.warnings, "stray_async_end"), 1);
}

TEST(async_spans_that_follow_each_other_share_a_track) {
    scene_start(NULL);
    for (int i = 0; i < 3; i++) {
        scene_add_with_id(EVENT_ASYNC_BEGIN, "request", 10 * i, i);
        scene_add_with_id(EVENT_ASYNC_END, "request", 10 * i + 5, i);
    }
    assert_string_equal(scene_outline(), "request:5 request:5 request:5");
}

TEST(times_that_make_no_sense_are_told) {
    scene_start(NULL);
    scene_add_span("far", TIME_LIMIT_NS, 1);
    scene_add_span("backward", 0, -5);
    assert_string_equal(scene_outline(), "backward:?");
    assert_int_equal(warnings_of_kind(&scene.warnings, "time_out_of_range"), 1);
    assert_int_equal(warnings_of_kind(&scene.warnings, "negative_duration"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(begins_and_ends_pair_by_stack_in_time_order),
        cmocka_unit_test(ties_keep_the_order_of_the_source),
        cmocka_unit_test(an_instant_stays_between_the_begins_and_ends_of_its_time),
        cmocka_unit_test(an_end_with_nothing_open_is_stray),
        cmocka_unit_test(an_unknown_name_is_stray_only_if_ends_are_too_many),
        cmocka_unit_test(an_end_adds_its_values_and_its_cpu_clock),
        cmocka_unit_test(objects_with_one_key_are_joined),
        cmocka_unit_test(a_begin_does_not_pair_with_an_end_of_the_next_source),
        cmocka_unit_test(a_refused_source_leaves_no_span),
        cmocka_unit_test(async_spans_pair_by_id_and_then_by_name),
        cmocka_unit_test(a_local_id_does_not_pair_across_processes),
        cmocka_unit_test(async_spans_that_follow_each_other_share_a_track),
        cmocka_unit_test(times_that_make_no_sense_are_told),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
