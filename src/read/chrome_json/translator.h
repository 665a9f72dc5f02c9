/* The second stage of reading: turns the fields of each event into a generic event.
 *
 * translator.c reads single fields, and phases.c gives each phase its meaning. metadata.c does so
 * for M, counters.c for C, and context.c for thread states and profiles. */
#ifndef ETCH_READ_CHROME_JSON_TRANSLATOR_H
#define ETCH_READ_CHROME_JSON_TRANSLATOR_H

#include "model/build/builder.h"
#include "read/chrome_json/splitter.h"
#include "read/context/v8_profile.h"
#include "read/json_args.h"

struct translator {
    const char *file;
    struct builder *builder;
    struct catalog *catalog;
    bool wants_args;

    /* The event at hand. */
    const struct batch *batch;
    const char *text;
    uint32_t event_start;
    unsigned present; /* a bit for each field in `fields` that is this event's */
    const struct batch_field *fields[FIELD_UNKNOWN + 1];

    /* A run of events is mostly of one thread. */
    bool has_last_thread;
    uint64_t last_pid; /* as they were spelled */
    uint64_t last_tid;
    track_id last_thread;

    /* What etch's own metadata has declared. */
    struct map processes_by_pid;
    struct map fibers_by_tid;
    struct map tracks_by_number;
    int64_t shift_ns; /* what was added to every time */

    struct v8_profiles profiles;
    struct json_args args;
    VECTOR(struct link_end) links;
    struct text scratch;
};

void translator_start(struct translator *translator, const char *file, struct builder *builder);
void translator_free(struct translator *translator);

/* In phases.c. */
void translate_batch(struct translator *translator, const struct batch *batch);
/* In metadata.c. */
void translate_metadata(struct translator *translator);
/* In counters.c. */
void translate_counter(struct translator *translator, struct event *event);
/* In context.c. */
void translate_thread_state(struct translator *translator, struct event *event);
void translate_profile(struct translator *translator, struct event *event);

void translator_warn(struct translator *translator, enum problem problem);

/* A null counts as absent. */
static inline struct json_token translator_field(const struct translator *translator,
                                                 enum field field) {
    if (!(translator->present & 1U << field)) {
        return (struct json_token){0};
    }
    const struct batch_field *found = translator->fields[field];
    return (struct json_token){found->start, found->length, found->kind};
}

struct json_token translator_member(const struct translator *translator, struct json_token object,
                                    const char *key);
/* 0 if absent. */
string_id translator_text(struct translator *translator, struct json_token token);
/* Microseconds as nanoseconds; UNKNOWN if absent or no number. */
int64_t translator_time(const struct translator *translator, struct json_token token);
struct identity translator_identity(struct translator *translator, struct json_token token);
struct event_id translator_id(struct translator *translator, struct json_token token);
/* `is_global` is what a plain "id" means for the event's phase; "id2" says which it is. */
struct event_id translator_event_id(struct translator *translator, bool is_global);
/* The members of an object, valid until the next call. Any other value becomes a list of one. */
struct arg_list translator_values(struct translator *translator, struct json_token object);

process_id translator_process(struct translator *translator);
/* Or the fiber that the pid and tid stand for, or the thread or fiber that the event names. */
track_id translator_thread(struct translator *translator);
/* The track that metadata declared under this number, or NONE. */
track_id translator_numbered_track(const struct translator *translator, struct json_token number);
/* The track that the event names, if it was declared to be of this kind; else NONE. */
track_id translator_declared_track(const struct translator *translator, enum track_kind kind);

/* translator_time() for a point in time, less the file's shift. */
static inline int64_t translator_timestamp(const struct translator *translator,
                                           struct json_token token) {
    int64_t time_ns = translator_time(translator, token);
    if (translator->shift_ns == 0 || time_ns == UNKNOWN) {
        return time_ns;
    }
    return add_saturating(time_ns, -translator->shift_ns);
}

#endif
