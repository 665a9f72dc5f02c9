#include "read/etch/shortcuts/chunk_choice.h"

#include "base/bisect.h"
#include "read/etch/play/tracks.h"
#include "read/etch/shortcuts/async_times.h"

enum chunk_marks {
    MARK_NEEDED = 1 << 0,
    MARK_TOUCHES = 1 << 1,      /* the selected times */
    MARK_OPENS_FIBERS = 1 << 2, /* a fiber may begin a selected span in it */
    MARK_LATE_FIBERS = 1 << 3,  /* it is needed while a fiber may have such a span open */
};

struct chunk_choice {
    struct replay *replay;
    const struct block_place *chunks;
    uint8_t *marks; /* by chunk */
    struct time_range selected;
    size_t opening_count;  /* of the chunks with MARK_OPENS_FIBERS that are still to be played */
    size_t settled_fibers; /* after those: the first fibers have no selected span open */
    struct chunk_records *peeked;
};

static uint8_t *marks_of(const struct chunk_choice *choice, const struct block_place *place) {
    return &choice->marks[place - choice->chunks];
}

/* Until the next chunk starts, this one says what is open. */
static int64_t last_ns_of(const struct replay *replay, const struct block_place *place,
                          const struct block_place *end) {
    if (place + 1 < end) {
        return replay_ns(replay, place[1].first_ticks);
    }
    return place->last_ticks ? replay_ns(replay, place->last_ticks) : TIME_LIMIT_NS;
}

static unsigned judge_chunk(const struct chunk_choice *choice, const struct block_place *place,
                            const struct block_place *end) {
    const struct replay *replay = choice->replay;
    const struct reading_needs *needs = &replay->needs;
    if (needs->is_first_pass && !place->flags) {
        return 0;
    }
    int64_t first_ns = replay_ns(replay, place->first_ticks);
    int64_t last_ns = last_ns_of(replay, place, end);
    bool has_fibers = place->flags & BLOCK_HAS_FIBERS;
    bool is_late = first_ns >= choice->selected.from_ns;
    if (builder_judge_times(replay->builder, first_ns, last_ns) != TIME_LEFT_OUT) {
        return MARK_NEEDED | MARK_TOUCHES | (has_fibers ? MARK_OPENS_FIBERS : 0);
    }
    if (has_fibers && needs->overlap && !is_late) {
        return MARK_NEEDED | MARK_OPENS_FIBERS;
    }
    if ((place->flags & BLOCK_HAS_THREAD_EXIT) || (has_fibers && needs->thread_names) ||
        (chunk_has_async_events(place) && first_ns < replay->async_times.to_ns &&
         last_ns >= replay->async_times.from_ns)) {
        return MARK_NEEDED;
    }
    return has_fibers && is_late && needs->spans ? MARK_LATE_FIBERS : 0;
}

/* A thread's state comes of two readings of its usage, and the second may start the next chunk. */
static void mark_neighbours(struct chunk_choice *choice, const struct block_place *first,
                            const struct block_place *end) {
    const struct block_place *latest_usage = NULL;
    for (const struct block_place *place = first; place < end; place++) {
        if (*marks_of(choice, place) & MARK_TOUCHES) {
            *marks_of(choice, place + 1 < end ? place + 1 : place) |= MARK_NEEDED;
            *marks_of(choice, latest_usage ? latest_usage : place) |= MARK_NEEDED;
        }
        if (choice->replay->needs.thread_states && (place->flags & BLOCK_HAS_USAGE)) {
            latest_usage = place;
        }
        /* Both sides of a gap, so that what was lost is counted as it always is. */
        if (place > first && place->number != place[-1].number + 1) {
            *marks_of(choice, place - 1) |= MARK_NEEDED;
            *marks_of(choice, place) |= MARK_NEEDED;
        }
    }
}

static void mark_sequence(struct chunk_choice *choice, const struct block_place *first,
                          const struct block_place *end) {
    for (const struct block_place *place = first; place < end; place++) {
        *marks_of(choice, place) = (uint8_t)judge_chunk(choice, place, end);
        choice->opening_count += (*marks_of(choice, place) & MARK_OPENS_FIBERS) != 0;
    }
    mark_neighbours(choice, first, end);
    /* The first and last events bound the trace. */
    const struct block_place *place = first;
    do {
        *marks_of(choice, place) |= MARK_NEEDED;
    } while (place->events == 0 && ++place < end);
    place = end;
    do {
        *marks_of(choice, --place) |= MARK_NEEDED;
    } while (place->events == 0 && place > first);
}

struct chunk_choice *chunk_choice_create(struct replay *replay) {
    const block_places *chunks = &replay->stream->chunks;
    if (replay->needs.every_chunk || chunks->count == 0 || !replay->stream->has_rising_times) {
        return NULL;
    }
    struct chunk_choice *choice = memory_allocate(1, sizeof *choice);
    *choice = (struct chunk_choice){
        .replay = replay,
        .chunks = chunks->items,
        .marks = memory_allocate(chunks->count, 1),
        .selected = builder_selected_times(replay->builder),
        .peeked = memory_resize(NULL, 1, sizeof *choice->peeked),
    };
    replay->async_times =
        replay->needs.spans ? async_times_find(replay, choice->selected) : (struct time_range){0};
    if (replay->needs.is_first_pass) {
        builder_skim(replay->builder);
    }
    const struct block_place *first = chunks->items;
    for (const struct block_place *end = first + 1; end <= chunks->items + chunks->count; end++) {
        if (end == chunks->items + chunks->count || end->sequence != first->sequence) {
            mark_sequence(choice, first, end);
            first = end;
        }
    }
    return choice;
}

static bool has_selected_span(const struct span_stack *stack, int64_t time_ns) {
    for (size_t level = 0; stack && level < stack_depth(stack); level++) {
        if (stack_selection(stack, level, time_ns) != OPEN_SPAN_NOT_SELECTED) {
            return true;
        }
    }
    return false;
}

/* A fiber may go on in any sequence. */
static bool needs_late_fibers(struct chunk_choice *choice) {
    const struct replay *replay = choice->replay;
    while (choice->opening_count == 0 && choice->settled_fibers < replay->fibers.count &&
           !has_selected_span(replay->fibers.items[choice->settled_fibers].stack, INT64_MAX)) {
        choice->settled_fibers++;
    }
    return choice->opening_count > 0 || choice->settled_fibers < replay->fibers.count;
}

static bool list_has(const struct open_list *list, uint64_t tag) {
    for (size_t i = 0; i < list->count; i++) {
        if (tag_of(list->start_ticks[i]) == tag) {
            return true;
        }
    }
    return false;
}

static bool are_selected_spans_open(struct chunk_choice *choice, const struct span_stack *stack,
                                    int64_t now_ns, const struct block_place *place) {
    struct open_list list;
    tracks_peek_open_spans(choice->peeked, place, &list);
    for (size_t level = 0; level < stack_depth(stack); level++) {
        if (stack_selection(stack, level, now_ns) != OPEN_SPAN_NOT_SELECTED &&
            !list_has(&list, stack_tag(stack, level))) {
            return false;
        }
    }
    return true;
}

/* The furthest chunk up to `goal` that can be next without missing anything of a selected span. */
static const struct block_place *stop_for_ends(struct chunk_choice *choice,
                                               const struct span_stack *stack,
                                               const struct block_place *next,
                                               const struct block_place *goal) {
    int64_t now_ns = replay_ns(choice->replay, next->first_ticks);
    if (!has_selected_span(stack, now_ns)) {
        return goal;
    }
    for (size_t level = 0; choice->replay->needs.insides && level < stack_depth(stack); level++) {
        if (stack_selection(stack, level, now_ns) == OPEN_SPAN_STARTS_SELECTED) {
            return next;
        }
    }
    size_t skipped = PARTITION_POINT(i, 0, (size_t)(goal - next),
                                     are_selected_spans_open(choice, stack, now_ns, &next[i + 1]));
    return next + skipped;
}

/* The last of the chunks from `first` to `last` that starts before this time, or else the first. */
static const struct block_place *chunk_at(const struct block_place *first,
                                          const struct block_place *last, uint64_t ticks) {
    size_t later_count = first < last ? (size_t)(last - first) : 0;
    return first + PARTITION_POINT(i, 0, later_count, first[i + 1].first_ticks < ticks);
}

/* A list of open spans lacks their values, so the chunks in which they began are played too. */
static const struct block_place *stop_for_begins(struct chunk_choice *choice,
                                                 const struct block_place *next,
                                                 const struct block_place *goal) {
    struct open_list list;
    tracks_peek_open_spans(choice->peeked, goal, &list);
    for (size_t i = 0; i < list.count && i < list.outer_count; i++) {
        if (list.start_ticks[i] >= next->first_ticks) {
            return chunk_at(next, goal, list.start_ticks[i]);
        }
    }
    return list.is_whole ? goal : next;
}

static bool is_needed(struct chunk_choice *choice, const struct block_place *place) {
    unsigned marks = *marks_of(choice, place);
    return (marks & MARK_NEEDED) || ((marks & MARK_LATE_FIBERS) && needs_late_fibers(choice));
}

/* A sequence's last chunk is always needed. */
static const struct block_place *find_marked(struct chunk_choice *choice,
                                             struct sequence_reader *sequence) {
    if (sequence->marked_chunk < sequence->next_chunk) {
        sequence->marked_chunk = sequence->next_chunk;
    }
    while (!is_needed(choice, sequence->marked_chunk)) {
        sequence->marked_chunk++;
    }
    if (sequence->touching_chunk < sequence->marked_chunk) {
        sequence->touching_chunk = sequence->marked_chunk;
    }
    while (choice->replay->needs.overlap && sequence->touching_chunk < sequence->end_of_chunks &&
           !(*marks_of(choice, sequence->touching_chunk) & MARK_TOUCHES)) {
        sequence->touching_chunk++;
    }
    return sequence->marked_chunk;
}

const struct block_place *chunk_choice_next(struct chunk_choice *choice,
                                            struct sequence_reader *sequence) {
    const struct block_place *next = sequence->next_chunk;
    if (*marks_of(choice, next - 1) & MARK_OPENS_FIBERS) {
        choice->opening_count--;
    }
    if (next == sequence->end_of_chunks || !sequence->thread_stack) {
        return next;
    }
    const struct block_place *goal = find_marked(choice, sequence);
    if (goal > next && !choice->replay->needs.is_first_pass) {
        goal = stop_for_ends(choice, sequence->thread_stack, next, goal);
    }
    if (goal > next && choice->replay->needs.overlap) {
        /* The last chunk's spans may stay open into the window. */
        const struct block_place *touching =
            sequence->touching_chunk - (sequence->touching_chunk == sequence->end_of_chunks);
        const struct block_place *begin = stop_for_begins(choice, next, touching);
        goal = begin < goal ? begin : goal;
    }
    return goal;
}

void chunk_choice_free(struct chunk_choice *choice) {
    if (choice) {
        memory_free(choice->marks);
        memory_free(choice->peeked);
        memory_free(choice);
    }
}
