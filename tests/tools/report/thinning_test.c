/* A trace that is thinned as it is read, against the same trace held whole. */
#include "report/report.h"
#include "support/explaining.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

enum {
    REQUEST_COUNT = 60000,
    SPANS_OF_REQUEST = 4,
    OTHER_SPAN_COUNT = 5,
    PERIOD_NS = 100000,
    SLOW_REQUEST = 55555,
    WHOLE_REQUEST = 50000, /* the first that lies in the excerpt */
    WHOLE_COUNT = 100,
};

static const struct selection everything;
static struct trace *whole;
static struct thinning *thinning;
static struct excerpt excerpt;

static int64_t start_of(int64_t request) {
    return request * PERIOD_NS;
}

static void add_request(int64_t number, uint64_t *random) {
    int64_t start_ns = start_of(number);
    int64_t wait_ns = number == SLOW_REQUEST ? 80000 : (int64_t)random_below(random, 900);
    struct arg id = {scene_string("id"), ARG_INT, .integer = number};
    struct event parse = scene_event(EVENT_COMPLETE, "parse", start_ns + 10);
    parse.duration_ns = 20;
    parse.args = (struct arg_list){&id, 1};
    scene_add_span("request", start_ns, 2000 + wait_ns);
    builder_add(scene.builder, &parse);
    scene_add_span("query", start_ns + 100, 1000 + wait_ns);
    scene_add_span("step", start_ns + 200, 30);
}

static void add_events(void) {
    uint64_t random = 1;
    for (int64_t number = 0; number < REQUEST_COUNT; number++) {
        scene_move_to(1 + number % 2, NULL);
        add_request(number, &random);
        if (number % 1000 < 2) {
            scene_add_link_end(number % 1000 ? LINK_IN : LINK_OUT, (uint64_t)number / 1000,
                               start_of(number) + 15);
        }
    }
    scene_move_to(3, NULL);
    scene_add_span("first", 0, 5);
    scene_add_span("MinorGC", start_of(REQUEST_COUNT - 9), 5);
    scene_add_span("crossed", start_of(REQUEST_COUNT - 8), 10);
    scene_add_span("crossing", start_of(REQUEST_COUNT - 8) + 5, 10);
    scene_add(EVENT_BEGIN, "unended", start_of(REQUEST_COUNT - 7));
    scene_finish();
}

/* Starts a scene whose catalog is in the state that a pass over the events leaves. */
static void start_second_pass(void) {
    scene_start(NULL);
    scene_finish();
    for (string_id id = 0; id < string_count(&whole->catalog.strings); id++) {
        scene_string(catalog_text(&whole->catalog, id));
    }
    scene.trace->catalog.life = whole->catalog.life;
    struct trace *trace = trace_create();
    trace->catalog = scene.trace->catalog;
    scene.trace->catalog = (struct catalog){0};
    trace_free(scene.trace);
    scene.trace = trace;
    catalog_rewind(&trace->catalog);
}

static int read_both_ways(void **state) {
    (void)state;
    static const struct slow_choice choice;
    scene_start(NULL);
    add_events();
    whole = scene.trace;
    scene.trace = NULL;
    struct totals totals = totals_of_trace(whole, &everything, &(name_vector){0});
    struct summary *summary = totals.summary;
    totals.summary = summary_create((struct summary_grouping){0});
    totals_free(&totals);

    start_second_pass();
    excerpt.scan = duration_scan_create(&scene.trace->catalog, NULL, &choice);
    VECTOR_PUSH(&excerpt.ranges, (struct time_range){start_of(WHOLE_REQUEST),
                                                     start_of(WHOLE_REQUEST + WHOLE_COUNT)});
    thinning = thinning_create(scene.trace, &everything, summary, &excerpt);
    thinning->blocks.max_width_ns = start_of(20);
    scene.builder =
        builder_create(&scene.trace->catalog, &everything, &thinning->sink, &scene.warnings);
    builder_begin_source(scene.builder, "scene", "scene");
    add_events();
    return 0;
}

static int free_both(void **state) {
    thinning_free(thinning);
    duration_scan_free((struct duration_scan *)excerpt.scan);
    excerpt_free(&excerpt);
    trace_free(whole);
    return scene_free(state);
}

/* The row that was kept for a span, or NONE. */
static uint32_t kept_row(const char *name, int64_t start_ns) {
    const struct span_columns *spans = &scene.trace->spans;
    string_id id = scene_string(name);
    for (uint32_t row = 0; row < spans->count; row++) {
        if (spans->name[row] == id && spans->start_ns[row] == start_ns) {
            return row;
        }
    }
    return NONE;
}

static void assert_request_is_whole(int64_t number) {
    const uint32_t *parents = scene.trace->spans.parent;
    uint32_t request = kept_row("request", start_of(number));
    uint32_t parse = kept_row("parse", start_of(number) + 10);
    uint32_t query = kept_row("query", start_of(number) + 100);
    uint32_t step = kept_row("step", start_of(number) + 200);
    assert_true(request != NONE && parse != NONE && query != NONE && step != NONE);
    assert_true(parents[parse] == request && parents[query] == request && parents[step] == query);
    struct arg_list args = trace_span_args(scene.trace, parse);
    assert_int_equal(args.count ? args.items[0].integer : -1, number);
}

TEST(each_span_is_kept_or_in_one_block) {
    size_t merged_count = 0;
    for (size_t i = 0; i < thinning->blocks.list.count; i++) {
        merged_count += thinning->blocks.list.items[i].count;
    }
    assert_int_equal(whole->spans.count, REQUEST_COUNT * SPANS_OF_REQUEST + OTHER_SPAN_COUNT);
    assert_int_equal(scene.trace->spans.count + merged_count, whole->spans.count);
    assert_in_range(thinning->blocks.list.count, 1, merged_count - 1);
}

TEST(a_slow_span_keeps_all_inside_it_and_so_does_the_excerpt) {
    assert_request_is_whole(SLOW_REQUEST);
    assert_request_is_whole(WHOLE_REQUEST);
    assert_request_is_whole(WHOLE_REQUEST + WHOLE_COUNT - 1);
}

TEST(the_collectors_spans_and_odd_ones_are_kept) {
    assert_int_not_equal(kept_row("MinorGC", start_of(REQUEST_COUNT - 9)), NONE);
    assert_int_not_equal(kept_row("crossed", start_of(REQUEST_COUNT - 8)), NONE);
    assert_int_not_equal(kept_row("crossing", start_of(REQUEST_COUNT - 8) + 5), NONE);
    assert_int_not_equal(kept_row("unended", start_of(REQUEST_COUNT - 7)), NONE);
}

TEST(a_link_joins_the_same_spans_or_is_counted) {
    const struct trace *trace = scene.trace;
    assert_in_range(trace->links.count, 1, whole->links.count - 1);
    assert_int_equal(trace->links.count + thinning->omitted_link_count, whole->links.count);
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        assert_int_equal(trace->spans.start_ns[link->from], link->from_ns - 5);
        assert_int_equal(trace->spans.start_ns[link->to], link->to_ns - 5);
    }
}

static struct text page_of(const struct trace *trace, struct thinning *thinned) {
    struct text page = {0};
    struct gc_model *gc = gc_model_build(trace, NULL, &scene.warnings);
    struct report_subject subject = {trace, thinned, gc, &everything, &scene.warnings};
    struct output *output = output_open_text(&page);
    report_write(&subject, output);
    output_flush(output);
    output_discard(output);
    gc_model_free(gc);
    return page;
}

/* Compares the data from one key up to another. */
static void assert_same_part(struct text pages[2], const char *first_key, const char *next_key) {
    const char *a = strstr(text_string(&pages[0]), first_key);
    const char *b = strstr(text_string(&pages[1]), first_key);
    assert_true(a && b && strstr(a, next_key));
    assert_memory_equal(a, b, (size_t)(strstr(a, next_key) - a));
}

static size_t count_spans_on_timeline(const char *page) {
    const char *next = strstr(strstr(page, "\"gap_ns\":"), "\"count\":[") + strlen("\"count\":");
    size_t count = 0;
    while (*next != ']') {
        char *end;
        long members = strtol(next + 1, &end, 10);
        count += members > 1 ? (size_t)members : 1;
        next = end;
    }
    return count;
}

TEST(the_page_has_the_same_figures_and_draws_every_span) {
    struct text pages[] = {page_of(whole, NULL), page_of(scene.trace, thinning)};
    assert_same_part(pages, "\"table\":", "\"heat\":");
    assert_same_part(pages, "\"flame\":", "\"timeline\":");
    size_t pause_count = 1;
    assert_int_equal(count_spans_on_timeline(text_string(&pages[1])),
                     whole->spans.count + pause_count);
    text_free(&pages[0]);
    text_free(&pages[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_span_is_kept_or_in_one_block),
        cmocka_unit_test(a_slow_span_keeps_all_inside_it_and_so_does_the_excerpt),
        cmocka_unit_test(the_collectors_spans_and_odd_ones_are_kept),
        cmocka_unit_test(a_link_joins_the_same_spans_or_is_counted),
        cmocka_unit_test(the_page_has_the_same_figures_and_draws_every_span),
    };
    return cmocka_run_group_tests(tests, read_both_ways, free_both);
}
