/* The MMU and the interval sets under it, against brute force. */
#include "gc/measure/mmu.h"
#include "support/testing.h"

enum {
    LIFE_NS = 200
};

/* Random intervals that may overlap, and which nanoseconds they cover. */
static struct intervals random_pauses(uint64_t *seed, bool is_paused[LIFE_NS]) {
    struct intervals pauses = {0};
    uint64_t longest_ns = 1 + random_below(seed, 40);
    for (uint64_t count = random_below(seed, 20); count > 0; count--) {
        int64_t start_ns = (int64_t)random_below(seed, LIFE_NS);
        int64_t end_ns = time_min(LIFE_NS, start_ns + (int64_t)random_below(seed, longest_ns + 1));
        intervals_add(&pauses, (struct interval){0, start_ns, end_ns, 0});
        for (int64_t ns = start_ns; ns < end_ns; ns++) {
            is_paused[ns] = true;
        }
    }
    intervals_finish(&pauses);
    return pauses;
}

static int64_t count_paused(const bool is_paused[LIFE_NS], int64_t from_ns, int64_t to_ns) {
    int64_t count = 0;
    for (int64_t ns = from_ns; ns < to_ns; ns++) {
        count += is_paused[ns];
    }
    return count;
}

TEST(mmu_equals_the_worst_of_every_window) {
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        bool is_paused[LIFE_NS] = {0};
        struct intervals pauses = random_pauses(&seed, is_paused);
        int64_t window_ns = 1 + (int64_t)random_below(&seed, LIFE_NS + 20);
        int64_t length_ns = time_min(window_ns, LIFE_NS);
        int64_t worst_ns = 0;
        for (int64_t start_ns = 0; start_ns + length_ns <= LIFE_NS; start_ns++) {
            worst_ns = time_max(worst_ns, count_paused(is_paused, start_ns, start_ns + length_ns));
        }

        struct gc_utilisation found =
            mmu_for_window((struct interval_slice){pauses.items, pauses.count},
                           (struct extent){true, 0, LIFE_NS}, window_ns);
        assert_true(found.value == (double)(length_ns - worst_ns) / (double)length_ns);
        assert_int_equal(found.worst_end_ns - found.worst_start_ns, length_ns);
        assert_in_range(found.worst_start_ns, 0, LIFE_NS - length_ns);
        assert_int_equal(count_paused(is_paused, found.worst_start_ns, found.worst_end_ns),
                         worst_ns);
        VECTOR_FREE(&pauses);
    }
}

TEST(intervals_within_cover_each_moment_once) {
    uint64_t seed = 2;
    for (int round = 0; round < 3000; round++) {
        bool is_paused[LIFE_NS] = {0};
        struct intervals pauses = random_pauses(&seed, is_paused);
        int64_t from_ns = (int64_t)random_below(&seed, LIFE_NS);
        int64_t to_ns = (int64_t)random_below(&seed, LIFE_NS);
        struct interval_slice found = intervals_within(&pauses, 0, from_ns, to_ns);
        int64_t covered_ns = 0;
        for (size_t i = 0; i < found.count; i++) {
            struct interval cut = interval_cut(found.items[i], from_ns, to_ns);
            assert_true(cut.start_ns < cut.end_ns);
            covered_ns += cut.end_ns - cut.start_ns;
        }
        assert_int_equal(covered_ns, count_paused(is_paused, from_ns, to_ns));
        assert_int_equal(intervals_within(&pauses, 1, 0, LIFE_NS).count, 0);
        VECTOR_FREE(&pauses);
    }
}

TEST(throughput_is_exact_and_never_overflows) {
    assert_int_equal(gc_throughput_bytes_per_s(1987584, 1885000000), 1053862);
    assert_int_equal(gc_throughput_bytes_per_s(7, 999999), 7000);
    assert_int_equal(gc_throughput_bytes_per_s(-1, 1000000), 0);
    assert_int_equal(gc_throughput_bytes_per_s(INT64_MAX, 0), INT64_MAX);
    assert_int_equal(gc_throughput_bytes_per_s(INT64_MAX, 1999000000), INT64_MAX / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mmu_equals_the_worst_of_every_window),
        cmocka_unit_test(intervals_within_cover_each_moment_once),
        cmocka_unit_test(throughput_is_exact_and_never_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
