/* Recognises the gc.* events of format/gc_events.h, which the collector API and log readers write.
 *
 * Any event may be missing: a ring overwrites, and a selection leaves out. A cycle exists if its
 * own event or one of its pauses does, and its amounts are known only if its beginning is. */
#include "gc/dialects/cycle_index.h"
#include "gc/dialects/dialect.h"
#include "gc/dialects/vocabulary_values.h"

#include <string.h>

enum event_role {
    ROLE_UNSEEN,
    ROLE_NONE,
    ROLE_CYCLE,
    ROLE_PAUSE,
    ROLE_PHASE,
    ROLE_AMOUNTS,
};

/* What every event says of itself. */
struct subject {
    uint32_t span;
    track_id thread;
    uint32_t collector;
    int64_t cycle_id;
    unsigned flags;
};

/* When a pause or phase ran, over all its pieces. */
struct timing {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t cpu_ns;
};

struct vocabulary {
    struct gc_draft *draft;
    const struct trace *trace;
    struct gc_values values; /* of the span being read */
    uint8_t *role_of_name;
    struct map collectors; /* by process, name and instance */
    struct cycle_index cycles;
    size_t begun_count;   /* cycles from this index on are known only from their pauses */
    struct map cut_index; /* into `cut`, by track and number */
    VECTOR(struct timing) cut;
};

static enum event_role role_of(const char *name) {
    if (strncmp(name, GC_EVENT_PREFIX, strlen(GC_EVENT_PREFIX)) != 0) {
        return ROLE_NONE;
    }
    if (strcmp(name, GC_EVENT_CYCLE) == 0) {
        return ROLE_CYCLE;
    }
    if (strcmp(name, GC_EVENT_PAUSE) == 0) {
        return ROLE_PAUSE;
    }
    if (strcmp(name, GC_EVENT_AMOUNTS) == 0) {
        return ROLE_AMOUNTS;
    }
    bool has_label = strncmp(name, GC_EVENT_PHASE ".", strlen(GC_EVENT_PHASE ".")) == 0;
    return has_label || strcmp(name, GC_EVENT_PHASE) == 0 ? ROLE_PHASE : ROLE_NONE;
}

static bool uses_name(const char *name) {
    return role_of(name) != ROLE_NONE;
}

static enum event_role role_of_span(struct vocabulary *self, uint32_t span) {
    string_id name = self->trace->spans.name[span];
    if (self->role_of_name[name] == ROLE_UNSEEN) {
        self->role_of_name[name] = role_of(catalog_text(&self->trace->catalog, name));
    }
    return self->role_of_name[name];
}

static const char *text_value(struct vocabulary *self, enum gc_value key) {
    return gc_draft_text(self->draft, gc_value_string(&self->values, key));
}

static int64_t integer_value(const struct vocabulary *self, enum gc_value key) {
    return gc_value_integer(&self->values, key);
}

static int64_t duration_value(const struct vocabulary *self, enum gc_value key) {
    int64_t ns = integer_value(self, key);
    return ns >= 0 && ns <= TIME_LIMIT_NS ? ns : UNKNOWN;
}

static bool is_instant(const struct vocabulary *self, uint32_t span) {
    return self->trace->spans.flags[span] & SPAN_INSTANT;
}

/* The thread or fiber that began a span, or else the span's own track. */
static track_id thread_of(const struct vocabulary *self, uint32_t span) {
    track_id track = self->trace->spans.track[span];
    if (catalog_track(&self->trace->catalog, track)->kind != TRACK_ASYNC) {
        return track;
    }
    const struct async_origin *origin = trace_async_origin(self->trace, span);
    return origin && origin->begin_thread != NONE ? origin->begin_thread : track;
}

static uint32_t collector_of(struct vocabulary *self, process_id process) {
    string_id name = gc_value_string(&self->values, VALUE_COLLECTOR);
    uint64_t instance = (uint64_t)integer_value(self, VALUE_INSTANCE);
    uint32_t *collector = map_place(&self->collectors, map_pair(process, name), instance);
    if (*collector == MAP_ABSENT) {
        const char *text = name ? gc_draft_text(self->draft, name) : GC_CATEGORY;
        *collector = gc_draft_add_collector(self->draft, text, process);
    }
    return *collector;
}

static struct subject subject_of(struct vocabulary *self, uint32_t span) {
    gc_values_read(&self->values, trace_span_args(self->trace, span));
    track_id thread = thread_of(self, span);
    uint32_t collector = collector_of(self, catalog_track(&self->trace->catalog, thread)->process);
    unsigned flags = gc_value_flags(&self->values);
    self->draft->model->collectors.items[collector].flags |= flags & GC_SOURCE_FLAGS;
    return (struct subject){
        .span = span,
        .thread = thread,
        .collector = collector,
        .cycle_id = integer_value(self, VALUE_CYCLE),
        .flags = flags & ~(unsigned)GC_SOURCE_FLAGS,
    };
}

static uint32_t cycle_find(const struct vocabulary *self, struct subject subject) {
    return cycle_index_find(&self->cycles, subject.collector, subject.cycle_id);
}

static uint32_t cycle_add(struct vocabulary *self, struct subject subject) {
    uint32_t index = gc_draft_add_cycle(self->draft, subject.collector, subject.cycle_id,
                                        self->trace->spans.start_ns[subject.span]);
    cycle_index_add(&self->cycles, subject.collector, subject.cycle_id, index);
    struct gc_cycle *cycle = &self->draft->model->cycles.items[index];
    cycle->flags = subject.flags;
    cycle->kind = text_value(self, VALUE_KIND);
    cycle->cause = text_value(self, VALUE_CAUSE);
    return index;
}

static void read_amounts(struct vocabulary *self, uint32_t index) {
    struct gc_cycle *cycle = &self->draft->model->cycles.items[index];
    if (index < self->begun_count) {
        for (size_t i = 0; i < GC_AMOUNT_COUNT; i++) {
            gc_add_known(&cycle->amounts[i], integer_value(self, VALUE_FIRST_AMOUNT + i));
        }
    }
    int64_t before_bytes = integer_value(self, VALUE_HEAP_BEFORE);
    if (before_bytes >= 0) {
        cycle->heap_before_bytes = before_bytes;
    }
    int64_t after_bytes = integer_value(self, VALUE_HEAP_AFTER);
    if (after_bytes >= 0) {
        cycle->heap_after_bytes = after_bytes;
    }
}

static void read_cycle(struct vocabulary *self, struct subject subject) {
    uint32_t span = subject.span;
    uint32_t index = cycle_add(self, subject);
    self->begun_count = index + 1;
    struct gc_cycle *cycle = &self->draft->model->cycles.items[index];
    bool has_thread = catalog_track(&self->trace->catalog, subject.thread)->kind != TRACK_ASYNC;
    cycle->track = has_thread ? subject.thread : NONE;
    if (is_instant(self, span)) {
        cycle->duration_ns = duration_value(self, VALUE_DURATION);
    } else {
        cycle->start_ns = self->trace->spans.start_ns[span];
        cycle->duration_ns = self->trace->spans.duration_ns[span];
    }
    read_amounts(self, index);
}

/* Joins a piece to those before it. Returns false if more are to come. The duration is UNKNOWN if
 * the pause or phase never ended, or if its first piece is missing. */
static bool read_timing(struct vocabulary *self, uint32_t span, struct timing *timing) {
    const struct span_columns *spans = &self->trace->spans;
    *timing = (struct timing){spans->start_ns[span], spans->duration_ns[span], spans->cpu_ns[span]};
    if (timing->cpu_ns == UNKNOWN) {
        timing->cpu_ns = duration_value(self, VALUE_CPU);
    }
    if (is_instant(self, span)) {
        timing->start_ns = UNKNOWN;
        timing->duration_ns = duration_value(self, VALUE_DURATION);
        return true;
    }
    int64_t resumes = integer_value(self, VALUE_RESUMES);
    if (resumes != UNKNOWN && timing->duration_ns != UNKNOWN) {
        uint32_t index = map_get(&self->cut_index, spans->track[span], (uint64_t)resumes);
        if (index == MAP_ABSENT) {
            timing->duration_ns = UNKNOWN;
        } else {
            struct timing earlier = self->cut.items[index];
            timing->duration_ns = timing->start_ns + timing->duration_ns - earlier.start_ns;
            timing->start_ns = earlier.start_ns;
            gc_add_known(&timing->cpu_ns, earlier.cpu_ns);
        }
    }
    int64_t cut = integer_value(self, VALUE_CUT);
    if (cut == UNKNOWN || timing->duration_ns == UNKNOWN) {
        return true;
    }
    *map_place(&self->cut_index, spans->track[span], (uint64_t)cut) = (uint32_t)self->cut.count;
    VECTOR_PUSH(&self->cut, *timing);
    return false;
}

static void read_pause(struct vocabulary *self, struct subject subject) {
    struct gc_model *model = self->draft->model;
    struct timing timing;
    if (!read_timing(self, subject.span, &timing)) {
        return;
    }
    uint32_t index = cycle_find(self, subject);
    if (index == NONE && subject.cycle_id != UNKNOWN) {
        index = cycle_add(self, subject);
    }
    if (timing.duration_ns == UNKNOWN) {
        model->collectors.items[subject.collector].unfinished_pause_count++;
        return;
    }
    struct gc_pause pause = {
        .collector = subject.collector,
        .cycle = index,
        .track = subject.thread,
        .flags = subject.flags,
        .start_ns = timing.start_ns,
        .duration_ns = timing.duration_ns,
        .cpu_ns = timing.cpu_ns,
        .name = text_value(self, VALUE_LABEL),
    };
    if (index != NONE && model->cycles.items[index].track == NONE) {
        model->cycles.items[index].track = pause.track;
    }
    VECTOR_PUSH(&model->pauses, pause);
}

/* Nothing says what work inside a pause that never ended should count as. */
static bool is_in_unfinished_pause(struct vocabulary *self, uint32_t span, uint32_t *known_inside) {
    const struct span_columns *spans = &self->trace->spans;
    uint32_t depth = spans->depth[span];
    if (*known_inside != NONE && depth > *known_inside) {
        return true;
    }
    bool opens = role_of_span(self, span) == ROLE_PAUSE && spans->duration_ns[span] == UNKNOWN;
    *known_inside = opens ? depth : NONE;
    return false;
}

static void read_scattered_work(struct vocabulary *self, uint32_t span,
                                const struct gc_phase *phase) {
    int64_t window_ns = duration_value(self, VALUE_WINDOW);
    bool is_excluded = self->draft->options->exclude_forced && phase->flags & GC_FORCED;
    if (window_ns == UNKNOWN || phase->flags & GC_CONCURRENT || is_excluded) {
        return;
    }
    int64_t per_thread_ns = duration_value(self, VALUE_PER_THREAD);
    int64_t end_ns = self->trace->spans.start_ns[span];
    struct gc_scattered_work work = {
        .collector = phase->collector,
        .track = phase->track,
        .from_ns = end_ns - window_ns,
        .to_ns = end_ns,
        .busy_ns = per_thread_ns == UNKNOWN ? phase->duration_ns : per_thread_ns,
    };
    VECTOR_PUSH(&self->draft->scattered_work, work);
}

static void read_phase(struct vocabulary *self, struct subject subject) {
    struct timing timing;
    if (!read_timing(self, subject.span, &timing) || timing.duration_ns == UNKNOWN) {
        return;
    }
    enum gc_work work = gc_value_work(&self->values);
    const char *name = gc_draft_text(self->draft, self->trace->spans.name[subject.span]);
    const char *label = name + strlen(GC_EVENT_PHASE);
    struct gc_phase phase = {
        .collector = subject.collector,
        .cycle = cycle_find(self, subject),
        .track = subject.thread,
        .flags = subject.flags,
        .work = work,
        .name = label[0] && label[1] ? label + 1 : gc_work_name(work),
        .start_ns = timing.start_ns,
        .duration_ns = timing.duration_ns,
        .cpu_ns = timing.cpu_ns,
    };
    int64_t count = integer_value(self, VALUE_PHASE_COUNT);
    phase.repeat_count = count > 1 && count <= UINT32_MAX ? (uint32_t)(count - 1) : 0;
    VECTOR_PUSH(&self->draft->model->phases, phase);
    if (phase.start_ns == UNKNOWN) {
        read_scattered_work(self, subject.span, &phase);
    }

    /* A collector that reports phases reports them all, so a kind with none took no time. */
    struct gc_collector *collector = &self->draft->model->collectors.items[subject.collector];
    if (!(collector->flags & GC_PARTIAL) && collector->time_ns[GC_TIME_STALL] == UNKNOWN) {
        gc_collector_tell_work(collector);
        for (enum gc_time time = GC_TIME_PARALLEL; time <= GC_TIME_CONCURRENT; time++) {
            collector->time_ns[time] = 0;
        }
    }
}

static void read_late_amounts(struct vocabulary *self, struct subject subject) {
    uint32_t index = cycle_find(self, subject);
    if (index != NONE) {
        read_amounts(self, index);
    }
}

static void read_all(struct vocabulary *self, enum event_role role,
                     void (*read)(struct vocabulary *self, struct subject subject)) {
    for (track_id track = 0; track < self->trace->catalog.tracks.count; track++) {
        struct span_rows rows = trace_track_spans(self->trace, track);
        uint32_t unfinished_depth = NONE;
        for (size_t i = 0; i < rows.count; i++) {
            uint32_t span = rows.items[i];
            if (role == ROLE_PHASE && is_in_unfinished_pause(self, span, &unfinished_depth)) {
                continue;
            }
            if (role_of_span(self, span) == role) {
                read(self, subject_of(self, span));
            }
        }
    }
}

static void recognise(struct gc_draft *draft) {
    const struct string_pool *strings = &draft->trace->catalog.strings;
    struct vocabulary self = {
        .draft = draft,
        .trace = draft->trace,
        .values = gc_values_create(strings),
        .role_of_name = memory_allocate(string_count(strings), sizeof(uint8_t)),
    };
    read_all(&self, ROLE_CYCLE, read_cycle);
    read_all(&self, ROLE_PAUSE, read_pause);
    read_all(&self, ROLE_PHASE, read_phase);
    read_all(&self, ROLE_AMOUNTS, read_late_amounts);
    memory_free(self.role_of_name);
    gc_values_free(&self.values);
    map_free(&self.collectors);
    cycle_index_free(&self.cycles);
    map_free(&self.cut_index);
    VECTOR_FREE(&self.cut);
}

const struct gc_dialect gc_vocabulary_dialect = {uses_name, recognise};
