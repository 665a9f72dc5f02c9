#include "model/types/catalog_queries.h"

#include <string.h>

struct source catalog_combined_source(const struct catalog *catalog) {
    struct source all = catalog->sources.count > 0 ? catalog->sources.items[0] : (struct source){0};
    for (size_t i = 1; i < catalog->sources.count; i++) {
        const struct source *source = &catalog->sources.items[i];
        all.format = strcmp(all.format, source->format) == 0 ? all.format : "mixed";
        all.state = source->state > all.state ? source->state : all.state;
        all.dropped += source->dropped;
        all.dropped_parts += source->dropped_parts;
        all.overwritten += source->overwritten;
        all.too_short += source->too_short;
        all.missed_triggers += source->missed_triggers;
        all.stopped_early |= source->stopped_early;
    }
    return all;
}

int64_t catalog_unix_start_ns(const struct catalog *catalog) {
    int64_t offset_ns = catalog->sources.items[0].wall_offset_ns;
    bool is_known = catalog->life.known && offset_ns != UNKNOWN;
    return is_known ? add_saturating(catalog->life.first_ns, offset_ns) : UNKNOWN;
}

int64_t catalog_last_alive_ns(const struct catalog *catalog) {
    int64_t last_ns = catalog->life.last_ns;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        int64_t alive_ns = catalog->processes.items[i].last_alive_ns;
        last_ns = alive_ns && alive_ns > last_ns ? alive_ns : last_ns;
    }
    return last_ns;
}

int64_t track_last_alive_ns(const struct catalog *catalog, track_id track) {
    process_id id = catalog_track(catalog, track)->process;
    if (id == NONE || !catalog->processes.items[id].last_alive_ns) {
        return catalog->life.last_ns;
    }
    const struct process *process = &catalog->processes.items[id];
    bool has_later_event = process->life.known && process->life.last_ns > process->last_alive_ns;
    return has_later_event ? process->life.last_ns : process->last_alive_ns;
}

bool track_stopped_early(const struct catalog *catalog, track_id track) {
    process_id id = catalog_track(catalog, track)->process;
    return id != NONE && catalog->processes.items[id].stopped_early;
}

struct extent catalog_held_window(const struct catalog *catalog, struct time_range wanted) {
    int64_t alive_ns = catalog_last_alive_ns(catalog);
    struct extent window = {
        .known = catalog->life.known,
        .first_ns =
            wanted.from_ns > catalog->life.first_ns ? wanted.from_ns : catalog->life.first_ns,
        .last_ns = wanted.to_ns < alive_ns ? wanted.to_ns : alive_ns,
    };
    bool has_wrapped = catalog_combined_source(catalog).overwritten > 0;
    for (size_t i = 0; has_wrapped && i < catalog->losses.count; i++) {
        int64_t end_ns = catalog->losses.items[i].end_ns;
        if (end_ns > window.first_ns && end_ns < window.last_ns) {
            window.first_ns = end_ns;
        }
    }
    window.first_ns = window.first_ns < window.last_ns ? window.first_ns : window.last_ns;
    return window;
}

struct extent catalog_within_window(const struct catalog *catalog, struct extent extent) {
    if (catalog->window.known) {
        extent.first_ns = time_max(extent.first_ns, catalog->window.first_ns);
        extent.last_ns = time_min(extent.last_ns, catalog->window.last_ns);
    }
    extent.known &= extent.first_ns <= extent.last_ns;
    return extent;
}

struct map catalog_index_locations(const struct catalog *catalog) {
    const struct span_location *locations = catalog->locations.items;
    struct map index = {0};
    for (uint32_t i = 0; i < catalog->locations.count; i++) {
        *map_place(&index, locations[i].category, locations[i].name) = i;
    }
    for (uint32_t i = 0; i < catalog->locations.count; i++) {
        uint32_t kept = map_get(&index, locations[i].category, locations[i].name);
        if (kept != MAP_ABSENT && (locations[kept].file != locations[i].file ||
                                   locations[kept].line != locations[i].line)) {
            map_remove(&index, locations[i].category, locations[i].name);
        }
    }
    return index;
}

const struct span_location *catalog_find_location(const struct catalog *catalog,
                                                  const struct map *index, string_id category,
                                                  string_id name) {
    uint32_t found = map_get(index, category, name);
    return found == MAP_ABSENT ? NULL : &catalog->locations.items[found];
}
