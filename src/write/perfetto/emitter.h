/* The state of writing one Perfetto file, and the parts that share it.
 *
 * All packets are on one sequence, with absolute times. They are written track by track, which
 * Perfetto sorts; a descriptor always comes before the events of its track. */
#ifndef ETCH_WRITE_PERFETTO_EMITTER_H
#define ETCH_WRITE_PERFETTO_EMITTER_H

#include "base/output.h"
#include "model/trace.h"
#include "write/perfetto/encoder.h"

/* One end of a link, as a flow id on its span's begin or end. */
struct flow_end {
    uint32_t span;
    uint32_t link;
    bool is_cause;
    bool is_on_end;
};

struct emitter {
    const struct trace *trace;
    const struct catalog *catalog;
    struct output *output;
    int64_t shift_ns;    /* added to every time, so that none is negative */
    uint64_t salt;       /* keeps the ids of two files apart, so that they can be joined */
    uint64_t spare_uuid; /* the next that no track of the catalog has */
    bool is_too_large;   /* a packet reached the limit, and was left out */

    struct encoder packet;
    struct encoder interned; /* the names that the open packet is the first to use */
    uint8_t *interned_kinds; /* by string: bit n is set once it is in field n of InternedData */
    struct text scratch;

    VECTOR(struct flow_end) flow_ends; /* by span */
    struct map first_flow_end;
    struct map incomplete_starts; /* (track, time) */
};

/* emitter.c */

uint64_t emitter_track_uuid(const struct emitter *emitter, track_id track);
uint64_t emitter_process_uuid(const struct emitter *emitter, process_id process);

void emit_packet_open(struct emitter *emitter);
void emit_packet_close(struct emitter *emitter, uint64_t sequence_flags);
/* A packet with a TrackEvent, left open for the event's fields. A uuid of 0 is no track. */
void emit_event_open(struct emitter *emitter, uint64_t uuid, int64_t time_ns);
void emit_event_close(struct emitter *emitter);

void emit_string(struct emitter *emitter, uint64_t tag, string_id text);
/* Refers to a text by iid, and has the packet define it if it is new. Writes nothing for "". */
void emit_interned(struct emitter *emitter, uint64_t tag, uint64_t interned_tag, string_id text);
void emit_label(struct emitter *emitter, string_id category, string_id name);
/* Opens a LegacyEvent, to be closed with encode_close(). */
void emit_legacy_open(struct emitter *emitter, char phase);
/* A `variant` other than 0 makes it an id of its own. */
void emit_legacy_id(struct emitter *emitter, const struct event_id *id, uint64_t variant);

/* A note is an event, and is closed as one. */
void emit_note_open(struct emitter *emitter, const char *name, uint64_t uuid, int64_t time_ns);
void emit_note(struct emitter *emitter, const char *name, uint64_t uuid);

/* values.c */

/* `tag` is TRACK_EVENT_ANNOTATION, or ANNOTATION_MEMBER within an annotation. */
void emit_values(struct emitter *emitter, uint64_t tag, struct arg_list args);
/* Opens an annotation, to be closed with encode_close(). */
void emit_annotation_open(struct emitter *emitter, uint64_t tag, const char *key);
void emit_named_number(struct emitter *emitter, const char *key, uint64_t value);
void emit_named_string(struct emitter *emitter, uint64_t tag, const char *key, string_id text);

/* descriptors.c */

void emit_descriptors(struct emitter *emitter);
/* These describe a new child of the track, and return its uuid. */
uint64_t emit_lane_descriptor(struct emitter *emitter, track_id track, const char *name);
uint64_t emit_cpu_clock_descriptor(struct emitter *emitter, track_id track);

/* flows.c */

/* Decides which links are written as ids on their spans' events. */
void flows_plan(struct emitter *emitter);
void emit_flow_ids(struct emitter *emitter, uint32_t span, bool is_end);
/* Writes the other links, as events of their own. */
void emit_flow_events(struct emitter *emitter);

/* slices.c and async.c */

void emit_slices(struct emitter *emitter, track_id track);
void emit_async_spans(struct emitter *emitter);

#endif
