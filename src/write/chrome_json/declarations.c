/* Gives every track a pid and a tid, and writes the metadata.
 *
 * Those of the source are kept. A fiber, and a process whose pid an earlier one has, get spare
 * numbers, and a declaration tells etch's reader what these stand for. */
#include "write/chrome_json/document.h"

#include "format/chrome_json.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Above every pid and tid that Linux gives out, and small enough for any viewer. */
    FIRST_SPARE_NUMBER = 5000000
};

struct spare_numbers {
    struct map taken;
    int64_t next;
};

static void spare_numbers_avoid(struct spare_numbers *spare, struct identity identity) {
    if (identity.number >= FIRST_SPARE_NUMBER) {
        *map_place(&spare->taken, (uint64_t)identity.number, 0) = 0;
    }
}

static struct identity spare_numbers_take(struct spare_numbers *spare) {
    while (map_get(&spare->taken, (uint64_t)spare->next, 0) != MAP_ABSENT) {
        spare->next++;
    }
    return (struct identity){.number = spare->next++};
}

/* Adds the key, and says whether it was there already. */
static bool is_repeat(struct map *seen, uint64_t a, uint64_t b) {
    uint32_t *place = map_place(seen, a, b);
    bool was_there = *place != MAP_ABSENT;
    *place = 0;
    return was_there;
}

static void plan_identities(struct document *document) {
    const struct catalog *catalog = document->catalog;
    struct spare_numbers spare = {.next = FIRST_SPARE_NUMBER};
    for (size_t i = 0; i < catalog->processes.count; i++) {
        spare_numbers_avoid(&spare, catalog->processes.items[i].pid);
    }
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        spare_numbers_avoid(&spare, catalog->tracks.items[i].tid);
    }
    struct map seen = {0};
    for (size_t i = 0; i < catalog->processes.count; i++) {
        struct identity pid = catalog->processes.items[i].pid;
        bool is_shared = is_repeat(&seen, (uint64_t)pid.number, pid.text);
        document->pids[i] = is_shared ? spare_numbers_take(&spare) : pid;
    }
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        const struct track *track = &catalog->tracks.items[i];
        struct track_plan *plan = &document->tracks[i];
        if (track->process != NONE) {
            plan->pid = document->pids[track->process];
        }
        plan->tid = track->kind == TRACK_THREAD ? track->tid : plan->pid;
        if (track->kind == TRACK_FIBER) {
            plan->tid = spare_numbers_take(&spare);
        }
    }
    map_free(&seen);
    map_free(&spare.taken);
}

static void declare_with_ancestors(struct document *document, track_id track) {
    while (track != NONE && !document->tracks[track].is_declared) {
        document->tracks[track].is_declared = true;
        track = catalog_track(document->catalog, track)->parent;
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
        plan->is_separate = is_repeat(&seen, track->process, map_pair(track->name, series));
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

static void begin_metadata(struct document *document, const char *name, struct identity pid,
                           const struct identity *tid) {
    struct json_writer *json = &document->json;
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "ph", "M");
    document_identity(document, "pid", pid);
    if (tid) {
        document_identity(document, "tid", *tid);
    }
    json_string(json, "name", name);
    json_begin_object(json, "args");
}

static void end_metadata(struct document *document) {
    json_end_object(&document->json);
    json_end_object(&document->json);
}

static void write_flag(struct document *document, const char *key, bool is_set) {
    if (is_set) {
        json_bool(&document->json, key, true);
    }
}

static void write_optional_text(struct document *document, const char *key, string_id text) {
    if (text) {
        document_text(document, key, text);
    }
}

/* As a string, which JavaScript does not round. */
static void write_natural(struct document *document, const char *key, uint64_t value) {
    struct label label;
    snprintf(label.text, sizeof label.text, "%" PRIu64, value);
    json_string(&document->json, key, label.text);
}

static void write_source(struct document *document, const struct source *source) {
    static const char *const states[] = JSON_SOURCE_STATES;
    if (source->state == SOURCE_CLEAN && !source->dropped && !source->overwritten &&
        source->wall_offset_ns == UNKNOWN) {
        return;
    }
    struct json_writer *json = &document->json;
    bool has_process = document->catalog->processes.count > 0;
    begin_metadata(document, JSON_SOURCE_METADATA,
                   has_process ? document->pids[0] : (struct identity){0}, NULL);
    /* The copy does not grow with a live trace: it is one that ends early. */
    json_string(json, "state", states[source->state == SOURCE_LIVE ? SOURCE_CUT : source->state]);
    json_uint(json, "dropped", source->dropped);
    json_uint(json, "overwritten", source->overwritten);
    if (source->wall_offset_ns != UNKNOWN) {
        json_thousandths(json, "wall_offset", source->wall_offset_ns);
    }
    end_metadata(document);
}

static void write_process(struct document *document, process_id id) {
    const struct process *process = &document->catalog->processes.items[id];
    struct identity pid = document->pids[id];
    if (process->instance || process->crashed || pid.number != process->pid.number) {
        begin_metadata(document, JSON_PROCESS_METADATA, pid, NULL);
        document_identity(document, "pid", process->pid);
        write_natural(document, "instance", process->instance);
        write_flag(document, "crashed", process->crashed);
        end_metadata(document);
    }
    if (process->name) {
        begin_metadata(document, "process_name", pid, NULL);
        document_text(document, "name", process->name);
        end_metadata(document);
    }
}

static bool has_tid(const struct track *track) {
    return track->kind == TRACK_THREAD || track->kind == TRACK_FIBER;
}

static void write_declaration(struct document *document, track_id id) {
    static const char *const kinds[] = JSON_TRACK_KINDS;
    const struct track *track = catalog_track(document->catalog, id);
    const struct track_plan *plan = &document->tracks[id];
    begin_metadata(document, JSON_TRACK_METADATA, plan->pid, has_tid(track) ? &plan->tid : NULL);
    json_uint(&document->json, "track", id);
    json_string(&document->json, "kind", kinds[track->kind]);
    if (track->kind == TRACK_FIBER) {
        write_natural(document, "number", (uint64_t)track->tid.number);
    }
    if (!has_tid(track)) {
        write_optional_text(document, "name", track->name);
        write_optional_text(document, "series", track->series);
        write_optional_text(document, "unit", track->unit);
    }
    if (track->parent != NONE) {
        json_uint(&document->json, "parent", track->parent);
    }
    write_flag(document, "global", track->process == NONE);
    write_flag(document, "separate", plan->is_separate);
    write_flag(document, "exited", track->exited);
    end_metadata(document);
}

/* A parent is declared before its children. */
static void write_declarations(struct document *document) {
    const struct catalog *catalog = document->catalog;
    bool *is_written = memory_allocate(catalog->tracks.count, sizeof *is_written);
    VECTOR(track_id) line = {0};
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        track_id next = document->tracks[id].is_declared ? id : NONE;
        for (; next != NONE && !is_written[next]; next = catalog_track(catalog, next)->parent) {
            is_written[next] = true;
            VECTOR_PUSH(&line, next);
        }
        while (line.count > 0) {
            write_declaration(document, line.items[--line.count]);
        }
    }
    VECTOR_FREE(&line);
    memory_free(is_written);
}

static void write_thread_name(struct document *document, track_id id) {
    const struct track *track = catalog_track(document->catalog, id);
    if (has_tid(track) && track->name) {
        const struct track_plan *plan = &document->tracks[id];
        begin_metadata(document, "thread_name", plan->pid, &plan->tid);
        document_text(document, "name", track->name);
        end_metadata(document);
    }
}

static void write_other_metadata(struct document *document, const struct metadata *metadata) {
    document_begin_event(document, "M", metadata->thread);
    document_text(document, "name", metadata->name);
    document_values(document, "args", metadata->args);
    json_end_object(&document->json);
}

static void write_fiber_run(struct document *document, const struct fiber_run *run) {
    const struct track_plan *plan = &document->tracks[run->fiber];
    begin_metadata(document, JSON_FIBER_RUN_METADATA, plan->pid, &plan->tid);
    json_uint(&document->json, "thread", run->thread);
    json_thousandths(&document->json, "start", run->start_ns);
    json_thousandths(&document->json, "end", run->end_ns);
    end_metadata(document);
}

void declarations_write(struct document *document) {
    const struct catalog *catalog = document->catalog;
    plan_identities(document);
    plan_declarations(document);
    for (size_t i = 0; i < catalog->sources.count; i++) {
        write_source(document, &catalog->sources.items[i]);
    }
    for (process_id id = 0; id < catalog->processes.count; id++) {
        write_process(document, id);
    }
    write_declarations(document);
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        write_thread_name(document, id);
    }
    for (size_t i = 0; i < catalog->metadata.count; i++) {
        write_other_metadata(document, &catalog->metadata.items[i]);
    }
    for (size_t i = 0; i < document->trace->fiber_runs.count; i++) {
        write_fiber_run(document, &document->trace->fiber_runs.items[i]);
    }
}
