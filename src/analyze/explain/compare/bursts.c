#include "analyze/explain/compare/bursts.h"

#include "analyze/statistics.h"

#include <math.h>

enum {
    /* Slow spans are one burst if they are this many times closer than the average two. */
    BURST_CLOSENESS = 10,
    /* A thread that is slow for longer than this part of all spans is not having a burst. */
    THREAD_BURST_ONE_IN = 50,
    /* The neighbours on either side of a burst: at least so many, so many times its extent, and
     * such a part of the mean distance between bursts. */
    MIN_NEIGHBOURS = 50,
    NEIGHBOURS_PER_EXTENT = 5,
    NEIGHBOURS_ONE_IN = 10,
};

static const double luck_level = 0.05;

/* Places count the subjects that are not left out, in order of start. */
struct burst {
    size_t first_place;
    size_t last_place;
    size_t slow_count;
};

/* The latest slow span of the trace, or of one track. */
struct latest_slow {
    bool is_known;
    size_t typical_since;
    uint32_t burst;
};

struct grouping {
    VECTOR(uint32_t) members;  /* by place: the subject's index */
    VECTOR(uint32_t) burst_of; /* by place; NONE for a typical span */
    VECTOR(struct burst) bursts;
};

static void add_slow(struct grouping *grouping, size_t place, size_t max_gap,
                     struct latest_slow *of_trace, struct latest_slow *of_track) {
    uint32_t burst = (uint32_t)grouping->bursts.count;
    if (of_trace->is_known && of_trace->typical_since <= max_gap) {
        burst = of_trace->burst;
    } else if (of_track->is_known && of_track->typical_since <= max_gap &&
               place - grouping->bursts.items[of_track->burst].first_place <=
                   grouping->members.count / THREAD_BURST_ONE_IN) {
        burst = of_track->burst;
    } else {
        VECTOR_PUSH(&grouping->bursts, (struct burst){.first_place = place});
    }
    grouping->bursts.items[burst].last_place = place;
    grouping->bursts.items[burst].slow_count++;
    *of_trace = *of_track = (struct latest_slow){true, 0, burst};
    VECTOR_PUSH(&grouping->burst_of, burst);
}

/* A stalled thread starts few spans while the others start many, so a burst is sought in each
 * track's order as well as in the trace's. */
static void group_slow(struct grouping *grouping, const struct subjects *subjects,
                       size_t slow_count) {
    const struct trace *trace = subjects->trace;
    size_t max_gap = grouping->members.count / slow_count / BURST_CLOSENESS;
    struct latest_slow of_trace = {0};
    struct latest_slow *of_tracks = memory_allocate(trace->catalog.tracks.count, sizeof *of_tracks);
    for (size_t place = 0; place < grouping->members.count; place++) {
        const struct subject *subject = &subjects->list.items[grouping->members.items[place]];
        struct latest_slow *of_track = &of_tracks[trace->spans.track[subject->row]];
        if (subject->is_slow) {
            add_slow(grouping, place, max_gap, &of_trace, of_track);
        } else {
            of_trace.typical_since++;
            of_track->typical_since++;
            VECTOR_PUSH(&grouping->burst_of, NONE);
        }
    }
    memory_free(of_tracks);
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static void share_among_bursts(const struct grouping *grouping, struct shares *of_subject) {
    size_t count = grouping->members.count;
    size_t burst_count = grouping->bursts.count;
    /* Drift misleads by bringing bursts together, so a lone one is compared with all the spans. */
    size_t least_reach =
        burst_count == 1 ? count : larger(MIN_NEIGHBOURS, count / burst_count / NEIGHBOURS_ONE_IN);
    double *steps = memory_allocate(count + 1, sizeof *steps);
    for (size_t i = 0; i < burst_count; i++) {
        struct burst burst = grouping->bursts.items[i];
        size_t extent = burst.last_place - burst.first_place + 1;
        size_t reach = larger(least_reach, NEIGHBOURS_PER_EXTENT * extent);
        size_t first = burst.first_place > reach ? burst.first_place - reach : 0;
        size_t end = burst.last_place + reach < count ? burst.last_place + reach + 1 : count;
        double share = 1 / ((double)(end - first) * (double)burst_count);
        steps[first] += share;
        steps[end] -= share;
    }
    double near_bursts = 0;
    for (size_t place = 0; place < count; place++) {
        struct shares *shares = &of_subject[grouping->members.items[place]];
        uint32_t burst = grouping->burst_of.items[place];
        near_bursts += steps[place];
        shares->near_bursts = fmax(near_bursts, 0);
        if (burst != NONE) {
            shares->in_bursts =
                1 / ((double)grouping->bursts.items[burst].slow_count * (double)burst_count);
        }
    }
    memory_free(steps);
}

struct bursts bursts_find(const struct subjects *subjects, const bool *is_left_out) {
    struct bursts bursts = {.of_subject =
                                memory_allocate(subjects->list.count, sizeof *bursts.of_subject)};
    struct grouping grouping = {0};
    size_t slow_count = 0;
    double totals[2] = {0}; /* of the typical spans' weights, and of the slow ones' */
    for (uint32_t i = 0; i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        if (!is_left_out || !is_left_out[i]) {
            VECTOR_PUSH(&grouping.members, i);
            slow_count += subject->is_slow;
            totals[subject->is_slow] += subject->weight;
        }
    }
    for (size_t place = 0; place < grouping.members.count; place++) {
        const struct subject *subject = &subjects->list.items[grouping.members.items[place]];
        struct shares *shares = &bursts.of_subject[grouping.members.items[place]];
        *(subject->is_slow ? &shares->slow : &shares->typical) =
            subject->weight / totals[subject->is_slow];
    }
    if (slow_count > 0 && slow_count < grouping.members.count) {
        group_slow(&grouping, subjects, slow_count);
        share_among_bursts(&grouping, bursts.of_subject);
    }
    bursts.count = grouping.bursts.count;
    VECTOR_FREE(&grouping.members);
    VECTOR_FREE(&grouping.burst_of);
    VECTOR_FREE(&grouping.bursts);
    return bursts;
}

void bursts_free(struct bursts *bursts) {
    memory_free(bursts->of_subject);
}

/* Bursts differ in their chances, and may count in part. Both make the true spread narrower than a
 * binomial's. */
bool bursts_are_telling(const struct bursts *bursts, double seen, double expected, double tries) {
    double count = (double)bursts->count;
    return seen > expected &&
           binomial_tail(fmin(seen, 1) * count, count, fmax(expected, 1e-12)) * tries <= luck_level;
}
