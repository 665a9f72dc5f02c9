#include "analyze/explain/choose/excerpt.h"

#include "base/hash.h"
#include "base/sort.h"
#include "gc/intervals.h"

#include <math.h>

enum {
    MIN_DRAWN_BUCKETS = 8, /* besides the worst, whatever they cost */
    MIN_LOOKBACKS = 16,
    SHORT_LOOKBACK_SPANS = 1024,
    SEARCH_STEPS = 16,
    /* So many are read in one piece, before the worst span. It shows whether links
     * come from further back than the lookback. */
    UNBROKEN_SPANS = 32768,
    /* A stretch with more spans than this is read in outline, where each costs so much less. */
    MAX_SPANS_NOT_OUTLINED = 4096,
    OUTLINE_SAVING = 8,
    /* An outline has the spans that last this part of the mean outlined stretch. */
    OUTLINED_ONE_IN = 50,
};

/* The budget grows until a share is within about this of the true one. */
static const double wanted_error = 0.05;
static const double budget_step = 1.5;

struct candidate {
    uint32_t bucket;
    double size; /* what its chance is in proportion to */
    double span_cost;
    double lookback_cost;
    double slow_ns; /* its longest span, if that is slow */
};

typedef VECTOR(struct candidate) candidate_vector;

/* It is counted in spans, so it does reach a link that waited behind one long span. */
static int64_t short_lookback_from_ns(int64_t start_ns, const struct excerpt_plan *plan) {
    return plan->lookback_ns ? excerpt_plan_time_before(plan, start_ns, SHORT_LOOKBACK_SPANS)
                             : start_ns;
}

static int64_t long_lookback_from_ns(int64_t start_ns, const struct excerpt_plan *plan) {
    int64_t from_ns = time_max(add_saturating(start_ns, -plan->lookback_ns), -TIME_LIMIT_NS);
    return time_min(from_ns, short_lookback_from_ns(start_ns, plan));
}

/* The end of the bucket's range that is read in outline. It may have no length. */
static struct time_range outline_of(const struct time_bucket *bucket,
                                    const struct excerpt_plan *plan) {
    struct time_range outline = {bucket->last_start_ns + 1, bucket->last_end_ns + 1};
    if (!plan->allows_outline ||
        excerpt_plan_count_spans(plan, outline) <= MAX_SPANS_NOT_OUTLINED) {
        outline.from_ns = outline.to_ns;
    }
    return outline;
}

/* In spans that are read in full. */
static double cost_of(const struct time_bucket *bucket, const struct excerpt_plan *plan) {
    struct time_range outline = outline_of(bucket, plan);
    struct time_range full = {short_lookback_from_ns(bucket->first_start_ns, plan),
                              outline.from_ns};
    return fmax(excerpt_plan_count_spans(plan, full), (double)bucket->count) +
           excerpt_plan_count_spans(plan, outline) / OUTLINE_SAVING;
}

/* Half of all the size goes to the buckets that have slow spans. The rest is spread evenly, so that
 * typical spans are drawn fairly too. For a given budget, the error is least if each size is then
 * divided by the root of its cost. */
static candidate_vector list_candidates(const struct duration_scan *scan, string_id name,
                                        int64_t border_ns, const struct excerpt_plan *plan) {
    candidate_vector candidates = {0};
    double total_ns = 0;
    double most_cost = 0;
    for (uint32_t i = 0; i < scan->buckets.count; i++) {
        const struct time_bucket *bucket = &scan->buckets.items[i];
        if (bucket->name == name) {
            double slow_ns = bucket->max_ns >= border_ns ? (double)bucket->max_ns : 0;
            struct time_range lookback = {long_lookback_from_ns(bucket->first_start_ns, plan),
                                          bucket->first_start_ns};
            VECTOR_PUSH(&candidates, (struct candidate){
                                         .bucket = i,
                                         .span_cost = cost_of(bucket, plan),
                                         .lookback_cost = excerpt_plan_count_spans(plan, lookback),
                                         .slow_ns = slow_ns});
            total_ns += slow_ns;
            most_cost = fmax(most_cost, VECTOR_LAST(&candidates)->span_cost);
        }
    }
    for (size_t i = 0; i < candidates.count; i++) {
        struct candidate *candidate = &candidates.items[i];
        candidate->size = 1 + candidate->slow_ns * (double)candidates.count / fmax(total_ns, 1);
        candidate->size *= sqrt(most_cost / fmax(candidate->span_cost, 1));
    }
    return candidates;
}

/* The chance that a bucket of size 1 has, if the budget is to be spent. */
static double find_rate(const candidate_vector *candidates, double span_budget) {
    double total_size = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        total_size += candidates->items[i].size;
    }
    double low = fmin(MIN_DRAWN_BUCKETS / fmax(total_size, 1), 1);
    double high = 1;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double rate = step == 0 ? high : sqrt(low * high);
        double span_cost = 0;
        for (size_t i = 0; i < candidates->count; i++) {
            double chance = rate * candidates->items[i].size;
            span_cost += (chance < 1 ? chance : 1) * candidates->items[i].span_cost;
        }
        *(span_cost <= span_budget ? &low : &high) = rate;
    }
    return low;
}

/* As subjects_gather() will find it, but for the spans that are not their bucket's longest. */
static double predict_error(const candidate_vector *candidates, double rate, double total_ns) {
    double variance = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *candidate = &candidates->items[i];
        variance +=
            (1 / fmin(rate * candidate->size, 1) - 1) * candidate->slow_ns * candidate->slow_ns;
    }
    return sqrt(variance) / fmax(total_ns, 1);
}

static double choose_rate(const candidate_vector *candidates, const struct excerpt_plan *plan,
                          double slow_total_ns) {
    double budget = plan->span_budget;
    double rate = find_rate(candidates, budget);
    while (budget < plan->most_spans &&
           predict_error(candidates, rate, slow_total_ns) > wanted_error) {
        budget = fmin(budget * budget_step, plan->most_spans);
        rate = find_rate(candidates, budget);
    }
    return rate;
}

/* The long lookbacks have a budget of their own, as large as the first. */
static double choose_lookback_chance(const candidate_vector *candidates,
                                     const struct excerpt_plan *plan, double rate) {
    double drawn = 0;
    double cost = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        double chance = fmin(rate * candidates->items[i].size, 1);
        drawn += chance;
        cost += chance * candidates->items[i].lookback_cost;
    }
    return fmin(fmax(plan->span_budget / fmax(cost, 1), MIN_LOOKBACKS / fmax(drawn, 1)), 1);
}

static void take(struct excerpt *excerpt, const struct time_bucket *bucket, int64_t from_ns,
                 const struct excerpt_plan *plan) {
    struct time_range range = {from_ns, bucket->last_end_ns + 1};
    VECTOR_PUSH(&excerpt->ranges, range);
    VECTOR_PUSH(&excerpt->full_ranges,
                (struct time_range){range.from_ns, outline_of(bucket, plan).from_ns});
}

static void take_worst(struct excerpt *excerpt, const candidate_vector *candidates,
                       const struct excerpt_plan *plan) {
    const struct time_bucket *buckets = excerpt->scan->buckets.items;
    for (int rank = 0; rank < EXPLAIN_WORST_COUNT; rank++) {
        uint32_t worst = NONE;
        for (size_t i = 0; i < candidates->count; i++) {
            uint32_t index = candidates->items[i].bucket;
            if (excerpt->draws[index].weight == 0 &&
                (worst == NONE || buckets[index].max_ns > buckets[worst].max_ns)) {
                worst = index;
            }
        }
        if (worst == NONE) {
            return;
        }
        int64_t start_ns = buckets[worst].first_start_ns;
        int64_t from_ns = long_lookback_from_ns(start_ns, plan);
        excerpt->draws[worst] = (struct bucket_draw){1, from_ns, 1};
        if (rank == 0) {
            from_ns = time_min(from_ns, excerpt_plan_time_before(plan, start_ns, UNBROKEN_SPANS));
        }
        take(excerpt, &buckets[worst], from_ns, plan);
    }
}

static void draw_name(struct excerpt *excerpt, struct name_durations *durations,
                      const struct excerpt_plan *plan) {
    const struct duration_scan *scan = excerpt->scan;
    struct division division = division_make(durations, scan->choice);
    candidate_vector candidates = list_candidates(scan, durations->name, division.border_ns, plan);
    take_worst(excerpt, &candidates, plan);
    double rate =
        choose_rate(&candidates, plan, (double)(division.slow_mean_ns * division.slow_count));
    double lookback_chance = choose_lookback_chance(&candidates, plan, rate);
    for (size_t i = 0; i < candidates.count; i++) {
        const struct time_bucket *bucket = &scan->buckets.items[candidates.items[i].bucket];
        struct bucket_draw *draw = &excerpt->draws[candidates.items[i].bucket];
        uint64_t start = (uint64_t)bucket->first_start_ns;
        double luck = (double)(hash_words(hash_words(start, 0), start) >> 11) * 0x1p-53;
        double chance = fmin(rate * candidates.items[i].size, 1);
        if (draw->weight == 0 && luck < chance) {
            bool has_lookback = luck < chance * lookback_chance;
            int64_t short_ns = short_lookback_from_ns(bucket->first_start_ns, plan);
            *draw =
                (struct bucket_draw){1 / chance, short_ns, has_lookback ? 1 / lookback_chance : 0};
            take(excerpt, bucket,
                 has_lookback ? long_lookback_from_ns(bucket->first_start_ns, plan) : short_ns,
                 plan);
        }
    }
    VECTOR_FREE(&candidates);
}

/* NONE if no such span was scanned. */
static uint32_t find_bucket(const struct duration_scan *scan, string_id name, int64_t start_ns) {
    uint32_t index =
        map_get(&scan->bucket_index, name, (uint64_t)duration_scan_bucket_number(scan, start_ns));
    if (index == MAP_ABSENT) {
        return NONE;
    }
    /* A bucket may reach past the window that was scanned. */
    const struct time_bucket *bucket = &scan->buckets.items[index];
    return start_ns >= bucket->first_start_ns && start_ns <= bucket->last_start_ns ? index : NONE;
}

static void take_firings(struct excerpt *excerpt, const struct excerpt_plan *plan) {
    const struct catalog *catalog = excerpt->scan->catalog;
    for (size_t i = 0; i < catalog->firings.count; i++) {
        const struct firing *firing = &catalog->firings.items[i];
        if (firing->duration_ns != UNKNOWN &&
            find_bucket(excerpt->scan, firing->name, firing->start_ns) == NONE) {
            continue;
        }
        int64_t end_ns = firing->duration_ns == UNKNOWN
                             ? catalog->life.last_ns
                             : add_saturating(firing->start_ns, firing->duration_ns);
        struct time_range range = {long_lookback_from_ns(firing->start_ns, plan),
                                   time_min(time_max(end_ns, firing->start_ns), TIME_LIMIT_NS) + 1};
        VECTOR_PUSH(&excerpt->ranges, range);
        VECTOR_PUSH(&excerpt->full_ranges, range);
    }
}

static bool range_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct time_range *)a)->from_ns < ((const struct time_range *)b)->from_ns;
}

static void join_ranges(range_vector *list) {
    VECTOR_SORT(list, range_before, NULL);
    struct time_range *ranges = list->items;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (kept && ranges[i].from_ns <= ranges[kept - 1].to_ns) {
            ranges[kept - 1].to_ns = time_max(ranges[kept - 1].to_ns, ranges[i].to_ns);
        } else {
            ranges[kept++] = ranges[i];
        }
    }
    list->count = kept;
}

/* The two lists have not been joined yet, and so go in pairs. */
static int64_t find_least_outlined_ns(const struct excerpt *excerpt) {
    double total_ns = 0;
    double count = 0;
    for (size_t i = 0; i < excerpt->ranges.count; i++) {
        int64_t outline_ns = excerpt->ranges.items[i].to_ns - excerpt->full_ranges.items[i].to_ns;
        total_ns += (double)outline_ns;
        count += outline_ns > 0;
    }
    return count > 0 ? (int64_t)ceil(total_ns / count / OUTLINED_ONE_IN) : 0;
}

struct excerpt excerpt_draw(const struct duration_scan *scan, struct excerpt_plan plan) {
    struct excerpt excerpt = {
        scan, .draws = memory_allocate(scan->buckets.count, sizeof(struct bucket_draw))};
    plan.span_budget /= (double)scan->durations.names.count;
    plan.most_spans /= (double)scan->durations.names.count;
    for (size_t i = 0; i < scan->durations.names.count; i++) {
        draw_name(&excerpt, &scan->durations.names.items[i], &plan);
    }
    take_firings(&excerpt, &plan);
    excerpt.least_outlined_ns = find_least_outlined_ns(&excerpt);
    join_ranges(&excerpt.ranges);
    join_ranges(&excerpt.full_ranges);
    return excerpt;
}

void excerpt_free(struct excerpt *excerpt) {
    memory_free(excerpt->draws);
    VECTOR_FREE(&excerpt->ranges);
    VECTOR_FREE(&excerpt->full_ranges);
    excerpt->draws = NULL;
}

struct bucket_draw excerpt_draw_of(const struct excerpt *excerpt, string_id name,
                                   int64_t start_ns) {
    uint32_t index = find_bucket(excerpt->scan, name, start_ns);
    return index == NONE ? (struct bucket_draw){0} : excerpt->draws[index];
}

int64_t excerpt_read_ns(const struct excerpt *excerpt) {
    struct extent life = excerpt->scan->catalog->life;
    int64_t read_ns = 0;
    for (size_t i = 0; i < excerpt->ranges.count; i++) {
        struct time_range range = excerpt->ranges.items[i];
        read_ns += time_min(range.to_ns, life.last_ns) - time_max(range.from_ns, life.first_ns);
    }
    return read_ns;
}
