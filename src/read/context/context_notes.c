#include "read/context/context_notes.h"

#include "format/context_notes.h"
#include "model/types/args.h"

#include <string.h>

struct reading {
    struct builder *builder;
    struct catalog *catalog;
    const struct context_note *note;
    process_id process;
};

static const struct arg *value_of(const struct reading *reading, const char *key) {
    return args_find_path(reading->note->args, &reading->catalog->strings, key);
}

static int64_t number_of(const struct reading *reading, const char *key) {
    const struct arg *arg = value_of(reading, key);
    return arg && (arg->type == ARG_INT || arg->type == ARG_BOOL) ? arg->integer : 0;
}

static string_id text_of(const struct reading *reading, const char *key) {
    const struct arg *arg = value_of(reading, key);
    return arg && arg->type == ARG_STRING ? arg->text : 0;
}

static int64_t time_of(const struct reading *reading, const char *offset_key) {
    int64_t time_ns = add_saturating(reading->note->time_ns, number_of(reading, offset_key));
    if (time_ns < -TIME_LIMIT_NS) {
        return -TIME_LIMIT_NS;
    }
    return time_ns < TIME_LIMIT_NS ? time_ns : TIME_LIMIT_NS;
}

static bool read_recording(const struct reading *reading) {
    struct source *source = builder_source(reading->builder);
    source->too_short += (uint64_t)number_of(reading, "too_short");
    source->dropped_parts += (uint64_t)number_of(reading, "dropped_parts");
    source->missed_triggers += (uint64_t)number_of(reading, "missed_triggers");
    source->stopped_early |= number_of(reading, "stopped_early") != 0;
    return true;
}

static bool read_process(const struct reading *reading) {
    uint64_t context = (uint64_t)number_of(reading, "context");
    uint64_t ending = (uint64_t)number_of(reading, "ending");
    if (context > CONTEXT_FULL || ending > ENDING_DAEMONISED) {
        return false;
    }
    struct process *process = &reading->catalog->processes.items[reading->process];
    process->context = (enum context_coverage)context;
    process->ending = (enum process_ending)ending;
    process->exit_status = (int)number_of(reading, "exit_status");
    process->stopped_early = number_of(reading, "stopped_early") != 0;
    if (number_of(reading, "is_seen_alive")) {
        process->last_alive_ns = time_of(reading, "alive_offset_ns");
    }
    return true;
}

static bool read_loss(const struct reading *reading) {
    struct loss loss = {
        .track = reading->note->track,
        .start_ns = time_of(reading, "start_offset_ns"),
        .end_ns = time_of(reading, "end_offset_ns"),
    };
    if (loss.end_ns < loss.start_ns) {
        return false;
    }
    VECTOR_PUSH(&reading->catalog->losses, loss);
    return true;
}

static bool read_firing(const struct reading *reading) {
    struct firing firing = {
        .process = reading->process,
        .track = number_of(reading, "is_async") ? NONE : reading->note->track,
        .category = text_of(reading, "category"),
        .name = text_of(reading, "name"),
        .start_ns = time_of(reading, "start_offset_ns"),
        .duration_ns = number_of(reading, "duration_ns"),
        .limit_ns = number_of(reading, "limit_ns"),
    };
    if (firing.duration_ns < 0 || firing.duration_ns > TIME_LIMIT_NS || firing.limit_ns < 0) {
        return false;
    }
    if (number_of(reading, "is_open")) {
        firing.duration_ns = UNKNOWN;
    }
    VECTOR_PUSH(&reading->catalog->firings, firing);
    return true;
}

static bool read_location(const struct reading *reading) {
    struct span_location location = {
        .category = text_of(reading, "category"),
        .name = text_of(reading, "name"),
        .file = text_of(reading, "file"),
        .line = (uint32_t)number_of(reading, "line"),
    };
    VECTOR_PUSH(&reading->catalog->locations, location);
    return true;
}

static bool read_category(const struct reading *reading) {
    struct category_description description = {
        .category = text_of(reading, "category"),
        .description = text_of(reading, "description"),
        .tags = text_of(reading, "tags"),
    };
    VECTOR_PUSH(&reading->catalog->descriptions, description);
    return true;
}

static const struct note_kind {
    const char *name;
    bool (*read)(const struct reading *reading);
} note_kinds[] = {
    {NOTE_RECORDING, read_recording}, {NOTE_PROCESS_CONTEXT, read_process},
    {NOTE_LOSS, read_loss},           {NOTE_FIRING, read_firing},
    {NOTE_LOCATION, read_location},   {NOTE_CATEGORY, read_category},
};

static const struct note_kind *kind_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(note_kinds); i++) {
        if (strcmp(name, note_kinds[i].name) == 0) {
            return &note_kinds[i];
        }
    }
    return NULL;
}

bool context_note_is_known(const char *name) {
    return kind_named(name) != NULL;
}

static struct reading start_reading(struct builder *builder, const struct context_note *note) {
    struct catalog *catalog = builder_catalog(builder);
    return (struct reading){builder, catalog, note, catalog_track(catalog, note->track)->process};
}

bool context_note_read(struct builder *builder, const struct context_note *note) {
    struct reading reading = start_reading(builder, note);
    const struct note_kind *kind = kind_named(catalog_text(reading.catalog, note->name));
    return kind && reading.process != NONE && kind->read(&reading);
}

bool context_note_read_state(struct builder *builder, const struct context_note *note) {
    static const char *const reasons[] = STATE_REASONS;
    struct reading reading = start_reading(builder, note);
    const char *reason = catalog_text(reading.catalog, text_of(&reading, "reason"));
    size_t activity = 0;
    while (activity < COUNT_OF(reasons) && strcmp(reason, reasons[activity]) != 0) {
        activity++;
    }
    int64_t duration_ns = number_of(&reading, "duration_ns");
    if (activity == COUNT_OF(reasons) || duration_ns < 0 ||
        catalog_track(reading.catalog, note->track)->kind != TRACK_THREAD) {
        return false;
    }
    struct identity holder = {.number = number_of(&reading, "holder_tid")};
    struct thread_state state = {
        .thread = note->track,
        .activity = (enum thread_activity)activity,
        .start_ns = note->time_ns,
        .end_ns = add_saturating(note->time_ns, duration_ns),
        .call = text_of(&reading, "call"),
        .target = text_of(&reading, "target"),
        .holder = holder.number ? catalog_thread(reading.catalog, reading.process, holder) : NONE,
        .page_faults = (uint32_t)number_of(&reading, "page_faults"),
        .flags = (number_of(&reading, "throttled") ? STATE_THROTTLED : 0) |
                 (number_of(&reading, "ongoing") ? STATE_ONGOING : 0),
    };
    builder_add_thread_state(builder, &state);
    return true;
}
