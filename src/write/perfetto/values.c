/* Values as debug annotations. Null is an annotation with no value: as JSON text it would crash
 * Perfetto. An empty object or array, and whatever lies deeper than protobuf's parsers go, is JSON
 * text inside one. */
#include "write/perfetto/emitter.h"

#include "model/types/args.h"

#include <string.h>

enum {
    /* Protobuf's own parsers stop at 100. */
    MAX_ANNOTATION_DEPTH = 32
};

static const uint64_t number_tags[] = {
    [ARG_BOOL] = ANNOTATION_BOOL,       [ARG_INT] = ANNOTATION_INT,
    [ARG_UINT] = ANNOTATION_UINT,       [ARG_DOUBLE] = ANNOTATION_DOUBLE,
    [ARG_POINTER] = ANNOTATION_POINTER,
};

static void emit_leaf(struct emitter *emitter, const struct arg *arg) {
    if (arg->type == ARG_STRING) {
        emit_string(emitter, ANNOTATION_STRING, arg->text);
    } else if (arg->type < COUNT_OF(number_tags) && number_tags[arg->type]) {
        encode_number(&emitter->packet, number_tags[arg->type], arg->natural);
    } else if (arg->type != ARG_NULL) {
        struct text *json = &emitter->scratch;
        json->count = 0;
        arg_describe(arg, &emitter->catalog->strings, json);
        encode_bytes(&emitter->packet, ANNOTATION_JSON, json->items, json->count);
    }
}

void emit_values(struct emitter *emitter, uint64_t tag, struct arg_list args) {
    uint64_t child_tags[MAX_ANNOTATION_DEPTH + 1];
    child_tags[0] = tag;
    size_t depth = 0;
    for (size_t i = 0; i < args.count;) {
        const struct arg *arg = &args.items[i];
        if (arg->type == ARG_CLOSE) {
            encode_close(&emitter->packet);
            depth -= depth > 0;
            i++;
            continue;
        }
        encode_open(&emitter->packet, child_tags[depth]);
        if (arg->key) {
            emit_interned(emitter, ANNOTATION_NAME_IID, INTERNED_ANNOTATION_NAME, arg->key);
        } else if (child_tags[depth] != ANNOTATION_ITEM) {
            emit_string(emitter, ANNOTATION_NAME, 0);
        }
        bool is_container = arg->type == ARG_OBJECT || arg->type == ARG_ARRAY;
        if (is_container && arg[1].type != ARG_CLOSE && depth < MAX_ANNOTATION_DEPTH) {
            child_tags[++depth] = arg->type == ARG_OBJECT ? ANNOTATION_MEMBER : ANNOTATION_ITEM;
            i++;
        } else {
            emit_leaf(emitter, arg);
            encode_close(&emitter->packet);
            i += arg_extent(arg);
        }
    }
}

void emit_annotation_open(struct emitter *emitter, uint64_t tag, const char *key) {
    encode_open(&emitter->packet, tag);
    emit_literal(emitter, ANNOTATION_NAME_IID, INTERNED_ANNOTATION_NAME, key);
}

void emit_named_number(struct emitter *emitter, const char *key, uint64_t value) {
    emit_annotation_open(emitter, TRACK_EVENT_ANNOTATION, key);
    encode_number(&emitter->packet, ANNOTATION_UINT, value);
    encode_close(&emitter->packet);
}

void emit_named_string(struct emitter *emitter, uint64_t tag, const char *key, string_id text) {
    emit_annotation_open(emitter, tag, key);
    emit_string(emitter, ANNOTATION_STRING, text);
    encode_close(&emitter->packet);
}

void emit_note_values(struct emitter *emitter, const struct note *note) {
    for (const struct note_value *value = note->values; value < note->values + note->count;
         value++) {
        emit_annotation_open(emitter, TRACK_EVENT_ANNOTATION, value->key);
        if (value->word) {
            encode_bytes(&emitter->packet, ANNOTATION_STRING, value->word, strlen(value->word));
        } else {
            emit_leaf(emitter, &value->arg);
        }
        encode_close(&emitter->packet);
    }
}
