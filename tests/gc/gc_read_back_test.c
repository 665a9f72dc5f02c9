/* What a collector reads back, with no session running. */
#include "support/testing.h"

#include <etch/gc.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    STEP_NS = 1000000
};

static etch_gc *gc;

static int create(void **unused_state __attribute__((unused))) {
    gc = etch_gc_create("heap", ETCH_GC_CONSERVATIVE);
    return gc ? 0 : -1;
}

static int destroy(void **unused_state __attribute__((unused))) {
    etch_gc_destroy(gc);
    return 0;
}

static void take_a_step(void) {
    nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
}

static etch_gc_stats stats_of(etch_gc_cycle cycle) {
    etch_gc_stats stats = ETCH_GC_STATS_INIT;
    assert_int_equal(etch_gc_read_cycle(cycle, &stats), 0);
    return stats;
}

static etch_gc_stats totals(void) {
    etch_gc_stats stats = ETCH_GC_STATS_INIT;
    assert_int_equal(etch_gc_read_totals(gc, &stats), 0);
    return stats;
}

static etch_gc_cycle begin(void) {
    return etch_gc_cycle_begin(gc, "full", "alloc", 0);
}

TEST(a_cycle_gives_back_every_field) {
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "young", "explicit", ETCH_GC_FORCED);
    for (unsigned amount = ETCH_GC_FREED_BYTES; amount <= ETCH_GC_PROMOTED_BYTES; amount++) {
        etch_gc_add(cycle, amount, 1000 + amount);
        etch_gc_add(cycle, amount, -100);
    }
    etch_gc_heap(cycle, 80, 30);
    assert_int_equal(stats_of(cycle).cycles, 0);
    take_a_step();
    etch_gc_cycle_end(cycle);
    etch_gc_cycle_end(cycle);

    etch_gc_stats stats = stats_of(cycle);
    assert_string_equal(stats.kind, "young");
    assert_string_equal(stats.cause, "explicit");
    assert_int_equal(stats.flags, ETCH_GC_FORCED | ETCH_GC_CONSERVATIVE);
    const int64_t found[] = {
        stats.id,
        stats.cycles,
        stats.forced_cycles,
        stats.heap_before_bytes,
        stats.heap_after_bytes,
        stats.freed_bytes,
        stats.freed_objects,
        stats.freed_large_bytes,
        stats.freed_large_objects,
        stats.revoked_bytes,
        stats.scanned_bytes,
        stats.promoted_bytes,
    };
    const int64_t expected[] = {1, 1, 1, 80, 30, 900, 901, 902, 903, 904, 905, 906};
    assert_memory_equal(found, expected, sizeof expected);
    assert_true(stats.duration_ns >= STEP_NS);
    assert_int_equal(stats.throughput_bytes_per_s, 900000 / (stats.duration_ns / 1000000 + 1));
}

TEST(nested_phases_have_total_and_exclusive_time) {
    etch_gc_cycle cycle = begin();
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "outer");
    take_a_step();
    etch_gc_pause_begin(cycle);
    for (int i = 0; i < 2; i++) {
        etch_gc_phase_begin(cycle, ETCH_GC_COMPACT | ETCH_GC_CONCURRENT, "inner");
        take_a_step();
        etch_gc_phase_end(cycle);
    }
    etch_gc_pause_end(cycle);
    etch_gc_phase_end(cycle);

    etch_gc_stats stats = stats_of(cycle);
    const etch_gc_phase_stats *inner = &stats.phases[0];
    const etch_gc_phase_stats *outer = &stats.phases[1];
    assert_int_equal(stats.phases_listed, 2);
    assert_string_equal(inner->label, "inner");
    assert_int_equal(inner->kind, ETCH_GC_COMPACT | ETCH_GC_CONCURRENT);
    assert_int_equal(inner->count, 2);
    assert_in_range(inner->total_ns, 2 * STEP_NS, stats.pauses_ns[0]);
    assert_int_equal(inner->self_ns, inner->total_ns);
    assert_int_equal(outer->self_ns, outer->total_ns - inner->total_ns);
    assert_int_equal(stats.work_ns[ETCH_GC_MARK], outer->self_ns);
    assert_int_equal(stats.work_ns[ETCH_GC_COMPACT], inner->self_ns);
}

TEST(lazy_sweeping_is_charged_to_its_cycle) {
    etch_gc_cycle_end(begin());
    etch_gc_cycle swept = etch_gc_latest(gc);
    int64_t duration_ns = stats_of(swept).duration_ns;
    etch_gc_phase_begin(swept, ETCH_GC_LAZY_SWEEP, NULL);
    etch_gc_cycle next = begin();
    etch_gc_phase_end(etch_gc_latest(gc));
    etch_gc_add(swept, ETCH_GC_FREED_BYTES, 64);

    etch_gc_stats stats = stats_of(swept);
    assert_string_equal(stats.phases[0].label, "lazy_sweep");
    assert_int_equal(stats.freed_bytes, 64);
    assert_int_equal(stats.duration_ns, duration_ns);
    assert_int_equal(stats_of(next).phase_count, 0);
}

TEST(lists_are_cut_and_sums_are_not) {
    etch_gc_cycle cycle = begin();
    for (int i = 0; i < 100; i++) {
        char label[64];
        snprintf(label, sizeof label, "%046d\xc3\xa9 %d", 0, i);
        etch_gc_pause_begin(cycle);
        etch_gc_phase_begin(cycle, ETCH_GC_MARK, label);
        if (i == 99) {
            take_a_step();
        }
        etch_gc_phase_end(cycle);
        etch_gc_pause_end(cycle);
    }
    etch_gc_stats stats = stats_of(cycle);
    int64_t listed_ns = 0;
    for (size_t i = 0; i < ETCH_GC_LIST_LENGTH; i++) {
        listed_ns += stats.pauses_ns[i];
    }
    assert_int_equal(stats.pause_count, 100);
    assert_int_equal(stats.phase_count, 100);
    assert_int_equal(stats.phases_listed, ETCH_GC_LIST_LENGTH);
    assert_int_equal(strlen(stats.phases[0].label), 46);
    assert_true(stats.pause_total_ns >= listed_ns + STEP_NS);
    assert_true(stats.pause_max_ns >= STEP_NS && stats.work_ns[ETCH_GC_MARK] >= STEP_NS);
}

TEST(a_running_cycle_outlasts_any_number_inside_it) {
    etch_gc_cycle old = begin();
    etch_gc_cycle young[1000];
    for (int i = 0; i < 1000; i++) {
        young[i] = begin();
        etch_gc_add(young[i], ETCH_GC_FREED_OBJECTS, i);
        etch_gc_cycle_end(young[i]);
        if (i >= 8) {
            assert_int_equal(stats_of(young[i - 8]).freed_objects, i - 8);
        }
    }
    etch_gc_cycle_end(old);
    assert_int_equal(stats_of(old).cycles, 1);

    etch_gc_stats stats = ETCH_GC_STATS_INIT;
    assert_int_equal(etch_gc_read_cycle(young[0], &stats), -ENOENT);
    etch_gc_add(young[0], ETCH_GC_FREED_OBJECTS, 500);
    assert_int_equal(totals().freed_objects, 500000);
    assert_int_equal(totals().cycles, 1001);
}

TEST(many_cycles_may_run_at_once) {
    etch_gc_cycle cycles[300];
    for (int i = 0; i < 300; i++) {
        cycles[i] = begin();
        etch_gc_add(cycles[i], ETCH_GC_SCANNED_BYTES, i);
    }
    for (int i = 0; i < 300; i++) {
        etch_gc_cycle_end(cycles[i]);
        assert_int_equal(stats_of(cycles[i]).scanned_bytes, i);
    }
    assert_int_equal(totals().cycles, 300);
}

TEST(phases_past_the_depth_limit_still_pair) {
    etch_gc_cycle cycle = begin();
    etch_gc_phase_begin(cycle, ETCH_GC_COMPACT, "outermost");
    for (int i = 0; i < 1000; i++) {
        etch_gc_phase_begin(cycle, ETCH_GC_MARK, "deep");
    }
    for (int i = 0; i < 1000; i++) {
        etch_gc_phase_end(cycle);
    }
    assert_int_equal(stats_of(cycle).phases_listed, 1);
    etch_gc_phase_end(cycle);
    assert_int_equal(stats_of(cycle).phase_count, 512);
}

TEST(each_fiber_has_its_own_phases) {
    etch_gc_cycle cycle = begin();
    etch_fiber *fiber = etch_fiber_create("waiter");
    etch_fiber_switch(fiber);
    etch_gc_phase_begin(cycle, ETCH_GC_STALL, "wait");
    etch_fiber_switch(NULL);
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "step");
    etch_fiber_switch(fiber);
    etch_gc_phase_end(cycle);
    assert_string_equal(stats_of(cycle).phases[0].label, "wait");
    etch_fiber_destroy(fiber);
    etch_gc_phase_end(cycle);
    assert_string_equal(stats_of(cycle).phases[1].label, "step");
}

TEST(older_and_newer_structs_are_filled_to_their_size) {
    etch_gc_cycle cycle = begin();
    struct {
        etch_gc_stats known;
        uint64_t added_later;
    } stats;
    memset(&stats, 0xff, sizeof stats);
    stats.known.size = offsetof(etch_gc_stats, start_ns);
    assert_int_equal(etch_gc_read_cycle(cycle, &stats.known), 0);
    assert_string_equal(stats.known.cause, "alloc");
    assert_int_equal(stats.known.start_ns, -1);

    stats.known.size = sizeof stats;
    assert_int_equal(etch_gc_read_totals(gc, &stats.known), 0);
    assert_int_equal(stats.known.size, sizeof stats);
    assert_int_equal(stats.added_later, 0);

    stats.known.size = 0;
    assert_int_equal(etch_gc_read_cycle(cycle, &stats.known), -EINVAL);
}

TEST(misuse_is_harmless_and_errno_is_kept) {
    etch_gc_cycle cycles[] = {etch_gc_cycle_begin(NULL, NULL, NULL, 0), etch_gc_latest(gc),
                              etch_gc_cycle_begin(gc, NULL, NULL, ~0U)};
    errno = EDOM;
    for (size_t i = 0; i < 3; i++) {
        etch_gc_pause_end(cycles[i]);
        etch_gc_phase_end(cycles[i]);
        etch_gc_phase_begin(cycles[i], 77, NULL);
        etch_gc_phase_end(cycles[i]);
        etch_gc_add(cycles[i], 77, 1);
        etch_gc_add(cycles[i], ETCH_GC_FREED_BYTES, -5);
        etch_gc_heap(cycles[i], 1, 1);
        etch_gc_cycle_end(cycles[i]);
    }
    assert_int_equal(etch_gc_dump_cycle(cycles[0], -1), -EINVAL);
    assert_int_equal(etch_gc_dump_cycle(cycles[1], -1), -ENOENT);
    assert_int_equal(etch_gc_dump_cycle(cycles[2], -1), -EBADF);
    assert_int_equal(errno, EDOM);

    etch_gc_stats stats = totals();
    assert_int_equal(stats.pause_count, 0);
    assert_int_equal(stats.phases[0].kind, ETCH_GC_OTHER);
    assert_int_equal(stats.freed_bytes, -10);
    assert_int_equal(stats.throughput_bytes_per_s, 0);
}

TEST(the_dump_is_text) {
    etch_gc_cycle cycle = begin();
    etch_gc_phase_begin(cycle, ETCH_GC_MARK | ETCH_GC_CONCURRENT, "trace");
    etch_gc_phase_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_BYTES, INT64_MIN);
    etch_gc_heap(cycle, 80, 30);

    int ends[2];
    char text[2048] = {0};
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(etch_gc_dump_cycle(cycle, ends[1]), 0);
    etch_gc_cycle_end(cycle);
    assert_int_equal(etch_gc_dump_totals(gc, ends[1]), 0);
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    close(ends[0]);
    close(ends[1]);
    assert_non_null(strstr(text, "heap cycle 1: full, alloc, conservative, still running\n"));
    assert_non_null(strstr(text, "freed: -9223372036854775808 bytes"));
    assert_non_null(strstr(text, "heap: 80 -> 30 bytes\n  phase trace (concurrent mark): 1,"));
    assert_non_null(strstr(text, "\nheap totals: 1 cycle, 0 forced"));
}

#define WITH_COLLECTOR(test) cmocka_unit_test_setup_teardown(test, create, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_COLLECTOR(a_cycle_gives_back_every_field),
        WITH_COLLECTOR(nested_phases_have_total_and_exclusive_time),
        WITH_COLLECTOR(lazy_sweeping_is_charged_to_its_cycle),
        WITH_COLLECTOR(lists_are_cut_and_sums_are_not),
        WITH_COLLECTOR(a_running_cycle_outlasts_any_number_inside_it),
        WITH_COLLECTOR(many_cycles_may_run_at_once),
        WITH_COLLECTOR(phases_past_the_depth_limit_still_pair),
        WITH_COLLECTOR(each_fiber_has_its_own_phases),
        WITH_COLLECTOR(older_and_newer_structs_are_filled_to_their_size),
        WITH_COLLECTOR(misuse_is_harmless_and_errno_is_kept),
        WITH_COLLECTOR(the_dump_is_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
