/* Merges what the timeline has no room for.
 *
 * Neighbours in a lane that need not be kept are merged into blocks of up to some width. The width
 * is doubled until the items are few enough. That always ends, since at last only the kept spans
 * part the blocks. */
#include "report/timeline/merge.h"

#include "gc/intervals.h"
#include "report/timeline/detail.h"
#include "report/timeline/layout.h"

enum {
    MAX_ITEMS = 440000,
    MAX_KEPT_PAUSES = 10000,
    MAX_KEPT_STATES = 20000,
    MAX_KEPT_RUNS = 5000,
    MAX_PAUSE_GROUPS = 200,
    FIRST_BLOCKS_IN_TRACE = 1 << 20,
};

struct merger {
    struct page *page;
    const struct layout *layout;
    struct timeline *timeline;
    int64_t pause_border_ns; /* longer pauses are kept */
    int64_t state_border_ns; /* and longer states */
    int64_t run_border_ns;   /* and longer runs of fibers */
    size_t *first_run;       /* of each track */
    size_t *first_state;
    int64_t block_ns; /* negative to merge nothing */
    size_t item_count;
    size_t max_items;
};

static void lane_add_item(struct merger *merger, struct timeline_lane *lane,
                          struct timeline_item item) {
    struct timeline_item *last = lane->items.count ? VECTOR_LAST(&lane->items) : NULL;
    if (!item.takes_more || !last || !last->takes_more ||
        item.end_ns - last->start_ns > merger->block_ns) {
        VECTOR_PUSH(&lane->items, item);
        merger->item_count++;
        return;
    }
    last->end_ns = item.end_ns;
    last->busy_ns += item.busy_ns;
    last->count += item.count;
    if (item.longest_ns > last->longest_ns) {
        last->longest_ns = item.longest_ns;
        last->source = item.source;
        last->is_thinned = item.is_thinned;
    }
}

static void lane_add(struct merger *merger, struct timeline_lane *lane, int64_t start_ns,
                     int64_t end_ns, uint32_t source, bool is_kept) {
    if (lane->items.count) {
        /* Only pauses can overlap, where a source says that they do. */
        start_ns = time_max(start_ns, VECTOR_LAST(&lane->items)->end_ns);
        end_ns = time_max(end_ns, start_ns);
    }
    int64_t duration_ns = end_ns - start_ns;
    lane_add_item(merger, lane,
                  (struct timeline_item){start_ns, end_ns, duration_ns, duration_ns, source, 1,
                                         .takes_more = !is_kept});
}

static bool merger_has_room(const struct merger *merger) {
    return merger->item_count <= merger->max_items;
}

static void add_pause_group(struct merger *merger, const struct gc_collector *collector) {
    const struct gc_model *gc = merger->page->gc;
    struct timeline_lane lane = {.content = LANE_PAUSES};
    for (uint32_t i = 0; i < collector->pauses.count && merger_has_room(merger); i++) {
        uint32_t index = collector->pauses.first + i;
        const struct gc_pause *pause = &gc->pauses.items[index];
        if (pause->start_ns != UNKNOWN) {
            lane_add(merger, &lane, pause->start_ns, pause->start_ns + pause->duration_ns, index,
                     pause->duration_ns > merger->pause_border_ns);
        }
    }
    if (!lane.items.count) {
        return;
    }
    struct text title = {0};
    text_format(&title, "%s pauses", collector->name);
    if (collector->thread_name) {
        text_format(&title, ": %s", collector->thread_name);
    }
    struct timeline_group group = {
        .kind = "gc",
        .process = collector->process,
        .title = page_text(merger->page, title.items, title.count),
        .track = collector->thread,
        .member_count = collector->pauses.count,
    };
    text_free(&title);
    VECTOR_PUSH(&group.lanes, lane);
    VECTOR_PUSH(&merger->timeline->groups, group);
}

static void add_run_lane(struct merger *merger, struct timeline_group *group) {
    const struct trace *trace = merger->page->trace;
    struct timeline_lane lane = {.content = LANE_FIBER_RUNS};
    for (size_t i = merger->first_run[group->track];
         i < trace->fiber_runs.count && merger_has_room(merger); i++) {
        const struct fiber_run *run = &trace->fiber_runs.items[i];
        if (run->fiber != group->track) {
            break;
        }
        lane_add(merger, &lane, run->start_ns, run->end_ns, (uint32_t)i,
                 run->end_ns - run->start_ns > merger->run_border_ns);
    }
    VECTOR_PUSH(&group->lanes, lane);
}

/* Running is what is left between the states, unless it comes with page faults. */
static void add_state_lane(struct merger *merger, struct timeline_group *group) {
    const struct trace *trace = merger->page->trace;
    struct timeline_lane lane = {.content = LANE_STATES};
    for (size_t i = merger->first_state[group->track];
         i < trace->thread_states.count && merger_has_room(merger); i++) {
        const struct thread_state *state = &trace->thread_states.items[i];
        if (state->thread != group->track) {
            break;
        }
        /* A state may begin before the trace's first event, where the axis does. */
        int64_t start_ns = time_max(state->start_ns, trace_start_ns(trace));
        if ((state->activity != THREAD_RUNNING || state->page_faults) &&
            state->end_ns >= start_ns) {
            lane_add(merger, &lane, start_ns, state->end_ns, (uint32_t)i,
                     state->end_ns - state->start_ns > merger->state_border_ns);
        }
    }
    VECTOR_PUSH(&group->lanes, lane);
}

static void add_span(struct merger *merger, struct timeline_lane *lanes, uint32_t row) {
    const struct page *page = merger->page;
    uint16_t lane = merger->layout->lanes[row];
    if (lane != LANE_HIDDEN) {
        lane_add(merger, &lanes[lane], page->trace->spans.start_ns[row],
                 track_lookup_end_ns(page->lookup, row), row,
                 merger->timeline->details[row] != DETAIL_MERGED);
    }
}

static void add_block(struct merger *merger, struct timeline_lane *lanes, uint32_t index) {
    const struct block *block = page_block(merger->page, index);
    uint16_t lane = merger->layout->block_lanes[index];
    if (lane != LANE_HIDDEN) {
        lane_add_item(merger, &lanes[lane],
                      (struct timeline_item){block->start_ns, block->end_ns, block->busy_ns,
                                             block->longest_ns, index, block->count,
                                             .is_thinned = true, .takes_more = true});
    }
}

static void add_span_lanes(struct merger *merger, const struct layout_group *laid_out,
                           struct timeline_group *group) {
    struct timeline_lane *lanes = memory_allocate(laid_out->lane_count, sizeof *lanes);
    for (struct layout_cursor cursor = {0};
         merger_has_room(merger) && layout_next(merger->page, laid_out, &cursor);) {
        if (cursor.row == NONE) {
            add_block(merger, lanes, cursor.block);
            group->member_count += page_block(merger->page, cursor.block)->count;
        } else {
            add_span(merger, lanes, cursor.row);
        }
    }
    for (size_t i = 0; i < laid_out->lane_count; i++) {
        VECTOR_PUSH(&group->lanes, lanes[i]);
    }
    memory_free(lanes);
}

static void add_span_group(struct merger *merger, const struct layout_group *laid_out) {
    static const char *const kinds[] = {
        [TRACK_THREAD] = "thread", [TRACK_FIBER] = "fiber", [TRACK_ASYNC] = "async"};
    struct timeline_group group = {
        .kind = kinds[laid_out->kind],
        .process = laid_out->process,
        .title = laid_out->title,
        .track = laid_out->track,
        .member_count = laid_out->rows.count,
    };
    if (laid_out->kind == TRACK_FIBER && laid_out->track != NONE) {
        add_run_lane(merger, &group);
    }
    add_span_lanes(merger, laid_out, &group);
    if (laid_out->kind == TRACK_THREAD && laid_out->track != NONE) {
        add_state_lane(merger, &group);
    }
    VECTOR_PUSH(&merger->timeline->groups, group);
}

static void free_groups(struct timeline *timeline) {
    for (size_t i = 0; i < timeline->groups.count; i++) {
        struct timeline_group *group = &timeline->groups.items[i];
        for (size_t lane = 0; lane < group->lanes.count; lane++) {
            VECTOR_FREE(&group->lanes.items[lane].items);
        }
        VECTOR_FREE(&group->lanes);
    }
    VECTOR_FREE(&timeline->groups);
}

/* Gives up as soon as the items are too many. */
static bool try_merging(struct merger *merger) {
    const struct gc_model *gc = merger->page->gc;
    free_groups(merger->timeline);
    merger->item_count = 0;
    for (size_t i = 0;
         i < gc->collectors.count && merger->timeline->groups.count < MAX_PAUSE_GROUPS; i++) {
        add_pause_group(merger, &gc->collectors.items[i]);
    }
    for (size_t i = 0; i < merger->layout->groups.count; i++) {
        add_span_group(merger, &merger->layout->groups.items[i]);
    }
    return merger_has_room(merger);
}

static int64_t find_pause_border_ns(const struct gc_model *gc) {
    struct duration_scale scale = {0};
    for (size_t i = 0; i < gc->pauses.count; i++) {
        duration_scale_add(&scale, gc->pauses.items[i].duration_ns);
    }
    return duration_scale_border_ns(&scale, MAX_KEPT_PAUSES);
}

/* Finds where each track's runs and states begin, and how long they must be to be kept. */
static void index_runs_and_states(struct merger *merger) {
    const struct trace *trace = merger->page->trace;
    merger->first_run = memory_allocate(trace->catalog.tracks.count, sizeof *merger->first_run);
    merger->first_state = memory_allocate(trace->catalog.tracks.count, sizeof *merger->first_state);
    struct duration_scale scale = {0};
    for (size_t i = trace->fiber_runs.count; i-- > 0;) {
        const struct fiber_run *run = &trace->fiber_runs.items[i];
        merger->first_run[run->fiber] = i;
        duration_scale_add(&scale, run->end_ns - run->start_ns);
    }
    merger->run_border_ns = duration_scale_border_ns(&scale, MAX_KEPT_RUNS);
    scale = (struct duration_scale){0};
    for (size_t i = trace->thread_states.count; i-- > 0;) {
        const struct thread_state *state = &trace->thread_states.items[i];
        merger->first_state[state->thread] = i;
        duration_scale_add(&scale, state->end_ns - state->start_ns);
    }
    merger->state_border_ns = duration_scale_border_ns(&scale, MAX_KEPT_STATES);
}

struct timeline timeline_create(struct page *page) {
    struct timeline timeline = {.details = detail_choose(page)};
    struct layout layout = layout_create(page, timeline.details);
    timeline.hidden_count = layout.hidden_count;
    struct merger merger = {
        .page = page,
        .layout = &layout,
        .timeline = &timeline,
        .pause_border_ns = find_pause_border_ns(page->gc),
        .block_ns = -1,
        .max_items = page_room(page, MAX_ITEMS),
    };
    index_runs_and_states(&merger);
    int64_t length_ns = page->trace->catalog.life.last_ns - page->trace->catalog.life.first_ns;
    while (!try_merging(&merger)) {
        merger.block_ns = merger.block_ns < 0 ? length_ns / FIRST_BLOCKS_IN_TRACE + 1
                                              : add_saturating(merger.block_ns, merger.block_ns);
        if (merger.block_ns >= length_ns) {
            merger.max_items = SIZE_MAX;
        }
    }
    memory_free(merger.first_run);
    memory_free(merger.first_state);
    layout_free(&layout);
    return timeline;
}

void timeline_free(struct timeline *timeline) {
    free_groups(timeline);
    memory_free(timeline->details);
}
