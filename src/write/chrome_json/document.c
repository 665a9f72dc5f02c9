/* The members that many kinds of event have. */
#include "write/chrome_json/document.h"

#include "format/chrome_json.h"
#include "model/types/args.h"

#include <inttypes.h>
#include <stdio.h>

void document_text(struct document *document, const char *key, string_id text) {
    const struct string_pool *strings = &document->catalog->strings;
    json_bytes(&document->json, key, string_text(strings, text), string_length(strings, text));
}

void document_identity(struct document *document, const char *key, struct identity identity) {
    if (identity.text) {
        document_text(document, key, identity.text);
    } else {
        struct arg number = {.type = ARG_INT, .integer = identity.number};
        arg_write_json(&number, &document->catalog->strings, &document->json, key);
    }
}

void document_begin_shown_event(struct document *document, const char *phase, track_id track,
                                uint32_t subtrack, track_id read_on) {
    const struct track_plan *plan = &document->tracks[track];
    int64_t stand_in_tid = subtrack ? document->subtrack_tids[subtrack] : plan->stand_in_tid;
    json_break_line(&document->json);
    json_begin_object(&document->json, NULL);
    json_string(&document->json, "ph", phase);
    document_identity(document, "pid", plan->pid);
    if (stand_in_tid) {
        json_int(&document->json, "tid", stand_in_tid);
    } else if (catalog_track(document->catalog, track)->kind != TRACK_COUNTER) {
        document_identity(document, "tid", plan->tid);
    }
    if (read_on == NONE) {
        json_bool(&document->json, JSON_ECHO_KEY, true);
    } else if (stand_in_tid) {
        json_uint(&document->json, JSON_TRACK_KEY, read_on);
    }
}

void document_begin_event(struct document *document, const char *phase, track_id track) {
    document_begin_shown_event(document, phase, track, 0, track);
}

void document_time(struct document *document, const char *key, int64_t time_ns) {
    json_thousandths(&document->json, key, time_ns + document->shift_ns);
}

void document_label(struct document *document, string_id category, string_id name) {
    document_text(document, "cat", category);
    document_text(document, "name", name);
}

/* As a string, since JavaScript would round a number of 64 bits. */
void document_hex(struct document *document, const char *key, uint64_t value) {
    struct label label;
    snprintf(label.text, sizeof label.text, "0x%" PRIx64, value);
    json_string(&document->json, key, label.text);
}

static void write_id_value(struct document *document, const char *key, const struct event_id *id) {
    if (id->is_text) {
        document_text(document, key, (string_id)id->value);
    } else {
        document_hex(document, key, id->value);
    }
}

void document_id_object(struct document *document, const char *key, const struct event_id *id) {
    json_begin_object(&document->json, key);
    write_id_value(document, id->is_global ? "global" : "local", id);
    json_end_object(&document->json);
}

void document_id(struct document *document, const struct event_id *id, bool is_global) {
    if (id->is_global == is_global) {
        write_id_value(document, "id", id);
    } else {
        document_id_object(document, "id2", id);
    }
    if (id->scope) {
        document_text(document, "scope", id->scope);
    }
}

void document_track_id(struct document *document, track_id track, uint32_t subtrack,
                       bool is_global) {
    struct label label;
    snprintf(label.text, sizeof label.text, "track-%" PRIu32 "-%" PRIu32, track, subtrack);
    json_begin_object(&document->json, "id2");
    json_string(&document->json, is_global ? "global" : "local", label.text);
    json_end_object(&document->json);
}

void document_values(struct document *document, const char *key, struct arg_list args) {
    json_begin_object(&document->json, key);
    args_write_json(args, &document->catalog->strings, &document->json);
    json_end_object(&document->json);
}
