#include "read/context/sample_set.h"

#include "base/sort.h"

enum {
    /* After a longer gap than so many intervals, the sampler was not running. */
    LONGEST_GAP_INTERVALS = 10,
    /* For a profile in which no thread has two samples. */
    FALLBACK_INTERVAL_NS = 1000000,
};

uint32_t sample_set_frame(struct sample_set *set, struct catalog *catalog,
                          struct stack_frame frame) {
    uint32_t *place = map_place(&set->places, map_pair(frame.function, frame.file),
                                map_pair(frame.module, frame.line));
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)set->places.count;
    }
    uint32_t *index = map_place(&set->frames, frame.caller, map_pair(*place, frame.is_inlined));
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)catalog->frames.count;
        VECTOR_PUSH(&catalog->frames, frame);
    }
    return *index;
}

void sample_set_add(struct sample_set *set, struct stack_sample sample) {
    if (sample.frame != NONE && time_is_in_range(sample.time_ns)) {
        VECTOR_PUSH(&set->samples, sample);
    }
}

static bool sample_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct stack_sample *a = a_item;
    const struct stack_sample *b = b_item;
    return a->thread != b->thread ? a->thread < b->thread : a->time_ns < b->time_ns;
}

/* UNKNOWN for a thread's last sample. */
static int64_t gap_after(const struct sample_set *set, size_t index) {
    const struct stack_sample *sample = &set->samples.items[index];
    bool has_next = index + 1 < set->samples.count && sample[1].thread == sample->thread;
    return has_next ? sample[1].time_ns - sample->time_ns : UNKNOWN;
}

static bool is_less(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int64_t *)a < *(const int64_t *)b;
}

/* The median gap between the samples that lack a weight in this way. */
static int64_t usual_interval_ns(const struct sample_set *set, int64_t weight_kind) {
    VECTOR(int64_t) gaps = {0};
    for (size_t i = 0; i < set->samples.count; i++) {
        if (set->samples.items[i].weight_ns == weight_kind && gap_after(set, i) > 0) {
            VECTOR_PUSH(&gaps, gap_after(set, i));
        }
    }
    VECTOR_SORT(&gaps, is_less, NULL);
    int64_t interval_ns = gaps.count > 0 ? gaps.items[(gaps.count - 1) / 2] : FALLBACK_INTERVAL_NS;
    VECTOR_FREE(&gaps);
    return interval_ns;
}

void sample_set_hand_on(struct sample_set *set, struct builder *builder) {
    VECTOR_SORT(&set->samples, sample_before, NULL);
    int64_t wall_interval_ns = usual_interval_ns(set, WEIGHT_UNTIL_NEXT);
    int64_t cpu_interval_ns = usual_interval_ns(set, WEIGHT_OF_INTERVAL);
    for (size_t i = 0; i < set->samples.count; i++) {
        struct stack_sample sample = set->samples.items[i];
        if (sample.weight_ns == WEIGHT_UNTIL_NEXT) {
            int64_t gap_ns = gap_after(set, i);
            bool is_usable = gap_ns != UNKNOWN && gap_ns / LONGEST_GAP_INTERVALS < wall_interval_ns;
            sample.weight_ns = is_usable ? gap_ns : wall_interval_ns;
        } else if (sample.weight_ns == WEIGHT_OF_INTERVAL) {
            sample.weight_ns = cpu_interval_ns;
        }
        builder_add_stack_sample(builder, &sample);
    }
    set->samples.count = 0;
}

void sample_set_free(struct sample_set *set) {
    VECTOR_FREE(&set->samples);
    map_free(&set->places);
    map_free(&set->frames);
}
