/* The tests of significance that `diff` and `explain` stand on. */
#ifndef ETCH_ANALYZE_STATISTICS_H
#define ETCH_ANALYZE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* The chance of at least so many successes, which need not be a whole number but is above 0. */
double binomial_tail(double successes, double trials, double chance);
/* The chance that Student's t lies further from zero than `t`, on either side. */
double student_tails(double t, double freedom);
/* The t for which student_tails() is `chance`. */
double student_critical(double chance, double freedom);

/* Measurements of one thing, none of them negative. */
struct measurements {
    const double *items;
    size_t count;
};

/* How `after` compares with `before`, by Welch's test on logarithms. */
struct ratio_estimate {
    double before; /* geometric means */
    double after;
    double ratio;

    /* NaN unless each side has two measurements. */
    double low; /* the 95% interval of the ratio */
    double high;
    double log_error; /* the standard error of the ratio's logarithm */
    double p_value;   /* two-sided, against a ratio of 1 */
};

/* Each side needs a measurement. `step` is the least difference that the instrument shows: it is
 * a floor under the noise, and a zero counts as half of it. */
struct ratio_estimate ratio_estimate(struct measurements before, struct measurements after,
                                     double step);
double geometric_mean(struct measurements measurements, double step);

/* Holm's method: the p-values up to the result are significant, and the chance that any of them
 * is so by luck is at most `level`. Negative if none is. Sorts the p-values. */
double holm_threshold(double *p_values, size_t count, double level);

void numbers_sort(double *numbers, size_t count);

#endif
