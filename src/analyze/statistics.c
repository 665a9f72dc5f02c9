/* The tests of significance that `diff` and `explain` stand on.
 *
 * Noise in timings multiplies, so the tests work on logarithms. One run that a neighbour disturbed
 * can hold most of the variance and hide any change. Where that has plainly happened, the ends of
 * both sides are trimmed, which is Yuen's form of Welch's test. */
#include "analyze/statistics.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

enum {
    FRACTION_MAX_TERMS = 500,
    BISECTION_STEPS = 50,
    TRIMMED_ONE_IN = 5, /* at each end */
};

/* Trimming must shrink the standard error this much, which well-behaved noise seldom allows. */
static const double trimming_gain = 2;
static const double interval_chance = 0.05;

static double away_from_zero(double value) {
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22) and Lentz's
 * method. It converges quickly for x below (a + 1) / (a + b + 2). */
static double beta_by_fraction(double x, double a, double b) {
    double fraction = 1;
    double numerators = 1;
    double denominators = 0;
    for (int term = 1; term <= FRACTION_MAX_TERMS; term++) {
        int m = term / 2;
        double above = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        double coefficient = above * x / ((a + term - 1) * (a + term));
        denominators = 1 / away_from_zero(1 + coefficient * denominators);
        numerators = away_from_zero(1 + coefficient / numerators);
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-13) {
            break;
        }
    }
    double log_front = lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x);
    return exp(log_front) / (a * fraction);
}

static double incomplete_beta(double x, double a, double b) {
    if (x < (a + 1) / (a + b + 2)) {
        return beta_by_fraction(x, a, b);
    }
    return 1 - beta_by_fraction(1 - x, b, a);
}

double binomial_tail(double successes, double trials, double chance) {
    return incomplete_beta(chance, successes, trials - successes + 1);
}

double student_tails(double t, double freedom) {
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

double student_critical(double chance, double freedom) {
    double low = 0;
    double high = 1;
    while (student_tails(high, freedom) > chance) {
        low = high;
        high *= 2;
    }
    for (int step = 0; step < BISECTION_STEPS && high - low > 1e-7 * high; step++) {
        double middle = (low + high) / 2;
        if (student_tails(middle, freedom) > chance) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return (low + high) / 2;
}

static bool number_before(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const double *)a < *(const double *)b;
}

void numbers_sort(double *numbers, size_t count) {
    sort_stable(numbers, count, sizeof *numbers, number_before, NULL);
}

/* The mean of one side's logarithms, and how well it is known. */
struct location {
    double mean;
    double squared_error;
    double freedom;
};

/* Leaves out `trimmed` measurements at each end. */
static struct location locate(struct measurements side, double step, size_t trimmed) {
    size_t count = side.count;
    double *logs = memory_allocate(count, sizeof *logs);
    for (size_t i = 0; i < count; i++) {
        logs[i] = log(fmax(side.items[i], step / 2));
    }
    numbers_sort(logs, count);

    double kept = (double)(count - 2 * trimmed);
    double kept_sum = 0;
    for (size_t i = trimmed; i < count - trimmed; i++) {
        kept_sum += logs[i];
    }

    /* The spread is that of all of them, with the trimmed ones moved in to the nearest kept. */
    double least = logs[trimmed];
    double most = logs[count - trimmed - 1];
    double centre = (kept_sum + (double)trimmed * (least + most)) / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += pow(fmin(fmax(logs[i], least), most) - centre, 2);
    }
    memory_free(logs);

    double mean = kept_sum / kept;
    double rounding_variance = pow(step / exp(mean), 2) / 12;
    double variance = fmax(squares / fmax(kept - 1, 1), fmax(rounding_variance, 1e-18));
    return (struct location){mean, variance / kept, kept - 1};
}

/* A side that is all zeroes is shown as zero, not as the half step that stood in for it. */
static double undo_logarithm(struct location location, double step) {
    double value = exp(location.mean);
    return value < step * 0.500001 ? 0 : value;
}

double geometric_mean(struct measurements measurements, double step) {
    return undo_logarithm(locate(measurements, step, 0), step);
}

static struct ratio_estimate welch(struct location before, struct location after, double step) {
    double difference = after.mean - before.mean;
    struct ratio_estimate estimate = {
        .before = undo_logarithm(before, step),
        .after = undo_logarithm(after, step),
        .ratio = exp(difference),
        .low = NAN,
        .high = NAN,
        .log_error = NAN,
        .p_value = NAN,
    };
    if (before.freedom < 1 || after.freedom < 1) {
        return estimate;
    }
    double squared_error = before.squared_error + after.squared_error;
    double freedom = pow(squared_error, 2) / (pow(before.squared_error, 2) / before.freedom +
                                              pow(after.squared_error, 2) / after.freedom);
    estimate.log_error = sqrt(squared_error);
    estimate.p_value = student_tails(difference / estimate.log_error, freedom);
    double margin = student_critical(interval_chance, freedom) * estimate.log_error;
    estimate.low = exp(difference - margin);
    estimate.high = exp(difference + margin);
    return estimate;
}

struct ratio_estimate ratio_estimate(struct measurements before, struct measurements after,
                                     double step) {
    struct location whole_before = locate(before, step, 0);
    struct location whole_after = locate(after, step, 0);
    struct location trimmed_before = locate(before, step, before.count / TRIMMED_ONE_IN);
    struct location trimmed_after = locate(after, step, after.count / TRIMMED_ONE_IN);
    double whole_error = sqrt(whole_before.squared_error + whole_after.squared_error);
    double trimmed_error = sqrt(trimmed_before.squared_error + trimmed_after.squared_error);
    if (trimmed_error * trimming_gain >= whole_error) {
        return welch(whole_before, whole_after, step);
    }
    /* This is a second look at the same data, and pays for it. */
    struct ratio_estimate estimate = welch(trimmed_before, trimmed_after, step);
    estimate.p_value = estimate.p_value > 0.5 ? 1 : 2 * estimate.p_value;
    return estimate;
}

double holm_threshold(double *p_values, size_t count, double level) {
    numbers_sort(p_values, count);
    double threshold = -1;
    for (size_t rank = 0; rank < count && p_values[rank] * (double)(count - rank) <= level;
         rank++) {
        threshold = p_values[rank];
    }
    return threshold;
}
