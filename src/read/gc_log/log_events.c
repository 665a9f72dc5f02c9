/* Hands a log's cycles, pauses and phases to the builder as ordinary events. */
#include "read/gc_log/log_events.h"

#include "read/gc_log/log_text.h"
#include "read/gc_log/log_tracks.h"

#include <inttypes.h>

/* A runtime may well take this long to start, and to fill its heap for the first time. */
#define START_UP_NS (2 * SECOND_NS)

enum word {
    WORD_CATEGORY,
    WORD_CYCLE_EVENT,
    WORD_PAUSE_EVENT,
    WORD_COLLECTOR,
    WORD_INSTANCE,
    WORD_CYCLE,
    WORD_FLAGS,
    WORD_KIND,
    WORD_CAUSE,
    WORD_WORK,
    WORD_LABEL,
    WORD_DURATION,
    WORD_CPU,
    WORD_WINDOW,
    WORD_PER_THREAD,
    WORD_PHASE_COUNT,
    WORD_HEAP_BEFORE,
    WORD_HEAP_AFTER,
    WORD_COUNT,
};

static const char *const words[WORD_COUNT] = {
    [WORD_CATEGORY] = GC_CATEGORY,
    [WORD_CYCLE_EVENT] = GC_EVENT_CYCLE,
    [WORD_PAUSE_EVENT] = GC_EVENT_PAUSE,
    [WORD_COLLECTOR] = GC_KEY_COLLECTOR,
    [WORD_INSTANCE] = GC_KEY_INSTANCE,
    [WORD_CYCLE] = GC_KEY_CYCLE,
    [WORD_FLAGS] = GC_KEY_FLAGS,
    [WORD_KIND] = GC_KEY_KIND,
    [WORD_CAUSE] = GC_KEY_CAUSE,
    [WORD_WORK] = GC_KEY_WORK,
    [WORD_LABEL] = GC_KEY_LABEL,
    [WORD_DURATION] = GC_KEY_DURATION,
    [WORD_CPU] = GC_KEY_CPU,
    [WORD_WINDOW] = GC_KEY_WINDOW,
    [WORD_PER_THREAD] = GC_KEY_PER_THREAD,
    [WORD_PHASE_COUNT] = GC_KEY_COUNT,
    [WORD_HEAP_BEFORE] = GC_KEY_HEAP_BEFORE,
    [WORD_HEAP_AFTER] = GC_KEY_HEAP_AFTER,
};

enum {
    MAX_VALUES = 10 + GC_AMOUNT_COUNT,
    SHOWN_LINE_BYTES = 200,
};

struct log_writer {
    struct builder *builder;
    struct string_pool *strings;
    string_id words[WORD_COUNT];
    string_id amounts[GC_AMOUNT_COUNT];
    string_id works[GC_WORK_COUNT];
    struct map text_of_flags;
    struct map event_of_label;
    struct log_tracks tracks;
    track_id life_thread; /* where the last event goes, or NONE */
    int64_t life_end_ns;

    struct event event; /* the one being made */
    struct arg values[MAX_VALUES];
};

struct log_writer *log_writer_create(struct builder *builder) {
    struct log_writer *writer = memory_allocate(1, sizeof *writer);
    writer->builder = builder;
    writer->tracks.builder = builder;
    writer->life_thread = NONE;
    writer->strings = &builder_catalog(builder)->strings;
    for (enum word word = 0; word < WORD_COUNT; word++) {
        writer->words[word] = log_intern_text(writer, words[word]);
    }
    for (enum gc_amount amount = 0; amount < GC_AMOUNT_COUNT; amount++) {
        writer->amounts[amount] = log_intern_text(writer, gc_amount_name(amount));
    }
    for (enum gc_work work = 0; work < GC_WORK_COUNT; work++) {
        writer->works[work] = log_intern_text(writer, gc_work_name(work));
    }
    return writer;
}

string_id log_intern(struct log_writer *writer, const char *text, size_t length) {
    return string_intern(writer->strings, text, length);
}

string_id log_intern_text(struct log_writer *writer, const char *text) {
    return string_intern_text(writer->strings, text);
}

struct log_collector log_collector_create(struct log_writer *writer, const struct log_run *run,
                                          const char *runtime, int64_t pid) {
    struct catalog *catalog = builder_catalog(writer->builder);
    size_t instance = catalog->processes.count + 1;
    struct identity identity = {.number = pid};
    if (pid == UNKNOWN) {
        struct text name = {0};
        text_format(&name, "%s %zu", runtime, instance);
        identity = (struct identity){.text = log_intern_text(writer, text_string(&name))};
        text_free(&name);
    }
    process_id process = catalog_process(catalog, identity, instance);
    catalog->processes.items[process].name = log_intern_text(writer, run->source);
    return (struct log_collector){
        .writer = writer,
        .process = process,
        .name = log_intern_text(writer, runtime),
        .instance = (int64_t)instance,
        .flags = GC_PARTIAL | (pid == UNKNOWN ? GC_NO_PID : 0),
    };
}

track_id log_thread(const struct log_collector *collector, const char *name) {
    struct identity tid = {.text = log_intern_text(collector->writer, name)};
    return catalog_thread(builder_catalog(collector->writer->builder), collector->process, tid);
}

struct log_cycle log_cycle_create(int64_t id, int64_t line_ns) {
    struct log_cycle cycle = {
        .id = id,
        .time = {line_ns, UNKNOWN, UNKNOWN},
        .heap_before_bytes = UNKNOWN,
        .heap_after_bytes = UNKNOWN,
    };
    for (size_t i = 0; i < GC_AMOUNT_COUNT; i++) {
        cycle.amounts[i] = UNKNOWN;
    }
    return cycle;
}

static void event_start(struct log_writer *writer, track_id thread, string_id name) {
    writer->event.kind = EVENT_INSTANT;
    writer->event.track = thread;
    writer->event.category = writer->words[WORD_CATEGORY];
    writer->event.name = name;
    writer->event.duration_ns = 0;
    writer->event.cpu_ns = UNKNOWN;
    writer->event.id.value = 0;
    writer->event.args = (struct arg_list){writer->values, 0};
}

static void add_keyed_number(struct log_writer *writer, string_id key, int64_t number) {
    if (number != UNKNOWN) {
        writer->values[writer->event.args.count++] =
            (struct arg){.key = key, .type = ARG_INT, .integer = number};
    }
}

static void add_number(struct log_writer *writer, enum word key, int64_t number) {
    add_keyed_number(writer, writer->words[key], number);
}

static void add_string(struct log_writer *writer, enum word key, string_id text) {
    if (text) {
        writer->values[writer->event.args.count++] =
            (struct arg){.key = writer->words[key], .type = ARG_STRING, .text = text};
    }
}

static void add_subject(const struct log_collector *collector, const struct log_cycle *cycle,
                        unsigned flags) {
    struct log_writer *writer = collector->writer;
    flags |= collector->flags | (cycle ? cycle->flags : 0);
    uint32_t *flags_text = map_place(&writer->text_of_flags, flags, 0);
    if (*flags_text == MAP_ABSENT) {
        char text[GC_FLAGS_TEXT_BYTES];
        *flags_text = log_intern_text(writer, gc_flags_text(flags, text));
    }
    add_string(writer, WORD_COLLECTOR, collector->name);
    add_number(writer, WORD_INSTANCE, collector->instance);
    add_number(writer, WORD_CYCLE, cycle ? cycle->id : UNKNOWN);
    add_string(writer, WORD_FLAGS, *flags_text);
}

static void send_instant(struct log_writer *writer, struct log_time time) {
    add_number(writer, WORD_DURATION, time.duration_ns);
    writer->event.time_ns = time.line_ns;
    log_tracks_add(&writer->tracks, &writer->event);
}

static void send_span(struct log_writer *writer, struct log_time time) {
    writer->event.kind = EVENT_COMPLETE;
    writer->event.time_ns = time.start_ns;
    writer->event.duration_ns = time.duration_ns;
    log_tracks_add(&writer->tracks, &writer->event);
}

void log_add_cycle(const struct log_collector *collector, track_id thread,
                   const struct log_cycle *cycle) {
    struct log_writer *writer = collector->writer;
    event_start(writer, thread, writer->words[WORD_CYCLE_EVENT]);
    add_subject(collector, cycle, 0);
    add_string(writer, WORD_KIND, cycle->kind);
    add_string(writer, WORD_CAUSE, cycle->cause);
    add_number(writer, WORD_HEAP_BEFORE, cycle->heap_before_bytes);
    add_number(writer, WORD_HEAP_AFTER, cycle->heap_after_bytes);
    for (enum gc_amount amount = 0; amount < GC_AMOUNT_COUNT; amount++) {
        add_keyed_number(writer, writer->amounts[amount], cycle->amounts[amount]);
    }
    if (cycle->time.start_ns == UNKNOWN) {
        send_instant(writer, cycle->time);
        return;
    }
    if (collector->has_one_cycle_at_a_time) {
        send_span(writer, cycle->time);
        return;
    }
    writer->event.kind = EVENT_ASYNC_BEGIN;
    writer->event.id.value = gc_cycle_async_id((uint64_t)collector->instance, (uint64_t)cycle->id);
    writer->event.time_ns = cycle->time.start_ns;
    builder_add(writer->builder, &writer->event);
    if (cycle->time.duration_ns != UNKNOWN) {
        writer->event.kind = EVENT_ASYNC_END;
        writer->event.time_ns += cycle->time.duration_ns;
        writer->event.args.count = 0;
        builder_add(writer->builder, &writer->event);
    }
}

static string_id phase_event_name(struct log_writer *writer, string_id label) {
    uint32_t *name = map_place(&writer->event_of_label, label, 0);
    if (*name == MAP_ABSENT) {
        struct text text = {0};
        text_format(&text, "%s.%s", GC_EVENT_PHASE, string_text(writer->strings, label));
        *name = log_intern_text(writer, text_string(&text));
        text_free(&text);
    }
    return *name;
}

void log_add_work(const struct log_collector *collector, track_id thread,
                  const struct log_cycle *cycle, const struct log_work *work) {
    struct log_writer *writer = collector->writer;
    event_start(writer, thread,
                work->is_pause ? writer->words[WORD_PAUSE_EVENT]
                               : phase_event_name(writer, work->label));
    add_subject(collector, cycle, work->flags);
    if (work->is_pause) {
        add_string(writer, WORD_LABEL, work->label);
    } else {
        add_string(writer, WORD_WORK, writer->works[work->work]);
    }
    /* A value, not the span's own CPU time, since it is that of all the collector's threads. */
    add_number(writer, WORD_CPU, work->has_cpu_time ? work->cpu_ns : UNKNOWN);
    if (work->time.start_ns == UNKNOWN) {
        add_number(writer, WORD_WINDOW, work->window_ns ? work->window_ns : UNKNOWN);
        add_number(writer, WORD_PER_THREAD, work->per_thread_ns ? work->per_thread_ns : UNKNOWN);
        add_number(writer, WORD_PHASE_COUNT, work->count ? (int64_t)work->count : UNKNOWN);
        send_instant(writer, work->time);
        return;
    }
    send_span(writer, work->time);
}

void log_add_life(const struct log_collector *collector, track_id thread, int64_t first_ns,
                  int64_t last_ns) {
    struct log_writer *writer = collector->writer;
    event_start(writer, thread, log_intern_text(writer, "log begins"));
    send_instant(writer, (struct log_time){first_ns, UNKNOWN, UNKNOWN});
    writer->life_thread = thread;
    writer->life_end_ns = last_ns;
}

void log_writer_finish(struct log_writer *writer) {
    if (writer->life_thread != NONE) {
        event_start(writer, writer->life_thread, log_intern_text(writer, "log ends"));
        send_instant(writer, (struct log_time){writer->life_end_ns, UNKNOWN, UNKNOWN});
    }
    log_tracks_finish(&writer->tracks);
    map_free(&writer->text_of_flags);
    map_free(&writer->event_of_label);
    memory_free(writer);
}

int64_t log_run_start_ns(const struct log_run *run) {
    int64_t first_ns = run->lines[0].time_ns;
    bool is_soon = first_ns <= START_UP_NS;
    for (size_t i = 1; i < run->line_count && !is_soon; i++) {
        is_soon = first_ns <= run->lines[i].time_ns - run->lines[i - 1].time_ns;
    }
    return is_soon ? 0 : first_ns;
}

void log_warn_unreadable(const struct log_run *run, const struct log_line *line) {
    warnings_note(builder_warnings(run->builder), "gc_line_unreadable",
                  "%s: line %" PRIu32 ": a GC line cannot be read, and is left out: %.*s",
                  run->file_names[line->file], line->line_number, SHOWN_LINE_BYTES, line->text);
}
