#include "write/etch/track_writer.h"

#include "model/table/deferral.h"
#include "model/types/time_ranges.h"

#define NO_PLACE SIZE_MAX

struct track_writer {
    struct stream_writer *stream;
    const struct trace *trace;
    const struct agenda *agenda;
    const struct track *track;
    struct span_rows rows; /* those still to be begun */
    int64_t now_ns;
    const struct point *point; /* the next */
    const struct point *end_of_points;
    size_t run; /* the next to start, or the one that is going on */
    size_t end_of_runs;
    bool is_running; /* a thread always is, once it is declared */
};

static uint64_t tid_of(const struct track_writer *writer, track_id thread) {
    return (uint64_t)catalog_track(&writer->trace->catalog, thread)->tid.number;
}

static void switch_fiber(struct track_writer *writer, int64_t time_ns, uint64_t tid, bool runs) {
    writer->now_ns = time_ns > writer->now_ns ? time_ns : writer->now_ns;
    stream_declare_track(writer->stream, writer->now_ns, tid,
                         runs ? (uint64_t)writer->track->tid.number : 0, runs);
    writer->is_running = runs;
}

/* Writes the fiber's switches up to a time. At the very time of one, it counts as running. */
static void follow_runs(struct track_writer *writer, int64_t time_ns) {
    while (writer->run < writer->end_of_runs) {
        const struct fiber_run *run = &writer->trace->fiber_runs.items[writer->run];
        if (writer->is_running ? run->end_ns >= time_ns : run->start_ns > time_ns) {
            return;
        }
        writer->run += writer->is_running;
        switch_fiber(writer, writer->is_running ? run->end_ns : run->start_ns,
                     tid_of(writer, run->thread), !writer->is_running);
    }
}

/* A span that a ring kept from before its window began in a run that is lost. It gets one of no
 * length, on the thread of the next run. */
static uint32_t add_record(struct track_writer *writer, struct record_draft draft) {
    follow_runs(writer, draft.time_ns);
    bool lacks_run = !writer->is_running;
    uint64_t tid = writer->stream->track.tid;
    if (lacks_run && writer->run < writer->end_of_runs) {
        tid = tid_of(writer, writer->trace->fiber_runs.items[writer->run].thread);
    }
    if (lacks_run) {
        switch_fiber(writer, draft.time_ns, tid, true);
    }
    writer->now_ns = draft.time_ns > writer->now_ns ? draft.time_ns : writer->now_ns;
    draft.time_ns = writer->now_ns;
    uint32_t site = stream_add_record(writer->stream, &draft);
    if (lacks_run) {
        switch_fiber(writer, draft.time_ns, tid, false);
    }
    return site;
}

/* Takes from the list what one record can hold. */
static struct arg_list take_values(const struct track_writer *writer, struct arg_list *args) {
    struct arg_list taken = {args->items, stream_values_that_fit(writer->stream, *args)};
    if (taken.count > 0) {
        *args = (struct arg_list){args->items + taken.count, args->count - taken.count};
    }
    return taken;
}

static struct arg_list first_values(struct arg_list args) {
    args.count = args.count < RECORD_MOST_VALUES ? args.count : RECORD_MOST_VALUES;
    return args;
}

/* An async span's values came from its two records, and are shared out between them again. */
static void draft_async(const struct track_writer *writer, const struct async_span *async,
                        struct record_draft *draft) {
    struct arg_list args = trace_span_args(writer->trace, async->span);
    if (trace_span_is_finished(writer->trace, async->span)) {
        struct arg_list at_begin = take_values(writer, &args);
        args = draft->kind == RECORD_ASYNC_BEGIN ? at_begin : args;
    }
    draft->category = writer->trace->spans.category[async->span];
    draft->name = writer->trace->spans.name[async->span];
    draft->ids[0] = async->origin.id.value;
    draft->ids[1] = async->origin.id.scope;
    draft->args = first_values(args);
}

static void add_point(struct track_writer *writer, const struct point *point) {
    const struct trace *trace = writer->trace;
    struct record_draft draft = {.kind = point->kind, .time_ns = point->time_ns, .cpu_ns = UNKNOWN};
    if (point->kind == RECORD_COUNTER) {
        const struct sample *sample = &trace->samples.items[point->index];
        draft.category = catalog_track(&trace->catalog, sample->track)->category;
        draft.name = catalog_track(&trace->catalog, sample->track)->name;
        draft.args = (struct arg_list){&sample->value, 1};
    } else if (point->kind <= RECORD_ASYNC_END) {
        draft_async(writer, &trace->async_spans.items[point->index], &draft);
    } else {
        const struct snapshot *snapshot =
            point->kind == RECORD_OBJECT_SNAPSHOT ? &trace->snapshots.items[point->index] : NULL;
        const struct object *object =
            &trace->objects.items[snapshot ? snapshot->object : point->index];
        draft.category = object->category;
        draft.name = snapshot ? snapshot->type : object->type;
        draft.ids[0] = object->id.value;
        draft.args = snapshot ? first_values(snapshot->args) : draft.args;
    }
    add_record(writer, draft);
}

static void add_points_until(struct track_writer *writer, int64_t time_ns) {
    while (writer->point < writer->end_of_points && writer->point->time_ns <= time_ns) {
        add_point(writer, writer->point++);
    }
}

static const struct link_mark *next_link(const struct track_writer *writer,
                                         const struct open_row *open) {
    const struct agenda *agenda = writer->agenda;
    bool has_one = open->next_link < agenda->links.count &&
                   agenda->links.items[open->next_link].row == open->row;
    return has_one ? &agenda->links.items[open->next_link] : NULL;
}

/* Works out what is due first, after a change at this place. Of equals, the inner goes first. */
static void reschedule(struct track_writer *writer, size_t place) {
    const struct span_columns *spans = &writer->trace->spans;
    struct open_row *open = writer->stream->open.items;
    for (size_t i = place; i < writer->stream->open.count; i++) {
        const struct link_mark *link = next_link(writer, &open[i]);
        int64_t duration_ns = spans->duration_ns[open[i].row];
        open[i].due_ns =
            duration_ns == UNKNOWN ? INT64_MAX : spans->start_ns[open[i].row] + duration_ns;
        open[i].due_ns = link && link->time_ns < open[i].due_ns ? link->time_ns : open[i].due_ns;
        bool is_first = i == 0 || open[i].due_ns <= open[open[i - 1].first_due].due_ns;
        open[i].first_due = is_first ? i : open[i - 1].first_due;
    }
}

static void close_row(struct track_writer *writer, size_t place, int64_t time_ns) {
    struct stream_writer *stream = writer->stream;
    uint32_t row = stream->open.items[place].row;
    size_t level = stream->open.count - 1 - place;
    bool is_finished = trace_span_is_finished(writer->trace, row);
    add_record(writer, (struct record_draft){.kind = is_finished ? RECORD_END : RECORD_ABANDON,
                                             .time_ns = time_ns,
                                             .level = level,
                                             .cpu_ns = writer->trace->spans.cpu_ns[row]});
    struct open_row *open = &stream->open.items[place];
    memmove(open, open + 1, level * sizeof *open);
    stream->open.count--;
    reschedule(writer, place);
}

/* Gives up the incomplete spans on top that have no more to come. `parent` is the next span's. */
static void abandon_idle(struct track_writer *writer, uint32_t parent) {
    struct stream_writer *stream = writer->stream;
    while (stream->open.count > 0) {
        const struct open_row *top = VECTOR_LAST(&stream->open);
        if (top->row == parent || top->due_ns != INT64_MAX ||
            (writer->trace->spans.flags[top->row] & SPAN_OPEN_AT_END)) {
            return;
        }
        close_row(writer, stream->open.count - 1, writer->now_ns);
    }
}

static bool encloses(const struct track_writer *writer, size_t place, uint32_t parent) {
    for (size_t i = place; i < writer->stream->open.count; i++) {
        if (writer->stream->open.items[i].row == parent) {
            return true;
        }
    }
    return false;
}

/* Writes the links and ends that come before a span that starts at `time_ns` within `parent`. */
static void catch_up(struct track_writer *writer, int64_t time_ns, uint32_t parent) {
    struct stream_writer *stream = writer->stream;
    for (abandon_idle(writer, parent); stream->open.count > 0; abandon_idle(writer, parent)) {
        size_t place = VECTOR_LAST(&stream->open)->first_due;
        struct open_row *open = &stream->open.items[place];
        const struct link_mark *link = next_link(writer, open);
        if (open->due_ns > time_ns || open->due_ns == INT64_MAX ||
            (!link && open->due_ns == time_ns && encloses(writer, place, parent))) {
            break;
        }
        add_points_until(writer, open->due_ns);
        if (!link) {
            close_row(writer, place, open->due_ns);
            continue;
        }
        add_record(writer, (struct record_draft){.kind = link->kind,
                                                 .time_ns = open->due_ns,
                                                 .level = stream->open.count - 1 - place,
                                                 .cpu_ns = UNKNOWN,
                                                 .ids = {link->id}});
        open->next_link++;
        reschedule(writer, place);
    }
    add_points_until(writer, time_ns);
}

static void begin_row(struct track_writer *writer, uint32_t row) {
    const struct span_columns *spans = &writer->trace->spans;
    bool is_instant = spans->flags[row] & SPAN_INSTANT;
    struct arg_list args = trace_span_args(writer->trace, row);
    struct record_draft draft = {
        .kind = is_instant ? RECORD_INSTANT : RECORD_BEGIN,
        .time_ns = spans->start_ns[row],
        .cpu_ns = spans->cpu_ns[row] == UNKNOWN ? UNKNOWN : 0,
        .category = spans->category[row],
        .name = spans->name[row],
        .args = is_instant ? first_values(args) : take_values(writer, &args),
    };
    struct open_row open = {.row = row, .site = add_record(writer, draft)};
    if (is_instant) {
        return;
    }
    open.next_link = agenda_first_link(writer->agenda, row);
    VECTOR_PUSH(&writer->stream->open, open);
    reschedule(writer, writer->stream->open.count - 1);
    while (args.count > 0) {
        add_record(writer, (struct record_draft){.kind = RECORD_ARGS,
                                                 .time_ns = draft.time_ns,
                                                 .cpu_ns = UNKNOWN,
                                                 .args = take_values(writer, &args)});
    }
}

bool track_has_records(const struct trace *trace, const struct agenda *agenda, track_id id) {
    const struct track *track = catalog_track(&trace->catalog, id);
    return (track->kind == TRACK_THREAD || track->kind == TRACK_FIBER) &&
           ((track->kind == TRACK_THREAD && track->name) ||
            trace_track_spans(trace, id).count > 0 ||
            agenda->first_point[id] < agenda->first_point[id + 1] ||
            agenda->first_run[id] < agenda->first_run[id + 1]);
}

int64_t track_first_ns(const struct trace *trace, const struct agenda *agenda, track_id id) {
    struct span_rows rows = trace_track_spans(trace, id);
    int64_t first_ns = rows.count > 0 ? trace->spans.start_ns[rows.items[0]] : INT64_MAX;
    if (agenda->first_point[id] < agenda->first_point[id + 1]) {
        first_ns = time_min(first_ns, agenda->points.items[agenda->first_point[id]].time_ns);
    }
    if (agenda->first_run[id] < agenda->first_run[id + 1]) {
        first_ns = time_min(first_ns, trace->fiber_runs.items[agenda->first_run[id]].start_ns);
    }
    return first_ns;
}

static struct track_writer begin_track(struct stream_writer *stream, const struct agenda *agenda,
                                       track_id id, const struct track *track, int64_t first_ns) {
    const struct trace *trace = stream->trace;
    struct track_writer writer = {
        .stream = stream,
        .trace = trace,
        .agenda = agenda,
        .track = track,
        .rows = trace_track_spans(trace, id),
        .run = agenda->first_run[id],
        .end_of_runs = agenda->first_run[id + 1],
    };
    if (agenda->points.count > 0) {
        writer.point = agenda->points.items + agenda->first_point[id];
        writer.end_of_points = agenda->points.items + agenda->first_point[id + 1];
    }
    /* A thread that has only a name can stand anywhere. */
    int64_t vacant_ns = stream_vacant_from_ns(stream, track->kind);
    if (first_ns == INT64_MAX) {
        first_ns = vacant_ns == INT64_MAX ? trace_start_ns(trace) : vacant_ns;
    }
    stream_begin_track(stream, track, first_ns);
    writer.now_ns = first_ns;
    if (writer.track->kind == TRACK_THREAD) {
        writer.is_running = true;
        stream_declare_track(stream, writer.now_ns, (uint64_t)track->tid.number, 0, true);
    }
    return writer;
}

static void write_row(struct track_writer *writer, uint32_t row) {
    const struct span_columns *spans = &writer->trace->spans;
    catch_up(writer, spans->start_ns[row], spans->parent[row]);
    begin_row(writer, row);
}

static void write_rows_before(struct track_writer *writer, int64_t time_ns) {
    struct span_rows *rows = &writer->rows;
    for (; rows->count > 0 && writer->trace->spans.start_ns[*rows->items] < time_ns;
         rows->count--) {
        write_row(writer, *rows->items++);
    }
}

static void end_track(struct track_writer *writer) {
    write_rows_before(writer, INT64_MAX);
    catch_up(writer, INT64_MAX, NONE);
    follow_runs(writer, INT64_MAX);
    stream_end_track(writer->stream, writer->track, writer->now_ns);
}

void track_write(struct stream_writer *stream, const struct agenda *agenda, track_id id) {
    const struct trace *trace = stream->trace;
    struct track_writer writer = begin_track(stream, agenda, id, catalog_track(&trace->catalog, id),
                                             track_first_ns(trace, agenda, id));
    end_track(&writer);
}

struct deferred_tracks {
    struct stream_writer *stream;
    const struct agenda *agenda;
    track_id id; /* of the one being written, or NONE */
    VECTOR(struct track)
    known; /* a copy, since the second pass moves them and brings back old names */
    struct track_writer writer;
};

static void write_subtree(void *context, uint32_t first, uint32_t end) {
    struct deferred_tracks *tracks = context;
    struct track_writer *writer = &tracks->writer;
    const struct span_columns *spans = &tracks->stream->trace->spans;
    if (tracks->id != spans->track[first]) {
        if (tracks->id != NONE) {
            end_track(writer);
        }
        tracks->id = spans->track[first];
        int64_t kept_ns = track_first_ns(tracks->stream->trace, tracks->agenda, tracks->id);
        *writer = begin_track(tracks->stream, tracks->agenda, tracks->id,
                              &tracks->known.items[tracks->id],
                              time_min(kept_ns, spans->start_ns[first]));
    }
    write_rows_before(writer, spans->start_ns[first]);
    for (uint32_t row = first; row < end; row++) {
        write_row(writer, row);
    }
    catch_up(writer, spans->start_ns[first] + spans->duration_ns[first], spans->parent[first]);
}

void tracks_write_deferred(struct stream_writer *stream, const struct agenda *agenda) {
    struct deferred_tracks tracks = {stream, agenda, .id = NONE};
    const struct catalog *catalog = &stream->trace->catalog;
    VECTOR_APPEND(&tracks.known, catalog->tracks.items, catalog->tracks.count);
    trace_visit_deferred(stream->trace, write_subtree, &tracks);
    if (tracks.id != NONE) {
        end_track(&tracks.writer);
    }
    VECTOR_FREE(&tracks.known);
}
