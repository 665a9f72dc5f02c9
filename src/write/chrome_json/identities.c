/* Gives every track a pid and a tid, and decides which tracks must be declared to etch's reader.
 *
 * Those of the source are kept. A fiber, and a process whose pid an earlier one has, get spare
 * numbers. So does whatever else a viewer must take for a thread of its own. */
#include "write/chrome_json/document.h"

#include "format/chrome_json.h"

enum {
    /* Above every pid and tid that Linux gives out, and small enough for any viewer. */
    FIRST_SPARE_NUMBER = 5000000
};

struct spare_numbers {
    struct map taken;
    int64_t next;
};

static void spare_numbers_avoid(struct spare_numbers *spare, struct identity identity) {
    if ((uint32_t)identity.number >= FIRST_SPARE_NUMBER) {
        map_add(&spare->taken, (uint32_t)identity.number, 0);
    }
}

static int64_t spare_numbers_take(struct spare_numbers *spare) {
    while (map_get(&spare->taken, (uint64_t)spare->next, 0) != MAP_ABSENT) {
        spare->next++;
    }
    return spare->next++;
}

/* Perfetto keeps 32 bits of a number. */
static uint64_t as_viewed(struct identity identity) {
    return map_pair(identity.text, (uint32_t)identity.number);
}

static void declare_with_ancestors(struct document *document, track_id track) {
    while (track != NONE && !document->tracks[track].is_declared) {
        document->tracks[track].is_declared = true;
        track = catalog_track(document->catalog, track)->parent;
    }
}

static void plan_pids(struct document *document, struct spare_numbers *spare) {
    struct map seen = {0};
    for (size_t i = 0; i < document->catalog->processes.count; i++) {
        document->pids[i] = document->catalog->processes.items[i].pid;
        if (!map_add(&seen, as_viewed(document->pids[i]), 0)) {
            document->pids[i] = (struct identity){.number = spare_numbers_take(spare)};
        }
    }
    map_free(&seen);
}

static void plan_tids(struct document *document, struct spare_numbers *spare) {
    struct map seen = {0};
    for (track_id id = 0; id < document->catalog->tracks.count; id++) {
        const struct track *track = catalog_track(document->catalog, id);
        struct track_plan *plan = &document->tracks[id];
        if (track->process != NONE) {
            plan->pid = document->pids[track->process];
        }
        plan->tid = track->kind == TRACK_THREAD ? track->tid : plan->pid;
        if (track->kind == TRACK_FIBER) {
            plan->tid = (struct identity){.number = spare_numbers_take(spare)};
        }
        /* Perfetto takes tid 0 for the main thread. */
        uint64_t viewed_tid = as_viewed(plan->tid) ? as_viewed(plan->tid) : as_viewed(plan->pid);
        if (track->kind == TRACK_THREAD && !map_add(&seen, as_viewed(plan->pid), viewed_tid)) {
            plan->stand_in_tid = spare_numbers_take(spare);
            declare_with_ancestors(document, id);
        }
    }
    map_free(&seen);
}

static void declare_origins(struct document *document, track_id track) {
    struct span_rows rows = trace_track_spans(document->trace, track);
    for (size_t i = 0; i < rows.count; i++) {
        const struct async_origin *origin = trace_async_origin(document->trace, rows.items[i]);
        if (origin) {
            declare_with_ancestors(document, origin->begin_thread);
            declare_with_ancestors(document, origin->end_thread);
        }
    }
}

/* Flow events bind only to the spans of threads. */
static void plan_linked_async_tracks(struct document *document, struct spare_numbers *spare) {
    for (size_t i = 0; i < document->links.ends.count; i++) {
        track_id track = document->trace->spans.track[document->links.ends.items[i].span];
        if (document_shows_as_async(document, track)) {
            document->tracks[track].stand_in_tid = spare_numbers_take(spare);
            declare_origins(document, track);
        }
    }
}

static void plan_subtracks(struct document *document, struct spare_numbers *spare) {
    size_t count = document->subtracks.list.count;
    document->subtrack_tids = memory_allocate(count + 1, sizeof *document->subtrack_tids);
    for (uint32_t number = 1; number <= count; number++) {
        track_id track = subtrack_at(&document->subtracks, number)->track;
        if (!document_shows_as_async(document, track)) {
            document->subtrack_tids[number] = spare_numbers_take(spare);
        }
        if (catalog_track(document->catalog, track)->kind != TRACK_ASYNC) {
            declare_with_ancestors(document, track);
        }
    }
}

static void plan_counters(struct document *document) {
    const struct trace *trace = document->trace;
    string_id default_series = string_find(&document->catalog->strings, JSON_DEFAULT_SERIES);
    struct map seen = {0};
    for (size_t i = 0; i < trace->samples.count; i++) {
        track_id id = trace->samples.items[i].track;
        const struct track *track = catalog_track(document->catalog, id);
        struct track_plan *plan = &document->tracks[id];
        if (i > 0 && trace->samples.items[i - 1].track == id) {
            continue;
        }
        string_id series = track->series ? track->series : default_series;
        plan->is_separate = !map_add(&seen, track->process, map_pair(track->name, series));
        if (plan->is_separate || !track->series || track->unit || track->process == NONE ||
            track->parent != NONE) {
            declare_with_ancestors(document, id);
        }
    }
    map_free(&seen);
}

static void plan_declarations(struct document *document) {
    const struct trace *trace = document->trace;
    plan_counters(document);
    for (size_t i = 0; i < trace->fiber_runs.count; i++) {
        declare_with_ancestors(document, trace->fiber_runs.items[i].fiber);
        declare_with_ancestors(document, trace->fiber_runs.items[i].thread);
    }
    for (track_id id = 0; id < document->catalog->tracks.count; id++) {
        const struct track *track = catalog_track(document->catalog, id);
        struct span_rows rows = trace_track_spans(trace, id);
        bool is_declared_async = track->kind == TRACK_ASYNC && rows.count > 0 &&
                                 !trace_async_origin(trace, rows.items[0]);
        if (is_declared_async || track->kind == TRACK_FIBER || track->exited) {
            declare_with_ancestors(document, id);
        }
    }
}

void identities_plan(struct document *document) {
    const struct catalog *catalog = document->catalog;
    struct spare_numbers spare = {.next = FIRST_SPARE_NUMBER};
    for (size_t i = 0; i < catalog->processes.count; i++) {
        spare_numbers_avoid(&spare, catalog->processes.items[i].pid);
    }
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        spare_numbers_avoid(&spare, catalog->tracks.items[i].tid);
    }
    plan_pids(document, &spare);
    plan_tids(document, &spare);
    plan_linked_async_tracks(document, &spare);
    plan_subtracks(document, &spare);
    plan_declarations(document);
    map_free(&spare.taken);
}
