/* Brings times from any clock onto the trace's own, by way of clock snapshots.
 *
 * The trace's clock is the one that a snapshot calls primary. If none has by the first event, it is
 * the boot clock, or that event's clock if no snapshot has the boot clock. Zeroed structs are
 * ready.
 */
#ifndef ETCH_READ_PERFETTO_STATE_CLOCKS_H
#define ETCH_READ_PERFETTO_STATE_CLOCKS_H

#include "base/map.h"
#include "base/units.h"
#include "base/vector.h"
#include "read/perfetto/packets/wire.h"

/* A time on a clock that all sequences share. */
struct clock_time {
    uint32_t clock_id;
    int64_t ns;
};

/* A clock that only one sequence knows, tied to a shared one by its latest snapshot. */
struct sequence_clock {
    uint32_t id;
    bool is_incremental;
    int64_t unit_ns;
    int64_t elapsed_ns; /* of an incremental clock, since the snapshot */
    int64_t origin_ns;  /* what it read at the snapshot */
    struct clock_time origin;
};

struct sequence_clocks {
    VECTOR(struct sequence_clock) list;
};

struct clock_anchor {
    int64_t own_ns;
    int64_t trace_ns;
};

struct shared_clock {
    int64_t unit_ns;
    VECTOR(struct clock_anchor) anchors; /* by own_ns */
};

struct clocks {
    uint32_t trace_clock_id; /* 0 until it is chosen */
    VECTOR(struct shared_clock) shared;
    struct map shared_index;
    bool has_units; /* other than nanoseconds, for any shared clock */
    /* Snapshots that are not tied to the trace's clock yet. Each ends with a clock_id of 0. */
    VECTOR(struct clock_time) waiting;
};

/* Fails if the snapshot is damaged. */
bool clocks_add_snapshot(struct clocks *clocks, struct sequence_clocks *own, struct wire snapshot);
/* The same for two readings that were taken together, in nanoseconds. */
void clocks_relate(struct clocks *clocks, struct clock_time first, struct clock_time second);
/* Reads a packet's timestamp. Call it for every packet, since a clock may count increments.
 * Fails for a sequence's clock that no snapshot has defined. */
bool clocks_read(const struct clocks *clocks, struct sequence_clocks *own, uint32_t clock_id,
                 uint64_t timestamp, struct clock_time *time);
/* Fails if nothing relates the time's clock to the trace's, so far. */
bool clocks_convert(struct clocks *clocks, struct clock_time time, int64_t *trace_ns);
/* A time on a clock that nothing relates to the trace's is taken as it is. */
int64_t clocks_convert_or_keep(struct clocks *clocks, struct clock_time time);
/* Makes what use it can of the snapshots that wait. */
void clocks_settle(struct clocks *clocks);
/* What to add to a time on the trace's clock to get Unix time, or UNKNOWN. */
int64_t clocks_wall_offset_ns(const struct clocks *clocks);
void clocks_free(struct clocks *clocks);

static inline int64_t subtract_saturating(int64_t a, int64_t b) {
    return b == INT64_MIN ? INT64_MAX : add_saturating(a, -b);
}

/* Stops far out of the range of times, so that the builder reports the event. */
static inline int64_t multiply_saturating(int64_t a, int64_t b) {
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product) || product == INT64_MIN) {
        return (a < 0) != (b < 0) ? -INT64_MAX : INT64_MAX;
    }
    return product;
}

#endif
