#include "analyze/explain/choose/division.h"

#include "base/sort.h"

#include <math.h>

enum {
    /* Rarer names are listed among the worst tails only if there are no others. */
    TAIL_MIN_COUNT = 20,
    QUANTILES = 100,
    HUMPS_MIN_COUNT = 50,
    HUMP_MIN_QUANTILES = 5,
    HUMP_TO_VALLEY = 3, /* each hump is at least so many times as dense as the valley */
};

static const double default_percent = 1;
/* Density is counted within this factor either way: wide enough that durations rounded to whole
 * microseconds leave no valley between 1 and 2. */
static const double density_reach = 1.5;
static const double density_step = 1.1;

struct name_durations *duration_table_add(struct duration_table *table, string_id name) {
    VECTOR_EXTEND(&table->places, (size_t)name + 1);
    if (!table->places.items[name]) {
        VECTOR_PUSH(&table->names, (struct name_durations){.name = name});
        table->places.items[name] = (uint32_t)table->names.count;
    }
    return &table->names.items[table->places.items[name] - 1];
}

void duration_table_merge(struct duration_table *table, const struct duration_table *other) {
    for (size_t i = 0; i < other->names.count; i++) {
        const struct name_durations *from = &other->names.items[i];
        struct name_durations *to = duration_table_add(table, from->name);
        durations_merge(&to->eligible, &from->eligible);
        durations_merge(&to->others, &from->others);
        to->incomplete_count += from->incomplete_count;
    }
}

void duration_table_free(struct duration_table *table) {
    for (size_t i = 0; i < table->names.count; i++) {
        durations_free(&table->names.items[i].eligible);
        durations_free(&table->names.items[i].others);
    }
    VECTOR_FREE(&table->names);
    VECTOR_FREE(&table->places);
}

static size_t count_slow(struct name_durations *durations, const struct slow_choice *choice) {
    size_t count = durations_count(&durations->eligible);
    long double unused_ns;
    if (choice->rule == SLOW_ABOVE) {
        return durations_count_above(&durations->eligible, choice->above_ns, &unused_ns);
    }
    if (choice->rule == SLOW_COUNT) {
        return choice->count < count ? choice->count : count;
    }
    if (choice->rule == SLOW_DEFAULT && (choice->where_key || durations->are_fired)) {
        return count;
    }
    double percent = choice->rule == SLOW_SHARE ? choice->percent : default_percent;
    /* A little less, so that 0.1% of 1,000 is not rounded up to 2. */
    return (size_t)ceil((double)count * percent / 100 * (1 - 1e-14));
}

struct division division_make(struct name_durations *durations, const struct slow_choice *choice) {
    struct durations *eligible = &durations->eligible;
    long double eligible_ns;
    long double others_ns;
    size_t count = durations_count_above(eligible, -1, &eligible_ns);
    size_t other_count =
        durations_count_above(&durations->others, -1, &others_ns) - durations->repeated_count;
    others_ns -= durations->repeated_ns;
    struct division division = {.slow_count = count_slow(durations, choice),
                                .border_ns = INT64_MAX};
    division.typical_count = count + other_count - division.slow_count;
    long double slow_ns = 0;
    if (division.slow_count) {
        long double unused_ns;
        division.border_ns = durations_at_rank(eligible, count - division.slow_count);
        size_t longer = durations_count_above(eligible, division.border_ns, &slow_ns);
        division.at_border =
            durations_count_above(eligible, division.border_ns - 1, &unused_ns) - longer;
        division.slow_at_border = division.slow_count - longer;
        slow_ns += (long double)division.border_ns * division.slow_at_border;
        division.slow_mean_ns = slow_ns / division.slow_count;
    }
    if (division.typical_count) {
        division.typical_mean_ns = (eligible_ns + others_ns - slow_ns) / division.typical_count;
    }
    return division;
}

bool division_has_tail(const struct division *division) {
    long double extra_ns = division->slow_mean_ns - division->typical_mean_ns;
    return extra_ns >= 1 && extra_ns >= LEAST_TAIL * division->typical_mean_ns;
}

/* How many of the quantiles lie below a duration. */
static size_t count_below(const int64_t *quantiles_ns, double duration_ns) {
    size_t count = 0;
    while (count < QUANTILES && (double)quantiles_ns[count] < duration_ns) {
        count++;
    }
    return count;
}

static size_t density_at(const int64_t *quantiles_ns, double duration_ns) {
    return count_below(quantiles_ns, duration_ns * density_reach) -
           count_below(quantiles_ns, duration_ns / density_reach);
}

/* Looks, on a scale of logarithms, for the deepest valley that has a peak on either side. Returns
 * how many quantiles lie below it, or 0. */
static size_t find_valley(const int64_t *quantiles_ns) {
    size_t zeros = count_below(quantiles_ns, 1);
    if (zeros == QUANTILES) {
        return 0;
    }
    double least_ns = (double)quantiles_ns[zeros];
    size_t steps =
        (size_t)(log((double)quantiles_ns[QUANTILES - 1] / least_ns) / log(density_step)) + 2;
    size_t *densities = memory_allocate(steps, sizeof *densities);
    size_t *peak_after = memory_allocate(steps + 1, sizeof *peak_after);
    for (size_t i = steps; i-- > 0;) {
        densities[i] = density_at(quantiles_ns, least_ns * pow(density_step, (double)i));
        peak_after[i] = densities[i] > peak_after[i + 1] ? densities[i] : peak_after[i + 1];
    }
    size_t below = 0;
    size_t deepest = 0;
    for (size_t i = 0, peak_before = 0; i < steps; i++) {
        peak_before = densities[i] > peak_before ? densities[i] : peak_before;
        size_t peak = peak_before < peak_after[i] ? peak_before : peak_after[i];
        if (peak >= HUMP_MIN_QUANTILES && peak >= HUMP_TO_VALLEY * densities[i] &&
            peak - densities[i] > deepest) {
            deepest = peak - densities[i];
            below = count_below(quantiles_ns, least_ns * pow(density_step, (double)i));
        }
    }
    memory_free(densities);
    memory_free(peak_after);
    return below;
}

static void find_humps(struct durations *all, struct explanation *explanation) {
    size_t count = durations_count(all);
    if (count < HUMPS_MIN_COUNT) {
        return;
    }
    size_t ranks[QUANTILES];
    int64_t quantiles_ns[QUANTILES];
    for (size_t i = 0; i < QUANTILES; i++) {
        ranks[i] = (2 * i + 1) * count / (2 * QUANTILES);
    }
    durations_at_ranks(all, ranks, QUANTILES, quantiles_ns);
    size_t below = find_valley(quantiles_ns);
    if (below) {
        double share = (double)below / QUANTILES;
        explanation->has_humps = true;
        explanation->humps[0] = (struct hump){share, quantiles_ns[below / 2]};
        explanation->humps[1] = (struct hump){1 - share, quantiles_ns[(below + QUANTILES) / 2]};
    }
}

void division_describe(const struct division *division, struct name_durations *durations,
                       struct explanation *explanation) {
    explanation->count = division->slow_count + division->typical_count - durations->open_count;
    explanation->incomplete_count = durations->incomplete_count;
    explanation->oldest_open_ns = durations->oldest_open_ns;
    explanation->slow_count = division->slow_count;
    explanation->open_count = durations->open_count;
    explanation->typical_count = division->typical_count;
    explanation->are_fired = durations->are_fired;
    explanation->slow_ns = llroundl(division->slow_mean_ns);
    explanation->typical_ns = llroundl(division->typical_mean_ns);
    explanation->extra_ns = llroundl(division->slow_mean_ns - division->typical_mean_ns);
    explanation->has_tail = division_has_tail(division);

    struct durations merged = {0};
    struct durations *all = &durations->eligible;
    if (durations->repeated_count) {
        all = &durations->others;
    } else if (durations_count(&durations->others)) {
        durations_merge(&merged, &durations->eligible);
        durations_merge(&merged, &durations->others);
        all = &merged;
    }
    struct distribution distribution = durations_distribution(all);
    explanation->median_ns = distribution.p50_ns;
    explanation->max_ns = distribution.max_ns;
    find_humps(all, explanation);
    durations_free(&merged);
}

struct tail {
    string_id name;
    bool is_rare;
    bool has_fired;
    long double lost_ns; /* what the slow spans together took beyond typical ones */
};

static bool tail_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct tail *first = a;
    const struct tail *second = b;
    if (first->has_fired != second->has_fired) {
        return first->has_fired;
    }
    if (first->is_rare != second->is_rare) {
        return second->is_rare;
    }
    return first->lost_ns != second->lost_ns ? first->lost_ns > second->lost_ns
                                             : first->name < second->name;
}

name_vector duration_table_worst_tails(const struct duration_table *table,
                                       const struct slow_choice *choice, size_t max_count) {
    VECTOR(struct tail) tails = {0};
    for (size_t i = 0; i < table->names.count; i++) {
        struct name_durations *durations = &table->names.items[i];
        struct division division = division_make(durations, choice);
        if (!division_has_tail(&division) || (!division.typical_count && !durations->are_fired)) {
            continue;
        }
        bool is_rare = division.slow_count + division.typical_count < TAIL_MIN_COUNT;
        struct tail tail = {
            .name = durations->name,
            .is_rare = is_rare && !durations->are_fired,
            .has_fired = durations->are_fired,
            .lost_ns = (division.slow_mean_ns - division.typical_mean_ns) * division.slow_count,
        };
        VECTOR_PUSH(&tails, tail);
    }
    VECTOR_SORT(&tails, tail_before, NULL);
    name_vector names = {0};
    for (size_t i = 0;
         i < tails.count && i < max_count && tails.items[i].is_rare == tails.items[0].is_rare;
         i++) {
        VECTOR_PUSH(&names, tails.items[i].name);
    }
    VECTOR_FREE(&tails);
    return names;
}
