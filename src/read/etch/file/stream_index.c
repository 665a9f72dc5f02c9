#include "read/etch/file/stream_index.h"

#include "base/sort.h"
#include "base/units.h"
#include "read/etch/file/header_batch.h"
#include "read/etch/file/indexed_headers.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define NOT_FOUND UINT64_MAX
/* Slower than this, a clock is taken for damage: a tick a millisecond. */
#define MOST_RATE ((uint64_t)1 << 52)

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
    return header->version >= 1 && header->version <= FILE_VERSION &&
           header->incompatible_features == 0 && header->block_bytes == BLOCK_BYTES;
}

const struct calibration *header_calibration(const struct file_header *header) {
    const struct calibration *best = NULL;
    for (size_t i = 0; i < COUNT_OF(header->calibrations); i++) {
        const struct calibration *calibration = &header->calibrations[i];
        if (calibration->check == calibration_check(calibration) && calibration->rate > 0 &&
            calibration->rate < MOST_RATE && (!best || calibration->number > best->number)) {
            best = calibration;
        }
    }
    return best;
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
    bool is_index = claim_state(block->claim) == BLOCK_INDEX && stream->header.version > 1 &&
                    commit_events(block->commit) == 0;
    return block->stream_tag == (uint32_t)stream->header.stream_id &&
           (claim_holds_records(block->claim) || claim_state(block->claim) == BLOCK_NAMES ||
            is_index);
}

static void add_block(struct stream *stream, const struct etch_file *file,
                      struct block_header block, uint64_t offset) {
    size_t header_bytes = stream_block_header_bytes(stream);
    memset((char *)&block + header_bytes, 0, sizeof block - header_bytes);
    struct block_place place = {
        .file = file,
        .offset = offset,
        .number = block.number,
        .first_ticks = block.first_ticks,
        .last_ticks = block.last_ticks,
        .sequence = block.sequence,
        .bytes = BLOCK_BYTES,
        .used = (uint16_t)commit_used(block.commit),
        .events = (uint16_t)(commit_events(block.commit) - block.count_before),
        .flags = (uint8_t)block.flags,
        .has_async_ends = block.async_names != 0,
    };
    stream->too_short += block.retractions;
    if (claim_holds_records(block.claim)) {
        block_places *places =
            block.flags & BLOCK_IS_ASIDE ? &stream->aside_chunks : &stream->chunks;
        VECTOR_PUSH(places, place);
        stream->overwritten += block.count_before;
        return;
    }
    stream->overwritten += commit_events(block.commit);
    if (claim_state(block.claim) == BLOCK_NAMES) {
        VECTOR_PUSH(&stream->name_pages, place);
    } else {
        lost_ends_add(&stream->header.lost_ends, &block);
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
static uint64_t index_blocks(const struct etch_file *file, struct header_batch *batch,
                             struct indexed_headers *index, struct stream *stream) {
    bool is_readable = header_has_known_layout(&stream->header);
    bool follows_own_block = true;
    for (uint64_t offset = stream->offset + BLOCK_BYTES;; offset += BLOCK_BYTES) {
        struct block_header block;
        const struct block_header *read =
            indexed_headers_read(index, (offset - stream->offset) / BLOCK_BYTES);
        read = read ? read : header_batch_read(batch, offset);
        if (read) {
            block = *read;
        } else {
            etch_file_read(file, offset, &block, sizeof block);
        }
        if (is_readable && !has_file_magic(&block) && is_block_of(stream, &block)) {
            add_block(stream, file, block, offset);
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
        VECTOR_LAST(places)->bytes = (uint16_t)(end - VECTOR_LAST(places)->offset);
    }
}

static bool chunk_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct block_place *first = a;
    const struct block_place *second = b;
    return first->sequence != second->sequence ? first->sequence < second->sequence
                                               : first->number < second->number;
}

static void order_chunks(struct stream *stream) {
    VECTOR_SORT(&stream->chunks, chunk_before, NULL);
    bool rises = stream->header.version > 1;
    for (size_t i = 0; rises && i < stream->chunks.count; i++) {
        const struct block_place *chunk = &stream->chunks.items[i];
        bool goes_on = i > 0 && chunk->sequence == chunk[-1].sequence;
        rises = (chunk->last_ticks == 0 || chunk->last_ticks >= chunk->first_ticks) &&
                (!goes_on || chunk->first_ticks >= chunk[-1].first_ticks);
    }
    stream->has_rising_times = rises;
}

static void end_stream(const struct etch_file *file, struct stream *stream, uint64_t end) {
    shorten_last(&stream->chunks, end);
    shorten_last(&stream->aside_chunks, end);
    shorten_last(&stream->name_pages, end);
    order_chunks(stream);
    stream->overwritten += stream->header.left_out;
    stream->too_short += stream->header.too_short;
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
    struct header_batch batch = {file->descriptor, .file_bytes = file->size_bytes};
    for (uint64_t offset = 0; offset < file->size_bytes;) {
        struct stream stream = {.file = file, .offset = offset};
        etch_file_read(file, offset, &stream.header, sizeof stream.header);
        struct indexed_headers *index =
            indexed_headers_open(file->descriptor, offset, &stream.header);
        offset = index_blocks(file, &batch, index, &stream);
        indexed_headers_close(index);
        end_stream(file, &stream, offset);
        VECTOR_PUSH(streams, stream);
    }
    VECTOR_FREE(&batch.headers);
}

void stream_add_chunks(struct stream *stream, const struct etch_file *file,
                       const found_blocks *chunks) {
    for (size_t i = 0; i < chunks->count; i++) {
        add_block(stream, file, chunks->items[i].header, chunks->items[i].offset);
    }
    order_chunks(stream);
}

static block_places copy_places(const block_places *places) {
    block_places copy = {0};
    if (places->count > 0) {
        VECTOR_APPEND(&copy, places->items, places->count);
    }
    return copy;
}

static void own_places(struct stream *stream) {
    if (stream->is_borrowed) {
        stream->chunks = copy_places(&stream->chunks);
        stream->aside_chunks = copy_places(&stream->aside_chunks);
        stream->name_pages = copy_places(&stream->name_pages);
    }
    stream->is_borrowed = false;
}

void stream_free(struct stream *stream) {
    if (stream->is_borrowed) {
        return;
    }
    VECTOR_FREE(&stream->chunks);
    VECTOR_FREE(&stream->aside_chunks);
    VECTOR_FREE(&stream->name_pages);
}

static uint64_t events_in(const block_places *chunks) {
    uint64_t events = 0;
    for (size_t i = 0; i < chunks->count; i++) {
        events += chunks->items[i].events;
    }
    return events;
}

/* Of two copies of a chunk, the later is kept, unless a cut has taken some of it. */
static void merge_chunks(block_places *later, const block_places *earlier) {
    for (size_t i = 0; i < earlier->count; i++) {
        VECTOR_PUSH(later, earlier->items[i]);
    }
    VECTOR_SORT(later, chunk_before, NULL);
    size_t count = 0;
    for (size_t i = 0; i < later->count; i++) {
        const struct block_place *chunk = &later->items[i];
        struct block_place *kept = count > 0 ? &later->items[count - 1] : NULL;
        if (!kept || chunk_before(kept, chunk, NULL)) {
            later->items[count++] = *chunk;
        } else if (chunk->bytes > kept->bytes ||
                   (chunk->bytes == kept->bytes && chunk->events > kept->events)) {
            *kept = *chunk;
        }
    }
    later->count = count;
}

static bool is_later_copy(const struct stream *stream, const struct stream *other) {
    bool is_own_file = stream->header.state != FILE_SNAPSHOT || stream->is_live;
    bool other_is_own_file = other->header.state != FILE_SNAPSHOT || other->is_live;
    return is_own_file != other_is_own_file ? is_own_file
                                            : header_calibration(&stream->header)->number >=
                                                  header_calibration(&other->header)->number;
}

void stream_merge(struct stream *stream, struct stream *other) {
    if (!is_later_copy(stream, other)) {
        struct stream later = *other;
        *other = *stream;
        *stream = later;
    }
    own_places(stream);
    uint64_t emitted = stream->overwritten + events_in(&stream->chunks);
    merge_chunks(&stream->chunks, &other->chunks);
    merge_chunks(&stream->aside_chunks, &other->aside_chunks);
    for (size_t i = 0; i < other->name_pages.count; i++) {
        VECTOR_PUSH(&stream->name_pages, other->name_pages.items[i]);
    }
    order_chunks(stream);
    uint64_t kept = events_in(&stream->chunks);
    stream->overwritten = emitted > kept ? emitted - kept : 0;
    stream_free(other);
}
