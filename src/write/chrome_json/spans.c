/* Chooses the form of spans and instants, so that they nest as they did when they are read back.
 *
 * A span is one event with its duration. Where times alone leave its parent in doubt, it is a pair
 * of a begin and an end, whose order tells. Spans are written parents first. */
#include "base/sort.h"
#include "model/table/deferral.h"
#include "write/chrome_json/span_events.h"

/* The marks that say which of a track's spans are pairs. */
enum {
    MARK_PAIRED = 1 << 0,
    MARK_START_SHARED = 1 << 1, /* so are the ancestors that start with it */
    MARK_END_SHARED = 1 << 2,   /* so are the ancestors that end with it */
    MARK_SHOWN_AS_PAIR = 1 << 3,
};

/* An outermost span that was paired by id, with its descendants. */
struct episode {
    struct span_rows rows;
    int64_t start_ns;
};

struct walk {
    struct document *document;
    const struct span_columns *spans;
    uint8_t *marks;        /* by span */
    struct map successors; /* of an incomplete span, the next span that is not inside it */
    VECTOR(uint32_t) open;
    VECTOR(int64_t) limits_ns; /* while writing: how far each open span reaches */
    VECTOR(struct episode) episodes;
    bool is_strict;     /* no spans of the track at hand partly overlap */
    bool has_own_scope; /* the episode at hand shares its id with another that is open */
};

static int64_t known_end_ns(const struct span_columns *spans, uint32_t span) {
    int64_t duration_ns = spans->duration_ns[span];
    return spans->start_ns[span] + (duration_ns == UNKNOWN ? 0 : duration_ns);
}

/* An incomplete span is taken to last as long as its parent. Notes those that gave way sooner. */
static void find_successors(struct walk *walk, struct span_rows rows) {
    const struct span_columns *spans = walk->spans;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t span = rows.items[i];
        size_t depth = spans->depth[span];
        for (size_t level = depth;
             level < walk->open.count && spans->duration_ns[walk->open.items[level]] == UNKNOWN;
             level++) {
            *map_place(&walk->successors, walk->open.items[level], 0) = span;
        }
        walk->open.count = depth < walk->open.count ? depth : walk->open.count;
        VECTOR_PUSH(&walk->open, span);
    }
    walk->open.count = 0;
}

/* Spans that partly overlap cannot be told by the order of begins and ends. */
static bool nests_strictly(struct walk *walk, struct span_rows rows) {
    const struct span_columns *spans = walk->spans;
    bool is_strict = true;
    for (size_t i = 0; is_strict && i < rows.count; i++) {
        uint32_t span = rows.items[i];
        uint32_t parent = spans->parent[span];
        while (walk->open.count > 0 && *VECTOR_LAST(&walk->open) != parent) {
            uint32_t closed = walk->open.items[--walk->open.count];
            is_strict &= known_end_ns(spans, closed) <= spans->start_ns[span];
        }
        is_strict &= parent == NONE || spans->duration_ns[parent] == UNKNOWN ||
                     known_end_ns(spans, span) <= known_end_ns(spans, parent);
        VECTOR_PUSH(&walk->open, span);
    }
    walk->open.count = 0;
    return is_strict;
}

static void pair_with_ancestors(struct walk *walk, uint32_t span, int64_t time_ns, uint8_t side) {
    const struct span_columns *spans = walk->spans;
    for (; span != NONE && !(walk->marks[span] & side); span = spans->parent[span]) {
        int64_t edge_ns =
            side == MARK_START_SHARED ? spans->start_ns[span] : known_end_ns(spans, span);
        if (spans->duration_ns[span] == UNKNOWN || edge_ns != time_ns) {
            return;
        }
        walk->marks[span] |= MARK_PAIRED | side;
    }
}

/* By its times, an empty span or an instant at its parent's end would fall outside the parent, and
 * one at the start of the next span would fall inside that. */
static void mark_pairs(struct walk *walk, struct span_rows rows) {
    const struct span_columns *spans = walk->spans;
    uint32_t next = NONE; /* of the spans that are no instants */
    int64_t next_longer_start_ns = UNKNOWN;
    for (size_t i = rows.count; i-- > 0;) {
        uint32_t span = rows.items[i];
        uint32_t parent = spans->parent[span];
        int64_t start_ns = spans->start_ns[span];
        bool is_instant = spans->flags[span] & SPAN_INSTANT;
        bool meets_next = next != NONE && spans->start_ns[next] == start_ns;
        bool precedes = start_ns == next_longer_start_ns ||
                        (meets_next && (is_instant || walk->marks[next] & MARK_PAIRED));
        bool ends_parent = parent != NONE && spans->duration_ns[parent] != UNKNOWN &&
                           known_end_ns(spans, parent) == start_ns;
        if (spans->duration_ns[span] != 0) {
            next_longer_start_ns = start_ns;
        } else if (precedes || ends_parent) {
            pair_with_ancestors(walk, span, start_ns, MARK_START_SHARED);
            pair_with_ancestors(walk, span, start_ns, MARK_END_SHARED);
            if (is_instant && precedes) {
                pair_with_ancestors(walk, next, start_ns, MARK_START_SHARED);
            }
        }
        next = is_instant ? next : span;
    }
}

/* A begin without an end holds all that follows it, so that must be its descendants. */
static void mark_lone_begins(struct walk *walk, struct span_rows rows) {
    const struct span_columns *spans = walk->spans;
    uint32_t last = rows.items[rows.count - 1];
    for (uint32_t span = last; span != NONE; span = spans->parent[span]) {
        if (spans->flags[span] & SPAN_OPEN_AT_END && spans->duration_ns[span] == UNKNOWN) {
            walk->marks[span] |= MARK_PAIRED;
        }
    }
}

static struct span_form form_of(const struct walk *walk, uint32_t span) {
    return (struct span_form){
        .span = span,
        .is_read_as_pair = walk->marks[span] & MARK_PAIRED,
        .is_shown_as_pair = walk->marks[span] & MARK_SHOWN_AS_PAIR,
        .has_own_scope = walk->has_own_scope,
    };
}

static void close_down_to(struct walk *walk, uint32_t parent) {
    while (walk->open.count > 0 && *VECTOR_LAST(&walk->open) != parent) {
        span_events_write_end(walk->document, form_of(walk, walk->open.items[--walk->open.count]));
    }
}

static bool starts_with_neighbour(const struct span_columns *spans, struct span_rows rows,
                                  size_t index) {
    int64_t start_ns = spans->start_ns[rows.items[index]];
    return (index > 0 && spans->start_ns[rows.items[index - 1]] == start_ns) ||
           (index + 1 < rows.count && spans->start_ns[rows.items[index + 1]] == start_ns);
}

/* Of the events of one time, Perfetto takes the ends first, then whole spans from the longest, and
 * then the rest in the file's order. So an empty span cannot be a pair, a whole span cannot start
 * with a parent that is a pair, and only a begin is sure to come just before its flow events. */
static bool is_shown_as_pair(const struct walk *walk, struct span_rows rows, size_t index) {
    const struct span_columns *spans = walk->spans;
    uint32_t span = rows.items[index];
    uint32_t parent = spans->parent[span];
    if (spans->duration_ns[span] == 0) {
        return false;
    }
    return spans->duration_ns[span] == UNKNOWN || walk->marks[span] & MARK_PAIRED ||
           (parent != NONE && walk->marks[parent] & MARK_SHOWN_AS_PAIR &&
            spans->start_ns[parent] == spans->start_ns[span]) ||
           (span_has_links(&walk->document->links, span) &&
            starts_with_neighbour(spans, rows, index));
}

static int64_t just_past_track(const struct walk *walk, track_id track) {
    struct span_rows rows = trace_track_spans(walk->document->trace, track);
    const struct extent *life = &catalog_track(walk->document->catalog, track)->life;
    int64_t last_ns = trace_has_deferred(walk->document->trace) ? life->last_ns : INT64_MIN;
    for (size_t i = 0; i < rows.count; i++) {
        int64_t end_ns = known_end_ns(walk->spans, rows.items[i]);
        last_ns = end_ns > last_ns ? end_ns : last_ns;
    }
    return last_ns < TIME_LIMIT_NS ? last_ns + 1 : last_ns;
}

/* INT64_MAX if the span has no limit, or the track is not one on which limits can be told. */
static int64_t limit_of(const struct walk *walk, uint32_t span) {
    if (!walk->is_strict) {
        return INT64_MAX;
    }
    if (walk->spans->duration_ns[span] != UNKNOWN) {
        return known_end_ns(walk->spans, span);
    }
    int64_t limit_ns = walk->limits_ns.count > 0 ? *VECTOR_LAST(&walk->limits_ns) : INT64_MAX;
    uint32_t successor = map_get(&walk->successors, span, 0);
    if (successor != MAP_ABSENT && walk->spans->start_ns[successor] < limit_ns) {
        return walk->spans->start_ns[successor];
    }
    if (limit_ns == INT64_MAX && !(walk->spans->flags[span] & SPAN_OPEN_AT_END)) {
        return just_past_track(walk, walk->spans->track[span]);
    }
    return limit_ns;
}

static void write_rows(struct walk *walk, struct span_rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t span = rows.items[i];
        close_down_to(walk, walk->spans->parent[span]);
        walk->limits_ns.count = walk->open.count;
        VECTOR_PUSH(&walk->limits_ns, limit_of(walk, span));
        if (is_shown_as_pair(walk, rows, i)) {
            walk->marks[span] |= MARK_SHOWN_AS_PAIR;
        }
        span_events_write_start(walk->document, form_of(walk, span),
                                *VECTOR_LAST(&walk->limits_ns));
        VECTOR_PUSH(&walk->open, span);
    }
    close_down_to(walk, NONE);
}

static void write_track(struct walk *walk, struct span_rows rows) {
    walk->is_strict = nests_strictly(walk, rows);
    if (walk->is_strict) {
        find_successors(walk, rows);
        mark_pairs(walk, rows);
        mark_lone_begins(walk, rows);
    }
    write_rows(walk, rows);
    walk->is_strict = false;
}

static void add_episodes(struct walk *walk, struct span_rows rows) {
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        do {
            walk->marks[rows.items[end++]] = MARK_PAIRED;
        } while (end < rows.count && walk->spans->parent[rows.items[end]] != NONE);
        struct episode episode = {{rows.items + first, end - first},
                                  walk->spans->start_ns[rows.items[first]]};
        VECTOR_PUSH(&walk->episodes, episode);
    }
}

static bool episode_before(const void *a_item, const void *b_item, const void *context) {
    const struct span_columns *spans = context;
    const struct episode *a = a_item;
    const struct episode *b = b_item;
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns;
    }
    return spans->duration_ns[a->rows.items[0]] == 0 && spans->duration_ns[b->rows.items[0]] != 0;
}

/* Where the span that last had this id is kept. */
static uint32_t *holder_of_id(struct walk *walk, struct map *spaces, struct map *holders,
                              uint32_t span) {
    const struct async_origin *origin = trace_async_origin(walk->document->trace, span);
    const struct event_id *id = &origin->id;
    process_id process = catalog_track(walk->document->catalog, origin->begin_thread)->process;
    uint32_t *space = map_place(spaces, map_pair(walk->spans->category[span], id->scope),
                                map_pair(id->is_global ? NONE : process, id->is_text));
    if (*space == MAP_ABSENT) {
        *space = (uint32_t)spaces->count;
    }
    return map_place(holders, id->value, *space);
}

/* Episodes go in order of start, so that an id is free again before it is reused. Merged sources
 * can use one id at the same time; the later episode then gets a scope of its own. */
static void write_episodes(struct walk *walk) {
    const struct span_columns *spans = walk->spans;
    struct map spaces = {0};
    struct map holders = {0};
    VECTOR_SORT(&walk->episodes, episode_before, spans);
    for (size_t i = 0; i < walk->episodes.count; i++) {
        const struct episode *episode = &walk->episodes.items[i];
        uint32_t span = episode->rows.items[0];
        uint32_t *holder = holder_of_id(walk, &spaces, &holders, span);
        walk->has_own_scope = *holder != MAP_ABSENT &&
                              spans->track[*holder] != spans->track[span] &&
                              (spans->duration_ns[*holder] == UNKNOWN ||
                               known_end_ns(spans, *holder) > episode->start_ns);
        if (!walk->has_own_scope) {
            *holder = span;
        }
        write_rows(walk, episode->rows);
    }
    map_free(&spaces);
    map_free(&holders);
}

static void write_deferred(void *context, uint32_t first, uint32_t end) {
    uint32_t rows[DEFERRAL_MOST_ROWS];
    uint32_t count = end - first;
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = first + i;
    }
    write_rows(context, (struct span_rows){rows, count});
}

void spans_write(struct document *document) {
    const struct trace *trace = document->trace;
    struct walk walk = {
        .document = document,
        .spans = &trace->spans,
        .marks = memory_allocate(trace_row_limit(trace), sizeof *walk.marks),
    };
    trace_visit_deferred(trace, write_deferred, &walk);
    for (track_id track = 0; track < document->catalog->tracks.count; track++) {
        struct span_rows rows = trace_track_spans(trace, track);
        if (rows.count > 0 && trace_async_origin(trace, rows.items[0])) {
            add_episodes(&walk, rows);
        } else if (rows.count > 0) {
            write_track(&walk, rows);
        }
    }
    write_episodes(&walk);
    VECTOR_FREE(&walk.episodes);
    VECTOR_FREE(&walk.open);
    VECTOR_FREE(&walk.limits_ns);
    map_free(&walk.successors);
    memory_free(walk.marks);
}
