/* The generic events that every reader emits, whatever its format.
 *
 * Times are nanoseconds on the source's own clock, not yet counted from the trace's start. */
#ifndef ETCH_MODEL_EVENT_H
#define ETCH_MODEL_EVENT_H

#include "base/string_pool.h"
#include "base/units.h"

#include <stdbool.h>
#include <stdint.h>

/* Times lie within this of zero, so that differences cannot overflow. About 146 years. */
#define TIME_LIMIT_NS (((int64_t)1 << 62) - 1)

static inline bool time_is_in_range(int64_t time_ns) {
    return time_ns >= -TIME_LIMIT_NS && time_ns <= TIME_LIMIT_NS;
}

/* No track, span, process or object. */
#define NONE UINT32_MAX

typedef uint32_t track_id;
typedef uint32_t process_id;

enum arg_type {
    ARG_NULL,
    ARG_BOOL,    /* integer is 0 or 1 */
    ARG_INT,     /* integer */
    ARG_UINT,    /* natural */
    ARG_DOUBLE,  /* real */
    ARG_POINTER, /* natural */
    ARG_STRING,  /* text */
    ARG_OBJECT,  /* its members follow, up to the matching ARG_CLOSE */
    ARG_ARRAY,   /* likewise; the items have no keys */
    ARG_CLOSE,
};

struct arg {
    string_id key;
    uint32_t type; /* enum arg_type */
    union {
        int64_t integer;
        uint64_t natural;
        double real;
        string_id text;
    };
};

/* A tree of values, laid out in the order JSON writes it. Every opener has its ARG_CLOSE. */
struct arg_list {
    const struct arg *items;
    size_t count;
};

/* Ties together the events of an async span, a link or an object. */
struct event_id {
    uint64_t value;
    string_id scope; /* ids of different scopes are different */
    bool is_text;    /* value is a string_id */
    bool is_global;  /* else it means something only within its process */
};

enum link_role {
    LINK_OUT,  /* a cause; replaces any earlier one of this id */
    LINK_STEP, /* an effect of the latest cause, if there is one, and the next cause */
    LINK_IN,   /* an effect of the latest cause; more may follow */
    LINK_LAST, /* an effect, after which the id is free to be used again */
};

/* What an end says of itself, where that is not what its span's event says. */
struct link_label {
    bool is_given;
    string_id category;
    string_id name;
    int64_t time_ns; /* within TIME_LIMIT_NS */
};

struct link_end {
    struct event_id id;
    enum link_role role;
    struct link_label label;
};

enum event_kind {
    EVENT_BEGIN,    /* on a track, pairs with EVENT_END by stack, in time order */
    EVENT_END,      /* the name is optional */
    EVENT_COMPLETE, /* duration_ns, which is UNKNOWN if the span is incomplete */
    EVENT_INSTANT,
    EVENT_ASYNC_BEGIN, /* pairs by category and id, then by name; track is the thread */
    EVENT_ASYNC_END,   /* the name is optional */
    EVENT_ASYNC_INSTANT,
    EVENT_LINK,         /* its links bind to the innermost span on the track at its time */
    EVENT_LINK_TO_NEXT, /* its links bind to the next span that begins on the track */
    EVENT_LOSS, /* the track's events were lost here, so its open begins never get their ends */
    EVENT_OBJECT_CREATED,  /* name is the type, and id the object */
    EVENT_OBJECT_SNAPSHOT, /* joins a live object of this id, of base_type if that is given */
    EVENT_OBJECT_DELETED,
};

enum event_flags {
    EVENT_DEBUG_ARGS = 1 << 0,   /* SQL calls its values debug.x, not args.x */
    EVENT_PROCESS_WIDE = 1 << 1, /* an instant that concerns the whole process */
    EVENT_GLOBAL = 1 << 2,       /* an instant that concerns every process */
    EVENT_MAY_BE_STRAY = 1 << 3, /* an async end whose begin may be lost, and counted already */
    /* The next two bits are enum span_flags. */
    EVENT_ABANDONED = 1 << 6, /* an EVENT_COMPLETE that nests by its duration, but is incomplete */
    EVENT_BEFORE_LOSS = 1 << 7, /* an async begin after which other threads' events were lost */
};

struct event {
    enum event_kind kind;
    unsigned flags; /* enum event_flags */
    track_id track;
    string_id category;
    string_id name;
    string_id base_type;
    int64_t time_ns;
    int64_t duration_ns;
    /* A begin or end: the thread's CPU clock. EVENT_COMPLETE: the CPU time used. Or UNKNOWN. */
    int64_t cpu_ns;
    struct event_id id;
    struct arg_list args;
    const struct link_end *links; /* on a span's event or an instant, they bind to it */
    size_t link_count;
};

static inline bool event_is_async(const struct event *event) {
    return event->kind >= EVENT_ASYNC_BEGIN && event->kind <= EVENT_ASYNC_INSTANT;
}

#endif
