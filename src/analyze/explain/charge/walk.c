/* A slow span weighs 1 / slow_count, and a typical one -1 / typical_count, so a cause's weighted
 * time is its part of the difference of the means. An instant weighs as much as all the explained
 * spans around it together. One walk over each track therefore serves them all, however deeply
 * they nest in each other. Caused work that they waited for is then walked with the waiter's
 * weight.
 *
 * Children are cut to fit their parent and to start after their elder sibling. An explained span is
 * never cut: one that does not fit starts a walk of its own. */
#include "analyze/explain/charge/walk.h"

#include "analyze/explain/charge/cpu_meters.h"
#include "analyze/explain/charge/stretch.h"

/* A span that the walk is inside. */
struct frame {
    struct own_stretch next; /* from_ns is how far the span has been charged, or given to a child */
    bool is_root;
    bool has_end; /* an incomplete span is known to have lasted only until its last child ended */
    int64_t end_ns;
    double self_weight;  /* 0 unless it is an explained span */
    double outer_weight; /* of the explained spans around it, or waiting for it */
    double own_ns;       /* what no other cause took */

    /* The nearest frame, this one included, whose CPU time is known; or NONE. */
    uint32_t meter;
    double metered_ns;    /* the own_ns of all frames that have this one as their meter */
    int64_t inner_cpu_ns; /* of the meters inside this one */
};

struct walk {
    struct charger charger;
    const struct span_columns *spans;
    VECTOR(struct frame) stack;
    struct cpu_meters meters;
    bool are_sequential; /* see struct subjects */
};

static uint32_t find_cause(struct walk *walk, const struct frame *frame, enum cause_kind kind) {
    struct cause_key key = charger_key(&frame->next.attribution, kind, frame->next.row);
    return cause_totals_find(&walk->charger.totals, &key);
}

static void frame_advance(struct walk *walk, struct frame *frame, int64_t to_ns) {
    if (to_ns <= frame->next.from_ns) {
        return;
    }
    if (frame->next.own_cause == NONE) {
        frame->next.own_cause =
            find_cause(walk, frame, frame->self_weight != 0 ? CAUSE_SELF : CAUSE_SPAN);
    }
    frame->next.to_ns = to_ns;
    double own_ns = stretch_charge(&walk->charger, &frame->next);
    if (to_ns - frame->next.from_ns < SURELY_MEASURED_NS && frame->meter == NONE) {
        walk->charger.totals.causes.items[frame->next.own_cause].unmeasured_ns +=
            frame->next.attribution.weight * own_ns;
    }
    frame->own_ns += own_ns;
    frame->next.from_ns = to_ns;
}

/* NULL if the parent is the span that is explained or awaited, which the reader knows. */
static const char *caller_of(const struct walk *walk, const struct frame *frame) {
    const struct attribution *attribution = &frame->next.attribution;
    uint32_t known = attribution->awaited == NONE ? attribution->subject : attribution->awaited;
    if (frame->is_root || walk->spans->name[frame[-1].next.row] == walk->spans->name[known]) {
        return NULL;
    }
    return catalog_text(&walk->charger.trace->catalog, walk->spans->name[frame[-1].next.row]);
}

static void charge_own_time(struct walk *walk, const struct frame *frame, uint32_t cause,
                            double weight) {
    struct attribution attribution = frame->next.attribution;
    attribution.weight = weight;
    charger_add(&walk->charger, &attribution, cause, frame->own_ns, NONE);
    if (frame->meter != NONE) {
        uint32_t off_cpu = find_cause(walk, &walk->stack.items[frame->meter], CAUSE_OFF_CPU);
        cpu_meters_add_part(&walk->meters,
                            (struct metered_part){off_cpu, cause, weight * frame->own_ns});
    }
}

static void charge_frame(struct walk *walk, const struct frame *frame) {
    uint32_t cause = frame->next.own_cause;
    if (frame->self_weight != 0) {
        charge_own_time(walk, frame, cause, frame->self_weight);
    }
    if (frame->outer_weight != 0) {
        cause = frame->self_weight != 0 ? find_cause(walk, frame, CAUSE_SPAN) : cause;
        charge_own_time(walk, frame, cause, frame->outer_weight);
        cause_totals_note_caller(&walk->charger.totals, cause, frame->outer_weight * frame->own_ns,
                                 caller_of(walk, frame));
    }
}

/* CPU time that was used during an interruption makes this too small, and never too large. */
static void read_meter(struct walk *walk, const struct frame *frame) {
    int64_t cpu_ns = walk->spans->cpu_ns[frame->next.row];
    double own_cpu_ns = (double)(cpu_ns > frame->inner_cpu_ns ? cpu_ns - frame->inner_cpu_ns : 0);
    if (frame->metered_ns > own_cpu_ns) {
        cpu_meters_add_off_cpu(&walk->meters, find_cause(walk, frame, CAUSE_OFF_CPU),
                               frame->next.attribution.weight * (frame->metered_ns - own_cpu_ns));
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
    if (frame->has_end) {
        frame_advance(walk, frame, frame->end_ns);
    }
    if (frame->own_ns > 0) {
        charge_frame(walk, frame);
    }
    if (frame->meter != NONE) {
        walk->stack.items[frame->meter].metered_ns += frame->own_ns;
    }
    if (frame->meter == index) {
        read_meter(walk, frame);
    }
    if (!frame->is_root) {
        frame[-1].next.from_ns = frame->next.from_ns;
    }
    walk->stack.count--;
}

static void walk_push(struct walk *walk, struct frame frame) {
    uint32_t row = frame.next.row;
    bool is_whole = frame.next.from_ns == walk->spans->start_ns[row] &&
                    frame.end_ns - frame.next.from_ns == walk->spans->duration_ns[row];
    if (is_whole && walk->spans->cpu_ns[row] != UNKNOWN) {
        frame.meter = (uint32_t)walk->stack.count;
    }
    frame.next.own_cause = NONE;
    frame.next.attribution.weight = frame.self_weight + frame.outer_weight;
    frame.next.is_hit =
        frame.next.is_hit && exposure_is_hit(frame.next.exposure, frame.next.from_ns, frame.end_ns);
    VECTOR_PUSH(&walk->stack, frame);
}

/* The attribution's weight is the span's own, unless the span is awaited. */
static void push_root(struct walk *walk, struct attribution attribution, int64_t from_ns,
                      int64_t to_ns) {
    bool is_awaited = attribution.awaited != NONE;
    uint32_t row = is_awaited ? attribution.awaited : attribution.subject;
    struct own_stretch first = {
        .attribution = attribution,
        .row = row,
        .context_track = walk->are_sequential && !is_awaited
                             ? explain_home_track(walk->charger.trace, row)
                             : walk->spans->track[row],
        .from_ns = from_ns,
        .root_start_ns = walk->spans->start_ns[row],
        .exposure = interruptions_exposure(walk->charger.sources->interruptions, row),
        .is_hit = true,
    };
    struct frame frame = {
        .next = first,
        .is_root = true,
        .has_end = true,
        .end_ns = to_ns,
        .self_weight = is_awaited ? 0 : attribution.weight,
        .outer_weight = is_awaited ? attribution.weight : 0,
        .meter = NONE,
    };
    walk_push(walk, frame);
}

/* `subject` is the child's attribution if it is an explained span too, and else NULL. */
static void push_child(struct walk *walk, uint32_t row, const struct attribution *subject) {
    struct frame *parent = VECTOR_LAST(&walk->stack);
    int64_t start_ns = walk->spans->start_ns[row];
    int64_t duration_ns = subject ? subject->subject_ns : walk->spans->duration_ns[row];
    int64_t from_ns = time_min(time_max(start_ns, parent->next.from_ns), parent->end_ns);
    int64_t end_ns = duration_ns == UNKNOWN ? INT64_MAX : start_ns + duration_ns;
    bool is_parent_open = parent->has_end && walk->spans->duration_ns[parent->next.row] == UNKNOWN;
    frame_advance(walk, parent, from_ns);
    struct frame frame = {
        .next = parent->next,
        .has_end = duration_ns != UNKNOWN ||
                   (is_parent_open && walk->spans->flags[row] & SPAN_OPEN_AT_END),
        .end_ns = time_min(time_max(end_ns, from_ns), parent->end_ns),
        .self_weight = subject ? subject->weight : 0,
        .outer_weight = parent->next.attribution.weight,
        .meter = parent->meter,
    };
    frame.next.row = row;
    frame.next.from_ns = from_ns;
    if (subject) {
        frame.next.attribution.subject_ns = duration_ns;
    }
    walk_push(walk, frame);
}

static void pop_to_parent(struct walk *walk, uint32_t row) {
    while (walk->stack.count && VECTOR_LAST(&walk->stack)->next.row != walk->spans->parent[row]) {
        walk_pop(walk);
    }
}

static void pop_all(struct walk *walk) {
    while (walk->stack.count) {
        walk_pop(walk);
    }
}

/* Walks the part of one span that lies between two times. The stack must be empty. */
static void walk_tree(struct walk *walk, struct attribution attribution, int64_t from_ns,
                      int64_t to_ns) {
    const struct track_lookup *lookup = walk->charger.sources->lookup;
    push_root(walk, attribution, from_ns, to_ns);
    uint32_t root = walk->stack.items[0].next.row;
    struct span_rows rows = trace_track_spans(lookup->trace, walk->spans->track[root]);
    for (size_t i = track_lookup_position(lookup, root) + 1;
         i < rows.count && walk->spans->start_ns[rows.items[i]] < to_ns; i++) {
        if (walk->spans->flags[rows.items[i]] & SPAN_INSTANT) {
            continue;
        }
        pop_to_parent(walk, rows.items[i]);
        if (!walk->stack.count) {
            return;
        }
        push_child(walk, rows.items[i], NULL);
    }
    pop_all(walk);
}

static void walk_awaited(struct walk *walk) {
    while (walk->charger.awaited.count) {
        struct awaited_work work = walk->charger.awaited.items[--walk->charger.awaited.count];
        walk_tree(walk, work.attribution, work.from_ns, work.to_ns);
    }
}

static void push_subject(struct walk *walk, const struct subjects *subjects,
                         const struct subject *subject) {
    double typical_sign = subjects->subtracts_typical ? -1 : 0;
    struct attribution attribution = {
        .subject = subject->row,
        .subject_ns = subject->duration_ns,
        .weight = subject->is_slow ? subject->time_weight : typical_sign * subject->time_weight,
        .awaited = NONE,
    };
    int64_t start_ns = walk->spans->start_ns[subject->row];
    int64_t end_ns = start_ns + subject->duration_ns;
    const struct frame *parent = walk->stack.count ? VECTOR_LAST(&walk->stack) : NULL;
    if (parent && start_ns >= parent->next.from_ns && end_ns <= parent->end_ns) {
        push_child(walk, subject->row, &attribution);
    } else {
        push_root(walk, attribution, start_ns, end_ns);
    }
}

static void walk_track(struct walk *walk, const struct subjects *subjects, track_id track) {
    struct span_rows rows = trace_track_spans(subjects->trace, track);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.items[i];
        if (subjects->owners[row] == NONE || walk->spans->flags[row] & SPAN_INSTANT) {
            continue;
        }
        pop_to_parent(walk, row);
        if (!walk->stack.count) {
            walk_awaited(walk);
        }
        const struct subject *subject = subjects_at(subjects, row);
        if (subject) {
            push_subject(walk, subjects, subject);
        } else if (walk->stack.count) {
            push_child(walk, row, NULL);
        }
    }
    pop_all(walk);
    walk_awaited(walk);
}

static struct causes walk_finish(struct walk *walk, double scale_ns) {
    cpu_meters_finish(&walk->meters, &walk->charger.totals.causes);
    VECTOR_FREE(&walk->stack);
    return charger_finish(&walk->charger, scale_ns);
}

struct causes walk_subjects(const struct charge_sources *sources, const struct subjects *subjects) {
    const struct trace *trace = subjects->trace;
    struct walk walk = {charger_create(sources, subjects->name), .spans = &trace->spans,
                        .are_sequential = subjects->are_sequential};
    bool *has_subjects = memory_allocate(trace->catalog.tracks.count, sizeof *has_subjects);
    double scale_ns = 0;
    for (size_t i = 0; i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        has_subjects[trace->spans.track[subject->row]] = true;
        scale_ns += subject->weight * (double)subject->duration_ns;
    }
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        if (has_subjects[track]) {
            walk_track(&walk, subjects, track);
        }
    }
    memory_free(has_subjects);
    return walk_finish(&walk, scale_ns);
}

struct causes walk_span(const struct charge_sources *sources, uint32_t row) {
    const struct span_columns *spans = &sources->lookup->trace->spans;
    struct walk walk = {charger_create(sources, spans->name[row]), .spans = spans};
    int64_t end_ns = track_lookup_end_ns(sources->lookup, row);
    struct attribution attribution = {row, end_ns - spans->start_ns[row], .weight = 1,
                                      .awaited = NONE};
    walk_tree(&walk, attribution, spans->start_ns[row], end_ns);
    walk_awaited(&walk);
    return walk_finish(&walk, (double)attribution.subject_ns);
}
