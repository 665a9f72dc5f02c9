#include "analyze/explain/charge/functions.h"

#include "analyze/profile/frames.h"
#include "base/sort.h"

#include <math.h>

enum {
    MIN_SLOW_SAMPLES = 3,
    MAX_COMMON_CALLER_DISTANCE = 32,
};

/* Of the cause's extra time. Less is as likely to be the noise of sampling. */
static const double least_function_share = 0.02;

struct function_total {
    uint32_t cause;
    uint32_t frame; /* of its heaviest stack */
    double heaviest_ns;
    double extra_ns;
    size_t slow_samples;
};

typedef VECTOR(struct function_total) total_vector;

void sampled_stacks_add(struct sampled_stacks *stacks, uint32_t cause,
                        const struct stack_sample *sample, double weight) {
    if (sample->frame == NONE) {
        return;
    }
    uint32_t *index = map_place(&stacks->index, cause, sample->frame);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)stacks->stacks.count;
        VECTOR_PUSH(&stacks->stacks,
                    (struct sampled_stack){.cause = cause, .frame = sample->frame});
    }
    struct sampled_stack *stack = &stacks->stacks.items[*index];
    stack->extra_ns += weight * (double)sample->weight_ns;
    stack->typical_ns -= fmin(weight, 0) * (double)sample->weight_ns;
    stack->slow_samples += weight > 0;
}

static total_vector add_up_functions(const struct sampled_stacks *stacks,
                                     const struct catalog *catalog, const struct causes *causes) {
    total_vector totals = {0};
    VECTOR_RESERVE(&totals, 1);
    struct map total_index = {0};
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct sampled_stack *stack = &stacks->stacks.items[i];
        uint32_t frame = causes->items[stack->cause].kind == CAUSE_OFF_CPU
                             ? frame_that_waited(catalog, stack->frame)
                             : frame_that_ran(catalog, stack->frame);
        const struct stack_frame *named = &catalog->frames.items[frame];
        uint32_t *index =
            map_place(&total_index, stack->cause, map_pair(named->function, named->module));
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)totals.count;
            VECTOR_PUSH(&totals, (struct function_total){stack->cause, frame, -INFINITY, 0, 0});
        }
        struct function_total *total = &totals.items[*index];
        total->extra_ns += stack->extra_ns;
        total->slow_samples += stack->slow_samples;
        if (stack->extra_ns > total->heaviest_ns) {
            total->heaviest_ns = stack->extra_ns;
            total->frame = frame;
        }
    }
    map_free(&total_index);
    return totals;
}

static struct cause_function describe_function(const struct catalog *catalog, uint32_t frame,
                                               double extra_ns) {
    const struct stack_frame *frames = catalog->frames.items;
    struct cause_function function = {
        .name = catalog_text(catalog, frames[frame].function),
        .file = frames[frame].file ? catalog_text(catalog, frames[frame].file) : NULL,
        .line = frames[frame].line,
        .extra_ns = extra_ns,
    };
    for (frame = frames[frame].caller;
         frame != NONE && function.caller_count < FUNCTION_MAX_CALLERS;
         frame = frames[frame].caller) {
        function.callers[function.caller_count++] = catalog_text(catalog, frames[frame].function);
    }
    return function;
}

/* The time of a cause's stacks that a function is in. */
struct inclusive_time {
    double extra_ns;
    double typical_ns;
};

/* With NULL, of all its stacks. */
static struct inclusive_time time_under(const struct sampled_stacks *stacks, uint32_t cause,
                                        const struct catalog *catalog,
                                        const struct stack_frame *function) {
    const struct stack_frame *frames = catalog->frames.items;
    struct inclusive_time time = {0};
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct sampled_stack *stack = &stacks->stacks.items[i];
        uint32_t frame = stack->cause == cause ? stack->frame : NONE;
        while (function && frame != NONE &&
               (frames[frame].function != function->function ||
                frames[frame].module != function->module)) {
            frame = frames[frame].caller;
        }
        if (frame != NONE) {
            time.extra_ns += stack->extra_ns;
            time.typical_ns += stack->typical_ns;
        }
    }
    return time;
}

/* Goes outwards from the heaviest function. One that typical spans are in just as much, such as the
 * event loop, says nothing. */
static void name_common_caller(const struct sampled_stacks *stacks,
                               const struct function_total *heaviest, double sampled_ns,
                               const struct catalog *catalog, struct causes *causes) {
    const struct stack_frame *frames = catalog->frames.items;
    struct cause *cause = &causes->items[heaviest->cause];
    double typical_ns = time_under(stacks, heaviest->cause, catalog, NULL).typical_ns;
    double scale = fmin(cause->extra_ns / sampled_ns, 1);
    uint32_t frame = heaviest->frame;
    for (int up = 0; frame != NONE && up < MAX_COMMON_CALLER_DISTANCE; up++) {
        struct inclusive_time time = time_under(stacks, heaviest->cause, catalog, &frames[frame]);
        if (time.extra_ns >= WHOLE_CAUSE_SHARE * sampled_ns) {
            if (time.typical_ns <= WHOLE_CAUSE_SHARE * typical_ns) {
                cause->common_caller = arena_allocate(&causes->arena, sizeof *cause->common_caller);
                *cause->common_caller =
                    describe_function(catalog, frame, fmin(time.extra_ns * scale, cause->extra_ns));
            }
            return;
        }
        frame = frames[frame].caller == NONE ? NONE : frame_that_ran(catalog, frames[frame].caller);
    }
}

/* `totals` are the cause's own, the largest first. Samples only estimate time, so they are scaled
 * down if together they exceed what was measured. */
static void name_functions(const struct sampled_stacks *stacks, const struct function_total *totals,
                           size_t count, const struct catalog *catalog, struct causes *causes) {
    struct cause *cause = &causes->items[totals[0].cause];
    double sampled_ns = 0;
    for (size_t i = 0; i < count; i++) {
        sampled_ns += fmax(totals[i].extra_ns, 0);
    }
    if (cause->extra_ns <= 0 || sampled_ns <= 0) {
        return;
    }
    double scale = fmin(cause->extra_ns / sampled_ns, 1);
    cause->functions =
        arena_allocate(&causes->arena, CAUSE_MAX_FUNCTIONS * sizeof *cause->functions);
    for (size_t i = 0; i < count && cause->function_count < CAUSE_MAX_FUNCTIONS; i++) {
        double extra_ns = totals[i].extra_ns * scale;
        /* A long wait is one sample, which is no accident. */
        if ((totals[i].slow_samples >= MIN_SLOW_SAMPLES || cause->kind == CAUSE_OFF_CPU) &&
            extra_ns >= least_function_share * cause->extra_ns) {
            cause->functions[cause->function_count++] =
                describe_function(catalog, totals[i].frame, extra_ns);
        }
    }
    if (cause->function_count && totals[0].extra_ns < WHOLE_CAUSE_SHARE * sampled_ns) {
        name_common_caller(stacks, &totals[0], sampled_ns, catalog, causes);
    }
}

static bool total_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct function_total *a = a_item;
    const struct function_total *b = b_item;
    return a->cause != b->cause ? a->cause < b->cause : a->extra_ns > b->extra_ns;
}

void sampled_stacks_finish(struct sampled_stacks *stacks, const struct catalog *catalog,
                           struct causes *causes) {
    total_vector totals = add_up_functions(stacks, catalog, causes);
    VECTOR_SORT(&totals, total_before, NULL);
    for (size_t first = 0, end = 0; first < totals.count; first = end) {
        uint32_t cause = totals.items[first].cause;
        while (end < totals.count && totals.items[end].cause == cause) {
            end++;
        }
        name_functions(stacks, totals.items + first, end - first, catalog, causes);
    }
    VECTOR_FREE(&totals);
    VECTOR_FREE(&stacks->stacks);
    map_free(&stacks->index);
}
