/* The events of one category and id form a group, whose spans nest. While a group has a span open
 * it holds a track that is named after its outermost span. Tracks are used again, so a million
 * requests need only as many as ran at once. A group is forgotten once nothing in it is open. */
#include "model/pair/async.h"

#include "base/hash.h"
#include "base/sort.h"
#include "model/pair/id_spaces.h"
#include "model/types/loss_index.h"

enum {
    /* A program that uses its ids again does so long before it has used this many. */
    MOST_IDS_COMPARED = 1 << 21
};

struct group {
    uint32_t track; /* in pairing.tracks */
    uint32_t open_count;
    uint32_t selected_open_count;
    uint32_t latest;      /* its latest begin, or NONE; in a free group, the next free one */
    uint32_t latest_open; /* its latest begin that may still be open, or NONE */
};

struct begin {
    size_t pending_index;    /* on its group's track; SIZE_MAX if it is not selected */
    uint32_t older_in_group; /* in a free begin, the next free one */
    uint32_t older_open;
    uint32_t older_of_name;
    string_id name;
    bool is_open;
    bool is_before_loss;
};

struct async_track {
    track_id id;
    uint32_t next_free;
    int64_t taken_ns;
};

struct pairing {
    struct pending *pending;
    struct environment *environment;
    bool has_dropped_begins;
    VECTOR(struct group) groups;
    VECTOR(struct begin) begins;
    VECTOR(struct async_track) tracks;
    uint32_t free_group;
    uint32_t free_begin;
    struct map id_spaces;
    struct map group_index;    /* (id, id space) */
    struct map latest_of_name; /* (group, name) */
    struct map free_tracks;    /* (process, name) */
    struct map reused_names;   /* (category, name) of spans that use an id more than once */
    struct loss_index losses;
};

void async_add(async_events *events, const struct event *event, struct attachments attached) {
    VECTOR_PUSH(events,
                (struct async_event){event->time_ns, event->id, event->track, event->category,
                                     event->name, attached, event->kind, event->flags});
}

static uint32_t take_track(struct pairing *pairing, const struct async_event *event) {
    struct catalog *catalog = pairing->environment->catalog;
    process_id process = catalog_track(catalog, event->thread)->process;
    uint32_t *first_free = map_place(&pairing->free_tracks, process, event->name);
    uint32_t index = *first_free;
    /* Spans that start together on one track would be read as nested. */
    if (index != NONE && pairing->tracks.items[index].taken_ns < event->time_ns) {
        *first_free = pairing->tracks.items[index].next_free;
    } else {
        index = (uint32_t)pairing->tracks.count;
        track_id id = catalog_add_track(catalog, TRACK_ASYNC, process);
        catalog_track(catalog, id)->name = event->name;
        selector_admit_track(&pairing->environment->selector, id);
        VECTOR_PUSH(&pairing->tracks, (struct async_track){.id = id});
    }
    pairing->tracks.items[index].taken_ns = event->time_ns;
    return index;
}

static void release_track(struct pairing *pairing, uint32_t index) {
    const struct track *track =
        catalog_track(pairing->environment->catalog, pairing->tracks.items[index].id);
    uint32_t *first_free = map_place(&pairing->free_tracks, track->process, track->name);
    pairing->tracks.items[index].next_free = *first_free;
    *first_free = index;
}

static uint32_t space_of(struct pairing *pairing, const struct async_event *event) {
    const struct track *thread = catalog_track(pairing->environment->catalog, event->thread);
    return id_space_of(&pairing->id_spaces, &event->id, thread, event->category, 0);
}

static uint32_t find_group(struct pairing *pairing, uint64_t id, uint32_t space) {
    uint32_t *place = map_place(&pairing->group_index, id, space);
    if (*place != MAP_ABSENT) {
        return *place;
    }
    if (pairing->free_group == NONE) {
        *place = (uint32_t)pairing->groups.count;
        VECTOR_PUSH(&pairing->groups, (struct group){0});
    } else {
        *place = pairing->free_group;
        pairing->free_group = pairing->groups.items[*place].latest;
    }
    pairing->groups.items[*place] = (struct group){.latest = NONE, .latest_open = NONE};
    return *place;
}

static void forget_group(struct pairing *pairing, uint32_t number, uint64_t id, uint32_t space) {
    struct group *group = &pairing->groups.items[number];
    while (group->latest != NONE) {
        uint32_t index = group->latest;
        struct begin *begin = &pairing->begins.items[index];
        map_remove(&pairing->latest_of_name, number, begin->name);
        group->latest = begin->older_in_group;
        begin->older_in_group = pairing->free_begin;
        pairing->free_begin = index;
    }
    group->latest = pairing->free_group;
    pairing->free_group = number;
    map_remove(&pairing->group_index, id, space);
}

/* Returns the event's place on the track. */
static size_t put_on_track(struct pairing *pairing, track_id track,
                           const struct async_event *event) {
    struct pending *pending = pairing->pending;
    bool is_instant = event->kind == EVENT_ASYNC_INSTANT;
    enum event_kind kind = is_instant ? EVENT_INSTANT : EVENT_COMPLETE;
    uint32_t origin = (uint32_t)pending->async_origins.count;
    VECTOR_PUSH(&pending->async_origins, (struct async_origin){event->id, event->thread, NONE});
    *pending_add(pending, track, kind) = (struct pending_event){
        .time_ns = event->time_ns,
        .duration_ns = is_instant ? 0 : UNKNOWN,
        .cpu_ns = UNKNOWN,
        .category = event->category,
        .name = event->name,
        .extras = pending_add_extras(pending, event->attached, origin),
        .kind = kind,
        .flags = event->flags & ~(EVENT_MAY_BE_STRAY | EVENT_BEFORE_LOSS),
    };
    extent_include(&catalog_track(pairing->environment->catalog, track)->life, event->time_ns);
    return pending->tracks.items[track].events.count - 1;
}

static uint32_t keep_begin(struct pairing *pairing, struct begin begin) {
    uint32_t index = pairing->free_begin;
    if (index == NONE) {
        VECTOR_PUSH(&pairing->begins, begin);
        return (uint32_t)pairing->begins.count - 1;
    }
    pairing->free_begin = pairing->begins.items[index].older_in_group;
    pairing->begins.items[index] = begin;
    return index;
}

static void begin_span(struct pairing *pairing, uint32_t group_number,
                       const struct async_event *event) {
    struct group *group = &pairing->groups.items[group_number];
    bool is_selected = selector_has_track(&pairing->environment->selector, event->thread);
    size_t pending_index = SIZE_MAX;
    if (is_selected) {
        if (group->selected_open_count == 0) {
            group->track = take_track(pairing, event);
        }
        pending_index = put_on_track(pairing, pairing->tracks.items[group->track].id, event);
    }
    if (event->kind == EVENT_ASYNC_INSTANT) {
        if (is_selected && group->selected_open_count == 0) {
            release_track(pairing, group->track);
        }
        return;
    }
    uint32_t *latest_of_name = map_place(&pairing->latest_of_name, group_number, event->name);
    struct begin begin = {
        .pending_index = pending_index,
        .older_in_group = group->latest,
        .older_open = group->latest_open,
        .older_of_name = *latest_of_name,
        .name = event->name,
        .is_open = true,
        .is_before_loss = event->flags & EVENT_BEFORE_LOSS,
    };
    group->latest = group->latest_open = *latest_of_name = keep_begin(pairing, begin);
    group->open_count++;
    group->selected_open_count += is_selected;
}

/* The latest open begin of this name, or of any name if the end has none. */
static struct begin *find_begin(struct pairing *pairing, uint32_t group_number, string_id name) {
    if (name && map_get(&pairing->latest_of_name, group_number, name) == MAP_ABSENT) {
        return NULL;
    }
    uint32_t *latest = name ? map_place(&pairing->latest_of_name, group_number, name)
                            : &pairing->groups.items[group_number].latest_open;
    while (*latest < pairing->begins.count) {
        struct begin *begin = &pairing->begins.items[*latest];
        *latest = name ? begin->older_of_name : begin->older_open;
        if (begin->is_open) {
            return begin;
        }
    }
    return NULL;
}

static bool lost_events(struct pairing *pairing, track_id thread, struct time_range range) {
    return loss_index_lost_ns(&pairing->losses, pairing->environment->catalog, thread, range) > 0;
}

/* Where ids are used again, the lost events may hold the begin's own end and this end's own begin.
 */
static bool is_doubtful(struct pairing *pairing, const struct begin *begin, track_id begin_thread,
                        int64_t begin_ns, const struct async_event *end) {
    if (map_get(&pairing->reused_names, end->category, end->name) == MAP_ABSENT) {
        return false;
    }
    struct time_range range = {begin_ns, end->time_ns};
    return (begin->is_before_loss && begin_thread != end->thread) ||
           lost_events(pairing, begin_thread, range) || lost_events(pairing, end->thread, range);
}

static void warn_of_stray_end(const struct pairing *pairing, const struct async_event *event) {
    const struct environment *environment = pairing->environment;
    if (event->flags & EVENT_MAY_BE_STRAY || pairing->has_dropped_begins ||
        warnings_repeat(environment->warnings, "stray_async_end")) {
        return;
    }
    struct text cause = {0};
    text_format(&cause, "async span \"%s\" ends but never began, and was skipped",
                catalog_text(environment->catalog, event->name));
    warnings_note_at(environment->warnings, "stray_async_end", environment_source_name(environment),
                     event->time_ns, text_string(&cause));
    text_free(&cause);
}

static void end_span(struct pairing *pairing, uint32_t group_number,
                     const struct async_event *event) {
    const struct environment *environment = pairing->environment;
    struct pending *pending = pairing->pending;
    struct group *group = &pairing->groups.items[group_number];
    struct begin *begin = find_begin(pairing, group_number, event->name);
    if (!begin) {
        warn_of_stray_end(pairing, event);
        return;
    }
    begin->is_open = false;
    group->open_count--;
    if (begin->pending_index == SIZE_MAX) {
        return;
    }
    track_id track = pairing->tracks.items[group->track].id;
    struct pending_event *span = &pending->tracks.items[track].events.items[begin->pending_index];
    struct extras *extras = &pending->extras.items[span->extras];
    struct async_origin *origin = &pending->async_origins.items[extras->async_origin];
    span->duration_ns = event->time_ns - span->time_ns;
    if (is_doubtful(pairing, begin, origin->begin_thread, span->time_ns, event)) {
        span->flags |= EVENT_ABANDONED;
        warnings_note(environment->warnings, "doubtful_async_end",
                      "%s: async span \"%s\" began before events that were lost, and its "
                      "ids are used again, so its end is not certain; it is incomplete",
                      environment_source_name(environment),
                      catalog_text(environment->catalog, event->name));
    } else {
        pending_merge(pending, &extras->attached, &event->attached);
        origin->end_thread = event->thread;
    }
    extent_include(&catalog_track(environment->catalog, track)->life, event->time_ns);
    if (--group->selected_open_count == 0) {
        release_track(pairing, group->track);
    }
}

static void find_reused_names(struct pairing *pairing, const async_events *events) {
    bool has_loss = pairing->environment->catalog->losses.count > 0;
    for (size_t i = 0; i < events->count; i++) {
        has_loss |= events->items[i].flags & EVENT_BEFORE_LOSS;
    }
    struct map seen = {0};
    for (size_t i = 0; has_loss && i < events->count; i++) {
        const struct async_event *event = &events->items[i];
        uint64_t use = hash_words(space_of(pairing, event), map_pair(event->name, event->kind));
        if (seen.count == MOST_IDS_COMPARED) {
            map_free(&seen);
        }
        uint32_t *mark = map_place(&seen, event->id.value, use);
        if (*mark != MAP_ABSENT) {
            *map_place(&pairing->reused_names, event->category, event->name) = 1;
        }
        *mark = 1;
    }
    map_free(&seen);
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct async_event *)a)->time_ns < ((const struct async_event *)b)->time_ns;
}

void async_pair(async_events *events, struct pending *pending, bool has_dropped_begins) {
    struct pairing pairing = {pending, pending->environment, has_dropped_begins, .free_group = NONE,
                              .free_begin = NONE};
    VECTOR_SORT(events, is_earlier, NULL);
    find_reused_names(&pairing, events);
    for (size_t i = 0; i < events->count; i++) {
        const struct async_event *event = &events->items[i];
        uint32_t space = space_of(&pairing, event);
        uint32_t group = find_group(&pairing, event->id.value, space);
        if (event->kind == EVENT_ASYNC_END) {
            end_span(&pairing, group, event);
        } else {
            begin_span(&pairing, group, event);
        }
        if (pairing.groups.items[group].open_count == 0) {
            forget_group(&pairing, group, event->id.value, space);
        }
    }
    VECTOR_FREE(events);
    VECTOR_FREE(&pairing.groups);
    VECTOR_FREE(&pairing.begins);
    VECTOR_FREE(&pairing.tracks);
    map_free(&pairing.id_spaces);
    map_free(&pairing.group_index);
    map_free(&pairing.latest_of_name);
    map_free(&pairing.free_tracks);
    map_free(&pairing.reused_names);
    loss_index_free(&pairing.losses);
}
