#include "record/event/notes.h"

#include "record/event/declare.h"
#include "record/os/clock.h"

RARE void note_write(unsigned sessions, enum note_kind kind, struct note note, const void *payload,
                     size_t length) {
    struct writer *writer = writer_enter_aside();
    if (!writer) {
        return;
    }
    /* Such a writer's clock has no offset, and tells only when its chunks were in use. */
    uint64_t ticks = clock_ticks() + clock_offset_ticks();
    size_t payload_bytes = sizeof note + round_to_words(length);
    FOR_EACH_SLOT(slot, sessions & writer->sessions) {
        char *out = channel_make_room(writer, slot, NULL, LONG_HEAD_BYTES + payload_bytes, ticks);
        if (out) {
            record_word *next = put_long_head(out, RECORD_NOTE, 0, kind, payload_bytes);
            next = put_padded(put_padded(next, &note, sizeof note), payload, length);
            chunk_commit_until(writer->channels[slot].block, next);
        }
    }
    writer_leave(writer);
}
