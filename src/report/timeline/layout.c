/* Lays the spans out for the timeline.
 *
 * A thread is a group of its own, and so is a fiber unless many take turns. Async tracks of one
 * name share a group. Once there are too many groups, all further tracks share one. */
#include "report/timeline/layout.h"

#include "base/sort.h"
#include "gc/intervals.h"
#include "report/timeline/detail.h"

enum {
    MAX_GROUPS = 5000,
    MAX_FIBER_GROUPS = 4000,
    MANY_FIBERS = 256,
    FEW_FIBERS_AT_ONCE = 8,
    MAX_LANES = 1024,
    MAX_TREE_HEIGHT = 8,
};

static const size_t lane_limits[DETAIL_COUNT] = {
    [DETAIL_MERGED] = 48,
    [DETAIL_KEPT] = 256,
    [DETAIL_SLOW] = MAX_LANES - 64,
    [DETAIL_WORST] = MAX_LANES,
};

struct grouping {
    struct page *page;
    struct layout *layout;
    struct map shared_groups; /* by process and kind, and title */
    size_t fiber_room;        /* how many more fibers may have groups of their own */
};

static struct layout_group *group_for(struct grouping *grouping, track_id id) {
    struct page *page = grouping->page;
    const struct catalog *catalog = &page->trace->catalog;
    const struct track *track = catalog_track(catalog, id);
    struct layout_group group = {.kind = track->kind, .process = track->process, .track = id};
    struct text title = {0};
    bool is_packed = track->kind == TRACK_FIBER && !grouping->fiber_room;
    grouping->fiber_room -= track->kind == TRACK_FIBER && !is_packed;
    if (is_packed) {
        text_add(&title, "fibers");
    } else if (track->kind == TRACK_ASYNC) {
        text_add(&title, track->name ? catalog_text(catalog, track->name) : "async");
    } else {
        catalog_describe_track(catalog, id, &title);
    }
    group.title = page_text(page, title.items, title.count);
    text_free(&title);

    bool is_shared = track->kind == TRACK_ASYNC || is_packed;
    uint32_t *index = map_place(&grouping->shared_groups, map_pair(group.process, group.kind),
                                map_pair(is_shared, is_shared ? group.title : id));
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

/* A lone track's rows are only borrowed, since they may be most of the trace. */
static void group_add_rows(struct layout_group *group, struct span_rows rows) {
    if (group->track != NONE) {
        group->rows = rows;
        return;
    }
    if (!group->joined_rows.count) {
        VECTOR_APPEND(&group->joined_rows, group->rows.items, group->rows.count);
    }
    VECTOR_APPEND(&group->joined_rows, rows.items, rows.count);
    group->rows = (struct span_rows){group->joined_rows.items, group->joined_rows.count};
}

/* A track's first span is always kept, so a track with blocks has a group. */
static void group_blocks(struct grouping *grouping, const uint32_t *group_of_track) {
    const struct thinning *thinning = grouping->page->thinning;
    for (uint32_t i = 0; thinning && i < thinning->blocks.list.count; i++) {
        uint32_t group = group_of_track[thinning->blocks.list.items[i].track];
        VECTOR_PUSH(&grouping->layout->groups.items[group].blocks, i);
    }
}

/* Many fibers of which few live at once, such as one for each request, fit into a few lanes. Those
 * that live side by side do not. */
static bool fibers_take_turns(const struct page *page) {
    const struct trace *trace = page->trace;
    size_t fiber_count = 0;
    double lives_ns = 0;
    struct extent all = {0};
    for (track_id id = 0; id < trace->catalog.tracks.count; id++) {
        struct span_rows rows = trace_track_spans(trace, id);
        if (catalog_track(&trace->catalog, id)->kind == TRACK_FIBER && rows.count) {
            int64_t first_ns = trace->spans.start_ns[rows.items[0]];
            int64_t last_ns =
                time_max(track_lookup_end_ns(page->lookup, rows.items[0]),
                         track_lookup_end_ns(page->lookup, rows.items[rows.count - 1]));
            fiber_count++;
            lives_ns += (double)(last_ns - first_ns);
            extent_include(&all, first_ns);
            extent_include(&all, last_ns);
        }
    }
    return fiber_count > MANY_FIBERS &&
           lives_ns <= FEW_FIBERS_AT_ONCE * (double)(all.last_ns - all.first_ns);
}

/* Threads go first, so that they are not the ones left without a group. */
static void group_tracks(struct page *page, struct layout *layout) {
    const struct catalog *catalog = &page->trace->catalog;
    struct grouping grouping = {page, layout,
                                .fiber_room = fibers_take_turns(page) ? 0 : MAX_FIBER_GROUPS};
    bool *has_states = memory_allocate(catalog->tracks.count, sizeof *has_states);
    for (size_t i = 0; i < page->trace->thread_states.count; i++) {
        has_states[page->trace->thread_states.items[i].thread] = true;
    }
    uint32_t *group_of_track = memory_allocate(catalog->tracks.count, sizeof *group_of_track);
    for (enum track_kind kind = TRACK_THREAD; kind <= TRACK_ASYNC; kind++) {
        for (track_id id = 0; id < catalog->tracks.count; id++) {
            struct span_rows rows = trace_track_spans(page->trace, id);
            if (catalog_track(catalog, id)->kind == kind && (rows.count || has_states[id])) {
                struct layout_group *group = group_for(&grouping, id);
                group_add_rows(group, rows);
                group_of_track[id] = (uint32_t)(group - layout->groups.items);
            }
        }
    }
    group_blocks(&grouping, group_of_track);
    memory_free(group_of_track);
    memory_free(has_states);
    map_free(&grouping.shared_groups);
}

static bool starts_before(const void *a, const void *b, const void *all_starts_ns) {
    const int64_t *start_ns = all_starts_ns;
    return start_ns[*(const uint32_t *)a] < start_ns[*(const uint32_t *)b];
}

static bool block_starts_before(const void *a, const void *b, const void *all_blocks) {
    const struct block *blocks = all_blocks;
    return blocks[*(const uint32_t *)a].start_ns < blocks[*(const uint32_t *)b].start_ns;
}

bool layout_next(const struct page *page, const struct layout_group *group,
                 struct layout_cursor *cursor) {
    bool has_row = cursor->row_count < group->rows.count;
    bool takes_block = cursor->block_count < group->blocks.count;
    if (has_row && takes_block) {
        const struct block *block = page_block(page, group->blocks.items[cursor->block_count]);
        int64_t row_start_ns = page->trace->spans.start_ns[group->rows.items[cursor->row_count]];
        takes_block = block->start_ns < row_start_ns || block->end_ns == row_start_ns;
    }
    cursor->block = takes_block ? group->blocks.items[cursor->block_count++] : NONE;
    cursor->row = has_row && !takes_block ? group->rows.items[cursor->row_count++] : NONE;
    return has_row || takes_block;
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

struct packing {
    const struct page *page;
    struct layout *layout;
    struct layout_group *group;
    size_t root_spacing;
    uint16_t *root_lanes; /* by track: where its latest span or block of depth 0 went */
    int64_t busy_until_ns[MAX_LANES];
};

struct lane_search {
    size_t first;
    size_t step;
    size_t limit;
};

/* Returns the first lane that is free, or LANE_HIDDEN. */
static uint16_t take_lane(struct packing *packing, struct lane_search search, int64_t start_ns,
                          int64_t end_ns) {
    size_t lane = search.first;
    while (lane < search.limit && packing->busy_until_ns[lane] > start_ns) {
        lane += search.step;
    }
    if (lane >= search.limit) {
        return LANE_HIDDEN;
    }
    packing->busy_until_ns[lane] = end_ns;
    if (lane >= packing->group->lane_count) {
        packing->group->lane_count = lane + 1;
    }
    return (uint16_t)lane;
}

/* A span goes below its parent. */
static void place_span(struct packing *packing, uint32_t row, enum detail detail) {
    const struct span_columns *spans = &packing->page->trace->spans;
    struct layout *layout = packing->layout;
    uint32_t parent = spans->parent[row];
    struct lane_search search = {
        .first = parent == NONE ? 0 : layout->lanes[parent] + 1U,
        .step = parent == NONE ? packing->root_spacing : 1,
        .limit = lane_limits[detail],
    };
    if (search.first > LANE_HIDDEN && detail >= DETAIL_SLOW) {
        search.first = lane_limits[DETAIL_KEPT];
    }
    int64_t end_ns = track_lookup_end_ns(packing->page->lookup, row);
    layout->lanes[row] = take_lane(packing, search, spans->start_ns[row], end_ns);
    layout->hidden_count += layout->lanes[row] == LANE_HIDDEN;
    if (parent == NONE) {
        packing->root_lanes[spans->track[row]] = layout->lanes[row];
    }
}

/* A block has no parent, and goes below the latest root of its track. */
static void place_block(struct packing *packing, uint32_t index) {
    const struct block *block = page_block(packing->page, index);
    struct layout *layout = packing->layout;
    uint16_t *root_lane = &packing->root_lanes[block->track];
    struct lane_search search = {
        .first = block->depth ? (size_t)*root_lane + block->depth : 0,
        .step = block->depth ? 1 : packing->root_spacing,
        .limit = lane_limits[DETAIL_MERGED],
    };
    layout->block_lanes[index] = take_lane(packing, search, block->start_ns, block->end_ns);
    layout->hidden_count += layout->block_lanes[index] == LANE_HIDDEN ? block->count : 0;
    if (!block->depth) {
        *root_lane = layout->block_lanes[index];
    }
}

static void assign_lanes(struct packing *packing, const uint8_t *details,
                         struct layout_group *group) {
    packing->group = group;
    packing->root_spacing = root_spacing(packing->page->trace, group);
    for (size_t lane = 0; lane < MAX_LANES; lane++) {
        packing->busy_until_ns[lane] = INT64_MIN;
    }
    for (struct layout_cursor cursor = {0}; layout_next(packing->page, group, &cursor);) {
        if (cursor.row == NONE) {
            place_block(packing, cursor.block);
        } else {
            place_span(packing, cursor.row, details[cursor.row]);
        }
    }
}

struct layout layout_create(struct page *page, const uint8_t *details) {
    const struct trace *trace = page->trace;
    size_t block_count = page->thinning ? page->thinning->blocks.list.count : 0;
    struct layout layout = {
        .lanes = memory_allocate(trace->spans.count, sizeof *layout.lanes),
        .block_lanes = memory_allocate(block_count, sizeof *layout.block_lanes),
    };
    group_tracks(page, &layout);
    struct packing packing = {
        .page = page,
        .layout = &layout,
        .root_lanes = memory_allocate(trace->catalog.tracks.count, sizeof *packing.root_lanes),
    };
    for (size_t i = 0; i < layout.groups.count; i++) {
        struct layout_group *group = &layout.groups.items[i];
        VECTOR_SORT(&group->joined_rows, starts_before, trace->spans.start_ns);
        if (block_count) {
            VECTOR_SORT(&group->blocks, block_starts_before, page_block(page, 0));
        }
        assign_lanes(&packing, details, group);
    }
    memory_free(packing.root_lanes);
    return layout;
}

void layout_free(struct layout *layout) {
    for (size_t i = 0; i < layout->groups.count; i++) {
        VECTOR_FREE(&layout->groups.items[i].joined_rows);
        VECTOR_FREE(&layout->groups.items[i].blocks);
    }
    VECTOR_FREE(&layout->groups);
    memory_free(layout->lanes);
    memory_free(layout->block_lanes);
}
