/* Chooses the spans that the timeline must show one by one.
 *
 * In order, while there is room: the slow spans of each name, what they lie in, what they are
 * linked to, what the slowest of them hold, and then the longest of the rest. */
#include "report/detail.h"

#include "base/sort.h"

enum {
    /* Running totals: each step may fill the page up to its figure. The slow spans' room is the
     * same on every page, and the rest are scaled by page_room(). */
    ROOM_FOR_SLOW = 115000,
    ROOM_FOR_SURROUNDINGS = 160000,
    ROOM_FOR_DESCENDANTS = 200000,
    ROOM_FOR_ALL = 220000,

    MAX_DESCENDANTS = 1000, /* of one span */
    SCALE_STEP_BITS = 4,
    SCALE_STEPS = 1 << SCALE_STEP_BITS,
};

void duration_scale_add(struct duration_scale *scale, int64_t duration_ns) {
    int shift = 63 - __builtin_clzll((uint64_t)duration_ns | SCALE_STEPS) - SCALE_STEP_BITS;
    scale->counts[shift * SCALE_STEPS + (duration_ns >> shift)]++;
}

int64_t duration_scale_border_ns(const struct duration_scale *scale, size_t count) {
    for (int step = COUNT_OF(scale->counts) - 1; step >= 0; step--) {
        if (scale->counts[step] > count) {
            int shift = step < SCALE_STEPS ? 0 : step / SCALE_STEPS - 1;
            return (int64_t)(((uint64_t)(step - shift * SCALE_STEPS + 1) << shift) - 1);
        }
        count -= scale->counts[step];
    }
    return -1;
}

struct choice {
    const struct page *page;
    const struct trace *trace;
    uint8_t *details;
    size_t kept_count;
    VECTOR(uint32_t) slow_rows;
};

static void keep(struct choice *choice, uint32_t row, enum detail detail) {
    if (choice->details[row] < DETAIL_SLOW && detail >= DETAIL_SLOW) {
        VECTOR_PUSH(&choice->slow_rows, row);
    }
    choice->kept_count += choice->details[row] == DETAIL_MERGED;
    if (choice->details[row] < detail) {
        choice->details[row] = detail;
    }
}

static bool has_room(const struct choice *choice, size_t full_room) {
    return choice->kept_count < page_room(choice->page, full_room);
}

static bool is_slow(const struct trace *trace, const int64_t *borders_ns, uint32_t row) {
    return trace_span_is_finished(trace, row) &&
           trace->spans.duration_ns[row] > borders_ns[trace->spans.name[row]];
}

/* For each name, the duration that its slow spans exceed. Spans that only equal the 99th
 * percentile may be legion, and count only if none is longer and they are not the median too. */
static int64_t *find_slow_borders(const struct page *page) {
    size_t name_count = string_count(&page->trace->catalog.strings);
    int64_t *borders_ns = memory_allocate(name_count, sizeof *borders_ns);
    for (size_t name = 0; name < name_count; name++) {
        borders_ns[name] = INT64_MAX;
    }
    for (size_t i = 0; i < page->summary->rows.count; i++) {
        const struct summary_row *row = &page->summary->rows.items[i];
        const struct distribution *spread = &row->distribution;
        bool takes_equals = spread->p99_ns == spread->max_ns && spread->p99_ns > spread->p50_ns;
        if (row->count && spread->p99_ns - takes_equals < borders_ns[row->name]) {
            borders_ns[row->name] = spread->p99_ns - takes_equals;
        }
    }
    return borders_ns;
}

/* If even the slow ones are too many, the longest of them are kept. */
static void keep_slow(struct choice *choice) {
    const struct trace *trace = choice->trace;
    int64_t *borders_ns = find_slow_borders(choice->page);
    struct duration_scale scale = {0};
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (is_slow(trace, borders_ns, row)) {
            duration_scale_add(&scale, trace->spans.duration_ns[row]);
        }
    }
    int64_t border_ns = duration_scale_border_ns(&scale, ROOM_FOR_SLOW);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (is_slow(trace, borders_ns, row) && trace->spans.duration_ns[row] > border_ns) {
            keep(choice, row, DETAIL_SLOW);
        }
    }
    for (uint32_t row = 0; row < trace->spans.count && choice->kept_count < ROOM_FOR_SLOW; row++) {
        if (is_slow(trace, borders_ns, row)) {
            keep(choice, row, DETAIL_SLOW);
        }
    }
    memory_free(borders_ns);
}

/* The rest of the track from the span on, in which its descendants come first. */
static struct span_rows rows_from(const struct trace *trace, uint32_t row) {
    struct span_rows rows = trace_track_spans(trace, trace->spans.track[row]);
    size_t first = 0;
    for (size_t high = rows.count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (trace->spans.start_ns[rows.items[middle]] < trace->spans.start_ns[row]) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    return (struct span_rows){rows.items + first, rows.count - first};
}

static void keep_descendants(struct choice *choice, uint32_t row) {
    const struct span_columns *spans = &choice->trace->spans;
    struct span_rows rows = rows_from(choice->trace, row);
    for (size_t i = 0; i < rows.count && i < MAX_DESCENDANTS; i++) {
        if (spans->start_ns[rows.items[i]] - spans->start_ns[row] >= spans->duration_ns[row]) {
            break;
        }
        keep(choice, rows.items[i], DETAIL_KEPT);
    }
}

static void keep_surroundings(struct choice *choice) {
    const struct trace *trace = choice->trace;
    for (size_t i = 0; i < choice->slow_rows.count; i++) {
        uint32_t parent = trace->spans.parent[choice->slow_rows.items[i]];
        while (parent != NONE && choice->details[parent] == DETAIL_MERGED &&
               has_room(choice, ROOM_FOR_SURROUNDINGS)) {
            keep(choice, parent, DETAIL_KEPT);
            parent = trace->spans.parent[parent];
        }
    }
    for (size_t i = 0; i < trace->links.count && has_room(choice, ROOM_FOR_SURROUNDINGS); i++) {
        const struct link *link = &trace->links.items[i];
        if (choice->details[link->from] >= DETAIL_SLOW ||
            choice->details[link->to] >= DETAIL_SLOW) {
            keep(choice, link->from, DETAIL_KEPT);
            keep(choice, link->to, DETAIL_KEPT);
        }
    }
    for (size_t i = 0; i < choice->slow_rows.count && has_room(choice, ROOM_FOR_DESCENDANTS); i++) {
        keep_descendants(choice, choice->slow_rows.items[i]);
    }
}

/* A span that never ended counts as the longest of all: after a crash, it is the evidence. */
static int64_t weight_ns(const struct trace *trace, uint32_t row) {
    return trace->spans.duration_ns[row] == UNKNOWN ? INT64_MAX : trace->spans.duration_ns[row];
}

static void keep_longest(struct choice *choice) {
    const struct trace *trace = choice->trace;
    struct duration_scale scale = {0};
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (choice->details[row] == DETAIL_MERGED) {
            duration_scale_add(&scale, weight_ns(trace, row));
        }
    }
    size_t room = page_room(choice->page, ROOM_FOR_ALL) - choice->kept_count;
    int64_t border_ns = duration_scale_border_ns(&scale, room);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (weight_ns(trace, row) > border_ns) {
            keep(choice, row, DETAIL_KEPT);
        }
    }
}

static bool matters_more(const void *a, const void *b, const void *context) {
    const struct choice *choice = context;
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    if (choice->details[first] != choice->details[second]) {
        return choice->details[first] > choice->details[second];
    }
    return choice->trace->spans.duration_ns[first] > choice->trace->spans.duration_ns[second];
}

uint8_t *detail_choose(const struct page *page) {
    struct choice choice = {
        .page = page,
        .trace = page->trace,
        .details = memory_allocate(page->trace->spans.count, sizeof *choice.details),
    };
    for (size_t i = 0; i < page->tails->count; i++) {
        for (size_t k = 0; k < page->tails->items[i].worst_count; k++) {
            keep(&choice, page->tails->items[i].worst[k], DETAIL_WORST);
        }
    }
    keep_slow(&choice);
    VECTOR_SORT(&choice.slow_rows, matters_more, &choice);
    keep_surroundings(&choice);
    if (has_room(&choice, ROOM_FOR_ALL)) {
        keep_longest(&choice);
    }
    VECTOR_FREE(&choice.slow_rows);
    return choice.details;
}
