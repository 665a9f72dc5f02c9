/* The first stage of reading: cuts the text into events, and the events into fields.
 *
 * It knows the file's outer shape, checks all the syntax and recovers from damage. It touches
 * nothing but its input and its batches, so it can run on a thread of its own. */
#ifndef ETCH_READ_CHROME_JSON_SPLITTER_H
#define ETCH_READ_CHROME_JSON_SPLITTER_H

#include "base/input.h"
#include "read/chrome_json/fields.h"
#include "read/chrome_json/problems.h"

enum {
    SPLITTER_BLOCK_BYTES = 256 << 10,
    SPLITTER_MAX_EVENT_BYTES = 256 << 20
};

struct batch_field {
    uint32_t start;
    uint32_t length;
    uint8_t kind;  /* enum json_kind */
    uint8_t field; /* enum field */
};

struct batch_event {
    uint32_t start;
    uint32_t end_field; /* its fields follow those of the event before, up to this one */
};

struct batch_problem {
    enum problem problem;
    uint64_t offset; /* in the file's content */
};

/* A stretch of the text, with the whole events in it. A zeroed batch is ready to be filled. */
struct batch {
    struct json_buffer buffer;
    uint64_t offset; /* of the text in the file's content */
    VECTOR(struct batch_event) events;
    VECTOR(struct batch_field) fields;
    VECTOR(struct batch_problem) problems;
};

enum splitter_place {
    PLACE_TOP,     /* outside everything, where events may stand one a line */
    PLACE_LIST,    /* in an array of events */
    PLACE_WRAPPER, /* in the object around that array */
};

struct splitter {
    /* The outcome, once the last batch is filled. */
    bool has_failed;
    struct error error;
    bool is_cut;

    struct input *input;
    size_t block_bytes; /* read for each batch */
    struct field_index fields;
    struct batch *batch; /* the latest one */
    struct json_cursor cursor;
    bool has_read_all;
    size_t skipped_bytes; /* of other output, before the trace */

    enum splitter_place place;
    size_t wrapper_depth; /* open brackets, not counting the list's */
    size_t commas;        /* since the last event */
    bool has_event;       /* in this list */

    bool is_lost;             /* looking for a whole event, after damage */
    uint64_t damage_offset;   /* where the latest damage was seen */
    uint64_t rescanned_bytes; /* by going back after damage */

    /* Held back until the file has proved to be a trace, since a refusal says it all. */
    VECTOR(struct batch_problem) problems;
    bool has_seen_trace;   /* something that only a trace has */
    uint64_t oddity_count; /* things that are no events */
};

void splitter_start(struct splitter *splitter, struct input *input);
/* Fills the batch with what comes next, and returns whether more follows. The batch that was filled
 * last must be another one, and still be as it was. */
bool splitter_fill(struct splitter *splitter, struct batch *batch);
void splitter_free(struct splitter *splitter);
void batch_free(struct batch *batch);

#endif
