/* Lays the spans out for the timeline.
 *
 * A thread is a group of its own, and so is a fiber unless there are many. Async tracks of one name
 * share a group. Once there are too many groups, all further tracks share one. */
#include "report/layout.h"

#include "base/sort.h"
#include "gc/intervals.h"
#include "report/detail.h"

enum {
    MAX_GROUPS = 1500,
    MAX_FIBER_GROUPS = 64,
    MAX_LANES = 1024,
    MAX_TREE_HEIGHT = 8,
};

static const size_t lane_limits[DETAIL_COUNT] = {
    [DETAIL_MERGED] = 48,
    [DETAIL_KEPT] = 256,
    [DETAIL_SLOW] = MAX_LANES - 64,
    [DETAIL_WORST] = MAX_LANES,
};

int64_t layout_end_ns(const struct trace *trace, uint32_t row) {
    int64_t start_ns = trace->spans.start_ns[row];
    if (trace->spans.duration_ns[row] != UNKNOWN) {
        return start_ns + trace->spans.duration_ns[row];
    }
    if (!(trace->spans.flags[row] & SPAN_OPEN_AT_END)) {
        return start_ns;
    }
    const struct catalog *catalog = &trace->catalog;
    process_id process = catalog_track(catalog, trace->spans.track[row])->process;
    const struct extent *life =
        process == NONE ? &catalog->life : &catalog->processes.items[process].life;
    return time_max(start_ns, life->known ? life->last_ns : catalog->life.last_ns);
}

struct grouping {
    struct page *page;
    struct layout *layout;
    struct map shared_groups; /* by process and kind, and title */
    bool packs_fibers;
};

static struct layout_group *group_for(struct grouping *grouping, track_id id) {
    struct page *page = grouping->page;
    const struct catalog *catalog = &page->trace->catalog;
    const struct track *track = catalog_track(catalog, id);
    struct layout_group group = {.kind = track->kind, .process = track->process, .track = id};
    struct text title = {0};
    if (track->kind == TRACK_FIBER && grouping->packs_fibers) {
        text_add(&title, "fibers");
    } else if (track->kind == TRACK_ASYNC) {
        text_add(&title, track->name ? catalog_text(catalog, track->name) : "async");
    } else {
        catalog_describe_track(catalog, id, &title);
    }
    group.title = page_text(page, title.items, title.count);
    text_free(&title);

    bool is_shared =
        track->kind == TRACK_ASYNC || (track->kind == TRACK_FIBER && grouping->packs_fibers);
    uint32_t *index = map_place(&grouping->shared_groups, map_pair(group.process, group.kind),
                                is_shared ? group.title : id);
    if (*index == MAP_ABSENT && grouping->layout->groups.count >= MAX_GROUPS) {
        group = (struct layout_group){TRACK_ASYNC, NONE, .track = id};
        group.title = string_intern_text(&page->strings, "all other tracks");
        index = map_place(&grouping->shared_groups, UINT64_MAX, 0);
    }
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)grouping->layout->groups.count;
        VECTOR_PUSH(&grouping->layout->groups, group);
    } else {
        grouping->layout->groups.items[*index].track = NONE;
    }
    return &grouping->layout->groups.items[*index];
}

/* Threads go first, so that they are not the ones left without a group. */
static void group_tracks(struct page *page, struct layout *layout) {
    const struct catalog *catalog = &page->trace->catalog;
    size_t fiber_count = 0;
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        fiber_count += catalog_track(catalog, id)->kind == TRACK_FIBER;
    }
    struct grouping grouping = {page, layout, .packs_fibers = fiber_count > MAX_FIBER_GROUPS};
    for (enum track_kind kind = TRACK_THREAD; kind <= TRACK_ASYNC; kind++) {
        for (track_id id = 0; id < catalog->tracks.count; id++) {
            struct span_rows rows = trace_track_spans(page->trace, id);
            if (catalog_track(catalog, id)->kind == kind && rows.count) {
                struct layout_group *group = group_for(&grouping, id);
                VECTOR_APPEND(&group->rows, rows.items, rows.count);
            }
        }
    }
    map_free(&grouping.shared_groups);
}

static bool starts_before(const void *a, const void *b, const void *all_starts_ns) {
    const int64_t *start_ns = all_starts_ns;
    return start_ns[*(const uint32_t *)a] < start_ns[*(const uint32_t *)b];
}

/* Where tracks share a group, roots keep this far apart, so that their trees do not mingle. */
static size_t root_spacing(const struct trace *trace, const struct layout_group *group) {
    size_t height = 1;
    for (size_t i = 0; group->track == NONE && i < group->rows.count; i++) {
        size_t depth = trace->spans.depth[group->rows.items[i]];
        height = depth >= height && depth < MAX_TREE_HEIGHT ? depth + 1 : height;
    }
    return height;
}

/* Each span takes the first lane below its parent's that is free. */
static void assign_lanes(const struct trace *trace, const uint8_t *details, struct layout *layout,
                         struct layout_group *group) {
    int64_t busy_until_ns[MAX_LANES];
    for (size_t lane = 0; lane < MAX_LANES; lane++) {
        busy_until_ns[lane] = INT64_MIN;
    }
    size_t spacing = root_spacing(trace, group);
    for (size_t i = 0; i < group->rows.count; i++) {
        uint32_t row = group->rows.items[i];
        uint32_t parent = trace->spans.parent[row];
        size_t lane = parent == NONE ? 0 : layout->lanes[parent] + 1U;
        if (lane > LANE_HIDDEN && details[row] >= DETAIL_SLOW) {
            lane = lane_limits[DETAIL_KEPT];
        }
        size_t limit = lane_limits[details[row]];
        while (lane < limit && busy_until_ns[lane] > trace->spans.start_ns[row]) {
            lane += parent == NONE ? spacing : 1;
        }
        if (lane >= limit) {
            layout->lanes[row] = LANE_HIDDEN;
            layout->hidden_count++;
            continue;
        }
        layout->lanes[row] = (uint16_t)lane;
        busy_until_ns[lane] = layout_end_ns(trace, row);
        group->lane_count = lane >= group->lane_count ? lane + 1 : group->lane_count;
    }
}

struct layout layout_create(struct page *page, const uint8_t *details) {
    const struct trace *trace = page->trace;
    struct layout layout = {.lanes = memory_allocate(trace->spans.count, sizeof *layout.lanes)};
    group_tracks(page, &layout);
    for (size_t i = 0; i < layout.groups.count; i++) {
        struct layout_group *group = &layout.groups.items[i];
        if (group->track == NONE) {
            VECTOR_SORT(&group->rows, starts_before, trace->spans.start_ns);
        }
        assign_lanes(trace, details, &layout, group);
    }
    return layout;
}

void layout_free(struct layout *layout) {
    for (size_t i = 0; i < layout->groups.count; i++) {
        VECTOR_FREE(&layout->groups.items[i].rows);
    }
    VECTOR_FREE(&layout->groups);
    memory_free(layout->lanes);
}
