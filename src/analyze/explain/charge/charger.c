#include "analyze/explain/charge/charger.h"

struct charger charger_create(const struct charge_sources *sources, string_id name) {
    const struct trace *trace = sources->lookup->trace;
    return (struct charger){
        .sources = sources,
        .trace = trace,
        .totals = {.lookup = sources->lookup},
        /* "The collector" says nothing of why the collector's own spans were slow. */
        .blames_gc = !gc_model_uses_name(catalog_text(&trace->catalog, name)),
    };
}

struct causes charger_finish(struct charger *charger, double scale_ns) {
    VECTOR_FREE(&charger->awaited);
    VECTOR_FREE(&charger->hosts);
    VECTOR_FREE(&charger->states);
    VECTOR_FREE(&charger->waits);
    VECTOR_FREE(&charger->occupants);
    return cause_totals_finish(&charger->totals, scale_ns);
}

struct cause_key charger_key(const struct attribution *attribution, enum cause_kind kind,
                             uint32_t named_row) {
    return (struct cause_key){
        .kind = kind,
        .named_row = named_row,
        .awaited_row = attribution->awaited,
        .reason = kind == CAUSE_OFF_CPU ? THREAD_OFF_CPU : THREAD_RUNNING,
        .holder = NONE,
    };
}

static struct charge_detail detail_of(const struct charger *charger,
                                      const struct attribution *attribution, uint32_t example) {
    return (struct charge_detail){
        .thread =
            attribution->awaited == NONE ? NONE : charger->trace->spans.track[attribution->awaited],
        .example = example == NONE ? attribution->awaited : example,
        .subject_ns = attribution->subject_ns,
    };
}

void charger_add(struct charger *charger, const struct attribution *attribution, uint32_t cause,
                 double duration_ns, uint32_t example) {
    double extra_ns = attribution->weight * duration_ns;
    cause_totals_add(&charger->totals, cause, extra_ns);
    if (attribution->awaited != NONE) {
        cause_totals_note(&charger->totals, cause, extra_ns,
                          detail_of(charger, attribution, example));
    }
}

/* The span that names a cause which is the same whatever descendant it falls in. */
static uint32_t outermost_of(const struct attribution *attribution) {
    return attribution->awaited == NONE ? attribution->subject : attribution->awaited;
}

struct interrupted_time charger_add_interruptions(struct charger *charger,
                                                  const struct attribution *attribution,
                                                  uint32_t row, struct exposure exposure,
                                                  int64_t from_ns, int64_t to_ns) {
    struct interrupted_time time = {0};
    struct interruption_list list =
        interruptions_measure(charger->sources->interruptions, exposure, from_ns, to_ns);
    for (size_t i = 0; i < list.count; i++) {
        struct interruption interruption = list.items[i];
        struct cause_key key = charger_key(attribution, CAUSE_SUSPENDED, row);
        if (!interruption.by.collector) {
            time.suspended_ns += interruption.duration_ns;
        } else if (charger->blames_gc) {
            key = charger_key(attribution, CAUSE_GC, NONE);
            key.collector = interruption.by.collector;
            key.gc_time = interruption.by.gc_time;
            time.gc_ns += interruption.duration_ns;
        } else {
            continue;
        }
        charger_add(charger, attribution, cause_totals_find(&charger->totals, &key),
                    (double)interruption.duration_ns, NONE);
    }
    return time;
}

uint32_t charger_add_state(struct charger *charger, const struct attribution *attribution,
                           uint32_t row, const struct thread_state *state, double duration_ns) {
    bool is_cpu_wait = state->activity == THREAD_CPU_WAIT;
    struct cause_key key =
        charger_key(attribution, CAUSE_OFF_CPU, is_cpu_wait ? outermost_of(attribution) : row);
    struct charge_detail detail = detail_of(charger, attribution, NONE);
    key.reason = state->activity;
    key.is_throttled = is_cpu_wait && state->flags & STATE_THROTTLED;
    key.call = is_cpu_wait ? 0 : state->call;
    detail.target = is_cpu_wait ? 0 : state->target;
    if (state->activity == THREAD_LOCK) {
        key.holder = state->holder;
        detail.thread = state->holder;
    }
    if (key.holder != NONE) {
        detail.example = track_lookup_main_span(charger->sources->lookup, state->holder,
                                                state->start_ns, state->end_ns);
        key.holder_span = detail.example == NONE ? 0 : charger->trace->spans.name[detail.example];
    }
    uint32_t cause = cause_totals_find(&charger->totals, &key);
    cause_totals_add(&charger->totals, cause, attribution->weight * duration_ns);
    cause_totals_note(&charger->totals, cause, attribution->weight * duration_ns, detail);
    return cause;
}
