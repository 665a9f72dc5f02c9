/* Finds the streams of an .etch file, and the blocks of each, from their headers alone. */
#ifndef ETCH_READ_ETCH_STREAM_INDEX_H
#define ETCH_READ_ETCH_STREAM_INDEX_H

#include "base/warnings.h"
#include "format/layout.h"

struct etch_file {
    int descriptor;
    uint64_t size_bytes;
    const char *name;
    struct warnings *warnings;
};

struct block_place {
    uint64_t offset;
    uint64_t sequence;
    uint32_t lane;
    uint32_t bytes; /* how much of it the stream has; less than a block only at a cut */
};

typedef VECTOR(struct block_place) block_places;

struct stream {
    uint64_t offset;
    struct file_header header;
    block_places chunks; /* by lane, then sequence */
    block_places name_pages;
    uint64_t overwritten; /* events whose records are gone */
    bool is_cut;
};

typedef VECTOR(struct stream) stream_vector;

/* The file must start with the magic. Damage is a warning. A stream whose layout this version does
 * not know is listed, with no blocks. */
void streams_index(const struct etch_file *file, stream_vector *streams);
void streams_free(stream_vector *streams);

/* Is it a header that is whole, of any version? */
bool header_is_intact(const struct file_header *header);
bool header_has_known_layout(const struct file_header *header);

/* Fills `bytes` from the file, with zeroes for what lies past its end or cannot be read. */
void etch_file_read(const struct etch_file *file, uint64_t offset, void *bytes, size_t length);
void etch_file_note_damage(const struct etch_file *file, uint64_t offset, const char *what);

#endif
