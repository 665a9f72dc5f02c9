/* Holds the events of each track, which come in any order, until their source ends. */
#ifndef ETCH_MODEL_PAIR_PENDING_H
#define ETCH_MODEL_PAIR_PENDING_H

#include "model/pair/links.h"
#include "model/types/arg_merge.h"

/* The values and links of an event. */
struct attachments {
    uint32_t first_arg; /* in pending.args */
    uint32_t arg_count;
    uint32_t links; /* a list of link ends */
};

/* What only some events have. */
struct extras {
    struct attachments attached;
    uint32_t async_origin; /* in pending.async_origins, or NONE */
};

/* Most of the memory that reading takes is these. */
struct pending_event {
    int64_t time_ns;
    int64_t duration_ns;
    int64_t cpu_ns;
    string_id category;
    string_id name;
    uint32_t extras; /* in pending.extras, or NONE */
    uint8_t kind;
    uint8_t flags;
};

struct pending_track {
    VECTOR(struct pending_event) events;
    bool is_listed; /* in pending.used_tracks */
    bool has_pairs;
    int64_t unended; /* begins less ends */
};

/* Set the first two members, and zero the rest. */
struct pending {
    struct environment *environment;
    struct link_joiner *links;
    VECTOR(struct pending_track) tracks; /* by id */
    VECTOR(track_id) used_tracks;
    VECTOR(struct extras) extras;
    arg_vector args;
    VECTOR(struct async_origin) async_origins;
    arg_vector merged;
    string_marks marks;
};

/* The caller fills in the rest in place, which is faster than a copy of what was just written. */
struct pending_event *pending_add(struct pending *pending, track_id track, enum event_kind kind);
/* Keeps the event's links, and these of its values. */
struct attachments pending_attach(struct pending *pending, const struct event *event,
                                  struct arg_list args);
/* Returns their index. */
uint32_t pending_add_extras(struct pending *pending, struct attachments attached,
                            uint32_t async_origin);
/* Adds a later event's values and links to an earlier one's. */
void pending_merge(struct pending *pending, struct attachments *to, const struct attachments *from);
void pending_warn(const struct pending *pending, const char *kind, track_id track,
                  const struct pending_event *event, const char *what);
/* Forgets the track's events. It stays in `used_tracks` until pending_compact(). */
void pending_clear_track(struct pending *pending, track_id track);
/* Once no track has events, this frees what they carried. */
void pending_compact(struct pending *pending);
/* Every track must have been cleared. */
void pending_free(struct pending *pending);

static inline const struct extras *pending_extras(const struct pending *pending,
                                                  const struct pending_event *event) {
    static const struct extras none = {.attached.links = NONE, .async_origin = NONE};
    return event->extras == NONE ? &none : &pending->extras.items[event->extras];
}

static inline struct arg_list pending_args(const struct pending *pending,
                                           const struct attachments *attached) {
    const struct arg *first =
        attached->arg_count ? pending->args.items + attached->first_arg : NULL;
    return (struct arg_list){first, attached->arg_count};
}

#endif
