/* Metadata events: the names of threads and processes, and what etch's own writer declares.
 * One that is unknown, or makes no sense, is kept as it is. */
#include "read/chrome_json/translator.h"

#include "base/decimal.h"
#include "base/hash.h"
#include "format/chrome_json.h"
#include "read/context/context_notes.h"

static struct json_token given(const struct translator *translator, const char *key) {
    return translator_member(translator, translator_field(translator, FIELD_ARGS), key);
}

static string_id given_text(struct translator *translator, const char *key) {
    return translator_text(translator, given(translator, key));
}

static bool given_flag(const struct translator *translator, const char *key) {
    return given(translator, key).kind == JSON_TRUE;
}

/* 0 if absent. Large ones are written as strings, which JavaScript does not round. */
static uint64_t given_natural(const struct translator *translator, const char *key) {
    struct json_token token = given(translator, key);
    uint64_t value;
    return decimal_to_natural(translator->text + token.start, token.length, &value) ? value : 0;
}

/* The index of the word in the list, or `count`. */
static size_t given_word(const struct translator *translator, const char *key,
                         const char *const *words, size_t count) {
    struct json_token token = given(translator, key);
    size_t index = 0;
    while (index < count && !json_token_is(translator->text, token, words[index])) {
        index++;
    }
    return index;
}

static bool read_thread_name(struct translator *translator) {
    string_id name = given_text(translator, "name");
    track_id thread = translator_thread(translator);
    if (name) {
        catalog_track(translator->catalog, thread)->name = name;
    }
    return true;
}

static bool read_process_name(struct translator *translator) {
    string_id name = given_text(translator, "name");
    process_id process = translator_process(translator);
    if (name) {
        translator->catalog->processes.items[process].name = name;
    }
    return true;
}

static bool read_shift(struct translator *translator) {
    int64_t shift_ns = translator_time(translator, given(translator, "added"));
    if (!time_is_in_range(shift_ns)) {
        return false;
    }
    translator->shift_ns = shift_ns;
    return true;
}

static bool read_source(struct translator *translator) {
    static const char *const states[] = JSON_SOURCE_STATES;
    size_t state = given_word(translator, "state", states, COUNT_OF(states));
    if (state == COUNT_OF(states)) {
        return false;
    }
    struct source *source = builder_source(translator->builder);
    if (state != SOURCE_CLEAN) {
        source->state = (enum source_state)state;
    }
    source->dropped += given_natural(translator, "dropped");
    source->overwritten += given_natural(translator, "overwritten");
    int64_t wall_offset_ns = translator_time(translator, given(translator, "wall_offset"));
    if (time_is_in_range(wall_offset_ns)) {
        source->wall_offset_ns = wall_offset_ns;
    }
    return true;
}

static bool read_process(struct translator *translator) {
    struct identity alias =
        translator_identity(translator, translator_field(translator, FIELD_PID));
    struct identity pid = translator_identity(translator, given(translator, "pid"));
    process_id process =
        catalog_process(translator->catalog, pid, given_natural(translator, "instance"));
    translator->catalog->processes.items[process].crashed |= given_flag(translator, "crashed");
    *map_place(&translator->processes_by_pid, (uint64_t)alias.number, alias.text) = process;
    translator->has_last_thread = false;
    return true;
}

static track_id declare_thread(struct translator *translator) {
    track_id thread = translator_thread(translator);
    catalog_track(translator->catalog, thread)->exited |= given_flag(translator, "exited");
    return thread;
}

static track_id declare_fiber(struct translator *translator) {
    process_id process = translator_process(translator);
    struct identity tid = translator_identity(translator, translator_field(translator, FIELD_TID));
    track_id fiber =
        catalog_fiber(translator->catalog, process, given_natural(translator, "number"));
    catalog_track(translator->catalog, fiber)->exited |= given_flag(translator, "exited");
    *map_place(&translator->fibers_by_tid, (uint64_t)tid.number, map_pair(process, tid.text)) =
        fiber;
    translator->has_last_thread = false;
    return fiber;
}

static track_id declare_other_track(struct translator *translator, enum track_kind kind) {
    struct catalog *catalog = translator->catalog;
    track_id parent = translator_numbered_track(translator, given(translator, "parent"));
    process_id process = given_flag(translator, "global") ? NONE : translator_process(translator);
    string_id name = given_text(translator, "name");
    string_id series = given_text(translator, "series");
    /* The numbers mean something only within their file. */
    uint64_t number = hash_words(catalog->sources.count, given_natural(translator, "track"));
    bool is_found_by_name = kind == TRACK_COUNTER && !given_flag(translator, "separate");
    track_id id = is_found_by_name ? catalog_counter(catalog, process, name, series)
                                   : catalog_numbered_track(catalog, kind, process, number);
    struct track *track = catalog_track(catalog, id);
    track->name = name;
    track->series = series;
    track->unit = given_text(translator, "unit");
    /* A parent is older than its child, so parents form no circle. */
    if (parent < id && catalog_track(catalog, parent)->kind != TRACK_COUNTER) {
        track->parent = parent;
    }
    return id;
}

static bool read_track(struct translator *translator) {
    static const char *const kinds[] = JSON_TRACK_KINDS;
    size_t kind = given_word(translator, "kind", kinds, COUNT_OF(kinds));
    track_id track;
    if (kind == TRACK_THREAD) {
        track = declare_thread(translator);
    } else if (kind == TRACK_FIBER) {
        track = declare_fiber(translator);
    } else if (kind < COUNT_OF(kinds)) {
        track = declare_other_track(translator, (enum track_kind)kind);
    } else {
        return false;
    }
    *map_place(&translator->tracks_by_number, given_natural(translator, "track"), 0) = track;
    return true;
}

static bool track_is(const struct translator *translator, track_id track, enum track_kind kind) {
    return track != NONE && catalog_track(translator->catalog, track)->kind == kind;
}

static bool read_fiber_run(struct translator *translator) {
    struct fiber_run run = {
        .fiber = translator_thread(translator),
        .thread = translator_numbered_track(translator, given(translator, "thread")),
        .start_ns = translator_time(translator, given(translator, "start")),
        .end_ns = translator_time(translator, given(translator, "end")),
    };
    if (!track_is(translator, run.fiber, TRACK_FIBER) ||
        !track_is(translator, run.thread, TRACK_THREAD) || run.start_ns < -TIME_LIMIT_NS ||
        run.end_ns < run.start_ns || run.end_ns > TIME_LIMIT_NS) {
        return false;
    }
    builder_add_fiber_run(translator->builder, &run);
    return true;
}

static const struct {
    const char *name;
    bool (*read)(struct translator *translator);
} known_metadata[] = {
    {"thread_name", read_thread_name},   {"process_name", read_process_name},
    {JSON_SOURCE_METADATA, read_source}, {JSON_PROCESS_METADATA, read_process},
    {JSON_TRACK_METADATA, read_track},   {JSON_FIBER_RUN_METADATA, read_fiber_run},
    {JSON_SHIFT_METADATA, read_shift},
};

void translate_metadata(struct translator *translator) {
    struct json_token name = translator_field(translator, FIELD_NAME);
    for (size_t i = 0; i < COUNT_OF(known_metadata); i++) {
        if (json_token_is(translator->text, name, known_metadata[i].name) &&
            known_metadata[i].read(translator)) {
            return;
        }
    }
    struct metadata metadata = {.thread = translator_thread(translator)};
    metadata.name = translator_text(translator, name);
    metadata.args = translator_values(translator, translator_field(translator, FIELD_ARGS));
    int64_t time_ns = translator_timestamp(translator, translator_field(translator, FIELD_TIME));
    struct context_note note = {metadata.name, metadata.thread, time_ns, metadata.args};
    if (time_ns == UNKNOWN || !context_note_read(translator->builder, &note)) {
        builder_add_metadata(translator->builder, &metadata);
    }
}
