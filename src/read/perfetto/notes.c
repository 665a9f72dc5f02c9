/* Metadata events: Chromium's names for threads and processes, and the notes that etch's own writer
 * leaves (format/perfetto.h). Any other is kept as it is. */
#include "read/perfetto/decoder.h"

#include "model/types/args.h"
#include "read/context/context_notes.h"

struct note {
    struct decoder *decoder;
    struct sequence *sequence;
    const struct decoded_event *decoded;
    struct track_entry *entry;
};

static uint64_t note_number(const struct note *note, const char *key) {
    const struct arg *arg = args_find_path(note->decoded->event.args, note->decoder->strings, key);
    bool is_number = arg && (arg->type == ARG_INT || arg->type == ARG_UINT);
    return is_number ? arg->natural : 0;
}

static string_id note_text(const struct note *note, const char *key) {
    const struct arg *arg = args_find_path(note->decoded->event.args, note->decoder->strings, key);
    return arg && arg->type == ARG_STRING ? arg->text : 0;
}

static struct track *note_thread(const struct note *note) {
    track_id thread = placement_thread(note->decoder, note->decoded);
    return catalog_track(note->decoder->tracks.catalog, thread);
}

static void read_thread_name(const struct note *note) {
    note_thread(note)->name = note_text(note, "name");
}

static void read_process_name(const struct note *note) {
    process_id process = note_thread(note)->process;
    note->decoder->tracks.catalog->processes.items[process].name = note_text(note, "name");
}

static void read_source(const struct note *note) {
    struct source *source = builder_source(note->decoder->builder);
    uint64_t state = note_number(note, "state");
    if (state == SOURCE_CUT || state == SOURCE_CRASHED) {
        source->state = (enum source_state)state;
    }
    note->sequence->is_from_etch = true;
    source->dropped += note_number(note, "dropped");
    source->overwritten += note_number(note, "overwritten");
}

static void read_process(const struct note *note) {
    struct tracks *tracks = &note->decoder->tracks;
    struct identity pid = {.number = (int64_t)note_number(note, "pid")};
    process_id process = catalog_process(tracks->catalog, pid, note_number(note, "instance"));
    tracks->catalog->processes.items[process].crashed |= note_number(note, "crashed") != 0;
    *map_place(&tracks->renumbered, note_number(note, "written_as"), 0) = process;
}

static void read_thread(const struct note *note) {
    struct tracks *tracks = &note->decoder->tracks;
    *map_place(&tracks->renumbered_tids, note_number(note, "written_as"), 0) =
        (uint32_t)tracks->true_tids.count;
    VECTOR_PUSH(&tracks->true_tids, (int64_t)note_number(note, "tid"));
}

static bool is_unresolved(const struct track_entry *entry, enum track_role role) {
    return entry->role == role && entry->track == NONE;
}

static void read_lane(const struct note *note) {
    if (is_unresolved(note->entry, ROLE_SPANS)) {
        note->entry->role = ROLE_LANE;
    }
}

static void read_echo(const struct note *note) {
    if (is_unresolved(note->entry, ROLE_SPANS)) {
        note->entry->role = ROLE_ECHO;
    }
}

static void read_link(const struct note *note) {
    const struct decoded_event *decoded = note->decoded;
    int64_t time_ns = clocks_convert_or_keep(&note->decoder->clocks, decoded->time);
    struct link_label label = {
        .is_given = time_is_in_range(time_ns),
        .category = decoded->event.category,
        .name = note_text(note, "name"),
        .time_ns = time_ns,
    };
    struct link_end end = {
        .id = {.value = note_number(note, "id"), .is_global = true},
        .role = note_number(note, "is_cause") ? LINK_OUT : LINK_IN,
        .label = label,
    };
    VECTOR_PUSH(&note->decoder->noted_links, end);
}

/* The notes are in the order of the ids, though not every id has one. */
void notes_apply_to_links(struct decoder *decoder) {
    const struct link_end *noted = decoder->noted_links.items;
    size_t used = 0;
    for (size_t i = 0; i < decoder->links.count && used < decoder->noted_links.count; i++) {
        if (decoder->links.items[i].id.value == noted[used].id.value) {
            decoder->links.items[i] = noted[used++];
        }
    }
    decoder->noted_links.count = 0;
}

static void read_abandoned(const struct note *note) {
    int64_t time_ns;
    if (!clocks_convert(&note->decoder->clocks, note->decoded->time, &time_ns) ||
        !placement_abandon(note->decoder, note->entry, time_ns)) {
        decoder_warn(note->decoder, "damaged", "a note about an incomplete span has no such span");
    }
}

static void read_fiber(const struct note *note) {
    if (is_unresolved(note->entry, ROLE_SPANS)) {
        note->entry->role = ROLE_FIBER;
        note->entry->fiber_number = note_number(note, "number");
    }
}

static void read_series(const struct note *note) {
    if (is_unresolved(note->entry, ROLE_COUNTER)) {
        note->entry->name = note_text(note, "name");
        note->entry->series = note_text(note, "series");
    }
}

static void read_exited(const struct note *note) {
    struct tracks *tracks = &note->decoder->tracks;
    if (tracks_resolve(tracks, note->decoded->track, false)) {
        catalog_track(tracks->catalog, note->entry->track)->exited = true;
    }
}

static void read_fiber_run(const struct note *note) {
    struct decoder *decoder = note->decoder;
    struct tracks *tracks = &decoder->tracks;
    uint32_t thread = map_get(&tracks->by_uuid, note_number(note, "thread"), 0);
    int64_t duration_ns = (int64_t)note_number(note, "duration_ns");
    struct fiber_run run;
    if (note->entry->role != ROLE_FIBER || thread == MAP_ABSENT ||
        tracks_at(tracks, thread)->role != ROLE_THREAD || duration_ns < 0 ||
        !tracks_resolve(tracks, note->decoded->track, false) ||
        !clocks_convert(&decoder->clocks, note->decoded->time, &run.start_ns)) {
        decoder_warn(decoder, "damaged", "a fiber's run is damaged, and is left out");
        return;
    }
    run.fiber = note->entry->track;
    run.thread = tracks_at(tracks, thread)->track;
    run.end_ns = add_saturating(run.start_ns, duration_ns);
    builder_add_fiber_run(decoder->builder, &run);
}

static const struct {
    const char *name;
    void (*read)(const struct note *note);
} known_notes[] = {
    {NOTE_FIBER_RUN, read_fiber_run},
    {NOTE_FIBER, read_fiber},
    {NOTE_ABANDONED, read_abandoned},
    {NOTE_LANE, read_lane},
    {NOTE_SERIES, read_series},
    {NOTE_PROCESS, read_process},
    {NOTE_SOURCE, read_source},
    {NOTE_EXITED, read_exited},
    {NOTE_LINK, read_link},
    {NOTE_ECHO, read_echo},
    {NOTE_THREAD, read_thread},
    {"thread_name", read_thread_name},
    {"process_name", read_process_name},
};

static struct context_note as_context_note(struct decoder *decoder,
                                           const struct decoded_event *decoded, track_id track) {
    int64_t time_ns = clocks_convert_or_keep(&decoder->clocks, decoded->time);
    return (struct context_note){decoded->event.name, track, time_ns, decoded->event.args};
}

static bool read_context_note(struct decoder *decoder, const struct decoded_event *decoded) {
    struct tracks *tracks = &decoder->tracks;
    const struct track_entry *entry = tracks_at(tracks, decoded->track);
    if ((entry->role != ROLE_THREAD && entry->role != ROLE_FIBER) ||
        !tracks_resolve(tracks, decoded->track, false)) {
        return false;
    }
    struct context_note note = as_context_note(decoder, decoded, entry->track);
    return context_note_read(decoder->builder, &note);
}

void notes_read_state(struct decoder *decoder, const struct decoded_event *decoded) {
    /* One with no values only tells viewers that the state before it is over. */
    if (decoded->event.args.count == 0) {
        return;
    }
    uint32_t parent = tracks_at(&decoder->tracks, decoded->track)->parent;
    const struct track_entry *thread = parent == NONE ? NULL : tracks_at(&decoder->tracks, parent);
    if (thread && thread->role == ROLE_THREAD) {
        struct context_note note = as_context_note(decoder, decoded, thread->track);
        if (context_note_read_state(decoder->builder, &note)) {
            return;
        }
    }
    decoder_warn(decoder, "damaged", "a thread's state is damaged, and is left out");
}

void notes_read(struct decoder *decoder, struct sequence *sequence,
                const struct decoded_event *decoded) {
    const char *name = string_text(decoder->strings, decoded->event.name);
    for (size_t i = 0; i < COUNT_OF(known_notes); i++) {
        if (strcmp(name, known_notes[i].name) == 0) {
            struct note note = {decoder, sequence, decoded,
                                tracks_at(&decoder->tracks, decoded->track)};
            known_notes[i].read(&note);
            return;
        }
    }
    if (context_note_is_known(name) && read_context_note(decoder, decoded)) {
        return;
    }
    struct metadata metadata = {
        .thread = placement_thread(decoder, decoded),
        .name = decoded->event.name,
        .args = decoded->event.args,
    };
    builder_add_metadata(decoder->builder, &metadata);
}
