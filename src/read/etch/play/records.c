/* A record that makes no sense costs the rest of its chunk, and no more: the next chunk says again
 * all that a reader must know. */
#include "read/etch/play/records.h"

#include "read/etch/play/events.h"
#include "read/etch/play/tracks.h"

static const struct qualifiers unqualified = {.cpu_ns = UNKNOWN};

/* Plays the whole span, if the record after its begin is its end. */
static bool play_leaf(struct replay *replay, struct sequence_reader *sequence, const uint8_t *next,
                      const struct event *begin) {
    if (next == sequence->chunk->end || head_code(*(const record_half *)next) != CODE_END) {
        return false;
    }
    int64_t end_ns = sequence_ns(replay, sequence, head_ticks(*(const record_half *)next));
    if (end_ns < begin->time_ns || !stack_leaf(sequence->stack, begin, end_ns)) {
        return false;
    }
    sequence->last_ns = end_ns;
    return true;
}

/* Most records are begins and ends with no qualifier, and no values that anyone wants. This plays
 * a run of those, as event_play() would. */
static __attribute__((noinline)) void play_plain_spans(struct replay *replay,
                                                       struct sequence_reader *sequence) {
    struct chunk_records *chunk = sequence->chunk;
    const struct site *sites = replay->sites.sites.items;
    size_t site_count = replay->sites.sites.count;
    size_t depth = stack_depth(sequence->stack);
    struct event event = {.flags = EVENT_DEBUG_ARGS, .cpu_ns = UNKNOWN};
    const uint8_t *next = chunk->next;
    while (next < chunk->end) {
        uint32_t head = *(const record_half *)next;
        uint32_t site = head_code(head) - CODE_BEGIN;
        size_t bytes = HEAD_BYTES;
        if (head_code(head) == CODE_END && depth > 0) {
            event.time_ns = sequence_advance(replay, sequence, head_ticks(head));
            stack_end(sequence->stack, 0, &event);
            next += HEAD_BYTES;
            depth--;
            continue;
        }
        if (head_code(head) == RECORD_BEGIN && !sequence->wants_args) {
            struct record record;
            bytes = record_decode(next, chunk->end, &record);
            site = record.field;
        }
        if (bytes == 0 || site >= site_count || !sites[site].is_located ||
            (bytes == HEAD_BYTES && sites[site].types)) {
            break;
        }
        event.time_ns = sequence_advance(replay, sequence, head_ticks(head));
        event.category = sites[site].category;
        event.name = sites[site].name;
        next += bytes;
        chunk->events--;
        if (play_leaf(replay, sequence, next, &event)) {
            next += HEAD_BYTES;
        } else {
            stack_begin(sequence->stack, &event, tag_of(sequence->base.ticks + head_ticks(head)));
            depth++;
        }
    }
    chunk->next = next;
}

static bool play_usage(struct replay *replay, struct sequence_reader *sequence,
                       const struct record *record) {
    struct reading reading = {.is_known = true};
    if (!record_copy_payload(record, &reading.usage, sizeof reading.usage)) {
        return false;
    }
    if (replay->context->is_wanted) {
        reading.time_ns = replay_ns(replay, reading.usage.ticks) + sequence->shift_ns;
        sequence->reading.is_known &= sequence->thread_stack != NULL;
        context_add_reading(replay->context, sequence->thread, &sequence->reading, reading,
                            record->field, sequence->last_ns,
                            sequence_ns(replay, sequence, record->ticks));
    }
    return true;
}

static bool play_run(struct replay *replay, struct sequence_reader *sequence,
                     const struct record *record) {
    struct span_run run;
    if (sequence->track == NONE || !record_copy_payload(record, &run, sizeof run)) {
        return false;
    }
    int64_t first_ns =
        sequence_reach(replay, sequence, stream_limit_ns(run.first_ns) + sequence->shift_ns);
    int64_t last_ns =
        sequence_reach(replay, sequence, stream_limit_ns(run.last_ns) + sequence->shift_ns);
    bool fits = run.covered_ns >= 0 && run.covered_ns <= last_ns - first_ns;
    stack_pass_over(sequence->stack, first_ns, last_ns, fits ? run.covered_ns : last_ns - first_ns);
    sequence->lost_from_ns = UNKNOWN;
    sequence->base = stream_clock_base(&replay->clock, run.base_ticks);
    sequence->chunk->events -= run.event_count;
    return true;
}

static bool play_declaration(struct replay *replay, struct sequence_reader *sequence,
                             const struct record *record) {
    uint64_t base_ticks = sequence->base.ticks;
    struct track_record track;
    switch (record->kind) {
    case RECORD_TIME:
    case RECORD_ADVANCE:
        if (!record_move_time_base(record, &base_ticks)) {
            return false;
        }
        sequence->base = stream_clock_base(&replay->clock, base_ticks);
        return true;
    case RECORD_TRACK:
        if (!record_copy_payload(record, &track, sizeof track)) {
            return false;
        }
        tracks_enter(replay, sequence, &track, record->ticks);
        return true;
    case RECORD_STATE:
        return sequence->track != NONE && tracks_restate(replay, sequence, record);
    case RECORD_THREAD_EXIT:
        if (sequence->track != NONE) {
            struct track *thread = catalog_track(replay->catalog, sequence->thread);
            thread->exited = true;
        }
        return sequence->track != NONE;
    case RECORD_RUN:
        return !sequence->chunk->is_prescanned || play_run(replay, sequence, record);
    case RECORD_USAGE:
        return play_usage(replay, sequence, record);
    default:
        return true;
    }
}

/* A qualifier whose event a longjmp cut off is followed by the track, and then counts no more. */
static bool play_other(struct replay *replay, struct sequence_reader *sequence,
                       const struct record *record, struct qualifiers *qualifiers) {
    int64_t cpu_ns;
    switch (record->kind) {
    case RECORD_LEVEL:
        qualifiers->level = record->field;
        return true;
    case RECORD_CPU_TIME:
        if (!record_copy_payload(record, &cpu_ns, sizeof cpu_ns)) {
            return false;
        }
        qualifiers->cpu_ns = cpu_ns == stream_limit_ns(cpu_ns) ? cpu_ns : UNKNOWN;
        return true;
    case RECORD_DESCRIPTION:
        qualifiers->description = *record;
        return true;
    case RECORD_SUB_NAME:
        qualifiers->sub_name = *record;
        return true;
    case RECORD_TRACK:
        *qualifiers = unqualified;
        /* fall through */
    default:
        return play_declaration(replay, sequence, record);
    }
}

static bool must_wait(struct sequence_reader *sequence, const struct record *record,
                      uint64_t order_limit) {
    struct track_record track;
    if (record->kind != RECORD_TRACK || !record_copy_payload(record, &track, sizeof track) ||
        track.fiber == 0 || track.order <= order_limit || sequence->chunk->is_prescanned) {
        return false;
    }
    sequence->awaited_order = track.order;
    return true;
}

static void check_chunk_end(struct replay *replay, struct sequence_reader *sequence) {
    const struct chunk_records *chunk = sequence->chunk;
    bool is_stump = chunk->place->bytes < BLOCK_BYTES;
    sequence->has_skipped |= chunk->next < chunk->end;
    if (chunk->next < chunk->end && !is_stump) {
        etch_file_note_damage(chunk->place->file, chunk_records_offset(chunk, replay->stream),
                              "a record is damaged, which costs the events after it in its block");
    } else if (chunk->events != 0 && !is_stump) {
        etch_file_note_damage(chunk->place->file, chunk->place->offset,
                              "a block does not hold as many events as it says");
    }
}

bool records_play(struct replay *replay, struct sequence_reader *sequence, uint64_t order_limit) {
    struct chunk_records *chunk = sequence->chunk;
    struct qualifiers qualifiers = unqualified;
    while (chunk->next < chunk->end) {
        struct record record;
        size_t bytes = record_decode(chunk->next, chunk->end, &record);
        if (bytes > 0 && must_wait(sequence, &record, order_limit)) {
            return false;
        }
        bool is_event = record.kind <= RECORD_ABANDON;
        if (bytes == 0 || !(is_event ? event_play(replay, sequence, &record, &qualifiers)
                                     : play_other(replay, sequence, &record, &qualifiers))) {
            break;
        }
        chunk->next += bytes;
        if (is_event) {
            qualifiers = unqualified;
            play_plain_spans(replay, sequence);
        }
    }
    check_chunk_end(replay, sequence);
    return true;
}
