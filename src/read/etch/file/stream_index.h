/* Finds the streams of an .etch file, and the blocks of each, from their headers alone. */
#ifndef ETCH_READ_ETCH_STREAM_INDEX_H
#define ETCH_READ_ETCH_STREAM_INDEX_H

#include "base/warnings.h"
#include "format/layout.h"

struct etch_file {
    int descriptor;
    uint64_t size_bytes;
    char *name;
    struct warnings *warnings;
    bool is_live; /* a chunk may be used again after it was indexed */
};

struct block_place {
    const struct etch_file *file;
    uint64_t offset;
    uint64_t number;
    uint64_t first_ticks; /* these two are 0 if the header does not say */
    uint64_t last_ticks;
    uint32_t sequence;
    uint16_t bytes; /* how much of it the stream has; less than a block only at a cut */
    uint16_t used;
    uint16_t events;
    uint8_t flags;
    bool has_async_ends;
};

typedef VECTOR(struct block_place) block_places;

struct stream {
    const struct etch_file *file;
    uint64_t offset;
    struct file_header header;
    block_places chunks; /* by sequence, then number */
    block_places aside_chunks;
    block_places name_pages;
    uint64_t overwritten; /* events whose records are gone */
    uint64_t too_short;
    bool has_rising_times; /* the chunks' headers tell times, and no clock stepped back */
    bool is_borrowed;      /* its lists of blocks are another's, which outlives it */
    bool is_cut;
    bool is_live;
};

typedef VECTOR(struct stream) stream_vector;

struct found_block {
    uint64_t offset;
    struct block_header header;
};

typedef VECTOR(struct found_block) found_blocks;

/* The file must start with the magic. Damage is a warning. A stream whose layout this version does
 * not know is listed, with no blocks. */
void streams_index(const struct etch_file *file, stream_vector *streams);
/* Makes one stream of two copies of a session, such as a trace and its snapshot. Frees `other`. */
void stream_merge(struct stream *stream, struct stream *other);
/* For chunks that lie in another file. */
void stream_add_chunks(struct stream *stream, const struct etch_file *file,
                       const found_blocks *chunks);
void stream_free(struct stream *stream);

/* Is it a header that is whole, of any version? */
bool header_is_intact(const struct file_header *header);
bool header_has_known_layout(const struct file_header *header);
/* The later of those that are whole, or NULL. */
const struct calibration *header_calibration(const struct file_header *header);

static inline size_t stream_block_header_bytes(const struct stream *stream) {
    return stream->header.version == 1 ? VERSION_1_BLOCK_HEADER_BYTES : sizeof(struct block_header);
}

/* Fills `bytes` from the file, with zeroes for what lies past its end or cannot be read. */
void etch_file_read(const struct etch_file *file, uint64_t offset, void *bytes, size_t length);
void etch_file_note_damage(const struct etch_file *file, uint64_t offset, const char *what);

#endif
