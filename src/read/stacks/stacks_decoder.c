#include "read/stacks/stacks_decoder.h"

#include "read/stacks/symbol_table.h"

#include <string.h>

/* The root of a stack whose outermost callers are missing, and the whole of one that is unknown. */
#define TRUNCATED_NAME "(truncated)"
#define UNKNOWN_NAME "(unknown)"

struct stacks_decoder {
    struct builder *builder;
    struct catalog *catalog;
    struct symbol_table *symbols;
    struct map place_index;   /* a function, file, module and line, to a number */
    struct map frame_index;   /* a caller and a place, to a frame */
    struct map address_index; /* a caller and an address, to the innermost frame there */
};

struct sampled_stack {
    uint32_t modules[STACKS_SAMPLE_MOST_MODULES];
    struct stacks_frame frames[STACKS_SAMPLE_MOST_BYTES]; /* innermost first */
};

struct stacks_decoder *stacks_decoder_create(struct builder *builder) {
    struct stacks_decoder *decoder = memory_allocate(1, sizeof *decoder);
    decoder->builder = builder;
    decoder->catalog = builder_catalog(builder);
    decoder->symbols = symbol_table_create(builder);
    return decoder;
}

static void note_damage(struct stacks_decoder *decoder, const char *what) {
    warnings_note(builder_warnings(decoder->builder), "bad_stack_sample",
                  "%s: a %s is malformed, and was left out",
                  catalog_text(decoder->catalog, builder_source(decoder->builder)->name), what);
}

void stacks_decoder_define(struct stacks_decoder *decoder, unsigned kind, const void *bytes,
                           size_t length) {
    if (!builder_wants_stack_samples(decoder->builder)) {
        return;
    }
    if (kind == STACKS_MODULE && !symbol_table_define_module(decoder->symbols, bytes, length)) {
        note_damage(decoder, "sampled module");
    }
    if (kind == STACKS_SYMBOL && !symbol_table_define_symbol(decoder->symbols, bytes, length)) {
        note_damage(decoder, "symbol");
    }
}

/* Addresses on the same line share a frame. */
static uint32_t add_frame(struct stacks_decoder *decoder, struct stack_frame frame) {
    uint32_t place_count = (uint32_t)decoder->place_index.count;
    uint32_t *place = map_place(&decoder->place_index, map_pair(frame.function, frame.file),
                                map_pair(frame.module, frame.line));
    if (*place == MAP_ABSENT) {
        *place = place_count;
    }
    uint32_t *index =
        map_place(&decoder->frame_index, map_pair(frame.caller, *place), frame.is_inlined);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)decoder->catalog->frames.count;
        VECTOR_PUSH(&decoder->catalog->frames, frame);
    }
    return *index;
}

static uint32_t add_root(struct stacks_decoder *decoder, const char *name) {
    string_id function = string_intern_text(&decoder->catalog->strings, name);
    return add_frame(decoder, (struct stack_frame){.caller = NONE, .function = function});
}

static uint32_t add_address(struct stacks_decoder *decoder, uint32_t caller, uint32_t module,
                            uint64_t offset) {
    uint32_t *innermost = map_place(&decoder->address_index, map_pair(caller, module), offset);
    if (*innermost == MAP_ABSENT) {
        struct stack_frame frames[STACKS_MOST_DEPTH];
        size_t count = symbol_table_find(decoder->symbols, module, offset, frames);
        for (size_t i = 0; i < count; i++) {
            frames[i].caller = caller;
            caller = add_frame(decoder, frames[i]);
        }
        *innermost = caller;
    }
    return *innermost;
}

static bool read_stack(struct stacks_decoder *decoder, const struct stacks_sample *header,
                       const uint8_t *next, const uint8_t *end, struct sampled_stack *stack) {
    if (header->module_count > COUNT_OF(stack->modules) ||
        header->frame_count > COUNT_OF(stack->frames) ||
        (size_t)(end - next) < header->module_count * sizeof(uint64_t)) {
        return false;
    }
    for (size_t i = 0; i < header->module_count; i++) {
        uint64_t id;
        memcpy(&id, next, sizeof id);
        next += sizeof id;
        stack->modules[i] = symbol_table_module(decoder->symbols, id);
    }
    for (size_t i = 0; i < header->frame_count; i++) {
        if (!stacks_frame_read(&next, end, &stack->frames[i]) ||
            stack->frames[i].module >= header->module_count) {
            return false;
        }
    }
    return true;
}

static uint32_t add_stack(struct stacks_decoder *decoder, const struct stacks_sample *header,
                          const struct sampled_stack *stack) {
    if (header->frame_count == 0) {
        return add_root(decoder, UNKNOWN_NAME);
    }
    uint32_t frame = header->flags & STACKS_TRUNCATED ? add_root(decoder, TRUNCATED_NAME) : NONE;
    for (size_t i = header->frame_count; i-- > 0;) {
        frame = add_address(decoder, frame, stack->modules[stack->frames[i].module],
                            stack->frames[i].offset);
    }
    return frame;
}

/* A thread that records no events is known only from its samples. */
static track_id add_thread(struct stacks_decoder *decoder, process_id process,
                           const struct stacks_sample *header) {
    struct catalog *catalog = decoder->catalog;
    track_id thread = catalog_thread(catalog, process, (struct identity){.number = header->tid});
    if (!catalog_track(catalog, thread)->name) {
        size_t length = strnlen(header->thread_name, sizeof header->thread_name);
        catalog_track(catalog, thread)->name =
            string_intern(&catalog->strings, header->thread_name, length);
    }
    return thread;
}

void stacks_decoder_record(struct stacks_decoder *decoder, process_id process,
                           int64_t clock_offset_ns, unsigned kind, const void *bytes,
                           size_t length) {
    if (kind != STACKS_SAMPLE || !builder_wants_stack_samples(decoder->builder)) {
        return;
    }
    const int64_t most_weight_ns = INT64_C(3600) * 1000000000;
    struct stacks_sample header = {0};
    struct sampled_stack stack;
    struct stack_sample sample;
    const uint8_t *start = bytes;
    if (length >= sizeof header) {
        memcpy(&header, start, sizeof header);
    }
    if (header.weight_ns <= 0 || header.weight_ns > most_weight_ns ||
        __builtin_add_overflow(header.time_ns, clock_offset_ns, &sample.time_ns) ||
        !read_stack(decoder, &header, start + sizeof header, start + length, &stack)) {
        note_damage(decoder, "stack sample");
        return;
    }
    sample.thread = add_thread(decoder, process, &header);
    sample.frame = add_stack(decoder, &header, &stack);
    sample.weight_ns = header.weight_ns;
    sample.is_off_cpu = header.flags & STACKS_OFF_CPU;
    builder_add_stack_sample(decoder->builder, &sample);
}

void stacks_decoder_free(struct stacks_decoder *decoder) {
    if (!decoder) {
        return;
    }
    symbol_table_free(decoder->symbols);
    map_free(&decoder->place_index);
    map_free(&decoder->frame_index);
    map_free(&decoder->address_index);
    memory_free(decoder);
}
