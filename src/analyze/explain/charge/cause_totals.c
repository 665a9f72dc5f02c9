#include "analyze/explain/charge/cause_totals.h"

#include "base/sort.h"

#include <math.h>

enum detail_kind {
    DETAIL_TARGET,
    DETAIL_THREAD,
    DETAIL_KIND_COUNT,
};

/* What leads so far, among the things that only one of can be shown. */
struct cause_leaders {
    double noted_ns;
    double leader_ns[DETAIL_KIND_COUNT];
    uint32_t leader[DETAIL_KIND_COUNT];
    double caller_ns;
    int64_t example_subject_ns;
    double example_ns;
};

static uint32_t number_of(struct map *map, uint64_t a, uint64_t b) {
    uint32_t *place = map_place(map, a, b);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)map->count;
    }
    return *place;
}

static const char *text_or_null(const struct catalog *catalog, string_id id) {
    return id ? catalog_text(catalog, id) : NULL;
}

static const char *name_or_null(const struct trace *trace, uint32_t row) {
    return row == NONE ? NULL : catalog_text(&trace->catalog, trace->spans.name[row]);
}

/* Numbers the awaited span, the call and the holder together; 0 if there are none. */
static uint32_t variant_of(struct cause_totals *totals, const struct cause_key *key) {
    const struct trace *trace = totals->lookup->trace;
    uint32_t awaited = key->awaited_row == NONE ? NONE : trace->spans.name[key->awaited_row];
    bool has_holder = key->reason == THREAD_LOCK && key->holder != NONE;
    if (awaited == NONE && !key->call && !has_holder) {
        return 0;
    }
    uint32_t holder = 0;
    if (has_holder) {
        string_id name = catalog_track(&trace->catalog, key->holder)->name;
        holder =
            number_of(&totals->variant_index, UINT64_MAX, map_pair(name, name ? 0 : key->holder));
    }
    return number_of(&totals->variant_index, map_pair(awaited, key->call),
                     map_pair(holder, key->holder_span));
}

static void add_cause(struct cause_totals *totals, const struct cause_key *key, const char *name) {
    const struct trace *trace = totals->lookup->trace;
    struct cause cause = {
        .kind = key->kind,
        .name = name,
        .gc_time = key->gc_time,
        .awaited = name_or_null(trace, key->awaited_row),
        .reason = key->reason,
        .is_throttled = key->is_throttled,
        .call = text_or_null(&trace->catalog, key->call),
        .holder_span = text_or_null(&trace->catalog, key->holder_span),
        .example = NONE,
        .page_faults = totals->lookup->has_page_faults ? 0 : NAN,
    };
    bool is_in_one_span = key->reason != THREAD_CPU_WAIT;
    const struct span_location *location =
        is_in_one_span && key->named_row != NONE
            ? track_lookup_location(totals->lookup, key->named_row)
            : NULL;
    if (location) {
        cause.file = text_or_null(&trace->catalog, location->file);
        cause.line = location->line;
    }
    VECTOR_PUSH(&totals->causes, cause);
    VECTOR_PUSH(&totals->leaders, (struct cause_leaders){.example_subject_ns = -1});
}

/* Names are interned, so their addresses tell them apart. */
uint32_t cause_totals_find(struct cause_totals *totals, const struct cause_key *key) {
    const char *name =
        key->collector ? key->collector : name_or_null(totals->lookup->trace, key->named_row);
    uint32_t kind = key->kind | key->gc_time << 8 | key->reason << 16 | key->is_throttled << 24;
    uint64_t rest = map_pair(kind, variant_of(totals, key));
    uint32_t *index = map_place(&totals->cause_index, (uintptr_t)name, rest);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)totals->causes.count;
        add_cause(totals, key, name);
    }
    return *index;
}

static void add_detail(struct cause_totals *totals, uint32_t cause, enum detail_kind kind,
                       uint32_t value, double extra_ns) {
    uint32_t *index = map_place(&totals->detail_index, cause, map_pair(kind, value));
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)totals->details_ns.count;
        VECTOR_PUSH(&totals->details_ns, 0);
    }
    double *total_ns = &totals->details_ns.items[*index];
    struct cause_leaders *leading = &totals->leaders.items[cause];
    *total_ns += extra_ns;
    if (*total_ns > leading->leader_ns[kind]) {
        leading->leader_ns[kind] = *total_ns;
        leading->leader[kind] = value;
    }
}

void cause_totals_note(struct cause_totals *totals, uint32_t cause, double extra_ns,
                       struct charge_detail detail) {
    if (extra_ns <= 0) {
        return;
    }
    struct cause_leaders *leading = &totals->leaders.items[cause];
    leading->noted_ns += extra_ns;
    if (detail.target) {
        add_detail(totals, cause, DETAIL_TARGET, detail.target, extra_ns);
    }
    if (detail.thread != NONE) {
        add_detail(totals, cause, DETAIL_THREAD, detail.thread, extra_ns);
    }
    bool is_better = detail.subject_ns == leading->example_subject_ns
                         ? extra_ns > leading->example_ns
                         : detail.subject_ns > leading->example_subject_ns;
    if (detail.example != NONE && is_better) {
        leading->example_subject_ns = detail.subject_ns;
        leading->example_ns = extra_ns;
        totals->causes.items[cause].example = detail.example;
    }
}

void cause_totals_note_caller(struct cause_totals *totals, uint32_t cause, double extra_ns,
                              const char *caller) {
    if (extra_ns > totals->leaders.items[cause].caller_ns) {
        totals->leaders.items[cause].caller_ns = extra_ns;
        totals->causes.items[cause].caller = caller;
    }
}

static void name_leaders(struct cause_totals *totals) {
    for (size_t i = 0; i < totals->causes.count; i++) {
        struct cause *cause = &totals->causes.items[i];
        const struct cause_leaders *leading = &totals->leaders.items[i];
        if (leading->leader_ns[DETAIL_TARGET] > leading->noted_ns / 2) {
            cause->target =
                catalog_text(&totals->lookup->trace->catalog, leading->leader[DETAIL_TARGET]);
        }
        if (leading->leader_ns[DETAIL_THREAD] > 0) {
            cause->thread = track_lookup_name(totals->lookup, leading->leader[DETAIL_THREAD],
                                              &totals->causes.arena);
        }
    }
}

static bool cause_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct cause *)a)->extra_ns > ((const struct cause *)b)->extra_ns;
}

static void rank_causes(struct causes *causes, double scale_ns) {
    double largest_error_ns = fmax(1e-3, 1e-11 * scale_ns);
    double total_ns = 0;
    size_t kept = 0;
    for (size_t i = 0; i < causes->count; i++) {
        if (fabs(causes->items[i].extra_ns) > largest_error_ns) {
            total_ns += causes->items[i].extra_ns;
            causes->items[kept++] = causes->items[i];
        }
    }
    causes->count = kept;
    for (size_t i = 0; i < kept; i++) {
        struct cause *cause = &causes->items[i];
        cause->share = cause->extra_ns / total_ns;
        for (size_t k = 0; k < cause->function_count; k++) {
            cause->functions[k].share = cause->functions[k].extra_ns / total_ns;
        }
        if (cause->common_caller) {
            cause->common_caller->share = cause->common_caller->extra_ns / total_ns;
        }
    }
    VECTOR_SORT(causes, cause_before, NULL);
}

struct causes cause_totals_finish(struct cause_totals *totals, double scale_ns) {
    name_leaders(totals);
    sampled_stacks_finish(&totals->stacks, &totals->lookup->trace->catalog, &totals->causes);
    rank_causes(&totals->causes, scale_ns);
    VECTOR_FREE(&totals->leaders);
    VECTOR_FREE(&totals->details_ns);
    map_free(&totals->cause_index);
    map_free(&totals->variant_index);
    map_free(&totals->detail_index);
    return totals->causes;
}
