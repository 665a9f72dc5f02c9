/* `etch info --json`. */
#include "cli/info/facts.h"
#include "cli/info/print.h"
#include "model/types/args.h"

static const char *const ending_names[] = {
    [ENDING_UNKNOWN] = NULL,
    [ENDING_EXITED] = "exited",
    [ENDING_SIGNALED] = "signaled",
    [ENDING_EXECUTED] = "executed",
    [ENDING_DAEMONISED] = "daemonised",
};

static const char *const context_names[] = {
    [CONTEXT_NONE] = "none",
    [CONTEXT_CPU_ONLY] = "cpu_only",
    [CONTEXT_NO_CALLS] = "no_calls",
    [CONTEXT_FULL] = "full",
};

static void write_identity(const struct catalog *catalog, struct identity identity,
                           struct json_writer *json, const char *key) {
    if (identity.text) {
        json_string(json, key, catalog_text(catalog, identity.text));
    } else {
        json_int(json, key, identity.number);
    }
}

static void write_pid(const struct catalog *catalog, process_id process, struct json_writer *json) {
    if (process == NONE) {
        json_null(json, "pid");
    } else {
        write_identity(catalog, catalog->processes.items[process].pid, json, "pid");
    }
}

static void write_event(const struct catalog *catalog, string_id name, int64_t start_ns,
                        int64_t duration_ns, struct arg_list args, struct json_writer *json) {
    json_begin_object(json, NULL);
    json_string(json, "name", catalog_text(catalog, name));
    json_int(json, "start_ns", start_ns - catalog->life.first_ns);
    json_int(json, "duration_ns", duration_ns);
    json_begin_object(json, "args");
    args_write_json(args, &catalog->strings, json);
    json_end_object(json);
    json_end_object(json);
}

static void write_track(const struct census *census, track_id id, bool is_clean,
                        struct json_writer *json) {
    const struct catalog *catalog = &census->catalog;
    const struct track *track = catalog_track(catalog, id);
    const struct track_census *counts = &census->tracks.items[id];
    json_break_line(json);
    json_begin_object(json, NULL);
    write_pid(catalog, track->process, json);
    write_identity(catalog, track->tid, json, track->kind == TRACK_THREAD ? "tid" : "id");
    write_optional_text(json, "name", catalog, track->name);
    if (!is_clean) {
        json_begin_array(json, "open_spans");
        for (size_t i = 0; i < counts->open.count; i++) {
            const struct open_span *span = counts->open.items[i];
            write_event(catalog, span->name, span->start_ns, UNKNOWN, span->args, json);
        }
        json_end_array(json);
        json_begin_array(json, "last_events");
        for (size_t i = 0; i < counts->recent.count; i++) {
            const struct census_event *event = census_recent(counts, i);
            write_event(catalog, event->name, event->start_ns, event->duration_ns,
                        (struct arg_list){event->args.items, event->args.count}, json);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_processes(const struct catalog *catalog, struct json_writer *json) {
    json_begin_array(json, "processes");
    for (process_id id = 0; id < catalog->processes.count; id++) {
        const struct process *process = &catalog->processes.items[id];
        json_break_line(json);
        json_begin_object(json, NULL);
        write_pid(catalog, id, json);
        write_optional_text(json, "name", catalog, process->name);
        json_bool(json, "crashed", process->crashed);
        json_string(json, "ending", ending_names[process->ending]);
        json_int(json, "exit_status",
                 process->ending == ENDING_EXITED ? process->exit_status : UNKNOWN);
        json_int(json, "signal",
                 process->ending == ENDING_SIGNALED ? process->exit_status : UNKNOWN);
        json_string(json, "context", context_names[process->context]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_firings(const struct catalog *catalog, struct json_writer *json) {
    json_begin_array(json, "fired");
    for (size_t i = 0; i < catalog->firings.count; i++) {
        const struct firing *firing = &catalog->firings.items[i];
        json_break_line(json);
        json_begin_object(json, NULL);
        json_string(json, "name", catalog_text(catalog, firing->name));
        json_string(json, "category", catalog_text(catalog, firing->category));
        write_pid(catalog, firing->process, json);
        write_thread(json, catalog, firing->track);
        json_int(json, "start_ns", firing->start_ns - catalog->life.first_ns);
        json_int(json, "duration_ns", firing->duration_ns);
        json_int(json, "limit_ns", firing->limit_ns);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_declarations(const struct catalog *catalog, const struct selection *selection,
                               struct json_writer *json) {
    json_begin_array(json, "descriptions");
    for (size_t i = 0; i < catalog->descriptions.count; i++) {
        const struct category_description *entry = &catalog->descriptions.items[i];
        if (selection_has_category(selection, catalog_text(catalog, entry->category))) {
            json_break_line(json);
            json_begin_object(json, NULL);
            json_string(json, "category", catalog_text(catalog, entry->category));
            write_optional_text(json, "description", catalog, entry->description);
            write_optional_text(json, "tags", catalog, entry->tags);
            json_end_object(json);
        }
    }
    json_end_array(json);
    json_begin_array(json, "locations");
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const struct span_location *location = &catalog->locations.items[i];
        if (info_lists_location(catalog, selection, location)) {
            json_break_line(json);
            json_begin_object(json, NULL);
            json_string(json, "name", catalog_text(catalog, location->name));
            json_string(json, "category", catalog_text(catalog, location->category));
            json_string(json, "file", catalog_text(catalog, location->file));
            json_uint(json, "line", location->line);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

void info_write_json(const struct census *census, const struct selection *selection,
                     struct json_writer *json) {
    const struct catalog *catalog = &census->catalog;
    struct source all = catalog_combined_source(catalog);
    json_string(json, "format", all.format);
    json_bool(json, "clean", all.state == SOURCE_CLEAN);
    json_string(json, "state", source_state_name(all.state));
    json_bool(json, "stopped_early", all.stopped_early);
    json_int(json, "duration_ns", census_duration_ns(census));
    json_int(json, "unix_start_ns", catalog_unix_start_ns(catalog));
    json_uint(json, "spans", census->spans);
    json_uint(json, "incomplete", census->incomplete);
    json_uint(json, "too_short", all.too_short);
    json_uint(json, "instants", census->instants);
    json_uint(json, "counter_samples", census->counter_samples);
    json_uint(json, "links", census->links);
    json_uint(json, "objects", census->objects);
    json_uint(json, "dropped", all.dropped);
    json_uint(json, "overwritten", all.overwritten);
    json_uint(json, "missed_triggers", all.missed_triggers);
    json_begin_array(json, "categories");
    for (size_t i = 0; i < catalog->categories.count; i++) {
        json_string(json, NULL, catalog_text(catalog, catalog->categories.items[i]));
    }
    json_end_array(json);
    write_declarations(catalog, selection, json);
    write_processes(catalog, json);
    for (enum track_kind kind = TRACK_THREAD; kind <= TRACK_FIBER; kind++) {
        json_begin_array(json, kind == TRACK_THREAD ? "threads" : "fibers");
        for (track_id track = 0; track < catalog->tracks.count; track++) {
            if (info_lists_track(catalog, selection, track, kind)) {
                write_track(census, track, all.state == SOURCE_CLEAN, json);
            }
        }
        json_end_array(json);
    }
    write_firings(catalog, json);
    write_open_spans(json, catalog, &census->open);
}
