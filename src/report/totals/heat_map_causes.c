/* Charges the time in each cell of the heat maps to its causes. A cell with many spans is judged by
 * a random sample of them, which is the same for the same trace. */
#include "base/hash.h"
#include "report/totals/counted.h"
#include "report/totals/heat_map.h"

enum {
    /* A map of no more spans than this is exact. */
    MAX_EXACT_SPANS = 20000,
    SAMPLE_OF_CELL = 32,
};

struct charging {
    struct heat_maps *maps;
    const struct trace *trace;
    struct time_ranges whole_ranges;
    struct explainer *explainer;
    struct map cause_index;  /* (the map's name, label) */
    struct map charge_index; /* (cell, cause) */
    struct text label;
};

/* Selection sampling: each of a cell's spans is as likely, and exactly enough are taken. */
static bool take_into_sample(const struct heat_map *map, struct heat_cell *cell, uint32_t span) {
    uint64_t left_count = cell->left_count--;
    if (map->count <= MAX_EXACT_SPANS) {
        cell->taken_count++;
        return true;
    }
    uint64_t luck = hash_words(hash_words(span, 0), span);
    bool is_taken = luck % left_count < SAMPLE_OF_CELL - cell->taken_count;
    cell->taken_count += is_taken;
    return is_taken;
}

static uint32_t cause_number(struct charging *charging, struct heat_map *map,
                             const struct cause *cause) {
    charging->label.count = 0;
    cause_identify(cause, &charging->label);
    string_id label =
        string_intern(&charging->maps->labels, charging->label.items, charging->label.count);
    uint32_t *number = map_place(&charging->cause_index, map->name, label);
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)map->causes.count;
        VECTOR_PUSH(&map->causes, (struct heat_cause){cause_kind_name(cause->kind), label});
    }
    return *number;
}

static void charge_span(struct charging *charging, struct heat_map *map, struct heat_cell *cell,
                        uint32_t span) {
    const struct causes *causes = explain_span(charging->explainer, span);
    for (size_t i = 0; i < causes->count; i++) {
        uint32_t cause = cause_number(charging, map, &causes->items[i]);
        uint32_t *place = map_place(&charging->charge_index, (uintptr_t)cell, cause);
        if (*place == MAP_ABSENT) {
            *place = (uint32_t)cell->charges.count;
            VECTOR_PUSH(&cell->charges, (struct heat_charge){.cause = cause});
        }
        cell->charges.items[*place].ns += causes->items[i].extra_ns;
    }
    cell->charged_ns = add_saturating(cell->charged_ns, charging->trace->spans.duration_ns[span]);
}

/* NULL unless the span is in a map, and all that happened while it lasted is known. */
static struct heat_cell *chargeable_cell(const struct charging *charging, uint32_t row) {
    const struct heat_map *map = heat_maps_find(charging->maps, charging->trace->spans.name[row]);
    if (!map || !row_is_counted(charging->trace, row)) {
        return NULL;
    }
    struct span span = span_of_row(charging->trace, row);
    struct time_ranges ranges = charging->whole_ranges;
    size_t next = time_ranges_next(ranges, span.start_ns + span.duration_ns);
    bool is_whole = next < ranges.count && ranges.items[next].from_ns <= span.start_ns;
    return is_whole ? heat_map_cell(charging->maps, map, &span) : NULL;
}

static void mark_sampled_maps(struct heat_maps *maps) {
    for (size_t i = 0; i < maps->maps.count; i++) {
        struct heat_map *map = &maps->maps.items[i];
        for (size_t cell = 0; cell < heat_map_cell_count(maps, map); cell++) {
            map->is_sampled |= map->cells[cell].taken_count < map->cells[cell].count;
        }
    }
}

void heat_maps_charge(struct heat_maps *maps, const struct trace *trace,
                      struct time_ranges whole_ranges, struct explainer *explainer) {
    struct charging charging = {maps, trace, whole_ranges, .explainer = explainer};
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        struct heat_cell *cell = chargeable_cell(&charging, row);
        if (cell) {
            cell->left_count++;
        }
    }
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        struct heat_cell *cell = chargeable_cell(&charging, row);
        struct heat_map *map = heat_maps_find(maps, trace->spans.name[row]);
        if (cell && take_into_sample(map, cell, row)) {
            charge_span(&charging, map, cell, row);
        }
    }
    mark_sampled_maps(maps);
    map_free(&charging.cause_index);
    map_free(&charging.charge_index);
    text_free(&charging.label);
}
