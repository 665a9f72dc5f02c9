/* Track descriptors, and the catalog's tracks that they stand for.
 *
 * An event may come before the descriptor of its track, or of that track's parent. So a uuid gets
 * an entry when it is first named, and the entry gets its catalog track only when it is resolved.
 */
#ifndef ETCH_READ_PERFETTO_STATE_TRACKS_H
#define ETCH_READ_PERFETTO_STATE_TRACKS_H

#include "model/types/catalog.h"
#include "read/perfetto/state/clocks.h"

enum track_role {
    ROLE_UNDESCRIBED,
    ROLE_PROCESS,
    ROLE_THREAD,
    ROLE_SPANS,
    ROLE_COUNTER,
    ROLE_FIBER,
    ROLE_LANE, /* holds spans that are its parent's */
    ROLE_ECHO, /* repeats other tracks' events, for viewers */
};

struct counter_scale {
    bool is_thread_time;
    bool is_incremental;
    int64_t multiplier;
};

struct track_entry {
    uint64_t uuid;
    enum track_role role;
    uint32_t parent;    /* an entry, or NONE */
    process_id process; /* known from the start for a process or thread, else once resolved */
    track_id track;     /* NONE until it is resolved */
    bool must_wait;     /* an event of its own waits for the end of the file, so later ones must */
    bool is_on_path;    /* only within tracks_resolve() */
    string_id name;
    string_id series;
    string_id category;
    string_id unit;
    struct counter_scale scale;
    uint64_t fiber_number;
    uint32_t newest_open; /* of a lane: one more than the index of its innermost open span */

    /* For losses.c. */
    uint32_t writer;   /* the serial number of the sequence of its latest event; 0 after a loss */
    bool follows_loss; /* and has had no event since */
    struct clock_time latest;
};

/* Start with `catalog` set, and the rest zero. */
struct tracks {
    struct catalog *catalog;
    VECTOR(struct track_entry) entries;
    struct map by_uuid;
    struct map renumbered;      /* a pid that stands in for another, to the process */
    struct map renumbered_tids; /* a tid that stands in for another, to its place in true_tids */
    VECTOR(int64_t) true_tids;
    VECTOR(uint32_t) path;
    uint64_t reuse_count; /* how often a uuid has been given another meaning */
};

/* The last answer of tracks_recall(). A zeroed one is empty. */
struct track_memo {
    uint64_t uuid;
    uint64_t valid_while; /* one more than tracks.reuse_count was */
    uint32_t entry;
};

/* Where the times of a sequence in the oldest style start. */
struct thread_reference {
    int64_t time_us;
    int64_t cpu_us;
};

/* Finds or adds. Adding moves the entries. */
uint32_t tracks_entry(struct tracks *tracks, uint64_t uuid);
process_id tracks_process(struct tracks *tracks, int64_t pid);
track_id tracks_thread(struct tracks *tracks, process_id process, int64_t tid);

/* Each of these returns the entry, or NONE if the descriptor is damaged. */
uint32_t tracks_describe(struct tracks *tracks, struct wire descriptor,
                         struct thread_reference *reference);
/* A ProcessDescriptor or ThreadDescriptor that is a packet's whole content. */
uint32_t tracks_describe_bare(struct tracks *tracks, enum track_role role, struct wire descriptor,
                              struct thread_reference *reference);

/* Gives the entry its catalog track. Until `is_final`, fails if a descriptor is missing. */
bool tracks_resolve(struct tracks *tracks, uint32_t entry, bool is_final);
void tracks_free(struct tracks *tracks);

static inline struct track_entry *tracks_at(const struct tracks *tracks, uint32_t entry) {
    return &tracks->entries.items[entry];
}

/* tracks_entry() for a caller that mostly asks for the same uuid again. */
static inline uint32_t tracks_recall(struct tracks *tracks, struct track_memo *memo,
                                     uint64_t uuid) {
    if (memo->uuid != uuid || memo->valid_while != tracks->reuse_count + 1) {
        *memo = (struct track_memo){uuid, tracks->reuse_count + 1, tracks_entry(tracks, uuid)};
    }
    return memo->entry;
}

#endif
