/* Writes what the timeline tells of a thread's state: its name, its page faults, and for a lock the
 * thread that held it and that thread's span. */
#include "report/timeline/detail.h"
#include "report/timeline/encoder.h"

enum {
    MAX_STATE_DETAILS = 40000,
};

/* The category is the word that explain and SQL use, so a search for it finds these. */
static const struct {
    const char *category;
    const char *name;
} activities[] = {
    [THREAD_RUNNING] = {"running", "running, with page faults"},
    [THREAD_CPU_WAIT] = {"cpu_wait", "waiting for a CPU"},
    [THREAD_LOCK] = {"lock", "waiting for a lock"},
    [THREAD_IO] = {"io", "waiting for I/O"},
    [THREAD_SLEEP] = {"sleep", "sleeping"},
    [THREAD_BLOCKED] = {"blocked", "blocked"},
    [THREAD_OFF_CPU] = {"off_cpu", "off the CPU"},
};

struct label_record encoder_state_label(struct encoder *encoder, const struct thread_state *state) {
    struct page *page = encoder->page;
    struct text *name = &encoder->scratch;
    name->count = 0;
    text_add(name, activities[state->activity].name);
    if (state->flags & STATE_THROTTLED) {
        text_add(name, " (throttled)");
    }
    if (state->call && state->activity != THREAD_LOCK) {
        text_format(name, " in %s", catalog_text(&page->trace->catalog, state->call));
    }
    if (state->target) {
        text_format(name, " (%s)",
                    page_file_name(catalog_text(&page->trace->catalog, state->target)));
    }
    return (struct label_record){
        .name = page_text(page, name->items, name->count),
        .category = string_intern_text(&page->strings, activities[state->activity].category),
    };
}

static void write_state(struct encoder *encoder, uint32_t item, const struct thread_state *state) {
    struct page *page = encoder->page;
    uint32_t row = detail_holder_span(page, state);
    uint32_t holder_item = row == NONE ? MAP_ABSENT : map_get(&encoder->item_of_row, row, 0);
    json_begin_array(&page->json, NULL);
    json_uint(&page->json, NULL, item);
    json_uint(&page->json, NULL, state->page_faults);
    json_uint(&page->json, NULL, state->holder == NONE ? 0 : page_track(page, state->holder));
    json_int(&page->json, NULL, holder_item == MAP_ABSENT ? UNKNOWN : holder_item);
    json_end_array(&page->json);
}

/* If they are too many, the longest have theirs. */
void encoder_write_states(struct encoder *encoder) {
    const struct thread_state *states = encoder->page->trace->thread_states.items;
    struct duration_scale scale = {0};
    VECTOR(uint32_t) items = {0};
    for (uint32_t item = 0; item < encoder->items.count; item++) {
        uint32_t index = encoder_source(encoder, item, LANE_STATES);
        if (index != NONE && (states[index].holder != NONE || states[index].page_faults)) {
            VECTOR_PUSH(&items, item);
            duration_scale_add(&scale, encoder->items.items[item].duration_ns);
        }
    }
    int64_t border_ns =
        duration_scale_border_ns(&scale, page_room(encoder->page, MAX_STATE_DETAILS));
    json_begin_array(&encoder->page->json, "states");
    for (size_t i = 0; i < items.count; i++) {
        const struct item_record *record = &encoder->items.items[items.items[i]];
        if (record->duration_ns > border_ns) {
            write_state(encoder, items.items[i], &states[record->source]);
        }
    }
    json_end_array(&encoder->page->json);
    VECTOR_FREE(&items);
}
