/* The state of reading one Perfetto file, and the steps that an event takes through it:
 *
 *   packets/           bytes to packets, apart from this state
 *   perfetto_reader.c  packets, and each sequence's state
 *   state/             what packets leave for later ones: sequences, clocks and tracks
 *   track_event.c      a TrackEvent to a decoded_event, with annotations.c and legacy_event.c
 *   placement.c        a decoded_event to the builder, once its track and clock are known
 *   notes.c            metadata events, and etch's own thread states
 *   losses.c           what lost packets mean for the spans around them
 *   system/            the scheduler's events, and stack samples */
#ifndef ETCH_READ_PERFETTO_DECODER_H
#define ETCH_READ_PERFETTO_DECODER_H

#include "model/build/builder.h"
#include "read/context/v8_profile.h"
#include "read/json_args.h"
#include "read/perfetto/state/sequence.h"
#include "read/perfetto/system/system.h"

enum {
    ANNOTATION_DEPTH_LIMIT = 1000,
    /* Phases that Chrome JSON has no letter for. */
    PHASE_LOSS = 'z' + 1,
    PHASE_STATE,
};

/* The parts of a LegacyEvent that have no place in struct event. */
struct legacy_parts {
    bool has_id;
    bool is_id_unscoped;
    bool binds_to_enclosing;
    bool has_pid;
    bool has_tid;
    int32_t pid;
    int32_t tid;
};

/* An event that no longer depends on its sequence's state. */
struct decoded_event {
    uint64_t phase;  /* a letter of Chrome JSON */
    uint32_t track;  /* an entry */
    uint32_t thread; /* the entry of its sequence's thread, or NONE */
    struct clock_time time;
    struct legacy_parts legacy;
    struct event event; /* but for kind, track and time */
};

struct decoded_sample {
    uint32_t track;
    struct clock_time time;
    struct arg value;
    struct arg sum; /* what the value is if the counter is incremental */
};

/* A span that has begun on a lane. Those of one lane are chained, the innermost first. */
struct lane_span {
    struct event begin;
    uint32_t outer; /* as track_entry.newest_open */
    bool has_ended;
};

/* A track's events between these times were lost. */
struct decoded_loss {
    uint32_t track;
    struct clock_time start;
    struct clock_time end;
};

/* An object or array that is open while an annotation is read. */
struct annotation_frame {
    struct wire children; /* the rest of the container's message */
    struct wire keys;     /* the same message again, for a NestedValue's keys */
    uint64_t child_tag;
};

struct decoder {
    const char *name;
    uint64_t offset; /* in the file, of the packet being read or the one that it was packed in */
    struct builder *builder;
    struct string_pool *strings;
    bool wants_args;
    bool is_too_deep;

    VECTOR(struct sequence) sequences;
    struct map sequence_index;
    struct sequence *latest_sequence; /* packets come in runs of one sequence */
    struct clocks clocks;
    struct tracks tracks;
    struct system system;
    struct v8_profiles profiles;
    VECTOR(struct decoded_loss) losses;
    VECTOR(uint32_t) writing_sequences;  /* the indexes of those that have written_tracks */
    VECTOR(struct link_end) noted_links; /* what etch's notes say of the next event's flow ids */

    /* What waits for a descriptor or a clock snapshot, until the end of the file. */
    VECTOR(struct decoded_event) waiting_events;
    VECTOR(struct decoded_sample) waiting_samples;
    VECTOR(struct lane_span) lane_spans;
    struct arena held; /* their values and links */

    /* Parts of the event being decoded. */
    struct decoded_event blank_event; /* to copy: several times as fast as clearing one in place */
    struct json_args args;
    VECTOR(struct link_end) links;
    VECTOR(struct annotation_frame) frames;
    VECTOR(struct field) value_fields;
    struct numbers numbers;
    struct numbers extra_values[2]; /* integers, then doubles */
    struct numbers extra_uuids[2];
    struct text scratch;
};

void decoder_free(struct decoder *decoder);
/* Counts a warning. The message is given the file's name and the packet's place. */
void decoder_warn(struct decoder *decoder, const char *kind, const char *message);

/* The text, or the index of the location, with this iid. MAP_ABSENT, with a warning, if none. */
static inline uint32_t decoder_interned(struct decoder *decoder, const struct sequence *sequence,
                                        uint64_t tag, uint64_t iid) {
    uint32_t value = sequence_interned(sequence, tag, iid);
    /* Writers give iid 0 for "none". */
    if (value == MAP_ABSENT && iid != 0) {
        decoder_warn(decoder, "unknown_name",
                     "an event refers to a name that was never defined; it is read without it");
    }
    return value;
}

static inline string_id decoder_interned_text(struct decoder *decoder,
                                              const struct sequence *sequence, uint64_t tag,
                                              uint64_t iid) {
    uint32_t text = decoder_interned(decoder, sequence, tag, iid);
    return text == MAP_ABSENT ? 0 : text;
}

static inline string_id decoder_text(struct decoder *decoder, const struct field *field) {
    return string_intern(decoder->strings, (const char *)field->data, field->value);
}

static inline void decoder_add_link(struct decoder *decoder, uint64_t id, enum link_role role) {
    VECTOR_PUSH(&decoder->links,
                (struct link_end){.id = {.value = id, .is_global = true}, .role = role});
}

/* Fails if the event is damaged. `time` is its packet's. */
bool track_event_read(struct decoder *decoder, struct sequence *sequence, struct wire bytes,
                      struct clock_time time);

/* The same for its LegacyEvent. */
bool legacy_event_read(struct decoder *decoder, const struct sequence *sequence, struct wire bytes,
                       struct decoded_event *decoded);

/* Appends to decoder->args the value in a TrackEvent's annotation, task, log or location field. */
void annotations_add(struct decoder *decoder, const struct sequence *sequence,
                     const struct field *field);

void placement_add_event(struct decoder *decoder, struct decoded_event *decoded);
void placement_add_sample(struct decoder *decoder, const struct decoded_sample *sample);
/* The lane's innermost open span holds nothing from `time_ns` on. Fails if it has none. */
bool placement_abandon(struct decoder *decoder, struct track_entry *lane, int64_t time_ns);
/* The thread that recorded the event. */
track_id placement_thread(struct decoder *decoder, const struct decoded_event *decoded);
/* Hands on all that waits. */
void placement_finish(struct decoder *decoder);

void notes_read(struct decoder *decoder, struct sequence *sequence,
                const struct decoded_event *decoded);
/* An event on a state track that etch wrote. */
void notes_read_state(struct decoder *decoder, const struct decoded_event *decoded);
/* Gives the event's links what the notes just before it said of them. */
void notes_apply_to_links(struct decoder *decoder);

void losses_change_writer(struct decoder *decoder, struct sequence *sequence, uint32_t track,
                          struct clock_time time);
/* Packets of this sequence, or with NULL of any, were lost at this place in the file. */
void losses_add(struct decoder *decoder, struct sequence *sequence);
/* Call it after placement_finish(). */
void losses_finish(struct decoder *decoder);

/* Remembers which sequence writes the track, and how far it has come. */
static inline void losses_follow_event(struct decoder *decoder, struct sequence *sequence,
                                       const struct decoded_event *decoded) {
    struct track_entry *entry = tracks_at(&decoder->tracks, decoded->track);
    if (entry->writer != sequence->serial) {
        losses_change_writer(decoder, sequence, decoded->track, decoded->time);
    }
    entry->latest = decoded->time;
}

#endif
