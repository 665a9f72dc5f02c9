/* Which spans the ends of links bind to, and which ends are joined. */
#include "support/scene.h"
#include "support/testing.h"

static void add_end(struct event event, struct link_end end) {
    event.links = &end;
    event.link_count = 1;
    builder_add(scene.builder, &event);
}

static void add_link_event(enum event_kind kind, int64_t time_ns, enum link_role role) {
    add_end(scene_event(kind, "flow", time_ns), (struct link_end){.id.value = 1, .role = role});
}

static void add_linked_instant(const char *name, int64_t time_ns, enum link_role role) {
    add_end(scene_event(EVENT_INSTANT, name, time_ns),
            (struct link_end){.id.value = 1, .role = role});
}

static const char *links_outline(void) {
    scene_finish();
    const struct trace *trace = scene.trace;
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        text_format(&scene.text, "%s%s>%s", i ? " " : "",
                    catalog_text(&trace->catalog, trace->spans.name[link->from]),
                    catalog_text(&trace->catalog, trace->spans.name[link->to]));
    }
    return text_string(&scene.text);
}

TEST(an_end_binds_to_the_innermost_span_or_to_the_next) {
    scene_start(NULL);
    scene_add_span("outer", 0, 10);
    scene_add_span("inner", 2, 3);
    scene_add_span("next", 30, 1);
    add_link_event(EVENT_LINK, 3, LINK_OUT);
    add_link_event(EVENT_LINK, 8, LINK_IN);
    add_link_event(EVENT_LINK_TO_NEXT, 20, LINK_IN);
    assert_string_equal(links_outline(), "inner>outer inner>next");
}

TEST(an_end_outside_every_span_makes_no_link) {
    scene_start(NULL);
    scene_add_span("effect", 10, 5);
    add_link_event(EVENT_LINK, 3, LINK_OUT);
    add_link_event(EVENT_LINK, 12, LINK_IN);
    assert_string_equal(links_outline(), "");
}

TEST(steps_make_a_chain_and_the_last_frees_the_id) {
    scene_start(NULL);
    add_linked_instant("a", 0, LINK_OUT);
    add_linked_instant("b", 1, LINK_STEP);
    add_linked_instant("c", 2, LINK_LAST);
    add_linked_instant("orphan", 3, LINK_IN);
    add_linked_instant("d", 4, LINK_OUT);
    add_linked_instant("e", 5, LINK_IN);
    assert_string_equal(links_outline(), "a>b b>c d>e");
}

TEST(an_effect_may_precede_its_only_cause) {
    scene_start(NULL);
    add_linked_instant("effect", 4, LINK_IN);
    add_linked_instant("cause", 5, LINK_OUT);
    assert_string_equal(links_outline(), "cause>effect");
    assert_int_equal(scene.trace->links.items[0].to_ns, 5);
}

TEST(a_window_does_not_make_a_later_cause_the_only_one) {
    scene_start(&(struct selection){.has_from = true, .from_ns = 3});
    add_linked_instant("cause", 0, LINK_OUT);
    add_linked_instant("effect", 4, LINK_IN);
    add_linked_instant("unrelated", 5, LINK_OUT);
    assert_string_equal(links_outline(), "");
}

TEST(an_end_on_a_span_may_have_a_time_and_a_name_of_its_own) {
    scene_start(NULL);
    struct link_label label = {true, scene_string("queue"), scene_string("post"), 7};
    add_end(scene_event(EVENT_COMPLETE, "cause", 0),
            (struct link_end){.id.value = 1, .role = LINK_OUT, .label = label});
    add_linked_instant("effect", 20, LINK_IN);
    assert_string_equal(links_outline(), "cause>effect");
    const struct link *link = &scene.trace->links.items[0];
    assert_int_equal(link->from_ns, 7);
    assert_int_equal(link->category, scene_string("queue"));
    assert_int_equal(link->name, scene_string("post"));
}

TEST(links_cross_sources) {
    scene_start(NULL);
    add_linked_instant("cause", 0, LINK_OUT);
    builder_end_source(scene.builder);
    builder_begin_source(scene.builder, "next", "scene");
    add_linked_instant("effect", 5, LINK_IN);
    assert_string_equal(links_outline(), "cause>effect");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_end_binds_to_the_innermost_span_or_to_the_next),
        cmocka_unit_test(an_end_outside_every_span_makes_no_link),
        cmocka_unit_test(steps_make_a_chain_and_the_last_frees_the_id),
        cmocka_unit_test(an_effect_may_precede_its_only_cause),
        cmocka_unit_test(a_window_does_not_make_a_later_cause_the_only_one),
        cmocka_unit_test(an_end_on_a_span_may_have_a_time_and_a_name_of_its_own),
        cmocka_unit_test(links_cross_sources),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
