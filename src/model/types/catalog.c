#include "model/types/catalog.h"

#include "format/tagged_number.h"

#include <inttypes.h>

/* What the first word of a key in track_index holds. */
enum track_key {
    KEY_TID,
    KEY_TID_TEXT,
    KEY_FIBER,
    KEY_COUNTER,
    KEY_NUMBERED
};

static uint64_t identity_key(struct identity identity) {
    return identity.text ? identity.text : (uint64_t)identity.number;
}

static process_id find_process(struct catalog *catalog, struct identity pid, uint64_t variant) {
    uint32_t *place =
        map_place(&catalog->process_index, identity_key(pid), variant << 1 | (pid.text != 0));
    if (*place == MAP_ABSENT) {
        *place = (process_id)catalog->processes.count;
        VECTOR_PUSH(&catalog->processes, (struct process){.pid = pid});
    }
    return *place;
}

/* The first instance of a pid also stands for it in sources that tell no instance. */
process_id catalog_process(struct catalog *catalog, struct identity pid, uint64_t instance) {
    process_id process = find_process(catalog, pid, 0);
    if (instance == 0) {
        return process;
    }
    uint64_t first_instance = catalog->processes.items[process].instance;
    if (first_instance != 0 && first_instance != instance) {
        process = find_process(catalog, pid, instance);
    }
    catalog->processes.items[process].instance = instance;
    return process;
}

track_id catalog_add_track(struct catalog *catalog, enum track_kind kind, process_id process) {
    VECTOR_PUSH(&catalog->tracks, (struct track){.kind = kind, .process = process, .parent = NONE});
    return (track_id)catalog->tracks.count - 1;
}

/* Finds the track with this key, or adds `track` under it. */
static track_id find_track(struct catalog *catalog, uint64_t key, uint32_t key_kind,
                           struct track track) {
    uint32_t *place = map_place(&catalog->track_index, key, map_pair(track.process, key_kind));
    if (*place == MAP_ABSENT) {
        *place = (track_id)catalog->tracks.count;
        track.parent = NONE;
        VECTOR_PUSH(&catalog->tracks, track);
    }
    return *place;
}

track_id catalog_thread(struct catalog *catalog, process_id process, struct identity tid) {
    struct track track = {.kind = TRACK_THREAD, .process = process, .tid = tid};
    return find_track(catalog, identity_key(tid), tid.text ? KEY_TID_TEXT : KEY_TID, track);
}

track_id catalog_fiber(struct catalog *catalog, process_id process, uint64_t number) {
    struct track track = {.kind = TRACK_FIBER, .process = process, .tid.number = (int64_t)number};
    return find_track(catalog, number, KEY_FIBER, track);
}

track_id catalog_counter(struct catalog *catalog, process_id process, string_id name,
                         string_id series) {
    struct track track = {
        .kind = TRACK_COUNTER, .process = process, .name = name, .series = series};
    return find_track(catalog, map_pair(name, series), KEY_COUNTER, track);
}

track_id catalog_numbered_track(struct catalog *catalog, enum track_kind kind, process_id process,
                                uint64_t number) {
    struct track track = {.kind = kind, .process = process};
    return find_track(catalog, number, KEY_NUMBERED + kind, track);
}

void catalog_describe_identity(const struct catalog *catalog, struct identity identity,
                               struct text *text) {
    if (identity.text) {
        text_add(text, catalog_text(catalog, identity.text));
    } else {
        text_format(text, "%" PRId64, identity.number);
    }
}

void catalog_describe_track(const struct catalog *catalog, track_id id, struct text *text) {
    const struct track *track = catalog_track(catalog, id);
    const char *name = catalog_text(catalog, track->name);
    switch (track->kind) {
    case TRACK_THREAD:
        text_format(text, track->name ? "%s (" : "%sthread ", name);
        catalog_describe_identity(catalog, track->tid, text);
        text_add(text, track->name ? ")" : "");
        break;
    case TRACK_FIBER:
        text_format(text, "fiber %s", name);
        if (!track->name) {
            text_format(text, "%" PRIu32, tagged_count((uint64_t)track->tid.number));
        }
        break;
    case TRACK_ASYNC:
        text_add(text, track->name ? name : "async");
        break;
    case TRACK_COUNTER:
        text_format(text, track->series ? "%s %s" : "%s%s", name,
                    catalog_text(catalog, track->series));
        break;
    }
}

struct map catalog_index_sole_locations(const struct catalog *catalog) {
    struct map index = {0};
    const struct span_location *locations = catalog->locations.items;
    for (size_t i = 0; i < catalog->locations.count; i++) {
        size_t known_count = index.count;
        uint32_t *place = map_place(&index, locations[i].category, locations[i].name);
        if (index.count > known_count) {
            *place = (uint32_t)i;
        } else if (*place != NONE && (locations[*place].file != locations[i].file ||
                                      locations[*place].line != locations[i].line)) {
            *place = NONE;
        }
    }
    return index;
}

void catalog_rewind(struct catalog *catalog) {
    catalog->sources.count = 0;
    catalog->metadata.count = 0;
    catalog->categories.count = 0;
    catalog->frames.count = 0;
    catalog->losses.count = 0;
    catalog->firings.count = 0;
    catalog->locations.count = 0;
    catalog->descriptions.count = 0;
}

void catalog_free(struct catalog *catalog) {
    string_pool_free(&catalog->strings);
    VECTOR_FREE(&catalog->sources);
    VECTOR_FREE(&catalog->processes);
    VECTOR_FREE(&catalog->tracks);
    VECTOR_FREE(&catalog->metadata);
    VECTOR_FREE(&catalog->categories);
    VECTOR_FREE(&catalog->frames);
    VECTOR_FREE(&catalog->losses);
    VECTOR_FREE(&catalog->firings);
    VECTOR_FREE(&catalog->locations);
    VECTOR_FREE(&catalog->descriptions);
    map_free(&catalog->process_index);
    map_free(&catalog->track_index);
    arena_free(&catalog->metadata_args);
    *catalog = (struct catalog){0};
}
