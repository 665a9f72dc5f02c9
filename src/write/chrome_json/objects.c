/* Writes objects' events. Perfetto does not draw those, so each has an echo: an async instant, on a
 * track for its process and type. */
#include "write/chrome_json/document.h"

#include "model/types/args.h"
#include "write/viewer/object_events.h"

#include <string.h>

/* A screenshot, for one: its snapshot is a string, and has no members. */
static bool is_bare_snapshot(const struct catalog *catalog, struct arg_list args) {
    return args.count > 0 && args.items->type != ARG_OBJECT &&
           arg_extent(args.items) == args.count &&
           strcmp(catalog_text(catalog, args.items->key), "snapshot") == 0;
}

/* As members of "args", which is open. */
static void write_snapshot_values(struct document *document, const struct object_event *event) {
    struct json_writer *json = &document->json;
    bool is_derived = event->type != event->object->type;
    if (!is_derived && is_bare_snapshot(document->catalog, event->args)) {
        args_write_json(event->args, &document->catalog->strings, json);
        return;
    }
    json_begin_object(json, "snapshot");
    if (is_derived) {
        document_text(document, "base_type", event->object->type);
    }
    args_write_json(event->args, &document->catalog->strings, json);
    json_end_object(json);
}

static void write_echo(struct document *document, const struct object_event *event) {
    struct json_writer *json = &document->json;
    const struct object *object = event->object;
    document_begin_shown_event(document, "n", event->thread, 0, NONE);
    document_time(document, "ts", event->time_ns);
    document_label(document, object->category, object->type);
    document_id_object(document, "id2", &(struct event_id){.value = object->type, .is_text = true});
    json_begin_object(json, "args");
    json_string(json, "event", event->what);
    document_id(document, &object->id, object->id.is_global);
    if (event->phase == 'O') {
        write_snapshot_values(document, event);
    }
    json_end_object(json);
    json_end_object(json);
}

static void write_object_event(void *context, const struct object_event *event) {
    struct document *document = context;
    document_begin_event(document, (char[]){event->phase, '\0'}, event->thread);
    document_time(document, "ts", event->time_ns);
    document_label(document, event->object->category, event->type);
    document_id(document, &event->object->id, false);
    if (event->phase == 'O') {
        json_begin_object(&document->json, "args");
        write_snapshot_values(document, event);
        json_end_object(&document->json);
    }
    json_end_object(&document->json);
    write_echo(document, event);
}

void objects_write(struct document *document) {
    object_events_visit(document->trace, write_object_event, document);
}
