/* Goes through a chunk ahead of the player, on any core, and deals with the spans that begin and
 * end in it. A selected one goes to a fork of the sink, and any other is passed over. The player
 * gets what is left: a few records, and a RECORD_RUN in place of each run of such spans. */
#ifndef ETCH_READ_ETCH_PRESCAN_H
#define ETCH_READ_ETCH_PRESCAN_H

#include "model/types/sink.h"
#include "read/etch/file/chunk_records.h"
#include "read/etch/file/stream_clock.h"

#include <stdatomic.h>

struct prescan_site {
    string_id category;
    string_id name;
    bool is_known;
    bool is_selected;
    atomic_bool is_met;
};

/* What holds for the chunks of one thread. */
struct prescan_rules {
    struct prescan_site *sites;
    size_t site_count;
    struct stream_clock clock;
    uint64_t tid;
    track_id track;
    bool wants_links;
    bool wants_usage;
};

typedef VECTOR(uint8_t) record_bytes;

/* The chunk must be whole, and left by its writer; this alters it. `is_selected` says that its
 * thread and all its time are, and else none of its spans may be. Without a fork, selected spans
 * are left to the player. */
void prescan_chunk(const struct prescan_rules *rules, union block *chunk, bool is_selected,
                   struct sink *fork, record_bytes *left);

#endif
