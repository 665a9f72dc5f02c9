/* Follows which thread or fiber a lane is on, and keeps each one's stack true to the lists of open
 * spans that chunks carry. Those lists are what make a lost chunk or a lost end harmless: a span
 * that is no longer listed is incomplete, and one that is new began before the gap. */
#include "read/etch/replay.h"

enum {
    /* The counters of two processors differ by less than this. */
    SKEW_NS = 100000,
    MOST_DEPTH = 1 << 17,
};

static void end_run(struct replay *replay, struct lane_reader *lane) {
    if (lane->run.fiber == NONE) {
        return;
    }
    struct fiber_state *fiber = &replay->fibers.items[lane->run.fiber];
    int64_t end_ns = lane->run.end_ns == UNKNOWN ? lane->last_ns : lane->run.end_ns;
    builder_add_fiber_run(replay->builder, &(struct fiber_run){fiber->track, lane->thread,
                                                               lane->run.start_ns, end_ns});
    lane->run.fiber = NONE;
}

void tracks_leave_fiber(struct replay *replay, struct lane_reader *lane) {
    if (lane->run.fiber == NONE || lane->run.end_ns != UNKNOWN) {
        return;
    }
    struct fiber_state *fiber = &replay->fibers.items[lane->run.fiber];
    lane->run.end_ns = lane->last_ns;
    fiber->last_ns = lane->last_ns;
    fiber->shift_ns = lane->shift_ns;
    if (fiber->stack && stack_depth(fiber->stack) == 0) {
        stack_free(fiber->stack);
        fiber->stack = NULL;
    }
}

void tracks_leave_lane(struct replay *replay, struct lane_reader *lane) {
    tracks_leave_fiber(replay, lane);
    end_run(replay, lane);
    if (lane->thread_stack) {
        stack_free(lane->thread_stack);
        lane->thread_stack = NULL;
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

static void enter_fiber(struct replay *replay, struct lane_reader *lane,
                        const struct track_record *record) {
    uint32_t index = find_fiber(replay, record->fiber);
    struct fiber_state *fiber = &replay->fibers.items[index];
    if (lane->run.fiber != index || lane->run.order != record->order) {
        end_run(replay, lane);
        lane->run = (struct current_run){index, record->order, lane->last_ns, UNKNOWN};
    }
    lane->run.end_ns = UNKNOWN;
    if (!fiber->stack) {
        fiber->stack = stack_create(replay->builder, fiber->track);
    }
    lane->track = fiber->track;
    lane->stack = fiber->stack;
    if (fiber->shift_ns != lane->shift_ns) {
        distrust(fiber->stack);
    }
    if (fiber->last_ns > lane->last_ns) {
        int64_t time_ns = lane->last_ns;
        lane->last_ns = fiber->last_ns;
        lane->run.start_ns = tracks_step_back(replay, lane, time_ns);
    }
}

void tracks_enter(struct replay *replay, struct lane_reader *lane,
                  const struct track_record *record) {
    /* A lane passes to another thread only when its last has ended. */
    if (!lane->thread_stack || lane->tid != record->tid) {
        tracks_leave_lane(replay, lane);
        lane->tid = record->tid;
        lane->thread = catalog_thread(replay->catalog, replay->process,
                                      (struct identity){.number = (int64_t)record->tid});
        lane->thread_stack = stack_create(replay->builder, lane->thread);
    }
    lane_advance(replay, lane, record->header.ticks);
    tracks_leave_fiber(replay, lane);
    lane->track = lane->thread;
    lane->stack = lane->thread_stack;
    if (record->fiber != 0) {
        enter_fiber(replay, lane, record);
    }
}

int64_t tracks_step_back(struct replay *replay, struct lane_reader *lane, int64_t time_ns) {
    int64_t step_ns = lane->last_ns - time_ns;
    if (step_ns < SKEW_NS) {
        return lane->last_ns;
    }
    warnings_note(replay->file->warnings, "clock_stepped",
                  "%s: the clock stepped back by %s; spans that were open then are incomplete, and "
                  "that thread's later times were moved on to stay in order",
                  replay->file->name, format_duration(step_ns).text);
    lane->shift_ns =
        step_ns < REPLAY_LIMIT_NS - lane->shift_ns ? lane->shift_ns + step_ns : REPLAY_LIMIT_NS;
    if (lane->thread_stack) {
        distrust(lane->thread_stack);
    }
    bool is_on_fiber = lane->run.fiber != NONE && lane->run.end_ns == UNKNOWN;
    if (is_on_fiber && replay->fibers.items[lane->run.fiber].stack) {
        distrust(replay->fibers.items[lane->run.fiber].stack);
    }
    return lane->last_ns;
}

/* A place is a span's depth, from 0 for the outermost. */
static bool may_be_at(const struct span_stack *stack, size_t place,
                      const struct listed_span *span) {
    if (place >= stack_depth(stack)) {
        return false;
    }
    uint64_t tag = stack_tag(stack, stack_depth(stack) - 1 - place);
    return tag == 0 || tag == tag_of(span->start_ticks);
}

static void recover(struct replay *replay, struct lane_reader *lane,
                    const struct listed_span *span) {
    struct site site = *replay_site(replay, span->site % RECORD_SITE_LIMIT);
    const char *category = (const char *)(span + 1);
    if (span->text_bytes > 0) {
        struct naming naming = {.category = category, .name = category + strlen(category) + 1};
        site = sites_extend(&replay->sites, &site, &naming);
    }
    int64_t start_ns = replay_ns(replay, span->start_ticks) + lane->shift_ns;
    struct event event = {
        .flags = EVENT_DEBUG_ARGS,
        .category = site.category,
        .name = site.name,
        .time_ns = start_ns < lane->last_ns ? start_ns : lane->last_ns,
        .cpu_ns = UNKNOWN,
    };
    stack_begin(lane->stack, &event, tag_of(span->start_ticks));
    replay->recovered++;
    if (start_ns - lane->last_ns >= SKEW_NS) {
        tracks_step_back(replay, lane, lane->last_ns - SKEW_NS);
    }
}

/* Makes `span` the one at `place`. Those that were there in its stead have lost their ends. */
static void settle(struct replay *replay, struct lane_reader *lane, size_t place,
                   const struct listed_span *span) {
    struct span_stack *stack = lane->stack;
    size_t found = place;
    while (found < stack_depth(stack) && !may_be_at(stack, found, span)) {
        found++;
    }
    if (found >= stack_depth(stack)) {
        abandon_down_to(stack, place);
        recover(replay, lane, span);
        return;
    }
    while (found-- > place) {
        stack_abandon(stack, stack_depth(stack) - 1 - found);
    }
}

/* The spans between the outer and the inner list are what they were only if the first inner is. */
static void settle_unlisted(struct span_stack *stack, size_t outer_count, size_t first_inner_place,
                            const struct listed_span *first_inner) {
    if (!first_inner || !may_be_at(stack, first_inner_place, first_inner)) {
        abandon_down_to(stack, outer_count);
    }
    while (stack_depth(stack) < first_inner_place) {
        stack_begin_unknown(stack);
    }
}

static const struct listed_span *next_listed(const struct listed_span *span) {
    return (const struct listed_span *)((const char *)(span + 1) +
                                        round_to_words(span->text_bytes));
}

static bool has_two_texts(const char *texts, size_t bytes) {
    return bytes >= 2 && texts[bytes - 1] == '\0' && strlen(texts) < bytes - 1;
}

static bool is_well_formed(const struct state_record *state) {
    size_t count = (size_t)state->outer_count + state->inner_count;
    size_t bytes = head_bytes(state->header.head);
    size_t offset = sizeof *state + round_to_words(state->name_bytes);
    for (size_t i = 0; i < count; i++) {
        if (offset + sizeof(struct listed_span) > bytes) {
            return false;
        }
        const struct listed_span *span = (const struct listed_span *)((const char *)state + offset);
        offset += sizeof *span + round_to_words(span->text_bytes);
        if (offset > bytes ||
            (span->text_bytes > 0 && !has_two_texts((const char *)(span + 1), span->text_bytes))) {
            return false;
        }
    }
    return offset <= bytes && count <= state->header.ticks && state->header.ticks <= MOST_DEPTH;
}

bool tracks_restate(struct replay *replay, struct lane_reader *lane,
                    const struct state_record *state) {
    if (!is_well_formed(state)) {
        return false;
    }
    const char *name = (const char *)(state + 1);
    if (state->name_bytes > 0) {
        string_id id = string_intern(&replay->catalog->strings, name, state->name_bytes);
        catalog_track(replay->catalog, lane->track)->name = id;
    }
    size_t depth = state->header.ticks;
    size_t first_inner_place = depth - state->inner_count;
    const struct listed_span *span =
        (const struct listed_span *)(name + round_to_words(state->name_bytes));
    for (size_t place = 0; place < state->outer_count; place++, span = next_listed(span)) {
        settle(replay, lane, place, span);
    }
    if (first_inner_place > state->outer_count) {
        settle_unlisted(lane->stack, state->outer_count, first_inner_place,
                        state->inner_count > 0 ? span : NULL);
    }
    for (size_t place = first_inner_place; place < depth; place++, span = next_listed(span)) {
        settle(replay, lane, place, span);
    }
    abandon_down_to(lane->stack, depth);
    return true;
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
