/* What --name, --category and --thread match. */
#include "support/scene.h"
#include "support/testing.h"

static bool has_category(const char *terms, const char *category) {
    return selection_has_category(&(struct selection){.categories = {&terms, 1}}, category);
}

static bool has_track(const char *terms, track_id track) {
    struct selection selection = {.threads = {&terms, 1}};
    return selection_has_track(&selection, &scene.trace->catalog, track);
}

TEST(a_name_is_matched_whole_and_may_hold_a_comma) {
    struct selection selection = {.names = {(const char *[]){"map<a, b>", "gc.*"}, 2}};
    assert_true(selection_has_name(&selection, "map<a, b>"));
    assert_true(selection_has_name(&selection, "gc.pause"));
    assert_false(selection_has_name(&selection, "map<a"));
    assert_false(selection_has_name(&selection, "my.gc.pause"));
}

TEST(the_last_category_term_that_matches_decides) {
    assert_true(has_category("io, net", "net"));
    assert_false(has_category("io", "net"));
    assert_true(has_category("-io", "net"));
    assert_false(has_category("v8*,-v8.gc", "v8.gc"));
    assert_true(has_category("-v8*,v8.gc", "v8.gc"));
    assert_false(has_category("io", ""));
}

TEST(a_group_of_categories_is_selected_by_any_member) {
    assert_true(has_category("net", "io,net"));
    assert_true(has_category("-io", "io,net"));
    assert_false(has_category("-io,-net", "io,net"));
}

TEST(a_track_is_selected_by_its_tid_its_name_or_its_thread) {
    scene_start(NULL);
    struct catalog *catalog = &scene.trace->catalog;
    track_id worker = scene_thread(1, 42);
    track_id queue = catalog_add_track(catalog, TRACK_ASYNC, 0);
    catalog_track(catalog, worker)->name = scene_string("worker, fast");
    catalog_track(catalog, queue)->parent = worker;
    assert_true(has_track("7,42", worker));
    assert_true(has_track("worker, fast", worker));
    assert_true(has_track("work*", queue));
    assert_false(has_track("4", worker));
}

TEST(an_async_span_goes_by_the_thread_that_began_it) {
    struct selection selection = {.threads = {(const char *[]){"1"}, 1}};
    scene_start(&selection);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "ours", 0, 1);
    scene_add_with_id(EVENT_ASYNC_END, "theirs", 9, 2);
    scene.thread = scene_thread(1, 2);
    scene_add_with_id(EVENT_ASYNC_BEGIN, "theirs", 0, 2);
    scene_add_with_id(EVENT_ASYNC_END, "ours", 5, 1);
    assert_string_equal(scene_outline(), "ours:5");
    assert_int_equal(scene.warnings.list.count, 0);
}

TEST(only_the_categories_of_selected_events_are_listed) {
    struct selection selection = {.names = {(const char *[]){"kept"}, 1}};
    scene_start(&selection);
    struct event other = scene_event(EVENT_INSTANT, "other", 0);
    other.category = scene_string("other");
    builder_add(scene.builder, &other);
    scene_add(EVENT_INSTANT, "kept", 1);
    scene_finish();
    assert_int_equal(scene.trace->catalog.categories.count, 1);
    assert_int_equal(scene.trace->catalog.categories.items[0], scene_string("app"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_matched_whole_and_may_hold_a_comma),
        cmocka_unit_test(the_last_category_term_that_matches_decides),
        cmocka_unit_test(a_group_of_categories_is_selected_by_any_member),
        cmocka_unit_test(a_track_is_selected_by_its_tid_its_name_or_its_thread),
        cmocka_unit_test(an_async_span_goes_by_the_thread_that_began_it),
        cmocka_unit_test(only_the_categories_of_selected_events_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
