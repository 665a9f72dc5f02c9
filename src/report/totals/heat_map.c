/* Lays out the heat maps' grids, and counts spans into them. */
#include "report/totals/heat_map.h"

#include "gc/gc_model.h"
#include "gc/intervals.h"

enum {
    MAX_MAPS = 24,
    MAX_CELLS = 24000, /* that are not empty, in all maps together */
    MAX_COLUMNS = 150,
    MAX_ROWS = 36,
    /* Spans that are this many times shorter than the median all share the lowest row. */
    MOST_SPREAD_BELOW_MEDIAN = 30,
};

/* Round numbers that divide a power of ten about evenly, in hundredths; the finest first. */
static const int64_t decade_scales[][21] = {
    {100, 110, 125, 140, 160, 180, 200, 225, 250, 280,
     320, 360, 400, 450, 500, 560, 630, 700, 800, 900},
    {100, 125, 160, 200, 250, 320, 400, 500, 630, 800},
    {100, 150, 200, 300, 500, 700},
    {100, 200, 500},
    {100},
};
enum {
    SCALE_ONE_TWO_FIVE = 3
};

/* The least number of a scale that is more than `ns`. */
static int64_t scale_next(const int64_t *scale, int64_t ns) {
    for (int64_t decade = 1; decade <= INT64_MAX / 1000; decade *= 10) {
        for (const int64_t *step = scale; *step; step++) {
            if (decade * *step / 100 > ns) {
                return decade * *step / 100;
            }
        }
    }
    return INT64_MAX;
}

static void choose_bounds(struct heat_map *map, int64_t min_ns, int64_t max_ns) {
    for (size_t i = 0; i < COUNT_OF(decade_scales); i++) {
        map->bounds_ns.count = 0;
        int64_t bound_ns = 0;
        while (scale_next(decade_scales[i], bound_ns) <= min_ns && bound_ns < INT64_MAX) {
            bound_ns = scale_next(decade_scales[i], bound_ns);
        }
        VECTOR_PUSH(&map->bounds_ns, bound_ns);
        do {
            bound_ns = scale_next(decade_scales[i], bound_ns);
            VECTOR_PUSH(&map->bounds_ns, bound_ns);
        } while (bound_ns <= max_ns && bound_ns < INT64_MAX);
        if (map->bounds_ns.count <= MAX_ROWS + 1) {
            return;
        }
    }
}

void heat_maps_add_name(struct heat_maps *maps, const struct summary *summary, string_id name) {
    VECTOR_EXTEND(&maps->map_of_name, (size_t)name + 1);
    if (maps->maps.count == MAX_MAPS || maps->map_of_name.items[name] ||
        gc_model_uses_name(catalog_text(maps->catalog, name))) {
        return;
    }
    struct heat_map map = {.name = name};
    int64_t min_ns = INT64_MAX;
    int64_t median_ns = INT64_MAX;
    int64_t max_ns = 0;
    for (size_t i = 0; i < summary->rows.count; i++) {
        const struct summary_row *row = &summary->rows.items[i];
        if (row->name == name && row->count) {
            map.count += row->count;
            min_ns = time_min(min_ns, row->distribution.min_ns);
            median_ns = time_min(median_ns, row->distribution.p50_ns);
            max_ns = time_max(max_ns, row->distribution.max_ns);
        }
    }
    if (map.count >= HEAT_MAP_LEAST_SPANS) {
        choose_bounds(&map, time_max(min_ns, median_ns / MOST_SPREAD_BELOW_MEDIAN), max_ns);
        if (min_ns < map.bounds_ns.items[0]) {
            map.bounds_ns.items[0] = 0;
        }
        map.cells = memory_allocate(heat_map_cell_count(maps, &map), sizeof *map.cells);
        for (size_t i = 0; i < heat_map_cell_count(maps, &map); i++) {
            map.cells[i].longest = NO_EXAMPLE;
        }
        VECTOR_PUSH(&maps->maps, map);
        maps->map_of_name.items[name] = (uint32_t)maps->maps.count;
    }
}

struct heat_map *heat_maps_find(const struct heat_maps *maps, string_id name) {
    uint32_t number = name < maps->map_of_name.count ? maps->map_of_name.items[name] : 0;
    return number && number <= maps->maps.count ? &maps->maps.items[number - 1] : NULL;
}

struct heat_cell *heat_map_cell(const struct heat_maps *maps, const struct heat_map *map,
                                const struct span *span) {
    size_t row = 0;
    while (row + 2 < map->bounds_ns.count && span->duration_ns >= map->bounds_ns.items[row + 1]) {
        row++;
    }
    int64_t since_ns = span->start_ns - maps->trace_start_ns - maps->first_ns;
    int64_t column =
        time_min(time_max(since_ns, 0) / maps->column_ns, (int64_t)maps->column_count - 1);
    return &map->cells[row * maps->column_count + (size_t)column];
}

bool heat_maps_add(struct heat_maps *maps, const struct span *span) {
    const struct heat_map *map = heat_maps_find(maps, span->name);
    if (!map) {
        return false;
    }
    struct heat_cell *cell = heat_map_cell(maps, map, span);
    cell->count++;
    cell->total_ns = add_saturating(cell->total_ns, span->duration_ns);
    return example_raise(&cell->longest, span->duration_ns);
}

void heat_maps_offer_example(struct heat_maps *maps, const struct span *span, uint32_t row) {
    const struct heat_map *map = heat_maps_find(maps, span->name);
    if (map) {
        example_offer(&heat_map_cell(maps, map, span)->longest, span->duration_ns, row);
    }
}

static void heat_map_free(const struct heat_maps *maps, struct heat_map *map) {
    for (size_t i = 0; i < heat_map_cell_count(maps, map); i++) {
        VECTOR_FREE(&map->cells[i].charges);
    }
    memory_free(map->cells);
    VECTOR_FREE(&map->bounds_ns);
    VECTOR_FREE(&map->causes);
}

void heat_maps_drop_excess(struct heat_maps *maps) {
    size_t filled_count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < maps->maps.count; i++) {
        struct heat_map *map = &maps->maps.items[i];
        for (size_t cell = 0; cell < heat_map_cell_count(maps, map); cell++) {
            filled_count += map->cells[cell].count > 0;
        }
        if (filled_count <= MAX_CELLS) {
            kept++;
        } else {
            heat_map_free(maps, map);
        }
    }
    maps->maps.count = kept;
}

struct heat_maps heat_maps_create(const struct catalog *catalog, int64_t from_ns, int64_t to_ns) {
    struct heat_maps maps = {
        .catalog = catalog,
        .trace_start_ns = catalog->life.first_ns,
        .column_ns = scale_next(decade_scales[SCALE_ONE_TWO_FIVE], (to_ns - from_ns) / MAX_COLUMNS),
    };
    maps.first_ns = from_ns - from_ns % maps.column_ns;
    maps.column_count = (size_t)((to_ns - maps.first_ns) / maps.column_ns) + 1;
    return maps;
}

void heat_maps_free(struct heat_maps *maps) {
    for (size_t i = 0; i < maps->maps.count; i++) {
        heat_map_free(maps, &maps->maps.items[i]);
    }
    VECTOR_FREE(&maps->maps);
    VECTOR_FREE(&maps->map_of_name);
    string_pool_free(&maps->labels);
}
