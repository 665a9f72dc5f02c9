/* The formats that etch writes. */
#include "write/writers.h"

#include "base/codec.h"

#include <string.h>
#include <strings.h>

extern const struct writer chrome_json_writer;
extern const struct writer perfetto_writer;
extern const struct writer folded_writer;
extern const struct writer csv_writer;
extern const struct writer pprof_writer;
extern const struct writer otlp_writer;
extern const struct writer etch_writer;

static const struct write_format formats[] = {
    {&chrome_json_writer, .is_trace = true, .needs_args = true, .takes_deferred = true},
    {&perfetto_writer, .is_binary = true, .is_trace = true, .needs_args = true,
     .takes_deferred = true},
    {&folded_writer, .needs_self_time = true, .takes_deferred = true},
    {&csv_writer, .needs_args = true, .needs_self_time = true, .takes_deferred = true},
    {&pprof_writer, .is_binary = true, .needs_self_time = true, .takes_deferred = true},
    {&otlp_writer, .needs_args = true},
    {&etch_writer, .is_binary = true, .is_trace = true, .needs_args = true, .takes_deferred = true,
     .takes_tracks_apart = true, .source_format = "etch"},
};

const struct write_format *write_format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct writer *writer = formats[i].writer;
        if (strcmp(name, writer->format) == 0 || strcmp(name, writer->ending + 1) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

const struct write_format *write_format_for_path(const char *path) {
    size_t stem_length = codec_stem_length(path);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct writer *writer = formats[i].writer;
        if (strlen(writer->ending) <= stem_length &&
            strncasecmp(path + stem_length - strlen(writer->ending), writer->ending,
                        strlen(writer->ending)) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

void write_formats_describe(struct text *text) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        text_format(text, "%s%s", i > 0 ? ", " : "", formats[i].writer->ending + 1);
    }
}
