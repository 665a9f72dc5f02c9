/* Pairs async events, and lays the spans out on tracks.
 *
 * The events of one category and id form a group, whose spans nest. While a group has a span open
 * it holds a lane: a track named after its outermost span. Lanes are used again, so a million
 * requests need only as many tracks as ran at once. */
#include "base/sort.h"
#include "model/assembly.h"

struct group {
    uint32_t lane;
    uint32_t open_count;
    uint32_t newest; /* its latest begin that may still be open, or NONE */
};

struct begin {
    size_t waiting_index; /* on its group's lane */
    uint32_t older_in_group;
    uint32_t older_of_name;
    bool is_open;
    bool is_before_loss;
};

struct lane {
    track_id track;
    uint32_t next_free;
    int64_t taken_ns;
};

struct pairing {
    struct builder *builder;
    VECTOR(struct group) groups;
    VECTOR(struct begin) begins;
    VECTOR(struct lane) lanes;
    struct map group_index;    /* (id, id space) */
    struct map newest_of_name; /* (group, name) */
    struct map free_lanes;     /* (process, name) */
    struct map reused_names;   /* (category, name) of spans that use an id more than once */
};

static uint32_t *free_lane_list(struct pairing *pairing, process_id process, string_id name) {
    return map_place(&pairing->free_lanes, process, name);
}

static uint32_t take_lane(struct pairing *pairing, const struct identified_event *event) {
    struct catalog *catalog = pairing->builder->catalog;
    process_id process = catalog_track(catalog, event->thread)->process;
    uint32_t *first_free = free_lane_list(pairing, process, event->name);
    uint32_t lane = *first_free;
    /* Spans that start together on one track would be read as nested. */
    if (lane != NONE && pairing->lanes.items[lane].taken_ns < event->time_ns) {
        *first_free = pairing->lanes.items[lane].next_free;
    } else {
        lane = (uint32_t)pairing->lanes.count;
        track_id track = catalog_add_track(catalog, TRACK_ASYNC, process);
        catalog_track(catalog, track)->name = event->name;
        selector_admit_track(&pairing->builder->selector, track);
        VECTOR_PUSH(&pairing->lanes, (struct lane){.track = track});
    }
    pairing->lanes.items[lane].taken_ns = event->time_ns;
    return lane;
}

static void release_lane(struct pairing *pairing, uint32_t lane) {
    const struct track *track =
        catalog_track(pairing->builder->catalog, pairing->lanes.items[lane].track);
    uint32_t *first_free = free_lane_list(pairing, track->process, track->name);
    pairing->lanes.items[lane].next_free = *first_free;
    *first_free = lane;
}

static uint32_t find_group(struct pairing *pairing, const struct identified_event *event) {
    uint32_t space =
        builder_id_space(pairing->builder, &event->id, event->thread, event->category, 0);
    uint32_t *place = map_place(&pairing->group_index, event->id.value, space);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)pairing->groups.count;
        VECTOR_PUSH(&pairing->groups, (struct group){.newest = NONE});
    }
    return *place;
}

/* Returns the event's place on the lane. */
static size_t put_on_lane(struct pairing *pairing, track_id track,
                          const struct identified_event *event) {
    struct builder *builder = pairing->builder;
    bool is_instant = event->kind == EVENT_ASYNC_INSTANT;
    enum event_kind kind = is_instant ? EVENT_INSTANT : EVENT_COMPLETE;
    *waiting_add(builder, track, kind) = (struct waiting_event){
        .time_ns = event->time_ns,
        .duration_ns = is_instant ? 0 : UNKNOWN,
        .cpu_ns = UNKNOWN,
        .category = event->category,
        .name = event->name,
        .extras =
            waiting_add_extras(builder, event->attached, (uint32_t)builder->async_origins.count),
        .kind = kind,
        .flags = event->flags & ~(EVENT_MAY_BE_STRAY | EVENT_BEFORE_LOSS),
    };
    VECTOR_PUSH(&builder->async_origins, (struct async_origin){event->id, event->thread, NONE});
    extent_include(&catalog_track(builder->catalog, track)->life, event->time_ns);
    return builder->waiting.items[track].events.count - 1;
}

static void begin_span(struct pairing *pairing, uint32_t group_number,
                       const struct identified_event *event) {
    struct group *group = &pairing->groups.items[group_number];
    bool is_selected = selector_has_track(&pairing->builder->selector, event->thread);
    struct begin begin = {.waiting_index = SIZE_MAX,
                          .is_open = true,
                          .is_before_loss = event->flags & EVENT_BEFORE_LOSS};
    if (is_selected) {
        if (group->open_count == 0) {
            group->lane = take_lane(pairing, event);
        }
        begin.waiting_index = put_on_lane(pairing, pairing->lanes.items[group->lane].track, event);
    }
    if (event->kind == EVENT_ASYNC_INSTANT) {
        if (is_selected && group->open_count == 0) {
            release_lane(pairing, group->lane);
        }
        return;
    }
    uint32_t *newest_of_name = map_place(&pairing->newest_of_name, group_number, event->name);
    begin.older_in_group = group->newest;
    begin.older_of_name = *newest_of_name;
    group->newest = *newest_of_name = (uint32_t)pairing->begins.count;
    group->open_count += is_selected;
    VECTOR_PUSH(&pairing->begins, begin);
}

/* The newest open begin of this name, or of any name if the end has none. */
static struct begin *find_begin(struct pairing *pairing, uint32_t group_number, string_id name) {
    uint32_t *newest = name ? map_place(&pairing->newest_of_name, group_number, name)
                            : &pairing->groups.items[group_number].newest;
    while (*newest < pairing->begins.count) {
        struct begin *begin = &pairing->begins.items[*newest];
        *newest = name ? begin->older_of_name : begin->older_in_group;
        if (begin->is_open) {
            return begin;
        }
    }
    return NULL;
}

/* Where ids are used again, the lost events may hold the begin's own end and this end's own begin.
 */
static bool is_doubtful(const struct pairing *pairing, const struct begin *begin,
                        track_id begin_thread, const struct identified_event *end) {
    return begin->is_before_loss && begin_thread != end->thread &&
           map_get(&pairing->reused_names, end->category, end->name) != MAP_ABSENT;
}

static void end_span(struct pairing *pairing, uint32_t group_number,
                     const struct identified_event *event) {
    struct builder *builder = pairing->builder;
    struct begin *begin = find_begin(pairing, group_number, event->name);
    if (!begin) {
        if (!(event->flags & EVENT_MAY_BE_STRAY) && !builder->has_early_async_begins) {
            warnings_note(builder->warnings, "stray_async_end",
                          "%s: at %s: async span \"%s\" ends but never began, and was skipped",
                          builder_source_name(builder), format_exact_time(event->time_ns).text,
                          catalog_text(builder->catalog, event->name));
        }
        return;
    }
    begin->is_open = false;
    if (begin->waiting_index == SIZE_MAX) {
        return;
    }
    struct group *group = &pairing->groups.items[group_number];
    track_id track = pairing->lanes.items[group->lane].track;
    struct waiting_event *span = &builder->waiting.items[track].events.items[begin->waiting_index];
    struct extras *extras = &builder->extras.items[span->extras];
    struct async_origin *origin = &builder->async_origins.items[extras->async_origin];
    span->duration_ns = event->time_ns - span->time_ns;
    if (is_doubtful(pairing, begin, origin->begin_thread, event)) {
        span->flags |= EVENT_ABANDONED;
        warnings_note(
            builder->warnings, "doubtful_async_end",
            "%s: async span \"%s\" began before events that were overwritten, and its ids "
            "are used again, so its end is not certain; it is incomplete",
            builder_source_name(builder), catalog_text(builder->catalog, event->name));
    } else {
        builder_join_attachments(builder, &extras->attached, &event->attached);
        origin->end_thread = event->thread;
    }
    extent_include(&catalog_track(builder->catalog, track)->life, event->time_ns);
    if (--group->open_count == 0) {
        release_lane(pairing, group->lane);
    }
}

static void find_reused_names(struct pairing *pairing) {
    const struct identified_event *events = pairing->builder->async_events.items;
    size_t count = pairing->builder->async_events.count;
    bool has_loss = false;
    for (size_t i = 0; i < count; i++) {
        has_loss |= events[i].flags & EVENT_BEFORE_LOSS;
    }
    struct map seen = {0};
    for (size_t i = 0; has_loss && i < count; i++) {
        uint32_t *mark = map_place(&seen, find_group(pairing, &events[i]),
                                   map_pair(events[i].name, events[i].kind));
        if (*mark != MAP_ABSENT) {
            *map_place(&pairing->reused_names, events[i].category, events[i].name) = 1;
        }
        *mark = 1;
    }
    map_free(&seen);
}

void async_flush(struct builder *builder) {
    struct pairing pairing = {.builder = builder};
    VECTOR_SORT(&builder->async_events, identified_event_before, NULL);
    find_reused_names(&pairing);
    for (size_t i = 0; i < builder->async_events.count; i++) {
        const struct identified_event *event = &builder->async_events.items[i];
        uint32_t group = find_group(&pairing, event);
        if (event->kind == EVENT_ASYNC_END) {
            end_span(&pairing, group, event);
        } else {
            begin_span(&pairing, group, event);
        }
    }
    VECTOR_FREE(&builder->async_events);
    VECTOR_FREE(&pairing.groups);
    VECTOR_FREE(&pairing.begins);
    VECTOR_FREE(&pairing.lanes);
    map_free(&pairing.group_index);
    map_free(&pairing.newest_of_name);
    map_free(&pairing.free_lanes);
    map_free(&pairing.reused_names);
}
