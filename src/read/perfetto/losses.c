/* The lost packets of a sequence may hold the end of any span that is open on a track that it
 * writes, and the begin of the span that the next end closes. So those spans are incomplete. */
#include "read/perfetto/decoder.h"

void losses_change_writer(struct decoder *decoder, struct sequence *sequence, uint32_t track,
                          struct clock_time time) {
    struct track_entry *entry = tracks_at(&decoder->tracks, track);
    if (entry->follows_loss) {
        VECTOR_PUSH(&decoder->losses, (struct decoded_loss){track, entry->latest, time});
    }
    entry->follows_loss = false;
    entry->writer = sequence->serial;
    if (sequence->written_tracks.count == 0) {
        VECTOR_PUSH(&decoder->writing_sequences, sequence->serial - 1);
    }
    VECTOR_PUSH(&sequence->written_tracks, track);
}

static void abandon_open_spans(struct decoder *decoder, uint32_t track) {
    struct track_entry *entry = tracks_at(&decoder->tracks, track);
    if (entry->follows_loss || entry->role == ROLE_COUNTER) {
        return;
    }
    entry->follows_loss = true;
    entry->writer = 0;
    struct decoded_event loss = decoder->blank_event;
    loss.phase = PHASE_LOSS;
    loss.track = track;
    loss.thread = NONE;
    loss.time = entry->latest;
    placement_add_event(decoder, &loss);
}

static void abandon_tracks_of(struct decoder *decoder, struct sequence *sequence) {
    for (size_t i = 0; i < sequence->written_tracks.count; i++) {
        abandon_open_spans(decoder, sequence->written_tracks.items[i]);
    }
    sequence->written_tracks.count = 0;
}

void losses_add(struct decoder *decoder, struct sequence *sequence) {
    system_note_loss(&decoder->system, sequence);
    if (sequence) {
        abandon_tracks_of(decoder, sequence);
        return;
    }
    for (size_t i = 0; i < decoder->writing_sequences.count; i++) {
        abandon_tracks_of(decoder, &decoder->sequences.items[decoder->writing_sequences.items[i]]);
    }
    decoder->writing_sequences.count = 0;
}

void losses_finish(struct decoder *decoder) {
    struct catalog *catalog = decoder->tracks.catalog;
    for (size_t i = 0; i < decoder->losses.count; i++) {
        const struct decoded_loss *decoded = &decoder->losses.items[i];
        const struct track_entry *entry = tracks_at(&decoder->tracks, decoded->track);
        struct loss loss = {
            .track = entry->track,
            .start_ns = clocks_convert_or_keep(&decoder->clocks, decoded->start),
            .end_ns = clocks_convert_or_keep(&decoder->clocks, decoded->end),
        };
        if ((entry->role == ROLE_THREAD || entry->role == ROLE_FIBER) && loss.track != NONE &&
            loss.start_ns <= loss.end_ns && time_is_in_range(loss.start_ns) &&
            time_is_in_range(loss.end_ns)) {
            VECTOR_PUSH(&catalog->losses, loss);
        }
    }
}
