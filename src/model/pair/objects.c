/* Objects of different types may share an id, as a struct and its first member share an address.
 * A snapshot joins the live object of its own type or base type, else the newest one of that id. */
#include "model/pair/objects.h"

#include "base/sort.h"
#include "model/pair/id_spaces.h"
#include "model/types/args.h"

#define ANY_TYPE STRING_ABSENT

struct joining {
    const struct catalog *catalog;
    struct map id_spaces;
    VECTOR(struct object) objects;
    VECTOR(struct snapshot) snapshots;
    struct map newest; /* (id, id space and type) */
};

void objects_add(struct object_events *events, const struct event *event, struct arg_list args) {
    VECTOR_PUSH(&events->list,
                (struct object_event){event->time_ns, event->id, event->track, event->category,
                                      event->name, event->base_type, args_copy(args, &events->args),
                                      event->kind, event->flags});
}

static uint32_t *newest_of(struct joining *joining, const struct object_event *event,
                           string_id type) {
    const struct track *thread = catalog_track(joining->catalog, event->thread);
    uint32_t space = id_space_of(&joining->id_spaces, &event->id, thread, 0, 0);
    return map_place(&joining->newest, event->id.value, map_pair(space, type));
}

static uint32_t live_object(struct joining *joining, const struct object_event *event,
                            string_id type) {
    uint32_t object = *newest_of(joining, event, type);
    bool is_live =
        object < joining->objects.count && joining->objects.items[object].deleted_ns == UNKNOWN;
    return is_live ? object : NONE;
}

static uint32_t add_object(struct joining *joining, const struct object_event *event,
                           string_id type) {
    uint32_t object = (uint32_t)joining->objects.count;
    int64_t created_ns = event->kind == EVENT_OBJECT_CREATED ? event->time_ns : UNKNOWN;
    VECTOR_PUSH(&joining->objects, (struct object){event->thread, event->category, type, event->id,
                                                   created_ns, UNKNOWN});
    *newest_of(joining, event, type) = object;
    *newest_of(joining, event, ANY_TYPE) = object;
    return object;
}

static uint32_t object_of(struct joining *joining, const struct object_event *event) {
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

static void join(struct joining *joining, const struct object_event *event) {
    if (event->kind == EVENT_OBJECT_CREATED) {
        add_object(joining, event, event->name);
        return;
    }
    uint32_t object = object_of(joining, event);
    if (event->kind == EVENT_OBJECT_DELETED) {
        joining->objects.items[object].deleted_ns = event->time_ns;
        return;
    }
    VECTOR_PUSH(&joining->snapshots, (struct snapshot){object, event->thread, event->name,
                                                       event->flags, event->time_ns, event->args});
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct object_event *)a)->time_ns < ((const struct object_event *)b)->time_ns;
}

void objects_finish(struct object_events *events, const struct environment *environment) {
    struct joining joining = {.catalog = environment->catalog};
    struct sink *sink = environment->sink;
    VECTOR_SORT(&events->list, is_earlier, NULL);
    for (size_t i = 0; i < events->list.count; i++) {
        join(&joining, &events->list.items[i]);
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
    map_free(&joining.id_spaces);
    VECTOR_FREE(&events->list);
    arena_free(&events->args);
}
