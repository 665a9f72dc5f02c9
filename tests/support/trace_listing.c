#include "support/trace_listing.h"

#include "base/sort.h"
#include "model/types/args.h"

#include <inttypes.h>
#include <string.h>

struct listing {
    const struct trace *trace;
    bool has_everything;
    struct text line;
    VECTOR(char *) lines;
};

static void end_line(struct listing *listing) {
    VECTOR_PUSH(&listing->lines, memory_copy_text(text_string(&listing->line)));
    listing->line.count = 0;
}

static void add_text(struct listing *listing, const char *key, string_id text) {
    text_format(&listing->line, " %s=%s", key, catalog_text(&listing->trace->catalog, text));
}

static void add_number(struct listing *listing, const char *key, int64_t number) {
    text_format(&listing->line, " %s=%" PRId64, key, number);
}

static void add_time(struct listing *listing, const char *key, int64_t time_ns) {
    bool is_relative = !listing->has_everything && time_ns != UNKNOWN;
    add_number(listing, key, is_relative ? time_ns - trace_start_ns(listing->trace) : time_ns);
}

static void add_args(struct listing *listing, struct arg_list args) {
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        add_text(listing, "key", args.items[i].key);
        text_format(&listing->line, " type=%u ", args.items[i].type);
        arg_describe(&args.items[i], &listing->trace->catalog.strings, &listing->line);
    }
}

static void add_track(struct listing *listing, track_id id) {
    const struct catalog *catalog = &listing->trace->catalog;
    if (!listing->has_everything || id == NONE) {
        return;
    }
    const struct track *track = catalog_track(catalog, id);
    text_add(&listing->line, " track=");
    catalog_describe_track(catalog, id, &listing->line);
    add_number(listing, "exited", track->exited);
    add_text(listing, "unit", track->unit);
    add_text(listing, "under",
             track->parent == NONE ? 0 : catalog_track(catalog, track->parent)->name);
    if (track->process != NONE) {
        const struct process *process = &catalog->processes.items[track->process];
        add_text(listing, "process", process->name);
        add_text(listing, "pid", process->pid.text);
        add_number(listing, "pid", process->pid.number);
        add_number(listing, "instance", (int64_t)process->instance);
        add_number(listing, "crashed", process->crashed);
    }
}

static void add_id(struct listing *listing, const struct event_id *id) {
    if (!listing->has_everything) {
        return;
    }
    if (id->is_text) {
        add_text(listing, "id", (string_id)id->value);
    } else {
        add_number(listing, "id", (int64_t)id->value);
    }
    add_text(listing, "scope", id->scope);
    add_number(listing, "global", id->is_global);
}

static void list_span(struct listing *listing, uint32_t span) {
    const struct trace *trace = listing->trace;
    const struct span_columns *spans = &trace->spans;
    add_text(listing, spans->flags[span] & SPAN_INSTANT ? "instant" : "span", spans->name[span]);
    add_text(listing, "category", spans->category[span]);
    add_time(listing, "start", spans->start_ns[span]);
    add_number(listing, "duration", spans->duration_ns[span]);
    add_args(listing, trace_span_args(trace, span));
    if (listing->has_everything) {
        uint32_t parent = spans->parent[span];
        add_text(listing, "parent", parent == NONE ? 0 : spans->name[parent]);
        add_number(listing, "self", spans->self_ns[span]);
        add_number(listing, "cpu", spans->cpu_ns[span]);
        add_number(listing, "flags", spans->flags[span]);
    }
    const struct async_origin *origin = trace_async_origin(trace, span);
    add_track(listing, origin ? origin->begin_thread : spans->track[span]);
    if (origin) {
        add_track(listing, origin->end_thread);
        add_id(listing, &origin->id);
    }
    end_line(listing);
}

static void list_links(struct listing *listing) {
    const struct trace *trace = listing->trace;
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        add_text(listing, "link", trace->spans.name[link->from]);
        add_text(listing, "to", trace->spans.name[link->to]);
        if (listing->has_everything) {
            add_time(listing, "from", link->from_ns);
            add_time(listing, "to", link->to_ns);
            add_text(listing, "category", link->category);
            add_text(listing, "name", link->name);
        }
        end_line(listing);
    }
}

static void add_object(struct listing *listing, const struct object *object) {
    add_text(listing, "object", object->type);
    add_text(listing, "category", object->category);
    add_time(listing, "created", object->created_ns);
    add_time(listing, "deleted", object->deleted_ns);
    add_id(listing, &object->id);
    add_track(listing, object->thread);
}

static void list_objects(struct listing *listing) {
    const struct trace *trace = listing->trace;
    for (size_t i = 0; i < trace->objects.count; i++) {
        add_object(listing, &trace->objects.items[i]);
        end_line(listing);
    }
    for (size_t i = 0; i < trace->snapshots.count; i++) {
        const struct snapshot *snapshot = &trace->snapshots.items[i];
        add_text(listing, "snapshot", snapshot->type);
        add_time(listing, "time", snapshot->time_ns);
        add_args(listing, snapshot->args);
        add_track(listing, snapshot->thread);
        add_object(listing, &trace->objects.items[snapshot->object]);
        end_line(listing);
    }
}

static void add_thread(struct listing *listing, const char *key, track_id id) {
    add_text(listing, key, id == NONE ? 0 : catalog_track(&listing->trace->catalog, id)->name);
}

static void list_thread_states(struct listing *listing) {
    for (size_t i = 0; i < listing->trace->thread_states.count; i++) {
        const struct thread_state *state = &listing->trace->thread_states.items[i];
        add_thread(listing, "state", state->thread);
        add_time(listing, "start", state->start_ns);
        add_time(listing, "end", state->end_ns);
        add_number(listing, "activity", state->activity);
        add_text(listing, "call", state->call);
        add_text(listing, "target", state->target);
        add_thread(listing, "holder", state->holder);
        add_number(listing, "faults", state->page_faults);
        add_number(listing, "flags", state->flags);
        end_line(listing);
    }
}

static void list_stack_samples(struct listing *listing) {
    const struct stack_frame *frames = listing->trace->catalog.frames.items;
    for (size_t i = 0; i < listing->trace->stack_samples.count; i++) {
        const struct stack_sample *sample = &listing->trace->stack_samples.items[i];
        add_thread(listing, "stack", sample->thread);
        add_time(listing, "time", sample->time_ns);
        add_number(listing, "weight", sample->weight_ns);
        add_number(listing, "off", sample->is_off_cpu);
        for (uint32_t at = sample->frame; at != NONE; at = frames[at].caller) {
            add_text(listing, "function", frames[at].function);
            add_text(listing, "file", frames[at].file);
            add_number(listing, "line", frames[at].line);
            add_text(listing, "module", frames[at].module);
            add_number(listing, "inlined", frames[at].is_inlined);
        }
        end_line(listing);
    }
}

static void list_notes(struct listing *listing) {
    const struct catalog *catalog = &listing->trace->catalog;
    for (size_t i = 0; i < catalog->losses.count; i++) {
        add_thread(listing, "loss", catalog->losses.items[i].track);
        add_time(listing, "start", catalog->losses.items[i].start_ns);
        add_time(listing, "end", catalog->losses.items[i].end_ns);
        end_line(listing);
    }
    for (size_t i = 0; i < catalog->firings.count; i++) {
        const struct firing *firing = &catalog->firings.items[i];
        add_thread(listing, "firing", firing->track);
        add_text(listing, "process", catalog->processes.items[firing->process].name);
        add_text(listing, "category", firing->category);
        add_text(listing, "name", firing->name);
        add_time(listing, "start", firing->start_ns);
        add_number(listing, "duration", firing->duration_ns);
        add_number(listing, "limit", firing->limit_ns);
        end_line(listing);
    }
    for (size_t i = 0; i < catalog->locations.count; i++) {
        add_text(listing, "location", catalog->locations.items[i].name);
        add_text(listing, "file", catalog->locations.items[i].file);
        add_number(listing, "line", catalog->locations.items[i].line);
        end_line(listing);
    }
    for (size_t i = 0; i < catalog->descriptions.count; i++) {
        add_text(listing, "described", catalog->descriptions.items[i].category);
        add_text(listing, "as", catalog->descriptions.items[i].description);
        end_line(listing);
    }
}

static void list_processes(struct listing *listing) {
    const struct catalog *catalog = &listing->trace->catalog;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct process *process = &catalog->processes.items[i];
        if (process->last_alive_ns != 0) {
            add_text(listing, "process", process->name);
            add_number(listing, "context", process->context);
            add_number(listing, "ending", process->ending);
            add_number(listing, "status", process->exit_status);
            add_number(listing, "stopped", process->stopped_early);
            add_time(listing, "alive", process->last_alive_ns);
            end_line(listing);
        }
    }
}

static void list_surroundings(struct listing *listing) {
    const struct trace *trace = listing->trace;
    for (size_t i = 0; i < trace->fiber_runs.count; i++) {
        const struct fiber_run *run = &trace->fiber_runs.items[i];
        add_time(listing, "run", run->start_ns);
        add_time(listing, "end", run->end_ns);
        add_track(listing, run->fiber);
        add_track(listing, run->thread);
        end_line(listing);
    }
    for (size_t i = 0; i < trace->catalog.metadata.count; i++) {
        const struct metadata *metadata = &trace->catalog.metadata.items[i];
        add_text(listing, "metadata", metadata->name);
        add_args(listing, metadata->args);
        add_track(listing, metadata->thread);
        end_line(listing);
    }
    const struct source *source = &trace->catalog.sources.items[0];
    add_number(listing, "source", source->state);
    add_number(listing, "dropped", (int64_t)source->dropped);
    add_number(listing, "overwritten", (int64_t)source->overwritten);
    add_number(listing, "short", (int64_t)source->too_short);
    add_number(listing, "parts", (int64_t)source->dropped_parts);
    add_number(listing, "missed", (int64_t)source->missed_triggers);
    add_number(listing, "stopped", source->stopped_early);
    end_line(listing);
}

static bool line_before(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(char *const *)a, *(char *const *)b) < 0;
}

static struct listing listing_make(const struct trace *trace, enum listing_detail detail) {
    struct listing listing = {.trace = trace, .has_everything = detail == LISTING_EVERYTHING};
    for (uint32_t span = 0; span < trace->spans.count; span++) {
        list_span(&listing, span);
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const struct sample *sample = &trace->samples.items[i];
        add_time(&listing, "sample", sample->time_ns);
        add_args(&listing, (struct arg_list){&sample->value, 1});
        add_track(&listing, sample->track);
        end_line(&listing);
    }
    list_links(&listing);
    list_objects(&listing);
    list_thread_states(&listing);
    list_stack_samples(&listing);
    list_notes(&listing);
    list_processes(&listing);
    if (listing.has_everything) {
        list_surroundings(&listing);
    }
    VECTOR_SORT(&listing.lines, line_before, NULL);
    return listing;
}

static const char *listing_line(const struct listing *listing, size_t index) {
    return index < listing->lines.count ? listing->lines.items[index] : "(nothing)";
}

static void listing_free(struct listing *listing) {
    for (size_t i = 0; i < listing->lines.count; i++) {
        memory_free(listing->lines.items[i]);
    }
    VECTOR_FREE(&listing->lines);
    text_free(&listing->line);
}

bool traces_are_equal(const struct trace *a, const struct trace *b, enum listing_detail detail,
                      struct text *difference) {
    struct listing first = listing_make(a, detail);
    struct listing second = listing_make(b, detail);
    bool are_equal = true;
    for (size_t i = 0; are_equal && (i < first.lines.count || i < second.lines.count); i++) {
        are_equal = strcmp(listing_line(&first, i), listing_line(&second, i)) == 0;
        if (!are_equal) {
            text_format(difference, "%s\n%s", listing_line(&first, i), listing_line(&second, i));
        }
    }
    listing_free(&first);
    listing_free(&second);
    return are_equal;
}
