/* The distributions and tests, against tabulated and hand-worked values. */
#include "analyze/statistics.h"

#include "base/memory.h"
#include "support/testing.h"

#include <math.h>

#define MEASURED(...) \
    ((struct measurements){(double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})

static void assert_near(double got, double wanted) {
    if (!(fabs(got - wanted) <= 1e-3 * fabs(wanted))) {
        fail_msg("got %g, wanted %g", got, wanted);
    }
}

TEST(binomial_tails_match_sums_by_hand) {
    assert_near(binomial_tail(3, 3, 0.1), 0.001);
    assert_near(binomial_tail(1, 2, 0.5), 0.75);
    assert_near(binomial_tail(8, 10, 0.5), 56.0 / 1024);
}

TEST(critical_values_match_the_tables) {
    static const struct {
        double chance;
        double freedom;
        double t;
    } rows[] = {
        {0.05, 1, 12.706}, {0.05, 4, 2.776},   {0.05, 18, 2.101},  {0.001, 18, 3.922},
        {0.5, 10, 0.700},  {0.001, 2, 31.599}, {0.05, 1e4, 1.960},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_near(student_critical(rows[i].chance, rows[i].freedom), rows[i].t);
    }
}

TEST(tails_match_the_closed_forms) {
    for (int power = -6; power < 12; power++) {
        double t = ldexp(1, power);
        assert_near(student_tails(t, 1), 2 / M_PI * atan(1 / t));
        assert_near(student_tails(-t, 2), 1 - t / sqrt(2 + t * t));
    }
    assert_near(student_tails(0, 7), 1);
}

TEST(welch_works_on_logarithms) {
    /* In powers of two: means 11 and 14, each with variance 1, so 4 degrees of freedom. */
    struct ratio_estimate estimate =
        ratio_estimate(MEASURED(1024, 2048, 4096), MEASURED(8192, 16384, 32768), 1);
    assert_near(estimate.before, 2048);
    assert_near(estimate.ratio, 8);
    assert_near(estimate.low, exp2(3 - 2.7764 * sqrt(2.0 / 3)));
    assert_near(estimate.high, exp2(3 + 2.7764 * sqrt(2.0 / 3)));
    assert_near(estimate.p_value, student_tails(3 / sqrt(2.0 / 3), 4));
}

TEST(one_measurement_gives_no_interval) {
    struct ratio_estimate estimate = ratio_estimate(MEASURED(100), MEASURED(150, 150), 1);
    assert_near(estimate.ratio, 1.5);
    assert_true(isnan(estimate.low) && isnan(estimate.high) && isnan(estimate.p_value));
}

TEST(a_disturbed_run_does_not_hide_a_change) {
    struct ratio_estimate estimate =
        ratio_estimate(MEASURED(990, 1000, 1010, 995, 1005, 1002, 3000),
                       MEASURED(1190, 1200, 1210, 1195, 1205, 1202, 1198), 1);
    assert_true(estimate.low > 1.15 && estimate.high < 1.25);
}

TEST(holm_stops_at_the_first_failure) {
    double some[] = {0.04, 0.01, 0.03, 0.015};
    assert_near(holm_threshold(some, COUNT_OF(some), 0.05), 0.015);
    double none[] = {0.03, 0.03};
    assert_true(holm_threshold(none, COUNT_OF(none), 0.05) < 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binomial_tails_match_sums_by_hand),
        cmocka_unit_test(critical_values_match_the_tables),
        cmocka_unit_test(tails_match_the_closed_forms),
        cmocka_unit_test(welch_works_on_logarithms),
        cmocka_unit_test(one_measurement_gives_no_interval),
        cmocka_unit_test(a_disturbed_run_does_not_hide_a_change),
        cmocka_unit_test(holm_stops_at_the_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
