/* Reads Chrome's JSON trace format: an array of events, an object around one, or an event a line.
 *
 * The file streams through a few batches. The splitter fills them on one core while the translator
 * empties them into the builder on another, so events reach the builder in the file's order. */
#include "base/pipeline.h"
#include "read/chrome_json/opening.h"
#include "read/chrome_json/translator.h"
#include "read/reader.h"

enum {
    BATCH_COUNT = 4
};

struct reading {
    struct splitter splitter;
    struct batch batches[BATCH_COUNT];
    struct input *input;
    struct translator translator;
};

static bool reading_split(void *context, size_t slot) {
    struct reading *reading = context;
    return splitter_fill(&reading->splitter, &reading->batches[slot]);
}

static void reading_translate(void *context, size_t slot) {
    struct reading *reading = context;
    translate_batch(&reading->translator, &reading->batches[slot]);
    input_report_progress(reading->input);
}

static bool chrome_json_read(struct input *input, struct builder *builder, struct error *error) {
    struct reading *reading = memory_allocate(1, sizeof *reading);
    reading->input = input;
    splitter_start(&reading->splitter, input);
    translator_start(&reading->translator, input_name(input), builder);
    pipeline_run(&(struct pipeline){reading, BATCH_COUNT, reading_split, reading_translate});

    bool succeeded = !reading->splitter.has_failed;
    if (!succeeded) {
        *error = reading->splitter.error;
    } else if (reading->splitter.is_cut) {
        builder_source(builder)->state = SOURCE_CUT;
    }
    if (succeeded) {
        v8_profiles_hand_on(&reading->translator.profiles, builder);
    }
    splitter_free(&reading->splitter);
    translator_free(&reading->translator);
    for (size_t i = 0; i < BATCH_COUNT; i++) {
        batch_free(&reading->batches[i]);
    }
    memory_free(reading);
    return succeeded;
}

const struct reader chrome_json_reader = {
    .format = "chrome-json",
    .sniff = opening_is_of_trace,
    .sniff_loosely = opening_is_of_document,
    .read = chrome_json_read,
};
