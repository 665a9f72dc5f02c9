/* An event's values: debug annotations, and the typed fields that say where it came from.
 * Nesting is walked with a stack of frames, one for each object or array that is open. */
#include "read/perfetto/decoder.h"

/* What one level of a DebugAnnotation says. */
struct annotation {
    string_id key;
    string_id type_name;
    struct field value; /* the last value field, or a child if it has children */
};

static void add_arg(struct decoder *decoder, struct arg arg) {
    VECTOR_PUSH(&decoder->args.list, arg);
}

static void add_number(struct decoder *decoder, string_id key, enum arg_type type, uint64_t bits) {
    add_arg(decoder, (struct arg){.key = key, .type = type, .natural = bits});
}

static void add_text(struct decoder *decoder, string_id key, string_id text) {
    add_arg(decoder, (struct arg){.key = key, .type = ARG_STRING, .text = text});
}

static string_id key_named(struct decoder *decoder, const char *name) {
    return string_intern_text(decoder->strings, name);
}

static void open_container(struct decoder *decoder, string_id key, enum arg_type type,
                           struct wire message, uint64_t child_tag) {
    add_arg(decoder, (struct arg){.key = key, .type = type});
    VECTOR_PUSH(&decoder->frames, (struct annotation_frame){message, message, child_tag});
    decoder->is_too_deep |= decoder->frames.count >= ANNOTATION_DEPTH_LIMIT;
}

static bool add_nested_value(struct decoder *decoder, string_id key, struct wire message) {
    struct arg arg = {.key = key};
    uint64_t type = 0;
    struct wire rest = message;
    struct field field;
    while (wire_next(&rest, &field)) {
        if (field.tag == NESTED_TYPE) {
            type = field.value;
        } else if (field.tag == NESTED_INT || field.tag == NESTED_DOUBLE) {
            arg.type = field.tag == NESTED_INT ? ARG_INT : ARG_DOUBLE;
            arg.natural = field.value;
        } else if (field.tag == NESTED_BOOL) {
            arg.type = ARG_BOOL;
            arg.integer = field.value != 0;
        } else if (field.tag == NESTED_STRING) {
            arg = (struct arg){.key = key, .type = ARG_STRING};
            arg.text = decoder_text(decoder, &field);
        }
    }
    if (type == NESTED_TYPE_OBJECT) {
        open_container(decoder, key, ARG_OBJECT, message, NESTED_MEMBER);
    } else if (type == NESTED_TYPE_ARRAY) {
        open_container(decoder, key, ARG_ARRAY, message, NESTED_ITEM);
    } else {
        add_arg(decoder, arg);
    }
    return wire_is_finished(rest);
}

/* A message of a type that only its writer knows: keep the type's name, and the bytes in hex. */
static void add_opaque_message(struct decoder *decoder, const struct annotation *annotation) {
    struct text *hex = &decoder->scratch;
    hex->count = 0;
    for (size_t i = 0; i < annotation->value.value; i++) {
        uint8_t byte = annotation->value.data[i];
        text_append(hex, &"0123456789abcdef"[byte >> 4], 1);
        text_append(hex, &"0123456789abcdef"[byte & 15], 1);
    }
    add_arg(decoder, (struct arg){.key = annotation->key, .type = ARG_OBJECT});
    add_text(decoder, key_named(decoder, "type"), annotation->type_name);
    add_text(decoder, key_named(decoder, "hex"), key_named(decoder, text_string(hex)));
    add_arg(decoder, (struct arg){.type = ARG_CLOSE});
}

static bool parse_annotation(struct decoder *decoder, const struct sequence *sequence,
                             struct wire message, struct annotation *annotation) {
    struct field field;
    while (wire_next(&message, &field)) {
        switch (field.tag) {
        case ANNOTATION_NAME_IID:
            annotation->key =
                decoder_interned_text(decoder, sequence, INTERNED_ANNOTATION_NAME, field.value);
            break;
        case ANNOTATION_NAME:
            annotation->key = decoder_text(decoder, &field);
            break;
        case ANNOTATION_TYPE_NAME_IID:
            annotation->type_name =
                decoder_interned_text(decoder, sequence, INTERNED_TYPE_NAME, field.value);
            break;
        case ANNOTATION_TYPE_NAME:
            annotation->type_name = decoder_text(decoder, &field);
            break;
        default:
            if (WIRE_NUMBER(field.tag) <= WIRE_NUMBER(ANNOTATION_STRING_IID)) {
                annotation->value = field;
            }
        }
    }
    return wire_is_finished(message);
}

static void add_scalar(struct decoder *decoder, const struct sequence *sequence, string_id key,
                       const struct field *value) {
    switch (value->tag) {
    case ANNOTATION_BOOL:
        add_number(decoder, key, ARG_BOOL, value->value != 0);
        break;
    case ANNOTATION_UINT:
        add_number(decoder, key, ARG_UINT, value->value);
        break;
    case ANNOTATION_INT:
        add_number(decoder, key, ARG_INT, value->value);
        break;
    case ANNOTATION_DOUBLE:
        add_number(decoder, key, ARG_DOUBLE, value->value);
        break;
    case ANNOTATION_POINTER:
        add_number(decoder, key, ARG_POINTER, value->value);
        break;
    case ANNOTATION_STRING:
        add_text(decoder, key, decoder_text(decoder, value));
        break;
    case ANNOTATION_STRING_IID:
        add_text(
            decoder, key,
            decoder_interned_text(decoder, sequence, INTERNED_ANNOTATION_STRING, value->value));
        break;
    case ANNOTATION_JSON:
        if (!json_args_add_text(&decoder->args, key, (const char *)value->data, value->value)) {
            add_text(decoder, key, decoder_text(decoder, value));
        }
        break;
    default:
        add_number(decoder, key, ARG_NULL, 0);
    }
}

static bool add_annotation(struct decoder *decoder, const struct sequence *sequence,
                           struct wire message, bool is_item) {
    struct annotation annotation = {0};
    if (!parse_annotation(decoder, sequence, message, &annotation)) {
        return false;
    }
    annotation.key = is_item ? 0 : annotation.key;
    switch (annotation.value.tag) {
    case ANNOTATION_NESTED:
        return add_nested_value(decoder, annotation.key, field_bytes(&annotation.value));
    case ANNOTATION_MEMBER:
        open_container(decoder, annotation.key, ARG_OBJECT, message, ANNOTATION_MEMBER);
        return true;
    case ANNOTATION_ITEM:
        open_container(decoder, annotation.key, ARG_ARRAY, message, ANNOTATION_ITEM);
        return true;
    case ANNOTATION_PROTO:
        add_opaque_message(decoder, &annotation);
        return true;
    default:
        add_scalar(decoder, sequence, annotation.key, &annotation.value);
        return true;
    }
}

/* Adds the innermost container's next child, or closes it. */
static bool add_next_child(struct decoder *decoder, const struct sequence *sequence) {
    struct annotation_frame *frame = VECTOR_LAST(&decoder->frames);
    struct field child;
    if (!wire_find(&frame->children, frame->child_tag, &child)) {
        add_arg(decoder, (struct arg){.type = ARG_CLOSE});
        decoder->frames.count--;
        return true;
    }
    if (child.tag == ANNOTATION_MEMBER || child.tag == ANNOTATION_ITEM) {
        return add_annotation(decoder, sequence, field_bytes(&child), child.tag == ANNOTATION_ITEM);
    }
    struct field key;
    bool has_key = child.tag == NESTED_MEMBER && wire_find(&frame->keys, NESTED_KEY, &key);
    return add_nested_value(decoder, has_key ? decoder_text(decoder, &key) : 0,
                            field_bytes(&child));
}

static bool add_annotation_tree(struct decoder *decoder, const struct sequence *sequence,
                                struct wire message) {
    decoder->frames.count = 0;
    bool is_whole = add_annotation(decoder, sequence, message, false);
    while (is_whole && decoder->frames.count > 0) {
        is_whole = !decoder->is_too_deep && add_next_child(decoder, sequence);
    }
    return is_whole;
}

static void add_location(struct decoder *decoder, const char *key,
                         const struct source_location *location) {
    add_arg(decoder, (struct arg){.key = key_named(decoder, key), .type = ARG_OBJECT});
    add_text(decoder, key_named(decoder, "file_name"), location->file);
    add_text(decoder, key_named(decoder, "function_name"), location->function);
    if (location->line != UNKNOWN) {
        add_number(decoder, key_named(decoder, "line_number"), ARG_INT, (uint64_t)location->line);
    }
    add_arg(decoder, (struct arg){.type = ARG_CLOSE});
}

static void add_interned_location(struct decoder *decoder, const struct sequence *sequence,
                                  const char *key, uint64_t iid) {
    uint32_t index = iid ? decoder_interned(decoder, sequence, INTERNED_LOCATION, iid) : MAP_ABSENT;
    if (index != MAP_ABSENT) {
        add_location(decoder, key, &sequence->locations.items[index]);
    }
}

static bool add_typed_field(struct decoder *decoder, const struct sequence *sequence,
                            const struct field *field) {
    if (field->tag == TRACK_EVENT_LOCATION_IID) {
        add_interned_location(decoder, sequence, "source", field->value);
        return true;
    }
    struct wire message = field_bytes(field);
    if (field->tag == TRACK_EVENT_LOCATION) {
        struct source_location location;
        bool is_whole = source_location_parse(message, decoder->strings, &location);
        add_location(decoder, "source", &location);
        return is_whole;
    }
    struct field part;
    while (wire_next(&message, &part)) {
        if (field->tag == TRACK_EVENT_TASK && part.tag == TASK_POSTED_FROM_IID) {
            add_interned_location(decoder, sequence, "posted_from", part.value);
        } else if (field->tag == TRACK_EVENT_LOG && part.tag == LOG_LOCATION_IID) {
            add_interned_location(decoder, sequence, "source", part.value);
        } else if (field->tag == TRACK_EVENT_LOG && part.tag == LOG_BODY_IID) {
            add_text(decoder, key_named(decoder, "message"),
                     decoder_interned_text(decoder, sequence, INTERNED_LOG_BODY, part.value));
        }
    }
    return wire_is_finished(message);
}

void annotations_add(struct decoder *decoder, const struct sequence *sequence,
                     const struct field *field) {
    size_t count = decoder->args.list.count;
    bool is_whole = field->tag == TRACK_EVENT_ANNOTATION
                        ? add_annotation_tree(decoder, sequence, field_bytes(field))
                        : add_typed_field(decoder, sequence, field);
    if (!is_whole) {
        decoder->args.list.count = count;
        decoder_warn(decoder, "damaged_value", "a value is damaged, and its event is read without");
    }
}
