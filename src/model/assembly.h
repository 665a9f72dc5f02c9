/* The inside of the builder, shared by its parts. Nothing outside src/model includes this.
 *
 *   builder.c   routes each event
 *   sieve.c     lets go of the events that the selection does not need
 *   waiting.c   holds the events of each track, which come in any order, and replays them
 *   turns.c     pairs those events, and finds their order
 *   async.c     pairs async events by id, and lays them out on tracks
 *   joining.c   adds what an end carries to its begin
 *   nesting.c   the one stack machine: parents, depth and self time
 *   ordered.c   feeds that machine directly
 *   links.c     joins the ends of links
 *   objects.c   joins the events of objects */
#ifndef ETCH_MODEL_ASSEMBLY_H
#define ETCH_MODEL_ASSEMBLY_H

#include "model/builder.h"
#include "model/selector.h"

typedef VECTOR(struct arg) arg_vector;

/* Values and links that are kept for an event until its turn comes. */
struct attachments {
    uint32_t first_arg; /* in builder.args */
    uint32_t arg_count;
    uint32_t first_link; /* in builder.link_ends, or NONE */
};

/* What only some waiting events have. */
struct extras {
    struct attachments attached;
    uint32_t async_origin; /* in builder.async_origins, or NONE */
};

/* Most of the memory that reading takes is these. */
struct waiting_event {
    int64_t time_ns;
    int64_t duration_ns;
    int64_t cpu_ns;
    string_id category;
    string_id name;
    uint32_t extras; /* in builder.extras, or NONE */
    uint8_t kind;
    uint8_t flags;
};

/* An event's place in the replay of its track. Events are known by their index on the track. */
struct turn {
    uint32_t event;
    uint32_t ranked_as;   /* among events of one time it goes as this one would, or NONE */
    uint32_t begin_depth; /* of a begin or instant, its place on the stack of begins from 1 */
};

typedef VECTOR(struct turn) turn_vector;

struct waiting_track {
    VECTOR(struct waiting_event) events;
    bool is_listed; /* in builder.waiting_tracks */
    bool has_pairs;
    /* Begins less ends: in all, and of those that were let go before and after the window. */
    int64_t unended;
    int64_t open_early;
    int64_t open_late;
};

/* An async or object event. */
struct identified_event {
    int64_t time_ns;
    struct event_id id;
    track_id thread;
    string_id category;
    string_id name;
    string_id base_type;
    struct attachments attached;
    uint8_t kind;
    uint8_t flags;
};

struct bound_link_end {
    uint64_t id;
    int64_t time_ns;
    uint32_t space;  /* from builder_id_space() */
    uint32_t handle; /* of the span that it is bound to, or NONE */
    uint32_t next;   /* of the same event, or NONE */
    string_id category;
    string_id name;
    enum link_role role;
};

struct open_span {
    struct span span;
    bool is_selected;
    int64_t covered_ns; /* by children, which so far reach to covered_until_ns */
    int64_t covered_until_ns;
    int64_t end_ns;       /* waiting.c: known in advance */
    uint32_t begin_depth; /* waiting.c */
    uint64_t tag;         /* ordered.c */
    arg_vector args;      /* ordered.c; it stays with the slot, to be used again */
};

struct span_stack {
    struct builder *builder;
    struct sink *sink;
    track_id track;
    bool is_selected;
    bool waits;        /* finished spans go to waiting.c, not to the sink */
    int64_t latest_ns; /* ordered.c */
    size_t depth;
    VECTOR(struct open_span) slots;
};

struct builder {
    struct catalog *catalog;
    struct sink *sink;
    struct warnings *warnings;
    struct selector selector;
    bool sieves;                   /* the selection is by time or thread */
    struct survey *survey_to_fill; /* or NULL */
    const struct survey *survey;   /* or NULL */
    bool has_early_async_begins;   /* they were let go, so their ends are not stray */
    bool has_dropped_link_ends;

    VECTOR(struct waiting_track) waiting; /* by track */
    VECTOR(track_id) waiting_tracks;      /* those that are in use */
    VECTOR(struct extras) extras;
    arg_vector args;
    VECTOR(struct identified_event) async_events;
    VECTOR(struct async_origin) async_origins;
    VECTOR(struct identified_event) object_events;
    arg_vector object_args;
    VECTOR(struct bound_link_end) link_ends;

    struct map id_spaces;
    struct map expected_streams;    /* (process, stream id) */
    VECTOR(uint32_t) stream_counts; /* by process */
    VECTOR(uint32_t) string_marks;  /* scratch, by string; all 0 between uses */
};

/* builder.c */
const char *builder_source_name(const struct builder *builder);
uint32_t *builder_string_mark(struct builder *builder, string_id string);
/* A number for the set of ids that `id` belongs to. */
uint32_t builder_id_space(struct builder *builder, const struct event_id *id, track_id track,
                          string_id category, string_id name);
bool identified_event_before(const void *a, const void *b, const void *context);
/* Do several streams bring this track's spans? They then wait for the last source. */
bool builder_track_is_shared(const struct builder *builder, track_id track);

/* joining.c */
/* Adds a later event's values and links to an earlier one's. */
void builder_join_attachments(struct builder *builder, struct attachments *to,
                              const struct attachments *from);
/* Of values with one key, keeps the last. Returns the new count. */
size_t builder_drop_repeated_keys(struct builder *builder, struct arg *args, size_t count);

/* sieve.c: for the events of spans, instants and links. */
bool sieve_admit(struct builder *builder, const struct event *event, int64_t duration_ns);

/* waiting.c */
struct waiting_track *waiting_track(struct builder *builder, track_id track);
/* The caller fills in the rest in place, which is faster than a copy of what was just written. */
struct waiting_event *waiting_add(struct builder *builder, track_id track, enum event_kind kind);
/* Returns their index. */
uint32_t waiting_add_extras(struct builder *builder, struct attachments attached,
                            uint32_t async_origin);
void waiting_warn(struct builder *builder, const char *kind, track_id track,
                  const struct waiting_event *event, const char *what);
/* Both leave the shared tracks waiting, as long as there are any. */
void waiting_flush(struct builder *builder);
void waiting_discard(struct builder *builder);

/* turns.c: gives each begin its duration, and lists every event but the ends, outer spans first. */
void turns_find(struct builder *builder, track_id track, turn_vector *turns);

/* async.c: moves the async events to waiting tracks. */
void async_flush(struct builder *builder);

/* nesting.c */
void nesting_init(struct span_stack *stack, struct builder *builder, track_id track);
/* The caller fills in the slot's other fields. */
struct open_span *nesting_open(struct span_stack *stack, string_id category, string_id name,
                               unsigned flags, int64_t start_ns);
/* `duration_ns` may be UNKNOWN. */
void nesting_close(struct span_stack *stack, size_t level, int64_t duration_ns);
/* Opens and closes a span that has nothing inside it. */
void nesting_add_leaf(struct span_stack *stack, const struct event *begin, int64_t end_ns);
void nesting_free(struct span_stack *stack);

static inline struct open_span *nesting_at(const struct span_stack *stack, size_t level) {
    return &stack->slots.items[stack->depth - 1 - level];
}

/* links.c: links_add() returns the first of the event's ends, or NONE. */
uint32_t links_add(struct builder *builder, const struct event *event, track_id track);
void links_bind(struct builder *builder, uint32_t first, const struct open_span *span);
void links_flush(struct builder *builder);

/* objects.c */
void objects_flush(struct builder *builder);

#endif
