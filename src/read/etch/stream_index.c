#include "read/etch/stream_index.h"

#include "base/sort.h"
#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define NOT_FOUND UINT64_MAX

void etch_file_read(const struct etch_file *file, uint64_t offset, void *bytes, size_t length) {
    size_t done = 0;
    while (done < length) {
        ssize_t count =
            pread(file->descriptor, (char *)bytes + done, length - done, (off_t)(offset + done));
        if (count < 0 && errno == EINTR) {
            continue;
        }
        if (count < 0) {
            etch_file_note_damage(file, offset + done, strerror(errno));
        }
        if (count <= 0) {
            break;
        }
        done += (size_t)count;
    }
    memset((char *)bytes + done, 0, length - done);
}

void etch_file_note_damage(const struct etch_file *file, uint64_t offset, const char *what) {
    warnings_note(file->warnings, "damaged", "%s: byte %" PRIu64 ": %s; the rest was read",
                  file->name, offset, what);
}

bool header_is_intact(const struct file_header *header) {
    return has_file_magic(header) && header->check == file_header_check(header);
}

bool header_has_known_layout(const struct file_header *header) {
    return header->version == FILE_VERSION && header->incompatible_features == 0 &&
           header->block_bytes == BLOCK_BYTES;
}

/* The first header that starts in the block's worth of bytes from `start`. */
static uint64_t find_header(const struct etch_file *file, uint64_t start) {
    char bytes[BLOCK_BYTES + sizeof(struct file_header)];
    etch_file_read(file, start, bytes, sizeof bytes);
    for (size_t at = 0; at < BLOCK_BYTES; at++) {
        const char *found = memmem(bytes + at, BLOCK_BYTES + FILE_MAGIC_BYTES - 1 - at, FILE_MAGIC,
                                   FILE_MAGIC_BYTES);
        if (!found) {
            break;
        }
        struct file_header header;
        memcpy(&header, found, sizeof header);
        at = (size_t)(found - bytes);
        if (header_is_intact(&header)) {
            return start + at;
        }
    }
    return NOT_FOUND;
}

static bool is_block_of(const struct stream *stream, const struct block_header *block) {
    if (claim_state(block->claim) == BLOCK_RESETTING) {
        /* One that was never used has no tag yet. */
        return block->stream_tag == (uint32_t)stream->header.stream_id ||
               (block->stream_tag == 0 && commit_events(block->commit) == 0);
    }
    return block->stream_tag == (uint32_t)stream->header.stream_id &&
           (claim_holds_records(block->claim) || claim_state(block->claim) == BLOCK_NAMES);
}

static void add_block(struct stream *stream, const struct block_header *block, uint64_t offset) {
    struct block_place place = {offset, block->sequence, block->lane, BLOCK_BYTES};
    if (claim_state(block->claim) == BLOCK_NAMES) {
        VECTOR_PUSH(&stream->name_pages, place);
    } else if (claim_holds_records(block->claim)) {
        VECTOR_PUSH(&stream->chunks, place);
        stream->overwritten += block->count_before;
    } else {
        stream->overwritten += commit_events(block->commit);
    }
}

/* A stream that was cut may have been followed by another at any byte. So wherever a block is not
 * the stream's own, a header is looked for in it, and in the one before if that may be a stump. */
static uint64_t find_next_stream(const struct etch_file *file, const struct stream *stream,
                                 uint64_t offset, bool follows_own_block) {
    uint64_t found = NOT_FOUND;
    if (follows_own_block && offset - stream->offset <= stream->header.length_bytes) {
        found = find_header(file, offset - BLOCK_BYTES + 1);
    }
    return found != NOT_FOUND ? found : find_header(file, offset);
}

/* Returns where the stream ends. */
static uint64_t index_blocks(const struct etch_file *file, struct stream *stream) {
    bool is_readable = header_has_known_layout(&stream->header);
    bool follows_own_block = true;
    for (uint64_t offset = stream->offset + BLOCK_BYTES;; offset += BLOCK_BYTES) {
        struct block_header block;
        etch_file_read(file, offset, &block, sizeof block);
        if (is_readable && !has_file_magic(&block) && is_block_of(stream, &block)) {
            add_block(stream, &block, offset);
            follows_own_block = true;
            continue;
        }
        uint64_t next = find_next_stream(file, stream, offset, follows_own_block);
        if (next != NOT_FOUND) {
            return next;
        }
        if (offset + sizeof block > file->size_bytes) {
            return file->size_bytes;
        }
        follows_own_block = false;
        bool is_spare = block.claim == 0 && offset - stream->offset >= stream->header.length_bytes;
        if (is_readable && !is_spare) {
            etch_file_note_damage(file, offset, "a block's header is damaged or blank");
        }
    }
}

static void shorten_last(block_places *places, uint64_t end) {
    if (places->count > 0 && VECTOR_LAST(places)->offset + BLOCK_BYTES > end) {
        VECTOR_LAST(places)->bytes = (uint32_t)(end - VECTOR_LAST(places)->offset);
    }
}

static bool chunk_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct block_place *first = a;
    const struct block_place *second = b;
    return first->lane != second->lane ? first->lane < second->lane
                                       : first->sequence < second->sequence;
}

static void end_stream(const struct etch_file *file, struct stream *stream, uint64_t end) {
    shorten_last(&stream->chunks, end);
    shorten_last(&stream->name_pages, end);
    VECTOR_SORT(&stream->chunks, chunk_before, NULL);
    stream->overwritten += stream->header.left_out;
    stream->is_cut = end - stream->offset < stream->header.length_bytes;
    if (stream->is_cut && header_has_known_layout(&stream->header)) {
        warnings_note(
            file->warnings, "cut",
            "%s: byte %" PRIu64 ": the trace ends %s early; what came before was read", file->name,
            end,
            format_bytes(
                (int64_t)((stream->header.length_bytes - (end - stream->offset)) & INT64_MAX))
                .text);
    }
}

void streams_index(const struct etch_file *file, stream_vector *streams) {
    for (uint64_t offset = 0; offset < file->size_bytes;) {
        struct stream stream = {.offset = offset};
        etch_file_read(file, offset, &stream.header, sizeof stream.header);
        offset = index_blocks(file, &stream);
        end_stream(file, &stream, offset);
        VECTOR_PUSH(streams, stream);
    }
}

void streams_free(stream_vector *streams) {
    for (size_t i = 0; i < streams->count; i++) {
        VECTOR_FREE(&streams->items[i].chunks);
        VECTOR_FREE(&streams->items[i].name_pages);
    }
    VECTOR_FREE(streams);
}
