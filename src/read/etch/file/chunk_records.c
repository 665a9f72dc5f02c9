#include "read/etch/file/chunk_records.h"

#include "format/seal.h"
#include "read/etch/file/version_1.h"

static size_t usable_bytes(const struct block_header *header, const struct block_place *place,
                           size_t header_bytes, size_t unit_bytes) {
    size_t used = commit_used(header->commit);
    used = used < place->bytes ? used : place->bytes;
    return used < header_bytes ? header_bytes : used - used % unit_bytes;
}

static void load_version_1(struct chunk_records *chunk) {
    union block old;
    etch_file_read(chunk->place->file, chunk->place->offset, &old, sizeof old);
    size_t used = usable_bytes(&old.header, chunk->place, VERSION_1_BLOCK_HEADER_BYTES, WORD_BYTES);
    chunk->events = commit_events(old.header.commit) - old.header.count_before;
    chunk->next = (const uint8_t *)chunk->blocks;
    chunk->end = version_1_rewrite(old.bytes + VERSION_1_BLOCK_HEADER_BYTES, old.bytes + used,
                                   chunk->blocks, &chunk->first_ticks);
}

/* The place may have come from the index, and the header have been damaged since. */
static bool is_as_indexed(const struct block_header *header, const struct block_place *place) {
    return claim_holds_records(header->claim) && header->number == place->number &&
           header->sequence == place->sequence;
}

bool chunk_records_peek(struct chunk_records *chunk, const struct block_place *place) {
    const struct block_header *header = &chunk->blocks->header;
    etch_file_read(place->file, place->offset, chunk->blocks, BLOCK_BYTES);
    chunk->place = place;
    chunk->first_ticks = header->first_ticks;
    chunk->events = commit_events(header->commit) - header->count_before;
    chunk->next = chunk->blocks->bytes + sizeof *header;
    chunk->end = chunk->blocks->bytes + usable_bytes(header, place, sizeof *header, HEAD_BYTES);
    /* A file that is cut keeps what it has of its last chunk. */
    bool is_stump = commit_used(header->seal) > place->bytes && place->bytes < BLOCK_BYTES;
    bool is_intact = is_as_indexed(header, place) && (is_stump || chunk_is_intact(header));
    chunk->is_prescanned = false;
    chunk->is_gone = place->file->is_live &&
                     (!is_intact || header->seal == 0 || header->first_ticks != place->first_ticks);
    if (!is_intact || chunk->is_gone) {
        chunk->end = chunk->next;
        chunk->events = 0;
    }
    return is_intact || chunk->is_gone;
}

bool chunk_records_load(struct chunk_records *chunk, const struct stream *stream,
                        const struct block_place *place) {
    if (stream->header.version == 1) {
        chunk->place = place;
        chunk->is_prescanned = false;
        chunk->is_gone = false;
        load_version_1(chunk);
        return true;
    }
    bool is_intact = chunk_records_peek(chunk, place);
    if (!is_intact) {
        etch_file_note_damage(place->file, place->offset,
                              "a block fails its checksum, and its events were left out");
    }
    return is_intact;
}

uint64_t chunk_records_drop_last_begins(struct chunk_records *chunk) {
    const uint8_t *kept_end = chunk->next;
    uint64_t count = 0;
    struct record record;
    for (const uint8_t *next = chunk->next; next < chunk->end;) {
        size_t bytes = record_decode(next, chunk->end, &record);
        if (bytes == 0) {
            return 0;
        }
        next += bytes;
        count += record.kind == RECORD_BEGIN;
        if (record.kind != RECORD_BEGIN && record.kind <= RECORD_THREAD_EXIT &&
            record.kind != RECORD_TIME) {
            kept_end = next;
            count = 0;
        }
    }
    chunk->end = count > 0 ? kept_end : chunk->end;
    chunk->events -= count;
    return count;
}

uint64_t chunk_records_offset(const struct chunk_records *chunk, const struct stream *stream) {
    bool is_rewritten = stream->header.version == 1 || chunk->is_prescanned;
    return chunk->place->offset +
           (is_rewritten ? 0 : (size_t)(chunk->next - (const uint8_t *)chunk->blocks));
}
