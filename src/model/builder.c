/* Takes each event from a reader, and routes it to the part of the builder that handles its kind.
 */
#include "model/args.h"
#include "model/assembly.h"

struct builder *builder_create(struct catalog *catalog, const struct selection *selection,
                               struct sink *sink, struct warnings *warnings) {
    struct builder *builder = memory_allocate(1, sizeof *builder);
    builder->catalog = catalog;
    builder->sink = sink;
    builder->warnings = warnings;
    builder->sieves = selection_needs_survey(selection);
    selector_init(&builder->selector, selection, catalog);
    return builder;
}

void builder_fill_survey(struct builder *builder, struct survey *survey) {
    builder->survey_to_fill = survey;
}

void builder_use_survey(struct builder *builder, const struct survey *survey) {
    builder->survey = survey;
}

struct catalog *builder_catalog(struct builder *builder) {
    return builder->catalog;
}

struct warnings *builder_warnings(struct builder *builder) {
    return builder->warnings;
}

struct source *builder_source(struct builder *builder) {
    return VECTOR_LAST(&builder->catalog->sources);
}

const char *builder_source_name(const struct builder *builder) {
    return catalog_text(builder->catalog, VECTOR_LAST(&builder->catalog->sources)->name);
}

bool builder_wants_args(const struct builder *builder) {
    return builder->sink->wants_args;
}

uint32_t *builder_string_mark(struct builder *builder, string_id string) {
    VECTOR_EXTEND(&builder->string_marks, (size_t)string + 1);
    return &builder->string_marks.items[string];
}

static uint32_t number_key(struct map *map, uint64_t a, uint64_t b) {
    uint32_t *place = map_place(map, a, b);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)map->count;
    }
    return *place;
}

uint32_t builder_id_space(struct builder *builder, const struct event_id *id, track_id track,
                          string_id category, string_id name) {
    process_id process = id->is_global ? NONE : catalog_track(builder->catalog, track)->process;
    return number_key(&builder->id_spaces, map_pair(category, name),
                      map_pair(process, id->scope << 1 | id->is_text));
}

bool builder_track_is_shared(const struct builder *builder, track_id track) {
    process_id process = catalog_track(builder->catalog, track)->process;
    return process < builder->stream_counts.count && builder->stream_counts.items[process] > 1;
}

bool identified_event_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct identified_event *)a)->time_ns <
           ((const struct identified_event *)b)->time_ns;
}

static inline void attach(struct builder *builder, const struct event *event, arg_vector *args,
                          struct attachments *attached) {
    attached->first_link = event->link_count > 0 ? links_add(builder, event, event->track) : NONE;
    if (event->args.count > 0 && builder_wants_args_of(builder, event)) {
        attached->first_arg = (uint32_t)args->count;
        attached->arg_count = (uint32_t)event->args.count;
        VECTOR_APPEND(args, event->args.items, event->args.count);
    }
}

static void add_to_track(struct builder *builder, const struct event *event, int64_t duration_ns) {
    bool is_link = event->kind == EVENT_LINK || event->kind == EVENT_LINK_TO_NEXT;
    if (is_link && !builder->sink->link) {
        return;
    }
    bool has_cpu = event->kind != EVENT_INSTANT && event->cpu_ns >= 0;
    struct waiting_event *waiting = waiting_add(builder, event->track, event->kind);
    waiting->time_ns = event->time_ns;
    waiting->duration_ns = event->kind == EVENT_INSTANT ? 0 : duration_ns;
    waiting->cpu_ns = has_cpu ? event->cpu_ns : UNKNOWN;
    waiting->category = event->category;
    waiting->name = event->name;
    waiting->flags = event->flags;
    struct attachments attached = {0};
    attach(builder, event, &builder->args, &attached);
    if (attached.arg_count > 0 || attached.first_link != NONE) {
        waiting->extras = waiting_add_extras(builder, attached, NONE);
    }
}

static struct identified_event identify(struct builder *builder, const struct event *event,
                                        arg_vector *args) {
    struct identified_event identified = {
        .time_ns = event->time_ns,
        .id = event->id,
        .thread = event->track,
        .category = event->category,
        .name = event->name,
        .base_type = event->base_type,
        .kind = event->kind,
        .flags = event->flags,
    };
    attach(builder, event, args, &identified.attached);
    return identified;
}

static void add_object_event(struct builder *builder, const struct event *event) {
    if (builder->sink->object && selector_has_track(&builder->selector, event->track) &&
        selector_has_event(&builder->selector, event->category, event->name, event->time_ns)) {
        VECTOR_PUSH(&builder->object_events, identify(builder, event, &builder->object_args));
    }
}

static bool is_in_range(struct builder *builder, int64_t time_ns, int64_t duration_ns) {
    if (time_ns >= -TIME_LIMIT_NS && time_ns <= TIME_LIMIT_NS &&
        duration_ns <= TIME_LIMIT_NS - time_ns) {
        return true;
    }
    warnings_note(builder->warnings, "time_out_of_range",
                  "%s: an event's time is more than 146 years from zero, and it was skipped",
                  builder_source_name(builder));
    return false;
}

void builder_add(struct builder *builder, const struct event *event) {
    int64_t duration_ns = event->kind == EVENT_COMPLETE ? event->duration_ns : UNKNOWN;
    if (!is_in_range(builder, event->time_ns, duration_ns)) {
        return;
    }
    if (duration_ns < 0 && duration_ns != UNKNOWN) {
        warnings_note(builder->warnings, "negative_duration",
                      "%s: \"%s\" has a negative duration, and was read as incomplete",
                      builder_source_name(builder), catalog_text(builder->catalog, event->name));
        duration_ns = UNKNOWN;
    }
    struct extent *life = &catalog_track(builder->catalog, event->track)->life;
    extent_include(life, event->time_ns);
    if (duration_ns > 0 && !(event->flags & EVENT_ABANDONED)) {
        extent_include(life, event->time_ns + duration_ns);
    }

    bool wants_spans = builder->sink->span_open || builder->sink->span_close;
    if (event->kind >= EVENT_OBJECT_CREATED) {
        add_object_event(builder, event);
    } else if (builder->survey_to_fill) {
        survey_note(builder->survey_to_fill, event, duration_ns);
    } else if (wants_spans && (!builder->sieves || sieve_admit(builder, event, duration_ns))) {
        if (event_is_async(event)) {
            VECTOR_PUSH(&builder->async_events, identify(builder, event, &builder->args));
        } else {
            add_to_track(builder, event, duration_ns);
        }
    }
}

void builder_add_sample(struct builder *builder, const struct sample *sample, track_id thread) {
    if (!is_in_range(builder, sample->time_ns, 0)) {
        return;
    }
    struct track *counter = catalog_track(builder->catalog, sample->track);
    extent_include(&counter->life, sample->time_ns);
    if (builder->sink->sample &&
        selector_has_track(&builder->selector, thread == NONE ? sample->track : thread) &&
        selector_has_counter(&builder->selector, counter, sample->time_ns)) {
        builder->sink->sample(builder->sink, sample);
    }
}

void builder_add_fiber_run(struct builder *builder, const struct fiber_run *run) {
    /* Runs after the window are kept, since a selected span may reach into them. */
    if (builder->sink->fiber_run && is_in_range(builder, run->start_ns, 0) &&
        is_in_range(builder, run->end_ns, 0) && run->end_ns >= run->start_ns &&
        run->end_ns >= builder->selector.from_ns &&
        selector_has_track(&builder->selector, run->fiber)) {
        builder->sink->fiber_run(builder->sink, run);
    }
}

void builder_add_metadata(struct builder *builder, const struct metadata *metadata) {
    struct metadata kept = *metadata;
    kept.args = args_copy(metadata->args, &builder->catalog->metadata_args);
    VECTOR_PUSH(&builder->catalog->metadata, kept);
}

void builder_begin_source(struct builder *builder, const char *name, const char *format) {
    struct source source = {
        .name = string_intern_text(&builder->catalog->strings, name),
        .format = format,
        .wall_offset_ns = UNKNOWN,
    };
    VECTOR_PUSH(&builder->catalog->sources, source);
}

void builder_end_source(struct builder *builder) {
    async_flush(builder);
    waiting_flush(builder);
}

void builder_drop_source(struct builder *builder) {
    builder->async_events.count = 0;
    waiting_discard(builder);
    builder->catalog->sources.count--;
}

static void include_extent(struct extent *extent, const struct extent *part) {
    if (part->known) {
        extent_include(extent, part->first_ns);
        extent_include(extent, part->last_ns);
    }
}

void builder_finish(struct builder *builder) {
    struct catalog *catalog = builder->catalog;
    VECTOR_FREE(&builder->stream_counts); /* no more streams will come */
    async_flush(builder);
    waiting_flush(builder);
    links_flush(builder);
    objects_flush(builder);
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        const struct track *track = &catalog->tracks.items[i];
        include_extent(&catalog->life, &track->life);
        if (track->process != NONE) {
            include_extent(&catalog->processes.items[track->process].life, &track->life);
        }
    }
    if (builder->sink->finish) {
        builder->sink->finish(builder->sink);
    }
    selector_free(&builder->selector);
    VECTOR_FREE(&builder->waiting);
    VECTOR_FREE(&builder->string_marks);
    map_free(&builder->id_spaces);
    map_free(&builder->expected_streams);
    memory_free(builder);
}
