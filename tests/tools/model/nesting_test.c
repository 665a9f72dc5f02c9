/* Parents, depth and self time, for spans that come in any order and for those that come in order.
 */
#include "model/build/ordered.h"
#include "support/scene.h"
#include "support/testing.h"
#include "support/traces.h"

static int64_t self_of(const char *name) {
    scene_finish();
    return scene.trace->spans.self_ns[span_named(scene.trace, name)];
}

static void begin(struct span_stack *stack, const char *name, int64_t time_ns) {
    struct event event = scene_event(EVENT_BEGIN, name, time_ns);
    stack_begin(stack, &event, 0);
}

static void end(struct span_stack *stack, size_t level, int64_t time_ns) {
    struct event event = scene_event(EVENT_END, "", time_ns);
    stack_end(stack, level, &event);
}

TEST(of_spans_that_start_together_the_longer_is_the_outer) {
    scene_start(NULL);
    scene_add(EVENT_INSTANT, "tick", 0);
    scene_add_span("inner", 0, 4);
    scene_add_span("outer", 0, 10);
    scene_add_span("next", 4, 6);
    scene_add_span("after", 10, 1);
    assert_string_equal(scene_outline(), "outer:10(inner:4(tick!) next:6) after:1");
    assert_int_equal(self_of("outer"), 0);
    assert_int_equal(self_of("inner"), 4);
}

TEST(spans_that_partly_overlap_are_kept_and_their_time_counts_once) {
    scene_start(NULL);
    scene_add_span("outer", 0, 100);
    scene_add_span("left", 10, 30);
    scene_add_span("right", 30, 30);
    assert_string_equal(scene_outline(), "outer:100(left:30 right:30)");
    assert_int_equal(self_of("outer"), 50);
    assert_int_equal(warnings_of_kind(&scene.warnings, "overlap"), 1);
}

TEST(an_incomplete_span_lasts_as_long_as_its_parent) {
    scene_start(NULL);
    scene_add_span("outer", 0, 10);
    scene_add_span("lost", 1, UNKNOWN);
    scene_add_span("inner", 2, 3);
    scene_add_span("after", 20, 1);
    assert_string_equal(scene_outline(), "outer:10(lost:?(inner:3)) after:1");
    assert_int_equal(self_of("outer"), 7);
    assert_int_equal(self_of("lost"), UNKNOWN);
}

TEST(an_abandoned_span_holds_only_what_it_reaches) {
    scene_start(NULL);
    struct event event = scene_event(EVENT_COMPLETE, "lost", 0);
    event.duration_ns = 50;
    event.flags = EVENT_ABANDONED;
    builder_add(scene.builder, &event);
    scene_add_span("inner", 1, 2);
    scene_add_span("after", 50, 1);
    assert_string_equal(scene_outline(), "lost:?(inner:2) after:1");
    assert_int_equal(scene.trace->spans.flags[0], 0);
}

TEST(a_span_that_is_left_out_still_takes_time_from_its_parent) {
    struct selection selection = {.names = {(const char *[]){"outer", "leaf"}, 2}};
    scene_start(&selection);
    scene_add_span("outer", 0, 10);
    scene_add_span("middle", 1, 6);
    scene_add_span("leaf", 2, 1);
    assert_string_equal(scene_outline(), "outer:10(leaf:1)");
    assert_int_equal(self_of("outer"), 4);
}

TEST(a_deep_stack_needs_no_recursion) {
    enum {
        DEPTH = 200000
    };
    scene_start(NULL);
    for (int level = DEPTH - 1; level >= 0; level--) {
        scene_add_span("call", level, 2 * (DEPTH - level));
    }
    scene_finish();
    assert_int_equal(scene.trace->spans.depth[DEPTH - 1], DEPTH - 1);
    assert_int_equal(scene.trace->spans.self_ns[0], 2);
}

TEST(an_ordered_span_may_end_before_its_child) {
    scene_start(NULL);
    struct span_stack *stack = stack_create(scene.builder, scene.thread);
    begin(stack, "outer", 0);
    begin(stack, "inner", 4);
    end(stack, 1, 10);
    end(stack, 0, 15);
    begin(stack, "open", 20);
    stack_free(stack);
    assert_string_equal(scene_outline(), "outer:10(inner:11) open:?");
    assert_int_equal(self_of("outer"), 4);
}

TEST(a_span_of_which_nothing_is_known_is_not_handed_on) {
    scene_start(NULL);
    struct span_stack *stack = stack_create(scene.builder, scene.thread);
    stack_begin_unknown(stack);
    begin(stack, "inner", 4);
    end(stack, 0, 6);
    end(stack, 0, 9);
    stack_free(stack);
    assert_string_equal(scene_outline(), "inner:2");
}

TEST(two_streams_of_one_process_nest_in_each_other) {
    scene_start(NULL);
    process_id process = catalog_track(&scene.trace->catalog, scene.thread)->process;
    builder_expect_stream(scene.builder, process, 1);
    builder_expect_stream(scene.builder, process, 2);
    struct span_stack *stack = stack_create(scene.builder, scene.thread);
    begin(stack, "plugin", 3);
    end(stack, 0, 5);
    stack_free(stack);
    builder_end_source(scene.builder);

    builder_begin_source(scene.builder, "next", "scene");
    stack = stack_create(scene.builder, scene.thread);
    begin(stack, "host", 0);
    end(stack, 0, 10);
    stack_free(stack);
    assert_string_equal(scene_outline(), "host:10(plugin:2)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_spans_that_start_together_the_longer_is_the_outer),
        cmocka_unit_test(spans_that_partly_overlap_are_kept_and_their_time_counts_once),
        cmocka_unit_test(an_incomplete_span_lasts_as_long_as_its_parent),
        cmocka_unit_test(an_abandoned_span_holds_only_what_it_reaches),
        cmocka_unit_test(a_span_that_is_left_out_still_takes_time_from_its_parent),
        cmocka_unit_test(a_deep_stack_needs_no_recursion),
        cmocka_unit_test(an_ordered_span_may_end_before_its_child),
        cmocka_unit_test(a_span_of_which_nothing_is_known_is_not_handed_on),
        cmocka_unit_test(two_streams_of_one_process_nest_in_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
