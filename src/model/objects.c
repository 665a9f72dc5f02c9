/* Joins creations, snapshots and deletions into lifetimes.
 *
 * Objects of different types may share an id, as a struct and its first member share an address.
 * A snapshot joins the live object of its own type or base type, else the newest one of that id. */
#include "base/sort.h"
#include "model/assembly.h"

#define ANY_TYPE STRING_ABSENT

struct joining {
    struct builder *builder;
    VECTOR(struct object) objects;
    VECTOR(struct snapshot) snapshots;
    struct map newest; /* (id, id space and type) */
};

static uint32_t *newest_of(struct joining *joining, const struct identified_event *event,
                           string_id type) {
    uint32_t space = builder_id_space(joining->builder, &event->id, event->thread, 0, 0);
    return map_place(&joining->newest, event->id.value, map_pair(space, type));
}

static uint32_t live_object(struct joining *joining, const struct identified_event *event,
                            string_id type) {
    uint32_t object = *newest_of(joining, event, type);
    bool is_live =
        object < joining->objects.count && joining->objects.items[object].deleted_ns == UNKNOWN;
    return is_live ? object : NONE;
}

static uint32_t add_object(struct joining *joining, const struct identified_event *event,
                           string_id type) {
    uint32_t object = (uint32_t)joining->objects.count;
    int64_t created_ns = event->kind == EVENT_OBJECT_CREATED ? event->time_ns : UNKNOWN;
    VECTOR_PUSH(&joining->objects, (struct object){event->thread, event->category, type, event->id,
                                                   created_ns, UNKNOWN});
    *newest_of(joining, event, type) = object;
    *newest_of(joining, event, ANY_TYPE) = object;
    return object;
}

static uint32_t object_of(struct joining *joining, const struct identified_event *event) {
    string_id type = event->base_type ? event->base_type : event->name;
    uint32_t object = live_object(joining, event, type);
    if (object == NONE && !event->base_type) {
        object = live_object(joining, event, ANY_TYPE);
        /* A deletion under another type ends only an object whose own type was never told. */
        if (object != NONE && event->kind == EVENT_OBJECT_DELETED) {
            struct object *other = &joining->objects.items[object];
            if (other->created_ns == UNKNOWN) {
                other->type = type;
            } else {
                object = NONE;
            }
        }
    }
    return object == NONE ? add_object(joining, event, type) : object;
}

static void join(struct joining *joining, const struct identified_event *event) {
    if (event->kind == EVENT_OBJECT_CREATED) {
        add_object(joining, event, event->name);
        return;
    }
    uint32_t object = object_of(joining, event);
    if (event->kind == EVENT_OBJECT_DELETED) {
        joining->objects.items[object].deleted_ns = event->time_ns;
        return;
    }
    struct snapshot snapshot = {object,       event->thread,  event->name,
                                event->flags, event->time_ns, {0}};
    if (event->attached.arg_count > 0) {
        snapshot.args.items = joining->builder->object_args.items + event->attached.first_arg;
        snapshot.args.count = event->attached.arg_count;
    }
    VECTOR_PUSH(&joining->snapshots, snapshot);
}

void objects_flush(struct builder *builder) {
    struct joining joining = {.builder = builder};
    struct sink *sink = builder->sink;
    VECTOR_SORT(&builder->object_events, identified_event_before, NULL);
    for (size_t i = 0; i < builder->object_events.count; i++) {
        join(&joining, &builder->object_events.items[i]);
    }
    for (size_t i = 0; i < joining.objects.count; i++) {
        sink->object(sink, &joining.objects.items[i]);
    }
    for (size_t i = 0; sink->snapshot && i < joining.snapshots.count; i++) {
        sink->snapshot(sink, &joining.snapshots.items[i]);
    }
    VECTOR_FREE(&joining.objects);
    VECTOR_FREE(&joining.snapshots);
    map_free(&joining.newest);
    VECTOR_FREE(&builder->object_events);
    VECTOR_FREE(&builder->object_args);
}
