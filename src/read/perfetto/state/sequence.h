/* What one writer's packets leave behind for its later ones: interned texts, defaults and sums. */
#ifndef ETCH_READ_PERFETTO_STATE_SEQUENCE_H
#define ETCH_READ_PERFETTO_STATE_SEQUENCE_H

#include "read/perfetto/state/clocks.h"
#include "read/perfetto/state/tracks.h"

struct numbers {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

struct source_location {
    string_id file;
    string_id function;
    int64_t line;
};

/* The sum of a counter's values so far, in case they are increments. */
struct counter_sum {
    uint64_t uuid;
    int64_t integer;
    double real;
};

struct sequence_defaults {
    uint32_t clock_id;
    uint64_t track_uuid;
    struct numbers extra_uuids;
    struct numbers extra_double_uuids;
    struct wire message; /* all of them, if the sequence keeps messages */
};

struct sequence {
    uint32_t id;
    uint32_t serial; /* counts sequences from 1 */
    bool has_begun;
    bool is_state_valid; /* it was cleared once, and no packet was lost since */
    bool is_from_etch;   /* so each flow is one cause and one effect, in any order */
    bool has_ftrace;
    bool keeps_messages; /* the defaults and interned messages that stack samples refer to */
    uint32_t thread;     /* the entry of the thread that it described last, or NONE */
    struct thread_reference reference;
    struct sequence_clocks clocks;
    struct track_memo span_track;
    struct track_memo counter_track;
    VECTOR(uint32_t) written_tracks; /* the entries that it had events on since its last loss */

    /* Clearing the state clears these. */
    struct sequence_defaults defaults;
    /* An iid stands for a string, or one of `locations` or `messages`. Writers count categories and
     * names from 1, so most of those are in arrays; the rest are keyed by (INTERNED_* tag, iid). */
    VECTOR(uint32_t) counted[2];
    struct map interned;
    VECTOR(struct source_location) locations;
    VECTOR(struct wire) messages;
    struct arena message_bytes;
    struct map stack_nodes; /* a callstack's message, to its node in struct callstacks */
    struct map sum_index;
    VECTOR(struct counter_sum) sums;
    size_t latest_sum;
};

void sequence_clear_state(struct sequence *sequence);
void sequence_free(struct sequence *sequence);

/* These fail at damage. Without `wants_args`, source locations and log texts are skipped. */
bool sequence_set_defaults(struct sequence *sequence, struct wire defaults);
bool sequence_intern(struct sequence *sequence, struct wire interned, struct string_pool *strings,
                     bool wants_args);
bool source_location_parse(struct wire bytes, struct string_pool *strings,
                           struct source_location *location);
/* Adds the item or the packed items of a repeated number, whose items have the type of `tag`. */
bool numbers_add(struct numbers *numbers, uint64_t tag, const struct field *field);
/* Replaces the numbers with all that the message has of a repeated field. */
bool numbers_collect(struct numbers *numbers, struct wire message, uint64_t tag);

/* An interned message, and one among the defaults. Either may be absent. */
struct wire sequence_message(const struct sequence *sequence, uint64_t tag, uint64_t iid);
struct wire sequence_default_message(const struct sequence *sequence, uint64_t tag);

/* Makes it the latest sum, which it may add. */
void sequence_find_sum(struct sequence *sequence, uint64_t uuid);

/* Valid until the next call. */
static inline struct counter_sum *sequence_sum(struct sequence *sequence, uint64_t uuid) {
    if (sequence->sums.count == 0 || sequence->sums.items[sequence->latest_sum].uuid != uuid) {
        sequence_find_sum(sequence, uuid);
    }
    return &sequence->sums.items[sequence->latest_sum];
}

/* What the iid stands for, or MAP_ABSENT. */
static inline uint32_t sequence_interned(const struct sequence *sequence, uint64_t tag,
                                         uint64_t iid) {
    size_t kind = WIRE_NUMBER(tag) - 1;
    if (kind < COUNT_OF(sequence->counted) && iid - 1 < sequence->counted[kind].count) {
        return sequence->counted[kind].items[iid - 1];
    }
    return map_get(&sequence->interned, tag, iid);
}

#endif
