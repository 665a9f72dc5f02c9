/* Tells what the collectors did to one thread, for any stretch of time.
 *
 * A pause of the whole process is kept once, not once a thread, so the answer is put together from
 * layers: each shows through only where those before it have a gap. */
#include "gc/draft.h"

enum layer {
    LAYER_PROCESS_PAUSES,
    LAYER_THREAD_PAUSES,
    LAYER_THREAD_WORK,
    LAYER_COUNT,
};

struct question {
    const struct gc_model *model;
    uint64_t keys[LAYER_COUNT];
    struct gc_delays *delays;
};

static void layer_add(struct gc_model *model, enum layer layer, uint32_t owner,
                      struct gc_delay delay) {
    struct interval interval = {
        .key = map_pair(layer, owner),
        .start_ns = delay.start_ns,
        .end_ns = delay.end_ns,
        .tag = delay.collector * GC_TIME_COUNT + delay.time,
    };
    intervals_add(&model->delays, interval);
}

void gc_note_delay(struct gc_model *model, track_id track, struct gc_delay delay) {
    layer_add(model, LAYER_THREAD_WORK, track, delay);
}

void gc_index_delays(struct gc_model *model) {
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        if (pause->start_ns == UNKNOWN) {
            continue;
        }
        struct gc_delay delay = {pause->start_ns, pause->start_ns + pause->duration_ns,
                                 pause->collector, GC_TIME_PAUSE};
        if (pause->flags & GC_THREAD_LOCAL) {
            layer_add(model, LAYER_THREAD_PAUSES, pause->track, delay);
        } else {
            process_id process = model->collectors.items[pause->collector].process;
            layer_add(model, LAYER_PROCESS_PAUSES, process, delay);
        }
    }
    intervals_finish(&model->delays);
}

static void answer(const struct question *question, enum layer layer, int64_t from_ns,
                   int64_t to_ns) {
    if (layer == LAYER_COUNT) {
        return;
    }
    struct interval_slice found =
        intervals_within(&question->model->delays, question->keys[layer], from_ns, to_ns);
    for (size_t i = 0; i < found.count; i++) {
        struct interval cut = interval_cut(found.items[i], from_ns, to_ns);
        answer(question, layer + 1, from_ns, cut.start_ns);
        struct gc_delay delay = {cut.start_ns, cut.end_ns, cut.tag / GC_TIME_COUNT,
                                 cut.tag % GC_TIME_COUNT};
        VECTOR_PUSH(question->delays, delay);
        from_ns = cut.end_ns;
    }
    answer(question, layer + 1, from_ns, to_ns);
}

void gc_model_delays(const struct gc_model *model, const struct catalog *catalog, track_id track,
                     int64_t from_ns, int64_t to_ns, struct gc_delays *delays) {
    delays->count = 0;
    struct question question = {
        .model = model,
        .keys = {map_pair(LAYER_PROCESS_PAUSES, catalog_track(catalog, track)->process),
                 map_pair(LAYER_THREAD_PAUSES, track), map_pair(LAYER_THREAD_WORK, track)},
        .delays = delays,
    };
    answer(&question, LAYER_PROCESS_PAUSES, from_ns, to_ns);
}
