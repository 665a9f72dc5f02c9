/* Writes folded stacks, which flame graph tools read: "outer;inner 1200" for each distinct stack,
 * with its self time in nanoseconds. Async spans are on no thread's stack, and are left out. */
#include "write/writer.h"

#include <inttypes.h>

enum {
    /* Each line repeats its whole stack, so without a limit the output grows with depth squared. */
    MAX_FRAMES = 1000
};

struct stack {
    uint32_t caller; /* or NONE */
    uint32_t frame_count;
    string_id name;
    int64_t self_ns;
};

struct folding {
    VECTOR(struct stack) stacks;
    struct map index; /* (caller, name) */
    uint64_t too_deep_count;
};

static uint32_t folding_enter(struct folding *folding, uint32_t caller, string_id name) {
    uint32_t frame_count = caller == NONE ? 1 : folding->stacks.items[caller].frame_count + 1;
    if (frame_count > MAX_FRAMES) {
        folding->too_deep_count++;
        return caller;
    }
    uint32_t *place = map_place(&folding->index, caller, name);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)folding->stacks.count;
        VECTOR_PUSH(&folding->stacks, (struct stack){caller, frame_count, name, 0});
    }
    return *place;
}

static void folding_add_spans(struct folding *folding, const struct trace *trace) {
    const struct span_columns *spans = &trace->spans;
    uint32_t *stack_of_span = memory_allocate(spans->count, sizeof *stack_of_span);
    VECTOR_RESERVE(&folding->stacks, 1);
    for (uint32_t span = 0; span < spans->count; span++) {
        if (spans->flags[span] & SPAN_INSTANT ||
            catalog_track(&trace->catalog, spans->track[span])->kind == TRACK_ASYNC) {
            stack_of_span[span] = NONE;
            continue;
        }
        uint32_t caller = spans->parent[span] == NONE ? NONE : stack_of_span[spans->parent[span]];
        stack_of_span[span] = folding_enter(folding, caller, spans->name[span]);
        if (trace_span_is_finished(trace, span)) {
            struct stack *stack = &folding->stacks.items[stack_of_span[span]];
            stack->self_ns = add_saturating(stack->self_ns, spans->self_ns[span]);
        }
    }
    memory_free(stack_of_span);
}

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static void add_frame(struct text *line, const struct string_pool *strings, string_id name) {
    size_t start = line->count;
    text_add_printable(line, string_text(strings, name), string_length(strings, name));
    for (size_t i = start; i < line->count; i++) {
        if (line->items[i] == ';') {
            line->items[i] = ':';
        }
    }
    if (!name) {
        text_add(line, "(unnamed)");
    }
}

static void write_line(const struct folding *folding, uint32_t stack,
                       const struct string_pool *strings, struct text *line) {
    const struct stack *stacks = folding->stacks.items;
    string_id names[MAX_FRAMES];
    size_t count = 0;
    for (uint32_t frame = stack; frame != NONE; frame = stacks[frame].caller) {
        names[count++] = stacks[frame].name;
    }
    while (count > 0) {
        add_frame(line, strings, names[--count]);
        text_add(line, count > 0 ? ";" : " ");
    }
    text_format(line, "%" PRId64 "\n", stacks[stack].self_ns);
}

static bool folded_write(const struct trace *trace, struct output *output,
                         struct warnings *warnings, struct error *error) {
    (void)error;
    struct folding folding = {0};
    folding_add_spans(&folding, trace);
    struct text line = {0};
    for (uint32_t stack = 0; stack < folding.stacks.count; stack++) {
        if (folding.stacks.items[stack].self_ns > 0) {
            line.count = 0;
            write_line(&folding, stack, &trace->catalog.strings, &line);
            output_write(output, line.items, line.count);
        }
    }
    if (line.count == 0) {
        warnings_note(warnings, "no_stacks",
                      "no finished span on a thread took any time, so there are no stacks to fold");
    }
    if (folding.too_deep_count > 0) {
        warnings_add(warnings, "stack_too_deep", folding.too_deep_count,
                     "%s spans are more than %s deep; their time went to the frame at that depth",
                     format_count((int64_t)folding.too_deep_count).text,
                     format_count(MAX_FRAMES).text);
    }
    text_free(&line);
    VECTOR_FREE(&folding.stacks);
    map_free(&folding.index);
    return true;
}

const struct writer folded_writer = {"folded", ".folded", folded_write};
