/* The phase C: each member of an event's values is a sample of a counter. */
#include "read/chrome_json/translator.h"

#include "model/types/args.h"

#include <math.h>

/* Counters of one name are told apart by an id, and are then named as Perfetto names them. */
static string_id counter_name(struct translator *translator, string_id name) {
    struct json_token id = translator_field(translator, FIELD_ID);
    if (id.kind == JSON_ABSENT) {
        return name;
    }
    struct string_pool *strings = &translator->catalog->strings;
    struct text *text = &translator->scratch;
    text->count = 0;
    text_append(text, string_text(strings, name), string_length(strings, name));
    text_add(text, " id: ");
    json_token_append(translator->text, id, text);
    return string_intern(strings, text->items, text->count);
}

/* The words are JavaScript's for the numbers that JSON lacks. */
static bool quoted_number_read(const char *text, size_t length, struct arg *value) {
    if (strcmp(text, "Infinity") == 0 || strcmp(text, "-Infinity") == 0) {
        *value = (struct arg){.type = ARG_DOUBLE, .real = text[0] == '-' ? -INFINITY : INFINITY};
        return true;
    }
    *value = json_number_to_arg(text, length);
    return value->type != ARG_NULL || strcmp(text, "NaN") == 0;
}

static bool counter_value_read(const struct translator *translator, const struct arg *given,
                               struct arg *value) {
    const struct string_pool *strings = &translator->catalog->strings;
    *value = *given;
    value->key = 0;
    if (given->type == ARG_STRING) {
        return quoted_number_read(string_text(strings, given->text),
                                  string_length(strings, given->text), value);
    }
    if (given->type == ARG_BOOL) {
        value->type = ARG_INT;
    }
    return given->type != ARG_OBJECT && given->type != ARG_ARRAY;
}

void translate_counter(struct translator *translator, struct event *event) {
    track_id declared = translator_declared_track(translator, TRACK_COUNTER);
    track_id thread = translator->present & 1U << FIELD_TID ? translator_thread(translator) : NONE;
    string_id name = counter_name(translator, event->name);
    struct arg_list args = translator_values(translator, translator_field(translator, FIELD_ARGS));
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        struct sample sample = {.track = declared, .time_ns = event->time_ns};
        if (!counter_value_read(translator, &args.items[i], &sample.value)) {
            translator_warn(translator, PROBLEM_BAD_COUNTER);
            continue;
        }
        if (declared == NONE) {
            sample.track = catalog_counter(translator->catalog, translator_process(translator),
                                           name, args.items[i].key);
        }
        struct track *track = catalog_track(translator->catalog, sample.track);
        if (!track->category) {
            track->category = event->category;
        }
        builder_add_sample(translator->builder, &sample, thread);
    }
}
