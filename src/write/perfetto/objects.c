/* Writes objects as legacy events. Perfetto does not draw those, so each is repeated as an instant,
 * on a track for its process and type. */
#include "write/perfetto/emitter.h"

#include "model/types/args.h"
#include "write/viewer/object_events.h"

struct walk {
    struct emitter *emitter;
    struct map track_index; /* by process and type */
    VECTOR(uint64_t) uuids;
};

/* As in Chrome JSON, the values go inside "snapshot", unless they are a single one of that name. */
static void emit_snapshot_values(struct emitter *emitter, const struct object_event *event) {
    struct arg_list args = event->args;
    bool is_derived = event->type != event->object->type;
    bool is_bare =
        args.count == 0 ||
        (args.count == 1 && args_find_path(args, &emitter->catalog->strings, "snapshot"));
    if (is_bare && !is_derived) {
        emit_values(emitter, TRACK_EVENT_ANNOTATION, args);
        return;
    }
    emit_annotation_open(emitter, TRACK_EVENT_ANNOTATION, "snapshot");
    if (is_derived) {
        emit_named_string(emitter, ANNOTATION_MEMBER, "base_type", event->object->type);
    }
    emit_values(emitter, ANNOTATION_MEMBER, args);
    encode_close(&emitter->packet);
}

static uint64_t echo_track(struct walk *walk, const struct object *object) {
    struct emitter *emitter = walk->emitter;
    process_id process = catalog_track(emitter->catalog, object->thread)->process;
    uint32_t *index = map_place(&walk->track_index, process, object->type);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)walk->uuids.count;
        VECTOR_PUSH(&walk->uuids,
                    emit_echo_descriptor(emitter, emitter_process_uuid(emitter, process),
                                         catalog_text(emitter->catalog, object->type)));
    }
    return walk->uuids.items[*index];
}

static void emit_echo(struct walk *walk, const struct object_event *event) {
    struct emitter *emitter = walk->emitter;
    const struct event_id *id = &event->object->id;
    emit_event_open(emitter, echo_track(walk, event->object), event->time_ns);
    encode_number(&emitter->packet, TRACK_EVENT_TYPE, TYPE_INSTANT);
    emit_interned(emitter, TRACK_EVENT_CATEGORY_IID, INTERNED_CATEGORY, event->object->category);
    emit_literal(emitter, TRACK_EVENT_NAME_IID, INTERNED_EVENT_NAME, event->what);
    if (id->is_text) {
        emit_named_string(emitter, TRACK_EVENT_ANNOTATION, "id", (string_id)id->value);
    } else {
        emit_annotation_open(emitter, TRACK_EVENT_ANNOTATION, "id");
        encode_number(&emitter->packet, ANNOTATION_POINTER, id->value);
        encode_close(&emitter->packet);
    }
    emit_snapshot_values(emitter, event);
    emit_event_close(emitter);
}

static void emit_object_event(void *context, const struct object_event *event) {
    struct walk *walk = context;
    struct emitter *emitter = walk->emitter;
    emit_event_open(emitter, emitter_track_uuid(emitter, event->thread), event->time_ns);
    emit_label(emitter, event->object->category, event->type);
    emit_legacy_open(emitter, event->phase);
    emit_legacy_id(emitter, &event->object->id, 0);
    encode_close(&emitter->packet);
    emit_snapshot_values(emitter, event);
    emit_event_close(emitter);
    emit_echo(walk, event);
}

void emit_objects(struct emitter *emitter) {
    struct walk walk = {.emitter = emitter};
    object_events_visit(emitter->trace, emit_object_event, &walk);
    map_free(&walk.track_index);
    VECTOR_FREE(&walk.uuids);
}
