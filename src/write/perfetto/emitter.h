/* The state of writing one Perfetto file, and the parts that share it.
 *
 * All packets are on one sequence, with absolute times. They are written track by track, which
 * Perfetto sorts; a descriptor always comes before the events of its track. */
#ifndef ETCH_WRITE_PERFETTO_EMITTER_H
#define ETCH_WRITE_PERFETTO_EMITTER_H

#include "base/output.h"
#include "model/table/trace.h"
#include "write/perfetto/encoder.h"
#include "write/viewer/notes.h"
#include "write/viewer/span_links.h"
#include "write/viewer/subtracks.h"

/* The numbers under which a thread is written. */
struct thread_numbers {
    int64_t pid;
    int64_t tid;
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
    struct encoder interned;  /* the names that the open packet is the first to use */
    uint32_t *interned_kinds; /* by string: bit n is set once it is in field n of InternedData */
    struct map literal_iids;  /* of the writer's own names and keys, by address */
    struct text scratch;

    struct thread_numbers *threads; /* by track */
    struct subtracks subtracks;
    struct span_links links;
};

/* emitter.c */

uint64_t emitter_track_uuid(const struct emitter *emitter, track_id track);
uint64_t emitter_process_uuid(const struct emitter *emitter, process_id process);
/* That of the track or subtrack on which the span is shown. */
uint64_t emitter_span_uuid(const struct emitter *emitter, uint32_t span);
uint64_t emitter_subtrack_uuid(const struct emitter *emitter, uint32_t subtrack);
/* A track for the notes that concern no other. Perfetto drops them there. */
uint64_t emitter_notes_uuid(const struct emitter *emitter);

void emit_packet_open(struct emitter *emitter);
void emit_timed_packet_open(struct emitter *emitter, int64_t time_ns);
void emit_packet_close(struct emitter *emitter, uint64_t sequence_flags);
/* A packet with a TrackEvent, left open for the event's fields. A uuid of 0 is no track. */
void emit_event_open(struct emitter *emitter, uint64_t uuid, int64_t time_ns);
void emit_event_close(struct emitter *emitter);

void emit_string(struct emitter *emitter, uint64_t tag, string_id text);
/* Has the packet define a text under its id in the pool, if it is new. */
void emit_definition(struct emitter *emitter, uint64_t interned_tag, string_id text);
/* Refers to a text by iid, and defines it. Writes nothing for "". */
void emit_interned(struct emitter *emitter, uint64_t tag, uint64_t interned_tag, string_id text);
/* The same for a text that stays at its address. */
void emit_literal(struct emitter *emitter, uint64_t tag, uint64_t interned_tag, const char *text);
void emit_label(struct emitter *emitter, string_id category, string_id name);
/* Opens a LegacyEvent, to be closed with encode_close(). */
void emit_legacy_open(struct emitter *emitter, char phase);
/* A `variant` other than 0 makes it an id of its own. */
void emit_legacy_id(struct emitter *emitter, const struct event_id *id, uint64_t variant);

/* A note is an event, and is closed as one. Its name stays at its address. */
void emit_note_open(struct emitter *emitter, const char *name, uint64_t uuid, int64_t time_ns);
void emit_note(struct emitter *emitter, const char *name, uint64_t uuid);

/* values.c */

/* `tag` is TRACK_EVENT_ANNOTATION, or ANNOTATION_MEMBER within an annotation. */
void emit_values(struct emitter *emitter, uint64_t tag, struct arg_list args);
/* Opens an annotation, to be closed with encode_close(). */
void emit_annotation_open(struct emitter *emitter, uint64_t tag, const char *key);
void emit_named_number(struct emitter *emitter, const char *key, uint64_t value);
void emit_named_string(struct emitter *emitter, uint64_t tag, const char *key, string_id text);
void emit_note_values(struct emitter *emitter, const struct note *note);

/* descriptors.c */

/* Describes the processes, tracks and subtracks, and fills emitter.threads. */
void emit_descriptors(struct emitter *emitter);
/* These describe a new child of a track, and return its uuid. */
uint64_t emit_cpu_clock_descriptor(struct emitter *emitter, track_id track);
uint64_t emit_state_descriptor(struct emitter *emitter, track_id thread);
uint64_t emit_echo_descriptor(struct emitter *emitter, uint64_t parent_uuid, const char *name);

/* flows.c */

/* The notes come just before the event that begins the span, and the ids go in it. */
void emit_link_notes(struct emitter *emitter, uint32_t span);
void emit_flow_ids(struct emitter *emitter, uint32_t span);

/* Each of these has the file of its name. */

void emit_slices(struct emitter *emitter, track_id track);
/* Before the others, so that an end comes before a begin of the same time. */
void emit_deferred_slices(struct emitter *emitter);
void emit_async_spans(struct emitter *emitter);
void emit_objects(struct emitter *emitter);
void emit_thread_states(struct emitter *emitter);
void emit_stack_samples(struct emitter *emitter);
/* A field of the first packet. */
void emit_stack_sample_defaults(struct emitter *emitter);

#endif
