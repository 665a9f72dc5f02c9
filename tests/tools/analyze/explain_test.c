/* Plants each cause that needs fibers or a collector, and checks the walk against a slow one that
 * looks at every nanosecond. */
#include "analyze/explain.h"

#include "model/builder.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

enum {
    REQUESTS = 200,
    PERIOD_NS = 10000,
    SLOW_START_NS = 7 * PERIOD_NS, /* of the first of the two slow requests */
};

struct scene {
    struct trace *trace;
    struct builder *builder;
    struct selection selection;
    struct warnings warnings;
    track_id threads[2];
    track_id fiber;

    struct gc_model *gc;
    struct explanation explanation;
};

static void scene_open(struct scene *scene) {
    *scene = (struct scene){.trace = trace_create()};
    struct catalog *catalog = &scene->trace->catalog;
    scene->builder =
        builder_create(catalog, &scene->selection, &scene->trace->sink, &scene->warnings);
    builder_begin_source(scene->builder, "scene", "test");
    process_id process = catalog_process(catalog, (struct identity){.number = 1}, 0);
    scene->threads[0] = catalog_thread(catalog, process, (struct identity){.number = 1});
    scene->threads[1] = catalog_thread(catalog, process, (struct identity){.number = 2});
    scene->fiber = catalog_fiber(catalog, process, 1);
}

static string_id intern(struct scene *scene, const char *text) {
    return string_intern_text(&scene->trace->catalog.strings, text);
}

static struct event span_event(struct scene *scene, track_id track, const char *name,
                               int64_t start_ns, int64_t duration_ns) {
    return (struct event){
        .kind = EVENT_COMPLETE,
        .track = track,
        .category = intern(scene, "app"),
        .name = intern(scene, name),
        .time_ns = start_ns,
        .duration_ns = duration_ns,
        .cpu_ns = UNKNOWN,
    };
}

static void add_span(struct scene *scene, track_id track, const char *name, int64_t start_ns,
                     int64_t duration_ns) {
    struct event event = span_event(scene, track, name, start_ns, duration_ns);
    builder_add(scene->builder, &event);
}

/* A pause if `work` is NULL, else a phase. */
static void add_gc(struct scene *scene, track_id track, const char *work, const char *flags,
                   int64_t start_ns, int64_t duration_ns) {
    const char *const pairs[][2] = {
        {GC_KEY_COLLECTOR, "heap"}, {GC_KEY_FLAGS, flags}, {GC_KEY_WORK, work ? work : ""}};
    struct arg args[COUNT_OF(pairs)];
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        args[i] = (struct arg){intern(scene, pairs[i][0]), ARG_STRING,
                               .text = intern(scene, pairs[i][1])};
    }
    struct event event = span_event(scene, track, work ? GC_EVENT_PHASE ".step" : GC_EVENT_PAUSE,
                                    start_ns, duration_ns);
    event.category = intern(scene, GC_CATEGORY);
    event.args = (struct arg_list){args, COUNT_OF(args)};
    builder_add(scene->builder, &event);
}

static void add_run(struct scene *scene, track_id thread, int64_t start_ns, int64_t end_ns) {
    builder_add_fiber_run(scene->builder,
                          &(struct fiber_run){scene->fiber, thread, start_ns, end_ns});
}

/* Two of them take 1,100 ns, and the rest 100. */
static void add_requests(struct scene *scene, track_id track) {
    for (int64_t i = 0; i < REQUESTS; i++) {
        add_span(scene, track, "request", i * PERIOD_NS, i % 100 == 7 ? 1100 : 100);
    }
}

static void scene_explain(struct scene *scene) {
    builder_end_source(scene->builder);
    builder_finish(scene->builder);
    scene->gc = gc_model_build(scene->trace, NULL, &scene->warnings);
    struct explainer *explainer = explainer_create(scene->trace, scene->gc, NULL);
    scene->explanation = explain_name(explainer, "request");
    explainer_free(explainer);
}

static void scene_close(struct scene *scene) {
    explanation_free(&scene->explanation);
    gc_model_free(scene->gc);
    trace_free(scene->trace);
    warnings_free(&scene->warnings);
}

static void assert_cause(const struct scene *scene, const char *label, double extra_ns) {
    double found_ns = 0;
    struct text text = {0};
    for (size_t i = 0; i < scene->explanation.causes.count; i++) {
        text.count = 0;
        cause_describe(&scene->explanation.causes.items[i], &text);
        if (strcmp(text_string(&text), label) == 0) {
            found_ns += scene->explanation.causes.items[i].extra_ns;
        }
    }
    text_free(&text);
    if (fabs(found_ns - extra_ns) > 0.01) {
        fail_msg("%s: %f ns, not %f", label, found_ns, extra_ns);
    }
}

TEST(a_pause_on_another_thread_stops_this_one_unless_it_is_local) {
    struct scene scene;
    scene_open(&scene);
    add_requests(&scene, scene.threads[0]);
    add_gc(&scene, scene.threads[1], NULL, "", SLOW_START_NS - 500, 900);
    add_gc(&scene, scene.threads[1], NULL, "thread_local", SLOW_START_NS + 500, 300);
    scene_explain(&scene);
    assert_cause(&scene, "gc pause (heap)", 200);
    assert_cause(&scene, "request itself", 800);
    scene_close(&scene);
}

TEST(stalls_and_incremental_work_count_and_concurrent_work_does_not) {
    struct scene scene;
    scene_open(&scene);
    add_requests(&scene, scene.threads[0]);
    add_gc(&scene, scene.threads[0], "mark", "", SLOW_START_NS + 100, 200);
    add_gc(&scene, scene.threads[0], "stall", "", SLOW_START_NS + 400, 600);
    add_gc(&scene, scene.threads[1], NULL, "", SLOW_START_NS + 900, 100);
    add_gc(&scene, scene.threads[1], "mark", "concurrent", SLOW_START_NS, 800);
    scene_explain(&scene);
    assert_cause(&scene, "gc incremental (heap)", 100);
    assert_cause(&scene, "gc stall (heap)", 250);
    assert_cause(&scene, "gc pause (heap)", 50);
    assert_cause(&scene, "request itself", 600);
    scene_close(&scene);
}

TEST(a_fiber_is_suspended_between_its_runs_but_a_pause_comes_first) {
    struct scene scene;
    scene_open(&scene);
    add_requests(&scene, scene.fiber);
    add_run(&scene, scene.threads[0], 0, SLOW_START_NS + 100);
    add_run(&scene, scene.threads[1], SLOW_START_NS + 900, REQUESTS * PERIOD_NS);
    add_gc(&scene, scene.threads[0], NULL, "", SLOW_START_NS + 200, 200);
    /* Local to the thread that it has left, and then to the thread that it is on. */
    add_gc(&scene, scene.threads[0], NULL, "thread_local", SLOW_START_NS + 500, 500);
    add_gc(&scene, scene.threads[1], NULL, "thread_local", SLOW_START_NS + 1000, 40);
    scene_explain(&scene);
    assert_cause(&scene, "suspended (switched out)", 300);
    assert_cause(&scene, "gc pause (heap)", 120);
    assert_cause(&scene, "request itself", 580);
    scene_close(&scene);
}

TEST(a_thread_is_suspended_while_a_fiber_has_it) {
    struct scene scene;
    scene_open(&scene);
    add_requests(&scene, scene.threads[0]);
    add_run(&scene, scene.threads[0], SLOW_START_NS + 100, SLOW_START_NS + 700);
    add_gc(&scene, scene.fiber, "mark", "", SLOW_START_NS + 200, 100);
    scene_explain(&scene);
    assert_cause(&scene, "suspended (switched out)", 250);
    assert_cause(&scene, "gc incremental (heap)", 50);
    scene_close(&scene);
}

TEST(time_off_the_cpu_is_placed_and_leaves_out_pauses) {
    struct scene scene;
    scene_open(&scene);
    for (int64_t i = 0; i < REQUESTS; i++) {
        int64_t extra_ns = i % 100 == 7 ? 1000 : 0;
        struct event request =
            span_event(&scene, scene.threads[0], "request", i * PERIOD_NS, 100 + extra_ns);
        struct event read =
            span_event(&scene, scene.threads[0], "read", i * PERIOD_NS + 10, 50 + extra_ns);
        request.cpu_ns = 100 + extra_ns / 10;
        read.cpu_ns = 50 + extra_ns / 10;
        builder_add(scene.builder, &request);
        builder_add(scene.builder, &read);
    }
    add_gc(&scene, scene.threads[1], NULL, "", SLOW_START_NS + 100, 400);
    scene_explain(&scene);
    assert_cause(&scene, "gc pause (heap)", 200);
    assert_cause(&scene, "off CPU in read", 700);
    assert_cause(&scene, "read", 100);
    assert_cause(&scene, "request itself", 0);
    scene_close(&scene);
}

TEST(spans_that_overlap_or_never_end_still_add_up) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        uint64_t state = seed;
        struct scene scene;
        scene_open(&scene);
        for (int i = 0; i < 300; i++) {
            const char *name = random_below(&state, 2) ? "request" : "other";
            struct event event =
                span_event(&scene, scene.threads[0], name, (int64_t)random_below(&state, 5000),
                           random_below(&state, 50) ? (int64_t)random_below(&state, 200) : UNKNOWN);
            event.cpu_ns = random_below(&state, 2) ? (int64_t)random_below(&state, 200) : UNKNOWN;
            builder_add(scene.builder, &event);
        }
        add_gc(&scene, scene.threads[1], NULL, "", (int64_t)random_below(&state, 5000), 500);
        scene_explain(&scene);
        double total_ns = 0;
        for (size_t i = 0; i < scene.explanation.causes.count; i++) {
            total_ns += scene.explanation.causes.items[i].extra_ns;
        }
        assert_true(fabs(total_ns - (double)scene.explanation.extra_ns) < 0.51);
        scene_close(&scene);
    }
}

enum {
    NEST_NS = 600,
    PAUSE_START_NS = 250,
    PAUSE_NS = 60,
};

/* Well-nested spans of two names, so that requests also lie inside requests. */
static void add_random_nest(struct scene *scene, uint64_t *state) {
    int64_t ends_ns[NEST_NS + 1] = {NEST_NS};
    size_t depth = 0;
    add_span(scene, scene->threads[0], "request", 0, NEST_NS);
    for (int64_t now_ns = 1; now_ns < NEST_NS; now_ns += 1 + (int64_t)random_below(state, 8)) {
        while (ends_ns[depth] <= now_ns) {
            depth--;
        }
        int64_t duration_ns = 1 + (int64_t)random_below(state, (uint64_t)(ends_ns[depth] - now_ns));
        ends_ns[++depth] = now_ns + duration_ns;
        add_span(scene, scene->threads[0], random_below(state, 2) ? "request" : "other", now_ns,
                 duration_ns);
    }
}

static uint32_t innermost_at(const struct scene *scene, int64_t time_ns) {
    const struct span_columns *spans = &scene->trace->spans;
    struct span_rows rows = trace_track_spans(scene->trace, scene->threads[0]);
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
        struct scene scene;
        scene_open(&scene);
        add_random_nest(&scene, &state);
        add_gc(&scene, scene.threads[1], NULL, "", PAUSE_START_NS, PAUSE_NS);
        scene_explain(&scene);
        assert_int_equal(scene.explanation.slow_count, 1);

        const struct span_columns *spans = &scene.trace->spans;
        string_id request = intern(&scene, "request");
        double gc_ns = 0;
        double self_ns = 0;
        double inner_request_ns = 0;
        double other_ns = 0;
        for (int64_t time_ns = 0; time_ns < NEST_NS; time_ns++) {
            bool is_paused = time_ns >= PAUSE_START_NS && time_ns < PAUSE_START_NS + PAUSE_NS;
            uint32_t innermost = innermost_at(&scene, time_ns);
            double *inner_ns = spans->name[innermost] == request ? &inner_request_ns : &other_ns;
            for (uint32_t row = innermost; row != NONE; row = spans->parent[row]) {
                double *cause_ns = is_paused ? &gc_ns : row == innermost ? &self_ns : inner_ns;
                if (row == scene.explanation.worst[0]) {
                    *cause_ns += 1;
                } else if (spans->name[row] == request) {
                    *cause_ns -= 1 / (double)(scene.explanation.count - 1);
                }
            }
        }
        for (size_t i = 0; i < scene.explanation.causes.count; i++) {
            scene.explanation.causes.items[i].caller = NULL;
        }
        assert_cause(&scene, "gc pause (heap)", gc_ns);
        assert_cause(&scene, "request itself", self_ns);
        assert_cause(&scene, "request", inner_request_ns);
        assert_cause(&scene, "other", other_ns);
        scene_close(&scene);
    }
}

TEST(deep_recursion_is_one_walk) {
    const int64_t depth = 200000;
    struct scene scene;
    scene_open(&scene);
    for (int64_t i = 0; i < depth; i++) {
        add_span(&scene, scene.threads[0], "request", i, 2 * (depth - i));
    }
    scene_explain(&scene);
    assert_int_equal(scene.explanation.extra_ns, depth);
    assert_cause(&scene, "request", (double)depth);
    scene_close(&scene);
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
    return cmocka_run_group_tests(tests, NULL, NULL);
}
