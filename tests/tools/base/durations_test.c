/* Percentiles are found by counting and by radix. A plain sort must give the same. */
#include "base/durations.h"
#include "base/units.h"
#include "support/testing.h"

#include <stdlib.h>

static int compare(const void *a_item, const void *b_item) {
    int64_t a = *(const int64_t *)a_item;
    int64_t b = *(const int64_t *)b_item;
    return (a > b) - (a < b);
}

TEST(percentiles_are_those_of_nearest_rank) {
    static int64_t sorted[1000];
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        struct durations durations = {0};
        size_t count = 1 + random_below(&seed, COUNT_OF(sorted));
        for (size_t i = 0; i < count; i++) {
            sorted[i] = (int64_t)random_below(&seed, (uint64_t)1 << round % 40);
            durations_add(&durations, sorted[i]);
        }
        qsort(sorted, count, sizeof *sorted, compare);
        struct distribution found = durations_distribution(&durations);
        assert_int_equal(found.min_ns, sorted[0]);
        assert_int_equal(found.p50_ns, sorted[(count - 1) / 2]);
        assert_int_equal(found.p90_ns, sorted[count - count / 10 - 1]);
        assert_int_equal(found.p99_ns, sorted[count - count / 100 - 1]);
        assert_int_equal(found.max_ns, sorted[count - 1]);
        durations_free(&durations);
    }
}

TEST(large_bags_that_are_merged_keep_every_value) {
    static int64_t sorted[200000];
    struct durations bags[2] = {0};
    uint64_t seed = 1;
    long double total_ns = 0;
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        sorted[i] = (int64_t)random_below(&seed, (uint64_t)1 << i % 36);
        total_ns += (long double)sorted[i];
        durations_add(&bags[i % 10 != 0], sorted[i]);
    }
    durations_merge(&bags[0], &bags[1]);
    qsort(sorted, COUNT_OF(sorted), sizeof *sorted, compare);
    for (size_t rank = 0; rank < COUNT_OF(sorted); rank += 9973) {
        assert_int_equal(durations_at_rank(&bags[0], rank), sorted[rank]);
    }
    long double found_ns;
    assert_int_equal(durations_count_above(&bags[0], -1, &found_ns), COUNT_OF(sorted));
    assert_true(found_ns == total_ns);
    durations_free(&bags[0]);
    durations_free(&bags[1]);
}

TEST(an_empty_bag_has_no_figures) {
    struct durations durations = {0};
    struct histogram histogram;
    durations_histogram(&durations, &histogram);
    assert_int_equal(histogram.count, 0);
    assert_int_equal(durations_distribution(&durations).p50_ns, UNKNOWN);
}

TEST(a_histogram_runs_from_the_first_used_bucket_to_the_last) {
    struct durations durations = {0};
    durations_add(&durations, 20);
    durations_add(&durations, 49);
    durations_add(&durations, 100);
    struct histogram histogram;
    durations_histogram(&durations, &histogram);
    struct histogram_bucket expected[] = {{20, 50, 2}, {50, 100, 0}, {100, 200, 1}};
    assert_int_equal(histogram.count, COUNT_OF(expected));
    assert_memory_equal(histogram.buckets, expected, sizeof expected);

    durations_add(&durations, 0);
    durations_add(&durations, INT64_MAX);
    durations_histogram(&durations, &histogram);
    assert_int_equal(histogram.buckets[0].count, 1);
    assert_int_equal(histogram.buckets[histogram.count - 1].count, 1);
    durations_free(&durations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_those_of_nearest_rank),
        cmocka_unit_test(large_bags_that_are_merged_keep_every_value),
        cmocka_unit_test(an_empty_bag_has_no_figures),
        cmocka_unit_test(a_histogram_runs_from_the_first_used_bucket_to_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
