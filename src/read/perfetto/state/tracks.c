/* Writers repeat their descriptors, and a repeat changes only names. A descriptor that gives a uuid
 * another meaning, as the second of two joined files may, starts a new entry. */
#include "read/perfetto/state/tracks.h"

#include "base/hash.h"

static const struct track_entry blank_entry = {
    .parent = NONE,
    .process = NONE,
    .track = NONE,
    .scale.multiplier = 1,
};

static uint32_t add_entry(struct tracks *tracks, struct track_entry entry) {
    VECTOR_PUSH(&tracks->entries, entry);
    return (uint32_t)tracks->entries.count - 1;
}

uint32_t tracks_entry(struct tracks *tracks, uint64_t uuid) {
    uint32_t *index = map_place(&tracks->by_uuid, uuid, 0);
    if (*index == MAP_ABSENT) {
        struct track_entry entry = blank_entry;
        entry.uuid = uuid;
        /* Track 0 is the trace's own, and needs no descriptor. */
        entry.role = uuid ? ROLE_UNDESCRIBED : ROLE_SPANS;
        *index = add_entry(tracks, entry);
    }
    return *index;
}

process_id tracks_process(struct tracks *tracks, int64_t pid) {
    uint32_t process = map_get(&tracks->renumbered, (uint64_t)pid, 0);
    if (process != MAP_ABSENT) {
        return process;
    }
    return catalog_process(tracks->catalog, (struct identity){.number = pid}, 0);
}

track_id tracks_thread(struct tracks *tracks, process_id process, int64_t tid) {
    uint32_t index = map_get(&tracks->renumbered_tids, (uint64_t)tid, 0);
    struct identity true_tid = {.number =
                                    index == MAP_ABSENT ? tid : tracks->true_tids.items[index]};
    return catalog_thread(tracks->catalog, process, true_tid);
}

static string_id intern(struct tracks *tracks, struct wire text) {
    return wire_intern(text, &tracks->catalog->strings);
}

static bool parse_process(struct tracks *tracks, struct wire bytes, struct track_entry *entry) {
    int32_t pid = 0;
    struct wire name = {0};
    struct wire program = {0};
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == PROCESS_PID) {
            pid = (int32_t)field.value;
        } else if (field.tag == PROCESS_NAME && field.value) {
            name = field_bytes(&field);
        } else if (field.tag == PROCESS_COMMAND_LINE && !program.at) {
            program = field_bytes(&field);
        }
    }
    if (!wire_is_finished(bytes)) {
        return false;
    }
    entry->role = ROLE_PROCESS;
    entry->process = tracks_process(tracks, pid);
    struct process *process = &tracks->catalog->processes.items[entry->process];
    if (name.at || !process->name) {
        process->name = intern(tracks, name.at ? name : program);
    }
    return true;
}

static bool parse_thread(struct tracks *tracks, struct wire bytes, struct track_entry *entry,
                         struct thread_reference *reference) {
    int32_t pid = 0;
    int64_t tid = 0;
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == THREAD_PID) {
            pid = (int32_t)field.value;
        } else if (field.tag == THREAD_TID) {
            tid = (int64_t)field.value;
        } else if (field.tag == THREAD_NAME && field.value) {
            entry->name = intern(tracks, field_bytes(&field));
        } else if (field.tag == THREAD_REFERENCE_TIME_US) {
            reference->time_us = (int64_t)field.value;
        } else if (field.tag == THREAD_REFERENCE_CPU_US) {
            reference->cpu_us = (int64_t)field.value;
        }
    }
    if (!wire_is_finished(bytes)) {
        return false;
    }
    entry->role = ROLE_THREAD;
    entry->process = tracks_process(tracks, pid);
    entry->track = tracks_thread(tracks, entry->process, tid);
    if (entry->name) {
        catalog_track(tracks->catalog, entry->track)->name = entry->name;
    }
    return true;
}

static void set_counter_type(struct tracks *tracks, uint64_t type, struct track_entry *entry) {
    entry->scale.is_thread_time = type == COUNTER_TYPE_THREAD_TIME;
    if (!entry->name && (entry->scale.is_thread_time || type == COUNTER_TYPE_INSTRUCTIONS)) {
        const char *name = entry->scale.is_thread_time ? "thread_time" : "thread_instruction_count";
        entry->name = string_intern_text(&tracks->catalog->strings, name);
    }
}

static bool parse_counter(struct tracks *tracks, struct wire bytes, struct track_entry *entry) {
    struct string_pool *strings = &tracks->catalog->strings;
    struct text categories = {0};
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == COUNTER_TYPE) {
            set_counter_type(tracks, field.value, entry);
        } else if (field.tag == COUNTER_CATEGORY) {
            text_add(&categories, categories.count ? "," : "");
            text_append(&categories, (const char *)field.data, field.value);
        } else if (field.tag == COUNTER_UNIT && field.value < COUNTER_UNIT_COUNT && !entry->unit) {
            entry->unit = string_intern_text(strings, perfetto_unit_name((unsigned)field.value));
        } else if (field.tag == COUNTER_UNIT_NAME) {
            entry->unit = intern(tracks, field_bytes(&field));
        } else if (field.tag == COUNTER_MULTIPLIER && field.value) {
            entry->scale.multiplier = (int64_t)field.value;
        } else if (field.tag == COUNTER_IS_INCREMENTAL) {
            entry->scale.is_incremental = field.value;
        }
    }
    entry->role = ROLE_COUNTER;
    entry->category = string_intern(strings, text_string(&categories), categories.count);
    text_free(&categories);
    return wire_is_finished(bytes);
}

static bool parse_role(struct tracks *tracks, const struct field *detail, struct track_entry *entry,
                       struct thread_reference *reference) {
    switch (detail->tag) {
    case DESCRIPTOR_PROCESS:
        return parse_process(tracks, field_bytes(detail), entry);
    case DESCRIPTOR_THREAD:
        return parse_thread(tracks, field_bytes(detail), entry, reference);
    case DESCRIPTOR_COUNTER:
        return parse_counter(tracks, field_bytes(detail), entry);
    default:
        entry->role = ROLE_SPANS;
        return true;
    }
}

static bool is_repeat(const struct track_entry *known, const struct track_entry *entry) {
    if (known->role != entry->role) {
        return false;
    }
    if (entry->role == ROLE_THREAD) {
        return known->track == entry->track;
    }
    if (entry->role == ROLE_PROCESS) {
        return known->process == entry->process;
    }
    if (entry->parent != NONE && entry->parent != known->parent) {
        return false;
    }
    return entry->role != ROLE_COUNTER || entry->name == known->name;
}

static uint32_t store_entry(struct tracks *tracks, struct track_entry entry) {
    uint32_t index = tracks_entry(tracks, entry.uuid);
    struct track_entry *known = tracks_at(tracks, index);
    if (known->role == ROLE_UNDESCRIBED) {
        entry.must_wait = known->must_wait;
        *known = entry;
    } else if (!is_repeat(known, &entry)) {
        index = add_entry(tracks, entry);
        *map_place(&tracks->by_uuid, entry.uuid, 0) = index;
        tracks->reuse_count++;
    } else {
        known->scale = entry.scale;
        known->name = entry.name ? entry.name : known->name;
        if (known->track != NONE && entry.name) {
            catalog_track(tracks->catalog, known->track)->name = entry.name;
        }
    }
    return index;
}

uint32_t tracks_describe(struct tracks *tracks, struct wire descriptor,
                         struct thread_reference *reference) {
    struct track_entry entry = blank_entry;
    uint64_t parent_uuid = 0;
    struct field detail = {0};
    struct field field;
    while (wire_next(&descriptor, &field)) {
        switch (field.tag) {
        case DESCRIPTOR_UUID:
            entry.uuid = field.value;
            break;
        case DESCRIPTOR_PARENT_UUID:
            parent_uuid = field.value;
            break;
        case DESCRIPTOR_NAME:
        case DESCRIPTOR_STATIC_NAME:
        case DESCRIPTOR_ATRACE_NAME:
            entry.name = intern(tracks, field_bytes(&field));
            break;
        case DESCRIPTOR_PROCESS:
        case DESCRIPTOR_THREAD:
        case DESCRIPTOR_COUNTER:
            detail = detail.tag == DESCRIPTOR_THREAD ? detail : field;
            break;
        default:
            break;
        }
    }
    if (!wire_is_finished(descriptor) || !parse_role(tracks, &detail, &entry, reference)) {
        return NONE;
    }
    if (parent_uuid && entry.process == NONE) {
        entry.parent = tracks_entry(tracks, parent_uuid);
    }
    return store_entry(tracks, entry);
}

uint32_t tracks_describe_bare(struct tracks *tracks, enum track_role role, struct wire descriptor,
                              struct thread_reference *reference) {
    struct track_entry entry = blank_entry;
    bool is_whole = role == ROLE_THREAD ? parse_thread(tracks, descriptor, &entry, reference)
                                        : parse_process(tracks, descriptor, &entry);
    return is_whole ? add_entry(tracks, entry) : NONE;
}

/* Two files may use one uuid for different tracks, so the name is part of what finds one. */
static track_id find_numbered(struct catalog *catalog, const struct track_entry *entry,
                              track_id parent) {
    uint64_t number = hash_words(entry->uuid, map_pair(entry->name, parent));
    enum track_kind kind = entry->role == ROLE_COUNTER ? TRACK_COUNTER : TRACK_ASYNC;
    return catalog_numbered_track(catalog, kind, entry->process, number);
}

/* `parent` is NULL, a process, or resolved. */
static void make_track(struct tracks *tracks, struct track_entry *entry,
                       const struct track_entry *parent) {
    struct catalog *catalog = tracks->catalog;
    track_id above = NONE;
    if (parent) {
        entry->process = parent->process;
        above = parent->role == ROLE_PROCESS || parent->role == ROLE_COUNTER ? NONE : parent->track;
    }
    if (entry->role == ROLE_LANE && above != NONE) {
        entry->track = above;
        return;
    }
    size_t known_count = catalog->tracks.count;
    entry->track = entry->role == ROLE_FIBER && entry->process != NONE
                       ? catalog_fiber(catalog, entry->process, entry->fiber_number)
                       : find_numbered(catalog, entry, above);
    if (entry->track >= known_count) {
        struct track *track = catalog_track(catalog, entry->track);
        track->parent = above;
        track->name = entry->name;
        track->series = entry->series;
        track->category = entry->category;
        track->unit = entry->unit;
    }
}

static bool needs_track_as_parent(const struct track_entry *entry) {
    return entry->track == NONE && entry->role != ROLE_PROCESS;
}

/* Lists the entry and its unresolved ancestors. Fails on meeting one that has to wait. */
static bool find_path(struct tracks *tracks, uint32_t index, bool is_final) {
    tracks->path.count = 0;
    for (;;) {
        struct track_entry *entry = tracks_at(tracks, index);
        VECTOR_PUSH(&tracks->path, index);
        entry->is_on_path = true;
        if (!is_final && (entry->must_wait || entry->role == ROLE_UNDESCRIBED)) {
            return false;
        }
        if (entry->parent != NONE && tracks_at(tracks, entry->parent)->is_on_path) {
            entry->parent = NONE; /* a loop */
        }
        if (entry->parent == NONE || !needs_track_as_parent(tracks_at(tracks, entry->parent))) {
            return true;
        }
        index = entry->parent;
    }
}

bool tracks_resolve(struct tracks *tracks, uint32_t entry, bool is_final) {
    if (tracks_at(tracks, entry)->track != NONE) {
        return true;
    }
    bool is_resolvable = find_path(tracks, entry, is_final);
    for (size_t i = tracks->path.count; i-- > 0;) {
        struct track_entry *step = tracks_at(tracks, tracks->path.items[i]);
        step->is_on_path = false;
        if (is_resolvable) {
            make_track(tracks, step, step->parent == NONE ? NULL : tracks_at(tracks, step->parent));
        } else {
            step->must_wait = true; /* so that no chain is walked twice */
        }
    }
    return is_resolvable;
}

void tracks_free(struct tracks *tracks) {
    VECTOR_FREE(&tracks->entries);
    VECTOR_FREE(&tracks->path);
    map_free(&tracks->by_uuid);
    map_free(&tracks->renumbered);
    map_free(&tracks->renumbered_tids);
    VECTOR_FREE(&tracks->true_tids);
}
