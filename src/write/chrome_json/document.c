/* The members that many kinds of event have. */
#include "write/chrome_json/document.h"

#include "model/args.h"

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

void document_begin_event(struct document *document, const char *phase, track_id track) {
    json_break_line(&document->json);
    json_begin_object(&document->json, NULL);
    json_string(&document->json, "ph", phase);
    document_identity(document, "pid", document->tracks[track].pid);
    if (catalog_track(document->catalog, track)->kind != TRACK_COUNTER) {
        document_identity(document, "tid", document->tracks[track].tid);
    }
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

void document_id(struct document *document, const struct event_id *id, bool is_global) {
    const char *key = "id";
    if (id->is_global != is_global) {
        json_begin_object(&document->json, "id2");
        key = id->is_global ? "global" : "local";
    }
    if (id->is_text) {
        document_text(document, key, (string_id)id->value);
    } else {
        document_hex(document, key, id->value);
    }
    if (id->is_global != is_global) {
        json_end_object(&document->json);
    }
    if (id->scope) {
        document_text(document, "scope", id->scope);
    }
}

void document_values(struct document *document, const char *key, struct arg_list args) {
    json_begin_object(&document->json, key);
    args_write_json(args, &document->catalog->strings, &document->json);
    json_end_object(&document->json);
}
