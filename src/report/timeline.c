/* Merges what the timeline has no room for.
 *
 * Neighbours in a lane that need not be kept are merged into blocks of up to some width. The width
 * is doubled until the items are few enough. That always ends, since at last only the kept spans
 * part the blocks. */
#include "report/timeline.h"

#include "gc/intervals.h"
#include "report/detail.h"
#include "report/layout.h"

enum {
    MAX_ITEMS = 440000,
    MAX_KEPT_PAUSES = 10000,
    MAX_PAUSE_GROUPS = 200,
    FIRST_BLOCKS_IN_TRACE = 1 << 20,
};

struct merger {
    struct page *page;
    const struct layout *layout;
    struct timeline *timeline;
    int64_t pause_border_ns; /* longer pauses are kept */
    int64_t block_ns;        /* negative to merge nothing */
    size_t item_count;
    size_t max_items;
};

static void lane_add(struct merger *merger, struct timeline_lane *lane, int64_t start_ns,
                     int64_t end_ns, uint32_t source, bool is_kept) {
    struct timeline_item *last = lane->items.count ? VECTOR_LAST(&lane->items) : NULL;
    if (last) {
        /* Only pauses can overlap, where a source says that they do. */
        start_ns = time_max(start_ns, last->end_ns);
        end_ns = time_max(end_ns, start_ns);
    }
    int64_t duration_ns = end_ns - start_ns;
    if (is_kept || !last || !last->takes_more || end_ns - last->start_ns > merger->block_ns) {
        VECTOR_PUSH(&lane->items, (struct timeline_item){start_ns, end_ns, duration_ns, duration_ns,
                                                         source, 1, .takes_more = !is_kept});
        merger->item_count++;
        return;
    }
    last->end_ns = end_ns;
    last->busy_ns += duration_ns;
    last->count++;
    if (duration_ns > last->longest_ns) {
        last->longest_ns = duration_ns;
        last->source = source;
    }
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
    for (uint32_t i = 0; i < trace->fiber_runs.count && merger_has_room(merger); i++) {
        const struct fiber_run *run = &trace->fiber_runs.items[i];
        if (run->fiber == group->track) {
            lane_add(merger, &lane, run->start_ns, run->end_ns, i, false);
        }
    }
    VECTOR_PUSH(&group->lanes, lane);
}

static void add_span_group(struct merger *merger, const struct layout_group *laid_out) {
    static const char *const kinds[] = {
        [TRACK_THREAD] = "thread", [TRACK_FIBER] = "fiber", [TRACK_ASYNC] = "async"};
    const struct trace *trace = merger->page->trace;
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
    size_t first_lane = group.lanes.count;
    VECTOR_EXTEND(&group.lanes, first_lane + laid_out->lane_count);
    for (size_t i = 0; i < laid_out->rows.count && merger_has_room(merger); i++) {
        uint32_t row = laid_out->rows.items[i];
        if (merger->layout->lanes[row] != LANE_HIDDEN) {
            lane_add(merger, &group.lanes.items[first_lane + merger->layout->lanes[row]],
                     trace->spans.start_ns[row], layout_end_ns(trace, row), row,
                     merger->timeline->details[row] != DETAIL_MERGED);
        }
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
    int64_t length_ns = page->trace->catalog.life.last_ns - page->trace->catalog.life.first_ns;
    while (!try_merging(&merger)) {
        merger.block_ns = merger.block_ns < 0 ? length_ns / FIRST_BLOCKS_IN_TRACE + 1
                                              : add_saturating(merger.block_ns, merger.block_ns);
        if (merger.block_ns >= length_ns) {
            merger.max_items = SIZE_MAX;
        }
    }
    layout_free(&layout);
    return timeline;
}

void timeline_free(struct timeline *timeline) {
    free_groups(timeline);
    memory_free(timeline->details);
}
