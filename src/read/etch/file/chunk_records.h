/* Loads a chunk, and takes its records apart. A chunk of version 1 is rewritten as it is loaded, so
 * the rest of the reader knows one layout. */
#ifndef ETCH_READ_ETCH_CHUNK_RECORDS_H
#define ETCH_READ_ETCH_CHUNK_RECORDS_H

#include "format/records.h"
#include "read/etch/file/stream_index.h"

struct chunk_records {
    const struct block_place *place;
    uint64_t first_ticks;
    uint64_t events; /* that its header promises */
    const uint8_t *next;
    const uint8_t *end;
    bool is_prescanned; /* those two then point at what is left of it, elsewhere */
    bool is_gone;       /* from a live file, since it was indexed; it is then empty */
    /* In version 2, each record of version 1 may need a new time base before it. */
    union block blocks[3];
};

struct record {
    uint32_t kind; /* enum record_kind, or one of a later version's */
    uint32_t ticks;
    uint32_t field; /* or the site */
    const record_word *payload;
    size_t payload_bytes;
};

/* CODE_ADVANCE has no enum record_kind. */
#define RECORD_ADVANCE CODE_ADVANCE

/* A struct span_run, which only a prescan makes. It is the last kind that a long record can have.
 */
#define RECORD_RUN (CODE_FIRST_SHORT - 1)

/* Some spans that follow each other under one parent, with their descendants. */
struct span_run {
    int64_t first_ns;
    int64_t last_ns;
    int64_t covered_ns;  /* of the parent's time */
    uint64_t base_ticks; /* the time base after it */
    uint64_t event_count;
};

/* False, with a warning, if its records are not those that were sealed. It is then empty. */
bool chunk_records_load(struct chunk_records *chunk, const struct stream *stream,
                        const struct block_place *place);
/* The same for version 2, with no warning. */
bool chunk_records_peek(struct chunk_records *chunk, const struct block_place *place);
/* Takes away the begins that it ends with, and returns how many. */
uint64_t chunk_records_drop_last_begins(struct chunk_records *chunk);
/* Where the next record lies in the file, or if it was rewritten, where the chunk does. */
uint64_t chunk_records_offset(const struct chunk_records *chunk, const struct stream *stream);

/* Decodes the next record, and returns its bytes; or 0 if it is not whole. */
static inline size_t record_decode(const uint8_t *next, const uint8_t *end, struct record *record) {
    static const uint8_t short_kinds[] = {RECORD_END, RECORD_NEXT, RECORD_INSTANT, RECORD_BEGIN};
    uint32_t head = *(const record_half *)next;
    uint32_t code = head_code(head);
    *record = (struct record){code, head_ticks(head), 0, (const record_word *)next, 0};
    if (code == CODE_END || code >= SHORT_SITE_LIMIT) {
        record->kind = short_kinds[code / SHORT_SITE_LIMIT];
        record->field = code == CODE_END ? 0 : code % SHORT_SITE_LIMIT;
    }
    if (code >= CODE_FIRST_SHORT) {
        return HEAD_BYTES;
    }
    if (code == 0 || end - next < LONG_HEAD_BYTES) {
        return 0;
    }
    uint32_t second_half = ((const record_half *)next)[1];
    record->field = second_half_site(second_half);
    record->payload++;
    record->payload_bytes = second_half_payload_bytes(second_half);
    size_t bytes = LONG_HEAD_BYTES + record->payload_bytes;
    return bytes <= (size_t)(end - next) ? bytes : 0;
}

/* False if the payload is too short. */
static inline bool record_copy_payload(const struct record *record, void *out, size_t bytes) {
    if (record->payload_bytes >= bytes) {
        memcpy(out, record->payload, bytes);
    }
    return record->payload_bytes >= bytes;
}

/* For RECORD_TIME and RECORD_ADVANCE. False, with no change, if the payload is too short. */
static inline bool record_move_time_base(const struct record *record, uint64_t *base_ticks) {
    if (record->kind == RECORD_TIME) {
        return record_copy_payload(record, base_ticks, sizeof *base_ticks);
    }
    *base_ticks += (uint64_t)record->ticks * HEAD_TICKS_LIMIT;
    return true;
}

#endif
