#include "write/viewer/object_events.h"

static void visit_life_event(const struct object *object, bool is_creation,
                             object_event_visitor *visit, void *context) {
    struct object_event event = {
        .object = object,
        .phase = is_creation ? 'N' : 'D',
        .what = is_creation ? "created" : "deleted",
        .thread = object->thread,
        .type = object->type,
        .time_ns = is_creation ? object->created_ns : object->deleted_ns,
    };
    if (event.time_ns != UNKNOWN) {
        visit(context, &event);
    }
}

void object_events_visit(const struct trace *trace, object_event_visitor *visit, void *context) {
    /* Each object's snapshots, chained by one more than their index. */
    uint32_t *first = memory_allocate(trace->objects.count, sizeof *first);
    uint32_t *next = memory_allocate(trace->snapshots.count, sizeof *next);
    for (uint32_t i = (uint32_t)trace->snapshots.count; i-- > 0;) {
        next[i] = first[trace->snapshots.items[i].object];
        first[trace->snapshots.items[i].object] = i + 1;
    }
    for (size_t i = 0; i < trace->objects.count; i++) {
        const struct object *object = &trace->objects.items[i];
        visit_life_event(object, true, visit, context);
        for (uint32_t place = first[i]; place != 0; place = next[place - 1]) {
            const struct snapshot *snapshot = &trace->snapshots.items[place - 1];
            visit(context,
                  &(struct object_event){object, 'O', "snapshot", snapshot->thread, snapshot->type,
                                         snapshot->time_ns, snapshot->args});
        }
        visit_life_event(object, false, visit, context);
    }
    memory_free(first);
    memory_free(next);
}
