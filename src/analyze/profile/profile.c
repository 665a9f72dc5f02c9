#include "analyze/profile/profile.h"

#include "analyze/explain/track_lookup.h"
#include "analyze/profile/frames.h"
#include "base/sort.h"

#include <string.h>

/* A frame, with what a walk of the tree of stacks needs. */
struct tree_node {
    uint32_t function; /* NONE if it is inlined */
    uint32_t first_child;
    uint32_t next_sibling;
    struct stack_time total;
};

static void add_sample(struct sink *sink, const struct stack_sample *sample) {
    struct profile *profile = (struct profile *)sink;
    if (sample->frame == NONE) {
        return;
    }
    enum profile_side side = sample->is_off_cpu ? PROFILE_OFF_CPU : PROFILE_ON_CPU;
    VECTOR_EXTEND(&profile->stacks, (size_t)sample->frame + 1);
    int64_t *stack_ns = &profile->stacks.items[sample->frame].sides_ns[side];
    *stack_ns = add_saturating(*stack_ns, sample->weight_ns);
    profile->sampled_ns[side] = add_saturating(profile->sampled_ns[side], sample->weight_ns);
    profile->sample_counts[side]++;
}

void profile_init(struct profile *profile) {
    *profile = (struct profile){.sink.stack_sample = add_sample};
}

void profile_add_samples_in_spans(struct profile *profile, const struct trace *trace) {
    struct track_lookup lookup;
    track_lookup_init(&lookup, trace);
    for (size_t i = 0; i < trace->stack_samples.count; i++) {
        const struct stack_sample *sample = &trace->stack_samples.items[i];
        int64_t time_ns = sample->time_ns;
        if (track_lookup_main_span(&lookup, sample->thread, time_ns, time_ns + 1) != NONE) {
            add_sample(&profile->sink, sample);
        }
    }
    track_lookup_free(&lookup);
}

static uint32_t find_function(struct profile *profile, struct map *index,
                              const struct catalog *catalog, uint32_t frame_number) {
    const struct stack_frame *frame = &catalog->frames.items[frame_number];
    uint32_t *place = map_place(index, frame->function, frame->module);
    if (*place == MAP_ABSENT) {
        struct function_time none = {.heaviest_stack = NONE, .heaviest_frame = NONE};
        *place = (uint32_t)profile->functions.count;
        VECTOR_PUSH(
            &profile->functions,
            (struct profile_function){frame->function, frame->module, frame_number, {none, none}});
    }
    return *place;
}

static struct tree_node *make_tree(struct profile *profile, const struct catalog *catalog) {
    struct tree_node *nodes = memory_allocate(profile->stacks.count, sizeof *nodes);
    struct map index = {0};
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_frame *frame = &catalog->frames.items[i];
        bool is_function = !frame->is_inlined || frame->caller == NONE;
        nodes[i] = (struct tree_node){
            .function = is_function ? find_function(profile, &index, catalog, i) : NONE,
            .first_child = NONE,
            .next_sibling = NONE,
            .total = profile->stacks.items[i],
        };
        if (frame->caller != NONE) {
            nodes[i].next_sibling = nodes[frame->caller].first_child;
            nodes[frame->caller].first_child = i;
        }
    }
    map_free(&index);
    for (size_t i = profile->stacks.count; i-- > 0;) {
        uint32_t caller = catalog->frames.items[i].caller;
        for (size_t side = 0; caller != NONE && side < PROFILE_SIDE_COUNT; side++) {
            int64_t *total_ns = &nodes[caller].total.sides_ns[side];
            *total_ns = add_saturating(*total_ns, nodes[i].total.sides_ns[side]);
        }
    }
    return nodes;
}

/* Breaks a tie by what the stacks hold, so that a trace gives one answer in every format. */
static bool stack_comes_before(const struct catalog *catalog, uint32_t a, uint32_t b) {
    const struct stack_frame *frames = catalog->frames.items;
    for (; a != b && a != NONE && b != NONE; a = frames[a].caller, b = frames[b].caller) {
        int order = strcmp(catalog_text(catalog, frames[a].function),
                           catalog_text(catalog, frames[b].function));
        if (order != 0 || frames[a].line != frames[b].line) {
            return order != 0 ? order < 0 : frames[a].line < frames[b].line;
        }
    }
    return a == NONE;
}

static void add_self_time(struct profile *profile, const struct catalog *catalog,
                          const struct tree_node *nodes, uint32_t stack, enum profile_side side) {
    int64_t ns = profile->stacks.items[stack].sides_ns[side];
    if (ns == 0) {
        return;
    }
    uint32_t frame =
        side == PROFILE_ON_CPU ? frame_that_ran(catalog, stack) : frame_that_waited(catalog, stack);
    if (nodes[frame].function == NONE) {
        return;
    }
    struct function_time *time = &profile->functions.items[nodes[frame].function].sides[side];
    time->self_ns = add_saturating(time->self_ns, ns);
    uint32_t heaviest = time->heaviest_stack;
    int64_t heaviest_ns =
        heaviest == NONE ? INT64_MIN : profile->stacks.items[heaviest].sides_ns[side];
    if (ns > heaviest_ns || (ns == heaviest_ns && stack_comes_before(catalog, stack, heaviest))) {
        time->heaviest_stack = stack;
        time->heaviest_frame = frame;
    }
}

/* Walks a root's subtree. `open_counts` tells how often each function is on the present path. */
static void add_total_times(struct profile *profile, const struct catalog *catalog,
                            const struct tree_node *nodes, uint32_t root, uint32_t *open_counts) {
    for (uint32_t frame = root; frame != NONE;) {
        uint32_t function = nodes[frame].function;
        if (function != NONE && open_counts[function]++ == 0) {
            for (size_t side = 0; side < PROFILE_SIDE_COUNT; side++) {
                int64_t *total_ns = &profile->functions.items[function].sides[side].total_ns;
                *total_ns = add_saturating(*total_ns, nodes[frame].total.sides_ns[side]);
            }
        }
        uint32_t next = nodes[frame].first_child;
        for (; next == NONE && frame != NONE; frame = catalog->frames.items[frame].caller) {
            if (nodes[frame].function != NONE) {
                open_counts[nodes[frame].function]--;
            }
            next = nodes[frame].next_sibling;
        }
        frame = next;
    }
}

void profile_add_up(struct profile *profile, const struct catalog *catalog) {
    struct tree_node *nodes = make_tree(profile, catalog);
    uint32_t *open_counts = memory_allocate(profile->functions.count, sizeof *open_counts);
    for (uint32_t frame = 0; frame < profile->stacks.count; frame++) {
        add_self_time(profile, catalog, nodes, frame, PROFILE_ON_CPU);
        add_self_time(profile, catalog, nodes, frame, PROFILE_OFF_CPU);
        if (catalog->frames.items[frame].caller == NONE) {
            add_total_times(profile, catalog, nodes, frame, open_counts);
        }
    }
    memory_free(open_counts);
    memory_free(nodes);
}

struct function_order {
    const struct catalog *catalog;
    enum profile_side side;
};

static bool comes_before(const void *a_item, const void *b_item, const void *context) {
    const struct function_order *order = context;
    const struct profile_function *a = a_item;
    const struct profile_function *b = b_item;
    const struct function_time *a_time = &a->sides[order->side];
    const struct function_time *b_time = &b->sides[order->side];
    if (a_time->self_ns != b_time->self_ns) {
        return a_time->self_ns > b_time->self_ns;
    }
    if (a_time->total_ns != b_time->total_ns) {
        return a_time->total_ns > b_time->total_ns;
    }
    return strcmp(catalog_text(order->catalog, a->name), catalog_text(order->catalog, b->name)) < 0;
}

void profile_sort(struct profile *profile, const struct catalog *catalog, enum profile_side side) {
    struct function_order order = {catalog, side};
    VECTOR_SORT(&profile->functions, comes_before, &order);
}

void profile_free(struct profile *profile) {
    VECTOR_FREE(&profile->stacks);
    VECTOR_FREE(&profile->functions);
}
