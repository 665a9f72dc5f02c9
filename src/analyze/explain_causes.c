/* Charges each instant of the explained spans to one cause.
 *
 * A slow span weighs 1 / slow_count, and a typical one -1 / typical_count, so a cause's weighted
 * time is its part of the difference of the means. An instant weighs as much as all the explained
 * spans around it together. One walk over each track therefore serves them all, however deeply
 * they nest in each other.
 *
 * Children are cut to fit their parent and to start after their elder sibling. An explained span is
 * never cut: one that does not fit starts a walk of its own. */
#include "analyze/explain_parts.h"

#include "base/sort.h"
#include "gc/intervals.h"

#include <math.h>

/* A span that the walk is inside. */
struct frame {
    uint32_t row;
    bool is_root;
    bool is_hit; /* may something have interrupted it? */
    struct exposure exposure;
    int64_t reached_ns; /* all before this has been charged, or given to a child */
    int64_t end_ns;
    double outer_weight; /* of the explained spans around it */
    double own_weight;   /* 0 unless it is one itself */
    int64_t own_ns;      /* in no child, and not interrupted */

    /* The nearest frame, this one included, whose CPU time is known; or NONE. */
    uint32_t meter;
    int64_t metered_ns;   /* the own_ns of all frames that have this one as their meter */
    int64_t inner_cpu_ns; /* of the meters inside this one */
};

/* The part of a cause's extra time that lies under meters of one name, and so includes some of
 * their time off the CPU. */
struct metered_part {
    uint32_t off_cpu;
    uint32_t cause;
    double extra_ns;
};

struct walk {
    const struct subjects *subjects;
    const struct span_columns *spans;
    struct interruptions *interruptions;
    bool blames_gc;
    double weights[ROLE_COUNT];
    VECTOR(struct frame) stack;

    struct explanation *explanation;
    struct map cause_index;
    VECTOR(double) largest_charge_ns; /* for each cause: it picks the caller to name */
    VECTOR(struct metered_part) parts;
    struct map part_index;
};

static const char *name_of(const struct walk *walk, uint32_t row) {
    return catalog_text(&walk->subjects->trace->catalog, walk->spans->name[row]);
}

/* Names are interned, so their addresses tell them apart. */
static uint32_t cause_find(struct walk *walk, enum cause_kind kind, const char *name,
                           enum gc_time gc_time) {
    uint32_t *index = map_place(&walk->cause_index, (uintptr_t)name, map_pair(kind, gc_time));
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)walk->explanation->causes.count;
        VECTOR_PUSH(&walk->explanation->causes,
                    (struct cause){.kind = kind, .name = name, .gc_time = gc_time});
        VECTOR_PUSH(&walk->largest_charge_ns, 0);
    }
    return *index;
}

static uint32_t cause_charge(struct walk *walk, enum cause_kind kind, const char *name,
                             enum gc_time gc_time, double extra_ns) {
    uint32_t cause = cause_find(walk, kind, name, gc_time);
    walk->explanation->causes.items[cause].extra_ns += extra_ns;
    return cause;
}

/* Charges the time from where the frame has reached, none of which is in a child. */
static void frame_advance(struct walk *walk, struct frame *frame, int64_t to_ns) {
    int64_t from_ns = frame->reached_ns;
    if (to_ns <= from_ns) {
        return;
    }
    frame->reached_ns = to_ns;
    frame->own_ns += to_ns - from_ns;
    if (!frame->is_hit) {
        return;
    }
    struct interruption_list list =
        interruptions_measure(walk->interruptions, frame->exposure, from_ns, to_ns);
    for (size_t i = 0; i < list.count; i++) {
        struct interrupter by = list.items[i].by;
        double extra_ns =
            (frame->outer_weight + frame->own_weight) * (double)list.items[i].duration_ns;
        if (!by.collector) {
            cause_charge(walk, CAUSE_SUSPENDED, walk->explanation->name, 0, extra_ns);
        } else if (walk->blames_gc) {
            cause_charge(walk, CAUSE_GC, by.collector, by.gc_time, extra_ns);
        } else {
            continue;
        }
        frame->own_ns -= list.items[i].duration_ns;
    }
}

static void note_metered(struct walk *walk, const struct frame *frame, uint32_t cause,
                         double extra_ns) {
    const char *meter_name = name_of(walk, walk->stack.items[frame->meter].row);
    uint32_t off_cpu = cause_find(walk, CAUSE_OFF_CPU, meter_name, 0);
    uint32_t *index = map_place(&walk->part_index, off_cpu, cause);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)walk->parts.count;
        VECTOR_PUSH(&walk->parts, (struct metered_part){off_cpu, cause, 0});
    }
    walk->parts.items[*index].extra_ns += extra_ns;
}

static void charge_own_time(struct walk *walk, const struct frame *frame, enum cause_kind kind,
                            double weight) {
    if (weight == 0 || frame->own_ns == 0) {
        return;
    }
    double extra_ns = weight * (double)frame->own_ns;
    uint32_t cause = cause_charge(walk, kind, name_of(walk, frame->row), 0, extra_ns);
    if (frame->meter != NONE) {
        note_metered(walk, frame, cause, extra_ns);
    }
    if (kind == CAUSE_SPAN && extra_ns > walk->largest_charge_ns.items[cause]) {
        uint32_t parent = walk->spans->parent[frame->row];
        walk->largest_charge_ns.items[cause] = extra_ns;
        walk->explanation->causes.items[cause].caller =
            walk->spans->name[parent] == walk->subjects->name ? NULL : name_of(walk, parent);
    }
}

/* CPU time that was used during an interruption makes this too small, and never too large. */
static void charge_off_cpu(struct walk *walk, const struct frame *frame) {
    int64_t cpu_ns = walk->spans->cpu_ns[frame->row];
    int64_t own_cpu_ns = cpu_ns > frame->inner_cpu_ns ? cpu_ns - frame->inner_cpu_ns : 0;
    if (frame->metered_ns > own_cpu_ns) {
        double weight = frame->outer_weight + frame->own_weight;
        cause_charge(walk, CAUSE_OFF_CPU, name_of(walk, frame->row), 0,
                     weight * (double)(frame->metered_ns - own_cpu_ns));
    }
    uint32_t outer = frame->is_root ? NONE : frame[-1].meter;
    if (outer != NONE) {
        struct frame *meter = &walk->stack.items[outer];
        meter->inner_cpu_ns = add_saturating(meter->inner_cpu_ns, cpu_ns);
    }
}

static void walk_pop(struct walk *walk) {
    size_t index = walk->stack.count - 1;
    struct frame *frame = &walk->stack.items[index];
    /* An incomplete span is known to have lasted only until its last child ended. */
    if (walk->spans->duration_ns[frame->row] != UNKNOWN) {
        frame_advance(walk, frame, frame->end_ns);
    }
    charge_own_time(walk, frame, CAUSE_SELF, frame->own_weight);
    charge_own_time(walk, frame, CAUSE_SPAN, frame->outer_weight);
    if (frame->meter != NONE) {
        walk->stack.items[frame->meter].metered_ns += frame->own_ns;
    }
    if (frame->meter == index) {
        charge_off_cpu(walk, frame);
    }
    if (!frame->is_root) {
        frame[-1].reached_ns = frame->reached_ns;
    }
    walk->stack.count--;
}

static int64_t clamp_ns(int64_t time_ns, int64_t least_ns, int64_t most_ns) {
    return time_min(time_max(time_ns, least_ns), most_ns);
}

static void walk_push(struct walk *walk, uint32_t row) {
    struct frame *parent = walk->stack.count ? VECTOR_LAST(&walk->stack) : NULL;
    enum role role = walk->subjects->roles[row];
    if (!parent && role == ROLE_NONE) {
        return;
    }
    int64_t start_ns = walk->spans->start_ns[row];
    int64_t duration_ns = walk->spans->duration_ns[row];
    struct frame frame = {
        .row = row,
        .reached_ns = start_ns,
        .end_ns = duration_ns == UNKNOWN ? INT64_MAX : add_saturating(start_ns, duration_ns),
        .own_weight = walk->weights[role],
        .meter = NONE,
    };
    bool fits = parent && start_ns >= parent->reached_ns && frame.end_ns <= parent->end_ns;
    frame.is_root = !parent || (role != ROLE_NONE && !fits);
    if (frame.is_root) {
        frame.exposure = interruptions_exposure(walk->interruptions, row);
    } else {
        frame.reached_ns = clamp_ns(start_ns, parent->reached_ns, parent->end_ns);
        frame.end_ns = clamp_ns(frame.end_ns, frame.reached_ns, parent->end_ns);
        frame.exposure = parent->exposure;
        frame.outer_weight = parent->outer_weight + parent->own_weight;
        frame.meter = parent->meter;
        frame_advance(walk, parent, frame.reached_ns);
    }
    frame.is_hit = (frame.is_root || parent->is_hit) &&
                   exposure_is_hit(frame.exposure, frame.reached_ns, frame.end_ns);
    if ((frame.is_root || fits) && walk->spans->cpu_ns[row] != UNKNOWN) {
        frame.meter = (uint32_t)walk->stack.count;
    }
    VECTOR_PUSH(&walk->stack, frame);
}

static void walk_track(struct walk *walk, track_id track) {
    struct span_rows rows = trace_track_spans(walk->subjects->trace, track);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.items[i];
        if (walk->spans->flags[row] & SPAN_INSTANT) {
            continue;
        }
        while (walk->stack.count && VECTOR_LAST(&walk->stack)->row != walk->spans->parent[row]) {
            walk_pop(walk);
        }
        walk_push(walk, row);
    }
    while (walk->stack.count) {
        walk_pop(walk);
    }
}

/* How much of a meter's extra time off the CPU a part should give up, against the other parts.
 * It is never 0, so that some part does. */
static double part_weight(const struct metered_part *part, const struct cause *causes) {
    double sign = causes[part->off_cpu].extra_ns < 0 ? -1 : 1;
    return fmax(sign * part->extra_ns, 1e-9);
}

/* Time off the CPU has been charged to the spans that it fell in as well. Where a meter covers
 * spans whose own CPU time is not known, it is taken back from those that grew. */
static void take_back_off_cpu(struct walk *walk) {
    struct cause *causes = walk->explanation->causes.items;
    double *totals = memory_allocate(walk->explanation->causes.count, sizeof *totals);
    for (size_t i = 0; i < walk->parts.count; i++) {
        totals[walk->parts.items[i].off_cpu] += part_weight(&walk->parts.items[i], causes);
    }
    for (size_t i = 0; i < walk->parts.count; i++) {
        const struct metered_part *part = &walk->parts.items[i];
        causes[part->cause].extra_ns -=
            causes[part->off_cpu].extra_ns * part_weight(part, causes) / totals[part->off_cpu];
    }
    memory_free(totals);
}

static bool cause_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct cause *)a)->extra_ns > ((const struct cause *)b)->extra_ns;
}

/* Drops the causes that differ only by rounding errors, and gives the rest their shares. */
static void rank_causes(struct explanation *explanation) {
    double largest_error_ns = fmax(1e-3, 1e-11 * (double)explanation->slow_ns);
    double total_ns = 0;
    size_t kept = 0;
    for (size_t i = 0; i < explanation->causes.count; i++) {
        struct cause cause = explanation->causes.items[i];
        if (fabs(cause.extra_ns) > largest_error_ns) {
            explanation->causes.items[kept++] = cause;
            total_ns += cause.extra_ns;
        }
    }
    explanation->causes.count = kept;
    for (size_t i = 0; i < kept; i++) {
        struct cause *cause = &explanation->causes.items[i];
        cause->share = explanation->extra_ns > 0 ? cause->extra_ns / total_ns : NAN;
    }
    VECTOR_SORT(&explanation->causes, cause_before, NULL);
}

void explain_causes(const struct subjects *subjects, struct interruptions *interruptions,
                    struct explanation *explanation) {
    const struct trace *trace = subjects->trace;
    struct walk walk = {
        .subjects = subjects,
        .spans = &trace->spans,
        .interruptions = interruptions,
        /* "The collector" says nothing of why the collector's own spans were slow. */
        .blames_gc = !gc_model_uses_name(explanation->name),
        .explanation = explanation,
    };
    bool *has_subjects = memory_allocate(trace->catalog.tracks.count, sizeof *has_subjects);
    for (enum role role = ROLE_TYPICAL; role < ROLE_COUNT; role++) {
        size_t count = subjects->rows[role].count;
        walk.weights[role] = count ? (role == ROLE_SLOW ? 1.0 : -1.0) / (double)count : 0;
        for (size_t i = 0; i < count; i++) {
            has_subjects[trace->spans.track[subjects->rows[role].items[i]]] = true;
        }
    }
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        if (has_subjects[track]) {
            walk_track(&walk, track);
        }
    }
    take_back_off_cpu(&walk);
    rank_causes(explanation);

    memory_free(has_subjects);
    VECTOR_FREE(&walk.stack);
    VECTOR_FREE(&walk.largest_charge_ns);
    VECTOR_FREE(&walk.parts);
    map_free(&walk.cause_index);
    map_free(&walk.part_index);
}
