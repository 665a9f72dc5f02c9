/* A trace that is read in two passes, as a large one is, gives the planted answer. */
#include "analyze/explain.h"
#include "analyze/explain/choose/excerpt_filter.h"
#include "model/build/builder.h"
#include "support/explaining.h"
#include "support/testing.h"

enum {
    US = 1000,
    STALLS = 20,
    REQUESTS_PER_STALL = 100,
    STALL_NS = 10000 * US,
    NOISE_PER_STALL = 10000,
    SERVER = 1,
    JANITOR,
    NOISY,
};

static struct {
    struct trace *trace;
    struct builder *builder;
    struct warnings warnings;
    struct duration_scan *scan;
    struct excerpt excerpt;
    bool sends_links;
    bool has_cut_links;
} run;

static struct event event_on(int64_t tid, enum event_kind kind, const char *name, int64_t time_ns) {
    struct catalog *catalog = &run.trace->catalog;
    process_id process = catalog_process(catalog, (struct identity){.number = 1}, 0);
    return (struct event){
        .kind = kind,
        .track = catalog_thread(catalog, process, (struct identity){.number = tid}),
        .name = string_intern_text(&catalog->strings, name),
        .time_ns = time_ns,
        .cpu_ns = UNKNOWN,
    };
}

static void add_span(int64_t tid, const char *name, int64_t start_ns, int64_t duration_ns) {
    struct event event = event_on(tid, EVENT_COMPLETE, name, start_ns);
    event.duration_ns = duration_ns;
    builder_add(run.builder, &event);
}

static void add_link_end(int64_t tid, enum link_role role, int64_t id, int64_t time_ns) {
    struct link_end end = {.id = {.value = (uint64_t)id, .is_global = true}, .role = role};
    struct event event = event_on(tid, EVENT_LINK, "link", time_ns);
    event.links = &end;
    event.link_count = 1;
    builder_add(run.builder, &event);
}

/* Three quarters of it are in a late child, during another thread's long span. */
static void add_stall(int64_t start_ns) {
    add_span(SERVER, "request", start_ns, STALL_NS + US);
    add_span(SERVER, "lock", start_ns + STALL_NS / 4, STALL_NS / 4 * 3);
    add_span(JANITOR, "compact", start_ns + STALL_NS / 5, STALL_NS / 5 * 4);
    for (int64_t i = 0; i < NOISE_PER_STALL; i++) {
        add_span(NOISY, "noise", start_ns + i * US, 100);
    }
    if (run.sends_links) {
        add_link_end(SERVER, LINK_OUT, start_ns, start_ns + US);
        add_link_end(NOISY, LINK_IN, start_ns, start_ns + STALL_NS / 2 + 1);
    }
}

static void feed(const struct selection *selection, struct sink *sink) {
    run.builder = builder_create(&run.trace->catalog, selection, sink, &run.warnings);
    builder_begin_source(run.builder, "test", "test");
    int64_t now_ns = 0;
    for (int i = 1; i <= STALLS * REQUESTS_PER_STALL; i++, now_ns += 100 * US) {
        if (i % REQUESTS_PER_STALL == REQUESTS_PER_STALL / 2) {
            add_stall(now_ns);
            now_ns += STALL_NS;
        } else {
            add_span(SERVER, "request", now_ns, US);
        }
    }
    builder_end_source(run.builder);
    builder_finish(run.builder);
}

static void read_excerpt(bool sends_links) {
    static const struct slow_choice choice;
    run.sends_links = sends_links;
    run.trace = trace_create();
    string_id name = string_intern_text(&run.trace->catalog.strings, "request");
    run.scan = duration_scan_create(&run.trace->catalog, &(name_vector){&name, 1, 1}, &choice);
    feed(&(struct selection){0}, &run.scan->sink);

    struct excerpt_plan plan = excerpt_plan_create(run.scan);
    plan.span_budget = plan.most_spans = 12000;
    plan.allows_outline = true;
    run.excerpt = excerpt_draw(run.scan, plan);
    VECTOR_FREE(&plan.starts);

    struct excerpt_filter *filter = excerpt_filter_create(&run.excerpt, run.trace);
    feed(&(struct selection){.ranges = {run.excerpt.ranges.items, run.excerpt.ranges.count}},
         excerpt_filter_sink(filter));
    run.has_cut_links = excerpt_filter_cut_links(filter);
    excerpt_filter_free(filter);
}

static int free_run(void **state) {
    (void)state;
    excerpt_free(&run.excerpt);
    duration_scan_free(run.scan);
    trace_free(run.trace);
    warnings_free(&run.warnings);
    return 0;
}

TEST(an_outline_keeps_the_descendants_and_the_long_spans) {
    read_excerpt(false);
    assert_false(run.has_cut_links);
    assert_true(run.trace->spans.count < NOISE_PER_STALL / 2);

    struct gc_model *gc = gc_model_build(run.trace, NULL, &run.warnings);
    struct explainer *explainer = explainer_create(run.trace, gc, NULL);
    explainer_use_excerpt(explainer, &run.excerpt);
    struct explanation explanation = explain_name(explainer, "request");
    assert_int_equal(explanation.slow_count, STALLS);
    assert_int_equal(explanation.extra_ns, STALL_NS);
    assert_in_range(explanation.examined_slow_count, EXPLAIN_WORST_COUNT, STALLS - 1);
    assert_true(explanation.sampling_error > 0);
    assert_float_equal(cause_labelled(&explanation.causes, "lock")->share, 0.75, 1e-6);
    assert_int_equal(explanation.meanwhile.count, 1);
    assert_string_equal(explanation.meanwhile.items[0].name, "compact");
    explanation_free(&explanation);
    explainer_free(explainer);
    gc_model_free(gc);
}

TEST(an_outline_tells_when_it_has_cut_off_linked_work) {
    read_excerpt(true);
    assert_true(run.has_cut_links);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_outline_keeps_the_descendants_and_the_long_spans, free_run),
        cmocka_unit_test_teardown(an_outline_tells_when_it_has_cut_off_linked_work, free_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
