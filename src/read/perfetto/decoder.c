/* What every step of the decoder shares. */
#include "read/perfetto/decoder.h"

void decoder_warn(struct decoder *decoder, const char *kind, const char *message) {
    warnings_note(builder_warnings(decoder->builder), kind, "%s: byte %llu: %s", decoder->name,
                  (unsigned long long)decoder->offset, message);
}

void decoder_free(struct decoder *decoder) {
    for (size_t i = 0; i < decoder->sequences.count; i++) {
        sequence_free(&decoder->sequences.items[i]);
    }
    VECTOR_FREE(&decoder->sequences);
    map_free(&decoder->sequence_index);
    clocks_free(&decoder->clocks);
    tracks_free(&decoder->tracks);
    system_free(&decoder->system);
    v8_profiles_free(&decoder->profiles);
    VECTOR_FREE(&decoder->losses);
    VECTOR_FREE(&decoder->writing_sequences);
    VECTOR_FREE(&decoder->noted_links);
    VECTOR_FREE(&decoder->waiting_events);
    VECTOR_FREE(&decoder->waiting_samples);
    VECTOR_FREE(&decoder->lane_spans);
    arena_free(&decoder->held);
    json_args_free(&decoder->args);
    VECTOR_FREE(&decoder->links);
    VECTOR_FREE(&decoder->frames);
    VECTOR_FREE(&decoder->value_fields);
    VECTOR_FREE(&decoder->numbers);
    for (size_t i = 0; i < COUNT_OF(decoder->extra_values); i++) {
        VECTOR_FREE(&decoder->extra_values[i]);
        VECTOR_FREE(&decoder->extra_uuids[i]);
    }
    text_free(&decoder->scratch);
}
