#include "read/etch/play/notes.h"

#include "format/notes.h"

#include <stdio.h>

enum {
    MOST_TEXTS = 3
};

struct note_reader {
    struct replay *replay;
    uint32_t first_frame; /* of this stream's in the catalog, or NONE until one is needed */

    struct note note; /* the one at hand */
    int64_t time_ns;
    const char *next;
    const char *end;
};

static bool take_bytes(struct note_reader *reader, void *out, size_t bytes) {
    if ((size_t)(reader->end - reader->next) < bytes) {
        return false;
    }
    memcpy(out, reader->next, bytes);
    reader->next += bytes;
    return true;
}

static bool take_texts(struct note_reader *reader, string_id *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *end = memchr(reader->next, '\0', (size_t)(reader->end - reader->next));
        if (!end) {
            return false;
        }
        texts[i] = string_intern_text(&reader->replay->catalog->strings, reader->next);
        reader->next = end + 1;
    }
    return true;
}

static track_id track_of(const struct note_reader *reader, uint64_t fiber) {
    struct replay *replay = reader->replay;
    return fiber ? catalog_fiber(replay->catalog, replay->process, fiber)
                 : context_thread(replay->context, reader->note.tid);
}

static enum thread_activity activity_of(unsigned reason) {
    static const uint8_t activities[] = {
        [WAIT_NONE] = THREAD_RUNNING,    [WAIT_CPU] = THREAD_CPU_WAIT,
        [WAIT_LOCK] = THREAD_LOCK,       [WAIT_IO] = THREAD_IO,
        [WAIT_SLEEP] = THREAD_SLEEP,     [WAIT_BLOCKED] = THREAD_BLOCKED,
        [WAIT_OFF_CPU] = THREAD_OFF_CPU,
    };
    return reason < COUNT_OF(activities) ? activities[reason] : THREAD_BLOCKED;
}

static bool read_wait(struct note_reader *reader, enum note_kind kind) {
    struct context *context = reader->replay->context;
    struct wait_note wait;
    string_id texts[MOST_TEXTS];
    if (!take_bytes(reader, &wait, sizeof wait) || !take_texts(reader, texts, MOST_TEXTS)) {
        return false;
    }
    if (!texts[0] && wait.call_number >= 0) {
        char name[32];
        snprintf(name, sizeof name, "system call %d", (int)wait.call_number);
        texts[0] = string_intern_text(&reader->replay->catalog->strings, name);
    }
    if (kind == NOTE_WAIT) {
        struct sighting sighting = {
            reader->note.tid, reader->time_ns, activity_of(wait.reason), texts[0],
            texts[1],         texts[2],        wait.holder_tid,          wait.end_ticks_or_cpu_ns};
        VECTOR_PUSH(&context->sightings, sighting);
        if (wait.page_faults_or_stay_ms > 0) { /* a ring may have overwritten the first */
            sighting.time_ns -= (int64_t)wait.page_faults_or_stay_ms * 1000000;
            VECTOR_PUSH(&context->sightings, sighting);
        }
        return true;
    }
    struct thread_state state = {
        .thread = track_of(reader, 0),
        .activity = activity_of(wait.reason),
        .start_ns = reader->time_ns,
        .end_ns = replay_ns(reader->replay, wait.end_ticks_or_cpu_ns),
        .call = texts[0],
        .target = texts[1],
        .holder = wait.holder_tid ? context_thread(context, wait.holder_tid) : NONE,
        .page_faults = wait.page_faults_or_stay_ms,
        .flags = wait.flags & (STATE_THROTTLED | STATE_ONGOING),
    };
    if (state.end_ns >= state.start_ns) {
        context_add_state(context, &state);
    }
    return true;
}

static bool read_throttling(struct note_reader *reader) {
    uint64_t end_ticks;
    if (!take_bytes(reader, &end_ticks, sizeof end_ticks)) {
        return false;
    }
    struct throttling throttling = {reader->time_ns, replay_ns(reader->replay, end_ticks)};
    VECTOR_PUSH(&reader->replay->context->throttlings, throttling);
    return true;
}

static bool read_firing(struct note_reader *reader) {
    struct replay *replay = reader->replay;
    struct firing_note note;
    string_id texts[2];
    if (!take_bytes(reader, &note, sizeof note) || !take_texts(reader, texts, COUNT_OF(texts))) {
        return false;
    }
    struct firing firing = {
        .process = replay->process,
        .track = reader->note.tid ? track_of(reader, note.fiber) : NONE,
        .category = texts[0],
        .name = texts[1],
        .start_ns = reader->time_ns,
        .duration_ns =
            note.end_ticks ? replay_ns(replay, note.end_ticks) - reader->time_ns : UNKNOWN,
        .limit_ns = (int64_t)(note.limit_ns & TIME_LIMIT_NS),
    };
    VECTOR_PUSH(&replay->catalog->firings, firing);
    return true;
}

static bool read_extension(struct note_reader *reader) {
    struct replay *replay = reader->replay;
    uint64_t word;
    if (!take_bytes(reader, &word, sizeof word) ||
        word >> 8 > (size_t)(reader->end - reader->next)) {
        return false;
    }
    stacks_decoder_record(replay_commons_stacks(replay->commons, replay->builder), replay->process,
                          replay->clock.offset_ns, word & UINT8_MAX, reader->next, word >> 8);
    return true;
}

static bool read_loss(struct note_reader *reader) {
    uint64_t words[2]; /* the fiber, and the end */
    if (!take_bytes(reader, words, sizeof words)) {
        return false;
    }
    struct loss loss = {track_of(reader, words[0]), reader->time_ns,
                        replay_ns(reader->replay, words[1])};
    VECTOR_PUSH(&reader->replay->catalog->losses, loss);
    return true;
}

static void add_frames(struct note_reader *reader) {
    struct replay *replay = reader->replay;
    reader->first_frame = (uint32_t)replay->catalog->frames.count;
    for (size_t i = 0; i < replay->sites.frames.count; i++) {
        struct stack_frame frame = replay->sites.frames.items[i];
        frame.caller = frame.caller == NONE ? NONE : frame.caller + reader->first_frame;
        VECTOR_PUSH(&replay->catalog->frames, frame);
    }
}

static bool read_sample(struct note_reader *reader) {
    struct sample_note note;
    if (!take_bytes(reader, &note, sizeof note) || note.frame == 0 ||
        note.frame > reader->replay->sites.frames.count) {
        return false;
    }
    if (reader->first_frame == NONE) {
        add_frames(reader);
    }
    struct stack_sample sample = {track_of(reader, 0), reader->first_frame + note.frame - 1,
                                  reader->time_ns, (int64_t)(note.weight_ns & STREAM_LIMIT_NS),
                                  note.is_off_cpu != 0};
    builder_add_stack_sample(reader->replay->builder, &sample);
    return true;
}

/* Only a trigger's own snapshot is about what fired it. */
static bool read_note(struct note_reader *reader, const struct record *record) {
    struct replay *replay = reader->replay;
    const struct file_header *header = &replay->stream->header;
    bool wants_samples = builder_wants_stack_samples(replay->builder);
    reader->next = (const char *)record->payload;
    reader->end = reader->next + record->payload_bytes;
    if (!take_bytes(reader, &reader->note, sizeof reader->note)) {
        return false;
    }
    reader->time_ns = replay_ns(replay, reader->note.ticks);
    switch (record->field) {
    case NOTE_WAIT:
    case NOTE_STATE:
        return !replay->context->is_wanted || read_wait(reader, record->field);
    case NOTE_THROTTLED:
        return read_throttling(reader);
    case NOTE_FIRING:
        return header->state != FILE_SNAPSHOT || !header->fired_ns || read_firing(reader);
    case NOTE_EXTENSION:
        return !wants_samples || read_extension(reader);
    case NOTE_LOSS:
        return read_loss(reader);
    case NOTE_SAMPLE:
        return !wants_samples || read_sample(reader);
    default:
        return true;
    }
}

void replay_notes(struct replay *replay) {
    const struct stream *stream = replay->stream;
    struct note_reader reader = {replay, .first_frame = NONE};
    struct chunk_records *chunk = memory_resize(NULL, 1, sizeof *chunk);
    for (size_t i = 0; i < stream->aside_chunks.count; i++) {
        const struct block_place *place = &stream->aside_chunks.items[i];
        chunk_records_load(chunk, stream, place);
        for (size_t bytes; chunk->next < chunk->end; chunk->next += bytes) {
            struct record record;
            bytes = record_decode(chunk->next, chunk->end, &record);
            if (bytes == 0 || (record.kind == RECORD_NOTE && !read_note(&reader, &record))) {
                break;
            }
        }
        if (chunk->next < chunk->end && place->bytes == BLOCK_BYTES) {
            etch_file_note_damage(place->file, chunk_records_offset(chunk, stream),
                                  "a note is damaged, which costs those after it in its block");
        }
    }
    memory_free(chunk);
}
