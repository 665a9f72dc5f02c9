#include "read/etch/play/context.h"

#include "base/bisect.h"
#include "base/sort.h"

enum {
    LEAST_OFF_CPU_NS = 50000, /* less may be no more than the clocks' disagreement */
    LEAST_FAULTING_NS = 200000,
    LEAST_THROTTLED_NS = 1000000,
    /* The housekeeper's first look comes within this, and later ones after a fifth of the silence.
     */
    FIRST_LOOK_NS = 20000000,
    LOOK_SHARE = 5,
};

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value > most ? most : value < least ? least : value;
}

static bool sighting_before(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct sighting *first = a;
    const struct sighting *second = b;
    return first->tid != second->tid ? first->tid < second->tid : first->time_ns < second->time_ns;
}

static bool throttling_before(const void *a, const void *b, const void *unused) {
    (void)unused;
    return ((const struct throttling *)a)->end_ns < ((const struct throttling *)b)->end_ns;
}

void context_begin(struct context *context) {
    VECTOR_SORT(&context->sightings, sighting_before, NULL);
    VECTOR_SORT(&context->throttlings, throttling_before, NULL);
}

track_id context_thread(struct context *context, uint64_t tid) {
    return catalog_thread(builder_catalog(context->builder), context->process,
                          (struct identity){.number = (int64_t)tid});
}

/* The place of the first that is at this time or later, or of a later thread. */
static size_t first_sighting(const struct context *context, uint64_t tid, int64_t time_ns) {
    struct sighting wanted = {.tid = tid, .time_ns = time_ns};
    return PARTITION_POINT(i, 0, context->sightings.count,
                           sighting_before(&context->sightings.items[i], &wanted, NULL));
}

static bool was_throttled(const struct context *context, int64_t start_ns, int64_t end_ns) {
    size_t first = PARTITION_POINT(i, 0, context->throttlings.count,
                                   context->throttlings.items[i].end_ns < start_ns);
    return end_ns - start_ns >= LEAST_THROTTLED_NS && first < context->throttlings.count &&
           context->throttlings.items[first].start_ns < end_ns;
}

void context_add_state(struct context *context, const struct thread_state *state) {
    VECTOR_EXTEND(context->covered, (size_t)state->thread + 1);
    VECTOR_EXTEND(&context->own_covered, (size_t)state->thread + 1);
    const struct extent *covered = &context->covered->items[state->thread];
    bool is_told =
        covered->known && state->start_ns < covered->last_ns && state->end_ns > covered->first_ns;
    if (!is_told && (state->start_ns < state->end_ns || (state->flags & STATE_ONGOING))) {
        extent_include(&context->own_covered.items[state->thread], state->start_ns);
        extent_include(&context->own_covered.items[state->thread], state->end_ns);
        builder_add_thread_state(context->builder, state);
    }
}

/* Lays a thread's states out one after another. */
struct layout {
    struct context *context;
    track_id thread;
    int64_t now_ns;
    uint32_t page_faults; /* that the next state is to carry */
};

static void lay_state(struct layout *layout, struct thread_state state, int64_t duration_ns) {
    state.thread = layout->thread;
    state.start_ns = layout->now_ns;
    state.end_ns = layout->now_ns += duration_ns;
    if (state.activity == THREAD_CPU_WAIT &&
        was_throttled(layout->context, state.start_ns, state.end_ns)) {
        state.flags |= STATE_THROTTLED;
    }
    if (state.activity != THREAD_RUNNING || state.page_faults > 0) {
        context_add_state(layout->context, &state);
    }
}

static struct thread_state plain_state(enum thread_activity activity, uint32_t page_faults) {
    return (struct thread_state){.activity = activity, .holder = NONE, .page_faults = page_faults};
}

static struct thread_state state_of(struct context *context, const struct sighting *sighting) {
    return (struct thread_state){
        .activity = sighting->activity,
        .call = sighting->call,
        .target = sighting->target,
        .holder = sighting->holder_tid ? context_thread(context, sighting->holder_tid) : NONE,
    };
}

static bool is_same_call(const struct sighting *a, const struct sighting *b) {
    return a->activity == b->activity && a->call == b->call && a->target == b->target &&
           a->holder_tid == b->holder_tid;
}

/* The sightings of a thread within a stretch of time. */
struct sightings {
    const struct sighting *first;
    const struct sighting *end;
    int64_t end_ns;
};

static struct sightings sightings_between(const struct context *context, track_id thread,
                                          int64_t start_ns, int64_t end_ns) {
    if (context->sightings.count == 0) {
        return (struct sightings){0};
    }
    uint64_t tid = (uint64_t)catalog_track(builder_catalog(context->builder), thread)->tid.number;
    return (struct sightings){context->sightings.items + first_sighting(context, tid, start_ns),
                              context->sightings.items + first_sighting(context, tid, end_ns),
                              end_ns};
}

/* Moves `*next` past the sightings of one call, and returns when another was first seen. */
static int64_t pass_call(const struct sightings *seen, const struct sighting **next) {
    const struct sighting *first = *next;
    while (*next < seen->end && is_same_call(*next, first)) {
        ++*next;
    }
    return *next < seen->end ? (*next)->time_ns : seen->end_ns;
}

/* Each call that the thread was seen in gets a share, by how long it was seen there. */
static void lay_blocked(struct layout *layout, const struct sightings *seen, int64_t blocked_ns,
                        enum thread_activity if_unseen) {
    double seen_ns = 0;
    for (const struct sighting *next = seen->first; next < seen->end;) {
        const struct sighting *call = next;
        int64_t duration_ns = pass_call(seen, &next) - call->time_ns;
        seen_ns += call->activity == THREAD_RUNNING ? 0 : (double)duration_ns;
    }
    int64_t start_ns = layout->now_ns;
    double laid_ns = 0;
    for (const struct sighting *next = seen->first; seen_ns > 0 && next < seen->end;) {
        const struct sighting *call = next;
        int64_t duration_ns = pass_call(seen, &next) - call->time_ns;
        if (call->activity != THREAD_RUNNING) {
            laid_ns += (double)duration_ns;
            int64_t share_ns = (int64_t)((double)blocked_ns * (laid_ns / seen_ns));
            lay_state(layout, state_of(layout->context, call),
                      start_ns + clamp(share_ns, 0, blocked_ns) - layout->now_ns);
        }
    }
    if (seen_ns == 0) {
        lay_state(layout, plain_state(if_unseen, 0), blocked_ns);
    }
}

/* What a thread did between two readings. */
struct interval {
    int64_t length_ns;
    int64_t gap_ns; /* at its end */
    int64_t cpu_ns;
    int64_t cpu_wait_ns;
    unsigned sleeps;
    unsigned preemptions;
};

/* A thread that left its CPU once did so in the gap. One that did so often is taken to have run as
 * much before the gap as it lately has. */
static int64_t off_cpu_in_gap(const struct interval *interval, double running_share) {
    int64_t most_ns = clamp(interval->length_ns - interval->cpu_ns, 0, interval->gap_ns);
    if (interval->sleeps + interval->preemptions <= 1) {
        return most_ns;
    }
    double cpu_before_ns = (double)(interval->length_ns - interval->gap_ns) * running_share;
    return clamp(interval->gap_ns - interval->cpu_ns + (int64_t)cpu_before_ns, 0, most_ns);
}

static void lay_gap(struct layout *layout, const struct interval *interval, int64_t off_cpu_ns,
                    bool wait_is_unsure) {
    int64_t wait_ns =
        interval->sleeps == 0 ? off_cpu_ns : clamp(interval->cpu_wait_ns, 0, off_cpu_ns);
    int64_t running_ns = interval->gap_ns - off_cpu_ns;
    struct sightings seen = sightings_between(layout->context, layout->thread, layout->now_ns,
                                              layout->now_ns + interval->gap_ns);
    int64_t before_ns = running_ns;
    if (seen.first < seen.end) {
        before_ns = clamp(seen.first->time_ns - layout->now_ns, 0, running_ns);
    }
    uint32_t faults_before = (uint32_t)((double)layout->page_faults * (double)before_ns /
                                        (double)(running_ns > 0 ? running_ns : 1));
    lay_state(layout, plain_state(THREAD_RUNNING, faults_before), before_ns);
    lay_blocked(layout, &seen, off_cpu_ns - wait_ns,
                wait_is_unsure ? THREAD_OFF_CPU : THREAD_BLOCKED);
    lay_state(layout, plain_state(THREAD_CPU_WAIT, 0), wait_ns);
    lay_state(layout, plain_state(THREAD_RUNNING, layout->page_faults - faults_before),
              running_ns - before_ns);
}

static void lay_interval(struct layout *layout, const struct interval *interval,
                         double *running_share, unsigned usage_flags) {
    int64_t off_cpu_ns = off_cpu_in_gap(interval, *running_share);
    off_cpu_ns = off_cpu_ns < LEAST_OFF_CPU_NS ? 0 : off_cpu_ns;
    int64_t before_gap_ns = interval->length_ns - interval->gap_ns;
    if (interval->gap_ns < interval->length_ns / 5) {
        double share = (double)interval->cpu_ns / (double)interval->length_ns;
        *running_share += (share - *running_share) / 4;
    }
    /* Faults take time, so they go where the thread ran. */
    int64_t running_ns = interval->gap_ns - off_cpu_ns;
    bool faults_are_in_gap = running_ns >= LEAST_FAULTING_NS || running_ns > before_gap_ns;
    lay_state(layout, plain_state(THREAD_RUNNING, faults_are_in_gap ? 0 : layout->page_faults),
              before_gap_ns);
    layout->page_faults = faults_are_in_gap ? layout->page_faults : 0;
    if (off_cpu_ns > 0 || layout->page_faults > 0) {
        lay_gap(layout, interval, off_cpu_ns, usage_flags & USAGE_WAIT_IS_UNSURE);
    }
}

void context_add_reading(struct context *context, track_id thread, struct reading *latest,
                         struct reading next, unsigned usage_flags, int64_t gap_start_ns,
                         int64_t gap_end_ns) {
    bool goes_on = latest->is_known && !(usage_flags & USAGE_IS_FIRST);
    next.running_share = goes_on ? latest->running_share : 1;
    gap_end_ns = gap_end_ns < next.time_ns ? gap_end_ns : next.time_ns;
    if (goes_on && gap_end_ns > latest->time_ns) {
        /* A reading that is late was put off by the thread's being preempted. */
        int64_t late_ns = next.time_ns - gap_end_ns;
        struct interval interval = {
            .length_ns = gap_end_ns - latest->time_ns,
            .sleeps = (uint16_t)(next.usage.sleeps - latest->usage.sleeps),
            .preemptions = (uint16_t)(next.usage.preemptions - latest->usage.preemptions),
        };
        interval.gap_ns = clamp(gap_end_ns - gap_start_ns, 0, interval.length_ns);
        interval.cpu_ns =
            clamp((int64_t)(next.usage.cpu_ns - latest->usage.cpu_ns), 0, interval.length_ns);
        interval.cpu_wait_ns = clamp((int64_t)(next.usage.cpu_wait_ns - latest->usage.cpu_wait_ns),
                                     late_ns, TIME_LIMIT_NS) -
                               late_ns;
        struct layout layout = {context, thread, latest->time_ns,
                                next.usage.page_faults - latest->usage.page_faults};
        lay_interval(&layout, &interval, &next.running_share, usage_flags);
        if (late_ns >= LEAST_OFF_CPU_NS) {
            layout.now_ns = gap_end_ns;
            lay_state(&layout, plain_state(THREAD_CPU_WAIT, 0), late_ns);
        }
    }
    *latest = next;
}

void context_leave_thread(struct context *context, track_id thread, int64_t last_ns) {
    VECTOR_EXTEND(&context->recorded, (size_t)thread + 1);
    extent_include(&context->recorded.items[thread], last_ns);
}

/* Where the thread was first seen in the very call that it was last seen in. */
static const struct sighting *last_stay(const struct sightings *seen) {
    const struct sighting *first = seen->end - 1;
    while (first > seen->first && is_same_call(first - 1, first) &&
           first[-1].cpu_ns == first->cpu_ns) {
        first--;
    }
    return first;
}

/* No reading follows these, so the sightings are all that is known. Of a thread that recorded
 * nothing, only the last stay counts. */
static void lay_last_calls(struct context *context, track_id thread) {
    VECTOR_EXTEND(&context->recorded, (size_t)thread + 1);
    struct extent recorded = context->recorded.items[thread];
    int64_t silent_ns = recorded.known ? recorded.last_ns : -TIME_LIMIT_NS;
    struct sightings seen = sightings_between(context, thread, silent_ns, TIME_LIMIT_NS);
    if (seen.first == seen.end) {
        return;
    }
    const struct sighting *stay = last_stay(&seen);
    int64_t end_ns = clamp(context->last_alive_ns, seen.end[-1].time_ns, TIME_LIMIT_NS);
    seen = (struct sightings){recorded.known ? seen.first : stay, stay, stay->time_ns};
    struct layout layout = {context, thread, seen.first->time_ns, 0};
    if (recorded.known && !seen.first->thread_name) {
        int64_t unseen_ns = seen.first->time_ns - silent_ns;
        layout.now_ns -= unseen_ns < FIRST_LOOK_NS ? unseen_ns : unseen_ns / LOOK_SHARE;
    }
    for (const struct sighting *next = seen.first; next < seen.end;) {
        struct thread_state state = state_of(context, next);
        lay_state(&layout, state, pass_call(&seen, &next) - layout.now_ns);
    }
    struct thread_state state = state_of(context, stay);
    state.flags = STATE_ONGOING;
    lay_state(&layout, state, end_ns - layout.now_ns);
}

void context_finish(struct context *context) {
    struct catalog *catalog = builder_catalog(context->builder);
    for (size_t i = 0; i < context->sightings.count; i++) {
        const struct sighting *sighting = &context->sightings.items[i];
        if (i + 1 < context->sightings.count && sighting[1].tid == sighting->tid) {
            continue;
        }
        track_id thread = context_thread(context, sighting->tid);
        struct track *track = catalog_track(catalog, thread);
        track->name = track->name ? track->name : sighting->thread_name;
        if (!track->exited) {
            lay_last_calls(context, thread);
        }
    }
    for (size_t thread = 0; thread < context->own_covered.count; thread++) {
        const struct extent *own = &context->own_covered.items[thread];
        if (own->known) {
            extent_include(&context->covered->items[thread], own->first_ns);
            extent_include(&context->covered->items[thread], own->last_ns);
        }
    }
    VECTOR_FREE(&context->sightings);
    VECTOR_FREE(&context->throttlings);
    VECTOR_FREE(&context->own_covered);
    VECTOR_FREE(&context->recorded);
}
