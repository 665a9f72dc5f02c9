#include "write/etch/lane_writer.h"

#define NO_PLACE SIZE_MAX

struct lane_writer {
    struct stream_writer *stream;
    const struct trace *trace;
    const struct agenda *agenda;
    const struct track *track;
    int64_t now_ns;
    const struct point *point; /* the next */
    const struct point *end_of_points;
    size_t run; /* the next to start, or the one that is going on */
    size_t end_of_runs;
    bool is_running; /* a thread always is, once it is declared */
};

static uint64_t tid_of(const struct lane_writer *lane, track_id thread) {
    return (uint64_t)catalog_track(&lane->trace->catalog, thread)->tid.number;
}

static void switch_fiber(struct lane_writer *lane, int64_t time_ns, uint64_t tid, bool runs) {
    lane->now_ns = time_ns > lane->now_ns ? time_ns : lane->now_ns;
    stream_declare_track(lane->stream, lane->now_ns, tid,
                         runs ? (uint64_t)lane->track->tid.number : 0, runs);
    lane->is_running = runs;
}

/* Writes the fiber's switches up to a time. At the very time of one, it counts as running. */
static void follow_runs(struct lane_writer *lane, int64_t time_ns) {
    while (lane->run < lane->end_of_runs) {
        const struct fiber_run *run = &lane->trace->fiber_runs.items[lane->run];
        if (lane->is_running ? run->end_ns >= time_ns : run->start_ns > time_ns) {
            return;
        }
        lane->run += lane->is_running;
        switch_fiber(lane, lane->is_running ? run->end_ns : run->start_ns,
                     tid_of(lane, run->thread), !lane->is_running);
    }
}

/* A span that a ring kept from before its window began in a run that is lost. It gets one of no
 * length, on the thread of the next run. */
static uint32_t add_record(struct lane_writer *lane, struct record_draft draft) {
    follow_runs(lane, draft.time_ns);
    bool lacks_run = !lane->is_running;
    uint64_t tid = lane->stream->track.tid;
    if (lacks_run && lane->run < lane->end_of_runs) {
        tid = tid_of(lane, lane->trace->fiber_runs.items[lane->run].thread);
    }
    if (lacks_run) {
        switch_fiber(lane, draft.time_ns, tid, true);
    }
    lane->now_ns = draft.time_ns > lane->now_ns ? draft.time_ns : lane->now_ns;
    draft.time_ns = lane->now_ns;
    uint32_t site = stream_add_record(lane->stream, &draft);
    if (lacks_run) {
        switch_fiber(lane, draft.time_ns, tid, false);
    }
    return site;
}

/* Takes from the list what one record can hold. */
static struct arg_list take_values(const struct lane_writer *lane, struct arg_list *args) {
    struct arg_list taken = {args->items, stream_values_that_fit(lane->stream, *args)};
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
static void draft_async(const struct lane_writer *lane, const struct async_span *async,
                        struct record_draft *draft) {
    struct arg_list args = trace_span_args(lane->trace, async->span);
    if (trace_span_is_finished(lane->trace, async->span)) {
        struct arg_list at_begin = take_values(lane, &args);
        args = draft->kind == RECORD_ASYNC_BEGIN ? at_begin : args;
    }
    draft->category = lane->trace->spans.category[async->span];
    draft->name = lane->trace->spans.name[async->span];
    draft->ids[0] = async->origin.id.value;
    draft->ids[1] = async->origin.id.scope;
    draft->args = first_values(args);
}

static void add_point(struct lane_writer *lane, const struct point *point) {
    const struct trace *trace = lane->trace;
    struct record_draft draft = {.kind = point->kind, .time_ns = point->time_ns, .cpu_ns = UNKNOWN};
    if (point->kind == RECORD_COUNTER) {
        const struct sample *sample = &trace->samples.items[point->index];
        draft.category = catalog_track(&trace->catalog, sample->track)->category;
        draft.name = catalog_track(&trace->catalog, sample->track)->name;
        draft.args = (struct arg_list){&sample->value, 1};
    } else if (point->kind <= RECORD_ASYNC_END) {
        draft_async(lane, &trace->async_spans.items[point->index], &draft);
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
    add_record(lane, draft);
}

static void add_points_until(struct lane_writer *lane, int64_t time_ns) {
    while (lane->point < lane->end_of_points && lane->point->time_ns <= time_ns) {
        add_point(lane, lane->point++);
    }
}

static const struct link_mark *next_link(const struct lane_writer *lane,
                                         const struct open_row *open) {
    const struct agenda *agenda = lane->agenda;
    bool has_one = open->next_link < agenda->links.count &&
                   agenda->links.items[open->next_link].row == open->row;
    return has_one ? &agenda->links.items[open->next_link] : NULL;
}

/* Works out what is due first, after a change at this place. Of equals, the inner goes first. */
static void reschedule(struct lane_writer *lane, size_t place) {
    const struct span_columns *spans = &lane->trace->spans;
    struct open_row *open = lane->stream->open.items;
    for (size_t i = place; i < lane->stream->open.count; i++) {
        const struct link_mark *link = next_link(lane, &open[i]);
        int64_t duration_ns = spans->duration_ns[open[i].row];
        open[i].due_ns =
            duration_ns == UNKNOWN ? INT64_MAX : spans->start_ns[open[i].row] + duration_ns;
        open[i].due_ns = link && link->time_ns < open[i].due_ns ? link->time_ns : open[i].due_ns;
        bool is_first = i == 0 || open[i].due_ns <= open[open[i - 1].first_due].due_ns;
        open[i].first_due = is_first ? i : open[i - 1].first_due;
    }
}

static void close_row(struct lane_writer *lane, size_t place, int64_t time_ns) {
    struct stream_writer *stream = lane->stream;
    uint32_t row = stream->open.items[place].row;
    size_t level = stream->open.count - 1 - place;
    bool is_finished = trace_span_is_finished(lane->trace, row);
    add_record(lane, (struct record_draft){.kind = is_finished ? RECORD_END : RECORD_ABANDON,
                                           .time_ns = time_ns,
                                           .level = level,
                                           .cpu_ns = lane->trace->spans.cpu_ns[row]});
    struct open_row *open = &stream->open.items[place];
    memmove(open, open + 1, level * sizeof *open);
    stream->open.count--;
    reschedule(lane, place);
}

/* Gives up the incomplete spans on top that have no more to come. `parent` is the next span's. */
static void abandon_idle(struct lane_writer *lane, uint32_t parent) {
    struct stream_writer *stream = lane->stream;
    while (stream->open.count > 0) {
        const struct open_row *top = VECTOR_LAST(&stream->open);
        if (top->row == parent || top->due_ns != INT64_MAX ||
            (lane->trace->spans.flags[top->row] & SPAN_OPEN_AT_END)) {
            return;
        }
        close_row(lane, stream->open.count - 1, lane->now_ns);
    }
}

static bool encloses(const struct lane_writer *lane, size_t place, uint32_t parent) {
    for (size_t i = place; i < lane->stream->open.count; i++) {
        if (lane->stream->open.items[i].row == parent) {
            return true;
        }
    }
    return false;
}

/* Writes the links and ends that come before a span that starts at `time_ns` within `parent`. */
static void catch_up(struct lane_writer *lane, int64_t time_ns, uint32_t parent) {
    struct stream_writer *stream = lane->stream;
    for (abandon_idle(lane, parent); stream->open.count > 0; abandon_idle(lane, parent)) {
        size_t place = VECTOR_LAST(&stream->open)->first_due;
        struct open_row *open = &stream->open.items[place];
        const struct link_mark *link = next_link(lane, open);
        if (open->due_ns > time_ns || open->due_ns == INT64_MAX ||
            (!link && open->due_ns == time_ns && encloses(lane, place, parent))) {
            break;
        }
        add_points_until(lane, open->due_ns);
        if (!link) {
            close_row(lane, place, open->due_ns);
            continue;
        }
        add_record(lane, (struct record_draft){.kind = link->kind,
                                               .time_ns = open->due_ns,
                                               .level = stream->open.count - 1 - place,
                                               .cpu_ns = UNKNOWN,
                                               .ids = {link->id}});
        open->next_link++;
        reschedule(lane, place);
    }
    add_points_until(lane, time_ns);
}

static void begin_row(struct lane_writer *lane, uint32_t row) {
    const struct span_columns *spans = &lane->trace->spans;
    bool is_instant = spans->flags[row] & SPAN_INSTANT;
    struct arg_list args = trace_span_args(lane->trace, row);
    struct record_draft draft = {
        .kind = is_instant ? RECORD_INSTANT : RECORD_BEGIN,
        .time_ns = spans->start_ns[row],
        .cpu_ns = spans->cpu_ns[row] == UNKNOWN ? UNKNOWN : 0,
        .category = spans->category[row],
        .name = spans->name[row],
        .args = is_instant ? first_values(args) : take_values(lane, &args),
    };
    struct open_row open = {.row = row, .site = add_record(lane, draft)};
    if (is_instant) {
        return;
    }
    open.next_link = agenda_first_link(lane->agenda, row);
    VECTOR_PUSH(&lane->stream->open, open);
    reschedule(lane, lane->stream->open.count - 1);
    while (args.count > 0) {
        add_record(lane, (struct record_draft){.kind = RECORD_ARGS,
                                               .time_ns = draft.time_ns,
                                               .cpu_ns = UNKNOWN,
                                               .args = take_values(lane, &args)});
    }
}

bool lane_has_content(const struct trace *trace, const struct agenda *agenda, track_id id) {
    const struct track *track = catalog_track(&trace->catalog, id);
    return (track->kind == TRACK_THREAD || track->kind == TRACK_FIBER) &&
           ((track->kind == TRACK_THREAD && track->name) ||
            trace_track_spans(trace, id).count > 0 ||
            agenda->first_point[id] < agenda->first_point[id + 1] ||
            agenda->first_run[id] < agenda->first_run[id + 1]);
}

void lane_write(struct stream_writer *writer, const struct agenda *agenda, track_id id) {
    const struct trace *trace = writer->trace;
    struct lane_writer lane = {
        .stream = writer,
        .trace = trace,
        .agenda = agenda,
        .track = catalog_track(&trace->catalog, id),
        .now_ns = -TIME_LIMIT_NS,
        .run = agenda->first_run[id],
        .end_of_runs = agenda->first_run[id + 1],
    };
    if (agenda->points.count > 0) {
        lane.point = agenda->points.items + agenda->first_point[id];
        lane.end_of_points = agenda->points.items + agenda->first_point[id + 1];
    }
    stream_begin_lane(writer, lane.track->name);
    if (lane.track->kind == TRACK_THREAD) {
        lane.now_ns = trace_start_ns(trace);
        lane.is_running = true;
        stream_declare_track(writer, lane.now_ns, tid_of(&lane, id), 0, true);
    }
    struct span_rows rows = trace_track_spans(trace, id);
    for (size_t i = 0; i < rows.count; i++) {
        catch_up(&lane, trace->spans.start_ns[rows.items[i]], trace->spans.parent[rows.items[i]]);
        begin_row(&lane, rows.items[i]);
    }
    catch_up(&lane, INT64_MAX, NONE);
    follow_runs(&lane, INT64_MAX);
    if (lane.track->exited) {
        stream_add_thread_exit(writer, lane.now_ns);
    }
    stream_end_lane(writer);
}
