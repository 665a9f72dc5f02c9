/* The gate's rules, on simulated benchmarks with a fixed seed: identical code breaks one in under
 * 5% of comparisons, and a build that hangs or gives up breaks one in at least 95%. */
#include "analyze/diff/rules.h"

#include "support/random_noise.h"

#include <stdio.h>

enum {
    TRIALS = 200,
    SPAN_NAMES = 20,
    USUAL_COUNT = 2000,
};

/* Drifts are standard deviations of the number of spans, as shares. */
struct benchmark {
    const char *name;
    double run_drift;
    double name_drift;
    uint64_t most_in_flight; /* at the exit, of each name */
};

static const struct benchmark benchmarks[] = {
    {"fixed work", 0, 0, 0},
    {"random work", 0, 0.05, 0},
    {"fixed time", 0.05, 0.01, 4},
    {"fixed time, busy", 0.15, 0.05, 4},
};

struct build {
    const char *name;
    double work_share; /* of the base's */
    double hung_share; /* of the first name's spans */
};

static const struct build identical = {"identical", 1, 0};
static const struct build broken_builds[] = {
    {"40% hang", 1, 0.4},
    {"0.1% hang", 1, 0.001},
    {"half the work", 0.5, 0},
    {"1% of the work", 0.01, 0},
};

static void add_run(struct rules *rules, enum side side, const struct benchmark *benchmark,
                    const struct build *build, uint64_t *seed) {
    rules_add_run(rules, side, (struct run_outcome){.path = "run"});
    double run_count = USUAL_COUNT * build->work_share * random_factor(seed, benchmark->run_drift);
    for (int span = 0; span < SPAN_NAMES; span++) {
        char name[] = {(char)('a' + span), 0};
        double count = run_count * random_factor(seed, benchmark->name_drift);
        uint64_t hung = span == 0 ? (uint64_t)(count * build->hung_share) : 0;
        struct name_work work = {
            .finished = (uint64_t)count - hung,
            .unfinished = hung + random_below(seed, benchmark->most_in_flight + 1),
            .overdue = hung,
            .time_share = 1.0 / SPAN_NAMES,
            .count_share = 1.0 / SPAN_NAMES,
        };
        rules_add_work(rules, side, (struct subject){SUBJECT_SPAN, name, "app"}, work);
    }
}

/* Returns the share of the trials in which a rule was broken. */
static double simulate(const struct benchmark *benchmark, const struct build *build, int runs) {
    uint64_t seed = 1;
    int broken_count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct rules rules = {0};
        for (int run = 0; run < runs; run++) {
            add_run(&rules, SIDE_BASE, benchmark, &identical, &seed);
            add_run(&rules, SIDE_NEW, benchmark, build, &seed);
        }
        broken_count += rules_check(&rules, 0.05) > 0;
        rules_free(&rules);
    }
    double share = broken_count / (double)TRIALS;
    printf("%-17s %-15s %2d runs: %5.1f%% failed\n", benchmark->name, build->name, runs,
           100 * share);
    return share;
}

TEST(identical_code_seldom_breaks_a_rule) {
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        assert_true(simulate(&benchmarks[i], &identical, DIFF_ADVISED_RUNS) < 0.05);
        assert_true(simulate(&benchmarks[i], &identical, DIFF_MIN_RUNS) < 0.05);
    }
}

TEST(a_build_that_hangs_or_gives_up_breaks_one) {
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        for (size_t build = 0; build < COUNT_OF(broken_builds); build++) {
            assert_true(simulate(&benchmarks[i], &broken_builds[build], DIFF_ADVISED_RUNS) >= 0.95);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_code_seldom_breaks_a_rule),
        cmocka_unit_test(a_build_that_hangs_or_gives_up_breaks_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
