/* A Chrome JSON file being written, shared by the parts of the writer.
 *
 *   document.c             the members that many kinds of event have
 *   identities.c           pids and tids
 *   declarations.c         the metadata that comes first
 *   spans.c                the form and order of spans and instants
 *   span_events.c          their events
 *   links.c                links
 *   objects.c              objects
 *   context.c              thread states, stack samples and notes
 *   chrome_json_writer.c   counters, and the order of it all
 *
 * Every event is one that other tools know. What they cannot say rides along in members and
 * metadata that they ignore: see format/chrome_json.h. */
#ifndef ETCH_WRITE_CHROME_JSON_DOCUMENT_H
#define ETCH_WRITE_CHROME_JSON_DOCUMENT_H

#include "base/json_writer.h"
#include "model/table/trace.h"
#include "write/viewer/span_links.h"
#include "write/viewer/subtracks.h"

/* How a track appears in the file. */
struct track_plan {
    struct identity pid;
    struct identity tid;
    /* If not 0, the track is shown as a thread with this tid, and its events name it to etch. */
    int64_t stand_in_tid;
    bool is_declared; /* reading it back needs a declaration */
    bool is_separate; /* a counter with the process, name and series of an earlier one */
};

struct document {
    const struct trace *trace;
    const struct catalog *catalog;
    struct json_writer json;
    int64_t shift_ns;          /* added to every time */
    struct identity *pids;     /* by process */
    struct track_plan *tracks; /* by track */
    struct subtracks subtracks;
    int64_t *subtrack_tids; /* by subtrack; 0 where it is shown as an async id */
    struct span_links links;
    uint8_t *link_marks; /* by link */
};

/* document.c */

/* Opens an event's object. A counter's has no tid. */
void document_begin_event(struct document *document, const char *phase, track_id track);
/* Opens an event on the thread that shows the track or its subtrack, for etch to read on `read_on`.
 * If that is NONE, the event is an echo: it is for viewers, and etch passes over it. */
void document_begin_shown_event(struct document *document, const char *phase, track_id track,
                                uint32_t subtrack, track_id read_on);
void document_time(struct document *document, const char *key, int64_t time_ns);
/* Writes the category and the name. */
void document_label(struct document *document, string_id category, string_id name);
void document_text(struct document *document, const char *key, string_id text);
void document_identity(struct document *document, const char *key, struct identity identity);
void document_hex(struct document *document, const char *key, uint64_t value);
/* `is_global` is what a plain "id" means for the event's phase. */
void document_id(struct document *document, const struct event_id *id, bool is_global);
/* The same as an object that says whether it is global. Its scope is not written. */
void document_id_object(struct document *document, const char *key, const struct event_id *id);
/* An async id that no other track or subtrack has. */
void document_track_id(struct document *document, track_id track, uint32_t subtrack,
                       bool is_global);
/* Writes an object. */
void document_values(struct document *document, const char *key, struct arg_list args);

/* Sets pids, tracks and subtrack_tids, which every event needs. */
void identities_plan(struct document *document);
void declarations_write(struct document *document);

/* links.c: links_plan() decides what is pinned, which the others need. */
void links_plan(struct document *document);
void links_write_plain(struct document *document);
/* A member of the span's first event, and the events that follow that one. */
void links_write_pinned(struct document *document, uint32_t span);
void links_write_echoes(struct document *document, uint32_t span);

void spans_write(struct document *document);
void objects_write(struct document *document);
void context_write(struct document *document);

/* Whether the track's spans are async events, with ids, and not those of a thread. */
static inline bool document_shows_as_async(const struct document *document, track_id track) {
    return catalog_track(document->catalog, track)->kind == TRACK_ASYNC &&
           !document->tracks[track].stand_in_tid;
}

#endif
