/* A time is converted by the latest snapshot of its clock that is not after it, as Perfetto does.
 */
#include "read/perfetto/state/clocks.h"

#include "base/bisect.h"

enum {
    MAX_SNAPSHOT_CLOCKS = 128,
    /* How many snapshots a chain from a clock to the trace's may have, if they come out of order.
     */
    SETTLE_PASSES = 8,
};

struct reading {
    struct clock_time time;
    int64_t unit_ns;
    bool is_incremental;
};

static bool is_sequence_clock(uint32_t id) {
    return id >= CLOCK_ID_FIRST_OF_SEQUENCE && id <= CLOCK_ID_LAST_OF_SEQUENCE;
}

static int64_t shift_ns(int64_t base, int64_t from, int64_t to) {
    return add_saturating(base, subtract_saturating(to, from));
}

static struct shared_clock *find_shared(const struct clocks *clocks, uint32_t id) {
    uint32_t index = map_get(&clocks->shared_index, id, 0);
    return index == MAP_ABSENT ? NULL : &clocks->shared.items[index];
}

static struct shared_clock *get_shared(struct clocks *clocks, uint32_t id) {
    uint32_t *index = map_place(&clocks->shared_index, id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)clocks->shared.count;
        VECTOR_PUSH(&clocks->shared, (struct shared_clock){.unit_ns = 1});
    }
    return &clocks->shared.items[*index];
}

static bool convert_by_anchors(const struct clocks *clocks, struct clock_time time,
                               int64_t *trace_ns) {
    if (time.clock_id == clocks->trace_clock_id) {
        *trace_ns = time.ns;
        return true;
    }
    const struct shared_clock *clock = find_shared(clocks, time.clock_id);
    if (!clock || clock->anchors.count == 0) {
        return false;
    }
    /* The last anchor by this time holds, or else the first. */
    const struct clock_anchor *anchors = clock->anchors.items;
    size_t later = PARTITION_POINT(i, 1, clock->anchors.count, anchors[i].own_ns <= time.ns);
    struct clock_anchor anchor = anchors[later - 1];
    *trace_ns = shift_ns(anchor.trace_ns, anchor.own_ns, time.ns);
    return true;
}

static void add_anchor(struct clocks *clocks, struct clock_time time, int64_t trace_ns) {
    struct shared_clock *clock = get_shared(clocks, time.clock_id);
    /* A clock goes back when it is set, or when another file starts. */
    while (clock->anchors.count && VECTOR_LAST(&clock->anchors)->own_ns >= time.ns) {
        clock->anchors.count--;
    }
    VECTOR_PUSH(&clock->anchors, (struct clock_anchor){time.ns, trace_ns});
}

/* Anchors every clock of one snapshot. Fails if none of them is tied to the trace's clock. */
static bool tie_snapshot(struct clocks *clocks, const struct clock_time *times, size_t count) {
    size_t base = count;
    int64_t trace_ns = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_better = base == count || times[i].clock_id == clocks->trace_clock_id;
        if (is_better && convert_by_anchors(clocks, times[i], &trace_ns)) {
            base = i;
        }
    }
    for (size_t i = 0; base < count && i < count; i++) {
        if (i != base) {
            add_anchor(clocks, times[i], trace_ns);
        }
    }
    return base < count;
}

void clocks_settle(struct clocks *clocks) {
    struct clock_time *times = clocks->waiting.items;
    for (unsigned pass = 0; pass < SETTLE_PASSES; pass++) {
        size_t kept = 0;
        size_t first = 0;
        for (size_t i = 0; i < clocks->waiting.count; i++) {
            if (times[i].clock_id != 0) {
                continue;
            }
            if (!tie_snapshot(clocks, times + first, i - first)) {
                memmove(times + kept, times + first, (i + 1 - first) * sizeof *times);
                kept += i + 1 - first;
            }
            first = i + 1;
        }
        clocks->waiting.count = kept;
    }
}

static void choose_trace_clock(struct clocks *clocks, uint32_t id) {
    clocks->trace_clock_id = id;
    clocks_settle(clocks);
}

static bool parse_reading(struct wire bytes, struct reading *reading) {
    *reading = (struct reading){.unit_ns = 1};
    int64_t timestamp = 0;
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == READING_CLOCK_ID) {
            reading->time.clock_id = (uint32_t)field.value;
        } else if (field.tag == READING_TIMESTAMP) {
            timestamp = (int64_t)field.value;
        } else if (field.tag == READING_IS_INCREMENTAL) {
            reading->is_incremental = field.value;
        } else if (field.tag == READING_UNIT_NS && (int64_t)field.value > 0) {
            reading->unit_ns = (int64_t)field.value;
        }
    }
    reading->time.ns = multiply_saturating(timestamp, reading->unit_ns);
    return wire_is_finished(bytes) && reading->time.clock_id != 0;
}

static struct sequence_clock *find_own(const struct sequence_clocks *own, uint32_t id) {
    for (size_t i = 0; i < own->list.count; i++) {
        if (own->list.items[i].id == id) {
            return &own->list.items[i];
        }
    }
    return NULL;
}

/* Which of a snapshot's readings its sequence's clocks are best tied to. */
static struct clock_time choose_origin(const struct clocks *clocks,
                                       const struct sequence_clocks *own,
                                       const struct reading *readings, size_t count) {
    uint32_t best_id = clocks->trace_clock_id ? clocks->trace_clock_id : CLOCK_ID_BOOTTIME;
    struct clock_time origin = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t id = readings[i].time.clock_id;
        if (!is_sequence_clock(id) && (!origin.clock_id || id == best_id)) {
            origin = readings[i].time;
        }
    }
    for (size_t i = 0; i < count && !origin.clock_id; i++) {
        const struct sequence_clock *known = find_own(own, readings[i].time.clock_id);
        if (known) {
            origin.clock_id = known->origin.clock_id;
            origin.ns = shift_ns(known->origin.ns, known->origin_ns, readings[i].time.ns);
        }
    }
    return origin.clock_id ? origin : readings[0].time;
}

static void define_own(struct sequence_clocks *own, const struct reading *reading,
                       struct clock_time origin) {
    struct sequence_clock clock = {
        .id = reading->time.clock_id,
        .is_incremental = reading->is_incremental,
        .unit_ns = reading->unit_ns,
        .origin_ns = reading->time.ns,
        .origin = origin,
    };
    struct sequence_clock *known = find_own(own, clock.id);
    if (known) {
        *known = clock;
    } else {
        VECTOR_PUSH(&own->list, clock);
    }
}

static void apply_snapshot(struct clocks *clocks, struct sequence_clocks *own,
                           const struct reading *readings, size_t count) {
    struct clock_time origin = choose_origin(clocks, own, readings, count);
    struct clock_time shared[MAX_SNAPSHOT_CLOCKS];
    size_t shared_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_sequence_clock(readings[i].time.clock_id)) {
            define_own(own, &readings[i], origin);
        } else {
            get_shared(clocks, readings[i].time.clock_id)->unit_ns = readings[i].unit_ns;
            clocks->has_units |= readings[i].unit_ns != 1;
            shared[shared_count++] = readings[i].time;
        }
    }
    if (shared_count > 1 && !tie_snapshot(clocks, shared, shared_count)) {
        VECTOR_APPEND(&clocks->waiting, shared, shared_count);
        VECTOR_PUSH(&clocks->waiting, (struct clock_time){0});
    }
}

void clocks_relate(struct clocks *clocks, struct clock_time first, struct clock_time second) {
    struct reading readings[] = {{first, .unit_ns = 1}, {second, .unit_ns = 1}};
    apply_snapshot(clocks, &(struct sequence_clocks){0}, readings, COUNT_OF(readings));
}

bool clocks_add_snapshot(struct clocks *clocks, struct sequence_clocks *own, struct wire snapshot) {
    struct reading readings[MAX_SNAPSHOT_CLOCKS];
    size_t count = 0;
    uint32_t primary_id = 0;
    struct field field;
    while (wire_next(&snapshot, &field)) {
        if (field.tag == SNAPSHOT_PRIMARY_CLOCK) {
            primary_id = (uint32_t)field.value;
        } else if (field.tag == SNAPSHOT_CLOCK) {
            if (count == MAX_SNAPSHOT_CLOCKS ||
                !parse_reading(field_bytes(&field), &readings[count++])) {
                return false;
            }
        }
    }
    if (!wire_is_finished(snapshot)) {
        return false;
    }
    if (primary_id && !clocks->trace_clock_id) {
        choose_trace_clock(clocks, primary_id);
    }
    if (count > 0) {
        apply_snapshot(clocks, own, readings, count);
    }
    return true;
}

bool clocks_read(const struct clocks *clocks, struct sequence_clocks *own, uint32_t clock_id,
                 uint64_t timestamp, struct clock_time *time) {
    if (!is_sequence_clock(clock_id)) {
        const struct shared_clock *shared =
            clocks->has_units ? find_shared(clocks, clock_id) : NULL;
        time->clock_id = clock_id;
        time->ns = multiply_saturating((int64_t)timestamp, shared ? shared->unit_ns : 1);
        return true;
    }
    struct sequence_clock *clock = find_own(own, clock_id);
    if (!clock) {
        return false;
    }
    int64_t ns = multiply_saturating((int64_t)timestamp, clock->unit_ns);
    time->clock_id = clock->origin.clock_id;
    if (clock->is_incremental) {
        clock->elapsed_ns = shift_ns(clock->elapsed_ns, 0, ns);
        time->ns = shift_ns(clock->origin.ns, 0, clock->elapsed_ns);
    } else {
        time->ns = shift_ns(clock->origin.ns, clock->origin_ns, ns);
    }
    return true;
}

bool clocks_convert(struct clocks *clocks, struct clock_time time, int64_t *trace_ns) {
    if (!clocks->trace_clock_id) {
        bool knows_boot_clock = find_shared(clocks, CLOCK_ID_BOOTTIME) != NULL;
        choose_trace_clock(clocks, knows_boot_clock ? CLOCK_ID_BOOTTIME : time.clock_id);
    }
    return convert_by_anchors(clocks, time, trace_ns);
}

int64_t clocks_convert_or_keep(struct clocks *clocks, struct clock_time time) {
    int64_t time_ns;
    return clocks_convert(clocks, time, &time_ns) ? time_ns : time.ns;
}

int64_t clocks_wall_offset_ns(const struct clocks *clocks) {
    if (clocks->trace_clock_id == CLOCK_ID_REALTIME) {
        return 0;
    }
    const struct shared_clock *wall = find_shared(clocks, CLOCK_ID_REALTIME);
    if (!wall || wall->anchors.count == 0) {
        return UNKNOWN;
    }
    return shift_ns(0, wall->anchors.items[0].trace_ns, wall->anchors.items[0].own_ns);
}

void clocks_free(struct clocks *clocks) {
    for (size_t i = 0; i < clocks->shared.count; i++) {
        VECTOR_FREE(&clocks->shared.items[i].anchors);
    }
    VECTOR_FREE(&clocks->shared);
    VECTOR_FREE(&clocks->waiting);
    map_free(&clocks->shared_index);
}
