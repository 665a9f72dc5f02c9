/* Takes each event from a reader, and routes it to the stage that handles its kind. */
#include "model/build/builder.h"

#include "model/build/stages.h"
#include "model/nest/replay.h"
#include "model/types/args.h"

struct builder *builder_create(struct catalog *catalog, const struct selection *selection,
                               struct sink *sink, struct warnings *warnings) {
    static const struct first_pass no_pass;
    struct builder *builder = memory_allocate(1, sizeof *builder);
    struct environment *environment = &builder->environment;
    *environment = (struct environment){.catalog = catalog, .sink = sink, .warnings = warnings};
    selector_init(&environment->selector, selection, catalog);
    builder->filters = selection_needs_first_pass(selection);
    builder->filter = (struct window_filter){.environment = environment, .first_pass = &no_pass};
    builder->links.environment = environment;
    builder->pending = (struct pending){.environment = environment, .links = &builder->links};
    builder->nesting =
        (struct nesting_shared){.environment = environment, .links = &builder->links};
    return builder;
}

void builder_fill_first_pass(struct builder *builder, struct first_pass *pass) {
    builder->pass_to_fill = pass;
}

void builder_use_first_pass(struct builder *builder, const struct first_pass *pass) {
    builder->filter.first_pass = pass;
}

struct catalog *builder_catalog(struct builder *builder) {
    return builder->environment.catalog;
}

struct warnings *builder_warnings(struct builder *builder) {
    return builder->environment.warnings;
}

struct source *builder_source(struct builder *builder) {
    return VECTOR_LAST(&builder->environment.catalog->sources);
}

bool builder_wants_args(const struct builder *builder) {
    return builder->environment.sink->wants_args;
}

bool builder_wants_args_of(struct builder *builder, const struct event *event) {
    return builder_wants_args(builder) && window_filter_wants_args(&builder->filter, event);
}

bool builder_takes_sums(const struct builder *builder) {
    const struct selection *selection = builder->environment.selector.selection;
    return builder->environment.sink->takes_sums && !selection_has_window(selection) &&
           selection->ranges.count == 0;
}

bool builder_wants_thread_states(const struct builder *builder) {
    return builder->environment.sink->thread_state != NULL;
}

bool builder_wants_stack_samples(const struct builder *builder) {
    return builder->environment.sink->stack_sample || builder->environment.sink->symbol;
}

void **builder_reader_state(struct builder *builder) {
    return &builder->reader_state;
}

struct reader_cache *builder_reader_cache(struct builder *builder) {
    return builder->reader_cache;
}

void builder_use_reader_cache(struct builder *builder, struct reader_cache *cache) {
    builder->reader_cache = cache;
}

static struct arg_list wanted_args(struct builder *builder, const struct event *event) {
    bool is_wanted = event->args.count > 0 && builder_wants_args_of(builder, event);
    return is_wanted ? event->args : (struct arg_list){0};
}

static void add_to_track(struct builder *builder, const struct event *event, int64_t duration_ns,
                         struct arg_list args) {
    bool is_link = event->kind == EVENT_LINK || event->kind == EVENT_LINK_TO_NEXT;
    if (is_link && !builder->environment.sink->link) {
        return;
    }
    bool has_cpu = event->kind != EVENT_INSTANT && event->cpu_ns >= 0;
    struct pending_event *added = pending_add(&builder->pending, event->track, event->kind);
    added->time_ns = event->time_ns;
    added->duration_ns = event->kind == EVENT_INSTANT ? 0 : duration_ns;
    added->cpu_ns = has_cpu ? event->cpu_ns : UNKNOWN;
    added->category = event->category;
    added->name = event->name;
    added->flags = event->flags;
    if (args.count > 0 || (event->link_count > 0 && builder->environment.sink->link)) {
        struct attachments attached = pending_attach(&builder->pending, event, args);
        added->extras = pending_add_extras(&builder->pending, attached, NONE);
    }
}

static void add_span_event(struct builder *builder, const struct event *event,
                           int64_t duration_ns) {
    struct arg_list args = wanted_args(builder, event);
    if (builder->filters && !window_filter_admit(&builder->filter, event, duration_ns)) {
        return;
    }
    if (event_is_async(event)) {
        async_add(&builder->async, event, pending_attach(&builder->pending, event, args));
    } else {
        add_to_track(builder, event, duration_ns, args);
    }
}

static void add_object_event(struct builder *builder, const struct event *event) {
    struct selector *selector = &builder->environment.selector;
    if (builder->environment.sink->object && selector_has_track(selector, event->track) &&
        selector_has_time(selector, event->time_ns) &&
        selector_take_name(selector, event->category, event->name)) {
        objects_add(&builder->objects, event, wanted_args(builder, event));
    }
}

static bool is_in_range(struct builder *builder, int64_t time_ns, int64_t duration_ns) {
    if (time_is_in_range(time_ns) && duration_ns <= TIME_LIMIT_NS - time_ns) {
        return true;
    }
    warnings_note(builder->environment.warnings, "time_out_of_range",
                  "%s: an event's time is more than 146 years from zero, and it was skipped",
                  environment_source_name(&builder->environment));
    return false;
}

void builder_add(struct builder *builder, const struct event *event) {
    const struct environment *environment = &builder->environment;
    int64_t duration_ns = event->kind == EVENT_COMPLETE ? event->duration_ns : UNKNOWN;
    if (!is_in_range(builder, event->time_ns, duration_ns)) {
        return;
    }
    if (duration_ns < 0 && duration_ns != UNKNOWN) {
        warnings_note(environment->warnings, "negative_duration",
                      "%s: \"%s\" has a negative duration, and was read as incomplete",
                      environment_source_name(environment),
                      catalog_text(environment->catalog, event->name));
        duration_ns = UNKNOWN;
    }
    struct extent *life = &catalog_track(environment->catalog, event->track)->life;
    if (event->kind != EVENT_LOSS) {
        extent_include(life, event->time_ns);
    }
    if (duration_ns > 0 && !(event->flags & EVENT_ABANDONED)) {
        extent_include(life, event->time_ns + duration_ns);
    }

    if (event->kind >= EVENT_OBJECT_CREATED) {
        add_object_event(builder, event);
    } else if (builder->pass_to_fill) {
        first_pass_note(builder->pass_to_fill, event, duration_ns);
    } else if (environment->sink->span_open || environment->sink->span_close) {
        add_span_event(builder, event, duration_ns);
    }
}

void builder_add_sample(struct builder *builder, const struct sample *sample, track_id thread) {
    if (!is_in_range(builder, sample->time_ns, 0)) {
        return;
    }
    struct sink *sink = builder->environment.sink;
    struct selector *selector = &builder->environment.selector;
    struct track *counter = catalog_track(builder->environment.catalog, sample->track);
    extent_include(&counter->life, sample->time_ns);
    if (sink->sample && selector_has_track(selector, thread == NONE ? sample->track : thread) &&
        selector_has_counter(selector, counter, sample->time_ns)) {
        sink->sample(sink, sample);
    }
}

void builder_add_thread_state(struct builder *builder, const struct thread_state *state) {
    if (!is_in_range(builder, state->start_ns, 0) || !is_in_range(builder, state->end_ns, 0)) {
        return;
    }
    struct sink *sink = builder->environment.sink;
    struct selector *selector = &builder->environment.selector;
    extent_include(&builder->context_life, state->start_ns);
    extent_include(&builder->context_life, state->end_ns);
    int64_t end_ns = state->flags & STATE_ONGOING ? INT64_MAX : state->end_ns;
    if (sink->thread_state && selector_has_track(selector, state->thread) &&
        selector_overlaps(selector, state->start_ns, end_ns)) {
        sink->thread_state(sink, state);
    }
}

void builder_add_stack_sample(struct builder *builder, const struct stack_sample *sample) {
    if (!is_in_range(builder, sample->time_ns, 0)) {
        return;
    }
    struct sink *sink = builder->environment.sink;
    struct selector *selector = &builder->environment.selector;
    extent_include(&builder->context_life, sample->time_ns);
    if (sink->stack_sample && selector_has_track(selector, sample->thread) &&
        selector_has_time(selector, sample->time_ns)) {
        sink->stack_sample(sink, sample);
    }
}

void builder_add_symbol(struct builder *builder, const void *definition, size_t length) {
    struct sink *sink = builder->environment.sink;
    if (sink->symbol) {
        sink->symbol(sink, definition, length);
    }
}

void builder_add_fiber_run(struct builder *builder, const struct fiber_run *run) {
    struct sink *sink = builder->environment.sink;
    struct selector *selector = &builder->environment.selector;
    /* Runs after the window are kept, since a selected span may reach into them. */
    if (sink->fiber_run && is_in_range(builder, run->start_ns, 0) &&
        is_in_range(builder, run->end_ns, 0) && run->end_ns >= run->start_ns &&
        run->end_ns >= selector->window.from_ns && selector_has_track(selector, run->fiber)) {
        sink->fiber_run(sink, run);
    }
}

void builder_add_metadata(struct builder *builder, const struct metadata *metadata) {
    struct catalog *catalog = builder->environment.catalog;
    struct metadata kept = *metadata;
    kept.args = args_copy(metadata->args, &catalog->metadata_args);
    VECTOR_PUSH(&catalog->metadata, kept);
}

void builder_begin_source(struct builder *builder, const char *name, const char *format) {
    struct catalog *catalog = builder->environment.catalog;
    struct source source = {
        .name = string_intern_text(&catalog->strings, name),
        .format = format,
        .wall_offset_ns = UNKNOWN,
    };
    VECTOR_PUSH(&catalog->sources, source);
}

/* Empties the pending tracks, but for those that more streams will add to. */
static void release_tracks(struct builder *builder, bool hands_on) {
    struct pending *pending = &builder->pending;
    struct pending_replay replay = {.pending = pending, .shared = &builder->nesting};
    for (size_t i = 0; i < pending->used_tracks.count; i++) {
        replay.total_count += pending->tracks.items[pending->used_tracks.items[i]].events.count;
    }
    for (size_t i = 0; i < pending->used_tracks.count; i++) {
        track_id track = pending->used_tracks.items[i];
        if (builder_track_is_shared(builder, track)) {
            continue;
        }
        if (hands_on) {
            pending_replay_track(&replay, track, window_filter_dropped(&builder->filter, track));
        }
        pending_clear_track(pending, track);
    }
    pending_replay_free(&replay);
    pending_compact(pending);
}

void builder_end_source(struct builder *builder) {
    async_pair(&builder->async, &builder->pending, builder->filter.has_dropped_async_begins);
    release_tracks(builder, true);
}

void builder_drop_source(struct builder *builder) {
    builder->async.count = 0;
    release_tracks(builder, false);
    builder->environment.catalog->sources.count--;
}

static void include_extent(struct extent *extent, const struct extent *part) {
    if (part->known) {
        extent_include(extent, part->first_ns);
        extent_include(extent, part->last_ns);
    }
}

static void sum_up_lives(struct builder *builder) {
    struct catalog *catalog = builder->environment.catalog;
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        const struct track *track = &catalog->tracks.items[i];
        include_extent(&catalog->life, &track->life);
        if (track->process != NONE) {
            include_extent(&catalog->processes.items[track->process].life, &track->life);
        }
    }
    if (!catalog->life.known) {
        catalog->life = builder->context_life;
    }
}

void builder_finish(struct builder *builder) {
    struct environment *environment = &builder->environment;
    VECTOR_FREE(&builder->stream_counts); /* no more streams will come */
    builder_end_source(builder);
    builder->links.has_dropped_ends |= builder->filter.has_dropped_link_ends;
    links_finish(&builder->links);
    objects_finish(&builder->objects, environment);
    for (size_t i = 0; i < builder->forks.count; i++) {
        environment->sink->join(environment->sink, builder->forks.items[i]);
    }
    VECTOR_FREE(&builder->forks);
    sum_up_lives(builder);
    warnings_insert_times(environment->warnings, environment->catalog->life.first_ns);
    if (environment->sink->finish) {
        environment->sink->finish(environment->sink);
    }
    selector_free(&environment->selector);
    window_filter_free(&builder->filter);
    pending_free(&builder->pending);
    loss_index_free(&builder->nesting.losses);
    map_free(&builder->streams);
    memory_free(builder);
}
