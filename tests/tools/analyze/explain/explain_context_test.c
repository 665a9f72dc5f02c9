/* Causes that no span declares: thread states, stack samples, losses and firings. */
#include "support/explaining.h"
#include "support/testing.h"

#include <math.h>

enum {
    MS = 1000000,
    PERIOD_NS = 20 * MS,
    SLOW_NS = 7 * PERIOD_NS, /* when the one slow request starts */
    LOOKUP_NS = SLOW_NS + 100,
};

static struct catalog *catalog(void) {
    return &scene.trace->catalog;
}

/* 100 requests with a lookup in each. One lookup takes 10 ms longer. */
static void add_requests(void) {
    for (int64_t i = 0; i < 100; i++) {
        int64_t extra_ns = i * PERIOD_NS == SLOW_NS ? 10 * MS : 0;
        scene_add_span("request", i * PERIOD_NS, 1000 + extra_ns);
        scene_add_span("lookup", i * PERIOD_NS + 100, 500 + extra_ns);
    }
}

static void start(void) {
    explaining_start();
    catalog()->processes.items[0].context = CONTEXT_FULL;
}

/* A state of thread 1, from so many milliseconds into the slow lookup. */
static struct thread_state state_of(enum thread_activity activity, int64_t from_ms, int64_t to_ms) {
    return (struct thread_state){
        .thread = scene_thread(1, 1),
        .activity = activity,
        .start_ns = LOOKUP_NS + from_ms * MS,
        .end_ns = LOOKUP_NS + to_ms * MS,
        .holder = NONE,
    };
}

static void add_state(struct thread_state state) {
    builder_add_thread_state(scene.builder, &state);
}

TEST(each_state_is_a_cause) {
    start();
    add_requests();
    struct thread_state io = state_of(THREAD_IO, 0, 4);
    io.call = scene_string("fsync");
    io.target = scene_string("/var/db/wal.log");
    add_state(io);
    add_state(state_of(THREAD_SLEEP, 4, 5));
    add_state(state_of(THREAD_CPU_WAIT, 5, 7));
    struct thread_state throttled = state_of(THREAD_CPU_WAIT, 7, 8);
    throttled.flags = STATE_THROTTLED;
    add_state(throttled);
    add_state(state_of(THREAD_BLOCKED, 8, 9));
    assert_int_equal(scene_explain("request", NULL)->context, CONTEXT_FULL);
    const struct cause *cause = assert_cause("lookup: fsync (wal.log)", 4 * MS);
    assert_string_equal(cause_reason_name(cause), "io");
    assert_string_equal(cause->target, "/var/db/wal.log");
    assert_cause("lookup: sleeping", MS);
    assert_cause("waiting for a CPU", 2 * MS);
    assert_cause("waiting for a CPU (throttled by its cgroup)", MS);
    assert_cause("lookup: blocked", MS);
    assert_true(isnan(assert_cause("lookup", MS)->page_faults));
}

TEST(many_sockets_are_one_cause) {
    static const char *const sockets[] = {"10.0.0.1:80", "10.0.0.2:80", "10.0.0.3:80"};
    start();
    add_requests();
    for (int64_t i = 0; i < 3; i++) {
        struct thread_state io = state_of(THREAD_IO, i, i + 1);
        io.call = scene_string("read");
        io.target = scene_string(sockets[i]);
        add_state(io);
    }
    scene_explain("request", NULL);
    assert_cause("lookup: read", 3 * MS);
}

TEST(a_lock_names_its_holder_and_the_window_keeps_it) {
    start();
    add_requests();
    struct thread_state lock = state_of(THREAD_LOCK, 0, 10);
    lock.holder = scene_move_to(2, "janitor");
    add_state(lock);
    scene_add_span("chores", 0, (int64_t)100 * PERIOD_NS);
    scene_add_span("compact", SLOW_NS - 3000, 10 * MS);
    scene_add_span("a moment", SLOW_NS + 5 * MS - 1000, 2000);
    const struct explanation *explanation = scene_explain("request", NULL);
    const struct cause *cause =
        assert_cause("lookup: waiting for a lock held by janitor (compact)", 10 * MS);
    assert_int_equal(scene.trace->spans.start_ns[cause->example], SLOW_NS - 3000);
    assert_int_equal(explanation->worst[0].from_ns, SLOW_NS - 3000);
    assert_int_equal(explanation->worst[0].to_ns, SLOW_NS + 10 * MS + 1000);
}

TEST(a_pause_takes_its_time_from_the_blocking_wherever_that_was_placed) {
    start();
    add_requests();
    add_state(state_of(THREAD_BLOCKED, 6, 10));
    struct arg collector = {scene_string(GC_KEY_COLLECTOR), ARG_STRING,
                            .text = scene_string("heap")};
    scene_move_to(2, NULL);
    struct event pause = scene_event(EVENT_COMPLETE, GC_EVENT_PAUSE, LOOKUP_NS);
    pause.category = scene_string(GC_CATEGORY);
    pause.duration_ns = 4 * MS;
    pause.args = (struct arg_list){&collector, 1};
    builder_add(scene.builder, &pause);
    scene_explain("request", NULL);
    assert_cause("gc pause (heap)", 4 * MS);
    assert_cause("lookup: blocked", 0);
    assert_cause("lookup", 6 * MS);
}

TEST(a_fiber_has_its_threads_states_only_while_it_runs) {
    start();
    track_id thread = scene.thread;
    scene.thread = catalog_fiber(catalog(), 0, 1);
    add_requests();
    struct fiber_run runs[] = {{scene.thread, thread, 0, LOOKUP_NS + 3 * MS},
                               {scene.thread, thread, LOOKUP_NS + 9 * MS, INT32_MAX}};
    builder_add_fiber_run(scene.builder, &runs[0]);
    builder_add_fiber_run(scene.builder, &runs[1]);
    add_state(state_of(THREAD_SLEEP, 0, 2));
    add_state(state_of(THREAD_IO, 4, 8));
    scene_explain("request", NULL);
    assert_cause("lookup: sleeping", 2 * MS);
    assert_cause("lookup: suspended (switched out)", 6 * MS);
    assert_cause("lookup", 2 * MS);
}

TEST(async_spans_have_their_threads_states_only_if_they_take_turns) {
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        start();
        for (int64_t i = 0; i < 100; i++) {
            int64_t extra_ns = i * PERIOD_NS == SLOW_NS ? 10 * MS + overlaps * PERIOD_NS : 0;
            scene_add_with_id(EVENT_ASYNC_BEGIN, "request", i * PERIOD_NS, (uint64_t)i);
            scene_add_with_id(EVENT_ASYNC_END, "request", i * PERIOD_NS + 1000 + extra_ns,
                              (uint64_t)i);
        }
        add_state(state_of(THREAD_SLEEP, 0, 8));
        assert_int_equal(scene_explain("request", NULL)->is_threadless, overlaps);
        assert_cause("request: sleeping", overlaps ? 0 : 8 * MS);
    }
}

TEST(page_faults_and_the_place_in_the_source_are_told) {
    start();
    add_requests();
    struct thread_state running = state_of(THREAD_RUNNING, 0, 10);
    running.page_faults = 16384;
    add_state(running);
    VECTOR_PUSH(&catalog()->locations,
                (struct span_location){scene_string("app"), scene_string("lookup"),
                                       scene_string("src/table.c"), 40});
    scene_explain("request", NULL);
    const struct cause *cause = assert_cause("lookup, with 16,384 page faults", 10 * MS);
    assert_string_equal(cause->file, "src/table.c");
    assert_int_equal(cause->line, 40);
}

static uint32_t add_frame(uint32_t caller, const char *function, uint32_t line) {
    struct stack_frame frame = {.caller = caller, .line = line, .function = scene_string(function)};
    VECTOR_PUSH(&catalog()->frames, frame);
    return (uint32_t)catalog()->frames.count - 1;
}

static void add_samples(uint32_t frame, int64_t from_ms, int64_t to_ms, bool is_off_cpu) {
    for (int64_t ms = from_ms; ms < to_ms; ms++) {
        builder_add_stack_sample(
            scene.builder,
            &(struct stack_sample){scene.thread, frame, LOOKUP_NS + ms * MS, MS, is_off_cpu});
    }
}

TEST(samples_name_the_function_that_grew) {
    start();
    add_requests();
    uint32_t insert = add_frame(add_frame(NONE, "main", 1), "insert_key", 2);
    uint32_t inlined = add_frame(add_frame(insert, "rehash_table", 212), "hash", 9);
    catalog()->frames.items[inlined].is_inlined = true;
    uint32_t call = add_frame(add_frame(insert, "write_log", 7), "fsync", 0);
    catalog()->frames.items[call].module = scene_string("/lib/libc.so.6");
    add_samples(inlined, 0, 4, false);
    add_samples(add_frame(insert, "rehash_table", 215), 4, 6, false);
    add_samples(insert, 6, 7, false);
    add_samples(call, 8, 9, true);
    add_state(state_of(THREAD_IO, 7, 10));
    scene_explain("request", NULL);

    const struct cause *cause = assert_cause("lookup", 7 * MS);
    assert_int_equal(cause->function_count, 1);
    assert_string_equal(cause->functions[0].name, "rehash_table");
    assert_int_equal(cause->functions[0].line, 212);
    assert_int_equal(cause->functions[0].caller_count, 2);
    assert_string_equal(cause->functions[0].callers[0], "insert_key");
    assert_float_equal(cause->functions[0].share, 0.6, 1e-6);
    cause = assert_cause("lookup: waiting for I/O", 3 * MS);
    assert_int_equal(cause->function_count, 1);
    assert_string_equal(cause->functions[0].name, "write_log");
}

TEST(work_that_is_spread_over_functions_is_named_after_their_caller) {
    for (int is_usual = 0; is_usual < 2; is_usual++) {
        start();
        add_requests();
        uint32_t loop = add_frame(NONE, "loop", 1);
        uint32_t first_call = add_frame(loop, "list_keys", 10);
        add_samples(add_frame(first_call, "next_entry", 3), 0, 5, false);
        add_samples(add_frame(add_frame(loop, "list_keys", 11), "match", 4), 5, 9, false);
        add_samples(loop, 9, 10, false);
        uint32_t usual = is_usual ? first_call : loop;
        builder_add_stack_sample(scene.builder,
                                 &(struct stack_sample){scene.thread, usual, 200, 400, false});
        scene_explain("request", NULL);
        const struct cause_function *caller = assert_cause("lookup", 10 * MS)->common_caller;
        assert_string_equal(caller ? caller->name : "none", is_usual ? "none" : "list_keys");
    }
}

TEST(time_whose_events_were_lost_is_unknown) {
    explaining_start();
    add_requests();
    VECTOR_PUSH(&catalog()->losses, (struct loss){scene.thread, LOOKUP_NS, LOOKUP_NS + 8 * MS});
    assert_int_equal(scene_explain("request", NULL)->context, CONTEXT_NONE);
    assert_cause("unknown: events in lookup were lost", 8 * MS);
    assert_cause("lookup", 2 * MS);
}

static void add_firing(int64_t start_ns, int64_t duration_ns) {
    VECTOR_PUSH(&catalog()->firings,
                (struct firing){0, scene.thread, scene_string("app"), scene_string("request"),
                                start_ns, duration_ns, MS});
}

TEST(in_a_snapshot_the_slow_spans_are_those_that_fired) {
    start();
    add_requests();
    scene_add_span("request", -PERIOD_NS, 2 * MS);
    add_firing(-PERIOD_NS, 2 * MS);
    const struct explanation *explanation = scene_explain("request", NULL);
    assert_true(explanation->are_fired);
    assert_int_equal(explanation->slow_count, 1);
    assert_int_equal(explanation->slow_ns, 2 * MS);
    explanation = scene_explain("request", &(struct slow_choice){SLOW_COUNT, .count = 1});
    assert_false(explanation->are_fired);
    assert_int_equal(explanation->slow_ns, 10 * MS + 1000);
}

TEST(a_span_that_fired_while_open_is_explained_up_to_the_snapshot) {
    start();
    scene_add(EVENT_BEGIN, "request", SLOW_NS);
    scene_add(EVENT_BEGIN, "lookup", LOOKUP_NS);
    struct thread_state hang = state_of(THREAD_BLOCKED, 0, 2000);
    hang.call = scene_string("pause");
    hang.flags = STATE_ONGOING;
    add_state(hang);
    add_firing(SLOW_NS, UNKNOWN);
    const struct explanation *explanation = scene_explain("request", NULL);
    assert_int_equal(explanation->count, 0);
    assert_int_equal(explanation->open_count, 1);
    assert_cause("lookup: blocked in pause", 2000.0 * MS);
}

TEST(a_breakdown_subtracts_nothing) {
    start();
    add_requests();
    add_state(state_of(THREAD_SLEEP, 0, 10));
    uint32_t slowest = scene_explain("request", NULL)->worst[0].row;
    struct causes all = explain_breakdown(scene_explainer(), "request", false);
    struct causes slow = explain_breakdown(scene_explainer(), "request", true);
    assert_float_equal(cause_labelled(&all, "lookup: sleeping")->extra_ns, MS / 10.0, 0.01);
    assert_float_equal(cause_labelled(&all, "lookup")->extra_ns, 500, 0.01);
    assert_float_equal(cause_labelled(&slow, "lookup: sleeping")->extra_ns, 10 * MS, 0.01);
    assert_float_equal(cause_labelled(&slow, "request itself")->extra_ns, 500, 0.01);
    const struct causes *one = explain_span(scene_explainer(), slowest);
    assert_int_equal(one->count, 3);
    assert_float_equal(cause_labelled(one, "lookup")->extra_ns, 500, 0.01);
    causes_free(&all);
    causes_free(&slow);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_state_is_a_cause),
        cmocka_unit_test(many_sockets_are_one_cause),
        cmocka_unit_test(a_lock_names_its_holder_and_the_window_keeps_it),
        cmocka_unit_test(a_pause_takes_its_time_from_the_blocking_wherever_that_was_placed),
        cmocka_unit_test(a_fiber_has_its_threads_states_only_while_it_runs),
        cmocka_unit_test(async_spans_have_their_threads_states_only_if_they_take_turns),
        cmocka_unit_test(page_faults_and_the_place_in_the_source_are_told),
        cmocka_unit_test(samples_name_the_function_that_grew),
        cmocka_unit_test(work_that_is_spread_over_functions_is_named_after_their_caller),
        cmocka_unit_test(time_whose_events_were_lost_is_unknown),
        cmocka_unit_test(in_a_snapshot_the_slow_spans_are_those_that_fired),
        cmocka_unit_test(a_span_that_fired_while_open_is_explained_up_to_the_snapshot),
        cmocka_unit_test(a_breakdown_subtracts_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, explaining_free);
}
