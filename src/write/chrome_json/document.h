/* A Chrome JSON file being written, shared by the parts of the writer.
 *
 *   document.c             the members that many kinds of event have
 *   declarations.c         pids, tids, and the metadata that comes first
 *   spans.c                spans and instants
 *   links.c                links
 *   chrome_json_writer.c   counters, objects, and the order of it all
 *
 * Every event is one that other tools know. What they cannot say rides along in members and
 * metadata that they ignore: see format/chrome_json.h. */
#ifndef ETCH_WRITE_CHROME_JSON_DOCUMENT_H
#define ETCH_WRITE_CHROME_JSON_DOCUMENT_H

#include "base/json_writer.h"
#include "model/trace.h"

/* How a track appears in the file. */
struct track_plan {
    struct identity pid;
    struct identity tid;
    bool is_declared; /* reading it back needs a declaration */
    bool is_separate; /* a counter with the process, name and series of an earlier one */
};

/* An end of a link that is written on its span's own event. */
struct pinned_end {
    uint32_t span;
    uint32_t link;
    bool is_cause;
};

struct document {
    const struct trace *trace;
    const struct catalog *catalog;
    struct json_writer json;
    struct identity *pids;                 /* by process */
    struct track_plan *tracks;             /* by track */
    bool *is_link_pinned;                  /* by link */
    VECTOR(struct pinned_end) pinned_ends; /* by span */
    struct map first_pinned_end;           /* of a span */
};

/* document.c */

/* Opens an event's object. A counter's has no tid. */
void document_begin_event(struct document *document, const char *phase, track_id track);
/* Writes the category and the name. */
void document_label(struct document *document, string_id category, string_id name);
void document_text(struct document *document, const char *key, string_id text);
void document_identity(struct document *document, const char *key, struct identity identity);
void document_hex(struct document *document, const char *key, uint64_t value);
/* `is_global` is what a plain "id" means for the event's phase. */
void document_id(struct document *document, const struct event_id *id, bool is_global);
/* Writes an object. */
void document_values(struct document *document, const char *key, struct arg_list args);

/* declarations.c: sets pids and tracks, which all else needs. */
void declarations_write(struct document *document);

/* links.c: links_plan() decides what is pinned, which the other two need. */
void links_plan(struct document *document);
void links_write(struct document *document);
void links_write_pinned(struct document *document, uint32_t span);

/* spans.c */
void spans_write(struct document *document);

#endif
