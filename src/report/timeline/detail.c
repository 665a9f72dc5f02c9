/* Chooses the spans that the timeline must show one by one.
 *
 * First come the spans that other sections lead to, and the holders of locks. Then, while there is
 * room: the slow spans of each name, what they lie in and are linked to, what the slowest of them
 * hold, and the longest of the rest. */
#include "report/timeline/detail.h"

#include "base/sort.h"
#include "report/sections/tails.h"

enum {
    /* Running totals: each step may fill the page up to its figure. The slow spans' room is the
     * same on every page, and the rest are scaled by page_room(). */
    ROOM_FOR_SLOW = 125000,
    ROOM_FOR_SURROUNDINGS = 160000,
    ROOM_FOR_DESCENDANTS = 200000,
    ROOM_FOR_ALL = 220000,

    MAX_HOLDERS = 5000,
    MAX_DESCENDANTS = 1000, /* of one span */
};

struct choice {
    const struct page *page;
    const struct trace *trace;
    uint8_t *details;
    size_t kept_count;
    VECTOR(uint32_t) slow_rows;
};

static void keep(struct choice *choice, uint32_t row, enum detail detail) {
    if (row == NONE) {
        return;
    }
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

static bool is_slow(const struct choice *choice, uint32_t row) {
    const struct span_columns *spans = &choice->trace->spans;
    return totals_is_slow(choice->page->totals, spans->name[row], spans->duration_ns[row]) &&
           row_is_counted(choice->trace, row);
}

/* If even the slow ones are too many, the longest of them are kept. */
static void keep_slow(struct choice *choice) {
    const struct trace *trace = choice->trace;
    struct duration_scale scale = {0};
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (is_slow(choice, row)) {
            duration_scale_add(&scale, trace->spans.duration_ns[row]);
        }
    }
    size_t room = choice->kept_count < ROOM_FOR_SLOW ? ROOM_FOR_SLOW - choice->kept_count : 0;
    int64_t border_ns = duration_scale_border_ns(&scale, room);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (is_slow(choice, row) && trace->spans.duration_ns[row] > border_ns) {
            keep(choice, row, DETAIL_SLOW);
        }
    }
    for (uint32_t row = 0; row < trace->spans.count && choice->kept_count < ROOM_FOR_SLOW; row++) {
        if (is_slow(choice, row)) {
            keep(choice, row, DETAIL_SLOW);
        }
    }
}

uint32_t detail_holder_span(const struct page *page, const struct thread_state *state) {
    if (state->holder == NONE) {
        return NONE;
    }
    return track_lookup_main_span(page->lookup, state->holder, state->start_ns, state->end_ns);
}

/* Of the longest waits. */
static void keep_holders(struct choice *choice) {
    const struct trace *trace = choice->trace;
    struct duration_scale scale = {0};
    for (size_t i = 0; i < trace->thread_states.count; i++) {
        const struct thread_state *state = &trace->thread_states.items[i];
        if (state->holder != NONE) {
            duration_scale_add(&scale, state->end_ns - state->start_ns);
        }
    }
    int64_t border_ns = duration_scale_border_ns(&scale, MAX_HOLDERS);
    for (size_t i = 0; i < trace->thread_states.count; i++) {
        const struct thread_state *state = &trace->thread_states.items[i];
        if (state->end_ns - state->start_ns > border_ns) {
            keep(choice, detail_holder_span(choice->page, state), DETAIL_KEPT);
        }
    }
}

static void keep_descendants(struct choice *choice, uint32_t row) {
    const struct span_columns *spans = &choice->trace->spans;
    struct span_rows rows = trace_track_spans(choice->trace, spans->track[row]);
    size_t first = track_lookup_position(choice->page->lookup, row);
    for (size_t i = first; i < rows.count && i < first + MAX_DESCENDANTS; i++) {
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

static void keep_explained(struct choice *choice, const struct explanation *explanation) {
    for (size_t i = 0; i < explanation->worst_count; i++) {
        keep(choice, explanation->worst[i].row, DETAIL_WORST);
    }
    for (size_t i = 0; i < explanation->causes.count && i < TAIL_MAX_CAUSES; i++) {
        keep(choice, explanation->causes.items[i].example, DETAIL_WORST);
    }
    for (size_t i = 0; i < explanation->meanwhile.count; i++) {
        keep(choice, explanation->meanwhile.items[i].example, DETAIL_WORST);
    }
}

static void keep_histogram_examples(struct choice *choice) {
    const struct span_table *table = &choice->page->totals->table;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct span_table_row *row = &table->rows.items[i];
        keep(choice, span_table_longest(row), DETAIL_WORST);
        for (size_t bucket = 0; bucket < row->histogram.count; bucket++) {
            keep(choice, row->longest[bucket].row, DETAIL_KEPT);
        }
    }
}

static void keep_heat_map_examples(struct choice *choice) {
    const struct heat_maps *maps = &choice->page->totals->heat_maps;
    for (size_t i = 0; i < maps->maps.count; i++) {
        const struct heat_map *map = &maps->maps.items[i];
        for (size_t cell = 0; cell < heat_map_cell_count(maps, map); cell++) {
            keep(choice, map->cells[cell].longest.row, DETAIL_KEPT);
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
        keep_explained(&choice, &page->tails->items[i]);
    }
    keep_histogram_examples(&choice);
    keep_heat_map_examples(&choice);
    keep_holders(&choice);
    keep_slow(&choice);
    VECTOR_SORT(&choice.slow_rows, matters_more, &choice);
    keep_surroundings(&choice);
    if (has_room(&choice, ROOM_FOR_ALL)) {
        keep_longest(&choice);
    }
    VECTOR_FREE(&choice.slow_rows);
    return choice.details;
}
