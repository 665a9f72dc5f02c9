/* Time spent waiting for work on other threads and in other processes. Each scene has one span
 * named "call", so its causes are all of its time. */
#include "support/explaining.h"
#include "support/testing.h"

enum {
    US = 1000,
};

static void add_span(const char *name, int64_t from_us, int64_t to_us) {
    scene_add_span(name, from_us * US, (to_us - from_us) * US);
}

static void send_link(uint64_t id, int64_t time_us) {
    scene_add_link_end(LINK_OUT, id, time_us * US);
}

/* A span that the link leads to. */
static void add_work(const char *name, uint64_t id, int64_t from_us, int64_t to_us) {
    add_span(name, from_us, to_us);
    scene_add_link_end(LINK_IN, id, from_us * US + 1);
}

/* The call lasts 10 ms, and sends link 1 after 1 ms. */
static void start_call(void) {
    explaining_start();
    add_span("call", 0, 10000);
    send_link(1, 1000);
    scene_move_to(2, "server");
}

static void add_state(int64_t tid, enum thread_activity activity, const char *target,
                      int64_t from_us, int64_t to_us) {
    struct thread_state state = {
        .thread = scene_thread(1, tid),
        .activity = activity,
        .start_ns = from_us * US,
        .end_ns = to_us * US,
        .target = scene_string(target),
        .holder = NONE,
    };
    scene.trace->catalog.processes.items[0].context = CONTEXT_FULL;
    builder_add_thread_state(scene.builder, &state);
}

TEST(a_wait_goes_to_the_queue_and_then_to_the_works_own_causes) {
    start_call();
    add_span("event loop", -5000, 50000);
    add_span("housekeeping", 500, 4000);
    add_span("sweep", 600, 3000);
    add_work("serve", 1, 5000, 9000);
    add_span("db", 6000, 8500);
    add_span("lock", 6500, 8500);
    scene_explain("call", NULL);
    const struct cause *cause =
        assert_cause("-> serve on server: queued behind housekeeping", 3000 * US);
    assert_int_equal(cause->kind, CAUSE_QUEUED);
    assert_string_equal(cause->name, "housekeeping");
    assert_cause("-> serve on server: queued, behind no span", 1000 * US);
    assert_cause("-> serve on server", 1500 * US);
    assert_cause("-> serve on server: db", 500 * US);
    assert_cause("-> serve on server: db > lock", 2000 * US);
    assert_cause("call itself", 2000 * US);
}

TEST(a_link_at_its_senders_start_is_in_a_queue_only_if_the_receiver_was_busy) {
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        explaining_start();
        add_span("call", 0, 10000);
        send_link(1, 0);
        scene_move_to(2, "server");
        add_span("housekeeping", -500, is_busy ? 8000 : 1000);
        add_work("serve", 1, 8000, 9000);
        scene_explain("call", NULL);
        assert_cause("-> serve on server: queued behind housekeeping", is_busy ? 8000 * US : 0);
        assert_cause("call itself", is_busy ? 1000 * US : 9000 * US);
    }
}

TEST(links_are_followed_through_processes_and_replies_are_not) {
    start_call();
    add_work("serve", 1, 1000, 9000);
    send_link(2, 2000);
    scene_add_link_end(LINK_IN, 3, 7500 * US);
    scene.thread = scene_thread(2, 7);
    add_work("query", 2, 2000, 8800);
    send_link(3, 7000);
    scene_explain("call", NULL);
    assert_cause("-> query on thread 7", 6800 * US);
    assert_cause("-> serve on server", 1200 * US);
    scene_explain("query", NULL);
    assert_cause("query itself", 6800 * US);
}

TEST(work_that_is_handed_on_is_still_waited_for) {
    start_call();
    add_work("dispatch", 1, 1000, 2000);
    send_link(2, 1500);
    scene_move_to(3, "disk");
    add_work("write", 2, 1500, 9500);
    scene_explain("call", NULL);
    assert_cause("-> dispatch on server", 500 * US);
    assert_cause("-> write on disk", 8000 * US);
}

TEST(of_parallel_work_the_last_to_end_is_waited_for) {
    start_call();
    add_work("quick shard", 1, 1000, 4000);
    scene_move_to(1, NULL);
    send_link(2, 1200);
    scene_move_to(3, "other");
    add_work("slow shard", 2, 1200, 9000);
    scene_explain("call", NULL);
    assert_cause("-> quick shard on server", 200 * US);
    assert_cause("-> slow shard on other", 7800 * US);
}

TEST(work_may_end_a_little_after_its_reply_but_not_long_after) {
    start_call();
    add_work("serve", 1, 1000, 10500);
    scene_explain("call", NULL);
    assert_cause("-> serve on server", 9000 * US);

    start_call();
    add_work("serve", 1, 1000, 30000);
    scene_explain("call", NULL);
    assert_cause("call itself", 10000 * US);
}

TEST(a_child_that_ends_before_the_work_was_not_waiting) {
    start_call();
    add_work("serve", 1, 1000, 9000);
    scene_move_to(1, NULL);
    add_span("compute", 1100, 5000);
    add_span("join", 5000, 9100);
    scene_explain("call", NULL);
    assert_cause("compute", 3900 * US);
    assert_cause("-> serve on server", 4000 * US);
}

TEST(states_tell_whether_the_span_waited_or_did_something_else) {
    start_call();
    add_work("serve", 1, 3000, 9000);
    add_state(1, THREAD_IO, "socket", 2000, 10000);
    add_state(2, THREAD_CPU_WAIT, "", 1500, 3000);
    add_state(2, THREAD_SLEEP, "", 3000, 8000);
    scene_explain("call", NULL);
    assert_cause("-> serve on server: waiting for a CPU", 1500 * US);
    assert_cause("-> serve on server: sleeping", 5000 * US);
    assert_cause("call itself", 2000 * US);

    start_call();
    add_work("serve", 1, 3000, 9000);
    add_state(1, THREAD_IO, "/log", 4000, 10000);
    scene_explain("call", NULL);
    assert_cause("call: waiting for I/O (log)", 6000 * US);
    assert_cause("call itself", 4000 * US);
}

TEST(a_long_queue_is_sampled) {
    start_call();
    for (int64_t us = 1000; us < 9000; us += 10) {
        add_span(us < 7000 ? "job" : "flush", us, us + 10);
    }
    add_work("serve", 1, 9000, 9500);
    scene_explain("call", NULL);
    assert_cause("-> serve on server: queued behind job", 6000 * US);
    assert_cause("-> serve on server: queued behind flush", 2000 * US);
}

static void add_random_links(uint64_t *state) {
    static const char *const names[] = {"call", "serve", "other"};
    for (uint64_t i = 0; i < 300; i++) {
        scene_move_to((int64_t)random_below(state, 3), NULL);
        scene_add_span(names[random_below(state, 3)], (int64_t)random_below(state, 5000),
                       random_below(state, 50) ? (int64_t)random_below(state, 300) : UNKNOWN);
        int64_t sent_ns = (int64_t)random_below(state, 5000);
        scene_add_link_end(LINK_OUT, i, sent_ns);
        scene_move_to((int64_t)random_below(state, 3), NULL);
        scene_add_link_end(LINK_IN, i, sent_ns + (int64_t)random_below(state, 100));
    }
}

TEST(any_tangle_of_links_and_states_adds_up) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        uint64_t state = seed;
        explaining_start();
        add_random_links(&state);
        for (int64_t us = 0; us < 5; us++) {
            add_state((int64_t)random_below(&state, 3), random_below(&state, THREAD_OFF_CPU + 1),
                      "", us, us + 1);
        }
        const struct explanation *explanation = scene_explain("call", NULL);
        double total_ns = 0;
        for (size_t i = 0; i < explanation->causes.count; i++) {
            total_ns += explanation->causes.items[i].extra_ns;
        }
        assert_float_equal(total_ns, explanation->extra_ns, 0.51);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_goes_to_the_queue_and_then_to_the_works_own_causes),
        cmocka_unit_test(a_link_at_its_senders_start_is_in_a_queue_only_if_the_receiver_was_busy),
        cmocka_unit_test(links_are_followed_through_processes_and_replies_are_not),
        cmocka_unit_test(work_that_is_handed_on_is_still_waited_for),
        cmocka_unit_test(of_parallel_work_the_last_to_end_is_waited_for),
        cmocka_unit_test(work_may_end_a_little_after_its_reply_but_not_long_after),
        cmocka_unit_test(a_child_that_ends_before_the_work_was_not_waiting),
        cmocka_unit_test(states_tell_whether_the_span_waited_or_did_something_else),
        cmocka_unit_test(a_long_queue_is_sampled),
        cmocka_unit_test(any_tangle_of_links_and_states_adds_up),
    };
    return cmocka_run_group_tests(tests, NULL, explaining_free);
}
