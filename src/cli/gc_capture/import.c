/* A log is read as any other, and then given the pid, threads and clock that the trace has. Its
 * stream names no instance of the process, so readers join it to the program's own by the pid. */
#include "cli/gc_capture/import.h"

#include "format/gc_capture.h"
#include "format/gc_events.h"
#include "read/gc_log/log_text.h"
#include "read/load.h"
#include "write/writers.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* For what a log tells only by its part, such as "pauses". The kernel's ids stay below this. */
    FIRST_MADE_UP_ID = 1 << 23
};

enum log_clock {
    LOG_CLOCK_MONOTONIC,
    LOG_CLOCK_STAMPS,
    LOG_CLOCK_WALL,
};

static const struct runtime {
    const char *infix; /* of the log's name, up to the pid */
    const char *name;
    const char *format;
    enum log_clock clock;
} runtimes[] = {
    {"-java-", "java", "jvm-log", LOG_CLOCK_MONOTONIC},
    {"-java8-pid", "java", "java8-log", LOG_CLOCK_WALL},
    {"-node-", "node", "node-log", LOG_CLOCK_STAMPS},
    {"-python-", "python", "cpython-log", LOG_CLOCK_STAMPS},
    {"-go-", "go", "go-log", LOG_CLOCK_STAMPS},
};

struct captured_log {
    const char *path;
    const struct runtime *runtime;
    int64_t pid;
    int64_t tid; /* 0 if it is a whole process's */
};

static const struct selection everything;

static bool read_name(struct log_import *import, struct captured_log *log) {
    const char *at = log->path + strlen(import->marker);
    for (size_t i = 0; i < COUNT_OF(runtimes) && !log->runtime; i++) {
        log->runtime = take_text(&at, runtimes[i].infix) ? &runtimes[i] : NULL;
    }
    if (!log->runtime || !take_count(&at, &log->pid)) {
        return false;
    }
    if (log->pid == 0) {
        bool is_first = starts_with(at, ".0.");
        log->pid = is_first ? import->program : FIRST_MADE_UP_ID + (pid_t)import->made_up_count++;
    }
    return !take_text(&at, "-") || take_count(&at, &log->tid);
}

/* What to add to one of the log's times to get CLOCK_MONOTONIC. */
static int64_t clock_offset_ns(enum log_clock clock) {
    if (clock != LOG_CLOCK_WALL) {
        return clock == LOG_CLOCK_STAMPS ? -GC_CAPTURE_EPOCH_NS : 0;
    }
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t offset_ns =
        gc_capture_stamp_ns() - GC_CAPTURE_EPOCH_NS - (wall.tv_sec * SECOND_NS + wall.tv_nsec);
    /* A date is cut to the millisecond. */
    return offset_ns + MILLISECOND_NS / 2;
}

static void move_times(struct trace *trace, int64_t offset_ns) {
    for (size_t i = 0; i < trace->spans.count; i++) {
        trace->spans.start_ns[i] += offset_ns;
    }
    trace->catalog.life.first_ns += offset_ns;
    trace->catalog.life.last_ns += offset_ns;
}

static void name_process(struct catalog *catalog, process_id id, const struct captured_log *log) {
    struct process *process = &catalog->processes.items[id];
    process->pid = (struct identity){.number = log->pid};
    process->instance = 0;
    process->name = string_intern_text(&catalog->strings, log->runtime->name);
}

static void give_ids(struct log_import *import, struct catalog *catalog,
                     const struct captured_log *log) {
    for (process_id id = 0; id < catalog->processes.count; id++) {
        name_process(catalog, id, log);
    }
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        struct track *track = catalog_track(catalog, id);
        if (track->kind != TRACK_THREAD) {
            continue;
        }
        track->name = log->tid ? 0 : track->tid.text;
        track->tid = (struct identity){
            .number = log->tid ? log->tid : FIRST_MADE_UP_ID + import->made_up_count++};
    }
}

/* Each log was read alone, so its collector is numbered as any other log's is; and its events may
 * say that the pid is unknown. */
static void identify_collector(struct trace *trace, uint32_t number) {
    struct string_pool *strings = &trace->catalog.strings;
    string_id instance_key = string_find(strings, GC_KEY_INSTANCE);
    string_id flags_key = string_find(strings, GC_KEY_FLAGS);
    for (struct arg *arg = trace->args.items; arg < trace->args.items + trace->args.count; arg++) {
        if (arg->key == instance_key) {
            arg->integer += number;
        } else if (arg->key == flags_key) {
            char text[GC_FLAGS_TEXT_BYTES];
            unsigned flags = gc_flags_parse(string_text(strings, arg->text)) & ~(unsigned)GC_NO_PID;
            arg->text = string_intern_text(strings, gc_flags_text(flags, text));
        }
    }
    for (size_t i = 0; i < trace->async_spans.count; i++) {
        trace->async_spans.items[i].origin.id.value += (uint64_t)number << 32;
    }
}

static void write_stream(struct log_import *import, const struct trace *trace) {
    struct error cannot_happen; /* the format holds any trace of a log */
    write_format_named("etch")->writer->write(trace, import->output, import->warnings,
                                              &cannot_happen);
}

/* In stamps. A log's collections alone would show a shorter life, and so too high a share. */
static struct extent read_life(const struct log_import *import, const struct captured_log *log) {
    struct extent life = {0};
    FILE *file = fopen(log->path, "re");
    char *line = NULL;
    size_t capacity = 0;
    while (file && log->runtime->clock == LOG_CLOCK_STAMPS && getline(&line, &capacity, file) > 0) {
        const char *at = line;
        int64_t stamp_ns;
        if (take_text(&at, GC_CAPTURE_ALIVE) && take_count(&at, &stamp_ns)) {
            extent_include(&life, stamp_ns);
        }
    }
    free(line);
    if (file) {
        fclose(file);
    }
    if (log->pid == import->program && (log->tid == 0 || log->tid == log->pid)) {
        extent_include(&life, import->end_ns);
        if (log->runtime->clock == LOG_CLOCK_WALL) {
            extent_include(&life, import->start_ns);
        }
    }
    return life;
}

static void write_life(struct log_import *import, const struct captured_log *log,
                       struct extent life) {
    struct trace *trace = trace_create();
    struct catalog *catalog = &trace->catalog;
    struct builder *builder = builder_create(catalog, &everything, &trace->sink, import->warnings);
    builder_begin_source(builder, log->path, log->runtime->format);
    process_id process = catalog_process(catalog, (struct identity){.number = log->pid}, 0);
    name_process(catalog, process, log);
    struct identity tid = {.number = log->tid ? log->tid : log->pid};
    struct event event = {
        .kind = EVENT_INSTANT,
        .track = catalog_thread(catalog, process, tid),
        .category = string_intern_text(&catalog->strings, GC_CATEGORY),
        .name = string_intern_text(&catalog->strings, "runtime alive"),
        .time_ns = life.first_ns - GC_CAPTURE_EPOCH_NS,
        .cpu_ns = UNKNOWN,
    };
    builder_add(builder, &event);
    event.time_ns = life.last_ns - GC_CAPTURE_EPOCH_NS;
    builder_add(builder, &event);
    builder_end_source(builder);
    builder_finish(builder);
    write_stream(import, trace);
    trace_free(trace);
}

void log_import_add(struct log_import *import, const char *path) {
    struct captured_log log = {.path = path};
    if (!read_name(import, &log)) {
        return;
    }
    struct trace *trace = trace_create();
    struct load load = {
        &log.path, 1, &everything, &trace->catalog, &trace->sink, .warnings = import->warnings};
    struct error has_no_collection;
    /* A later Java that was given Java 8's options too has written two logs. */
    if (load_files(&load, &has_no_collection) &&
        strcmp(trace->catalog.sources.items[0].format, log.runtime->format) == 0) {
        move_times(trace, clock_offset_ns(log.runtime->clock));
        give_ids(import, &trace->catalog, &log);
        identify_collector(trace, import->collector_count);
        import->collector_count += (uint32_t)trace->catalog.processes.count;
        write_stream(import, trace);
        struct extent life = read_life(import, &log);
        if (life.known) {
            write_life(import, &log, life);
        }
        map_add(&import->pids, (uint64_t)log.pid, 0);
    }
    trace_free(trace);
}
