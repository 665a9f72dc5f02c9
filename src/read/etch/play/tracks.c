/* The lists of open spans are what make a lost chunk or a lost end harmless: a span that is no
 * longer listed is incomplete, and one that is new began before the gap. */
#include "read/etch/play/tracks.h"

enum {
    /* The counters of two processors differ by less than this. */
    SKEW_NS = 100000,
    MOST_DEPTH = 1 << 17,
};

static void end_run(struct replay *replay, struct sequence_reader *sequence) {
    if (sequence->run.fiber == NONE) {
        return;
    }
    struct fiber_state *fiber = &replay->fibers.items[sequence->run.fiber];
    int64_t end_ns = sequence->run.end_ns == UNKNOWN ? sequence->last_ns : sequence->run.end_ns;
    builder_add_fiber_run(replay->builder, &(struct fiber_run){fiber->track, sequence->thread,
                                                               sequence->run.start_ns, end_ns});
    sequence->run.fiber = NONE;
}

void tracks_leave_fiber(struct replay *replay, struct sequence_reader *sequence) {
    if (sequence->run.fiber == NONE || sequence->run.end_ns != UNKNOWN) {
        return;
    }
    struct fiber_state *fiber = &replay->fibers.items[sequence->run.fiber];
    sequence->run.end_ns = sequence->last_ns;
    fiber->last_ns = sequence->last_ns;
    fiber->shift_ns = sequence->shift_ns;
    if (fiber->stack && stack_depth(fiber->stack) == 0) {
        stack_free(fiber->stack);
        fiber->stack = NULL;
    }
}

void tracks_leave_sequence(struct replay *replay, struct sequence_reader *sequence) {
    tracks_leave_fiber(replay, sequence);
    end_run(replay, sequence);
    if (sequence->thread_stack) {
        context_leave_thread(replay->context, sequence->thread, sequence->last_ns);
        stack_free(sequence->thread_stack);
        sequence->thread_stack = NULL;
    }
}

static uint32_t find_fiber(struct replay *replay, uint64_t number) {
    uint32_t *index = map_place(&replay->fiber_index, number, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)replay->fibers.count;
        struct fiber_state fiber = {
            .track = catalog_fiber(replay->catalog, replay->process, number),
            .last_ns = -TIME_LIMIT_NS,
        };
        VECTOR_PUSH(&replay->fibers, fiber);
    }
    return *index;
}

static void abandon_down_to(struct span_stack *stack, size_t depth) {
    while (stack_depth(stack) > depth) {
        stack_abandon(stack, 0);
    }
}

/* Closes the open spans as incomplete, but keeps their places for the ends that will come. */
static void distrust(struct span_stack *stack) {
    size_t depth = stack_depth(stack);
    abandon_down_to(stack, 0);
    while (stack_depth(stack) < depth) {
        stack_begin_unknown(stack);
    }
}

static void enter_fiber(struct replay *replay, struct sequence_reader *sequence,
                        const struct track_record *record) {
    uint32_t index = find_fiber(replay, record->fiber);
    struct fiber_state *fiber = &replay->fibers.items[index];
    if (sequence->run.fiber != index || sequence->run.order != record->order) {
        end_run(replay, sequence);
        sequence->run = (struct current_run){index, record->order, sequence->last_ns, UNKNOWN};
    }
    sequence->run.end_ns = UNKNOWN;
    if (!fiber->stack) {
        fiber->stack = stack_create(replay->builder, fiber->track);
    }
    sequence->track = fiber->track;
    sequence->stack = fiber->stack;
    if (fiber->shift_ns != sequence->shift_ns) {
        distrust(fiber->stack);
    }
    if (fiber->last_ns > sequence->last_ns) {
        int64_t time_ns = sequence->last_ns;
        sequence->last_ns = fiber->last_ns;
        sequence->run.start_ns = tracks_step_back(replay, sequence, time_ns);
    }
}

void tracks_enter(struct replay *replay, struct sequence_reader *sequence,
                  const struct track_record *record, uint32_t ticks) {
    /* A sequence passes to another thread only when its last has ended. */
    if (!sequence->thread_stack || sequence->tid != record->tid) {
        tracks_leave_sequence(replay, sequence);
        sequence->lost_from_ns = UNKNOWN;
        sequence->tid = record->tid;
        sequence->thread = catalog_thread(replay->catalog, replay->process,
                                          (struct identity){.number = (int64_t)record->tid});
        sequence->thread_stack = stack_create(replay->builder, sequence->thread);
    }
    sequence_advance(replay, sequence, ticks);
    tracks_leave_fiber(replay, sequence);
    sequence->track = sequence->thread;
    sequence->stack = sequence->thread_stack;
    if (record->fiber != 0) {
        enter_fiber(replay, sequence, record);
    }
}

int64_t tracks_step_back(struct replay *replay, struct sequence_reader *sequence, int64_t time_ns) {
    int64_t step_ns = sequence->last_ns - time_ns;
    if (step_ns < SKEW_NS) {
        return sequence->last_ns;
    }
    warnings_note(replay->stream->file->warnings, "clock_stepped",
                  "%s: the clock stepped back by %s; spans that were open then are incomplete, and "
                  "that thread's later times were moved on to stay in order",
                  replay->stream->file->name, format_duration(step_ns).text);
    sequence->shift_ns = step_ns < STREAM_LIMIT_NS - sequence->shift_ns
                             ? sequence->shift_ns + step_ns
                             : STREAM_LIMIT_NS;
    if (sequence->thread_stack) {
        distrust(sequence->thread_stack);
    }
    bool is_on_fiber = sequence->run.fiber != NONE && sequence->run.end_ns == UNKNOWN;
    if (is_on_fiber && replay->fibers.items[sequence->run.fiber].stack) {
        distrust(replay->fibers.items[sequence->run.fiber].stack);
    }
    return sequence->last_ns;
}

static void note_loss(struct replay *replay, track_id track, int64_t start_ns, int64_t end_ns) {
    if (start_ns < end_ns) {
        VECTOR_PUSH(&replay->catalog->losses, (struct loss){track, start_ns, end_ns});
    }
}

void tracks_give_up(struct replay *replay, struct sequence_reader *sequence) {
    if (sequence->thread_stack) {
        note_loss(replay, sequence->thread, sequence->last_ns, replay->last_alive_ns);
        abandon_down_to(sequence->thread_stack, 0);
    }
    if (sequence->run.fiber != NONE && sequence->run.end_ns == UNKNOWN) {
        abandon_down_to(replay->fibers.items[sequence->run.fiber].stack, 0);
    }
}

/* A listed span, which need not be aligned. */
struct listed {
    struct listed_span span;
    const char *texts;
};

/* A place is a span's depth, from 0 for the outermost. */
static bool may_be_at(const struct span_stack *stack, size_t place, const struct listed *listed) {
    if (place >= stack_depth(stack)) {
        return false;
    }
    uint64_t tag = stack_tag(stack, stack_depth(stack) - 1 - place);
    return tag == 0 || tag == tag_of(listed->span.start_ticks);
}

/* Its begin is lost, and so is whatever it held until now, or for a fiber that was not running,
 * until the trace is whole. */
static void recover(struct replay *replay, struct sequence_reader *sequence,
                    const struct listed *listed) {
    struct site site = *replay_site(replay, listed->span.site % RECORD_SITE_LIMIT);
    if (listed->span.text_bytes > 0) {
        const char *category = listed->texts;
        struct naming naming = {.category = category, .name = category + strlen(category) + 1};
        site = sites_extend(&replay->sites, &site, &naming);
    }
    replay_locate(replay, &site);
    int64_t start_ns = replay_ns(replay, listed->span.start_ticks) + sequence->shift_ns;
    struct event event = {
        .flags = EVENT_DEBUG_ARGS,
        .category = site.category,
        .name = site.name,
        .time_ns = start_ns < sequence->last_ns ? start_ns : sequence->last_ns,
        .cpu_ns = UNKNOWN,
    };
    bool was_skipped = sequence->track == sequence->thread
                           ? sequence->has_jumped
                           : replay->skips_chunks && start_ns >= replay->whole_from_ns;
    if (!sequence->has_noted_loss && !was_skipped) {
        bool ends_earlier = sequence->track != sequence->thread &&
                            replay->whole_from_ns > event.time_ns &&
                            replay->whole_from_ns < sequence->last_ns;
        note_loss(replay, sequence->track, event.time_ns,
                  ends_earlier ? replay->whole_from_ns : sequence->last_ns);
        sequence->has_noted_loss = true;
    }
    stack_begin(sequence->stack, &event, tag_of(listed->span.start_ticks));
    replay->recovered += !was_skipped;
    if (start_ns - sequence->last_ns >= SKEW_NS) {
        tracks_step_back(replay, sequence, sequence->last_ns - SKEW_NS);
    }
}

/* Makes the span the one at `place`. Those that were there in its stead have lost their ends. */
static void settle(struct replay *replay, struct sequence_reader *sequence, size_t place,
                   const struct listed *listed) {
    struct span_stack *stack = sequence->stack;
    size_t found = place;
    while (found < stack_depth(stack) && !may_be_at(stack, found, listed)) {
        found++;
    }
    if (found >= stack_depth(stack)) {
        abandon_down_to(stack, place);
        recover(replay, sequence, listed);
        return;
    }
    while (found-- > place) {
        stack_abandon(stack, stack_depth(stack) - 1 - found);
    }
}

/* The spans between the outer and the inner list are what they were only if the first inner is. */
static void settle_unlisted(struct span_stack *stack, size_t outer_count, size_t first_inner_place,
                            const struct listed *first_inner) {
    if (!first_inner || !may_be_at(stack, first_inner_place, first_inner)) {
        abandon_down_to(stack, outer_count);
    }
    while (stack_depth(stack) < first_inner_place) {
        stack_begin_unknown(stack);
    }
}

static bool has_two_texts(const char *texts, size_t bytes) {
    return bytes >= 2 && texts[bytes - 1] == '\0' && strlen(texts) < bytes - 1;
}

/* False unless there are `count` of them, whole, from `offset` in the record's payload. */
static bool read_listed(const struct record *record, size_t offset, size_t count,
                        struct listed *list) {
    const char *payload = (const char *)record->payload;
    for (struct listed *listed = list; listed < list + count; listed++) {
        if (offset + sizeof listed->span > record->payload_bytes) {
            return false;
        }
        memcpy(&listed->span, payload + offset, sizeof listed->span);
        listed->texts = payload + offset + sizeof listed->span;
        size_t text_bytes = listed->span.text_bytes;
        offset += sizeof listed->span + round_to_words(text_bytes);
        if (offset > record->payload_bytes ||
            (text_bytes > 0 && !has_two_texts(listed->texts, text_bytes))) {
            return false;
        }
    }
    return offset <= record->payload_bytes;
}

bool tracks_restate(struct replay *replay, struct sequence_reader *sequence,
                    const struct record *record) {
    struct state_record state;
    struct listed list[BLOCK_BYTES / sizeof(struct listed_span)];
    size_t depth = record->field;
    if (!record_copy_payload(record, &state, sizeof state)) {
        return false;
    }
    size_t count = (size_t)state.outer_count + state.inner_count;
    if (count > depth || depth > MOST_DEPTH || count > COUNT_OF(list) ||
        !read_listed(record, sizeof state + round_to_words(state.name_bytes), count, list)) {
        return false;
    }
    if (state.name_bytes > 0) {
        const char *name = (const char *)record->payload + sizeof state;
        string_id id = string_intern(&replay->catalog->strings, name, state.name_bytes);
        catalog_track(replay->catalog, sequence->track)->name = id;
    }
    sequence->has_noted_loss = sequence->lost_from_ns != UNKNOWN;
    if (sequence->has_noted_loss) {
        note_loss(replay, sequence->track, sequence->lost_from_ns, sequence->last_ns);
    }
    size_t first_inner_place = depth - state.inner_count;
    for (size_t place = 0; place < state.outer_count; place++) {
        settle(replay, sequence, place, &list[place]);
    }
    const struct listed *inner = list + state.outer_count;
    if (first_inner_place > state.outer_count) {
        settle_unlisted(sequence->stack, state.outer_count, first_inner_place,
                        state.inner_count > 0 ? inner : NULL);
    }
    for (size_t place = first_inner_place; place < depth; place++) {
        settle(replay, sequence, place, inner++);
    }
    abandon_down_to(sequence->stack, depth);
    return true;
}

static void list_open_spans(const struct record *record, struct open_list *list) {
    struct state_record state;
    struct listed listed[COUNT_OF(list->start_ticks)];
    if (!record_copy_payload(record, &state, sizeof state)) {
        return;
    }
    size_t count = (size_t)state.outer_count + state.inner_count;
    if (count <= COUNT_OF(listed) &&
        read_listed(record, sizeof state + round_to_words(state.name_bytes), count, listed)) {
        for (list->count = 0; list->count < count; list->count++) {
            list->start_ticks[list->count] = listed[list->count].span.start_ticks;
        }
        list->is_whole = count == record->field;
        list->outer_count = list->is_whole ? count : state.outer_count;
    }
}

void tracks_peek_open_spans(struct chunk_records *chunk, const struct block_place *place,
                            struct open_list *list) {
    *list = (struct open_list){0};
    chunk_records_peek(chunk, place);
    struct record record;
    for (size_t bytes;
         chunk->next < chunk->end && (bytes = record_decode(chunk->next, chunk->end, &record)) > 0;
         chunk->next += bytes) {
        struct track_record track;
        if (record.kind == RECORD_STATE) {
            list_open_spans(&record, list);
        }
        if (record.kind == RECORD_STATE || record.kind <= RECORD_ABANDON ||
            (record.kind == RECORD_TRACK && record_copy_payload(&record, &track, sizeof track) &&
             track.fiber != 0)) {
            return;
        }
    }
}

void tracks_finish(struct replay *replay) {
    for (size_t i = 0; i < replay->fibers.count; i++) {
        if (replay->fibers.items[i].stack) {
            stack_free(replay->fibers.items[i].stack);
        }
    }
    VECTOR_FREE(&replay->fibers);
    map_free(&replay->fiber_index);
}
