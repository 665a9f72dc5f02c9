#include "analyze/explain/compare/meanwhile.h"

#include "analyze/explain/compare/coverage.h"
#include "analyze/explain/compare/other_work.h"
#include "analyze/rounding.h"
#include "base/sort.h"

enum {
    MAX_LISTED = 10,
};

static const double least_share_difference = 0.1;
/* A span is listed beside its parent only if the parent tells less than this part as much. */
static const double parent_suffices = 0.9;

/* The spans of one name on other threads. Time in which several are open counts once. */
struct activity {
    string_id name;
    int64_t reached_ns;
    int64_t total_ns;
    struct covered covered;
    uint32_t heaviest_row; /* the one that covers most of the slow spans */
    double heaviest_share;
    bool is_telling;
};

struct search {
    const struct subjects *subjects;
    const struct bursts *bursts;
    row_vector rows;
    VECTOR(struct activity) activities;
    uint32_t *activity_of_name; /* one more than the index, or 0 */
};

static struct activity *activity_of(const struct search *search, uint32_t row) {
    uint32_t place = search->activity_of_name[search->subjects->trace->spans.name[row]];
    return place ? &search->activities.items[place - 1] : NULL;
}

/* A span inside a subject is other work to every subject but that one. */
static void discount_own(const struct search *search, struct activity *activity, uint32_t row) {
    const struct subjects *subjects = search->subjects;
    uint32_t owner = subjects->owners[row];
    if (owner == NONE) {
        return;
    }
    const int64_t *start_ns = subjects->trace->spans.start_ns;
    const struct subject *subject = &subjects->list.items[owner];
    int64_t own_ns =
        overlap_ns(start_ns[row], track_lookup_end_ns(subjects->lookup, row),
                   start_ns[subject->row], start_ns[subject->row] + subject->duration_ns);
    shares_add(&activity->covered.shares, search->bursts->of_subject[owner],
               -(double)own_ns / (double)time_max(subject->duration_ns, 1));
}

static void measure_row(struct search *search, const struct coverage *coverage, uint32_t row) {
    const struct span_columns *spans = &search->subjects->trace->spans;
    struct activity *activity = activity_of(search, row);
    if (!activity) {
        VECTOR_PUSH(&search->activities,
                    (struct activity){spans->name[row], INT64_MIN, .heaviest_row = row});
        search->activity_of_name[spans->name[row]] = (uint32_t)search->activities.count;
        activity = VECTOR_LAST(&search->activities);
    }
    discount_own(search, activity, row);
    int64_t from_ns = time_max(spans->start_ns[row], activity->reached_ns);
    int64_t to_ns = track_lookup_end_ns(search->subjects->lookup, row);
    if (from_ns >= to_ns) {
        return;
    }
    struct covered covered = coverage_between(coverage, from_ns, to_ns);
    activity->reached_ns = to_ns;
    activity->total_ns += to_ns - from_ns;
    activity->covered.slow_ns += covered.slow_ns;
    shares_add(&activity->covered.shares, covered.shares, 1);
    if (covered.shares.slow > activity->heaviest_share) {
        activity->heaviest_share = covered.shares.slow;
        activity->heaviest_row = row;
    }
}

static double excess_of(const struct activity *activity) {
    return activity->covered.shares.slow - activity->covered.shares.typical;
}

/* Work that takes turns with the typical spans never overlaps them, and yet goes on as ever during
 * a slow one. So its share of all the time outside slow spans is expected too. */
static void judge(struct search *search, int64_t calm_ns) {
    for (size_t i = 0; i < search->activities.count; i++) {
        struct activity *activity = &search->activities.items[i];
        struct shares shares = activity->covered.shares;
        double calm_share =
            (double)(activity->total_ns - activity->covered.slow_ns) / (double)time_max(calm_ns, 1);
        double expected = fmax(fmax(shares.near_bursts, shares.typical), calm_share);
        activity->is_telling = shares.slow - expected >= least_share_difference &&
                               bursts_are_telling(search->bursts, shares.in_bursts, expected,
                                                  (double)search->activities.count);
    }
}

static bool is_told_by_parent(const struct search *search, const struct activity *activity) {
    const struct span_columns *spans = &search->subjects->trace->spans;
    for (uint32_t row = spans->parent[activity->heaviest_row]; row != NONE;
         row = spans->parent[row]) {
        const struct activity *outer = activity_of(search, row);
        if (outer && outer != activity && outer->is_telling &&
            excess_of(outer) >= parent_suffices * excess_of(activity)) {
            return true;
        }
    }
    return false;
}

/* Finds the thread that has most of the overlap, and an example. Widens the worst spans' windows
 * to where their overlapping spans began. */
static struct concurrent_span describe(const struct search *search, const struct coverage *coverage,
                                       const struct activity *activity,
                                       struct explanation *explanation) {
    const struct track_lookup *lookup = search->subjects->lookup;
    const struct span_columns *spans = &lookup->trace->spans;
    double *track_shares = memory_allocate(lookup->trace->catalog.tracks.count, sizeof(double));
    track_id thread = spans->track[activity->heaviest_row];
    uint32_t example = activity->heaviest_row;
    size_t example_rank = SIZE_MAX;
    for (size_t i = 0; i < search->rows.count; i++) {
        uint32_t row = search->rows.items[i];
        if (spans->name[row] != activity->name) {
            continue;
        }
        int64_t end_ns = track_lookup_end_ns(lookup, row);
        track_id track = spans->track[row];
        track_shares[track] += coverage_between(coverage, spans->start_ns[row], end_ns).shares.slow;
        thread = track_shares[track] > track_shares[thread] ? track : thread;
        for (size_t rank = 0; rank < explanation->worst_count; rank++) {
            struct worst_span *worst = &explanation->worst[rank];
            int64_t start_ns = spans->start_ns[worst->row];
            if (overlap_ns(spans->start_ns[row], end_ns, start_ns, start_ns + worst->duration_ns)) {
                worst_span_include(worst, lookup->trace, row);
                example = rank < example_rank ? row : example;
                example_rank = rank < example_rank ? rank : example_rank;
            }
        }
    }
    memory_free(track_shares);
    return (struct concurrent_span){
        .name = catalog_text(&lookup->trace->catalog, activity->name),
        .thread = track_lookup_name(lookup, thread, &explanation->texts),
        .slow_share = share_rounded(activity->covered.shares.slow),
        .typical_share = share_rounded(fmax(activity->covered.shares.typical, 0)),
        .example = example,
    };
}

static bool activity_before(const void *a, const void *b, const void *context) {
    (void)context;
    return excess_of(a) > excess_of(b);
}

static void list_telling(const struct search *search, const struct coverage *coverage,
                         struct explanation *explanation) {
    VECTOR(struct activity) telling = {0};
    for (size_t i = 0; i < search->activities.count; i++) {
        const struct activity *activity = &search->activities.items[i];
        if (activity->is_telling && !is_told_by_parent(search, activity)) {
            VECTOR_PUSH(&telling, *activity);
        }
    }
    VECTOR_SORT(&telling, activity_before, NULL);
    for (size_t i = 0; i < telling.count && i < MAX_LISTED; i++) {
        struct concurrent_span span = describe(search, coverage, &telling.items[i], explanation);
        VECTOR_PUSH(&explanation->meanwhile, span);
    }
    VECTOR_FREE(&telling);
}

void meanwhile_explain(const struct subjects *subjects, const struct bursts *bursts,
                       int64_t read_ns, struct explanation *explanation) {
    struct search search = {.subjects = subjects, .bursts = bursts};
    if (bursts->count) {
        search.rows = other_work_find(subjects);
    }
    if (!search.rows.count) {
        VECTOR_FREE(&search.rows);
        return;
    }
    struct coverage coverage = coverage_create(subjects, bursts);
    search.activity_of_name =
        memory_allocate(string_count(&subjects->trace->catalog.strings), sizeof(uint32_t));
    for (size_t i = 0; i < search.rows.count; i++) {
        measure_row(&search, &coverage, search.rows.items[i]);
    }
    judge(&search, read_ns - VECTOR_LAST(&coverage.steps)->before.slow_ns);
    list_telling(&search, &coverage, explanation);

    coverage_free(&coverage);
    memory_free(search.activity_of_name);
    VECTOR_FREE(&search.activities);
    VECTOR_FREE(&search.rows);
}
