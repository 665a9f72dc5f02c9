/* Plants each cause that needs fibers or a collector, and checks the walk against a slow one that
 * looks at every nanosecond. */
#include "support/explaining.h"
#include "support/testing.h"

#include <math.h>

enum {
    REQUESTS = 200,
    PERIOD_NS = 10000,
    SLOW_START_NS = 7 * PERIOD_NS, /* of the first of the two slow requests */
};

static track_id threads[2];
static track_id fiber;

static void scene_open(void) {
    explaining_start();
    threads[0] = scene_thread(1, 1);
    threads[1] = scene_thread(1, 2);
    fiber = catalog_fiber(&scene.trace->catalog,
                          catalog_track(&scene.trace->catalog, threads[0])->process, 1);
}

static struct event span_event(track_id track, const char *name, int64_t start_ns,
                               int64_t duration_ns) {
    struct event event = scene_event(EVENT_COMPLETE, name, start_ns);
    event.track = track;
    event.duration_ns = duration_ns;
    return event;
}

static void add_span(track_id track, const char *name, int64_t start_ns, int64_t duration_ns) {
    struct event event = span_event(track, name, start_ns, duration_ns);
    builder_add(scene.builder, &event);
}

/* A pause if `work` is NULL, else a phase. */
static void add_gc(track_id track, const char *work, const char *flags, int64_t start_ns,
                   int64_t duration_ns) {
    const char *const pairs[][2] = {
        {GC_KEY_COLLECTOR, "heap"}, {GC_KEY_FLAGS, flags}, {GC_KEY_WORK, work ? work : ""}};
    struct arg args[COUNT_OF(pairs)];
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        args[i] =
            (struct arg){scene_string(pairs[i][0]), ARG_STRING, .text = scene_string(pairs[i][1])};
    }
    struct event event =
        span_event(track, work ? GC_EVENT_PHASE ".step" : GC_EVENT_PAUSE, start_ns, duration_ns);
    event.category = scene_string(GC_CATEGORY);
    event.args = (struct arg_list){args, COUNT_OF(args)};
    builder_add(scene.builder, &event);
}

static void add_run(track_id thread, int64_t start_ns, int64_t end_ns) {
    builder_add_fiber_run(scene.builder, &(struct fiber_run){fiber, thread, start_ns, end_ns});
}

/* Two of them take 1,100 ns, and the rest 100. */
static void add_requests(track_id track) {
    for (int64_t i = 0; i < REQUESTS; i++) {
        add_span(track, "request", i * PERIOD_NS, i % 100 == 7 ? 1100 : 100);
    }
}

TEST(a_pause_on_another_thread_stops_this_one_unless_it_is_local) {
    scene_open();
    add_requests(threads[0]);
    add_gc(threads[1], NULL, "", SLOW_START_NS - 500, 900);
    add_gc(threads[1], NULL, "thread_local", SLOW_START_NS + 500, 300);
    scene_explain("request", NULL);
    assert_cause("gc pause (heap)", 200);
    assert_cause("request itself", 800);
}

TEST(stalls_and_incremental_work_count_and_concurrent_work_does_not) {
    scene_open();
    add_requests(threads[0]);
    add_gc(threads[0], "mark", "", SLOW_START_NS + 100, 200);
    add_gc(threads[0], "stall", "", SLOW_START_NS + 400, 600);
    add_gc(threads[1], NULL, "", SLOW_START_NS + 900, 100);
    add_gc(threads[1], "mark", "concurrent", SLOW_START_NS, 800);
    scene_explain("request", NULL);
    assert_cause("gc incremental (heap)", 100);
    assert_cause("gc stall (heap)", 250);
    assert_cause("gc pause (heap)", 50);
    assert_cause("request itself", 600);
}

TEST(a_fiber_is_suspended_between_its_runs_but_a_pause_comes_first) {
    scene_open();
    add_requests(fiber);
    add_run(threads[0], 0, SLOW_START_NS + 100);
    add_run(threads[1], SLOW_START_NS + 900, REQUESTS * PERIOD_NS);
    add_gc(threads[0], NULL, "", SLOW_START_NS + 200, 200);
    /* Local to the thread that it has left, and then to the thread that it is on. */
    add_gc(threads[0], NULL, "thread_local", SLOW_START_NS + 500, 500);
    add_gc(threads[1], NULL, "thread_local", SLOW_START_NS + 1000, 40);
    scene_explain("request", NULL);
    assert_cause("request: suspended (switched out)", 300);
    assert_cause("gc pause (heap)", 120);
    assert_cause("request itself", 580);
}

TEST(a_thread_is_suspended_while_a_fiber_has_it) {
    scene_open();
    add_requests(threads[0]);
    add_run(threads[0], SLOW_START_NS + 100, SLOW_START_NS + 700);
    add_gc(fiber, "mark", "", SLOW_START_NS + 200, 100);
    scene_explain("request", NULL);
    assert_cause("request: suspended (switched out)", 250);
    assert_cause("gc incremental (heap)", 50);
}

TEST(time_off_the_cpu_is_placed_and_leaves_out_pauses) {
    scene_open();
    for (int64_t i = 0; i < REQUESTS; i++) {
        int64_t extra_ns = i % 100 == 7 ? 1000 : 0;
        struct event request = span_event(threads[0], "request", i * PERIOD_NS, 100 + extra_ns);
        struct event read = span_event(threads[0], "read", i * PERIOD_NS + 10, 50 + extra_ns);
        request.cpu_ns = 100 + extra_ns / 10;
        read.cpu_ns = 50 + extra_ns / 10;
        builder_add(scene.builder, &request);
        builder_add(scene.builder, &read);
    }
    add_gc(threads[1], NULL, "", SLOW_START_NS + 100, 400);
    scene_explain("request", NULL);
    assert_cause("gc pause (heap)", 200);
    assert_cause("off CPU in read", 700);
    assert_cause("read", 100);
    assert_cause("request itself", 0);
}

TEST(spans_that_overlap_or_never_end_still_add_up) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        uint64_t state = seed;
        scene_open();
        for (int i = 0; i < 300; i++) {
            const char *name = random_below(&state, 2) ? "request" : "other";
            struct event event =
                span_event(threads[0], name, (int64_t)random_below(&state, 5000),
                           random_below(&state, 50) ? (int64_t)random_below(&state, 200) : UNKNOWN);
            event.cpu_ns = random_below(&state, 2) ? (int64_t)random_below(&state, 200) : UNKNOWN;
            builder_add(scene.builder, &event);
        }
        add_gc(threads[1], NULL, "", (int64_t)random_below(&state, 5000), 500);
        const struct explanation *explanation = scene_explain("request", NULL);
        double total_ns = 0;
        for (size_t i = 0; i < explanation->causes.count; i++) {
            total_ns += explanation->causes.items[i].extra_ns;
        }
        assert_true(fabs(total_ns - (double)explanation->extra_ns) < 0.51);
    }
}

enum {
    NEST_NS = 600,
    PAUSE_START_NS = 250,
    PAUSE_NS = 60,
};

/* Well-nested spans of two names, so that requests also lie inside requests. */
static void add_random_nest(uint64_t *state) {
    int64_t ends_ns[NEST_NS + 1] = {NEST_NS};
    size_t depth = 0;
    add_span(threads[0], "request", 0, NEST_NS);
    for (int64_t now_ns = 1; now_ns < NEST_NS; now_ns += 1 + (int64_t)random_below(state, 8)) {
        while (ends_ns[depth] <= now_ns) {
            depth--;
        }
        int64_t duration_ns = 1 + (int64_t)random_below(state, (uint64_t)(ends_ns[depth] - now_ns));
        ends_ns[++depth] = now_ns + duration_ns;
        add_span(threads[0], random_below(state, 2) ? "request" : "other", now_ns, duration_ns);
    }
}

static uint32_t innermost_at(int64_t time_ns) {
    const struct span_columns *spans = &scene.trace->spans;
    struct span_rows rows = trace_track_spans(scene.trace, threads[0]);
    uint32_t innermost = NONE;
    for (size_t i = 0; i < rows.count; i++) {
        int64_t into_ns = time_ns - spans->start_ns[rows.items[i]];
        if (into_ns >= 0 && into_ns < spans->duration_ns[rows.items[i]]) {
            innermost = rows.items[i];
        }
    }
    return innermost;
}

TEST(nested_requests_agree_with_counting_every_nanosecond) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t state = seed;
        scene_open();
        add_random_nest(&state);
        add_gc(threads[1], NULL, "", PAUSE_START_NS, PAUSE_NS);
        const struct explanation *explanation = scene_explain("request", NULL);
        assert_int_equal(explanation->slow_count, 1);

        const struct span_columns *spans = &scene.trace->spans;
        string_id request = scene_string("request");
        double gc_ns = 0;
        double self_ns = 0;
        double inner_request_ns = 0;
        double other_ns = 0;
        for (int64_t time_ns = 0; time_ns < NEST_NS; time_ns++) {
            bool is_paused = time_ns >= PAUSE_START_NS && time_ns < PAUSE_START_NS + PAUSE_NS;
            uint32_t innermost = innermost_at(time_ns);
            double *inner_ns = spans->name[innermost] == request ? &inner_request_ns : &other_ns;
            for (uint32_t row = innermost; row != NONE; row = spans->parent[row]) {
                double *cause_ns = is_paused ? &gc_ns : row == innermost ? &self_ns : inner_ns;
                if (row == explanation->worst[0].row) {
                    *cause_ns += 1;
                } else if (spans->name[row] == request) {
                    *cause_ns -= 1 / (double)(explanation->count - 1);
                }
            }
        }
        for (size_t i = 0; i < explanation->causes.count; i++) {
            explanation->causes.items[i].caller = NULL;
        }
        assert_cause("gc pause (heap)", gc_ns);
        assert_cause("request itself", self_ns);
        assert_cause("request", inner_request_ns);
        assert_cause("other", other_ns);
    }
}

TEST(deep_recursion_is_one_walk) {
    const int64_t depth = 200000;
    scene_open();
    for (int64_t i = 0; i < depth; i++) {
        add_span(threads[0], "request", i, 2 * (depth - i));
    }
    const struct explanation *explanation = scene_explain("request", NULL);
    assert_int_equal(explanation->extra_ns, depth);
    assert_cause("request", (double)depth);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_on_another_thread_stops_this_one_unless_it_is_local),
        cmocka_unit_test(stalls_and_incremental_work_count_and_concurrent_work_does_not),
        cmocka_unit_test(a_fiber_is_suspended_between_its_runs_but_a_pause_comes_first),
        cmocka_unit_test(a_thread_is_suspended_while_a_fiber_has_it),
        cmocka_unit_test(time_off_the_cpu_is_placed_and_leaves_out_pauses),
        cmocka_unit_test(spans_that_overlap_or_never_end_still_add_up),
        cmocka_unit_test(nested_requests_agree_with_counting_every_nanosecond),
        cmocka_unit_test(deep_recursion_is_one_walk),
    };
    return cmocka_run_group_tests(tests, NULL, explaining_free);
}
