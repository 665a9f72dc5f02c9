/* Recognises V8 and Oilpan in Chromium and Node traces.
 *
 * A heap belongs to one thread, and its pauses stop only that thread. Oilpan's work is V8's where
 * the two collect together; where Oilpan collects alone it is a second collector of the thread.
 * The heaps' threads are read first, so that the helpers' work can then be given to them. */
#include "gc/dialects/dialect.h"
#include "gc/dialects/v8_owners.h"

#include <string.h>

struct v8 {
    struct gc_draft *draft;
    const struct trace *trace;
    string_id type_key, reason_key, epoch_key, before_key, after_key;
    const struct v8_name **meaning_of_name;
    const struct v8_name *nothing; /* what any other name means */
    struct v8_owners owners;
};

/* The reading of one heap's thread. */
struct heap_thread {
    track_id track;
    bool has_v8;
    uint32_t v8;     /* collectors, or NONE until they are needed */
    uint32_t oilpan; /* likewise */
    int64_t v8_cycles;
    int64_t oilpan_cycles;
    struct v8_owner oilpan_latest; /* the latest cycle that Oilpan made alone */
    size_t oilpan_latest_pause;
    struct v8_owner pause; /* of the latest pause */
    int64_t pause_end_ns;
};

/* Old V8 gave these steps the name of a whole collection. */
static const char *const steps[] = {
    "incremental marking",
    "incremental finalization step",
    "weak processing",
    "invoke weak phantom callbacks",
};

static bool uses_name(const char *name) {
    return v8_name_find(name)->role != V8_ROLE_NONE;
}

static const struct v8_name *meaning_of(struct v8 *self, uint32_t span) {
    string_id name = self->trace->spans.name[span];
    if (!self->meaning_of_name[name]) {
        self->meaning_of_name[name] = v8_name_find(catalog_text(&self->trace->catalog, name));
    }
    const struct v8_name *meaning = self->meaning_of_name[name];
    bool is_instant = self->trace->spans.flags[span] & SPAN_INSTANT;
    return is_instant && meaning->role != V8_ROLE_JOB_START ? self->nothing : meaning;
}

static process_id process_of(const struct v8 *self, track_id track) {
    return catalog_track(&self->trace->catalog, track)->process;
}

static uint32_t collector_of(struct v8 *self, struct heap_thread *thread, bool is_oilpan) {
    uint32_t *collector = is_oilpan ? &thread->oilpan : &thread->v8;
    if (*collector == NONE) {
        process_id process = process_of(self, thread->track);
        *collector = gc_draft_add_collector(self->draft, is_oilpan ? "oilpan" : "v8", process);
        self->draft->model->collectors.items[*collector].thread = thread->track;
        v8_owners_add_collector(&self->owners, process, *collector);
    }
    return *collector;
}

static struct gc_cycle *cycle_add(struct v8 *self, uint32_t span, struct v8_owner *owner,
                                  int64_t id) {
    const struct span_columns *spans = &self->trace->spans;
    owner->cycle = gc_draft_add_cycle(self->draft, owner->collector, id, spans->start_ns[span]);
    struct gc_cycle *cycle = &self->draft->model->cycles.items[owner->cycle];
    cycle->flags = GC_THREAD_LOCAL;
    cycle->track = spans->track[span];
    cycle->start_ns = spans->start_ns[span];
    cycle->duration_ns = spans->duration_ns[span];
    return cycle;
}

static void pause_add(struct v8 *self, struct heap_thread *thread, uint32_t span,
                      struct v8_owner owner, const char *name) {
    struct gc_pause pause = gc_draft_pause(self->draft, span, owner.collector);
    pause.cycle = owner.cycle;
    pause.flags = GC_THREAD_LOCAL;
    pause.name = name;
    VECTOR_PUSH(&self->draft->model->pauses, pause);
    thread->pause = owner;
    thread->pause_end_ns = time_max(thread->pause_end_ns, pause.start_ns + pause.duration_ns);
}

static bool is_step(const char *type) {
    for (size_t i = 0; type && i < COUNT_OF(steps); i++) {
        if (strcmp(type, steps[i]) == 0) {
            return true;
        }
    }
    return false;
}

static int64_t size_value(const struct v8 *self, uint32_t span, string_id key) {
    int64_t bytes = gc_span_integer(self->trace, span, key);
    return bytes >= 0 ? bytes : UNKNOWN;
}

static void read_v8_pause(struct v8 *self, struct heap_thread *thread, uint32_t span) {
    const char *name = gc_draft_text(self->draft, self->trace->spans.name[span]);
    const char *type =
        gc_draft_text(self->draft, gc_span_string(self->trace, span, self->type_key));
    struct v8_owner owner = {collector_of(self, thread, false), NONE};
    if (is_step(type)) {
        pause_add(self, thread, span, owner, type);
        return;
    }
    struct gc_cycle *cycle = cycle_add(self, span, &owner, ++thread->v8_cycles);
    cycle->kind = strcmp(name, "MinorGC") == 0 ? "minor" : "major";
    cycle->cause = type;
    cycle->flags |= type && strcmp(type, "testing") == 0 ? GC_FORCED : 0;
    cycle->heap_before_bytes = size_value(self, span, self->before_key);
    cycle->heap_after_bytes = size_value(self, span, self->after_key);
    if (cycle->heap_before_bytes != UNKNOWN && cycle->heap_after_bytes != UNKNOWN) {
        cycle->amounts[GC_FREED_BYTES] = cycle->heap_before_bytes - cycle->heap_after_bytes;
    }
    pause_add(self, thread, span, owner, name);
}

/* A pause that Oilpan made alone. The pieces of one epoch's atomic pause are one pause. */
static void read_oilpan_pause(struct v8 *self, struct heap_thread *thread, uint32_t span) {
    struct gc_model *model = self->draft->model;
    const struct span_columns *spans = &self->trace->spans;
    int64_t epoch = gc_span_integer(self->trace, span, self->epoch_key);
    struct v8_owner *latest = &thread->oilpan_latest;
    if (latest->cycle != NONE && model->cycles.items[latest->cycle].id == epoch) {
        struct gc_pause *pause = &model->pauses.items[thread->oilpan_latest_pause];
        thread->pause = *latest;
        thread->pause_end_ns = spans->start_ns[span] + spans->duration_ns[span];
        pause->duration_ns = thread->pause_end_ns - pause->start_ns;
        gc_add_known(&pause->cpu_ns, spans->cpu_ns[span]);
        model->cycles.items[latest->cycle].duration_ns = pause->duration_ns;
        return;
    }
    latest->collector = collector_of(self, thread, true);
    thread->oilpan_cycles++;
    struct gc_cycle *cycle =
        cycle_add(self, span, latest, epoch != UNKNOWN ? epoch : thread->oilpan_cycles);
    cycle->kind = "major";
    cycle->cause = gc_draft_text(self->draft, gc_span_string(self->trace, span, self->reason_key));
    cycle->flags |= oilpan_cycle_flags(self->trace, span);
    thread->oilpan_latest_pause = model->pauses.count;
    pause_add(self, thread, span, *latest, NULL);
}

static void phase_add(struct v8 *self, uint32_t span, struct v8_owner owner, unsigned flags) {
    const struct v8_name *meaning = meaning_of(self, span);
    struct gc_phase phase = gc_draft_phase(self->draft, span, owner.collector);
    phase.cycle = owner.cycle;
    phase.flags = flags;
    phase.work = meaning->work;
    phase.name = gc_draft_text(self->draft, self->trace->spans.name[span]);
    VECTOR_PUSH(&self->draft->model->phases, phase);
    if (owner.collector == NONE) {
        return;
    }
    struct gc_collector *collector = &self->draft->model->collectors.items[owner.collector];
    collector->time_ns[GC_TIME_INCREMENTAL] = 0;
    if (meaning->traits & (V8_DETAILED | V8_OILPAN)) {
        gc_collector_tell_work(collector);
    }
    if (meaning->traits & V8_DETAILED) {
        collector->time_ns[GC_TIME_PARALLEL] = 0;
        collector->time_ns[GC_TIME_CONCURRENT] = 0;
    }
}

static void read_heap_phase(struct v8 *self, struct heap_thread *thread, uint32_t span) {
    const struct v8_name *meaning = meaning_of(self, span);
    bool is_in_pause = self->trace->spans.start_ns[span] < thread->pause_end_ns;
    struct v8_owner owner = thread->pause;
    if (!is_in_pause) {
        bool is_oilpan = thread->has_v8 ? meaning->traits & V8_STANDALONE : true;
        owner.collector = collector_of(self, thread, is_oilpan);
        bool is_sweep =
            meaning->work == GC_WORK_LAZY_SWEEP || meaning->work == GC_WORK_COMPLETE_SWEEP;
        owner.cycle = is_oilpan && is_sweep ? thread->oilpan_latest.cycle : NONE;
    }
    if (meaning->role != V8_ROLE_JOB_START) {
        phase_add(self, span, owner, 0);
    }
    unsigned traits = is_in_pause ? meaning->traits : meaning->traits & ~(unsigned)V8_NAMES_EPOCH;
    v8_owners_learn(&self->owners, span, traits, owner);
}

/* Incremental marking comes before its cycle's pause, so only afterwards is its cycle known. */
static void find_cycles_by_epoch(struct v8 *self, const uint32_t *spans, size_t count) {
    struct gc_model *model = self->draft->model;
    for (size_t i = 0; i < count; i++) {
        struct gc_phase *phase = &model->phases.items[model->phases.count - count + i];
        struct v8_owner owner =
            v8_owner_by_epoch(&self->owners, spans[i], meaning_of(self, spans[i])->traits);
        if (phase->cycle == NONE && owner.collector == phase->collector) {
            phase->cycle = owner.cycle;
        }
    }
}

static bool opens_oilpan_pause(struct v8 *self, const struct heap_thread *thread, uint32_t span) {
    enum v8_role role = meaning_of(self, span)->role;
    /* Beside V8, a lone piece is most likely the rest of a MajorGC that began before the trace. */
    return self->trace->spans.start_ns[span] >= thread->pause_end_ns &&
           (role == V8_ROLE_OILPAN_CYCLE || (role == V8_ROLE_OILPAN_PAUSE && !thread->has_v8));
}

static void read_heap_thread(struct v8 *self, struct heap_thread *thread, struct span_rows rows) {
    const struct span_columns *spans = &self->trace->spans;
    VECTOR(uint32_t) phase_spans = {0};
    uint32_t unfinished_depth = NONE;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t span = rows.items[i];
        if (unfinished_depth != NONE && spans->depth[span] > unfinished_depth) {
            continue;
        }
        unfinished_depth = NONE;
        enum v8_role role = meaning_of(self, span)->role;
        bool is_finished = trace_span_is_finished(self->trace, span);
        if (role == V8_ROLE_PAUSE && is_finished) {
            read_v8_pause(self, thread, span);
        } else if (role == V8_ROLE_PAUSE) {
            uint32_t collector = collector_of(self, thread, false);
            self->draft->model->collectors.items[collector].unfinished_pause_count++;
            unfinished_depth = spans->depth[span];
        } else if (role == V8_ROLE_JOB_START) {
            read_heap_phase(self, thread, span);
        } else if (role != V8_ROLE_NONE && is_finished) {
            if (opens_oilpan_pause(self, thread, span)) {
                read_oilpan_pause(self, thread, span);
            }
            read_heap_phase(self, thread, span);
            VECTOR_PUSH(&phase_spans, span);
        }
    }
    find_cycles_by_epoch(self, phase_spans.items, phase_spans.count);
    VECTOR_FREE(&phase_spans);
}

/* Returns whether a heap belongs to the thread. */
static bool survey_thread(struct v8 *self, struct heap_thread *thread, struct span_rows rows) {
    bool has_heap = false;
    for (size_t i = 0; i < rows.count && !thread->has_v8; i++) {
        const struct v8_name *meaning = meaning_of(self, rows.items[i]);
        if (meaning->role != V8_ROLE_NONE && meaning->role != V8_ROLE_ANY_THREAD &&
            meaning->role != V8_ROLE_JOB_START) {
            has_heap = true;
            thread->has_v8 = !(meaning->traits & V8_OILPAN);
        }
    }
    return has_heap;
}

static void read_helper_thread(struct v8 *self, struct span_rows rows) {
    const struct span_columns *spans = &self->trace->spans;
    const struct v8_owner nobody = {NONE, NONE};
    struct v8_owner outer = nobody;
    int64_t outer_end_ns = INT64_MIN;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t span = rows.items[i];
        const struct v8_name *meaning = meaning_of(self, span);
        if (meaning->role != V8_ROLE_ANY_THREAD || !trace_span_is_finished(self->trace, span)) {
            continue;
        }
        bool is_nested = spans->start_ns[span] < outer_end_ns;
        struct v8_owner owner =
            v8_owner_of_helper(&self->owners, span, meaning->traits, is_nested ? outer : nobody);
        phase_add(self, span, owner, GC_CONCURRENT);
        if (!is_nested) {
            outer = owner;
            outer_end_ns = spans->start_ns[span] + spans->duration_ns[span];
        }
    }
}

static void recognise(struct gc_draft *draft) {
    const struct catalog *catalog = &draft->trace->catalog;
    const struct string_pool *strings = &catalog->strings;
    struct v8 self = {
        .draft = draft,
        .trace = draft->trace,
        .type_key = string_find(strings, "type"),
        .reason_key = string_find(strings, "gcReason"),
        .epoch_key = string_find(strings, "epoch"),
        .before_key = string_find(strings, "usedHeapSizeBefore"),
        .after_key = string_find(strings, "usedHeapSizeAfter"),
        .nothing = v8_name_find(""),
        .owners = v8_owners_create(draft->trace),
        .meaning_of_name = memory_allocate(string_count(strings), sizeof(struct v8_name *)),
    };
    VECTOR(track_id) helpers = {0};
    for (track_id track = 0; track < catalog->tracks.count; track++) {
        if (catalog_track(catalog, track)->kind == TRACK_ASYNC) {
            continue;
        }
        struct heap_thread thread = {
            .track = track,
            .v8 = NONE,
            .oilpan = NONE,
            .oilpan_latest = {NONE, NONE},
            .pause_end_ns = INT64_MIN,
        };
        struct span_rows rows = trace_track_spans(draft->trace, track);
        if (survey_thread(&self, &thread, rows)) {
            read_heap_thread(&self, &thread, rows);
        } else {
            VECTOR_PUSH(&helpers, track);
        }
    }
    for (size_t i = 0; i < helpers.count; i++) {
        read_helper_thread(&self, trace_track_spans(draft->trace, helpers.items[i]));
    }
    VECTOR_FREE(&helpers);
    v8_owners_free(&self.owners);
    memory_free(self.meaning_of_name);
}

const struct gc_dialect gc_v8_dialect = {uses_name, recognise};
