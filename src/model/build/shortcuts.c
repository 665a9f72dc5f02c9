#include "model/build/shortcuts.h"

#include "model/build/stages.h"

enum time_verdict builder_judge_times(const struct builder *builder, int64_t first_ns,
                                      int64_t last_ns) {
    struct time_ranges ranges = builder->environment.selector.ranges;
    size_t next = time_ranges_next(ranges, first_ns);
    if (builder->pass_to_fill) {
        return TIME_LEFT_OUT;
    }
    if (next == ranges.count || ranges.items[next].from_ns > last_ns) {
        return TIME_LEFT_OUT;
    }
    bool is_inside = ranges.items[next].from_ns <= first_ns && last_ns < ranges.items[next].to_ns;
    return is_inside ? TIME_SELECTED : TIME_MIXED;
}

struct time_range builder_selected_times(const struct builder *builder) {
    struct time_ranges ranges = builder->environment.selector.ranges;
    return (struct time_range){ranges.items[0].from_ns, ranges.items[ranges.count - 1].to_ns};
}

bool builder_selects_track(struct builder *builder, track_id track) {
    return selector_has_track(&builder->environment.selector, track);
}

bool builder_selects_name(struct builder *builder, string_id category, string_id name) {
    return selector_has_name(&builder->environment.selector, category, name);
}

static bool has_forks(const struct sink *sink) {
    return sink->fork && !sink->keeps_overlap && !sink->wants_args && !sink->span_open;
}

struct reading_needs builder_needs(const struct builder *builder, process_id process) {
    const struct sink *sink = builder->environment.sink;
    const struct selection *selection = builder->environment.selector.selection;
    bool has_spans = sink->span_open || sink->span_close;
    bool has_times = selection_has_window(selection) || selection->ranges.count > 0;
    bool is_shared =
        process < builder->stream_counts.count && builder->stream_counts.items[process] > 1;
    bool is_first_pass = builder->pass_to_fill != NULL;
    return (struct reading_needs){
        .is_first_pass = is_first_pass,
        .thread_names = is_first_pass && builder->pass_to_fill->selection->threads.count > 0,
        .every_chunk = !is_first_pass && (is_shared || !has_times),
        .every_record = !is_first_pass && (is_shared || (has_spans && !has_forks(sink) &&
                                                         !has_times && !selection->keeps_name &&
                                                         selection_is_everything(selection))),
        .spans = has_spans,
        .overlap = has_spans && sink->keeps_overlap,
        .insides = !sink->skips_self_time || sink->wants_args,
        .links = sink->link != NULL,
        .thread_states = sink->thread_state != NULL,
    };
}

void builder_skim(struct builder *builder) {
    builder->pass_to_fill->is_partial = true;
}

struct sink *builder_fork(struct builder *builder, size_t worker) {
    struct sink *sink = builder->environment.sink;
    while (has_forks(sink) && builder->forks.count <= worker) {
        VECTOR_PUSH(&builder->forks, sink->fork(sink));
    }
    return has_forks(sink) ? builder->forks.items[worker] : NULL;
}
