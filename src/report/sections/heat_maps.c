/* The heat maps of latency over time. */
#include "base/sort.h"
#include "report/page.h"

#include <math.h>

enum {
    MAX_CHARGES_OF_CELL = 8,
};

static bool charge_is_larger(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct heat_charge *)a)->ns > ((const struct heat_charge *)b)->ns;
}

/* [place, count, total, cause, time, cause, time...]. A sample's times are scaled to the total. */
static void write_cell(struct json_writer *json, size_t place, const struct heat_cell *cell) {
    json_begin_array(json, NULL);
    json_uint(json, NULL, place);
    json_uint(json, NULL, cell->count);
    json_int(json, NULL, cell->total_ns);
    VECTOR_SORT(&cell->charges, charge_is_larger, NULL);
    for (size_t i = 0; i < cell->charges.count && i < MAX_CHARGES_OF_CELL && cell->charged_ns;
         i++) {
        double share = cell->charges.items[i].ns / (double)cell->charged_ns;
        json_uint(json, NULL, cell->charges.items[i].cause);
        json_int(json, NULL, llround(share * (double)cell->total_ns));
    }
    json_end_array(json);
}

static void write_map(struct page *page, const struct heat_map *map) {
    const struct heat_maps *maps = &page->totals->heat_maps;
    struct json_writer *json = &page->json;
    json_begin_object(json, NULL);
    json_uint(json, "name", page_string(page, map->name));
    json_bool(json, "is_sampled", map->is_sampled);
    json_begin_array(json, "bounds_ns");
    for (size_t i = 0; i < map->bounds_ns.count; i++) {
        json_int(json, NULL, map->bounds_ns.items[i]);
    }
    json_end_array(json);
    json_begin_array(json, "causes");
    for (size_t i = 0; i < map->causes.count; i++) {
        string_id label = map->causes.items[i].label;
        json_begin_object(json, NULL);
        json_string(json, "kind", map->causes.items[i].kind);
        json_uint(json, "label",
                  page_text(page, string_text(&maps->labels, label),
                            string_length(&maps->labels, label)));
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "cells");
    for (size_t i = 0; i < heat_map_cell_count(maps, map); i++) {
        if (map->cells[i].count) {
            write_cell(json, i, &map->cells[i]);
        }
    }
    json_end_array(json);
    json_end_object(json);
}

void page_write_heat_maps(struct page *page) {
    const struct heat_maps *maps = &page->totals->heat_maps;
    json_begin_object(&page->json, "heat");
    json_int(&page->json, "first_ns", maps->first_ns);
    json_int(&page->json, "column_ns", maps->column_ns);
    json_uint(&page->json, "column_count", maps->column_count);
    json_begin_array(&page->json, "maps");
    for (size_t i = 0; i < maps->maps.count; i++) {
        write_map(page, &maps->maps.items[i]);
    }
    json_end_array(&page->json);
    json_end_object(&page->json);
}
