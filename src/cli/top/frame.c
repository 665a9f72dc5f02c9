#include "cli/top/frame.h"

#include "cli/info/facts.h"
#include "cli/top/window.h"
#include "gc/gc_json.h"

static bool read_files(struct frame *frame, struct invocation *invocation,
                       const struct path_list *files, int64_t window_ns) {
    *frame = (struct frame){0};
    warnings_free(&invocation->warnings);
    struct selection *selection = &invocation->selection;
    selection->has_from = false;
    selection->has_last = true;
    selection->last_ns = window_ns;
    struct trace *trace = trace_create();
    trace->sink.keeps_overlap = true;
    trace->sink.skips_self_time = true;
    if (!invocation_load(invocation, (const char *const *)files->paths.items, files->paths.count,
                         &trace->catalog, &trace->sink)) {
        trace_free(trace);
        return false;
    }
    const struct catalog *catalog = &trace->catalog;
    struct extent window = catalog_held_window(catalog, selection_window_of(selection, catalog));
    selection->has_last = false;
    selection->has_from = true;
    selection->from_ns = window.first_ns - catalog->life.first_ns;
    *frame = (struct frame){
        .trace = trace,
        .source = catalog_combined_source(catalog),
        .window_ns = window.last_ns - window.first_ns,
        .activity = activity_measure(trace, window),
        .gc = gc_model_build(trace, &(struct gc_options){.selection = selection},
                             &invocation->warnings),
    };
    return true;
}

bool frame_read(struct frame *frame, struct invocation *invocation, struct target *target,
                int64_t wanted_ns, uint64_t most_events) {
    struct path_list files = target_list_files(target);
    invocation->files_may_vanish = true; /* those of workers that have ended */
    int64_t window_ns = most_events ? window_fit(&files, wanted_ns, most_events) : wanted_ns;
    bool is_read = read_files(frame, invocation, &files, window_ns);
    frame->is_shortened = window_ns < wanted_ns;
    path_list_free(&files);
    return is_read;
}

static void write_name(const struct name_activity *name, struct json_writer *json) {
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "name", name->name);
    json_string(json, "category", name->category);
    json_bool(json, "async", name->is_async);
    json_uint(json, "count", name->count);
    json_uint(json, "open", name->open_count);
    json_double(json, "rate_per_s", name->rate_per_s);
    json_double(json, "busy", name->busy);
    distribution_write_percentiles(&name->distribution, json);
    json_end_object(json);
}

void frame_write_json(const struct frame *frame, struct json_writer *json) {
    json_string(json, "state", source_state_name(frame->source.state));
    json_bool(json, "stopped_early", frame->source.stopped_early);
    json_int(json, "window_ns", frame->window_ns);
    json_uint(json, "dropped", frame->source.dropped);
    json_begin_array(json, "spans");
    for (size_t i = 0; i < frame->activity.names.count; i++) {
        write_name(&frame->activity.names.items[i], json);
    }
    json_end_array(json);
    write_open_spans(json, &frame->trace->catalog, &frame->activity.open);
    json_begin_array(json, "collectors");
    for (size_t i = 0; i < frame->gc->collectors.count; i++) {
        json_break_line(json);
        json_begin_object(json, NULL);
        gc_collector_write_json(frame->gc, &frame->gc->collectors.items[i], json);
        json_end_object(json);
    }
    json_end_array(json);
}

void frame_free(struct frame *frame) {
    if (frame->trace) {
        gc_model_free(frame->gc);
        activity_free(&frame->activity);
        trace_free(frame->trace);
    }
    *frame = (struct frame){0};
}
