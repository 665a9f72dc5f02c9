/* Writes what the timeline tells of a pause: its cycle, and the phases that ran in it.
 * If the pauses are too many, the longest have these. */
#include "base/bisect.h"
#include "base/sort.h"
#include "report/timeline/encoder.h"

#include <string.h>

enum {
    MAX_PAUSE_DETAILS = 12000,
    MAX_PHASES_OF_PAUSE = 6,
};

struct phase_time {
    const char *name;
    int64_t self_ns;
};

struct pause_details {
    uint32_t item;
    const struct gc_pause *pause;
    VECTOR(struct phase_time) phases;
};

typedef VECTOR(struct pause_details) details_vector;

static bool pause_is_longer(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct pause_details *)a)->pause->duration_ns >
           ((const struct pause_details *)b)->pause->duration_ns;
}

static details_vector choose_pauses(const struct encoder *encoder) {
    details_vector chosen = {0};
    for (uint32_t item = 0; item < encoder->items.count; item++) {
        uint32_t index = encoder_source(encoder, item, LANE_PAUSES);
        if (index != NONE) {
            const struct gc_pause *pause = &encoder->page->gc->pauses.items[index];
            VECTOR_PUSH(&chosen, (struct pause_details){.item = item, .pause = pause});
        }
    }
    VECTOR_SORT(&chosen, pause_is_longer, NULL);
    size_t room = page_room(encoder->page, MAX_PAUSE_DETAILS);
    chosen.count = chosen.count < room ? chosen.count : room;
    return chosen;
}

/* The index of the pause that a phase ran in, or NONE. */
static uint32_t pause_of_phase(const struct gc_model *gc, const struct gc_phase *phase) {
    if (phase->collector == NONE || phase->start_ns == UNKNOWN ||
        (phase->time != GC_TIME_PAUSE && phase->time != GC_TIME_PARALLEL)) {
        return NONE;
    }
    struct gc_range pauses = gc->collectors.items[phase->collector].pauses;
    int64_t middle_ns = phase->start_ns + phase->duration_ns / 2;
    uint32_t after = (uint32_t)PARTITION_POINT(i, pauses.first, pauses.first + pauses.count,
                                               gc->pauses.items[i].start_ns <= middle_ns);
    if (after == pauses.first) {
        return NONE;
    }
    const struct gc_pause *pause = &gc->pauses.items[after - 1];
    return middle_ns <= pause->start_ns + pause->duration_ns ? after - 1 : NONE;
}

static void add_phase(struct pause_details *details, const struct gc_phase *phase) {
    for (size_t i = 0; i < details->phases.count; i++) {
        if (strcmp(details->phases.items[i].name, phase->name) == 0) {
            details->phases.items[i].self_ns += phase->self_ns;
            return;
        }
    }
    VECTOR_PUSH(&details->phases, (struct phase_time){phase->name, phase->self_ns});
}

static void gather_phases(const struct gc_model *gc, details_vector *chosen) {
    struct map index = {0};
    for (uint32_t i = 0; i < chosen->count; i++) {
        *map_place(&index, (uint64_t)(chosen->items[i].pause - gc->pauses.items), 0) = i;
    }
    for (size_t i = 0; i < gc->phases.count; i++) {
        const struct gc_phase *phase = &gc->phases.items[i];
        uint32_t found = map_get(&index, pause_of_phase(gc, phase), 0);
        if (found < chosen->count && phase->name && phase->self_ns > 0) {
            add_phase(&chosen->items[found], phase);
        }
    }
    map_free(&index);
}

static string_id optional_text(struct page *page, const char *text) {
    return text ? page_text(page, text, strlen(text)) : 0;
}

static void write_cycle(struct page *page, const struct gc_cycle *cycle) {
    struct json_writer *json = &page->json;
    json_begin_array(json, NULL);
    json_int(json, NULL, cycle->id);
    json_uint(json, NULL, optional_text(page, cycle->kind));
    json_uint(json, NULL, optional_text(page, cycle->cause));
    json_bool(json, NULL, cycle->flags & GC_FORCED);
    json_int(json, NULL, cycle->duration_ns);
    json_uint(json, NULL, cycle->pauses.count);
    json_int(json, NULL, cycle->heap_before_bytes);
    json_int(json, NULL, cycle->heap_after_bytes);
    json_end_array(json);
}

static bool phase_is_longer(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct phase_time *)a)->self_ns > ((const struct phase_time *)b)->self_ns;
}

static void write_pause(struct page *page, struct pause_details *details) {
    struct json_writer *json = &page->json;
    json_begin_array(json, NULL);
    json_uint(json, NULL, details->item);
    if (details->pause->cycle == NONE) {
        json_null(json, NULL);
    } else {
        write_cycle(page, &page->gc->cycles.items[details->pause->cycle]);
    }
    VECTOR_SORT(&details->phases, phase_is_longer, NULL);
    json_begin_array(json, NULL);
    for (size_t i = 0; i < details->phases.count && i < MAX_PHASES_OF_PAUSE; i++) {
        json_begin_array(json, NULL);
        json_uint(json, NULL, optional_text(page, details->phases.items[i].name));
        json_int(json, NULL, details->phases.items[i].self_ns);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_array(json);
}

void encoder_write_pauses(struct encoder *encoder) {
    details_vector chosen = choose_pauses(encoder);
    gather_phases(encoder->page->gc, &chosen);
    json_begin_array(&encoder->page->json, "pauses");
    for (size_t i = 0; i < chosen.count; i++) {
        write_pause(encoder->page, &chosen.items[i]);
        VECTOR_FREE(&chosen.items[i].phases);
    }
    json_end_array(&encoder->page->json);
    VECTOR_FREE(&chosen);
}
