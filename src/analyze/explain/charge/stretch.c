#include "analyze/explain/charge/stretch.h"

#include "analyze/explain/charge/queue.h"

#include <math.h>

enum {
    MAX_LINK_DEPTH = 8,
    /* Work may reply before its span ends, and so outlast the wait by this part of it. */
    OVERRUN_ONE_IN = 4,
};

/* The stretch's time off the CPU, by whether that can have been a wait for another thread. */
struct off_cpu_time {
    double awaiting_ns;
    double other_ns;
};

static bool may_await(const struct charger *charger, const struct thread_state *state) {
    bool is_file = catalog_text(&charger->trace->catalog, state->target)[0] == '/';
    bool has_holder = state->activity == THREAD_LOCK && state->holder != NONE;
    return state->activity != THREAD_CPU_WAIT && !is_file && !has_holder;
}

/* Lists when the stretch had a thread, with that thread as the tag. Returns the total. */
static int64_t find_hosts(struct charger *charger, const struct own_stretch *stretch) {
    track_id track = stretch->context_track;
    enum track_kind kind = catalog_track(&charger->trace->catalog, track)->kind;
    struct interval_slice runs =
        intervals_within(&charger->sources->lookup->runs, track, stretch->from_ns, stretch->to_ns);
    struct intervals *hosts = &charger->hosts;
    int64_t reached_ns = stretch->from_ns;
    hosts->count = 0;
    for (size_t i = 0; i < runs.count; i++) {
        struct interval run = interval_cut(runs.items[i], stretch->from_ns, stretch->to_ns);
        intervals_add(hosts, kind == TRACK_FIBER
                                 ? run
                                 : (struct interval){track, reached_ns, run.start_ns, track});
        reached_ns = run.end_ns;
    }
    if (kind == TRACK_THREAD) {
        intervals_add(hosts, (struct interval){track, reached_ns, stretch->to_ns, track});
    }
    int64_t hosted_ns = 0;
    for (size_t i = 0; i < hosts->count; i++) {
        hosted_ns += hosts->items[i].end_ns - hosts->items[i].start_ns;
    }
    return hosted_ns;
}

/* Lists the states off the CPU, and charges the page faults of all. */
static struct off_cpu_time find_states(struct charger *charger, const struct own_stretch *stretch) {
    struct off_cpu_time time = {0};
    double page_faults = 0;
    charger->states.count = 0;
    for (size_t i = 0; i < charger->hosts.count; i++) {
        struct interval host = charger->hosts.items[i];
        struct state_slice states =
            track_lookup_states(charger->sources->lookup, host.tag, host.start_ns, host.end_ns);
        for (size_t k = 0; k < states.count; k++) {
            const struct thread_state *state = &states.items[k];
            int64_t whole_ns = state->end_ns - state->start_ns;
            int64_t part_ns =
                overlap_ns(state->start_ns, state->end_ns, host.start_ns, host.end_ns);
            page_faults += state->page_faults * (whole_ns > 0 ? (double)part_ns / whole_ns : 1);
            if (state->activity != THREAD_RUNNING && part_ns > 0) {
                VECTOR_PUSH(&charger->states, (struct state_portion){state, part_ns});
                *(may_await(charger, state) ? &time.awaiting_ns : &time.other_ns) += part_ns;
            }
        }
    }
    charger->totals.causes.items[stretch->own_cause].page_faults +=
        stretch->attribution.weight * page_faults;
    return time;
}

/* Goes back from the stretch's end along the critical path: at each point, the span waited for the
 * work that ended last of all that had been sent. Lists the waits, latest first. */
static int64_t find_waits(struct charger *charger, const struct own_stretch *stretch) {
    charger->waits.count = 0;
    if (stretch->attribution.link_depth == MAX_LINK_DEPTH) {
        return 0;
    }
    int64_t overrun_ns = (stretch->to_ns - stretch->from_ns) / OVERRUN_ONE_IN;
    struct caused_slice ending =
        caused_work_ending(&charger->sources->caused, charger->trace->spans.track[stretch->row],
                           stretch->from_ns, add_saturating(stretch->to_ns, overrun_ns));
    int64_t reached_ns = stretch->to_ns;
    int64_t waited_ns = 0;
    for (size_t i = ending.count; i-- > 0 && reached_ns > stretch->from_ns;) {
        const struct caused_span *caused = &ending.items[i];
        if (caused->origin_ns < stretch->root_start_ns || caused->sent_ns >= reached_ns) {
            continue;
        }
        struct wait_portion wait = {caused,
                                    time_max(queue_joined_ns(charger, caused), stretch->from_ns),
                                    time_min(caused->end_ns, reached_ns)};
        bool was_ready =
            caused->end_ns <= stretch->to_ns ||
            (caused->begun_ns < stretch->to_ns &&
             caused->end_ns - stretch->to_ns <= (stretch->to_ns - wait.from_ns) / OVERRUN_ONE_IN);
        if (was_ready && wait.from_ns < wait.to_ns) {
            VECTOR_PUSH(&charger->waits, wait);
            waited_ns += wait.to_ns - wait.from_ns;
            reached_ns = wait.from_ns;
        }
    }
    return waited_ns;
}

/* Is it known that the span was busy with something else while its work ran? `idle_ns` is how long
 * it was blocked or switched out. A short wait is believed without its state. */
static bool was_busy(const struct charger *charger, const struct own_stretch *stretch,
                     int64_t waited_ns, double idle_ns) {
    const struct span_columns *spans = &charger->trace->spans;
    int64_t cpu_ns = spans->cpu_ns[stretch->row];
    if (cpu_ns != UNKNOWN && spans->duration_ns[stretch->row] - cpu_ns < waited_ns / 2) {
        return true;
    }
    return waited_ns >= SURELY_MEASURED_NS && idle_ns < (double)waited_ns / 2 &&
           track_lookup_coverage(charger->sources->lookup, spans->track[stretch->row]) !=
               CONTEXT_NONE;
}

static void follow_wait(struct charger *charger, const struct own_stretch *stretch,
                        struct wait_portion wait) {
    struct attribution attribution = stretch->attribution;
    attribution.awaited = wait.caused->row;
    attribution.link_depth++;
    int64_t begun_ns = time_min(time_max(wait.caused->begun_ns, wait.from_ns), wait.to_ns);
    if (wait.from_ns < begun_ns) {
        queue_charge(charger, &attribution, wait.from_ns, begun_ns);
    }
    if (begun_ns < wait.to_ns) {
        VECTOR_PUSH(&charger->awaited, (struct awaited_work){attribution, begun_ns, wait.to_ns});
    }
}

/* Follows the waits, and charges what interrupted the span between them. */
static struct interrupted_time follow_waits(struct charger *charger,
                                            const struct own_stretch *stretch) {
    struct interrupted_time total = {0};
    int64_t reached_ns = stretch->to_ns;
    for (size_t i = 0; i <= charger->waits.count; i++) {
        bool is_wait = i < charger->waits.count;
        int64_t from_ns = is_wait ? charger->waits.items[i].to_ns : stretch->from_ns;
        if (stretch->is_hit && from_ns < reached_ns) {
            struct interrupted_time time =
                charger_add_interruptions(charger, &stretch->attribution, stretch->row,
                                          stretch->exposure, from_ns, reached_ns);
            total.gc_ns += time.gc_ns;
            total.suspended_ns += time.suspended_ns;
        }
        if (is_wait) {
            follow_wait(charger, stretch, charger->waits.items[i]);
            reached_ns = charger->waits.items[i].from_ns;
        }
    }
    return total;
}

/* What is left of the time off the CPU once the waits and the collector, which were charged
 * already, have been taken out. */
static struct off_cpu_time uncharged_time(struct off_cpu_time time, double waited_ns, double gc_ns,
                                          double most_ns) {
    double awaiting_ns = fmax(time.awaiting_ns - waited_ns, 0);
    struct off_cpu_time left = {
        .awaiting_ns = fmax(awaiting_ns - gc_ns, 0),
        .other_ns = fmax(time.other_ns - fmax(gc_ns - awaiting_ns, 0), 0),
    };
    left.other_ns = fmin(left.other_ns, most_ns);
    left.awaiting_ns = fmin(left.awaiting_ns, most_ns - left.other_ns);
    return left;
}

/* Returns the cause of the longest blocking state, or NONE. */
static uint32_t charge_states(struct charger *charger, const struct own_stretch *stretch,
                              struct off_cpu_time time, struct off_cpu_time left) {
    uint32_t longest = NONE;
    double longest_ns = 0;
    for (size_t i = 0; i < charger->states.count; i++) {
        struct state_portion portion = charger->states.items[i];
        double part = may_await(charger, portion.state) ? left.awaiting_ns / time.awaiting_ns
                                                        : left.other_ns / time.other_ns;
        double duration_ns = part * (double)portion.duration_ns;
        if (duration_ns <= 0) {
            continue;
        }
        uint32_t cause = charger_add_state(charger, &stretch->attribution, stretch->row,
                                           portion.state, duration_ns);
        if (portion.state->activity != THREAD_CPU_WAIT && duration_ns > longest_ns) {
            longest = cause;
            longest_ns = duration_ns;
        }
    }
    return longest;
}

static void charge_samples(struct charger *charger, const struct own_stretch *stretch,
                           uint32_t blocked_cause) {
    /* With no states to tell it, time off the CPU stays the span's own. */
    track_id track = charger->trace->spans.track[stretch->row];
    if (blocked_cause == NONE &&
        track_lookup_coverage(charger->sources->lookup, track) == CONTEXT_NONE) {
        blocked_cause = stretch->own_cause;
    }
    for (size_t i = 0; i < charger->hosts.count; i++) {
        struct interval host = charger->hosts.items[i];
        struct sample_slice samples =
            track_lookup_samples(charger->sources->lookup, host.tag, host.start_ns, host.end_ns);
        for (size_t k = 0; k < samples.count; k++) {
            const struct stack_sample *sample = &samples.items[k];
            uint32_t cause = sample->is_off_cpu ? blocked_cause : stretch->own_cause;
            if (cause != NONE) {
                sampled_stacks_add(&charger->totals.stacks, cause, sample,
                                   stretch->attribution.weight);
            }
        }
    }
}

/* Returns the time that is left. */
static double charge_losses(struct charger *charger, const struct own_stretch *stretch,
                            double left_ns) {
    int64_t lost_ns =
        track_lookup_lost_ns(charger->sources->lookup, charger->trace->spans.track[stretch->row],
                             stretch->from_ns, stretch->to_ns);
    double unknown_ns = fmin((double)lost_ns, left_ns);
    if (unknown_ns > 0) {
        struct cause_key key = charger_key(&stretch->attribution, CAUSE_UNKNOWN, stretch->row);
        charger_add(charger, &stretch->attribution, cause_totals_find(&charger->totals, &key),
                    unknown_ns, NONE);
    }
    return left_ns - unknown_ns;
}

double stretch_charge(struct charger *charger, const struct own_stretch *stretch) {
    track_id track = charger->trace->spans.track[stretch->row];
    int64_t length_ns = stretch->to_ns - stretch->from_ns;
    if (!stretch->is_hit && !charger->sources->lookup->has_context[stretch->context_track] &&
        !caused_work_has_any(&charger->sources->caused, track)) {
        return (double)length_ns;
    }
    int64_t unhosted_ns = length_ns - find_hosts(charger, stretch);
    struct off_cpu_time off_cpu = find_states(charger, stretch);
    int64_t waited_ns = find_waits(charger, stretch);
    if (waited_ns &&
        was_busy(charger, stretch, waited_ns, off_cpu.awaiting_ns + (double)unhosted_ns)) {
        charger->waits.count = 0;
        waited_ns = 0;
    }
    struct interrupted_time interrupted = follow_waits(charger, stretch);
    double left_ns = (double)(length_ns - waited_ns - interrupted.gc_ns - interrupted.suspended_ns);

    /* A fiber waits while it is switched out, and its thread's states are then another's. */
    double blocked_for_work_ns = (double)time_max(waited_ns - unhosted_ns, 0);
    struct off_cpu_time uncharged =
        uncharged_time(off_cpu, blocked_for_work_ns, (double)interrupted.gc_ns, left_ns);
    charge_samples(charger, stretch, charge_states(charger, stretch, off_cpu, uncharged));
    return charge_losses(charger, stretch, left_ns - uncharged.awaiting_ns - uncharged.other_ns);
}
