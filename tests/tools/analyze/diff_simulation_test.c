/* What the gate promises, shown on simulated machines with a fixed seed: at most 5% false alarms
 * on identical code, and at least 90% of 15% regressions caught with ten runs a side. */
#include "analyze/diff/diff.h"

#include "support/random_noise.h"

#include <math.h>
#include <stdio.h>

enum {
    TRIALS = 200,
    SPAN_NAMES = 20,
};

/* Standard deviations, as shares. */
struct machine {
    const char *name;
    double run_drift;        /* moves every span of a run together */
    double span_drift;       /* moves each name by itself */
    double disturbed_chance; /* of a run that takes up to three times as long */
    bool can_see;            /* is it quiet enough to show 15% in ten runs? */
    double pair_drift;       /* moves a pair of runs together, and makes the diff paired */
};

static const struct machine machines[] = {
    {"quiet", 0.005, 0.005, 0, true, 0},
    {"shared", 0.02, 0.01, 0, true, 0},
    {"busy", 0.04, 0.02, 0, true, 0},
    {"spans drift apart", 0, 0.04, 0, true, 0},
    {"some runs disturbed", 0.02, 0.01, 0.05, true, 0},
    {"hopeless", 0.25, 0.1, 0, false, 0},
    {"load comes and goes", 0.02, 0.01, 0, true, 0.3},
    {"paired and disturbed", 0.015, 0.01, 0.03, true, 0.3},
};

static const struct {
    enum metric_id metric;
    double sampling_noise;
} metrics[] = {
    {METRIC_P50, 0.01},
    {METRIC_P99, 0.05},
    {METRIC_TOTAL, 0.008},
};

/* The first name takes `regression` times as long. */
static void add_run(struct diff *diff, enum side side, const struct machine *machine, double load,
                    double regression, uint64_t *seed) {
    double run_factor = load * random_factor(seed, machine->run_drift);
    if (random_unit(seed) < machine->disturbed_chance) {
        run_factor *= 1.2 + 1.8 * random_unit(seed);
    }
    for (int span = 0; span < SPAN_NAMES; span++) {
        char name[] = {(char)('a' + span), 0};
        double duration_ns = 1e5 * run_factor * random_factor(seed, machine->span_drift);
        duration_ns *= span == 0 ? regression : 1;
        for (size_t i = 0; i < COUNT_OF(metrics); i++) {
            diff_add_value(diff, (struct run_id){side, diff->runs[side]},
                           (struct subject){SUBJECT_SPAN, name, "app"}, metrics[i].metric,
                           round(duration_ns * random_factor(seed, metrics[i].sampling_noise)));
        }
    }
    diff->runs[side]++;
}

/* Shares of the trials. */
struct outcomes {
    double failed;
    double passed;
};

static struct outcomes simulate(const struct machine *machine, int runs, double regression,
                                double limit) {
    uint64_t seed = 1;
    struct outcomes outcomes = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct diff diff = {.is_paired = machine->pair_drift > 0};
        for (int run = 0; run < runs; run++) {
            double load = diff.is_paired ? random_factor(&seed, machine->pair_drift) : 1;
            add_run(&diff, SIDE_BASE, machine, load, 1, &seed);
            add_run(&diff, SIDE_NEW, machine, load, regression, &seed);
        }
        diff_decide(&diff, limit, false);
        outcomes.failed += (diff.gate == GATE_FAILED) / (double)TRIALS;
        outcomes.passed += (diff.gate == GATE_PASSED) / (double)TRIALS;
        diff_free(&diff);
    }
    printf("%-20s %2d runs, %+3.0f%%: %5.1f%% failed, %5.1f%% passed\n", machine->name, runs,
           100 * (regression - 1), 100 * outcomes.failed, 100 * outcomes.passed);
    return outcomes;
}

TEST(identical_code_seldom_fails_even_with_no_tolerance) {
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct outcomes outcomes = simulate(&machines[i], DIFF_ADVISED_RUNS, 1, 0);
        assert_true(outcomes.failed <= 0.05);
        assert_true(!machines[i].can_see || outcomes.passed >= 0.9);
        assert_true(simulate(&machines[i], DIFF_MIN_RUNS, 1, 0).failed <= 0.05);
    }
}

TEST(ten_runs_catch_a_regression_or_say_that_they_cannot) {
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct outcomes outcomes = simulate(&machines[i], DIFF_ADVISED_RUNS, 1.15, 0.05);
        assert_true(machines[i].can_see ? outcomes.failed >= 0.9 : outcomes.passed <= 0.05);
    }
}

TEST(few_runs_seldom_let_a_regression_pass) {
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        assert_true(simulate(&machines[i], DIFF_MIN_RUNS, 1.15, 0.05).passed <= 0.05);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_code_seldom_fails_even_with_no_tolerance),
        cmocka_unit_test(ten_runs_catch_a_regression_or_say_that_they_cannot),
        cmocka_unit_test(few_runs_seldom_let_a_regression_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
