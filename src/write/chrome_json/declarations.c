/* Writes the metadata that comes first: names for viewers, and for etch, what the pids and tids of
 * identities.c stand for. */
#include "write/chrome_json/document.h"

#include "base/decimal.h"
#include "format/chrome_json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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

static struct identity any_pid(const struct document *document) {
    return document->catalog->processes.count > 0 ? document->pids[0] : (struct identity){0};
}

static void write_shift(struct document *document) {
    if (document->shift_ns != 0) {
        begin_metadata(document, JSON_SHIFT_METADATA, any_pid(document), NULL);
        json_thousandths(&document->json, "added", document->shift_ns);
        end_metadata(document);
    }
}

static void write_source(struct document *document, const struct source *source) {
    static const char *const states[] = JSON_SOURCE_STATES;
    if (source->state == SOURCE_CLEAN && !source->dropped && !source->overwritten &&
        source->wall_offset_ns == UNKNOWN) {
        return;
    }
    struct json_writer *json = &document->json;
    begin_metadata(document, JSON_SOURCE_METADATA, any_pid(document), NULL);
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
    if (track->name && (has_tid(track) || document->tracks[id].stand_in_tid)) {
        document_begin_shown_event(document, "M", id, 0, has_tid(track) ? id : NONE);
        json_string(&document->json, "name", "thread_name");
        json_begin_object(&document->json, "args");
        document_text(document, "name", track->name);
        end_metadata(document);
    }
}

static void write_subtrack_name(struct document *document, uint32_t number) {
    const struct subtrack *subtrack = subtrack_at(&document->subtracks, number);
    struct text name = {0};
    catalog_describe_track(document->catalog, subtrack->track, &name);
    text_format(&name, ": %s", subtrack_kind_name(subtrack->kind));
    document_begin_shown_event(document, "M", subtrack->track, number, NONE);
    json_string(&document->json, "name", "thread_name");
    json_begin_object(&document->json, "args");
    json_string(&document->json, "name", text_string(&name));
    end_metadata(document);
    text_free(&name);
}

/* Bazel quotes the number, which is an error to Perfetto. */
static bool read_quoted_sort_index(const struct catalog *catalog, struct arg_list args,
                                   struct arg *index) {
    if (args.count != 1 || args.items->type != ARG_STRING ||
        strcmp(catalog_text(catalog, args.items->key), "sort_index") != 0) {
        return false;
    }
    const char *text = catalog_text(catalog, args.items->text);
    *index = (struct arg){.key = args.items->key, .type = ARG_INT};
    return decimal_to_integer(text, strlen(text), &index->integer);
}

static void write_other_metadata(struct document *document, const struct metadata *metadata) {
    document_begin_event(document, "M", metadata->thread);
    document_text(document, "name", metadata->name);
    struct arg index;
    bool is_quoted = read_quoted_sort_index(document->catalog, metadata->args, &index);
    document_values(document, "args", is_quoted ? (struct arg_list){&index, 1} : metadata->args);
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
    write_shift(document);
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
    for (uint32_t number = 1; number <= document->subtracks.list.count; number++) {
        if (document->subtrack_tids[number]) {
            write_subtrack_name(document, number);
        }
    }
    for (size_t i = 0; i < catalog->metadata.count; i++) {
        write_other_metadata(document, &catalog->metadata.items[i]);
    }
    for (size_t i = 0; i < document->trace->fiber_runs.count; i++) {
        write_fiber_run(document, &document->trace->fiber_runs.items[i]);
    }
}
