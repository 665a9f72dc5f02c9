#include "read/etch/play/replay.h"

#include <inttypes.h>

struct site *replay_site(struct replay *replay, uint32_t number) {
    struct site_table *table = &replay->sites;
    number %= RECORD_SITE_LIMIT;
    if (number < table->sites.count &&
        (table->sites.items[number].is_known || table->sites.items[number].name)) {
        return &table->sites.items[number];
    }
    const struct etch_file *file = replay->stream->file;
    warnings_note(file->warnings, "lost_name",
                  "%s: a name is missing from the file; its events are called \"(lost name %" PRIu32
                  ")\", and have no values",
                  file->name, number);
    return sites_make_up(table, number);
}

void replay_locate(struct replay *replay, struct site *site) {
    if (site->is_located || !site->file) {
        return;
    }
    site->is_located = true;
    if (map_add(&replay->commons->location_index, map_pair(site->category, site->name),
                map_pair(site->file, site->line))) {
        VECTOR_PUSH(&replay->catalog->locations,
                    (struct span_location){site->category, site->name, site->file, site->line});
    }
}

void replay_add_definitions(struct replay *replay) {
    for (size_t i = 0; i < replay->sites.locations.count; i++) {
        replay_locate(replay, &replay->sites.locations.items[i]);
    }
    for (size_t i = 0; i < replay->sites.definitions.count; i++) {
        const struct definition *definition = &replay->sites.definitions.items[i];
        if (definition->kind != ENTRY_CATEGORY) {
            continue;
        }
        if (map_add(&replay->commons->description_index, definition->subject, 0)) {
            struct category_description description = {definition->subject, definition->text,
                                                       definition->tags};
            VECTOR_PUSH(&replay->catalog->descriptions, description);
        }
    }
}

struct stacks_decoder *replay_commons_stacks(struct replay_commons *commons,
                                             struct builder *builder) {
    if (!commons->stacks) {
        commons->stacks = stacks_decoder_create(builder);
    }
    return commons->stacks;
}

void replay_commons_free(struct replay_commons *commons) {
    map_free(&commons->generation_index);
    VECTOR_FREE(&commons->first_generations);
    map_free(&commons->location_index);
    map_free(&commons->description_index);
    VECTOR_FREE(&commons->covered);
    stacks_decoder_free(commons->stacks);
}
