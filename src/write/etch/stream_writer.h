/* Lays records out in the blocks of one stream, as the recorder would.
 *
 * A header must tell the stream's length, and an output cannot seek. So a stream is written twice:
 * first to nowhere, which counts its chunks and numbers its sites, and then for real. */
#ifndef ETCH_WRITE_ETCH_STREAM_WRITER_H
#define ETCH_WRITE_ETCH_STREAM_WRITER_H

#include "format/declarations.h"
#include "format/notes.h"
#include "write/writer.h"

/* A span that is open, as chunks list it. */
struct open_row {
    uint32_t row;
    uint32_t site;
    int64_t due_ns;   /* of its next link, or its end; INT64_MAX if it has neither */
    size_t next_link; /* track_writer.c */
    size_t first_due; /* the place of the earliest that is due, from the outermost to this */
};

struct stream_writer {
    const struct trace *trace;
    struct warnings *warnings;
    struct output *output; /* NULL the first time */
    uint64_t stream_id;
    uint64_t block_count;                /* written so far */
    uint64_t planned_blocks;             /* the pages of names and the chunks */
    VECTOR(struct block_header) headers; /* of those written, for the index */

    struct map site_index;
    uint32_t site_count;
    VECTOR(union block) name_pages;

    union block chunk;
    bool has_chunk;
    bool is_aside;
    uint32_t sequence;
    uint64_t chunk_number;
    uint64_t base_ticks;
    uint64_t last_ticks;
    struct track_record track; /* that the sequence is on */
    string_id track_name;      /* of the thread or fiber that is being written */
    bool is_on_own_track;
    bool has_stated;
    VECTOR(struct open_row) open;
    bool is_vacant; /* its track has ended, so another of that kind may follow from `vacant_ns` */
    enum track_kind vacant_kind;
    int64_t vacant_ns;
};

struct record_draft {
    enum record_kind kind;
    int64_t time_ns;
    size_t level;
    int64_t cpu_ns; /* or UNKNOWN */
    string_id category;
    string_id name;
    uint64_t ids[2];
    struct arg_list args;
};

/* The earliest time at which a track of this kind could follow the last in its sequence, or
 * INT64_MAX. Short tracks share chunks that way. */
int64_t stream_vacant_from_ns(const struct stream_writer *writer, enum track_kind kind);
/* Follows the last track if it can, and else begins a sequence. `first_ns` is of its first record.
 */
void stream_begin_track(struct stream_writer *writer, const struct track *track, int64_t first_ns);
void stream_end_track(struct stream_writer *writer, const struct track *track, int64_t last_ns);
void stream_end_sequence(struct stream_writer *writer);
/* `is_own` tells the thread or fiber that is being written from a thread that its fiber hands back
 * to. */
void stream_declare_track(struct stream_writer *writer, int64_t time_ns, uint64_t tid,
                          uint64_t fiber, bool is_own);
/* Returns the record's site. The values must be no more than stream_values_that_fit() says. */
uint32_t stream_add_record(struct stream_writer *writer, const struct record_draft *draft);
/* How many of the first values one record takes: at least one, if there is one. */
size_t stream_values_that_fit(const struct stream_writer *writer, struct arg_list args);

/* Notes go in a sequence of their own. */
void stream_begin_notes(struct stream_writer *writer);
void stream_add_note(struct stream_writer *writer, enum note_kind kind, struct note note,
                     const void *payload, size_t length);

/* These two add to the pages of names, and do nothing the second time. */
void stream_add_name(struct stream_writer *writer, enum entry_kind kind, uint64_t id,
                     const struct naming *naming);
void stream_add_extension(struct stream_writer *writer, unsigned kind, const void *bytes,
                          size_t length);

/* Ticks are ns from this far below zero, so that no time is negative. */
#define TICKS_AT_ZERO ((uint64_t)1 << 62)

static inline uint64_t stream_ticks(int64_t time_ns) {
    return (uint64_t)time_ns + TICKS_AT_ZERO;
}

/* One that has a new id. */
struct stream_writer stream_writer_of(const struct trace *trace, struct warnings *warnings);
/* Between the two times. The caller has filled in what tells of the process. */
void stream_write_head(struct stream_writer *writer, struct file_header header,
                       struct output *output);
void stream_writer_free(struct stream_writer *writer);

#endif
