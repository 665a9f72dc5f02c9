#include "write/etch/note_writer.h"

#include "base/bisect.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TEXT_MOST_BYTES = 700
};

struct note_writer {
    struct stream_writer *stream;
    const struct trace *trace;
    struct map frame_ids; /* by the catalog's frame */
    VECTOR(uint32_t) new_frames;
};

/* In a vector that is sorted by thread: the place of the first item of this one or a later one. */
#define FIRST_OF_TRACK(vector, track) \
    PARTITION_POINT(at, 0, (vector).count, (vector).items[at].thread < (track))

bool thread_has_notes(const struct trace *trace, track_id thread) {
    return FIRST_OF_TRACK(trace->thread_states, thread) <
               FIRST_OF_TRACK(trace->thread_states, thread + 1) ||
           FIRST_OF_TRACK(trace->stack_samples, thread) <
               FIRST_OF_TRACK(trace->stack_samples, thread + 1);
}

static const char *text_of(const struct note_writer *writer, string_id id) {
    return catalog_text(&writer->trace->catalog, id);
}

/* A fiber's number, or a thread's tid. */
static uint64_t number_of(const struct note_writer *writer, track_id track) {
    return track == NONE ? 0 : (uint64_t)catalog_track(&writer->trace->catalog, track)->tid.number;
}

static uint64_t fiber_of(const struct note_writer *writer, track_id track) {
    bool is_fiber =
        track != NONE && catalog_track(&writer->trace->catalog, track)->kind == TRACK_FIBER;
    return is_fiber ? number_of(writer, track) : 0;
}

static void add_note(struct note_writer *writer, enum note_kind kind, track_id track,
                     int64_t time_ns, const void *payload, const void *end) {
    stream_add_note(writer->stream, kind,
                    (struct note){stream_ticks(time_ns), number_of(writer, track)}, payload,
                    (size_t)((const char *)end - (const char *)payload));
}

static void write_state(struct note_writer *writer, const struct thread_state *state) {
    static const uint8_t reasons[] = {
        [THREAD_RUNNING] = WAIT_NONE,    [THREAD_CPU_WAIT] = WAIT_CPU,
        [THREAD_LOCK] = WAIT_LOCK,       [THREAD_IO] = WAIT_IO,
        [THREAD_SLEEP] = WAIT_SLEEP,     [THREAD_BLOCKED] = WAIT_BLOCKED,
        [THREAD_OFF_CPU] = WAIT_OFF_CPU,
    };
    struct {
        struct wait_note wait;
        char texts[2 * TEXT_MOST_BYTES + 1];
    } payload;
    payload.wait = (struct wait_note){
        .end_ticks_or_cpu_ns = stream_ticks(state->end_ns),
        .holder_tid = (uint32_t)number_of(writer, state->holder),
        .page_faults_or_stay_ms = state->page_faults,
        .reason = reasons[state->activity],
        .flags = (uint16_t)state->flags,
        .call_number = -1,
    };
    char *end = put_text(payload.texts, TEXT_MOST_BYTES, text_of(writer, state->call)) + 1;
    end = put_text(end, TEXT_MOST_BYTES, text_of(writer, state->target)) + 1;
    *end++ = '\0';
    add_note(writer, NOTE_STATE, state->thread, state->start_ns, &payload, end);
}

static uint32_t known_frame_id(const struct note_writer *writer, uint32_t frame) {
    return frame == NONE ? 0 : map_get(&writer->frame_ids, frame, 0);
}

static void add_frame(struct note_writer *writer, uint32_t index) {
    const struct stack_frame *frame = &writer->trace->catalog.frames.items[index];
    char caller[16] = "";
    if (frame->caller != NONE) {
        snprintf(caller, sizeof caller, "%" PRIu32, known_frame_id(writer, frame->caller));
    }
    uint32_t id = (uint32_t)writer->frame_ids.count + 1;
    *map_place(&writer->frame_ids, index, 0) = id;
    struct naming naming = {
        .category = text_of(writer, frame->module),
        .keys = {caller},
        .name = text_of(writer, frame->function),
        .file = text_of(writer, frame->file),
        .types = frame->is_inlined ? VALUE_BOOL : VALUE_UINT,
        .line = frame->line,
    };
    stream_add_name(writer->stream, ENTRY_FRAME, id, &naming);
}

static void write_sample(struct note_writer *writer, const struct stack_sample *sample) {
    for (uint32_t frame = sample->frame; known_frame_id(writer, frame) == MAP_ABSENT;
         frame = writer->trace->catalog.frames.items[frame].caller) {
        VECTOR_PUSH(&writer->new_frames, frame);
    }
    while (writer->new_frames.count > 0) {
        add_frame(writer, writer->new_frames.items[--writer->new_frames.count]);
    }
    struct sample_note note = {(uint64_t)sample->weight_ns, known_frame_id(writer, sample->frame),
                               sample->is_off_cpu};
    add_note(writer, NOTE_SAMPLE, sample->thread, sample->time_ns, &note, &note + 1);
}

static void write_firing(struct note_writer *writer, const struct firing *firing) {
    struct {
        struct firing_note firing;
        char texts[2 * TEXT_MOST_BYTES];
    } payload;
    payload.firing = (struct firing_note){
        fiber_of(writer, firing->track),
        firing->duration_ns == UNKNOWN ? 0 : stream_ticks(firing->start_ns + firing->duration_ns),
        (uint64_t)firing->limit_ns,
    };
    char *end = put_text(payload.texts, TEXT_MOST_BYTES, text_of(writer, firing->category)) + 1;
    end = put_text(end, TEXT_MOST_BYTES, text_of(writer, firing->name)) + 1;
    add_note(writer, NOTE_FIRING, firing->track, firing->start_ns, &payload, end);
}

static void write_thread(struct note_writer *writer, track_id thread) {
    const struct trace *trace = writer->trace;
    size_t end = FIRST_OF_TRACK(trace->thread_states, thread + 1);
    for (size_t i = FIRST_OF_TRACK(trace->thread_states, thread); i < end; i++) {
        write_state(writer, &trace->thread_states.items[i]);
    }
    end = FIRST_OF_TRACK(trace->stack_samples, thread + 1);
    for (size_t i = FIRST_OF_TRACK(trace->stack_samples, thread); i < end; i++) {
        if (trace->stack_samples.items[i].frame != NONE) {
            write_sample(writer, &trace->stack_samples.items[i]);
        }
    }
}

void stream_write_notes(struct stream_writer *stream, process_id process, const track_id *tracks,
                        size_t count) {
    struct note_writer writer = {stream, .trace = stream->trace};
    const struct catalog *catalog = &stream->trace->catalog;
    stream_begin_notes(stream);
    for (size_t i = 0; i < count; i++) {
        write_thread(&writer, tracks[i]);
    }
    for (size_t i = 0; i < catalog->losses.count; i++) {
        const struct loss *loss = &catalog->losses.items[i];
        uint64_t words[] = {fiber_of(&writer, loss->track), stream_ticks(loss->end_ns)};
        if (catalog_track(catalog, loss->track)->process == process) {
            add_note(&writer, NOTE_LOSS, loss->track, loss->start_ns, words,
                     words + COUNT_OF(words));
        }
    }
    for (size_t i = 0; i < catalog->firings.count; i++) {
        if (catalog->firings.items[i].process == process) {
            write_firing(&writer, &catalog->firings.items[i]);
        }
    }
    stream_end_sequence(stream);
    map_free(&writer.frame_ids);
    VECTOR_FREE(&writer.new_frames);
}
