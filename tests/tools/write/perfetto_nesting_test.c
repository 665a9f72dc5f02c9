/* A recorded thread's spans come back from protobuf with the parents and self times they had. */
#include "model/build/ordered.h"
#include "support/scene.h"
#include "support/testing.h"
#include "support/trace_listing.h"
#include "support/traces.h"
#include "write/writers.h"

enum {
    SEED_COUNT = 200,
    STEP_COUNT = 40,
};

/* Times alone cannot tell on which side of an abandoned span's edge an event of the same time lies,
 * so a thread either abandons spans or has ties. */
static void record_thread(uint64_t seed, bool abandons) {
    scene_start(NULL);
    struct span_stack *stack = stack_create(scene.builder, scene.thread);
    struct text name = {0};
    int64_t now_ns = 0;
    for (int step = 0; step < STEP_COUNT; step++) {
        now_ns += abandons + (int64_t)random_below(&seed, 2);
        name.count = 0;
        text_format(&name, "n%d", step);
        struct event event = scene_event(EVENT_BEGIN, text_string(&name), now_ns);
        event.flags = EVENT_DEBUG_ARGS;
        uint64_t choice = random_below(&seed, stack_depth(stack) > 0 ? 8 : 4);
        if (choice == 0) {
            stack_instant(stack, &event);
        } else if (choice < 4) {
            stack_begin(stack, &event, 0);
        } else if (choice < 6 && abandons) {
            stack_abandon(stack, 0);
        } else {
            stack_end(stack, 0, &event);
        }
    }
    text_free(&name);
    stack_free(stack);
    scene_finish();
}

static struct trace *through_protobuf(const struct trace *trace) {
    struct text bytes = {0};
    struct error error;
    struct output *output = output_open_text(&bytes);
    const struct writer *writer = write_format_named("pftrace")->writer;
    assert_true(writer->write(trace, output, &scene.warnings, &error));
    assert_true(output_commit(output, &error));
    struct trace *copy = trace_from_bytes(bytes.items, bytes.count, NULL);
    text_free(&bytes);
    return copy;
}

static void expect_same_nesting(bool abandons) {
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
        record_thread(seed, abandons);
        struct trace *copy = through_protobuf(scene.trace);
        struct text difference = {0};
        if (!traces_are_equal(scene.trace, copy, LISTING_EVERYTHING, &difference)) {
            fail_msg("seed %d:\n%s", (int)seed, text_string(&difference));
        }
        trace_free(copy);
    }
}

TEST(spans_that_share_their_times) {
    expect_same_nesting(false);
}

TEST(spans_that_were_cut_short) {
    expect_same_nesting(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_that_share_their_times),
        cmocka_unit_test(spans_that_were_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, scene_free);
}
