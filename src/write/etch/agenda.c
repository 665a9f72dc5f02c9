#include "write/etch/agenda.h"

#include "base/bisect.h"
#include "base/sort.h"

static void add_point(struct agenda *agenda, enum record_kind kind, track_id track, int64_t time_ns,
                      size_t index) {
    if (track != NONE && time_ns != UNKNOWN) {
        VECTOR_PUSH(&agenda->points, (struct point){time_ns, track, (uint32_t)index, kind});
    }
}

static void add_async_spans(struct agenda *agenda, const struct trace *trace) {
    for (size_t i = 0; i < trace->async_spans.count; i++) {
        const struct async_span *async = &trace->async_spans.items[i];
        int64_t start_ns = trace->spans.start_ns[async->span];
        add_point(agenda, RECORD_ASYNC_BEGIN, async->origin.begin_thread, start_ns, i);
        if (trace_span_is_finished(trace, async->span)) {
            add_point(agenda, RECORD_ASYNC_END, async->origin.end_thread,
                      start_ns + trace->spans.duration_ns[async->span], i);
        }
    }
}

/* A sample belongs to its process, so it goes to that one's first thread that still has a name. */
static void add_samples(struct agenda *agenda, const struct trace *trace) {
    const struct catalog *catalog = &trace->catalog;
    track_id *threads = memory_resize(NULL, catalog->processes.count, sizeof *threads);
    for (size_t process = 0; process < catalog->processes.count; process++) {
        threads[process] = NONE;
    }
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        const struct track *track = catalog_track(catalog, id);
        if (track->kind != TRACK_THREAD) {
            continue;
        }
        track_id *chosen = &threads[track->process];
        if (*chosen == NONE || (track->name && !catalog_track(catalog, *chosen)->name)) {
            *chosen = id;
        }
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const struct sample *sample = &trace->samples.items[i];
        add_point(agenda, RECORD_COUNTER, threads[catalog_track(catalog, sample->track)->process],
                  sample->time_ns, i);
    }
    memory_free(threads);
}

static void add_objects(struct agenda *agenda, const struct trace *trace) {
    for (size_t i = 0; i < trace->objects.count; i++) {
        const struct object *object = &trace->objects.items[i];
        add_point(agenda, RECORD_OBJECT_CREATED, object->thread, object->created_ns, i);
    }
    for (size_t i = 0; i < trace->snapshots.count; i++) {
        const struct snapshot *snapshot = &trace->snapshots.items[i];
        add_point(agenda, RECORD_OBJECT_SNAPSHOT, snapshot->thread, snapshot->time_ns, i);
    }
    for (size_t i = 0; i < trace->objects.count; i++) {
        const struct object *object = &trace->objects.items[i];
        add_point(agenda, RECORD_OBJECT_DELETED, object->thread, object->deleted_ns, i);
    }
}

static bool point_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct point *first = a;
    const struct point *second = b;
    return first->track != second->track ? first->track < second->track
                                         : first->time_ns < second->time_ns;
}

static bool link_mark_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct link_mark *first = a;
    const struct link_mark *second = b;
    return first->row != second->row ? first->row < second->row : first->time_ns < second->time_ns;
}

static void index_by_track(struct agenda *agenda, const struct trace *trace) {
    size_t track_count = trace->catalog.tracks.count;
    agenda->first_point = memory_allocate(track_count + 1, sizeof *agenda->first_point);
    agenda->first_run = memory_allocate(track_count + 1, sizeof *agenda->first_run);
    for (size_t i = 0; i < agenda->points.count; i++) {
        agenda->first_point[agenda->points.items[i].track + 1]++;
    }
    for (size_t i = 0; i < trace->fiber_runs.count; i++) {
        agenda->first_run[trace->fiber_runs.items[i].fiber + 1]++;
    }
    for (size_t track = 0; track < track_count; track++) {
        agenda->first_point[track + 1] += agenda->first_point[track];
        agenda->first_run[track + 1] += agenda->first_run[track];
    }
}

void agenda_build(struct agenda *agenda, const struct trace *trace, uint64_t first_link_id) {
    add_async_spans(agenda, trace);
    add_samples(agenda, trace);
    add_objects(agenda, trace);
    VECTOR_SORT(&agenda->points, point_before, NULL);
    index_by_track(agenda, trace);
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        uint64_t id = first_link_id + i;
        VECTOR_PUSH(&agenda->links,
                    (struct link_mark){link->from_ns, id, link->from, RECORD_LINK_OUT});
        VECTOR_PUSH(&agenda->links, (struct link_mark){link->to_ns, id, link->to, RECORD_LINK_IN});
    }
    VECTOR_SORT(&agenda->links, link_mark_before, NULL);
}

void agenda_free(struct agenda *agenda) {
    VECTOR_FREE(&agenda->points);
    VECTOR_FREE(&agenda->links);
    memory_free(agenda->first_point);
    memory_free(agenda->first_run);
}

size_t agenda_first_link(const struct agenda *agenda, uint32_t row) {
    return PARTITION_POINT(i, 0, agenda->links.count, agenda->links.items[i].row < row);
}
