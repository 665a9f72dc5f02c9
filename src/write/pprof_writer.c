/* Writes a profile for pprof (its profile.proto): the self time of each path of nested spans, and
 * the sampled stacks if there are any. Each is a sample type of its own, so that no time is counted
 * twice, and pprof's -sample_index chooses among them. */
#include "model/table/deferral.h"
#include "model/table/span_samples.h"
#include "model/types/catalog_queries.h"
#include "write/perfetto/encoder.h"
#include "write/writer.h"

enum field {
    PPROF_SAMPLE_TYPE = WIRE_TAG(1, BYTES),
    PPROF_SAMPLE = WIRE_TAG(2, BYTES),
    PPROF_MAPPING = WIRE_TAG(3, BYTES),
    PPROF_LOCATION = WIRE_TAG(4, BYTES),
    PPROF_FUNCTION = WIRE_TAG(5, BYTES),
    PPROF_STRING = WIRE_TAG(6, BYTES),
    PPROF_TIME_NS = WIRE_TAG(9, VARINT),
    PPROF_DURATION_NS = WIRE_TAG(10, VARINT),
    PPROF_DEFAULT_TYPE = WIRE_TAG(14, VARINT),
    PPROF_TYPE_NAME = WIRE_TAG(1, VARINT),
    PPROF_TYPE_UNIT = WIRE_TAG(2, VARINT),
    PPROF_SAMPLE_LOCATION = WIRE_TAG(1, VARINT),
    PPROF_SAMPLE_VALUE = WIRE_TAG(2, VARINT),
    PPROF_SAMPLE_LABEL = WIRE_TAG(3, BYTES),
    PPROF_LABEL_KEY = WIRE_TAG(1, VARINT),
    PPROF_LABEL_TEXT = WIRE_TAG(2, VARINT),
    PPROF_MAPPING_ID = WIRE_TAG(1, VARINT),
    PPROF_MAPPING_HAS_FUNCTIONS = WIRE_TAG(7, VARINT),
    PPROF_LOCATION_ID = WIRE_TAG(1, VARINT),
    PPROF_LOCATION_MAPPING = WIRE_TAG(2, VARINT),
    PPROF_LOCATION_LINE = WIRE_TAG(4, BYTES),
    PPROF_LINE_FUNCTION = WIRE_TAG(1, VARINT),
    PPROF_LINE_NUMBER = WIRE_TAG(2, VARINT),
    PPROF_FUNCTION_ID = WIRE_TAG(1, VARINT),
    PPROF_FUNCTION_NAME = WIRE_TAG(2, VARINT),
    PPROF_FUNCTION_FILE = WIRE_TAG(4, VARINT),
};

enum {
    /* Each sample repeats its whole stack, so without a limit the output grows with depth squared.
     */
    MAX_FRAMES = 1000,
    ONLY_MAPPING = 1,
};

/* The last that has any value is the one that pprof shows first. */
enum value {
    VALUE_SPANS,
    VALUE_ASYNC_TIME,
    VALUE_SPAN_TIME,
    VALUE_SAMPLES,
    VALUE_WALL,
    VALUE_CPU,
    VALUE_COUNT,
};

static const struct {
    const char *name;
    const char *unit;
} value_types[VALUE_COUNT] = {
    [VALUE_SPANS] = {"spans", "count"},
    [VALUE_ASYNC_TIME] = {"async_time", "nanoseconds"},
    [VALUE_SPAN_TIME] = {"span_time", "nanoseconds"},
    [VALUE_SAMPLES] = {"samples", "count"},
    [VALUE_WALL] = {"wall", "nanoseconds"},
    [VALUE_CPU] = {"cpu", "nanoseconds"},
};

struct stack {
    uint32_t caller; /* or NONE */
    uint32_t location;
    uint32_t frame_count;
};

/* All the time of one stack under one set of labels. */
struct tally {
    uint32_t stack;
    string_id thread;
    string_id span;
    int64_t values[VALUE_COUNT];
};

/* Its string ids are those of `strings`, which becomes the profile's table. */
struct profile {
    const struct trace *trace;
    struct encoder encoder;
    struct string_pool strings;
    struct map functions;   /* (name, file) */
    struct map locations;   /* (function, line) */
    struct map span_places; /* (category, name) to span_locations */
    struct map stack_index; /* (caller, location) */
    struct map tally_index;
    VECTOR(struct span_location) span_locations;
    uint32_t *stack_of_span;
    string_id *thread_labels;           /* by track; 0 for an async one */
    string_id *deferred_span_of_sample; /* the innermost one's name in the trace, or 0 */
    VECTOR(struct stack) stacks;
    VECTOR(struct tally) tallies;
    bool has_value[VALUE_COUNT];
};

static string_id profile_string(struct profile *profile, string_id in_trace) {
    const struct string_pool *strings = &profile->trace->catalog.strings;
    return string_intern(&profile->strings, string_text(strings, in_trace),
                         string_length(strings, in_trace));
}

/* It gets no system name, or pprof would take a name with brackets for C++ and shorten it. */
static uint32_t profile_function(struct profile *profile, string_id name, string_id file) {
    uint32_t *id = map_place(&profile->functions, name, file);
    if (*id == MAP_ABSENT) {
        *id = (uint32_t)profile->functions.count;
        struct encoder *encoder = &profile->encoder;
        encode_open(encoder, PPROF_FUNCTION);
        encode_number(encoder, PPROF_FUNCTION_ID, *id);
        encode_number(encoder, PPROF_FUNCTION_NAME,
                      name ? profile_string(profile, name)
                           : string_intern_text(&profile->strings, "(unnamed)"));
        encode_number(encoder, PPROF_FUNCTION_FILE, profile_string(profile, file));
        encode_close(encoder);
    }
    return *id;
}

static uint32_t profile_location(struct profile *profile, uint32_t function, uint32_t line) {
    uint32_t *id = map_place(&profile->locations, function, line);
    if (*id == MAP_ABSENT) {
        *id = (uint32_t)profile->locations.count;
        struct encoder *encoder = &profile->encoder;
        encode_open(encoder, PPROF_LOCATION);
        encode_number(encoder, PPROF_LOCATION_ID, *id);
        encode_number(encoder, PPROF_LOCATION_MAPPING, ONLY_MAPPING);
        encode_open(encoder, PPROF_LOCATION_LINE);
        encode_number(encoder, PPROF_LINE_FUNCTION, function);
        encode_number(encoder, PPROF_LINE_NUMBER, line);
        encode_close(encoder);
        encode_close(encoder);
    }
    return *id;
}

/* Past MAX_FRAMES, time goes to the frame at that depth. */
static uint32_t profile_stack(struct profile *profile, uint32_t caller, string_id name,
                              string_id file, uint32_t line) {
    uint32_t frame_count = caller == NONE ? 1 : profile->stacks.items[caller].frame_count + 1;
    if (frame_count > MAX_FRAMES) {
        return caller;
    }
    uint32_t location = profile_location(profile, profile_function(profile, name, file), line);
    uint32_t *place = map_place(&profile->stack_index, caller, location);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)profile->stacks.count;
        VECTOR_PUSH(&profile->stacks, (struct stack){caller, location, frame_count});
    }
    return *place;
}

static struct tally *profile_tally(struct profile *profile, uint32_t stack, string_id thread,
                                   string_id span) {
    uint32_t *place = map_place(&profile->tally_index, stack, map_pair(thread, span));
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)profile->tallies.count;
        VECTOR_PUSH(&profile->tallies, (struct tally){stack, thread, span, {0}});
    }
    return &profile->tallies.items[*place];
}

static void tally_add(struct profile *profile, struct tally *tally, enum value value,
                      int64_t amount) {
    tally->values[value] = add_saturating(tally->values[value], amount);
    profile->has_value[value] |= amount != 0;
}

static string_id thread_label(struct profile *profile, track_id track) {
    struct text name = {0};
    catalog_describe_track(&profile->trace->catalog, track, &name);
    string_id label = string_intern_text(&profile->strings, text_string(&name));
    text_free(&name);
    return label;
}

static void add_span(struct profile *profile, uint32_t row, string_id thread) {
    const struct span_columns *spans = &profile->trace->spans;
    if (spans->flags[row] & SPAN_INSTANT) {
        return;
    }
    uint32_t place = map_get(&profile->span_places, spans->category[row], spans->name[row]);
    struct span_location location =
        place == MAP_ABSENT ? (struct span_location){0} : profile->span_locations.items[place];
    uint32_t *stack_of_span = profile->stack_of_span;
    uint32_t caller = spans->parent[row] == NONE ? NONE : stack_of_span[spans->parent[row]];
    stack_of_span[row] =
        profile_stack(profile, caller, spans->name[row], location.file, location.line);
    if (trace_span_is_finished(profile->trace, row)) {
        struct tally *tally = profile_tally(profile, stack_of_span[row], thread, 0);
        tally_add(profile, tally, VALUE_SPANS, 1);
        tally_add(profile, tally, thread ? VALUE_SPAN_TIME : VALUE_ASYNC_TIME, spans->self_ns[row]);
    }
}

static void add_deferred(void *context, uint32_t first, uint32_t end) {
    struct profile *profile = context;
    const struct trace *trace = profile->trace;
    const struct span_columns *spans = &trace->spans;
    track_id track = spans->track[first];
    for (uint32_t row = first; row < end; row++) {
        add_span(profile, row, profile->thread_labels[track]);
        trace_mark_samples_in_span(trace, row, profile->deferred_span_of_sample, spans->name[row]);
    }
}

static void add_spans(struct profile *profile) {
    const struct trace *trace = profile->trace;
    const struct catalog *catalog = &trace->catalog;
    VECTOR_APPEND(&profile->span_locations, catalog->locations.items, catalog->locations.count);
    profile->stack_of_span = memory_allocate(trace_row_limit(trace), sizeof(uint32_t));
    profile->thread_labels = memory_allocate(catalog->tracks.count, sizeof(string_id));
    profile->deferred_span_of_sample =
        memory_allocate(trace->stack_samples.count, sizeof(string_id));
    for (track_id track = 0; track < catalog->tracks.count; track++) {
        struct span_rows rows = trace_track_spans(trace, track);
        if (rows.count > 0 && catalog_track(catalog, track)->kind != TRACK_ASYNC) {
            profile->thread_labels[track] = thread_label(profile, track);
        }
        for (size_t i = 0; i < rows.count; i++) {
            add_span(profile, rows.items[i], profile->thread_labels[track]);
        }
    }
    trace_visit_deferred(trace, add_deferred, profile);
}

/* Follows one thread's spans through rising times. */
struct span_cursor {
    struct span_rows rows;
    size_t next;
    uint32_t innermost; /* or NONE */
};

static uint32_t cursor_advance(struct span_cursor *cursor, const struct span_columns *spans,
                               int64_t time_ns) {
    while (cursor->next < cursor->rows.count &&
           spans->start_ns[cursor->rows.items[cursor->next]] <= time_ns) {
        cursor->innermost = cursor->rows.items[cursor->next++];
    }
    uint32_t row = cursor->innermost;
    while (row != NONE && !(spans->flags[row] & SPAN_OPEN_AT_END) &&
           (spans->duration_ns[row] == UNKNOWN ||
            spans->start_ns[row] + spans->duration_ns[row] <= time_ns)) {
        row = spans->parent[row];
    }
    cursor->innermost = row;
    return row;
}

static void add_samples(struct profile *profile) {
    const struct trace *trace = profile->trace;
    uint32_t *stack_of_frame = memory_allocate(trace->catalog.frames.count, sizeof *stack_of_frame);
    for (size_t i = 0; i < trace->catalog.frames.count; i++) {
        const struct stack_frame *frame = &trace->catalog.frames.items[i];
        uint32_t caller = frame->caller == NONE ? NONE : stack_of_frame[frame->caller];
        stack_of_frame[i] =
            profile_stack(profile, caller, frame->function, frame->file, frame->line);
    }
    struct span_cursor cursor = {.innermost = NONE};
    string_id thread = 0;
    for (size_t i = 0; i < trace->stack_samples.count; i++) {
        const struct stack_sample *sample = &trace->stack_samples.items[i];
        if (i == 0 || sample->thread != sample[-1].thread) {
            cursor = (struct span_cursor){trace_track_spans(trace, sample->thread), 0, NONE};
            thread = thread_label(profile, sample->thread);
        }
        uint32_t row = cursor_advance(&cursor, &trace->spans, sample->time_ns);
        string_id name = profile->deferred_span_of_sample[i];
        name = name || row == NONE ? name : trace->spans.name[row];
        string_id span = name ? profile_string(profile, name) : 0;
        uint32_t stack = sample->frame == NONE ? profile_stack(profile, NONE, 0, 0, 0)
                                               : stack_of_frame[sample->frame];
        struct tally *tally = profile_tally(profile, stack, thread, span);
        tally_add(profile, tally, VALUE_SAMPLES, 1);
        tally_add(profile, tally, VALUE_WALL, sample->weight_ns);
        tally_add(profile, tally, VALUE_CPU, sample->is_off_cpu ? 0 : sample->weight_ns);
    }
    memory_free(stack_of_frame);
}

static void encode_text(struct profile *profile, enum field field, const char *text) {
    encode_number(&profile->encoder, field, string_intern_text(&profile->strings, text));
}

static void encode_label(struct profile *profile, const char *key, string_id text) {
    if (text) {
        encode_open(&profile->encoder, PPROF_SAMPLE_LABEL);
        encode_text(profile, PPROF_LABEL_KEY, key);
        encode_number(&profile->encoder, PPROF_LABEL_TEXT, text);
        encode_close(&profile->encoder);
    }
}

static void encode_tally(struct profile *profile, const struct tally *tally) {
    struct encoder *encoder = &profile->encoder;
    const struct stack *stacks = profile->stacks.items;
    encode_open(encoder, PPROF_SAMPLE);
    for (uint32_t stack = tally->stack; stack != NONE; stack = stacks[stack].caller) {
        encode_number(encoder, PPROF_SAMPLE_LOCATION, stacks[stack].location);
    }
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        if (profile->has_value[value]) {
            encode_number(encoder, PPROF_SAMPLE_VALUE, (uint64_t)tally->values[value]);
        }
    }
    encode_label(profile, "thread", tally->thread);
    encode_label(profile, "span", tally->span);
    encode_close(encoder);
}

/* pprof gives the total as a share of this duration, so it is the window's if there is one. */
static void encode_period(struct encoder *encoder, const struct catalog *catalog) {
    struct extent period = catalog_within_window(catalog, catalog->life);
    if (period.last_ns < period.first_ns) {
        return;
    }
    encode_number(encoder, PPROF_DURATION_NS, (uint64_t)(period.last_ns - period.first_ns));
    if (catalog_unix_start_ns(catalog) != UNKNOWN) {
        int64_t offset_ns = period.first_ns - catalog->life.first_ns;
        encode_number(encoder, PPROF_TIME_NS,
                      (uint64_t)add_saturating(catalog_unix_start_ns(catalog), offset_ns));
    }
}

static void encode_header(struct profile *profile) {
    struct encoder *encoder = &profile->encoder;
    const struct catalog *catalog = &profile->trace->catalog;
    const char *default_type = "";
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        if (profile->has_value[value]) {
            default_type = value_types[value].name;
            encode_open(encoder, PPROF_SAMPLE_TYPE);
            encode_text(profile, PPROF_TYPE_NAME, value_types[value].name);
            encode_text(profile, PPROF_TYPE_UNIT, value_types[value].unit);
            encode_close(encoder);
        }
    }
    encode_text(profile, PPROF_DEFAULT_TYPE, default_type);

    /* This tells pprof that it has no program to look for symbols in. */
    encode_open(encoder, PPROF_MAPPING);
    encode_number(encoder, PPROF_MAPPING_ID, ONLY_MAPPING);
    encode_number(encoder, PPROF_MAPPING_HAS_FUNCTIONS, true);
    encode_close(encoder);

    encode_period(encoder, catalog);
}

static void profile_free(struct profile *profile) {
    encoder_free(&profile->encoder);
    string_pool_free(&profile->strings);
    map_free(&profile->functions);
    map_free(&profile->locations);
    map_free(&profile->span_places);
    map_free(&profile->stack_index);
    map_free(&profile->tally_index);
    VECTOR_FREE(&profile->span_locations);
    memory_free(profile->stack_of_span);
    memory_free(profile->thread_labels);
    memory_free(profile->deferred_span_of_sample);
    VECTOR_FREE(&profile->stacks);
    VECTOR_FREE(&profile->tallies);
}

static bool pprof_write(const struct trace *trace, struct output *output, struct warnings *warnings,
                        struct error *error) {
    (void)error;
    struct profile profile = {.trace = trace,
                              .span_places = catalog_index_locations(&trace->catalog)};
    VECTOR_RESERVE(&profile.stacks, 1);
    VECTOR_RESERVE(&profile.tallies, 1);
    add_spans(&profile);
    add_samples(&profile);
    if (!profile.tallies.count) {
        profile.has_value[VALUE_SPAN_TIME] = true;
        warnings_note(warnings, "no_stacks",
                      "there is no finished span and no stack sample, so the profile is empty");
    }
    encode_header(&profile);
    for (size_t i = 0; i < profile.tallies.count; i++) {
        encode_tally(&profile, &profile.tallies.items[i]);
    }
    for (string_id id = 0; id < string_count(&profile.strings); id++) {
        encode_bytes(&profile.encoder, PPROF_STRING, string_text(&profile.strings, id),
                     string_length(&profile.strings, id));
    }
    output_use_gzip(output);
    output_write(output, profile.encoder.bytes.items, profile.encoder.bytes.count);
    profile_free(&profile);
    return true;
}

const struct writer pprof_writer = {"pprof", ".pprof", pprof_write};
