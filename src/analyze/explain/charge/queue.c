#include "analyze/explain/charge/queue.h"

#include "analyze/explain/result/explanation.h"

#include <math.h>

/* A thread that was in no span may have been woken, and have found no CPU. Returns the time that
 * is left. */
static double charge_wake_up(struct charger *charger, const struct attribution *attribution,
                             track_id thread, struct occupant idle, double left_ns) {
    struct state_slice states =
        track_lookup_states(charger->sources->lookup, thread, idle.from_ns, idle.to_ns);
    for (size_t i = 0; i < states.count && left_ns > 0; i++) {
        const struct thread_state *state = &states.items[i];
        if (state->activity == THREAD_CPU_WAIT) {
            int64_t waited_ns =
                overlap_ns(state->start_ns, state->end_ns, idle.from_ns, idle.to_ns);
            double charged_ns = fmin((double)waited_ns, left_ns);
            charger_add_state(charger, attribution, attribution->awaited, state, charged_ns);
            left_ns -= charged_ns;
        }
    }
    return left_ns;
}

static void charge_occupant(struct charger *charger, const struct attribution *attribution,
                            track_id track, struct occupant occupant, double left_ns) {
    if (occupant.row == NONE) {
        left_ns = charge_wake_up(charger, attribution, track, occupant, left_ns);
    }
    struct cause_key key = charger_key(attribution, CAUSE_QUEUED, occupant.row);
    uint32_t cause = cause_totals_find(&charger->totals, &key);
    charger_add(charger, attribution, cause, left_ns, occupant.row);
    struct sample_slice samples =
        track_lookup_samples(charger->sources->lookup, track, occupant.from_ns, occupant.to_ns);
    for (size_t i = 0; i < samples.count; i++) {
        sampled_stacks_add(&charger->totals.stacks, cause, &samples.items[i], attribution->weight);
    }
}

void queue_charge(struct charger *charger, const struct attribution *attribution, int64_t from_ns,
                  int64_t to_ns) {
    track_id track = explain_home_track(charger->trace, attribution->awaited);
    struct exposure pauses = exposure_to_pauses(
        interruptions_exposure(charger->sources->interruptions, attribution->awaited));
    bool is_hit = exposure_is_hit(pauses, from_ns, to_ns);
    track_lookup_occupants(charger->sources->lookup, track, attribution->awaited, from_ns, to_ns,
                           &charger->occupants);
    for (size_t i = 0; i < charger->occupants.count; i++) {
        struct occupant occupant = charger->occupants.items[i];
        int64_t left_ns = occupant.to_ns - occupant.from_ns;
        if (is_hit) {
            left_ns -= charger_add_interruptions(charger, attribution, attribution->awaited, pauses,
                                                 occupant.from_ns, occupant.to_ns)
                           .gc_ns;
        }
        charge_occupant(charger, attribution, track, occupant, (double)left_ns);
    }
}

int64_t queue_joined_ns(struct charger *charger, const struct caused_span *work) {
    if (!work->is_send_time_unsure) {
        return work->sent_ns;
    }
    track_lookup_occupants(charger->sources->lookup, explain_home_track(charger->trace, work->row),
                           work->row, work->sent_ns, work->begun_ns, &charger->occupants);
    int64_t idle_ns = 0;
    for (size_t i = 0; i < charger->occupants.count; i++) {
        struct occupant occupant = charger->occupants.items[i];
        idle_ns += occupant.row == NONE ? occupant.to_ns - occupant.from_ns : 0;
    }
    return idle_ns > (work->begun_ns - work->sent_ns) / 2 ? work->begun_ns : work->sent_ns;
}
